"""Packages and bytes: of requirements, of each repo, and of each package."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import asdict, replace

from buildaudit.audit.matching import Match
from buildaudit.audit.result import AuditedRequirement, Cost, PackageWeight, RepoWeight
from buildaudit.model.build import Build
from buildaudit.model.package import Package
from buildaudit.model.spec import Requirement
from buildaudit.model.weight import heft, weigh
from buildaudit.repo.estimate.owners import Estimate
from buildaudit.repo.results import Saving

if TYPE_CHECKING:
    from buildaudit.repo.graph import Graph


class Prices:
    """What lines cost: by the metadata where there is any, and else by an estimate from the log."""

    def __init__(self, build: Build, matches: Sequence[Match], graph: "Graph | None") -> None:
        self.graph = graph
        self._lines: dict[str, list[str]] = defaultdict(list)
        for match in matches:
            for name in _names(match.packages):
                self._lines[name].append(match.requirement.text)
        self.estimate = Estimate(build, self._lines)
        self._costs: dict[tuple[Requirement, ...], Cost] = {}

    def cost_of(self, matches: Sequence[Match]) -> Cost:
        """What these save together. That is more than their sum, by what only they share."""
        lines = tuple(match.requirement for match in matches)
        if lines not in self._costs:
            self._costs[lines] = self._cost_of(matches)
        return self._costs[lines]

    def _cost_of(self, matches: Sequence[Match]) -> Cost:
        named = [*{each: None for match in matches for each in match.packages if each.stage != "base"}]
        # The graph prices the declared requirements; the others stay whatever is dropped.
        if self.graph and all(match.group == "requirements" for match in matches):
            return self.cost_by_metadata(self.graph.saved_without(each.requirement.text for each in matches))
        if self.graph or any(package.stage is None for package in named):
            return cost_from(named, lower_bound=True)
        dropped = Counter(name for match in matches for name in _names(match.packages))
        unasked = {name for name, count in dropped.items() if count == len(self._lines[name])}
        brought = self.estimate.brought_only_by(unasked)
        cost = cost_from(self.estimate.surely(brought), lower_bound=True, estimate=bool(named))
        return replace(cost, named=weigh(named), up_to=weigh(brought))

    def lost_without(self, matches: Sequence[Match]) -> set[str]:
        """The packages that may leave with these. Metadata of other versions may lack a dependency."""
        lost = {*self.cost_of(matches).names} if self.graph else set()
        if not (self.graph and self.graph.is_exact):
            asked = {name for match in matches for name in _names(match.packages)}
            lost.update(package.name for package in self.estimate.brought_only_by(asked))
        return lost

    def brings(self, package: str) -> set[str]:
        known = self.graph.brings(package) if self.graph else set()
        is_guessed = package in self.estimate.needs and not (self.graph and self.graph.is_exact)
        return known | (self.estimate.reach([package]) if is_guessed else set())

    def cost_by_metadata(self, saving: Saving) -> Cost:
        assert self.graph
        is_partial = bool(self.graph.exactness.missing)
        return cost_from(saving.packages, saving.instead, lower_bound=is_partial, estimate=not saving.exact)

    def lines_to(self, package: Package) -> tuple[str, ...]:
        """A package that the log asked for stands for its line where that is not known."""
        if package.stage == "base":
            return ()
        if self.graph:
            starts = self.graph.starts(package.name)
        else:
            starts = [
                line
                for name in self.estimate.askers(package.name)
                for line in self._lines.get(name) or [name]
            ]
        return tuple(sorted(set(starts)))


def cost_from(
    packages: Sequence[Package], instead: Sequence[Package] = (), *, lower_bound: bool, estimate: bool = False
) -> Cost:
    return Cost(
        **asdict(weigh(packages, instead)),
        names=_names(packages),
        instead=_names(instead),
        lower_bound=lower_bound,
        estimate=estimate,
    )


def by_repo(packages: Iterable[Package]) -> tuple[RepoWeight, ...]:
    repos = defaultdict(list)
    for package in packages:
        repos[package.repo].append(package)
    weights = [RepoWeight(repo=repo, **asdict(weigh(members))) for repo, members in repos.items()]
    return tuple(sorted(weights, key=lambda each: (-heft(each), -each.packages, each.repo or "")))


def by_package(
    packages: Iterable[Package], audited: Collection[AuditedRequirement], prices: Prices
) -> tuple[PackageWeight, ...]:
    owners = {name: each.requirement for each in audited if each.cost for name in each.cost.names}
    return tuple(
        PackageWeight(
            name=package.name,
            repo=package.repo,
            stage=package.stage,
            download_size=package.download_size,
            installed_size=package.installed_size,
            requirement=owners.get(package.name),
            brought_by=prices.lines_to(package),
        )
        for package in sorted(packages, key=lambda each: (-heft(each), each.name))
    )


def _names(packages: Iterable[Package]) -> tuple[str, ...]:
    return tuple(sorted({package.name for package in packages}))
