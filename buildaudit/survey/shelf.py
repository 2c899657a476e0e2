"""Keeps thousands of buildroots in little memory: they hold the same packages, so each is a number."""

from array import array
from collections.abc import Collection, Iterable, Sequence

from buildaudit.knowledge.symptoms import Symptoms
from buildaudit.knowledge.unmet import Unmet
from buildaudit.model.record import Record
from buildaudit.survey.result import Row
from buildaudit.survey.row import Reading


class Entry(Record):
    """A build, as the survey holds it until all are read."""

    row: Row
    arch: str | None
    buildroot: Sequence[int]
    made: Sequence[int]
    provides: tuple[str, ...]
    symptoms: Symptoms | None
    unmet: tuple[Unmet, ...]
    source_build: str | None
    earlier: "Entry | None" = None

    @property
    def package(self) -> str:
        return self.row.name or self.row.source

    def shares_repos_with(self, other: "Entry") -> bool:
        """As far as the logs tell."""
        pairs = ((self.row.chroot, other.row.chroot), (self.arch, other.arch))
        return all(
            ours == theirs or not {ours, theirs}.isdisjoint((None, "noarch")) for ours, theirs in pairs
        )


class Shelf:
    def __init__(self) -> None:
        self._numbers: dict[tuple[str, str], int] = {}
        self._packages: list[tuple[str, str]] = []

    def keep(self, reading: Reading, *, with_buildroot: bool, provides: tuple[str, ...] = ()) -> Entry:
        buildroot = reading.buildroot if with_buildroot or reading.row.failure else ()
        return Entry(
            reading.row,
            reading.arch,
            self._numbered(buildroot),
            self._numbered(reading.made if with_buildroot else ()),
            provides,
            reading.symptoms,
            reading.unmet,
            reading.source_build,
        )

    def keep_earlier(self, reading: Reading, failed: Collection[str | None]) -> Entry:
        """What it provided matters only if others may now be waiting for it."""
        provides = reading.provides if reading.row.name in failed else ()
        return self.keep(reading, with_buildroot=True, provides=provides)

    def package(self, number: int) -> tuple[str, str]:
        return self._packages[number]

    def versions(self, numbers: Iterable[int]) -> dict[str, str]:
        return dict(map(self.package, numbers))

    def _numbered(self, packages: Sequence[tuple[str, str]]) -> Sequence[int]:
        for package in packages:
            if package not in self._numbers:
                self._numbers[package] = len(self._packages)
                self._packages.append(package)
        return array("I", map(self._numbers.__getitem__, packages))
