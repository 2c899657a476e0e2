"""Which of the packages that were asked for brought each of the others."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from buildaudit.knowledge import names
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.facts import Table
from buildaudit.model.build import Build
from buildaudit.model.package import Package
from buildaudit.repo.estimate import clues
from buildaudit.repo.estimate.order import Order
from buildaudit.repo.results import Chain, Clue, Link

_USUALLY_NEEDED = {name for table in (KNOWN.covers, KNOWN.needs) for row in table.values() for name in row}


class Estimate:
    """Of the packages that BuildRequires added to the base. A name stands for all its arches."""

    def __init__(self, build: Build, matched: Iterable[str] = ()) -> None:
        """`matched` are the packages that the spec's lines name, which old dnf does not mark as asked for."""
        self._added = [package for package in build.packages if package.stage in ("static", "dynamic")]
        self._packages = packages = {package.name: package for package in self._added}
        self._order = Order(build.install_order, packages)
        self._usual = clues.Usual(packages)
        self._sources = list(clues.sources(packages))
        unmarked = {name for name in matched if name in packages and packages[name].direct is None}
        self._asked = unmarked | {name for name, package in packages.items() if package.direct}
        self.needs: dict[str, dict[str, Clue]] = {name: {} for name in packages}
        self._guess_needs()
        self._paths = {name: self._paths_from([name]) for name in self._asked}
        self._askers: dict[str, set[str]] = defaultdict(set)
        for asker, paths in self._paths.items():
            for name in paths:
                self._askers[name].add(asker)
        self._open = self.reach(self._needed_by_unknown())

    def askers(self, package: str) -> set[str]:
        """The packages that were asked for and lead to it."""
        return self._askers.get(package, set())

    def is_open(self, package: str) -> bool:
        """Whether others than its askers may need it."""
        return package in self._open

    def surely(self, packages: Iterable[Package]) -> list[Package]:
        """Without those that unknown others may need."""
        return [package for package in packages if package.name not in self._open]

    def brought_only_by(self, asked: Collection[str]) -> list[Package]:
        """As far as is known, so with those that others may need."""
        reached = {name for each in asked for name in self._paths.get(each, ())}
        return self.packages_named({name for name in reached if self._askers[name].issubset(asked)})

    def packages_named(self, wanted: Collection[str]) -> list[Package]:
        return [package for package in self._added if package.name in wanted]

    def reach(self, starts: Iterable[str]) -> set[str]:
        """These, and what they need."""
        return set(self._paths_from(starts))

    def chains(self, package: str) -> tuple[Chain, ...]:
        """The shortest from each asker."""
        chains = []
        for asker in sorted(self.askers(package)):
            links, name = [], package
            while before := self._paths[asker][name]:
                links.append(Link(package=name, declared_by=before, clue=self.needs[before][name]))
                name = before
            chains.append(Chain(origin="log", links=(Link(package=asker), *reversed(links))))
        return tuple(chains)

    def _paths_from(self, starts: Iterable[str]) -> dict[str, str | None]:
        """Each package that is reached, with the one before it."""
        paths: dict[str, str | None] = dict.fromkeys(starts)
        queue = list(paths)
        for needer in queue:
            for needed in self.needs[needer]:
                if needed not in paths:
                    paths[needed] = needer
                    queue.append(needed)
        return paths

    def _guess_needs(self) -> None:
        """The better clues come first, and the others explain only what is left."""
        order, usual = self._order, self._usual
        self._add("name", (pair for pair in clues.by_name(self._packages) if order.allows(*pair)))
        for table in (KNOWN.covers, KNOWN.needs):
            self._add("usual", (pair for pair in usual.pairs(table) if not order.rules_out(*pair)))
        self._add("source", self._within_sources(self.reach(self._asked)))
        for needer, row in KNOWN.own_modules.items():
            self._add("usual", self._own_modules({needer: row}, self.reach(self._asked)))
        self._add("alone", self._of_lone_askers(self.reach(self._asked)))

    def _add(self, clue: Clue, pairs: Iterable[clues.Pair]) -> None:
        for needer, needed in pairs:
            if needer != needed:
                self.needs[needer].setdefault(needed, clue)

    def _within_sources(self, explained: set[str]) -> Iterator[clues.Pair]:
        """What other projects usually need may be there for them, whatever its siblings are there for."""
        for members in self._sources:
            known = [name for name in members if name in explained and not names.is_follower(name)]
            rest = [name for name in members if name not in explained] if known else []
            words = {name: clues.kin_word(name) for name in members} if rest else {}
            for name in rest:
                if names.plain(name) not in _USUALLY_NEEDED:
                    able = [other for other in known if not self._comes_first(other, name)]
                    alike = [other for other in able if words[other] == words[name]]
                    askers = [
                        other
                        for other in able
                        if other in self._asked and (other in alike or not names.is_devel(other))
                    ]
                    later = [other for other in alike if self._order.is_later(other, name)]
                    yield from ((other, name) for other in askers or later[-1:])

    def _own_modules(self, table: Table, explained: set[str]) -> Iterator[clues.Pair]:
        for needer, module in self._usual.pairs(table):
            if needer in explained and module not in explained and module not in _USUALLY_NEEDED:
                yield needer, module

    def _comes_first(self, one: str, other: str) -> bool:
        return self._order.is_later(other, one) or one in self.needs[other]

    def _of_lone_askers(self, explained: set[str]) -> Iterator[clues.Pair]:
        for stage in ("static", "dynamic"):
            members = [package for package in self._packages.values() if package.stage == stage]
            askers = [package for package in members if package.direct is not False]
            if len(askers) == 1 and askers[0].direct:
                yield from ((askers[0].name, each.name) for each in members if each.name not in explained)

    def _needed_by_unknown(self) -> Iterator[str]:
        if len(self._asked) == 1 and len(self._askers) == len(self._packages):
            return
        yield from (name for name in self._packages if name not in self._askers)
        for needer, needed in self._usual.pairs(KNOWN.may_need):
            is_possible = self._order.allows(needer, needed) and needer not in self.needs[needed]
            if is_possible and self._is_of_others(needer, needed):
                yield needed
        for members in self._sources:
            yield from self._before_siblings_of_others(members)
        source_of = {name: members for members in self._sources for name in members}
        for name in self._asked:
            # Something needs it, or it would be among the last. That may be a package that it brings itself.
            if self._order.is_needed(name) and len(self._askers[name]) == 1:
                siblings = source_of.get(name, ())
                if not any(
                    self._order.may_need_back(
                        name, other, are_kin=other in siblings and not names.is_devel(name)
                    )
                    for other, clue in self.needs[name].items()
                    if clue in ("name", "usual") and not self._packages[other].direct
                ):
                    yield name

    def _is_of_others(self, package: str, beside: str) -> bool:
        return not self.askers(package) or not self.askers(package) <= self.askers(beside)

    def _before_siblings_of_others(self, members: list[str]) -> Iterator[str]:
        # One sibling stands for all that have the same askers, which keeps a large source cheap.
        able = [name for name in members if name in self._asked or not names.is_library(name)]
        last = {frozenset(self.askers(name)): name for name in self._order.sorted(able)}
        for name in members:
            later = (other for other in last.values() if self._order.is_later(other, name))
            if name not in self._asked and any(self._is_of_others(other, name) for other in later):
                yield name
