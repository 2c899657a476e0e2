"""One log file, cleaned, and the means to find things in it whether or not it has line breaks."""

import re
import sys
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from buildaudit.disk.spool import Data, Mapped, matches_in
from buildaudit.log.cuts import Cuts, place_in_file
from buildaudit.model.evidence import MAX_TEXT, Evidence
from buildaudit.model.record import Record

_CONTEXT_BYTES = 1 << 13
_END = sys.maxsize


def pattern(source: str, flags: int = 0) -> re.Pattern[bytes]:
    return re.compile(source.encode(), flags)


def decoded(data: bytes) -> str:
    return data.decode("utf-8", "replace")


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

    `passes` are those of cleaning, last first, by which evidence has the line and the offset of the user's
    file. `clock` has each offset in that file at which a stamp of the seconds since the start changes.
    """

    def __init__(
        self,
        name: str,
        data: Data,
        *,
        has_lines: bool = True,
        passes: Sequence[Cuts] = (),
        clock: Sequence[tuple[int, int]] = (),
        recorder_lines: Sequence[RecorderLine] = (),
    ) -> None:
        self.name = name
        self.size = len(data)
        self._data = data
        self._mapped = data if isinstance(data, Mapped) else None
        self.has_lines = has_lines
        self.recorder_lines = recorder_lines
        self._clock = clock
        self._passes = passes
        self._counted_to = 0
        self._lines_before = 0

    def __getitem__(self, stretch: slice) -> bytes:
        return self._data[stretch]

    def view(self, start: int, end: int) -> memoryview:
        """Without a copy."""
        if self._mapped:
            self._mapped.touch(start)
        return memoryview(self._data)[start:end]

    def find(self, literal: bytes, start: int = 0, end: int | None = None) -> int:
        return self._data.find(literal, start, end)

    def rfind(self, literal: bytes, start: int, end: int) -> int:
        return self._data.rfind(literal, start, end)

    def match(self, wanted: re.Pattern[bytes], start: int, end: int = _END) -> re.Match[bytes] | None:
        if self._mapped:
            self._mapped.touch(start)
        return wanted.match(self._data, start, end)

    def search(self, wanted: re.Pattern[bytes], start: int, end: int = _END) -> re.Match[bytes] | None:
        if self._mapped:
            return next(self.finditer(wanted, start, end), None)
        return wanted.search(self._data, start, end)

    def finditer(
        self, wanted: re.Pattern[bytes], start: int = 0, end: int = _END
    ) -> Iterator[re.Match[bytes]]:
        return matches_in(self._data, wanted, start, end)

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
        return self._lines_before + 1 + place_in_file(self._passes, offset)[1]

    def file_offset(self, offset: int) -> int:
        return place_in_file(self._passes, offset)[0]

    def seconds_at(self, offset: int) -> float | None:
        """None in a log that does not stamp its lines with them."""
        if not self._clock:
            return None
        index = bisect_right(self._clock, (self.file_offset(offset), _END))
        return float(self._clock[index - 1][1] if index else 0)

    def evidence(
        self, start: int, end: int | None = None, *, context: int = 0, width: int = MAX_TEXT
    ) -> Evidence:
        """The line around `start`, with `context` lines on each side that are cut to `width`.

        Without line breaks, the caller's `start` and `end` say where the line most likely was.
        """
        data = self._data
        if self.has_lines:
            start = self.line_start(start, max(0, start - MAX_TEXT // 2))
            end = data.find(b"\n", start, start + MAX_TEXT)
        if end is None or end < 0:
            end = start + (MAX_TEXT if self.has_lines else 160)
        before: list[bytes] = []
        after: list[bytes] = []
        if context and self.has_lines:
            before, after = self._lines_around(start, context)
        elif context:
            reach = min(width, context * 100)
            before = data[max(0, start - reach) : start].splitlines()[-context:]
            after = data[end + 1 : end + reach].splitlines()[:context]
        return Evidence(
            file=self.name,
            line=self.line_number(start),
            offset=self.file_offset(start),
            text=decoded(data[start:end]).strip()[:MAX_TEXT],
            before=tuple(decoded(line[:width]) for line in before),
            after=tuple(decoded(line[:width]) for line in after),
        )

    def _lines_around(self, at: int, count: int) -> tuple[list[bytes], list[bytes]]:
        """Whole lines only, so that their numbers follow from that of the line at `at`."""
        floor = max(0, at - _CONTEXT_BYTES)
        before = self._data[floor:at].rsplit(b"\n", count + 1)[:-1]
        after = self._data[at : at + _CONTEXT_BYTES].removesuffix(b"\n").split(b"\n", count + 1)
        return before[1 if floor else 0 :][-count:], after[1 : count + 1]


class Span(Record):
    """A stretch of one transcript. For an rpm section, `name` is `%build` and so on."""

    transcript: Transcript
    start: int
    end: int
    name: str | None = None

    def search(self, wanted: re.Pattern[bytes]) -> re.Match[bytes] | None:
        return self.transcript.search(wanted, self.start, self.end)
