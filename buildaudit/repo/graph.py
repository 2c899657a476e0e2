"""A buildroot with its dependencies: the questions that an audit asks of the metadata."""

import functools
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from msgspec.structs import replace

from buildaudit.knowledge.chroots import chroot_of, repos_for
from buildaudit.knowledge.folders import canonical
from buildaudit.model import units
from buildaudit.model.build import Build, Note
from buildaudit.model.package import Package
from buildaudit.model.settings import Settings
from buildaudit.repo.buildroot import MatchedRoot
from buildaudit.repo.catalog import open_catalog
from buildaudit.repo.needs import Needs
from buildaudit.repo.pool import Request
from buildaudit.repo.pricing import Pricing
from buildaudit.repo.results import Chain, Installation, Link, Origin, Saving, Shadowed
from buildaudit.repo.shadows import find_shadowed

_Start = tuple[Origin, str | None, dict[int, tuple[Link, ...]]]


def load_graph(build: Build, settings: Settings, requirements: Sequence[str]) -> "Graph | None":
    """None where no repo may be used. Without `online`, only the repos given by option may."""
    if not settings.allows_metadata:
        return None
    return Graph(build, settings, requirements)


class Graph:
    """Methods take a package's name, which stands for all its arches."""

    def __init__(self, build: Build, settings: Settings, requirements: Sequence[str]) -> None:
        self._build, self._settings = build, settings
        self._requirements = tuple(requirements)
        repos = repos_for(build, settings)
        given = {repo.id for repo in (*settings.only_repos, *settings.added_repos)}
        self._unread_repos = [repo.id for repo in repos if not settings.online and repo.id not in given]
        self._catalog = open_catalog(build, [repo for repo in repos if repo.id not in self._unread_repos])
        self._has_priced = False
        self._buildroot = MatchedRoot(build, self._catalog, requirements, all_repos=not self._unread_repos)
        self._members = self._buildroot.members
        self._needs = Needs(self._buildroot, requirements)
        self._numbers: dict[str, list[int]] = defaultdict(list)
        for number, package in self._members.items():
            self._numbers[package.name].append(number)
        self.packages = self._sorted(self._members)
        """The log's, with both sizes where the metadata has that very package, and any that were resolved."""
        self.resolved = self._buildroot.resolved
        """Whether the buildroot comes from the solver, because no log lists it."""
        self.unresolved = self._buildroot.unresolved
        """In a resolved buildroot, the requirements that cannot be installed, and why."""
        self.exactness = self._buildroot.exactness

    @property
    def is_exact(self) -> bool:
        """Only then does "nothing provides it" or "nothing needs it" hold for certain."""
        return self._buildroot.is_exact

    @property
    def notes(self) -> tuple[Note, ...]:
        """Read these last: they also tell of the costs and the file lists that were asked for."""
        return (*self._repo_notes(), *self._catalog.notes, *self._buildroot.notes, *self._estimate_notes())

    def providers(self, requirement: str) -> tuple[Package, ...]:
        """The installed packages that satisfied it."""
        found = self._needs.providers(requirement)
        if not found and requirement.startswith("/") and requirement not in self._requirements:
            found = self._owners.get(canonical(requirement), [])
        return self._sorted(found)

    def is_met(self, requirement: str) -> bool:
        """True without a provider for `(a if b)` where b is not installed."""
        return self._needs.is_met(requirement)

    def saved_without(self, requirements: Iterable[str]) -> Saving:
        """A requirement that was given twice stays unless it is dropped twice."""
        self._has_priced = True
        return self._pricing.saved_without(requirements)

    def added_by(self, requirements: Sequence[str], dropped: Iterable[str]) -> Installation | None:
        """What they add to the buildroot once others are dropped. None if one cannot be installed."""
        saving = self.saved_without(dropped)
        staying = {number for number, package in self._members.items() if package not in saving.packages}
        return self._install(requirements, staying, is_exact=saving.exact)

    def installs(self, requirements: Sequence[str]) -> Installation | None:
        """What they add to the base buildroot. None if one cannot be installed."""
        return self._install(requirements, self._buildroot.base, is_exact=self.is_exact)

    def starts(self, package: str) -> list[str]:
        """The requirements that lead to it, or else the packages that the log asked for."""
        numbers = self._numbers.get(package, ())
        return [
            requirement or paths[reached[0]][0].package
            for origin, requirement, paths in self._starts
            if origin != "base" and (reached := [number for number in numbers if number in paths])
        ]

    def chains(self, package: str) -> tuple[Chain, ...]:
        """The shortest from each requirement that leads to it, or from the base buildroot. Shortest first."""
        chains = [
            Chain(origin=origin, requirement=requirement, links=min(found, key=len))
            for origin, requirement, paths in self._starts
            if (found := [paths[number] for number in self._numbers.get(package, ()) if number in paths])
        ]
        return tuple(sorted(chains, key=lambda chain: len(chain.links)))

    def dependents(self, package: str) -> tuple[Link, ...]:
        """One link for each installed package that needs it directly, named in `declared_by`."""
        links = [link for number in self._numbers.get(package, ()) for link in self._needs.dependents(number)]
        return tuple(sorted(links, key=lambda link: link.declared_by or ""))

    def distance(self, package: str) -> int | None:
        """Steps from the nearest BuildRequires: 0 for what one asked for, None where none leads to it."""
        lengths = [len(chain.links) - 1 for chain in self.chains(package) if chain.origin != "base"]
        return min(lengths, default=None)

    def owner(self, path: str) -> Package | None:
        """None for a file of no package or of several. Loads the file lists, which can be large."""
        owners = self._sorted(self._owners.get(canonical(path), ()))
        return owners[0] if len({package.name for package in owners}) == 1 else None

    def files(self, package: str) -> tuple[str, ...]:
        """With its folders. Loads the file lists, which can be large."""
        return tuple(
            sorted({path for number in self._numbers.get(package, ()) for path in self._files[number]})
        )

    def has_file_list(self, package: str) -> bool:
        """Of its very version. Without any, only its programs and its files in /etc are known."""
        if package in self.exactness.by_name:
            return False
        repos = {self._catalog.pool.package(number).repo for number in self._numbers.get(package, ())}
        return bool(repos and self._files) and all(map(self._catalog.has_file_lists, repos))

    def brings(self, package: str) -> set[str]:
        """It, and all that it needs beyond the base buildroot."""
        reached = self._needs.paths_from(self._numbers.get(package, []), in_base=False)
        return {self._members[number].name for number in reached}

    def provides(self, package: str) -> tuple[str, ...]:
        """Names without versions, such as `pkgconfig(zlib)` or `libz.so.1()(64bit)`."""
        numbers = self._numbers.get(package, ())
        texts = (text for number in numbers for text in self._catalog.pool.dependencies(number, "provides"))
        return tuple(sorted({text.partition(" ")[0] for text in texts}))

    def source_name(self, package: str) -> str | None:
        """Also for a package that is in the repos only."""
        pool = self._catalog.pool
        return next(
            filter(None, map(pool.source_name, self._numbers.get(package) or pool.named(package))), None
        )

    def shadowed(self) -> tuple[Shadowed, ...]:
        return find_shadowed(self._build, self._settings, self._buildroot)

    @functools.cached_property
    def _asked(self) -> list[int]:
        """What the log asked for beyond the requirements: generated ones, or those of another spec."""
        explained = {number for text in self._requirements for number in self._needs.providers(text)}
        return [
            number
            for number, package in self._members.items()
            if package.direct and package.stage != "base" and number not in explained and not self.resolved
        ]

    @functools.cached_property
    def _pricing(self) -> Pricing:
        return Pricing(self._buildroot, self._needs, self._requirements, self._asked)

    @functools.cached_property
    def _starts(self) -> list[_Start]:
        paths = self._needs.paths_from
        base = sorted(number for number in self._buildroot.base if self._members[number].direct)
        starts: list[_Start] = [("base", None, paths(base, in_base=True))]
        for text in dict.fromkeys(self._requirements):
            starts.append(("requirement", text, paths(self._needs.providers(text), in_base=False)))
        return starts + [("log", None, paths([number], in_base=False)) for number in self._asked]

    @functools.cached_property
    def _files(self) -> dict[int, list[str]]:
        self._buildroot.add_file_lists()
        return {number: self._catalog.pool.files(number) for number in self._members}

    @functools.cached_property
    def _owners(self) -> dict[str, list[int]]:
        owners = defaultdict(list)
        for number, paths in self._files.items():
            for path in paths:
                owners[canonical(path)].append(number)
        return owners

    def _install(
        self, requirements: Sequence[str], present: Collection[int], *, is_exact: bool
    ) -> Installation | None:
        pool = self._catalog.pool
        unmet = [
            text for text in requirements if not any(number in present for number in pool.providers(text))
        ]
        added: Collection[int] = ()
        if unmet:
            request = Request(requirements=unmet, kept=present, favored=self._members.keys())
            solution = self._buildroot.solve(replace(request, banned=self._banned))
            if solution.problems:
                return None
            added = solution.packages - {*present}
        packages = {number: self._members.get(number) or pool.package(number) for number in sorted(added)}
        providers = (number for text in unmet[:1] for number in pool.providers(text) if number in packages)
        provider = next((packages[number].name for number in providers), None)
        return Installation(packages=tuple(packages.values()), exact=is_exact, provider=provider)

    @functools.cached_property
    def _banned(self) -> frozenset[int]:
        twins = self._catalog.pool.modular_twins() - self._members.keys()
        return twins | self._buildroot.other_versions()

    def _sorted(self, numbers: Iterable[int]) -> tuple[Package, ...]:
        packages = (self._members[number] for number in numbers)
        return tuple(sorted(packages, key=lambda package: (package.name, package.arch or "")))

    def _repo_notes(self) -> Iterator[Note]:
        chroot = chroot_of(self._build)
        if self._unread_repos:
            yield Note("repos-unread", f"Without --online, {', '.join(self._unread_repos)} went unread.")
        if self._unread_repos or self._settings.only_repos:
            return
        if chroot is None:
            name = self._build.chroot or "this build's chroot"
            advice = "Name the chroot with --chroot, or them with --repo."
            yield Note("chroot-unknown", f"The repos of {name} are not known. {advice}")
        if chroot and chroot.inferred_from:
            yield Note(
                "chroot-inferred", f"The chroot is taken to be {chroot.name}, from {chroot.inferred_from}."
            )
        if chroot and chroot.stand_in:
            yield Note("chroot-stand-in", chroot.stand_in)
        if chroot and chroot.doubt:
            yield Note("rawhide-unknown", chroot.doubt)

    def _estimate_notes(self) -> list[Note]:
        exactness = self.exactness
        if exactness.by_name or exactness.missing:
            total = units.counted(len(self._members), "package")
            message = (
                f"Of {total}, the repos hold {exactness.exact} exactly, "
                f"{len(exactness.by_name)} in another version and {len(exactness.missing)} not at all, "
                "so costs and chains are estimates."
            )
            return [Note("metadata-inexact", message)]
        if self._has_priced and self._buildroot.has_generated_requirements:
            message = (
                "Generated BuildRequires may need what a line of the spec brings, so costs are estimates."
            )
            return [Note("generated-unknown", message)]
        if self._has_priced and not self._pricing.is_replayed:
            message = "These requirements do not resolve to this buildroot, so costs are estimates."
            return [Note("replay-differs", message)]
        return []
