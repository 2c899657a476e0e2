"""The search of `bisect`, with the checks that tell a cause from chance. It runs nothing itself."""

from collections.abc import Callable, Mapping

from buildaudit.model.build import Note
from buildaudit.model.failure import Failure
from buildaudit.model.record import Record
from buildaudit.model.units import counted
from buildaudit.prove.narrow import Changes, Verdict, narrow
from buildaudit.prove.result import Cause

USUAL_BUILDS = 8
"""Up to here, spare builds go to ruling out chance."""

_REPEATS_ON_DOUBT = 2
_OFTEN_FLAKY = ("test", "timeout", "network", "other")


class Finding(Record):
    cause: Cause
    summary: str
    culprits: Changes = frozenset()
    remaining: Changes = frozenset()
    notes: tuple[Note, ...] = ()


def is_same_failure(failure: Failure | None, wanted: Failure | None, *, by_signature: bool) -> bool:
    if failure is None or wanted is None:
        return failure is wanted
    same_place = (failure.kind, failure.phase) == (wanted.kind, wanted.phase)
    return same_place and (not by_signature or failure.signature == wanted.signature)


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

    def find(self, failure: Failure | None, repeats: int | None) -> Finding:
        narrowed = narrow(self._weights, self._complete, self._build)
        culprits = frozenset().union(*narrowed.culprits)
        if narrowed.remaining:
            summary = f"The budget ran out with {counted(len(narrowed.remaining), 'change')} still suspected."
            return Finding("unfinished", summary, culprits, narrowed.remaining)
        spare = USUAL_BUILDS - self._spent - len(self._seen)
        doubt = len(narrowed.culprits) > 1
        notes = []
        rest = self._all_but(culprits)
        if (spare > 0 or doubt or repeats) and rest and self._build(rest) == "bad":
            doubt = True
            message = "There is a second cause: the other changes fail without this one too."
            notes.append(Note("second-cause", message))
        if repeats is None:
            often_flaky = failure is None or failure.kind in _OFTEN_FLAKY
            spare = USUAL_BUILDS - self._spent - len(self._seen)
            checks = 2 * _REPEATS_ON_DOUBT if doubt else min(spare, 2 * _REPEATS_ON_DOUBT) * often_flaky
            if often_flaky and checks <= 0:
                message = (
                    "No build was repeated, and this kind of failure can be chance. --repeat 2 checks that."
                )
                notes.append(Note("not-repeated", message))
        else:
            checks = 2 * repeats
        if flaky := self._repeat(self._complete(culprits), checks):
            return flaky
        return Finding("buildroot", "", culprits, notes=tuple(notes))

    def _repeat(self, culprits: Changes, checks: int) -> Finding | None:
        for number in range(checks):
            changes, contrary = (frozenset(), "bad") if number % 2 else (culprits, "good")
            if self._build(changes, 1 + number // 2) == contrary:
                summary = "The failure is flaky: one and the same buildroot both passed and failed."
                return Finding("flaky", summary)
        return None

    def _all_but(self, culprits: Changes) -> Changes:
        forced = (self._complete(frozenset([name])) for name in self._weights)
        rest = self._complete(frozenset().union(*(each for each in forced if not each & culprits)))
        return frozenset() if rest & culprits else rest

    def _build(self, changes: Changes, repeat: int = 0) -> Verdict:
        if (changes, repeat) not in self._seen:
            self._seen[changes, repeat] = self._test(changes, repeat)
        return self._seen[changes, repeat]
