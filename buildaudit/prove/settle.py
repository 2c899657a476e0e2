"""Chooses the trials of `prove`. It runs nothing: builds are a function that it is given.

`accepted` is at all times an edit that one trial has passed as a whole, so stopping early loses no safety.
"""

from collections.abc import Iterable, Sequence
from typing import Literal, Protocol

from msgspec.structs import replace

from buildaudit.model.evidence import Evidence
from buildaudit.model.record import Record
from buildaudit.prove.result import Difference
from buildaudit.rebuild.engine import Abilities

Hunch = Literal["unused", "probed", "read"]
"""From the baseline: no sign of use; no more than a probe leaves; opened, and likely to be used."""

MAX_STAND_INS = 5


class Candidate(Record):
    """The requirements that the same packages satisfy. They stay or go together."""

    requirements: tuple[str, ...]
    packages: frozenset[str]
    """Empty where the base buildroot satisfies them."""
    hunch: Hunch = "unused"
    replaceable: bool = True
    carries: frozenset[str] = frozenset()
    """The packages that the audit would put in its place."""


class Edit(Record):
    dropped: frozenset[Candidate] = frozenset()
    stand_ins: frozenset[tuple[Candidate, str]] = frozenset()
    """Packages that are asked for in the place of a dropped candidate."""
    hidden: frozenset[str] = frozenset()
    """Dropped packages that others still pull in. The trial deletes them, to see if the build uses them."""

    def stand_ins_for(self, candidate: Candidate) -> tuple[str, ...]:
        return tuple(sorted(name for owner, name in self.stand_ins if owner == candidate))


class Outcome(Record):
    kind: Literal["same", "needed", "changes-output", "changes-tests", "unproven"]
    reason: str = ""
    blamed: frozenset[str] = frozenset()
    """The missing packages that the error or the changed lines of the log point to."""
    evidence: tuple[Evidence, ...] = ()
    differences: tuple[Difference, ...] = ()
    trial: str | None = None


class World(Protocol):
    can: Abilities

    @property
    def read(self) -> frozenset[str]:
        """The packages whose files the baseline opened."""

    @property
    def consumed(self) -> frozenset[str]:
        """Those of which it opened more than a probe does."""

    def installed(self, edit: Edit) -> frozenset[str]: ...

    def brings(self, package: str) -> frozenset[str]: ...

    def attempt(self, edits: Sequence[Edit], *, reserve: int, again: bool = False) -> list[Outcome | None]:
        """Build each, `again` for a second time. None: it would leave less than `reserve` of the budget."""


class Settlement(Record):
    edit: Edit
    verified_by: str | None
    refused: dict[Candidate, Outcome]
    spared: frozenset[Candidate]
    """Read by the baseline, and kept without a trial."""
    by_chance: bool
    """Whether a trial that failed or differed was the same as the baseline at its second build."""


def settle(candidates: Sequence[Candidate], world: World, patience: int) -> Settlement:
    """Those that were read are tried in the given order, until `patience` of them have proved to be used."""
    search = _Search(world)
    carriers = []
    for hunch in ("unused", "probed"):
        group, carrying = search.split_off_carriers([each for each in candidates if each.hunch == hunch])
        search.absorb(group)
        carriers += carrying
    waiting = [each for each in candidates if each.hunch == "read"]
    while carriers or (waiting and patience > 0):
        batch, waiting = waiting[:patience], waiting[patience:]
        search.try_each(carriers + batch)
        patience -= sum(each in search.refused for each in batch)
        carriers = []
    edit, trial = search.verified()
    return Settlement(edit, trial, search.refused, frozenset(waiting), search.by_chance)


def expected_builds(candidates: Sequence[Candidate], patience: int) -> int:
    """If every hunch is right. A used line may change the output, which calls for a second baseline."""
    hunches = [candidate.hunch for candidate in candidates]
    baselines = 1 + bool(set(hunches) - {"unused"})
    return baselines + len(set(hunches) - {"read"}) + min(hunches.count("read"), patience)


def not_erasable(packages: frozenset[str]) -> Outcome:
    reason = f"another package pulls in {min(packages)}, and the trial cannot erase it to see if it is used"
    return Outcome("unproven", reason, packages)


