"""The lines to show of output in which no rule knows an error."""

import re
from collections.abc import Iterator, Sequence

from buildaudit.knowledge.failures import hedged, shortened, signature
from buildaudit.log.failure.describe import distinct_evidence, line_at
from buildaudit.log.transcript import Span, decoded, pattern
from buildaudit.model.evidence import MAX_TEXT, Evidence
from buildaudit.model.failure import Failure, FailureKind

_TEST_RUN = 1_000_000
"""Bytes at the end in which a runner's verdict is looked for. It goes on after a failure."""
_LAST_PAGE = 6000
"""The same for other complaints, after which a tool soon stops."""


def _word(source: str) -> re.Pattern[bytes]:
    """Not as a part of a name, a path or an option."""
    return pattern(rf"(?<![\w/=-])(?:{source})(?![\w/-]|\.\w)")


_VERDICT = _word(r"FAIL(?:ED|URE)?|MISMATCH|TIMEOUT|CRASH(?:ED)?|NOT OK|not ok|(?<!\S)(?:✗|✘|✖|✕|×|❌)")
_FAILING = r"(?i:fail(?:ed|ures?|ing|s)?|timed out|crashed|altered|aborted|panic(?:ked)?)|ERROR(?:ED)?"
_FAILED = _word(_FAILING)
_COMPLAINT = _word(
    rf"{_FAILING}|"
    r"(?i:errors?|fatal|cannot|can't|could not|couldn't|unable to|not found|no such|missing|invalid|denied"
    r"|unsupported|not supported|not allowed|(?:un)?expected|mismatch|differs?|conflicts?|too old|must be)"
)
_SELDOM_A_CAUSE = re.compile(
    r"(?i)^\W*(?:checking|running|testing)\b(?!.*\b(?:fail(?:ed)?|error)\W*$)|\bwarning\b"
)
"""Unless the line has a runner's verdict."""
_HARMLESS = re.compile(
    r"(?i)^\W*(?:ok|pass(?:ed)?|skip(?:ped)?|xfail|warning)\b(?!.*\b(?:fail(?:ed)?|error)\W*$)"
    r"|^\s*[✓✔+]|\b(?:ok|pass(?:ed)?|skipped)\W*(?:[\d.]+ ?m?s\W*)?$|\bwarning:|\(ignored\)|\btodo\b"
    r"|\bexpected(?:ly)? (?:to )?fail|\bas expected|\bretrying\b|\s-[cIDW]\S*\s.*\s-"
    r"|rpm-tmp\.\w+ \(%|^RPM build"
)
_TALLY = re.compile(
    r"(?i)\b(?:\d[\d.]*\w{0,2}|(?:sub)?tests?|suites?|cases?|checks?|specs?|files?|runs?|assertions?|examples?"
    r"|results?|summary|totals?|status|overall|following|some|all|no|of|out|in|and|with|the|there|were|was|have"
    r"|has|ran|ok|then|seconds?|pass\w*|succe\w+|skip\w*|fail\w*|errors?|errored|(?:un)?expected|pending)\b|[\W_]"
)
"""A line of nothing else counts or sums up, and names nothing."""
_NONE = re.compile(r"(?i)\b(?:0|no) (?:\w+ )?(?:fail|error)\w*|\b(?:fail|error)\w* ?[:=] *0\b")
_COUNT = re.compile(r"\d+ tests? ")
_LISTED = pattern(r"\s*\n(?:[ \t]+|(?=[-*] ))(?=\S)")
_NUMBER = re.compile(r"(?<![\w-])\d[\d.:/]*")
_RPMS_REPORT = pattern(r"RPM build errors:|error: Bad exit status")
_NO_OUTPUT = pattern(r"\s*(?:$|\++ |g?make(?:\[\d+\])?: (?:Leaving|Entering)|RPM build |.*rpm-tmp\.\w+ \(%)")


def telling_line(output: Span, *, of_tests: bool = False, verdicts_only: bool = False) -> Evidence | None:
    """The first line that names something and says that it went wrong."""
    if not output.transcript.has_lines:
        return None
    searches = [(_VERDICT, _TEST_RUN)] * of_tests
    if not verdicts_only:
        searches += [(_FAILED, _LAST_PAGE)] * of_tests + [(_COMPLAINT, _LAST_PAGE)]
    return next((line for words, reach in searches for line in _lines_with(words, output, reach)), None)


def _lines_with(words: re.Pattern[bytes], output: Span, reach: int) -> Iterator[Evidence]:
    log, at = output.transcript, max(output.start, output.end - reach)
    while at < output.end and (found := log.search(words, at, output.end)):
        start = log.line_start(found.start(), max(output.start, found.start() - MAX_TEXT))
        at = log.find(b"\n", found.end(), output.end + MAX_TEXT)
        at = output.end if at < 0 else at
        line = decoded(log[start : min(at, start + 2 * MAX_TEXT)])
        if _HARMLESS.search(line) or not words.search(_NONE.sub("", line).encode()):
            continue
        if words is not _VERDICT and _SELDOM_A_CAUSE.search(line):
            continue
        names_nothing = not _TALLY.sub("", line)
        is_heading = line.rstrip().endswith((":", "failing")) and (names_nothing or _COUNT.match(line))
        if is_heading and (entry := log.match(_LISTED, at, at + 200)):
            yield line_at(log, entry.end())
        elif not names_nothing:
            yield line_at(log, found.start())


def guessed(pieces: Sequence[Evidence], kind: FailureKind, phase: str | None) -> Failure:
    """With the first of `pieces` as its cause."""
    words = " ".join(pieces[0].text.split())
    # Counts and times differ from run to run.
    essence = signature(kind, _NUMBER.sub("N", words))
    return hedged(Failure(kind, phase, shortened(words), distinct_evidence(pieces), essence))


def last_lines(span: Span, count: int = 3) -> Sequence[Evidence]:
    """The last lines that say something, last first."""
    log = span.transcript
    if not log.has_lines:
        report = log.search(_RPMS_REPORT, max(span.start, span.end - 100), span.end)
        end = report.start() if report else span.end
        start = max(span.start, end - 200)
        return [line_at(log, start, end)] if log[start:end].strip() else []
    floor = max(span.start, span.end - 20_000)
    lines: list[Evidence] = []
    end = span.end
    while len(lines) < count and end > floor:
        start = log.line_start(end, floor)
        whole = log[end : end + 1] in (b"\n", b"")
        if whole and not _NO_OUTPUT.match(log[start:end][:500]):
            lines.append(line_at(log, start))
        end = start - 1
    return lines
