"""Who needs whom inside one buildroot."""

import re
from collections import defaultdict, deque
from collections.abc import Container, Iterable, Iterator

from buildaudit.model.record import Record
from buildaudit.repo.boolean import Dependency, leaves, parse
from buildaudit.repo.buildroot import MatchedRoot
from buildaudit.repo.results import Link, LinkKind

_STAGE_ORDER = {"base": 0, "static": 1, None: 1, "dynamic": 2}
_ISA = re.compile(r"\([a-z0-9]+-(?:32|64)\)$")

Conditions = tuple[Dependency, ...]


class _Need(Record):
    owner: int
    text: str
    kind: LinkKind
    targets: tuple[int, ...]
    conditions: Conditions
    """It counts only while all of these are met."""


class Needs:
    """Where several packages meet a dependency, it holds on to all that came in the earliest stage."""

    def __init__(self, buildroot: MatchedRoot, requirements: Iterable[str]) -> None:
        self._buildroot = buildroot
        self._members = buildroot.members
        self._base = buildroot.base
        self._providers: dict[str, tuple[int, ...]] = {}
        self._required = {leaf for text in requirements for leaf in leaves(parse(text))}
        self._by_owner: dict[int, list[_Need]] = defaultdict(list)
        self._supplements: list[_Need] = []
        self._steps: dict[int, list[tuple[_Need, int]]] = defaultdict(list)
        kinds: tuple[LinkKind, ...] = ("requires", "recommends") if buildroot.weak else ("requires",)
        for number in self._members:
            for kind in kinds:
                for text in buildroot.pool.dependencies(number, kind):
                    for targets, conditions in self._parts(parse(text), ()):
                        self._add(_Need(number, text, kind, targets, conditions))
            for text in buildroot.pool.dependencies(number, "supplements") if buildroot.weak else ():
                if self._holds(parse(text), self._members):
                    self._add(_Need(number, text, "supplements", (number,), (parse(text),)))

    def is_met(self, requirement: str) -> bool:
        return self._holds(parse(requirement), self._members)

    def providers(self, requirement: str) -> list[int]:
        """Those that the log says were asked for, where several would do."""
        found: list[int] = []
        for targets, _ in self._parts(parse(requirement), ()):
            found += [number for number in targets if self._members[number].direct] or targets
        return list(dict.fromkeys(found))

    def reach(self, roots: Iterable[int], requirements: Iterable[str] = ()) -> set[int]:
        """All that must stay for these packages and requirements."""
        reached: set[int] = set()
        waiting = [(need.targets, need.conditions) for need in self._supplements]
        waiting += [part for text in requirements for part in self._parts(parse(text), ())]
        stack = list(roots)
        while True:
            while stack:
                number = stack.pop()
                if number not in reached:
                    reached.add(number)
                    for need in self._by_owner.get(number, ()):
                        if need.conditions:
                            waiting.append((need.targets, need.conditions))
                        else:
                            stack += need.targets
            for targets, conditions in waiting:
                if not reached.issuperset(targets) and all(self._holds(each, reached) for each in conditions):
                    stack += targets
            if not stack:
                return reached

    def paths_from(self, starts: Iterable[int], *, in_base: bool) -> dict[int, tuple[Link, ...]]:
        """The shortest chain to each package that they lead to, inside the base buildroot or outside it."""
        paths: dict[int, tuple[Link, ...]] = {
            number: (Link(package=self._members[number].name),) for number in starts
        }
        queue = deque(number for number in paths if (number in self._base) == in_base)
        while queue:
            number = queue.popleft()
            for need, target in self._steps.get(number, ()):
                if target not in paths and (target in self._base) == in_base:
                    paths[target] = (*paths[number], self._link(need, target))
                    queue.append(target)
        return paths

    def dependents(self, package: int) -> list[Link]:
        """One link for each package whose dependency leads straight to this one."""
        needs = [need for needs in self._by_owner.values() for need in needs if package in need.targets]
        by_owner = {need.owner: need for need in reversed(needs) if need.owner != package}
        return [self._link(need, package) for need in by_owner.values()]

    def _link(self, need: _Need, target: int) -> Link:
        return Link(
            package=self._members[target].name,
            dependency=need.text,
            kind=need.kind,
            declared_by=self._members[need.owner].name,
        )

    def _add(self, need: _Need) -> None:
        sources = [
            number
            for condition in need.conditions
            for leaf in leaves(condition)
            for number in self._installed(leaf)
        ]
        if need.kind == "supplements":
            self._supplements.append(need)
        else:
            self._by_owner[need.owner].append(need)
            sources.append(need.owner)
        for source in sources:
            self._steps[source] += [(need, target) for target in need.targets]

    def _parts(
        self, dependency: Dependency, conditions: Conditions
    ) -> Iterator[tuple[tuple[int, ...], Conditions]]:
        if isinstance(dependency, str):
            if targets := self._earliest(self._installed(dependency)):
                yield targets, conditions
        elif dependency.operator == "and":
            for operand in dependency.operands:
                yield from self._parts(operand, conditions)
        elif dependency.operator == "or":
            met = [operand for operand in dependency.operands if self._holds(operand, self._members)]
            if all(isinstance(operand, str) for operand in met):
                yield self._earliest([n for leaf in map(str, met) for n in self._installed(leaf)]), conditions
            else:
                for operand in met:
                    yield from self._parts(operand, conditions)
        else:
            needed, condition, *otherwise = dependency.operands
            is_met = self._holds(condition, self._members)
            chosen = [needed] if is_met == (dependency.operator == "if") else otherwise
            for operand in chosen:
                yield from self._parts(operand, (*conditions, condition) if is_met else conditions)

    def _holds(self, dependency: Dependency, present: Container[int]) -> bool:
        if isinstance(dependency, str):
            return any(number in present for number in self._installed(dependency))
        met = [self._holds(operand, present) for operand in dependency.operands]
        if dependency.operator in ("and", "or"):
            return all(met) if dependency.operator == "and" else any(met)
        if met[1] == (dependency.operator == "if"):
            return met[0]
        return met[2] if len(met) > 2 else dependency.operator == "if"

    def _installed(self, leaf: str) -> tuple[int, ...]:
        if leaf not in self._providers:
            self._providers[leaf] = self._members_providing(leaf) or self._loosely_providing(leaf)
        return self._providers[leaf]

    def _members_providing(self, leaf: str) -> tuple[int, ...]:
        return tuple(number for number in self._buildroot.pool.providers(leaf) if number in self._members)

    def _loosely_providing(self, leaf: str) -> tuple[int, ...]:
        """Metadata of other versions asks for other versions, and a placeholder has only its name."""
        if self._buildroot.matches_log:
            return ()
        name = leaf.lstrip("(").partition(" ")[0]
        found = self._members_providing(name) or self._members_providing(_ISA.sub("", name))
        # The spec's own constraints are the true ones, so they hold for a package that is known exactly.
        return tuple(filter(self._buildroot.is_approximate, found)) if leaf in self._required else found

    def _earliest(self, numbers: Iterable[int]) -> tuple[int, ...]:
        stages = {number: _STAGE_ORDER[self._members[number].stage] for number in numbers}
        return tuple(number for number, stage in stages.items() if stage == min(stages.values()))
