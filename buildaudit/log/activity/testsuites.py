"""Test results and totals, in the words of the common test runners."""

import re
from collections import Counter, defaultdict

from buildaudit.log.activity.scan import Reader, Scan
from buildaudit.log.transcript import decoded
from buildaudit.model.activity import Result, TestResult
from buildaudit.model.record import Record

# An expected failure counts as a skip: it checks nothing.
_WORDS: dict[Result, str] = {
    "pass": "pass passed ok xpassed",
    "fail": "fail failed failure failures error errors xpass timeout exception not_ok unexpected_pass",
    "skip": "skip skipped skips xfail xfailed ignored pending unsupported not_run expectedfail expected_fail",
}
_RESULTS = {word: result for result, words in _WORDS.items() for word in words.split()}


class Form(Record):
    """One kind of line. A result has the groups `name` and `result`; a summary has counts."""

    runner: str
    markers: tuple[str, ...]
    pattern: str
    example: str
    words_before: int = 0
    """How many words of the pattern come before the marker."""


RESULTS = (
    Form(
        "automake",
        ("PASS: ", "FAIL: ", "SKIP: ", "XFAIL: ", "XPASS: "),
        r"(?<!# )(?<!--- )(?P<result>[A-Z]+): (?!\d+\s)(?:\S+ :: )?(?P<name>\S+)(?!\S)(?! \([\w.]+\))",
        "PASS: test-qcdm",
    ),
    Form(
        "go",
        ("--- PASS: ", "--- FAIL: ", "--- SKIP: "),
        r"--- (?P<result>\w+): (?P<name>\S+)",
        "--- PASS: TestRead (0.00s)",
    ),
    Form(
        "ctest",
        ("Test ",),
        r"Test\s+#\d+: (?P<name>\S+) \.*\s*\**(?P<result>Passed|Failed|Skipped|Not Run|Timeout|Exception)",
        "1/3 Test  #1: parser ...........   Passed    0.01 sec",
    ),
    Form(
        "meson",
        (" OK ", " FAIL ", " SKIP ", " TIMEOUT ", " ERROR ", " EXPECTEDFAIL "),
        r"(?P<name>\S+)\s+(?P<result>[A-Z]+)\s+\d+\.\d+ ?s\b",
        "1/2 demo:unit / parser        OK              0.01s",
        1,
    ),
    Form(
        "pytest",
        (" PASSED", " FAILED", " SKIPPED", " XFAIL "),
        r"(?P<name>\S+::\S+) (?P<result>[A-Z]+)\b(?! \S+::\S+(?! [A-Z]{5})\s)",
        "tests/test_io.py::test_read PASSED [ 50%]",
        1,
    ),
    Form(
        "pytest",
        ("FAILED ",),
        r"(?P<result>FAILED) (?P<name>\S+\.py::\S+)",
        "=\nFAILED tests/test_io.py::test_read - OSError",
    ),
    Form(
        "unittest",
        (") ... ",),
        r"(?P<name>test\w* \([\w.]+\)) \.\.\. (?P<result>ok|FAIL|ERROR|skipped)",
        "test_read (tests.Io) ... ok",
        2,
    ),
    Form(
        "cargo",
        (" ... ",),
        r"test (?P<name>\S+) \.\.\. (?P<result>ok|FAILED|ignored)",
        "test io::read ... ok",
        2,
    ),
    Form(
        "gtest",
        (" OK ] ", " FAILED  ] ", " FAILED ] ", " SKIPPED ] "),
        r"\[\s+(?P<result>[A-Z]+)\s+\] (?P<name>[A-Za-z]\S*\.[^\s,]+)",
        "[       OK ] Io.Read (0 ms)",
        1,
    ),
    Form(
        "prove",
        (".t ..",),
        r"(?P<name>\S+\.t) \.+\s+(?P<result>ok|skipped|Failed|Dubious)",
        "t/read.t .... ok",
        1,
    ),
    Form(
        "tap",
        ("ok ", "not ok "),
        r"(?P<result>ok|not ok) \d+ (?:- )?(?P<name>[^\s#]+)(?P<skip> # (?i:skip))?",
        "ok 1 - read",
    ),
)

