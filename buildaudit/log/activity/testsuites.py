"""Test results and totals, in the words of the common test runners."""

import re
from collections import ChainMap, Counter, defaultdict
from itertools import chain, groupby

from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.log.activity.scan import Reader, Scan
from buildaudit.log.transcript import decoded
from buildaudit.model.activity import Result, TestResult

# An expected failure counts as a skip: it checks nothing.
_WORDS: dict[Result, str] = {
    "pass": "pass passed ok xpassed",
    "fail": "fail failed failure failures error errors xpass timeout exception not_ok unexpected_pass",
    "skip": "skip skipped skips xfail xfailed ignored pending unsupported not_run expectedfail expected_fail",
}
_RESULTS = {word: result for result, words in _WORDS.items() for word in words.split()}
_FORMS = {marker: form for form in KNOWN.runner_lines for marker in form.markers}


class TestSuites:
    def __init__(self) -> None:
        self._results: dict[str, dict[str, Result]] = defaultdict(dict)
        self._listed = 0
        self._unlisted: dict[str, Counter[str]] = defaultdict(Counter)
        """The results past the limit, which still count."""
        self._totals: dict[str, Counter[str]] = defaultdict(Counter)

    def rules(self) -> dict[str, Reader]:
        return dict.fromkeys(_FORMS, self._line)

    def _line(self, scan: Scan, marker: str, at: int) -> int | None:
        form = _FORMS[marker]
        start = at
        if form.words_before:
            floor = max(scan.span.start, at - 400)
            head = scan.log[floor:at].rsplit(None, form.words_before)
            start = floor + len(head[0]) if len(head) > form.words_before else floor
            start = at - len(scan.log[start:at].lstrip())
        found = scan.match(form.pattern, start, 1000) if scan.starts_word(start) else None
        if not found:
            # A marker that follows a name hides the same word before one.
            leading = f"{marker[1:]} "
            return self._line(scan, leading, at + 1) if leading in _FORMS else None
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
        """There are many, so they are not copied. Of two runners with one name, the later counts."""
        by_name = ChainMap(*reversed(self._results.values()))
        names = groupby(sorted(chain(*by_name.maps)))
        return tuple(TestResult(name, by_name[name]) for name, _ in names)

    def totals(self) -> dict[str, int]:
        totals: Counter[str] = Counter()
        for runner in self._totals.keys() | self._results.keys():
            seen = self._unlisted[runner] + Counter(self._results[runner].values())
            totals += self._totals.get(runner) or seen
        return {result: totals[result] for result in _WORDS} if totals else {}


def _result_of(word: str) -> Result | None:
    return _RESULTS.get("_".join(word.lower().split()))
