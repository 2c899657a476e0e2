"""Undoes what terminals, loggers and CI systems add to a log."""

import codecs
import re
from array import array
from collections.abc import Iterable, Iterator

from buildaudit.knowledge.builders import BUILDERS
from buildaudit.knowledge.opened import RECORD_MARKER
from buildaudit.log.transcript import RecorderLine, Steps, Transcript, decoded, pattern

_DATE = r"\d{4}-\d\d-\d\d"
_TIME = r"\d\d:\d\d:\d\d(?>[.,]\d{1,9})?+(?>Z|[+-]\d\d:?\d\d| UTC)?+"
STAMPS = (
    (
        rf"{_DATE}T{_TIME} (?:SUBDEBUG|D?DEBUG|INFO|WARNING|ERROR|CRITICAL)(?! \w+\.py[:,])",
        "2020-05-29T13:00:31Z INFO",
    ),
    (rf"{_DATE}T{_TIME} \d\d[OE]", "2025-03-01T10:00:00.123456Z 01O"),
    (rf"{_DATE} {_TIME} \|(?: [\w.-]{{1,40}} \|)?", "2025-03-01 10:00:00.123456 | container |"),
    (rf"(?:{_DATE}[T ])?{_TIME}", "2025-03-01T10:00:00.1234567Z"),
    (rf"\[(?:{_DATE}[T ])?{_TIME}\]:?", "[2025-03-01T10:00:00.123Z]"),
    (rf"[A-Z][a-z][a-z]  ?\d\d? {_TIME}", "Feb 20 06:59:36"),
    (r"#\d{1,3} \d{1,6}\.\d{1,3}", "#12 3.456"),
)
"""What stands before each line, with an example: dnf.log, GitLab, Zuul, GitHub, Jenkins, ts, BuildKit."""

# The times in state.log are mock's own, and give the phases' durations.
_STAMP = f"(?:{'|'.join(stamp for stamp, _ in STAMPS)})(?! - (?:Start|Finish|Mock V|State C))(?: |(?=\n))"
_ESCAPE = r"\x1b(?:\[[0-?]{0,40}[ -/]?[@-~]|\][^\x07\x1b\n]{0,200}(?:\x07|\x1b\\)|[()][0-B]|[78=>Mc])\x0f?"
_REDRAWN = r"(?m)^(?>[^\r\n]{0,1000}+\r++(?![ \r]{0,200}+(?:\n|\Z)))++"
_MOCK_PREFIX = r"(?:DEBUG|INFO|WARNING|ERROR) \w{1,40}\.py(?::|, Line: )\d{1,5}:(?:  ?|(?=\n))"
# Word by word, so that a line that has lost its end takes little else with it.
_RECORDER_WORDS = r"(?:package \S++|[a-z]++)(?> (?:[a-z-]++|\d++|/\S*+)(?!\S))*+(?: [;>])?"
_RECORDER_LINE = rf"{RECORD_MARKER}(\d{{1,4}}) ({_RECORDER_WORDS})"
_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}".encode()
_HEAD = 1 << 14


