"""Undoes what terminals, loggers and CI systems add to a log."""

from collections.abc import Iterator

from buildaudit.disk.spool import Data
from buildaudit.knowledge.builders import BUILDERS
from buildaudit.knowledge.opened import RECORD_MARKER
from buildaudit.log.cuts import Stretch, Text, place_in_file
from buildaudit.log.landmarks import MOCK_PREFIX
from buildaudit.log.markers import first_of
from buildaudit.log.transcript import RecorderLine, Transcript, decoded, pattern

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
_LINE_ENDS = r"\r(?<!\r\r)\r*+(?=\n|\Z)"
_REDRAWN = r"(?>[^\r\n]{0,1000}+\r++(?![ \r]{0,200}+(?:\n|\Z)))++"
# Word by word, so that a line that has lost its end takes little else with it.
_RECORDER_WORDS = r"(?:package \S++|[a-z]++)(?> (?:[a-z-]++|\d++|/\S*+)(?!\S))*+(?: [;>])?"
_RECORDER_LINE = rf"{RECORD_MARKER}(\d{{1,4}}) ({_RECORDER_WORDS})"
_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}"
_BYTE_ORDER_MARK = "\ufeff"
_HEAD = 1 << 14
_LAYERS = 4
"""Of prefixes and folds, as when a terminal's journal is quoted in a mail."""


def clean(name: str, data: Data) -> Transcript:
    text = Text(data)
    # Files that were joined have one each. One byte is far quicker to rule out than several.
    if text.has(_BYTE_ORDER_MARK.encode()[1:2]):
        text.remove(_BYTE_ORDER_MARK)
    if text.has(b"\r") and not text.has(b"\n"):
        text.remove("\r", put=b"\n")
    if text.has(_NO_BREAK_SPACE.encode()[1:]):
        text.remove(_NO_BREAK_SPACE, put=b" ")
    has_lines = _has_lines(text.data)
    if text.has(b"\x1b"):
        text.remove(_ESCAPE)
    if has_lines and text.has(b"\r"):
        text.remove(_LINE_ENDS)
    if has_lines:
        _peel(text)
    if text.has(b"\r"):
        if has_lines:
            text.cut(_redrawn(text))
        text.remove(r"\r(?<!\r\r)\r*+(?=\s|\Z)")
    if has_lines:
        text.cut(_before_lines(text, f"(?=.{{0,12}}\\d)(?:{_STAMP}){{1,3}}"))
    elif _recurs(r":\d\d:\d\d", text.data):
        text.remove(rf"(?<!\S){_STAMP}")
    if _recurs(r"DEBUG \w{1,40}\.py[:,]", text.data, times=1):
        text.remove(MOCK_PREFIX)
    may_mark_stderr = has_lines or b"Mock Version" in text.data[:_HEAD]
    if may_mark_stderr and first_of("BUILDSTDERR:", text.data) is not None:
        text.remove("BUILDSTDERR: ?")
    prefixes = (one.clock for one in BUILDERS.values() if one.clock and _recurs(one.clock, text.data))
    clock = next((_take_clock(text, prefix) for prefix in prefixes), [])
    recorded = _take_recorder_lines(text, name, has_lines=has_lines)
    return Transcript(
        name, text.data, has_lines=has_lines, passes=text.passes, clock=clock, recorder_lines=recorded
    )


def _has_lines(data: Data) -> bool:
    """A few lines pasted above a collapsed log do not give it its line breaks back."""
    breaks = position = 0
    while breaks < 20 and (position := data.find(b"\n", position) + 1):
        breaks += 1
    return breaks == 20 or len(data) < 1000 * (breaks - (data[len(data) - 1 :] == b"\n"))


def _peel(text: Text) -> None:
    """Takes off prefixes and folds, the one that was added last first."""
    from buildaudit.log.folds import folds_in
    from buildaudit.log.prefixes import shared_prefix

    is_unfolded = False
    for _ in range(_LAYERS):
        prefix = shared_prefix(Transcript("", text.data))
        if not is_unfolded and (folds := folds_in(text.data, prefix)):
            text.cut(folds.breaks(text.data), joins_lines=True)
            is_unfolded = True
        elif prefix:
            text.cut(_before_lines(text, prefix))
        else:
            return


def _before_lines(text: Text, prefix: str) -> Iterator[Stretch]:
    if first := pattern(prefix).match(text.data):
        yield first.span()
    # With the line break in the pattern, `re` skips from line to line, which it does not for `^`.
    for found in text.matches(rf"\n({prefix})"):
        yield found.span(1)


def _redrawn(text: Text) -> Iterator[Stretch]:
    """What a line showed before its last carriage return."""
    done, redrawn = -1, pattern(_REDRAWN)
    for found in text.matches(r"\r[^\r\n]"):
        floor = max(0, found.start() - 2000)
        start = text.data.rfind(b"\n", floor, found.start()) + 1
        if start > done and start >= floor:
            done = start
            if drawn := redrawn.match(text.data, start):
                yield drawn.span()


def _recurs(source: str, data: Data, times: int = 5) -> bool:
    """In the head, or all over the tail of a log that has something else above it."""
    found = pattern(source).findall
    return len(found(data[:_HEAD])) >= times or len(found(data[max(0, len(data) - _HEAD) :])) >= 40


def _take_clock(text: Text, prefix: str) -> list[tuple[int, int]]:
    clock, shown = [], b""
    for found in text.matches(prefix):
        if found[1] != shown:
            shown = found[1]
            clock.append((place_in_file(text.passes, found.start())[0], int(shown)))
    text.remove(prefix)
    return clock


def _take_recorder_lines(text: Text, name: str, *, has_lines: bool) -> list[RecorderLine]:
    """No other reader may take their paths for something that the build printed."""
    first = first_of(RECORD_MARKER, text.data)
    if first is None:
        return []
    log = Transcript(name, text.data, has_lines=has_lines, passes=text.passes)
    found = list(log.finditer(pattern(_RECORDER_LINE), first))
    text.cut(line.span() for line in found)
    lines, following, gone = [], -1, 0
    for line in found:
        place = line.start() - gone
        gone += len(line[0])
        # The first line comes just before the section that a run begins with, and belongs to that run.
        if following < place:
            word = pattern(r"\S").search(text.data, place)
            following = word.start() if word else len(text.data)
        lines.append(RecorderLine(following, decoded(line[1]), decoded(line[2]), log.evidence(*line.span())))
    return lines
