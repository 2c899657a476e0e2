"""What leaves a buildroot when requirements are dropped."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from buildaudit.model.package import Package
from buildaudit.repo.buildroot import MatchedRoot
from buildaudit.repo.needs import Needs
from buildaudit.repo.pool import Request
from buildaudit.repo.results import Saving


class Pricing:
    """The solver is trusted to tell what would change only if it first arrives at the very buildroot.

    Otherwise the dependencies are followed inside the buildroot, which gives an estimate.
    """

    def __init__(
        self, buildroot: MatchedRoot, needs: Needs, requirements: Sequence[str], asked: Sequence[int]
    ) -> None:
        """`asked` are the packages that the log asked for and no requirement explains."""
        self._buildroot, self._needs = buildroot, needs
        self._requirements = Counter(text for text in requirements if needs.is_met(text))
        self._roots = buildroot.base | frozenset(asked)
        self._replay = self._find_replay()
        # What no known dependency explains may be needed by anything, so it stays.
        self._unexplained = buildroot.members.keys() - needs.reach(self._roots, self._requirements)

    @property
    def is_replayed(self) -> bool:
        return self._replay is not None

    def saved_without(self, requirements: Iterable[str]) -> Saving:
        members = self._buildroot.members
        remaining = list(self._requirements - Counter(requirements))
        if self._replay is not None:
            solution = self._buildroot.solve(replace(self._replay, requirements=remaining))
            gone = [members[number] for number in members.keys() - solution.packages]
            new = [self._buildroot.pool.package(number) for number in solution.packages - members.keys()]
            return Saving(
                packages=_others(gone, new), instead=_others(new, gone), exact=self._buildroot.is_fully_known
            )
        staying = self._needs.reach(self._roots | self._unexplained, remaining)
        return Saving(
            packages=_others([members[number] for number in members.keys() - staying], []), exact=False
        )

    def _find_replay(self) -> Request | None:
        buildroot = self._buildroot
        if not buildroot.matches_log:
            return None
        request = Request(requirements=list(self._requirements), kept=self._roots, weak=buildroot.weak)
        for banned in (buildroot.pool.modular_twins() - buildroot.members.keys(), buildroot.other_versions()):
            solution = buildroot.solve(replace(request, banned=banned))
            if solution.packages == buildroot.members.keys() and not solution.problems:
                return replace(request, banned=banned)
        return None


def _others(packages: Sequence[Package], counterparts: Sequence[Package]) -> tuple[Package, ...]:
    """A package that only changes its version has neither left nor come."""
    slots = {(package.name, package.arch) for package in counterparts}
    rest = [package for package in packages if (package.name, package.arch) not in slots]
    return tuple(sorted(rest, key=lambda package: (package.name, package.arch or "")))
