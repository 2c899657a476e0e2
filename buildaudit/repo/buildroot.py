"""A build's packages as packages of the metadata: matched with the log's, or resolved where it has none."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from buildaudit.knowledge.chroots import chroot_of
from buildaudit.model import units
from buildaudit.model.build import Build, Note
from buildaudit.model.package import Nevra, Package, Stage
from buildaudit.repo import boolean
from buildaudit.repo.catalog import Catalog
from buildaudit.repo.estimate.owners import Estimate
from buildaudit.repo.pool import Request, Solution
from buildaudit.repo.results import Exactness

# createrepo puts these paths with the packages. All others are in the file lists alone.
_LISTED_WITH_PACKAGES = re.compile(r"/etc/|.*bin/|/usr/lib/sendmail$")
# Tried in turn where the repos are not those of a known chroot.
_USUAL_BASES = ("@buildsys-build", "@build", "buildsys-build")
_GENERATOR = "%generate_buildrequires"


class MatchedRoot:
    def __init__(
        self, build: Build, catalog: Catalog, requirements: Sequence[str], *, all_repos: bool
    ) -> None:
        """`all_repos`: whether the catalog was to hold every repo of the build."""
        self.catalog, self.pool = catalog, catalog.pool
        self.members: dict[int, Package] = {}
        self.notes: list[Note] = []
        self.unresolved: dict[str, str] = {}
        self.resolved = not build.packages
        self.weak = any(package.weak for package in build.packages)
        self._build = build
        self._paths = _paths(requirements)
        self._by_name: set[int] = set()
        self._missing: set[int] = set()
        self._has_all_repos = all_repos and bool(catalog.loaded) and not catalog.failed
        self._doubtful = self.resolved and not self._has_all_repos
        if self.resolved:
            self._resolve(requirements)
        else:
            self._match()
            self._add_needed_file_lists()
            self._complete_base()

    @property
    def exactness(self) -> Exactness:
        return Exactness(
            exact=len(self.members) - len(self._by_name) - len(self._missing),
            by_name=tuple(sorted(self.members[number].name for number in self._by_name)),
            missing=tuple(sorted(self.members[number].name for number in self._missing)),
        )

    @property
    def matches_log(self) -> bool:
        return not (self._by_name or self._missing)

    @property
    def is_exact(self) -> bool:
        return self.matches_log and not self._doubtful

    @property
    def is_fully_known(self) -> bool:
        """Whether all is known that would decide what dnf installs for another spec."""
        return self.is_exact and self._has_all_repos and not self.has_generated_requirements

    @property
    def has_generated_requirements(self) -> bool:
        """A log names only those that were missing, so any installed package may have been among them."""
        return (
            any(package.stage == "dynamic" for package in self._build.packages)
            or any(phase.name == _GENERATOR for phase in self._build.phases)
            or bool(self._build.spec and f"\n{_GENERATOR}" in self._build.spec.text)
        )

    def is_approximate(self, package: int) -> bool:
        return package in self._by_name or package in self._missing

    @property
    def base(self) -> frozenset[int]:
        return frozenset(number for number, package in self.members.items() if package.stage == "base")

    def other_versions(self) -> frozenset[int]:
        """What the solver must not take, to keep to the versions that the build had."""
        installed = {(package.name, package.arch) for package in self.members.values()}
        return frozenset(
            number
            for name, arch in installed
            for number in self.pool.named(name)
            if number not in self.members and self.pool.package(number).arch in (arch, "noarch")
        )

    def solve(self, request: Request) -> Solution:
        """A placeholder has every file of unknown owner. File lists are needed if the solver takes it."""
        request = replace(request, best=True)
        solution = self.pool.solve(request)
        if self._unlisted_files not in solution.packages:
            return solution
        self.add_file_lists(self.catalog.loaded)
        self._doubtful |= self.catalog.lacks_file_lists
        return self.pool.solve(replace(request, banned={*request.banned, self._unlisted_files}))

    def add_file_lists(self, repos: Sequence[str] | None = None) -> None:
        """By default, those of the repos that the buildroot's packages are in."""
        if repos is None:
            used = {self.pool.package(number).repo for number in self.members}
            repos = [repo for repo in self.catalog.loaded if repo in used]
        if self.catalog.add_file_lists(repos):
            self.pool.prepare()

    def _match(self) -> None:
        missing = []
        for package in self._build.packages:
            exact = self.catalog.exact(package)
            number = self.catalog.closest(package) if exact is None else exact
            if number is None or number in self.members:
                missing.append(package)
            elif number == exact:
                # The log's sizes are rounded, and it has only one of the two.
                listed = self.pool.package(number)
                self.members[number] = replace(
                    package, download_size=listed.download_size, installed_size=listed.installed_size
                )
            else:
                self.members[number] = package
                self._by_name.add(number)
        # What the repos lack needs what the log suggests.
        guessed = Estimate(self._build).needs if missing else {}
        for package in missing:
            number = self.pool.add_placeholder(package, requires=guessed.get(package.name, ()))
            self.members[number] = package
            self._missing.add(number)
        self._prepare()

    def _prepare(self) -> None:
        self.pool.prepare(self._paths)
        unlisted = [path for path in self.pool.ownerless_paths() if not _LISTED_WITH_PACKAGES.match(path)]
        self._unlisted_files = self.pool.add_placeholder(Nevra("unlisted-files", 0, "0", "0", None), unlisted)
        self.pool.prepare()

    def _add_needed_file_lists(self) -> None:
        required = (text for number in self.members for text in self.pool.dependencies(number, "requires"))
        if any(
            self.members.keys().isdisjoint(self.pool.providers(path))
            for path in self._paths | _paths(required)
            if not _LISTED_WITH_PACKAGES.match(path)
        ):
            self.add_file_lists()
            self._doubtful |= self.catalog.lacks_file_lists

    def _complete_base(self) -> None:
        """A log may not say which packages are the base, or, after a cached root, not list them at all."""
        if self.base and self._build.packages_complete:
            return
        banned = self.other_versions()
        base = self.solve(Request(names=self._base_names(), banned=banned)).packages
        for number in base & self.members.keys():
            if self.members[number].stage is None:
                self.members[number] = replace(self.members[number], stage="base")
        if self._build.packages_complete:
            return
        if self.is_exact:
            # What the listed packages need, and dnf did not install, was there already.
            base = self.solve(Request(kept=base | self.members.keys(), banned=banned)).packages
        unlisted = base - self.members.keys()
        self._add(unlisted, "base", asked_for=())
        if unlisted:
            message = (
                "The log lists only part of the buildroot. "
                f"The repos' base stands in for the rest ({units.counted(len(unlisted), 'package')})."
            )
            self.notes.append(Note("base-assumed", message))

    def _resolve(self, requirements: Sequence[str]) -> None:
        self._prepare()
        banned = self.pool.modular_twins()
        names = self._base_names()
        base = self.solve(Request(names=names, banned=banned))
        whole = self.solve(Request(kept=base.packages, requirements=requirements, banned=banned))
        self.unresolved = whole.problems
        self._add(whole.packages & base.packages, "base", names)
        leaves = [leaf for text in requirements for leaf in boolean.leaves(boolean.parse(text))]
        self._add(whole.packages - base.packages, "static", leaves)

        doubts = [f"{text} cannot be installed: {why}" for text, why in base.problems.items()]
        if whole.problems:
            doubts.append(f"{', '.join(whole.problems)} cannot be installed")
        if not names:
            doubts.append("the repos have no known base buildroot, so costs include what a base would hold")
        if any(".module" in package.release for package in self.members.values()):
            doubts.append("module streams are not evaluated, so dnf may take other modular packages")
        self._doubtful |= bool(doubts)
        self.notes.append(
            Note("buildroot-resolved", "No log lists the buildroot: it is resolved from the repos.")
        )
        self.notes += [Note("buildroot-doubtful", f"In the resolved buildroot, {doubt}.") for doubt in doubts]

    def _base_names(self) -> list[str]:
        chroot = chroot_of(self._build)
        choices = [chroot.base_packages] if chroot else []
        for words in (*choices, *((usual,) for usual in _USUAL_BASES)):
            names = [
                name
                for word in words
                for name in (self.catalog.group(word[1:]) if word[0] == "@" else [word])
            ]
            if any(self.pool.providers(name) for name in names):
                return [*names, *self._build.task.additional_packages]
        return []

    def _add(self, numbers: Iterable[int], stage: Stage, asked_for: Iterable[str]) -> None:
        direct = {number for text in asked_for for number in self.pool.providers(text)}
        for number in sorted(numbers):
            self.members[number] = replace(self.pool.package(number), stage=stage, direct=number in direct)


def _paths(dependencies: Iterable[str]) -> frozenset[str]:
    leaves = (leaf for text in dependencies if "/" in text for leaf in boolean.leaves(boolean.parse(text)))
    return frozenset(leaf for leaf in leaves if leaf.startswith("/"))