SUMMARIES = (
    Form(
        "automake",
        ("# TOTAL: ",),
        r"# TOTAL:\s+\d+(?P<labelled>(?:\s+# [A-Z]+:\s+\d+)+)",
        "# TOTAL: 3\n# PASS:  2\n# SKIP:  0\n# FAIL:  1",
    ),
    Form(
        "automake",
        ("Total Discovered Tests: ",),
        r"[^:]+: \d+(?P<labelled>(?:\s+[A-Z][A-Za-z ]+:\s+\d+ \([\d.]+%\))+)",
        "Total Discovered Tests: 3\n  Passed: 2 (66.67%)\n  Failed: 1 (33.33%)",
    ),
    Form(
        "meson",
        ("Ok: ",),
        r"(?P<labelled>Ok:\s+\d+(?:\s+[A-Z][A-Za-z ]+:\s+\d+(?!\S))+)",
        "Ok:    2\nExpected Fail: 0\nFail:  1",
    ),
    Form(
        "pytest",
        (" passed", " failed", " skipped"),
        r"(?:=+ )?(?P<counted>(?:\d+ [a-z]+,? )+)in \d[\d.]* ?s",
        "==== 1 failed, 2 passed in 0.12s ====",
        1,
    ),
    Form(
        "unittest",
        ("Ran ",),
        r"Ran (?P<total>\d+) tests? in [\d.]+s\s+(?:OK|FAILED)(?: \((?P<labelled>[^)]*)\))?",
        "Ran 3 tests in 0.001s\n\nFAILED (failures=1)",
    ),
    Form(
        "cargo",
        ("test result: ",),
        r"test result: \w+\. (?P<counted>(?:\d+ \w+; ){3})",
        "test result: FAILED. 2 passed; 1 failed; 0 ignored; 0 measured",
    ),
    Form(
        "minitest",
        (" runs, ", " tests, "),
        r"(?P<total>\d+) \w+, \d+ assertions(?P<counted>(?:, \d+ \w+)+)",
        "3 runs, 9 assertions, 1 failures, 0 errors, 0 skips",
        1,
    ),
    Form(
        "rspec",
        (" examples, ",),
        r"(?P<total>\d+) examples(?P<counted>(?:, \d+ \w+)+)",
        "3 examples, 1 failure",
        1,
    ),
)


class TestSuites:
    def __init__(self) -> None:
        self._results: dict[str, dict[str, Result]] = defaultdict(dict)
        self._listed = 0
        self._unlisted: dict[str, Counter[str]] = defaultdict(Counter)
        """The results past the limit, which still count."""
        self._totals: dict[str, Counter[str]] = defaultdict(Counter)
        self._forms: dict[str, Form] = {
            marker: form for form in (*RESULTS, *SUMMARIES) for marker in form.markers
        }

    def rules(self) -> dict[str, Reader]:
        return dict.fromkeys(self._forms, self._line)

    def _line(self, scan: Scan, marker: str, at: int) -> int | None:
        form = self._forms[marker]
        start = at
        if form.words_before:
            floor = max(scan.span.start, at - 400)
            head = scan.log[floor:at].rsplit(None, form.words_before)
            start = floor + len(head[0]) if len(head) > form.words_before else floor
            start = at - len(scan.log[start:at].lstrip())
        found = scan.match(form.pattern, start, 1000) if scan.starts_word(start) else None
        if not found:
            # pytest's list of failures has the word before the name.
            return self._line(scan, "FAILED ", at + 1) if marker == " FAILED" else None
        groups = {name: decoded(value) for name, value in found.groupdict().items() if value}
        if "name" in groups:
            self._result(scan, form.runner, groups)
        else:
            self._summary(form.runner, groups)
        return found.end()

    def _result(self, scan: Scan, runner: str, groups: dict[str, str]) -> None:
        result = "skip" if "skip" in groups else _result_of(groups["result"]) or "fail"
        name, results = groups["name"], self._results[runner]
        if name not in results:
            if not scan.has_room("tests", self._listed):
                self._unlisted[runner][result] += 1
                return
            self._listed += 1
        # A test that ran twice, as for two configurations, has failed if either run did.
        if results.get(name) != "fail":
            results[name] = result

    def _summary(self, runner: str, groups: dict[str, str]) -> None:
        pairs = re.findall(r"([A-Za-z][A-Za-z ]*?) *[:=]\s*(\d{1,9})", groups.get("labelled", ""))
        pairs += [(word, count) for count, word in re.findall(r"(\d{1,9}) (\w+)", groups.get("counted", ""))]
        counts: Counter[str] = Counter()
        for word, count in pairs:
            if result := _result_of(word):
                counts[result] += int(count)
        if "total" in groups:
            counts["pass"] = int(groups["total"][:9]) - counts.total()
        self._totals[runner] += counts

    def tests(self) -> tuple[TestResult, ...]:
        by_name = {name: result for results in self._results.values() for name, result in results.items()}
        return tuple(TestResult(*test) for test in sorted(by_name.items()))

    def totals(self) -> dict[str, int]:
        totals: Counter[str] = Counter()
        for runner in self._totals.keys() | self._results.keys():
            seen = self._unlisted[runner] + Counter(self._results[runner].values())
            totals += self._totals.get(runner) or seen
        return {result: totals[result] for result in _WORDS} if totals else {}


def _result_of(word: str) -> Result | None:
    return _RESULTS.get("_".join(word.lower().split()))
