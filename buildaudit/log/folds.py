"""Finds the line breaks that a terminal put into lines wider than itself."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise

from buildaudit.disk.spool import Data, matches_in
from buildaudit.log.cuts import Stretch
from buildaudit.log.landmarks import line_opening
from buildaudit.log.prefixes import shared_prefix
from buildaudit.log.transcript import Transcript, decoded, pattern

_SAMPLE = 1 << 16
_WIDTHS = range(50, 400)
_USUAL_WIDTHS = (80, 100, 120, 132)
_PROSE_LINES = 5
"""Wider lines that a message can have around the log that it quotes."""
_TAIL = 20
_ZEROS = bytes.maketrans(b"123456789", b"000000000")
# A traced command, a compiler's excerpt, a step, a row of dnf's, and a rule.
_OPENING = rb"\++ [\w/.'\[:]| +\d* \| |\[ *\d+(?:/\d+|%)\] | [A-Za-z][\w.+-]* {2,}\S|([=_-])\1{9}"
_SENTENCE = rb"[A-Z][a-z]+[ :]"
_MESSAGE = _SENTENCE + rb"|[A-Za-z./][\w./+-]*: "
_IN_A_WORD = rb"[a-z\d/._-]{2}"

Pairs = list[tuple[bytes, bytes]]
"""Lines, each with the next."""


class Folds:
    """A line that fills the width may also end there by chance. Only the next line tells which."""

    def __init__(self, width: int, sample: Pairs, prefix: str | None) -> None:
        self._width = width
        self._sample = sample
        self._prefix = pattern(prefix) if prefix else None
        starts = [line for last, line in sample if line and not self._is_full(last, line)]
        marked = sum(1 for line in starts if self._prefix and self._prefix.match(line))
        self._prefix_decides = marked > 0.9 * len(starts)
        sure = Counter(map(_opening_of, starts))
        # A path that begins a line now and then is more often the rest of a longer one.
        self._openings = {
            opening
            for opening, count in sure.items()
            if opening.strip() and (not opening.startswith(b"/") or count * 20 > sure.total())
        }

    def breaks(self, data: Data) -> Iterator[Stretch]:
        wide = rf"(?=({self._candidate()}|[^\n\t]{{0,400}}+\t[^\n]{{0,400}}+)\n)"
        # With the break in the pattern, `re` skips from line to line.
        later = matches_in(data, pattern(rf"\n{wide}"), 0, len(data))
        for line in chain(filter(None, [pattern(wide).match(data)]), later):
            end = line.end(1)
            if self._goes_on(line[1], data[end + 1 : end + 1 + self._width].partition(b"\n")[0]):
                yield end, end + 1

    def are_proven(self, *, strictly: bool) -> bool:
        """A table's rows are equally wide too, but they end alike, and none ends inside a word."""
        folds = [
            (line, rest)
            for line, rest in self._sample
            if self._goes_on(line, rest) and not re.match(_MESSAGE, rest) and not _ends_in_a_rule(line)
        ]
        splits = any(re.match(_IN_A_WORD, line[-1:] + rest[:1]) for line, rest in folds)
        tails = sorted(len(rest) for _, rest in folds if len(rest) < _TAIL)
        endings = {line[-6:].translate(_ZEROS) for line, _ in folds}
        if strictly:
            return splits and len(endings) >= 5
        if self._prefix_decides or self._width in _USUAL_WIDTHS:
            return splits or len(tails) > 1 or (bool(tails) and len(endings) > 1)
        return ((splits or bool(tails)) and len(endings) > 1) or (
            len(tails) > 1 and (splits or tails[1] <= 5)
        )

    def with_inner_prefix(self) -> "Folds":
        """A prefix that was there before the folding marks each true start of a line."""
        text = b"".join(rest if self._goes_on(line, rest) else b"\n" + rest for line, rest in self._sample)
        return type(self)(self._width, self._sample, shared_prefix(Transcript("", text)))

    def _candidate(self) -> str:
        return rf"[^\n]{{{self._width},1600}}+"

    def _is_full(self, line: bytes, rest: bytes) -> bool:
        """Programs that fold count bytes or characters, and a tab as one or up to the next stop."""
        if len(line) == self._width or (line.isascii() and b"\t" not in line):
            return len(line) == self._width
        text = decoded(line)
        return self._width in (len(text), len(text.expandtabs()), len(line.expandtabs()))

    def _goes_on(self, line: bytes, rest: bytes) -> bool:
        if not rest or not self._is_full(line, rest) or (self._prefix and self._prefix.match(rest)):
            return False
        if self._prefix_decides or (line[-1] == rest[0] and (_ends_in_a_rule(line) or line.endswith(b"+"))):
            return True
        if found := line_opening().match(rest):
            return _is_inside_a_message(line, found)
        if line[-1:].isalnum() and re.match(_SENTENCE + rb"[a-z\d]", rest):
            return False
        return not (_opening_of(rest) in self._openings or re.match(_OPENING, rest))


