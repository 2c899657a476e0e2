"""Packages and bytes: of the buildroot, of each repo, and of requirements."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import asdict

from buildaudit.audit.matching import Match
from buildaudit.audit.result import Cost, PackageWeight, RepoWeight, Weight
from buildaudit.model.package import Package

if TYPE_CHECKING:
    from buildaudit.repo.graph import Graph


def weigh(packages: Sequence[Package], less: Sequence[Package] = ()) -> Weight:
    def net(field: str) -> int | None:
        sizes = [getattr(package, field) for package in (*packages, *less)]
        return None if None in sizes else sum(sizes[: len(packages)]) - sum(sizes[len(packages) :])

    return Weight(
        packages=len(packages) - len(less),
        download_size=net("download_size"),
        installed_size=net("installed_size"),
    )


def cost_of(matches: Sequence[Match], graph: "Graph | None") -> Cost:
    """What these save together. With metadata that is more than their sum, by what only they share."""
    if graph is None:
        own = {package: None for match in matches for package in match.packages if package.stage != "base"}
        return Cost(**asdict(weigh([*own])), names=_names(own), lower_bound=True)
    saving = graph.saved_without(match.requirement.text for match in matches)
    return Cost(
        **asdict(weigh(saving.packages, saving.instead)),
        names=_names(saving.packages),
        instead=_names(saving.instead),
        lower_bound=bool(graph.exactness.missing),
        estimate=not saving.exact,
    )


def by_repo(packages: Iterable[Package]) -> tuple[RepoWeight, ...]:
    repos = defaultdict(list)
    for package in packages:
        repos[package.repo].append(package)
    weights = [RepoWeight(repo=repo, **asdict(weigh(members))) for repo, members in repos.items()]
    return tuple(sorted(weights, key=lambda each: (-heft(each), -each.packages, each.repo or "")))


def by_package(packages: Iterable[Package], brought_by: Mapping[str, str]) -> tuple[PackageWeight, ...]:
    weights = [
        PackageWeight(
            name=package.name,
            repo=package.repo,
            stage=package.stage,
            download_size=package.download_size,
            installed_size=package.installed_size,
            requirement=brought_by.get(package.name),
        )
        for package in packages
    ]
    return tuple(sorted(weights, key=lambda each: (-heft(each), each.name)))


def heft(weight: Weight | PackageWeight) -> int:
    """What to sort by: dnf4 lists download sizes, and dnf5 installed ones."""
    return weight.download_size or weight.installed_size or 0


def _names(packages: Iterable[Package]) -> tuple[str, ...]:
    return tuple(sorted({package.name for package in packages}))