def clean(name: str, data: bytes) -> Transcript:
    text = _Text(data)
    if data.startswith(codecs.BOM_UTF8):
        text.cut([(0, len(codecs.BOM_UTF8))])
    if b"\r" in data and b"\n" not in data:
        text.data = text.data.replace(b"\r", b"\n")
    # One byte is far quicker to rule out than two. Cutting keeps the offsets into the user's file right.
    if _NO_BREAK_SPACE[1] in data:
        first_bytes = ((at.start(), at.start() + 1) for at in re.finditer(_NO_BREAK_SPACE, text.data))
        text.data = text.data.replace(_NO_BREAK_SPACE, b"  ")
        text.cut(first_bytes)
    has_lines = _has_lines(text.data)
    if b"\x1b" in data:
        text.remove(_ESCAPE)
    if b"\r" in text.data:
        if has_lines and pattern(r"\r[^\r\n]").search(text.data):
            text.remove(_REDRAWN)
        text.remove(r"\r(?<!\r\r)\r*+(?=\s|\Z)")
    if has_lines:
        text.cut(_stamps(text.data))
    elif _recurs(r":\d\d:\d\d", text.data):
        text.remove(rf"(?<!\S){_STAMP}")
    if _recurs(r"DEBUG \w{1,40}\.py[:,]", text.data, times=1):
        text.remove(_MOCK_PREFIX)
    if has_lines or b"Mock Version" in text.data[:_HEAD]:
        text.remove("BUILDSTDERR: ?")
    prefixes = (one.clock for one in BUILDERS.values() if one.clock and _recurs(one.clock, text.data))
    clock = next((_take_clock(text, prefix) for prefix in prefixes), None)
    recorded = _take_recorder_lines(text, name, clock, has_lines=has_lines)
    return Transcript(
        name, text.data, has_lines=has_lines, removed=text.removed, clock=clock, recorder_lines=recorded
    )


class _Text:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.removed: list[Steps] = []

    def remove(self, source: str) -> None:
        self.cut(found.span() for found in pattern(source).finditer(self.data))

    def cut(self, stretches: Iterable[tuple[int, int]]) -> None:
        kept, removed, position = bytearray(), Steps(), 0
        view = memoryview(self.data)
        for start, end in stretches:
            kept += view[position:start]
            removed.add(len(kept), end - len(kept))
            position = end
        if position:
            kept += view[position:]
            self.data = bytes(kept)
            self.removed.append(removed)


def _has_lines(data: bytes) -> bool:
    """A few lines pasted above a collapsed log do not give it its line breaks back."""
    breaks = position = 0
    while breaks < 20 and (position := data.find(b"\n", position) + 1):
        breaks += 1
    return breaks == 20 or len(data) < 1000 * (breaks - data.endswith(b"\n"))


def _stamps(data: bytes) -> Iterator[tuple[int, int]]:
    stamps = f"((?:{_STAMP}){{1,3}})"
    if first := pattern(stamps).match(data):
        yield first.span()
    # With the line break in the pattern, `re` skips from line to line, which it does not for `^`.
    for found in pattern(rf"\n(?=.{{0,12}}\d){stamps}").finditer(data):
        yield found.span(1)


def _recurs(source: str, data: bytes, times: int = 5) -> bool:
    return len(pattern(source).findall(data, 0, _HEAD)) >= times


def _take_clock(text: _Text, prefix: str) -> Steps:
    clock = Steps()
    gone, shown = 0, b""
    for found in pattern(prefix).finditer(text.data):
        if found[1] != shown:
            shown = found[1]
            clock.add(found.start() - gone, int(shown))
        gone += len(found[0])
    text.remove(prefix)
    return clock


def _take_recorder_lines(
    text: _Text, name: str, clock: Steps | None, *, has_lines: bool
) -> list[RecorderLine]:
    """No other reader may take their paths for something that the build printed."""
    first = text.data.find(RECORD_MARKER.encode())
    if first < 0:
        return []
    log = Transcript(name, text.data, has_lines=has_lines, removed=tuple(text.removed))
    found = list(log.finditer(pattern(_RECORDER_LINE), first))
    if not found:
        return []
    text.cut(line.span() for line in found)
    gone = Steps()
    lines, following = [], -1
    for line in found:
        place = line.start() - gone.at(line.start())
        gone.add(line.end(), line.end() - place)
        # The first line comes just before the section that a run begins with, and belongs to that run.
        if following < place:
            word = pattern(r"\S").search(text.data, place)
            following = word.start() if word else len(text.data)
        lines.append(RecorderLine(following, decoded(line[1]), decoded(line[2]), log.evidence(*line.span())))
    if clock:
        clock.offsets = array("q", (offset - gone.at(offset) for offset in clock.offsets))
    return lines
