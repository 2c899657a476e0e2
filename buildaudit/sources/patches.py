"""Applies unified diffs to texts in memory."""

import re
from collections.abc import Iterator

from buildaudit.model.record import Record

_START = re.compile(rb"^--- (\S+).*\n\+\+\+ (\S+).*\n(?=@@ )", re.M)
_HUNK = re.compile(rb"@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@.*\n")
_NO_FILE = "/dev/null"
_FUZZ = 2


class Hunk(Record):
    line: int
    rows: tuple[bytes, ...]
    """Each with its sign, and without its line break."""

    def side(self, left_out: bytes, fuzz: int) -> bytes:
        rows = list(self.rows)
        for end in (0, -1) * fuzz:
            if len(rows) > 1 and rows[end][:1] == b" ":
                del rows[end]
        return b"".join(row[1:] + b"\n" for row in rows if row[:1] != left_out)


class Change(Record):
    paths: tuple[str, ...]
    """As the diff has them, with folders in front that are to be stripped."""
    hunks: tuple[Hunk, ...]
    creates: bool
    deletes: bool

    def only_adding(self) -> "Change":
        """Its new lines at the start of the file, and all of the old ones left."""
        rows = tuple(row for hunk in self.hunks for row in hunk.rows if row[:1] == b"+")
        return Change(self.paths, (Hunk(0, rows),), self.creates, deletes=False)


def changes_in(patch: bytes) -> Iterator[Change]:
    patch, position = patch.replace(b"\r\n", b"\n") + b"\n", 0
    while start := _START.search(patch, position):
        hunks, position = [], start.end()
        while head := _HUNK.match(patch, position):
            rows, position = _rows(patch, head)
            hunks.append(Hunk(int(head[1]), rows))
        old, new = (path.decode(errors="replace") for path in start.groups())
        creates = old == _NO_FILE or [hunk.line for hunk in hunks] == [0]
        paths = tuple(path for path in (new, old) if path != _NO_FILE)
        yield Change(paths, tuple(hunks), creates, new == _NO_FILE)


def _rows(patch: bytes, head: re.Match[bytes]) -> tuple[tuple[bytes, ...], int]:
    old, new, position, rows = int(head[2] or 1), int(head[3] or 1), head.end(), []
    while (old > 0 or new > 0 or patch.startswith(b"\\", position)) and position < len(patch):
        end = patch.index(b"\n", position)
        # Editors strip the space that stands for an empty line.
        row, position = patch[position:end] or b" ", end + 1
        if row[:1] != b"\\":
            old, new = old - (row[:1] != b"+"), new - (row[:1] != b"-")
            rows.append(row)
    return tuple(rows), position


def applied(text: bytes, hunks: tuple[Hunk, ...]) -> tuple[bytes, bool]:
    """With whether all fitted. What one that does not fit would add is appended, so that no use is lost."""
    text = b"\n" + text.replace(b"\r\n", b"\n").removesuffix(b"\n") + b"\n" * bool(text)
    pieces, misfits, position, line = [], [], 0, 1
    for hunk in hunks:
        for fuzz in range(_FUZZ + 1):
            old = b"\n" + hunk.side(b"+", fuzz)
            if (at := _nearest(text, old, position, hunk.line - line + (old == b"\n"))) >= 0:
                pieces += [text[position + 1 : at + 1], hunk.side(b"-", fuzz)]
                line += text.count(b"\n", position, at + len(old) - 1)
                position = at + len(old) - 1
                break
        else:
            misfits += [row[1:] + b"\n" for row in hunk.rows if row[:1] == b"+"] or [b""]
    return b"".join([*pieces, text[position + 1 :], *misfits]), not misfits


def _nearest(text: bytes, block: bytes, start: int, lines_on: int) -> int:
    """Where the block is, from `start` on and as near as can be to the line where the diff expects it."""
    expected = start
    while lines_on > 0 and (following := text.find(b"\n", expected + 1)) >= 0:
        expected, lines_on = following, lines_on - 1
    places = [text.find(block, expected), text.rfind(block, start, expected + len(block))]
    return min((at for at in places if at >= 0), key=lambda at: abs(at - expected), default=-1)
