"""Groups the failures by what one fix would mend."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from buildaudit.knowledge.failures import cause_of
from buildaudit.knowledge.symptom_rules import SymptomKind
from buildaudit.knowledge.symptoms import Symptom
from buildaudit.model.failure import Failure
from buildaudit.model.record import Record
from buildaudit.progress import counting
from buildaudit.survey.blame import blame
from buildaudit.survey.judge import Judge
from buildaudit.survey.result import Cause, Culprit, Row, Update
from buildaudit.survey.shelf import Entry
from buildaudit.survey.updates import Updates
from buildaudit.survey.waiting import roots_of


class _Group(Record):
    kind: SymptomKind
    title: str
    members: list[Entry]
    update: Update | None
    suspects: tuple[Update, ...] = ()


def find_culprits(entries: Sequence[Entry], updates: Updates) -> tuple[Culprit, ...]:
    groups = _joined_by_library(_by_symptom(entries, updates))
    number_of = {entry.row.source: n for n, group in enumerate(groups) for entry in group.members}
    waiting: dict[int, list[str]] = defaultdict(list)
    freed: Counter[int] = Counter()
    for source, roots in roots_of(entries).items():
        numbers = {number_of[root] for root in roots}
        for number in numbers:
            waiting[number].append(source)
            freed[number] += len(numbers) == 1
    culprits = [
        Culprit(
            kind=group.kind,
            title=group.title,
            mends=len(group.members) + freed[number],
            sources=tuple(entry.row.source for entry in group.members),
            waiting=tuple(waiting[number]),
            causes=causes_of(entry.row for entry in group.members),
            update=group.update,
            suspects=group.suspects,
        )
        for number, group in enumerate(groups)
    ]
    return tuple(sorted(culprits, key=lambda one: (-one.mends, not one.update, one.kind == "own", one.title)))


def _by_symptom(entries: Sequence[Entry], updates: Updates) -> Iterator[_Group]:
    failed = [(entry, entry.symptoms) for entry in entries if entry.symptoms and not entry.row.waits_for]
    judge = Judge(failed, updates)
    groups: dict[tuple[str, ...], tuple[Symptom, list[Entry]]] = {}
    for entry, symptoms in failed:
        symptom = judge.symptom_of(entry, symptoms)
        key = (symptom.kind, entry.package if symptom.kind == "own" else "", *symptom.key)
        groups.setdefault(key, (symptom, []))[1].append(entry)
    if not any(entry.earlier for entry, _ in failed):
        yield from (
            _Group(symptom.kind, symptom.title, members, None) for symptom, members in groups.values()
        )
        return
    with counting("culprits", len(groups)) as advance:
        for symptom, members in groups.values():
            yield _Group(symptom.kind, symptom.title, members, *blame(symptom, members, updates))
            advance(1)


def _joined_by_library(groups: Iterable[_Group]) -> list[_Group]:
    """One release of a library often drops several names, and holding it back mends them all."""
    joined: list[_Group] = []
    alike: dict[tuple[str, str | None], list[tuple[_Group, Update]]] = defaultdict(list)
    for group in groups:
        update, failure = group.update, group.members[0].row.failure
        is_of_code = group.kind in ("header", "symbol", "module", "api") or (
            failure is not None and failure.kind in ("compile", "link")
        )
        if update and update.basis == "named" and is_of_code and update.broken == len(group.members):
            alike[update.name, update.new].append((group, update))
        else:
            joined.append(group)
    for (group, update), *others in alike.values():
        if others:
            members = [*group.members, *(entry for other, _ in others for entry in other.members)]
            packages = {*update.packages, *(name for _, other in others for name in other.packages)}
            update = replace(update, broken=len(members), packages=tuple(sorted(packages)))
            group = _Group("update", f"Code needs what {update.name} no longer has", members, update)
        joined.append(group)
    return joined


def causes_of(rows: Iterable[Row]) -> tuple[Cause, ...]:
    groups: dict[tuple[str, ...], dict[str, Failure]] = defaultdict(dict)
    for row in rows:
        if row.failure:
            groups[cause_of(row.failure)][row.source] = row.failure
    causes = []
    for failures in groups.values():
        first = next(iter(failures.values()))
        causes.append(
            Cause(signature=first.signature, kind=first.kind, sources=tuple(failures), example=first)
        )
    return tuple(sorted(causes, key=lambda cause: (-len(cause.sources), cause.signature)))
