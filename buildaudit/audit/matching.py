"""Which packages satisfied each requirement, and which were asked for by none."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from buildaudit.audit.result import Status
from buildaudit.knowledge import names
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.model.build import Build
from buildaudit.model.package import Package
from buildaudit.model.record import Record
from buildaudit.model.spec import Requirement, Spec
from buildaudit.repo.boolean import is_too_deep
from buildaudit.spec.dependencies import names_in

if TYPE_CHECKING:
    from buildaudit.repo.graph import Graph

Group = Literal["requirements", "generated", "undeclared"]
_CONDITION = re.compile(r" (?:if|unless) (.+?)(?: else |\)$)")


class Match(Record):
    requirement: Requirement
    group: Group
    status: Status
    packages: tuple[Package, ...] = ()

    @property
    def holders(self) -> list[str]:
        """The names under which its use may show: its packages' and its own."""
        own = _wanted(self.requirement.name)
        is_rich = self.requirement.name.startswith("(")
        found = [package.name for package in self.packages]
        return found if is_rich and found else list(dict.fromkeys([*found, *own]))


def requirements_of(build: Build, spec: Spec | None) -> list[Requirement]:
    if spec:
        return [requirement for requirement in spec.requirements if requirement.active is not False]
    # Old dnf does not tell what was asked for, and a part of the list would pass for the whole.
    if any(package.stage == "static" and package.direct is None for package in build.packages):
        return []
    asked = [package.name for package in build.packages if package.direct and package.stage == "static"]
    wanted = {*asked, *build.already_installed} - {*build.task.additional_packages}
    return [Requirement(name, name) for name in sorted(wanted)]


def match_all(build: Build, spec: Spec | None, graph: "Graph | None") -> list[Match]:
    matcher = _Matcher(build, graph)
    requirements = requirements_of(build, spec)
    matcher.claimed = {names.without_isa(requirement.name) for requirement in requirements}
    matches = [matcher.match(requirement) for requirement in requirements]
    explained = {package.name for match in matches for package in match.packages}
    explained.update(build.task.additional_packages)
    unmatched = [match.requirement for match in matches if match.status == "unknown"]
    for name, packages in matcher.by_name.items():
        if name in explained or not packages[0].direct:
            continue
        if packages[0].stage == "dynamic":
            matches.append(Match(Requirement(name, name), "generated", "installed", tuple(packages)))
        elif packages[0].stage == "static" and spec and not _may_provide(name, unmatched):
            matches.append(Match(Requirement(name, name), "undeclared", "installed", tuple(packages)))
    return matches


def was_refused(requirement: Requirement, build: Build) -> bool:
    missing = build.failure.dependencies if build.failure else ()
    return requirement.text in missing or requirement.name in missing


class _Matcher:
    def __init__(self, build: Build, graph: "Graph | None") -> None:
        self._build, self._graph = build, graph
        self.claimed: set[str] = set()
        self.by_name: dict[str, list[Package]] = defaultdict(list)
        for package in graph.packages if graph else build.packages:
            self.by_name[package.name].append(package)
        self._by_key: dict[tuple[names.Space, str], list[tuple[names.Key, str]]] = defaultdict(list)
        for name in self.by_name:
            for space, key in names.identities(name):
                self._by_key[space, key.base].append((key, name))

    def match(self, requirement: Requirement) -> Match:
        packages = self._providers(requirement)
        return Match(requirement, "requirements", self._status(requirement, packages), packages)

    def _providers(self, requirement: Requirement) -> tuple[Package, ...]:
        if "%" in requirement.name:
            return ()
        if self._graph:
            found = self._graph.providers(requirement.solvable)
            if found or self._graph.is_exact:
                return found
        guesses = map(self._guess, _wanted(requirement.name))
        return tuple(package for name in dict.fromkeys(guesses) if name for package in self.by_name[name])

    def _guess(self, name: str) -> str | None:
        """By names alone. Where several fit, only one that the log asked for can be the answer."""
        for candidate in (name, *KNOWN.providers.get(name, ())):
            if candidate in self.by_name:
                return candidate
        is_virtual = names.is_virtual(name)
        fitting = {
            other
            for space, key in names.identities(name)
            for other_key, other in self._by_key.get((space, key.base), ())
            if (key.fits(other_key) if is_virtual else key == other_key)
        }
        asked = {other for other in fitting if self.by_name[other][0].direct}
        unclaimed = {other for other in asked - self.claimed if self.by_name[other][0].stage != "base"}
        choices = (unclaimed or asked or fitting) if is_virtual else unclaimed
        return choices.pop() if len(choices) == 1 else None

    def _status(self, requirement: Requirement, packages: Sequence[Package]) -> Status:
        build, graph = self._build, self._graph
        if packages:
            return "in-base" if all(package.stage == "base" for package in packages) else "installed"
        if requirement.name in build.already_installed:
            return "in-base"
        if was_refused(requirement, build):
            return "not-installed"
        if requirement.unknown_because or is_too_deep(requirement.text):
            return "unknown"
        if graph and graph.resolved:
            return "not-installed" if requirement.text in graph.unresolved else "unknown"
        # A build that died before or while installing lacks every requirement, through no fault of theirs.
        installed = build.activity.commands or any(package.stage == "static" for package in build.packages)
        if not (build.packages_complete and installed):
            return "unknown"
        if graph and graph.is_exact:
            return "unknown" if graph.is_met(requirement.text) else "not-installed"
        return "unknown" if names.is_virtual(names.without_isa(requirement.name)) else "not-installed"


def conditions_in(dependency: str) -> set[str]:
    return {name for operand in _CONDITION.findall(dependency) for name in names_in(operand)}


def _wanted(dependency: str) -> list[str]:
    """The names that could satisfy it: in `(a if b)`, that is not `b`."""
    conditions = conditions_in(dependency)
    return [names.without_isa(name) for name in names_in(dependency) if name not in conditions]


def _may_provide(package: str, unmatched: Sequence[Requirement]) -> bool:
    """Whether a requirement that no name explains could be the one that asked for this package."""
    for requirement in unmatched:
        name = requirement.name
        if module := names.module_of(name):
            if KNOWN.languages[module[0]].package_word in package:
                return True
        elif not names.is_devel(name) or "%" in name or names.is_devel(package):
            return True
    return False
