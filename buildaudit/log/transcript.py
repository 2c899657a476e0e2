"""One log file, cleaned, and the means to find things in it whether or not it has line breaks."""

import re
import sys
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

from buildaudit.model.evidence import MAX_TEXT, Evidence
from buildaudit.model.record import Record

_SCAN_BYTES = 1 << 20
_END = sys.maxsize


def pattern(source: str, flags: int = 0) -> re.Pattern[bytes]:
    return re.compile(source.encode(), flags)


def decoded(data: bytes) -> str:
    return data.decode(errors="replace")


class Markers:
    """Literal strings that are found together, in one pass."""

    def __init__(self, literals: Sequence[str]) -> None:
        self.literals = tuple(literals)
        encoded = [literal.encode() for literal in literals]
        self._longest = max(map(len, encoded))
        self._automaton = BytesAhoCorasick(
            encoded, matchkind=MatchKind.LeftmostLongest, implementation=Implementation.DFA
        )

    def find(self, text: "Transcript", start: int = 0, end: int | None = None) -> Iterator[tuple[str, int]]:
        """Each marker with its offset, in order. Scanning by pieces bounds the memory for hits."""
        end = text.size if end is None else end
        while start < end:
            piece = text[start : min(end, start + _SCAN_BYTES + self._longest)]
            consumed = _SCAN_BYTES
            for index, first, last in self._automaton.find_matches_as_indexes(piece):
                if first < _SCAN_BYTES:
                    consumed = max(consumed, last)
                    yield self.literals[index], start + first
            start += consumed


class Steps:
    """A number that changes at some offsets, and is 0 before the first."""

    def __init__(self) -> None:
        self.offsets = array("q")
        self.values = array("q")

    def add(self, offset: int, value: int) -> None:
        self.offsets.append(offset)
        self.values.append(value)

    def at(self, offset: int) -> int:
        index = bisect_right(self.offsets, offset)
        return self.values[index - 1] if index else 0


class RecorderLine(Record):
    """A line that the recorder printed, and that cleaning took out."""

    offset: int
    """Of the first word that was left after it."""
    version: str
    words: str
    evidence: Evidence


class Transcript:
    """The text stays bytes, so that megabytes of output are never decoded. Readers ask for a stretch or a
    search by offsets, so only this class knows where the bytes are kept.

    `removed` has, for each pass of cleaning, how many bytes it took out before an offset. Cleaning keeps
    every line break, so evidence has the line and the offset of the user's file. `clock` has the seconds
    since the start, in a log that stamps its lines with them.
    """

    def __init__(
        self,
        name: str,
        data: bytes,
        *,
        has_lines: bool = True,
        removed: Sequence[Steps] = (),
        clock: Steps | None = None,
        recorder_lines: Sequence[RecorderLine] = (),
    ) -> None:
        self.name = name
        self.size = len(data)
        self._data = data
        self.has_lines = has_lines
        self.clock = clock
        self.recorder_lines = recorder_lines
        self._removed = removed
        self._counted_to = 0
        self._lines_before = 0

    def __getitem__(self, stretch: slice) -> bytes:
        return self._data[stretch]

    def find(self, literal: bytes, start: int = 0, end: int | None = None) -> int:
        return self._data.find(literal, start, end)

    def rfind(self, literal: bytes, start: int, end: int) -> int:
        return self._data.rfind(literal, start, end)

    def match(self, wanted: re.Pattern[bytes], start: int, end: int = _END) -> re.Match[bytes] | None:
        return wanted.match(self._data, start, end)

    def search(self, wanted: re.Pattern[bytes], start: int, end: int = _END) -> re.Match[bytes] | None:
        return wanted.search(self._data, start, end)

    def finditer(
        self, wanted: re.Pattern[bytes], start: int = 0, end: int = _END
    ) -> Iterator[re.Match[bytes]]:
        return wanted.finditer(self._data, start, end)

    def line_start(self, at: int, floor: int) -> int:
        """`floor` where the line begins before it."""
        return self._data.rfind(b"\n", floor, at) + 1 or floor

    def line_number(self, offset: int) -> int | None:
        if not self.has_lines:
            return None
        if offset >= self._counted_to:
            self._lines_before += self._data.count(b"\n", self._counted_to, offset)
        else:
            self._lines_before -= self._data.count(b"\n", offset, self._counted_to)
        self._counted_to = offset
        return self._lines_before + 1

    def file_offset(self, offset: int) -> int:
        for removed in reversed(self._removed):
            offset += removed.at(offset)
        return offset

    def evidence(self, start: int, end: int | None = None, *, context: int = 0) -> Evidence:
        """The line around `start`, with `context` lines on each side.

        Without line breaks, the caller's `start` and `end` say where the line most likely was.
        """
        data = self._data
        if self.has_lines:
            start = self.line_start(start, max(0, start - MAX_TEXT // 2))
            end = data.find(b"\n", start, start + MAX_TEXT)
        if end is None or end < 0:
            end = start + (MAX_TEXT if self.has_lines else 160)
        reach = context * (MAX_TEXT if self.has_lines else 100)
        before = decoded(data[max(0, start - reach) : start]).splitlines()[-context:]
        after = decoded(data[end + 1 : end + reach]).splitlines()[:context]
        return Evidence(
            file=self.name,
            line=self.line_number(start),
            offset=self.file_offset(start),
            text=decoded(data[start:end]).strip()[:MAX_TEXT],
            before=tuple(line[-MAX_TEXT:] for line in before),
            after=tuple(line[:MAX_TEXT] for line in after),
        )


class Span(Record):
    """A stretch of one transcript. For an rpm section, `name` is `%build` and so on."""

    transcript: Transcript
    start: int
    end: int
    name: str | None = None

    def search(self, wanted: re.Pattern[bytes]) -> re.Match[bytes] | None:
        return self.transcript.search(wanted, self.start, self.end)
