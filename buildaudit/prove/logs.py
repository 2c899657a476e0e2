"""Compares a trial's log with the baselines': the tests that ran, and all else that was printed."""

import functools
import operator
import re
from collections import Counter
from collections.abc import Sequence

from buildaudit.knowledge.denoise import Denoiser
from buildaudit.model.activity import Activity
from buildaudit.model.build import Build
from buildaudit.prove import tap
from buildaudit.prove.result import Difference
from buildaudit.prove.variation import learn

_CHECK = re.compile(
    r"^Executing\(%check\).*?\n(.*?)(?=^Executing\(|^Processing files: |^Child return code|\Z)", re.M | re.S
)
_PASSING = (
    (re.compile(r"\d+(?::\d\d)+(?:\.\d+)?|\d+\.\d+|\b\d+ ?(?:[mµun]?s|secs?|seconds?|wallclock)\b"), "<n>"),
    (re.compile(r"\b\d+(?=/\d+\b)|\b\d+(?=%\])"), "<n>"),
    (re.compile(r"\s+"), " "),
)
_COUNTER = re.compile(r"(?<![\w/.])\d+/\d+(?![\w/])")
_SKIPPED_TESTS = re.compile(
    r"\b(?:skip|disabl)\w*\b.{0,60}\btests?\b|\btests?\b.{0,60}\b(?:skipped|disabled)\b", re.I
)
_SKIP = re.compile(r"skip|not run|disabl", re.I)
# In TAP, and in the summary of its harness.
_SKIP_REASON = re.compile(r"^((?:ok \d+|1\.\.0)\b.*?# skip|(?:\S+ \.\.+ )?skipped:).*", re.I)
_HARNESS_TOTAL = re.compile(r"Files=(\d+), Tests=")
_ABSENCE = re.compile(r"not (?:found|available|installed)|missing|unavailable|no such", re.I)


class Log:
    def __init__(self, text: str, build: Build) -> None:
        self._denoise = Denoiser(build, across_arches=False)
        self.assertions = tap.assertions_in(text)
        text = tap.LINE.sub("", text)
        # A build that resolved its own buildroot has run rpmbuild several times.
        self._text = text[max(0, text.rfind("Building target platforms: ")) :]
        self._every_run = text
        self.activity = build.activity
        self.check = self._lines("\n".join(_CHECK.findall(text)))
        # Some projects test as they build, or decide then which tests there will be.
        elsewhere = _CHECK.sub("", self._text).splitlines()
        self.check += self._lines("\n".join(line for line in elsewhere if _is_about_skipping_tests(line)))

    @functools.cached_property
    def whole(self) -> list[str]:
        return self._lines(self._text)

    @functools.cached_property
    def counts(self) -> Counter[str]:
        """Of every line, since %check may run rpmbuild too."""
        return Counter(self._lines(self._every_run))

    def _lines(self, text: str) -> list[str]:
        lines = []
        for line in text.splitlines():
            line = self._denoise(line)
            # Parallel tests take their numbers in any order, but "passed 2/3" is not "passed 3/3".
            lines += _COUNTER.findall(line)
            for rule, replacement in _PASSING:
                line = rule.sub(replacement, line)
            lines.append(line.strip())
        return list(filter(None, lines))


def changed_lines(baselines: Sequence[list[str]], trial: list[str]) -> tuple[list[str], list[str]]:
    """The lines that are lost and gained, in any order, apart from those that vary by themselves."""
    steady = functools.reduce(operator.and_, map(Counter, baselines))
    lost = list((steady - Counter(trial)).elements())
    *varying, rest = [list((Counter(lines) - steady).elements()) for lines in (*baselines, trial)]
    if len(set(map(len, varying))) == 1 and (matches := learn(list(map(_joined, varying)))):
        usual = matches(_joined(rest))
    else:
        usual = min(map(len, varying)) <= len(rest) <= max(map(len, varying))
    return (lost, []) if usual else (lost + [line for line in varying[0] if line not in rest], rest)


