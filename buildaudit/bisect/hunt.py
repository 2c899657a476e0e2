"""The search of `bisect`, with the checks that tell a cause from chance. It runs nothing itself."""

import functools
from collections.abc import Callable, Mapping

from msgspec.structs import replace

from buildaudit.bisect.narrow import Changes, Verdict, narrow
from buildaudit.bisect.result import Cause
from buildaudit.model.build import Note
from buildaudit.model.failure import Failure
from buildaudit.model.record import Record
from buildaudit.model.units import counted

USUAL_BUILDS = 8
"""Up to here, spare builds go to ruling out chance."""

_REPEATS_ON_DOUBT = 2
_PLAIN_SUSPECT = 16
_OFTEN_FLAKY = ("test", "timeout", "network", "other")


class Conclusion(Record):
    cause: Cause
    summary: str
    culprits: Changes = frozenset()
    remaining: Changes = frozenset()
    notes: tuple[Note, ...] = ()
    together: bool = False
    """Whether builds showed that it takes several of the culprits. Otherwise they only install together."""
    may_be_chance: bool = False


def checks_for(failure: Failure | None, repeats: int | None, spare: int, *, is_suspect: bool) -> int:
    """How many builds go to ruling out chance. Even a compile error can be a race in make."""
    if repeats is not None:
        return 2 * repeats
    return min(spare, 2 * (_REPEATS_ON_DOUBT if _is_often_flaky(failure) else not is_suspect))


def repeated(
    conclusion: Conclusion,
    failure: Failure | None,
    checks: int,
    failing: Callable[[int], Verdict],
    passing: Callable[[int], Verdict],
) -> Conclusion:
    """The conclusion, if it holds when its two sides are built for the Nth time."""
    done = 0
    while done < checks:
        build, contrary = (passing, "bad") if done % 2 else (failing, "good")
        if (verdict := build(1 + done // 2)) == contrary:
            return Conclusion("flaky", "The failure is flaky: one and the same build both passed and failed.")
        if verdict == "over-budget":
            break
        done += 1
    if done > 1 or not _is_often_flaky(failure):
        return conclusion
    message = "This kind of failure can be chance, and too few builds were repeated. --repeat 2 checks that."
    return replace(conclusion, may_be_chance=True, notes=(*conclusion.notes, Note("not-repeated", message)))


def _is_often_flaky(failure: Failure | None) -> bool:
    return failure is None or failure.kind in _OFTEN_FLAKY


class Hunt:
    def __init__(
        self,
        weights: Mapping[str, float],
        complete: Callable[[Changes], Changes],
        test: Callable[[Changes, int], Verdict],
        spent: int,
    ) -> None:
        """`test` builds a set of changes for the Nth time. `spent` counts the builds before the search."""
        self._weights, self._complete, self._test = weights, complete, test
        self._spent = spent
        self._seen: dict[tuple[Changes, int], Verdict] = {}

    def find(self, failure: Failure | None, repeats: int | None) -> Conclusion:
        narrowed = narrow(self._weights, self._complete, self._build)
        culprits = frozenset().union(*narrowed.culprits)
        if narrowed.remaining:
            summary = f"The budget ran out with {counted(len(narrowed.remaining), 'change')} still suspected."
            return Conclusion("unfinished", summary, culprits, narrowed.remaining)
        doubt, together = narrowed.is_odd, len(narrowed.culprits) > 1
        notes = []
        rest = self._all_but(culprits)
        if (self._spare() > 0 or doubt or repeats) and rest and self._build(rest) == "bad":
            doubt = True
            message = "There is a second cause: the other changes fail without this one too."
            notes.append(Note("second-cause", message))
        if repeats is None and doubt:
            repeats = _REPEATS_ON_DOUBT
        conclusion = Conclusion("buildroot", "", culprits, notes=tuple(notes), together=together)
        sides = [functools.partial(self._build, side) for side in (self._complete(culprits), frozenset())]
        is_suspect = any(self._weights[name] >= _PLAIN_SUSPECT for name in culprits)
        checks = checks_for(failure, repeats, self._spare(), is_suspect=is_suspect)
        return repeated(conclusion, failure, checks, *sides)

    def _spare(self) -> int:
        return USUAL_BUILDS - self._spent - len(self._seen)

    def _all_but(self, culprits: Changes) -> Changes:
        forced = (self._complete(frozenset([name])) for name in self._weights)
        rest = self._complete(frozenset().union(*(each for each in forced if not each & culprits)))
        return frozenset() if rest & culprits else rest

    def _build(self, changes: Changes, repeat: int = 0) -> Verdict:
        if (changes, repeat) not in self._seen:
            self._seen[changes, repeat] = self._test(changes, repeat)
        return self._seen[changes, repeat]
