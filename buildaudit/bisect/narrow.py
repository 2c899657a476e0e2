"""Chooses the trials of `bisect`. It runs nothing: builds are a function that it is given.

Changes are lined up, likeliest first, and the shortest beginning of the line that fails ends in a culprit.
If that one does not fail alone, the search goes on among those before it.
"""

import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import Literal

from buildaudit.model.record import Record

Changes = frozenset[str]
Verdict = Literal["good", "bad", "other-failure", "uninstallable", "over-budget"]
"""Another failure than the one that is sought counts as its absence."""

# With the two ends and the culprit alone, that makes eight builds for up to 32 changes.
_USUAL_STEPS = 5


class Narrowed(Record):
    culprits: tuple[Changes, ...]
    """Each is one change, or several that cannot be installed apart."""
    remaining: Changes = frozenset()
    """Not empty if the budget ran out."""
    is_odd: bool = False
    """Whether the first suspect did not fail alone, which is also how chance shows."""


def steps_for(count: int) -> int:
    """The most trials that finding one culprit may take. Those beyond halving go to the likeliest."""
    halvings = max(count - 1, 0).bit_length()
    return _USUAL_STEPS if halvings <= _USUAL_STEPS else halvings + 1


def narrow(
    weights: Mapping[str, float], complete: Callable[[Changes], Changes], test: Callable[[Changes], Verdict]
) -> Narrowed:
    """All the changes together are known to fail, and none to pass.

    `complete` adds to a set what it cannot be installed without.
    """
    known: dict[Changes, Verdict] = {frozenset(): "good", frozenset(weights): "bad"}

    def verdict(units: Iterable[Changes]) -> Verdict:
        changes = complete(frozenset().union(*units))
        if changes not in known:
            known[changes] = test(changes)
        return known[changes]

    line = _line_up(weights, complete)
    found: list[Changes] = []
    while line:
        # With `found`, the first `low` of the line pass and the first `high` fail.
        low, high, steps = 0, len(line), steps_for(len(line))
        while high - low > 1:
            best = low + _split([sum(map(weights.__getitem__, unit)) for unit in line[low:high]], steps)
            for cut in sorted(range(low + 1, high), key=lambda cut: abs(cut - best)):
                if (seen := verdict(found + line[:cut])) != "uninstallable":
                    break
            else:
                break
            if seen == "over-budget":
                return Narrowed(tuple(found), frozenset().union(*line[low:high]))
            low, high = (low, cut) if seen == "bad" else (cut, high)
            steps -= 1
        culprit, line = frozenset().union(*line[low:high]), line[:low]
        seen = verdict([*found, culprit])
        if seen == "over-budget":
            return Narrowed(tuple(found), culprit)
        found.append(culprit)
        if seen == "bad":
            break
    # A trial that failed in another way, or passed by chance, can have let in a change that plays no part.
    fewest = found
    for unit in found:
        if verdict(rest := [each for each in fewest if each != unit]) == "bad":
            fewest = rest
    return Narrowed(tuple(fewest), is_odd=len(found) > 1)


def _line_up(weights: Mapping[str, float], complete: Callable[[Changes], Changes]) -> list[Changes]:
    """Changes that force each other make one unit, which comes after the units that it forces."""
    forced = {name: complete(frozenset([name])) for name in weights}
    line: list[Changes] = []
    placed: set[str] = set()
    for suspect in sorted(weights, key=lambda name: (-weights[name], name)):
        for name in sorted(forced[suspect], key=lambda name: (len(forced[name]), name)):
            if name not in placed:
                line.append(frozenset(other for other in forced[name] - placed if name in forced[other]))
                placed |= line[-1]
    return line


def _split(weights: list[float], steps: int) -> int:
    """The cut that best halves the suspicion, among those that leave either part in reach of the steps."""
    reach = max(1 << max(steps - 1, 0), (len(weights) + 1) // 2)
    sums = [0.0, *itertools.accumulate(weights)]
    cuts = range(max(1, len(weights) - reach), min(len(weights) - 1, reach) + 1)
    return min(cuts, key=lambda cut: abs(sums[cut] - sums[-1] / 2))