def _changed_in_check(baselines: Sequence[Log], trial: Log) -> tuple[list[str], list[str]]:
    """A test that is skipped either way is unchanged, whatever reason it gives."""
    lost, gained = changed_lines([log.check for log in baselines], trial.check)
    before, after = (Counter(map(_without_skip_reason, lines)) for lines in (lost, gained))
    lost, gained = (
        [line for line in lines if before[_without_skip_reason(line)] != after[_without_skip_reason(line)]]
        for lines in (lost, gained)
    )
    return lost, gained


def _without_skip_reason(line: str) -> str:
    return _SKIP_REASON.sub(r"\1", line)


def names_its_tests(log: Log) -> bool:
    return bool(log.activity.tests or log.activity.test_totals)


def changed_tests(baselines: Sequence[Log], trial: Log) -> list[Difference]:
    if differences := _changed_results([log.activity for log in baselines], trial.activity):
        return differences
    if differences := tap.changed_counts([log.assertions for log in baselines], trial.assertions):
        return differences
    lost, gained = _changed_in_check(baselines, trial)
    # mock reads two pipes, so a line can slip past the start or the end of %check.
    if lost or gained:
        before, after = baselines[0].counts, trial.counts
        lost, gained = ([line for line in lines if before[line] != after[line]] for lines in (lost, gained))
    if names_its_tests(trial):
        # The runner vouches for its own output, but not for other steps beside it.
        lost, gained = ([line for line in lines if _tells(line)] for lines in (lost, gained))
    lines = [(line, "no longer") for line in lost] + [(line, "now") for line in gained]
    return [
        Difference(
            None, "%check", f"{when} runs `{line[2:]}`" if line[:2] == "+ " else f"{when} prints `{line}`"
        )
        for line, when in lines
    ]


def asserts_the_same(baselines: Sequence[Log], trial: Log) -> bool:
    """Whether Perl's harness ran all the tests, with the same assertions, and only TAP's comments differ."""
    seen = trial.assertions
    # A test that ran twice left only its second TAP.
    files = sum(int(found[1]) for line in trial.check if (found := _HARNESS_TOTAL.match(line)))
    lost, gained = _changed_in_check(baselines, trial)
    return (
        0 < len(seen) == files
        and all(test.name in seen for test in trial.activity.tests)
        and tap.are_same([log.assertions for log in baselines], seen)
        and all(line.startswith("#") or _HARNESS_TOTAL.match(line) for line in lost + gained)
    )


def new_absence(baselines: Sequence[Log], trial: Log) -> str | None:
    """A line that misses something. It may stand for a skipped test, or only report versions."""
    lost, gained = _changed_in_check(baselines, trial)
    return next(filter(_ABSENCE.search, gained + lost), None)


def _changed_results(baselines: Sequence[Activity], trial: Activity) -> list[Difference]:
    *before, after = [{test.name: test.result for test in each.tests} for each in (*baselines, trial)]
    names = before[0].keys() | after.keys()
    if is_cut := any("tests" in each.cut for each in (*baselines, trial)):
        # A test that a list lacks may have run all the same.
        names.intersection_update(after, *before)
    words = {None: "does not run", "pass": "passes", "fail": "fails", "skip": "is skipped"}
    differences = [
        Difference(None, name, words[after.get(name)])
        for name in sorted(names)
        if after.get(name) not in {results.get(name) for results in before}
    ]
    if differences or is_cut or trial.test_totals in [each.test_totals for each in baselines]:
        return differences
    return [Difference(None, "the tests", f"count {_totals(trial)}, not {_totals(baselines[0])}")]


def _totals(activity: Activity) -> str:
    return ", ".join(f"{count} {result}" for result, count in activity.test_totals.items() if count) or "none"


def _is_about_skipping_tests(line: str) -> bool:
    return bool("test" in line.lower() and _SKIPPED_TESTS.search(line))


def _tells(line: str) -> bool:
    return line.startswith("+ ") or bool(_SKIP.search(line))


def _joined(lines: list[str]) -> bytes:
    return "\n".join(lines).encode()
