"""What changed in the buildroots between the earlier builds and the later ones."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from buildaudit.knowledge import names
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.unmet import family_of
from buildaudit.model.record import Record
from buildaudit.survey.shelf import Entry, Shelf

REBUILD, PATCH, MINOR, MAJOR = range(4)


class Step(Record):
    """One package's change in one build. A side is None where the buildroot lacks it."""

    name: str
    old: str | None
    new: str | None

    @property
    def update(self) -> tuple[str, str | None]:
        """Equal for the subpackages of one source, whatever version each build had before."""
        return _update(self.name, self.new)

    @property
    def size(self) -> int:
        return _size(self.old, self.new)


# A mass rebuild takes the same few thousand steps in build after build.
_remembered = lru_cache(maxsize=16384)
_step = _remembered(Step)


@_remembered
def _update(name: str, new: str | None) -> tuple[str, str | None]:
    return names.source_word(names.plain(name)), new and _version(new)


@_remembered
def _size(old: str | None, new: str | None) -> int:
    if old is None or new is None:
        return PATCH if new else MAJOR
    was, now = (re.split(r"[.~^+]", _version(side)) for side in (old, new))
    return REBUILD if was == now else PATCH if was[:2] == now[:2] else MINOR if was[0] == now[0] else MAJOR


def _version(version_and_release: str) -> str:
    return version_and_release.rpartition("-")[0]


class Updates:
    def __init__(self, shelf: Shelf, entries: Sequence[Entry]) -> None:
        self._shelf = shelf
        held: Counter[int] = Counter()
        self._lost: Counter[str] = Counter()
        in_use: dict[str | None, set[int]] = defaultdict(set)
        self.has_passing = False
        for entry in entries:
            in_use[entry.row.chroot].update(entry.buildroot, entry.made)
            if entry.row.outcome == "success":
                self.has_passing |= bool(entry.buildroot)
                held.update(entry.buildroot)
                if entry.earlier and entry.row.packages_complete:
                    gone = shelf.versions({*entry.earlier.buildroot} - {*entry.buildroot})
                    self._lost.update(gone.keys() - shelf.versions(entry.buildroot).keys())
        self._held = {shelf.package(number): count for number, count in held.items()}
        self._in_use: dict[tuple[str | None, str], set[str]] = defaultdict(set)
        for chroot, numbers in in_use.items():
            for name, version in map(shelf.package, numbers):
                self._in_use[chroot, name].add(version)

    def buildroot(self, entry: Entry) -> dict[str, str]:
        return self._shelf.versions(entry.buildroot)

    def passing(self, step: Step) -> int:
        """How many builds succeeded with it."""
        return self._held.get((step.name, step.new), 0) if step.new else self._lost[step.name]

    def is_exclusive(self, steps: Sequence[Step]) -> bool:
        """Whether the builds that succeeded lack one of these subpackages, where that tells something."""
        return self.has_passing and any(step.size > REBUILD and not self.passing(step) for step in steps)

    def steps(self, entry: Entry) -> list[Step] | None:
        """None unless it is newly broken, and both logs list packages."""
        if entry.row.change != "newly-broken" or not (entry.earlier and entry.earlier.buildroot):
            return None
        old, new = self.buildroot(entry.earlier), self.buildroot(entry)
        if entry.unmet:
            providers = list(self._of_providers(entry, old))
            needers = list(self._of_needers(entry, old))
            # A mere rebuild of what needs it is the lesser news.
            return [step for step in needers if step.size > REBUILD] or providers or needers
        if not new:
            return None
        # gcc14 takes the place of gcc13.
        gone = {names.plain(name): name for name in sorted(old.keys() - new.keys())}
        steps = []
        for name, version in new.items():
            was = old.get(name) or old.get(gone.pop(names.plain(name), ""))
            if was != version and (was or entry.earlier.row.packages_complete):
                steps.append(_step(name, was, version))
        if entry.row.packages_complete:
            steps += [Step(name, old[name], None) for name in gone.values()]
        return steps

    def _of_needers(self, entry: Entry, old: dict[str, str]) -> Iterator[Step]:
        for needer in (one for unmet in entry.unmet if not unmet.is_conflict for one in unmet.needers):
            if (was := old.get(needer.name)) and was != (now := f"{needer.version}-{needer.release}"):
                yield Step(needer.name, was, now)

    def _of_providers(self, entry: Entry, old: dict[str, str]) -> Iterator[Step]:
        """Its own buildroot was never filled, so the others show what became of the packages it had."""
        wanted = {
            family_of(name): unmet
            for unmet in entry.unmet
            for name in KNOWN.providers.get(unmet.name, (unmet.name,))
        }
        for name, was in old.items():
            if not (unmet := wanted.get(family_of(name))):
                continue
            now = self._in_use.get((entry.row.chroot, name), set())
            if unmet.is_versioned and not re.search(" [<=]", unmet.text):
                # An update cannot make a package too old.
                continue
            if len(newer := now - {was}) == 1 and (step := Step(name, was, min(newer))).size > REBUILD:
                yield step
            elif not (now or unmet.is_versioned or unmet.is_conflict) and (
                name == unmet.name or names.is_virtual(unmet.name) or names.is_soname(unmet.name)
            ):
                yield Step(name, was, None)
