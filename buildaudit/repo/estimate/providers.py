"""Which package of a buildroot probably meets a requirement of a built RPM."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from buildaudit.knowledge import names
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.model.package import Package

_SHORTEST_PREFIX = len("lib") + 4
_WITHOUT_LIBRARIES = ("-filesystem", "-common", "-data", "-doc", "-fonts", "-macros")

_Index = dict[tuple[names.Space, str], list[tuple[names.Key, str]]]


class Providers:
    def __init__(self, packages: Iterable[Package]) -> None:
        self._packages = {package.name: package for package in packages}

    def of(self, name: str) -> str | None:
        for candidate in (name, *KNOWN.providers.get(name, ())):
            if candidate in self._packages:
                return candidate
        if names.is_soname(name):
            return self._of_library(name.partition(".so")[0])
        for space, key in names.identities(name) if names.is_virtual(name) else ():
            if fitting := _fitting(self._others, space, key):
                return min(fitting, key=_shortest)
        return None

    def _of_library(self, library: str) -> str | None:
        # `libcublasLt` lies with `libcublas`.
        for end in range(min(len(library), 80), min(len(library), _SHORTEST_PREFIX) - 1, -1):
            wanted = names.key_of("library", library[:end])
            if fitting := _fitting(self._libraries, "library", wanted):
                best = min(fitting, key=lambda name: (not name.endswith("-libs"), *_shortest(name)))
                return f"{best}-libs" if f"{best}-libs" in self._packages else best
        return None

    @cached_property
    def _libraries(self) -> _Index:
        spellings = {name: name for name in self._packages if _may_hold_libraries(name)}
        for devel in filter(names.has_devel_ending, self._packages):
            for part in [part for part in names.runtime_names(devel) if part in self._packages][:1]:
                spellings[devel] = part
        index: _Index = defaultdict(list)
        for spelling, holder in spellings.items():
            for key in {names.key_of("library", each) for each in names.libraries_of(spelling)}:
                index["library", key.base].append((key, holder))
        return index

    @cached_property
    def _others(self) -> _Index:
        index: _Index = defaultdict(list)
        for name in self._packages:
            for space, key in names.identities(name):
                index[space, key.base].append((key, name))
        return index


def _may_hold_libraries(name: str) -> bool:
    return not (name.endswith(_WITHOUT_LIBRARIES) or names.has_devel_ending(name))


def _fitting(index: _Index, space: names.Space, key: names.Key) -> list[str]:
    fitting = [(other, name) for other, name in index.get((space, key.base), ()) if key.fits(other)]
    return [name for other, name in fitting if other == key and key.major] or [name for _, name in fitting]


def _shortest(name: str) -> tuple[int, str]:
    return len(name), name
