"""Names the update behind a group of failures, as far as the evidence goes."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from operator import attrgetter
from typing import Literal

from msgspec.structs import replace

from buildaudit.knowledge.mentions import mention_of
from buildaudit.knowledge.names import is_devel
from buildaudit.knowledge.symptoms import Symptom, tools_of
from buildaudit.model.failure import Failure
from buildaudit.model.record import Record
from buildaudit.survey.result import Update
from buildaudit.survey.shelf import Entry
from buildaudit.survey.updates import MAJOR, MINOR, PATCH, REBUILD, Step, Updates

_MOST_SUSPECTS = 5
_BEYOND_THE_BUILDROOT = ("source", "repository", "network", "disk-full")


class _Lead(Record):
    """An update that most of the group's newly broken builds got."""

    update: Update
    size: int
    is_in_all: bool
    is_exclusive: bool
    pointed: int | None
    """0 where the error names it, and from 1 up for the tools that give such errors."""

    @property
    def strength(self) -> tuple[int, int, bool, bool, bool]:
        return self.size, -(self.pointed or 0), self.is_in_all, self.is_exclusive, not self.update.new


def blame(
    symptom: Symptom, members: Sequence[Entry], updates: Updates
) -> tuple[Update | None, tuple[Update, ...]]:
    """The update, or else the suspects."""
    known = [(entry, steps) for entry in members if (steps := updates.steps(entry)) is not None]
    failure = members[0].row.failure
    if not (known and failure) or failure.kind in _BEYOND_THE_BUILDROOT:
        return None, ()
    leads = _leads(symptom, known, updates)
    pointed = [lead for lead in leads if lead.pointed is not None]
    pointed.sort(key=attrgetter("strength"), reverse=True)
    exclusive = [lead for lead in leads if lead.is_exclusive and lead.is_in_all]
    # A package that was itself updated may have broken itself.
    witnesses = len({entry.package for entry, _ in known if kept_its_version(entry)})
    if witnesses and pointed and _stands_out(pointed, leads, symptom, failure, witnesses):
        return _on(pointed[0], "tool" if pointed[0].pointed else "named"), ()
    if witnesses and not pointed and (update := _by_elimination(leads, symptom, failure, witnesses)):
        return update, ()
    suspects = dict.fromkeys(lead.update for lead in (*pointed, *exclusive))
    return None, tuple(suspects)[:_MOST_SUSPECTS]


def _stands_out(
    pointed: list[_Lead], leads: list[_Lead], symptom: Symptom, failure: Failure, witnesses: int
) -> bool:
    best, *others = pointed
    for other in others:
        is_likelier = (other.pointed or 0) < (best.pointed or 0) and other.size > REBUILD
        if is_likelier or other.strength == best.strength:
            return False
    rivals = [lead for lead in leads if lead is not best and lead.is_in_all and lead.size > REBUILD]
    has_rival = not best.is_exclusive and any(lead.is_exclusive for lead in rivals)
    if best.pointed:
        # A library's new headers bring diagnostics too.
        has_headers = any(is_devel(name) for lead in rivals for name in lead.update.packages)
        enough = MAJOR if symptom.kind == "diagnostic" else MINOR
        return best.size >= (enough if has_rival else PATCH if has_headers else REBUILD)
    if symptom.kind in ("error", "own") and witnesses == 1:
        # Any message may hold a package's name by chance, and a test's most of all.
        return best.size > REBUILD and (best.is_exclusive or failure.kind in ("configure", "compile", "link"))
    return best.size > REBUILD or not has_rival


def _by_elimination(leads: list[_Lead], symptom: Symptom, failure: Failure, witnesses: int) -> Update | None:
    """Where the error's own words point at none."""
    exclusive = [lead for lead in leads if lead.is_exclusive and lead.is_in_all]
    involved = "".join(failure.involved[:1]) if failure.kind == "compile" else ""
    touched = [lead for lead in exclusive if any(mention_of(name, involved) for name in lead.update.packages)]
    if len(touched) == 1:
        return _on(touched[0], "named")
    if witnesses < 2:
        return None
    # What a package brings changes along with it.
    updated = [lead for lead in exclusive if lead.update.old and lead.update.new] or exclusive
    if len(updated) == 1:
        return _on(updated[0], "exclusive")
    real = [lead for lead in leads if lead.size > REBUILD]
    if len(real) == 1 and real[0].is_in_all and symptom.kind == "error":
        tools = tools_of(failure)
        if any(re.fullmatch(tool, name) for tool in tools for name in real[0].update.packages):
            return _on(real[0], "tool")
    return None


def kept_its_version(entry: Entry) -> bool:
    versions = (entry.row.version, entry.earlier and entry.earlier.row.version)
    return None in versions or versions[0] == versions[1]


def _on(lead: _Lead, basis: Literal["named", "tool", "exclusive"]) -> Update:
    return replace(lead.update, basis=basis)


def _leads(symptom: Symptom, known: list[tuple[Entry, list[Step]]], updates: Updates) -> list[_Lead]:
    steps_of: dict[tuple[str, str | None], Counter[Step]] = defaultdict(Counter)
    builds: Counter[tuple[str, str | None]] = Counter()
    for _, steps in known:
        builds.update({step.update for step in steps})
        for step in steps:
            steps_of[step.update][step] += 1
    is_unmet = bool(known[0][0].unmet)
    leads = []
    for key, counts in steps_of.items():
        if 2 * builds[key] <= len(known):
            continue
        packages = sorted({step.name for step in counts})
        ranks = {name: 0 if is_unmet else _pointed(symptom, name) for name in packages}
        pointing = {name: rank for name, rank in ranks.items() if rank is not None}
        # The subpackage that the error points at speaks for the others.
        steps = [step for step in counts if step.name in pointing] or list(counts)
        first = min(steps, key=lambda step: (-counts[step], len(step.name), step.name, step.old or ""))
        shared = [step for step in steps if step.name == first.name or counts[step] == builds[key]]
        update = Update(
            name=first.name,
            packages=tuple(packages),
            old=first.old,
            new=first.new,
            broken=builds[key],
            passing=max(map(updates.passing, shared)),
            basis=None,
        )
        is_exclusive = not update.passing and updates.is_exclusive(shared)
        rank = min(pointing.values(), default=None)
        leads.append(_Lead(update, first.size, builds[key] == len(known), is_exclusive, rank))
    return sorted(leads, key=lambda lead: (-lead.size, lead.update.name))


def _pointed(symptom: Symptom, package: str) -> int | None:
    if symptom.subject and symptom.names(package):
        return 0
    rank = symptom.tool_rank(package)
    return None if rank is None else rank + 1