class _Search:
    def __init__(self, world: World) -> None:
        self._world = world
        self._passed: list[tuple[Edit, str | None]] = [(Edit(), None)]
        self.refused: dict[Candidate, Outcome] = {}
        self.by_chance = False

    @property
    def accepted(self) -> Edit:
        return self._passed[-1][0]

    def split_off_carriers(self, candidates: list[Candidate]) -> tuple[list[Candidate], list[Candidate]]:
        """A carrier alone brings something that the build read, so it would sink its group."""
        group: list[Candidate] = []
        carriers: list[Candidate] = []
        # Of several that bring the same package, the first in the spec is left to carry it.
        for candidate in reversed(candidates):
            lost = self._lost(self._without([candidate, *group]))
            carries = lost & (self._world.consumed | candidate.carries)
            (carriers if carries else group).insert(0, candidate)
        return group, carriers

    def absorb(self, group: list[Candidate]) -> None:
        """Drop as much of the group as can go, halving it where it fails."""
        if not group or (outcome := self._try(self._without(group))) is None or outcome.kind == "same":
            return
        if len(group) == 1:
            self._refuse(group[0], outcome)
            return
        blamed = [each for each in group if self._brought_by(each) & outcome.blamed]
        last = blamed if 0 < len(blamed) < len(group) else group[len(group) // 2 :]
        # If the first part passes, adding the last makes the edit that just failed, which costs no build.
        self.absorb([each for each in group if each not in last])
        self.absorb(last)

    def try_each(self, candidates: list[Candidate]) -> None:
        outcomes = self._attempt([self._without([candidate]) for candidate in candidates])
        tried = [(each, outcome) for each, outcome in zip(candidates, outcomes, strict=True) if outcome]
        passed = [(each, outcome) for each, outcome in tried if outcome.kind == "same"]
        if passed:
            self._passed.append((self._without([passed[0][0]]), passed[0][1].trial))
            self.absorb([each for each, _ in passed[1:]])
        for candidate, outcome in tried:
            if outcome.kind != "same":
                self._refuse(candidate, outcome)

    def verified(self) -> tuple[Edit, str | None]:
        """The largest edit that has passed in the very buildroot that it leads to."""
        for edit, trial in reversed(self._passed[1:]):
            if not edit.hidden:
                return edit, trial
            [outcome] = self._world.attempt([replace(edit, hidden=frozenset())], reserve=0)
            if outcome and outcome.kind == "same":
                return edit, outcome.trial
        return self._passed[0]

    def _refuse(self, candidate: Candidate, outcome: Outcome) -> None:
        if self._was_chance(candidate, outcome):
            self.by_chance = True
            return
        self.refused[candidate] = outcome
        blames_others = bool(outcome.blamed - candidate.packages)
        used_itself = candidate.hunch == "read" or outcome.blamed & candidate.packages
        if not candidate.replaceable or (used_itself and not blames_others):
            return
        # A doubt ends only with the packages that it is about.
        if outcome.kind == "unproven" and (outcome.blamed & candidate.packages or not blames_others):
            return
        carried = self._lost(self._without([candidate])) - candidate.packages
        likely = self._world.read | outcome.blamed | candidate.carries
        guesses = dict.fromkeys(self._tops(carried & names) for names in (candidate.carries, likely, carried))
        if any(self._stands_in(candidate, names) for names in guesses):
            self._trim(candidate, likely)

    def _was_chance(self, candidate: Candidate, outcome: Outcome) -> bool:
        """Nothing ties the outcome to what was left out, if none of that was opened or is named."""
        edit = self._without([candidate])
        opened = (self._lost(edit) | candidate.packages) & self._world.read
        # Where no opened files are seen, the hunch has what the log shows.
        is_tied = outcome.blamed or opened or candidate.hunch == "read"
        if is_tied or outcome.kind == "unproven":
            return False
        second = self._try(edit, again=True)
        return second is not None and second.kind == "same"

    def _trim(self, candidate: Candidate, likely: frozenset[str]) -> None:
        """Drop the stand-ins that the build does not need, and look behind those that only bring others."""
        checked: set[str] = set()
        while (names := frozenset(self.accepted.stand_ins_for(candidate))) - checked:
            name = min(names - checked)
            checked.add(name)
            rest = names - {name}
            if not self._stands_in(candidate, rest) and name not in likely:
                behind = self._lost(self._replacing(candidate, rest)) - checked - candidate.packages
                if behind:
                    self._stands_in(candidate, rest | self._tops(behind))

    def _stands_in(self, candidate: Candidate, names: frozenset[str]) -> bool:
        outcome = self._try(self._replacing(candidate, names)) if 0 < len(names) <= MAX_STAND_INS else None
        return outcome is not None and outcome.kind == "same"

    def _try(self, edit: Edit, again: bool = False) -> Outcome | None:
        [outcome] = self._attempt([edit], again)
        if outcome and outcome.kind == "same":
            self._passed.append((edit, outcome.trial))
        return outcome

    def _attempt(self, edits: list[Edit], again: bool = False) -> list[Outcome | None]:
        if not self._world.can.erase and any(edit.hidden for edit in edits):
            built = iter(self._attempt([edit for edit in edits if not edit.hidden], again))
            return [not_erasable(edit.hidden) if edit.hidden else next(built) for edit in edits]
        # An edit that hides packages is worth nothing without one more build, in which they are back.
        reserve = any(edit.hidden for edit in (self.accepted, *edits))
        return self._world.attempt(edits, reserve=reserve, again=again)

    def _without(self, candidates: Iterable[Candidate]) -> Edit:
        return self._edit(self.accepted.dropped.union(candidates), self.accepted.stand_ins)

    def _replacing(self, candidate: Candidate, names: frozenset[str]) -> Edit:
        others = frozenset(pair for pair in self.accepted.stand_ins if pair[0] != candidate)
        return self._edit(self.accepted.dropped | {candidate}, others | {(candidate, name) for name in names})

    def _edit(self, dropped: frozenset[Candidate], stand_ins: frozenset[tuple[Candidate, str]]) -> Edit:
        installed = self._world.installed(Edit(dropped, stand_ins))
        return Edit(dropped, stand_ins, installed & {name for each in dropped for name in each.packages})

    def _lost(self, edit: Edit) -> frozenset[str]:
        return self._world.installed(self.accepted) - self.accepted.hidden - self._world.installed(edit)

    def _brought_by(self, candidate: Candidate) -> frozenset[str]:
        return frozenset().union(*map(self._world.brings, candidate.packages))

    def _tops(self, packages: frozenset[str]) -> frozenset[str]:
        """As few of the packages as bring them all."""
        tops = set(packages)
        for name in sorted(packages):
            if any(name in self._world.brings(other) for other in tops - {name}):
                tops.remove(name)
        return frozenset(tops)
