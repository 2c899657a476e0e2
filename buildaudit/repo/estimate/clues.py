"""Pairs of installed packages of which the first probably needs the second."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from buildaudit.knowledge import names
from buildaudit.knowledge.facts import Table
from buildaudit.model.package import Package

Pair = tuple[str, str]
# A version of this many digits, or a release this high, is seldom the same by chance.
_TELLING_DIGITS = 4
_USUAL_RELEASE = re.compile(r"[0-3](?!\d)")


def by_name(packages: Mapping[str, Package]) -> Iterator[Pair]:
    for name, package in packages.items():
        for part in names.parts_of(name):
            if part in packages and packages[part].version == package.version:
                yield name, part


class Usual:
    """Applies tables of names and globs to the installed packages."""

    def __init__(self, packages: Mapping[str, Package]) -> None:
        self._packages = packages
        self._by_plain: dict[str, list[str]] = defaultdict(list)
        for name in packages:
            self._by_plain[names.plain(name)].append(name)

    def pairs(self, table: Table) -> Iterator[Pair]:
        for glob, row in table.items():
            needers = self._installed(glob)
            for wanted in row if needers else ():
                for plain in self._plain_names(wanted):
                    for needer in needers:
                        yield from ((needer, needed) for needed in self._versions(plain, needer))

    def _installed(self, glob: str) -> list[str]:
        return [name for plain in self._plain_names(glob) for name in self._by_plain[plain]]

    def _plain_names(self, glob: str) -> list[str]:
        start, is_glob, end = glob.partition("*")
        if not is_glob:
            return [glob] if glob in self._by_plain else []
        return [plain for plain in self._by_plain if plain.startswith(start) and plain.endswith(end)]

    def _versions(self, plain: str, needer: str) -> list[str]:
        """Of several installed side by side, that of the needer's version, or else the unnumbered one."""
        installed = self._by_plain[plain]
        alike = [name for name in installed if self._packages[name].version == self._packages[needer].version]
        return alike or ([plain] if plain in installed else installed)


def sources(packages: Mapping[str, Package]) -> Iterator[list[str]]:
    """The groups of packages that one build probably made."""
    by_version = defaultdict(list)
    for package in packages.values():
        by_version[package.version, package.release].append(package.name)
    for (version, release), members in by_version.items():
        is_telling = sum(map(str.isdigit, version)) >= _TELLING_DIGITS or not _USUAL_RELEASE.match(release)
        groups = defaultdict(list)
        for name in members if members[1:] else ():
            groups["" if is_telling else kin_word(name)].append(name)
        yield from (group for group in groups.values() if group[1:])


def kin_word(name: str) -> str:
    return names.source_word(name)[:4]
