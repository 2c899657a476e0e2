"""The packages that a set of repos offers."""

import functools
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from buildaudit.errors import BuildauditError
from buildaudit.knowledge.arches import MULTILIB
from buildaudit.knowledge.chroots.repos import variables_of
from buildaudit.model.build import Build, Note
from buildaudit.model.package import Nevra, Package
from buildaudit.model.record import Record
from buildaudit.model.task import Repo
from buildaudit.model.versions import compare
from buildaudit.repo.index import address_in, parse_xml
from buildaudit.repo.pool import Pool, convert_packages
from buildaudit.repo.store import Store


class Listing(Record):
    package: Package
    """With its repo's id and its sizes."""
    urls: tuple[str, ...]
    """One for each mirror, best first. Empty where the metadata gives no address that may be used."""
    checksum: str | None
    """As `sha256:HEX`."""


def open_catalog(build: Build, repos: Sequence[Repo]) -> "Catalog":
    """Downloads what the cache lacks. `repos` may name local folders, so take them from `repos_for`."""
    return Catalog(repos, variables_of(build))


class Catalog:
    def __init__(self, repos: Sequence[Repo], variables: Mapping[str, str]) -> None:
        self.pool = Pool(variables["arch"])
        self.notes: list[Note] = []
        self.failed: dict[str, str] = {}
        """The ids of the repos that could not be loaded, and why."""
        self._stores: dict[str, Store] = {}
        self._has_file_lists: dict[str, bool] = {}
        for repo in repos:
            try:
                self._add(Store(repo, variables))
            except BuildauditError as error:
                self.failed[repo.id] = error.message
                self.notes.append(Note("repo-failed", f"Repo {repo.id} could not be loaded: {error}."))
        self.pool.prepare()

    @property
    def loaded(self) -> tuple[str, ...]:
        return tuple(self._stores)

    @property
    def lacks_file_lists(self) -> bool:
        """Whether some were needed and could not be had."""
        return not all(self._has_file_lists.values())

    def find(self, wanted: Nevra) -> Listing | None:
        """Exactly this package, from the repo that it names if several have it."""
        number = self.exact(wanted)
        return None if number is None else self._listing(number)

    def nearest(self, wanted: Nevra) -> Listing | None:
        """This package, or else the oldest that is newer, or else the newest."""
        number = self.closest(wanted)
        return None if number is None else self._listing(number)

    def versions(self, wanted: Nevra) -> list[Listing]:
        """All of this name and arch, oldest first."""
        return [self._listing(number) for number, _ in self._versions(wanted)]

    def exact(self, wanted: Nevra) -> int | None:
        for number, package in self._versions(wanted):
            same_numbers = (package.version, package.release) == (wanted.version, wanted.release)
            if same_numbers and wanted.epoch in (None, package.epoch) and wanted.arch in (None, package.arch):
                return number
        return None

    def closest(self, wanted: Nevra) -> int | None:
        exact = self.exact(wanted)
        if exact is not None or not (versions := self._versions(wanted)):
            return exact
        versions = [entry for entry in versions if entry[1].repo == _origin(wanted)] or versions
        return next(
            (number for number, package in versions if compare(wanted, package) >= 0), versions[-1][0]
        )

    def add_file_lists(self, repos: Sequence[str]) -> bool:
        """Whether anything was added, after which the pool must be prepared again."""
        new = [name for name in repos if name in self._stores and name not in self._has_file_lists]
        for name in new:
            try:
                self._stores[name].load(
                    "filelists",
                    functools.partial(self.pool.convert_file_lists, name),
                    functools.partial(self.pool.add_file_lists, name),
                )
                self._has_file_lists[name] = True
            except BuildauditError as error:
                self._has_file_lists[name] = False
                message = f"The file lists of repo {name} could not be loaded: {error}."
                self.notes.append(Note("file-lists-failed", message))
        return any(self._has_file_lists[name] for name in new)

    def has_file_lists(self, repo: str | None) -> bool:
        return self._has_file_lists.get(repo or "", False)

    def group(self, name: str) -> list[str]:
        """The packages that installing a group asks for."""
        names: list[str] = []

        def read(comps: Path) -> bool:
            for group in parse_xml(comps.read_bytes(), "its groups file").findall("group"):
                if group.findtext("id") == name:
                    members = group.findall("packagelist/packagereq")
                    wanted = ("mandatory", "default")
                    names.extend(each.text or "" for each in members if each.get("type", wanted[0]) in wanted)
            return True

        for store in self._stores.values():
            # Older createrepo_c lists a packed copy beside the plain file.
            kind = next(
                (kind for kind in ("group_gz", "group_xz", "group") if kind in store.index.parts), None
            )
            try:
                if kind:
                    store.load(kind, shutil.copyfile, read)
            except BuildauditError as error:
                note = Note(
                    "groups-failed", f"The groups of repo {store.repo.id} could not be loaded: {error}."
                )
                if note not in self.notes:
                    self.notes.append(note)
        return list(dict.fromkeys(names))

    def _add(self, store: Store) -> None:
        repo = store.repo
        store.load("primary", convert_packages, functools.partial(self.pool.add_repo, repo.id, repo.priority))
        self._stores[repo.id] = store
        if store.stale_because:
            message = f"Repo {repo.id} is read from the cache, and may have changed: {store.stale_because}."
            self.notes.append(Note("repo-stale", message))

    def _versions(self, wanted: Nevra) -> list[tuple[int, Package]]:
        offered = [(number, self.pool.package(number)) for number in self.pool.named(wanted.name)]
        # A package can become noarch, or stop being so.
        fitting = [
            (number, package)
            for number, package in offered
            if wanted.arch in (None, "noarch", package.arch) or package.arch == "noarch"
        ]
        fitting.sort(key=lambda entry: (entry[1].repo != _origin(wanted), entry[1].arch == MULTILIB))
        return sorted(fitting, key=functools.cmp_to_key(_older_first))

    def _listing(self, number: int) -> Listing:
        package = self.pool.package(number)
        mirrors = self._stores[package.repo or ""].index.mirrors
        try:
            urls = tuple(dict.fromkeys(address_in(mirror, self.pool.location(number)) for mirror in mirrors))
        except BuildauditError:
            urls = ()
        return Listing(replace(package, url=urls[0] if urls else None), urls, self.pool.checksum(number))


def _origin(wanted: Nevra) -> str | None:
    return wanted.repo if isinstance(wanted, Package) else None


def _older_first(one: tuple[int, Package], other: tuple[int, Package]) -> int:
    return compare(other[1], one[1])
