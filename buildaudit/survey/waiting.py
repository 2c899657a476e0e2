"""Finds the builds that failed only because another one did."""

from collections import defaultdict
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from msgspec.structs import replace

from buildaudit.knowledge.unmet import Unmet, source_keys
from buildaudit.survey.shelf import Entry


class _Makers:
    """Which failed build would have made a package, or what provides a name."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._by_key: dict[str, list[Entry]] = defaultdict(list)
        self._by_provide: dict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            if entry.row.name:
                self._by_key[source_keys(entry.row.name)[0]].append(entry)
            for name in entry.earlier.provides if entry.earlier else ():
                self._by_provide[name].append(entry)

    def awaited(self, entry: Entry, unmet: Unmet) -> Entry | None:
        # A package that needs an old library is mended by its own rebuild, and not by the library's.
        is_stale = unmet.is_conflict or unmet.is_of_interpreter or (unmet.needers and ".so" in unmet.name)
        maker = None if is_stale else self._failed_maker(entry, unmet.name)
        if maker and unmet.allows(maker.row.version):
            return maker
        return next(filter(None, (self._failed_maker(entry, one.name) for one in unmet.needers)), None)

    def _failed_maker(self, entry: Entry, name: str) -> Entry | None:
        by_name = (self._by_key.get(key, []) for key in source_keys(name))
        makers = self._by_provide.get(name) or next(filter(None, by_name), [])
        makers = [maker for maker in makers if maker.shares_repos_with(entry)]
        if any(maker.row.outcome == "success" for maker in makers):
            return None
        failed = [maker for maker in makers if maker.row.failure and maker.package != entry.package]
        return failed[-1] if failed else None


def with_waits(entries: Sequence[Entry]) -> list[Entry]:
    makers = _Makers(entries)
    waits: dict[str, tuple[str, ...]] = {}
    for entry in entries:
        awaited = [makers.awaited(entry, unmet) for unmet in entry.unmet]
        if awaited and all(awaited):
            waits[entry.row.source] = tuple(dict.fromkeys(other.row.source for other in awaited if other))
    _drop_cycles(waits)
    return [
        replace(entry, row=replace(entry.row, waits_for=waits[entry.row.source]))
        if entry.row.source in waits
        else entry
        for entry in entries
    ]


def _drop_cycles(waits: dict[str, tuple[str, ...]]) -> None:
    """Builds that wait for each other need a bootstrap, which is a fix of their own."""
    while True:
        try:
            TopologicalSorter(waits).prepare()
        except CycleError as cycle:
            for source in cycle.args[1]:
                waits.pop(source, None)
        else:
            return


def roots_of(entries: Sequence[Entry]) -> dict[str, set[str]]:
    """For each waiting build, those at the ends of its chains."""
    waits = {entry.row.source: entry.row.waits_for for entry in entries if entry.row.waits_for}
    roots: dict[str, set[str]] = {}
    for source in TopologicalSorter(waits).static_order():
        if source in waits:
            roots[source] = {root for other in waits[source] for root in roots.get(other, {other})}
    return {source: roots[source] for source in waits}