class WordFolds(Folds):
    """`fold -s` and flowed mail break after a blank, and leave it at the end of the line."""

    def are_proven(self, *, strictly: bool) -> bool:
        """Commands and padded rows end in a blank too, but the next line then begins as others do."""
        soft = [
            len(line)
            for line, rest in self._sample
            if _is_soft_break(line, rest, self._width) and self._goes_on(line, rest)
        ]
        hard = sum(
            Folds._is_full(self, line, rest)
            and b" " in line
            and bool(re.match(_IN_A_WORD, line[-1:] + rest[:1]))
            for line, rest in self._sample
        )
        return len(set(soft)) > 1 and len(soft) > hard

    def _candidate(self) -> str:
        return rf"{super()._candidate()}|[^\n]{{1,1600}}+(?<= )"

    def _is_full(self, line: bytes, rest: bytes) -> bool:
        if line.endswith((b" ", b"\t")):
            return _overflows(line, rest, self._width)
        # Only a word that is wider than the line is split.
        return b" " not in line and super()._is_full(line, rest)


def _overflows(line: bytes, rest: bytes, width: int) -> bool:
    word, blank, _ = rest.partition(b" ")
    return len((line + word + blank).expandtabs()) > width


def _is_soft_break(line: bytes, rest: bytes, width: int) -> bool:
    """Several blanks pad a row, and a line of the full width may have been cut anywhere."""
    is_between_words = line.endswith(b" ") and bool(line[-2:-1].strip() and rest[:1].strip())
    return is_between_words and len(line.expandtabs()) < width and _overflows(line, rest, width)


def _ends_in_a_rule(line: bytes) -> bool:
    return line.endswith((b"===", b"---", b"___", b"***"))


def _is_inside_a_message(line: bytes, opening: re.Match[bytes]) -> bool:
    """A complaint can follow a place or a name, and a compiler's path can begin on the line before."""
    if opening["complaint"]:
        return line.endswith((b": ", b": fatal "))
    return bool(opening["diagnostic"]) and not opening[0].startswith(b"/") and len(line.split()) <= 3


def _opening_of(line: bytes) -> bytes:
    return line[:12].translate(_ZEROS)


def folds_in(data: Data, prefix: str | None) -> Folds | None:
    """`prefix` is one that the lines share. A line that has it does not continue another."""
    if len(data) <= 2 * _SAMPLE:
        head, tail = data[:].split(b"\n"), []
    else:
        head, tail = data[:_SAMPLE].split(b"\n")[:-1], data[len(data) - _SAMPLE :].split(b"\n")[1:]
    sample = [*pairwise([b"", *head]), *pairwise(tail)]
    lines = [decoded(line) for line in head + tail]
    # A terminal takes a tab to the next stop, and some programs count it as one.
    measures = [Counter(map(len, lines)), Counter(len(line.expandtabs()) for line in lines)]
    measures.sort(key=lambda widths: -widths[max(widths, default=0)])
    at_width = (_of_widest(widths, sample, prefix) for widths in measures)
    return _between_words(max(measures[0]), sample, prefix) or next(filter(None, at_width), None)


def _between_words(width: int, sample: Pairs, prefix: str | None) -> Folds | None:
    if width not in _WIDTHS or sum(_is_soft_break(*pair, width) for pair in sample) < 2:
        return None
    folds = WordFolds(width, sample, prefix)
    return folds.with_inner_prefix() if folds.are_proven(strictly=False) else None


def _of_widest(widths: Counter[int], sample: Pairs, prefix: str | None) -> Folds | None:
    wider = 0
    for width in sorted(widths, reverse=True):
        if width in _WIDTHS and widths[width] > 3 * wider:
            folds = Folds(width, sample, prefix)
            if folds.are_proven(strictly=wider > 0):
                return folds.with_inner_prefix()
        wider += widths[width]
        if wider > _PROSE_LINES:
            break
    return None
