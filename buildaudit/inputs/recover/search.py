"""Tries each place in turn, and keeps the best file that really is the package."""

from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec.structs import replace

from buildaudit import disk, http, rpmfile
from buildaudit.errors import BuildauditError
from buildaudit.inputs.origin import is_file_name
from buildaudit.inputs.recover.places import Places
from buildaudit.inputs.remote.service import Place
from buildaudit.model.build import Build
from buildaudit.model.package import Package
from buildaudit.model.record import Record


class Recovered(Record):
    path: Path
    url: str
    sha256: str
    origin: str
    signed: bool
    """Whether it carries a signature that the caller trusts, which is not verified here."""
    own_build: bool = True
    """False for the same version as another distribution built it. `origin` then says so."""


class Recovery:
    """The search for one build's packages. A place that cannot be reached is not tried again."""

    def __init__(self, build: Build) -> None:
        self.problems: list[str] = []
        self._places = Places(build)
        self._unreachable: set[str] = set()

    def places(self, package: Package) -> list[str]:
        return list(dict.fromkeys(place.name for place in self._places.of(package)))

    def is_other_build(self, package: Package, repo: str) -> bool:
        """Whether a package of that NEVRA in another of the build's repos is only a namesake."""
        keeper = self._places.sole_keeper(package)
        return keeper is not None and keeper != self._places.sole_keeper(replace(package, repo=repo))

    def find(
        self, package: Package, folder: Path, trusts: Callable[[Recovered], bool] = lambda _copy: True
    ) -> Recovered | None:
        """Saves it as `folder/<nvra>.rpm`. The distribution's own build is best, and then a signed one.

        A signed copy that `trusts` refuses counts as unsigned.
        """
        name = f"{package.nvra}.rpm"
        if package.arch is None or not is_file_name(name):
            return None
        if not rpmfile.has_bindings():
            self._note("old packages cannot be checked without python3-rpm for this Python")
            return None
        folder.mkdir(parents=True, exist_ok=True)
        best = None
        with disk.scratch_in(folder) as scratch:
            places = sorted(self._places.of(package), key=lambda place: not place.own_build)
            for number, place in enumerate(places):
                if best and (best.signed or best.own_build > place.own_build):
                    break
                for copy in self._copies_at(place, package, scratch / str(number) / name):
                    is_signed = copy.signed and trusts(copy)
                    if best is None or is_signed:
                        best = replace(copy, path=copy.path.replace(scratch / name), signed=is_signed)
                    if is_signed or not copy.signed:
                        break
            return replace(best, path=best.path.replace(folder / name)) if best else None

    def _copies_at(self, place: Place, package: Package, path: Path) -> Iterator[Recovered]:
        """Koji has one for each key that signed the package."""
        if place.name in self._unreachable:
            return
        try:
            for url in place.urls(package):
                if copy := self._checked(url, place, package, path):
                    yield copy
        except http.HttpError as error:
            if isinstance(error, http.Unreachable | http.BotChallenge):
                self._unreachable.add(place.name)
            self._note(f"{place.name}: {error.message}")

    def _checked(self, url: str, place: Place, package: Package, path: Path) -> Recovered | None:
        try:
            sha256 = http.download(url, path)
        except (http.NotFound, http.Forbidden):
            # Object stores answer 403 for a file that they do not have.
            return None
        try:
            rpm = rpmfile.read_rpm(path)
        except BuildauditError as error:
            self._note(error.message.replace(str(path), url))
            return None
        if rpm.nevra.nvra != package.nvra or package.epoch not in (None, rpm.nevra.epoch):
            self._note(f"{url} holds {rpm.nevra.nevra}, not {package.nevra}")
            return None
        origin = place.name if place.own_build else f"{place.name} (its own build of that version)"
        return Recovered(path, url, sha256, origin, rpm.signed, place.own_build)

    def _note(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)
