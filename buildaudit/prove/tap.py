"""What each Perl test asserted. The harness's summary counts a skipped assertion as passed."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from buildaudit.prove.result import Difference
from buildaudit.rebuild.assertions import TAP_MARKER

LINE = re.compile(rf"^{TAP_MARKER} (\d+) (\d+) (\d+) (\d+) (.+)\n?", re.M)


class Assertions(NamedTuple):
    ran: int
    digest: str
    """Of their numbers and descriptions, without the reasons for skips."""
    size: int


def assertions_in(log: str) -> dict[str, Assertions]:
    return {
        test: Assertions(int(passed) - int(skipped), digest, int(size))
        for passed, skipped, digest, size, test in LINE.findall(log)
    }


def are_same(baselines: Sequence[dict[str, Assertions]], trial: dict[str, Assertions]) -> bool:
    def is_same(now: Assertions, before: set[Assertions]) -> bool:
        # A description may hold a temporary file's name, which varies but keeps its length.
        is_alike = {(each.ran, each.size) for each in before} == {(now.ran, now.size)}
        return is_alike and (now in before or len(before) > 1)

    return all(each.keys() == trial.keys() for each in baselines) and all(
        is_same(now, {each[test] for each in baselines}) for test, now in trial.items()
    )


def changed_counts(
    baselines: Sequence[dict[str, Assertions]], trial: dict[str, Assertions]
) -> list[Difference]:
    return [
        Difference(None, test, f"runs {now.ran} of its tests, not {before[0]}")
        for test, now in sorted(trial.items())
        if (before := [each[test].ran for each in baselines if test in each]) and now.ran not in before
    ]
