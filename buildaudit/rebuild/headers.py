"""Solves over exactly the pinned RPMs, by their own headers: some are in no repo's metadata any more."""

import posixpath
import re
import stat
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from buildaudit.knowledge.folders import canonical
from buildaudit.model.package import Package
from buildaudit.repo.pool import Pool, Request
from buildaudit.rpmfile import read_rpm

_PATH = re.compile(r"(?<![^\s(])/[^\s)]+")
_FILE_NAME = re.compile(r"[\w+][\w.+-]*[\w+]")
_TELLING_FILE = re.compile(r"/s?bin/[^/]+$|\.(?:h|hpp|hxx|pc|a|so|pm|sty|cls|xsl|jar)$")


def labels(packages: Iterable[Package], arch: str) -> dict[Package, str]:
    """A package's name, with its arch where one buildroot has it twice."""
    packages = list(packages)
    counts = Counter(package.name for package in packages)
    return {
        each: each.name if counts[each.name] == 1 or each.arch == arch else f"{each.name}.{each.arch}"
        for each in packages
    }


class Headers:
    def __init__(self, arch: str, files: Mapping[Package, Path], requirements: Iterable[str]) -> None:
        self._pool = Pool(arch)
        self._rpms = {package: read_rpm(path) for package, path in files.items()}
        self._ids = {package: self._pool.add_header(rpm) for package, rpm in self._rpms.items()}
        self._packages = {number: package for package, number in self._ids.items()}
        self._pool.prepare([path for text in requirements for path in _PATH.findall(text)])

    def providers(self, requirement: str) -> frozenset[Package]:
        return frozenset(self._packages[number] for number in self._pool.providers(requirement))

    def solve(
        self,
        requirements: Iterable[str] = (),
        *,
        installed: Iterable[Package] = (),
        names: Iterable[str] = (),
        kept: Iterable[Package] = (),
        banned: Iterable[Package] = (),
        weak: bool = False,
    ) -> tuple[frozenset[Package], dict[str, str]]:
        """The packages, and what had to be left out with the reason. `kept` stay unless they cannot."""
        staying = [self._ids[package] for package in kept]
        request = Request(
            requirements=list(requirements),
            names=sorted(names),
            installed=[self._ids[package] for package in installed],
            kept=staying,
            favored=staying,
            banned=[self._ids[package] for package in banned],
            weak=weak,
        )
        solution = self._pool.solve(request)
        return frozenset(self._packages[number] for number in solution.packages), solution.problems

    def files(self, package: Package) -> list[str]:
        return [file.path for file in self._rpms[package].files if not stat.S_ISDIR(file.mode)]

    def installed_size(self, package: Package) -> int:
        return sum(file.size for file in self._rpms[package].files if not stat.S_ISDIR(file.mode))

    def by_owner(self, paths: Collection[str]) -> dict[Package, list[str]]:
        """Which of the paths each package has. One that has none is left out."""
        wanted = set(map(canonical, paths))
        owned = {
            each: [path for path in self.files(each) if canonical(path) in wanted] for each in self._rpms
        }
        return {package: found for package, found in owned.items() if found}

    def with_file_named_in(self, text: str, among: Iterable[Package]) -> set[Package]:
        words = set(_FILE_NAME.findall(text))
        return {
            package
            for package in among
            for path in self.files(package)
            if posixpath.basename(path) in words and _TELLING_FILE.search(path)
        }
