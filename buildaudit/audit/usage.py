"""From the traces in a log to the packages that they are traces of."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from buildaudit.knowledge import names
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.ecosystems.c import is_toolchain_library
from buildaudit.knowledge.ecosystems.general.system import BASIC_COMMANDS
from buildaudit.knowledge.names import Key, Space
from buildaudit.model.activity import Probe, Trace, TraceKind
from buildaudit.model.build import Build

if TYPE_CHECKING:
    from buildaudit.repo.graph import Graph

# Where each kind of trace is looked up, in turn. The best evidence comes first.
_SPACES: dict[TraceKind, tuple[Space, ...]] = {
    "soname": ("library",),
    "command": ("program",),
    "library": ("library",),
    "pkgconfig": ("library",),
    "header": ("library",),
    **{kind: (kind,) for kind in KNOWN.languages},
    "program": ("program",),
    "module": (
        "library",
        "program",
        *(kind for kind, each in KNOWN.languages.items() if each.found_by_configure),
    ),
    "file": (),
}
_SHORTEST_PREFIX = 4
_FILES: tuple[tuple[Space, re.Pattern[str]], ...] = (
    ("program", re.compile(r"(?:/usr)?/s?bin/([^/]+)$")),
    ("library", re.compile(r".*/(lib[^/]+)\.(?:so|a)$")),
    *((kind, re.compile(form)) for kind, language in KNOWN.languages.items() for form in language.files),
)
_KNOWN_COMMANDS = {*KNOWN.commands, *(name for row in KNOWN.commands.values() for name in row)}
_BASIC_COMMANDS = {*BASIC_COMMANDS, *KNOWN.generators.values()}
_VARIABLE_ENDING = re.compile(r"_(?:LIBRARY|LIBRARIES|LIBS?|INCLUDE_DIRS?|EXECUTABLE|DIR)$")


class Usage:
    """A holder is a package of the buildroot, or a name in a requirement."""

    def __init__(
        self,
        build: Build,
        packages: Iterable[str],
        requested: Collection[str],
        graph: "Graph | None" = None,
        *,
        with_files: bool = False,
    ) -> None:
        self.uses: dict[str, list[Trace]] = defaultdict(list)
        """Best first."""
        self.doubts: dict[str, Trace] = {}
        """Traces that may be of this holder, though another fits better or it is only named."""
        self.not_found: dict[str, Probe] = {}
        self.unclaimed: dict[TraceKind, list[Trace]] = defaultdict(list)
        self.listed: set[str] = set()
        """The packages whose files are known."""
        self._requested = requested
        # Files are matched by their folder, which is a whole name or its first or last word.
        self._by_word: dict[str, list[str]] = defaultdict(list)
        for name in requested:
            words = name.lower().split("-")
            for word in {name.lower(), f"{words[0]}-", f"-{words[-1]}"} if words[1:] else [name.lower()]:
                self._by_word[word].append(name)
        self._devel = [name for name in requested if names.is_devel(name)]
        self._graph = graph if with_files else None
        self._keys: dict[tuple[Space, str], list[tuple[Key, str]]] = defaultdict(list)
        self._prefixes: dict[tuple[Space, str], list[str]] = defaultdict(list)
        for holder in dict.fromkeys([*packages, *requested]):
            for name in (holder, *(filter(names.is_virtual, graph.provides(holder)) if graph else ())):
                self._index(holder, name)
            if self._graph:
                self._index_files(holder, self._graph.files(holder))
        order = list(_SPACES)
        known = (trace for trace in build.activity.traces if trace.kind in _SPACES)
        for trace in sorted(known, key=lambda trace: order.index(trace.kind)):
            self._attribute(trace)
        for trace in build.activity.traces:
            if trace.kind == "mention":
                self.doubts.setdefault(trace.name, trace)
        for probe in build.activity.probes:
            for holder in () if probe.found else self._sought(probe):
                self.not_found.setdefault(holder, probe)

    def _index(self, holder: str, name: str) -> None:
        for command in names.commands_of(name):
            self._add("program", command, holder)
        if module := names.module_of(name):
            self._add(*module, holder)
        if names.is_devel(name) or holder in self._requested:
            for library in names.libraries_of(name):
                self._add("library", library, holder)

    def _index_files(self, holder: str, paths: Iterable[str]) -> None:
        for path in paths:
            # Programs are known without the file lists.
            if "bin/" not in path and not path.startswith("/etc/"):
                self.listed.add(holder)
            for space, form in _FILES:
                if found := form.match(path):
                    self._add(space, found[1], holder)

    def _add(self, space: Space, name: str, holder: str) -> None:
        key = names.key_of(space, name.removesuffix("*"))
        self._keys[space, key.base].append((key, holder))
        language = KNOWN.languages.get(space)
        is_family = language.has_submodules if language else space == "library" and names.is_devel(holder)
        if name.endswith("*") or (is_family and len(key.base) >= _SHORTEST_PREFIX):
            self._prefixes[space, key.base].append(holder)

    def _attribute(self, trace: Trace) -> None:
        best, others = self._holders(trace)
        owner = self._graph.owner(trace.path) if self._graph and trace.path else None
        for holder in dict.fromkeys([*best, *([owner.name] if owner else [])]):
            self.uses[holder].append(trace)
        for holder in others:
            self.doubts.setdefault(holder, trace)
        if best or owner or _is_basic(trace) or _has_known_home(trace):
            return
        alike = self._alike(trace) if trace.kind in ("soname", "pkgconfig") else []
        for holder in alike:
            self.doubts.setdefault(holder, trace)
        if not alike:
            self.unclaimed[trace.kind].append(trace)

    def _alike(self, trace: Trace) -> list[str]:
        """A package that accounts for nothing else, and has a like name, is the likely home of a library."""
        return [name for name in self._devel if name not in self.uses and names.resemble(name, trace.name)]

    def _holders(self, trace: Trace) -> tuple[list[str], list[str]]:
        """Those that fit best, and those that fit less well."""
        if trace.kind == "file":
            folders = trace.name.lower().split("/")
            whole, partly = [*folders, (trace.path or "").lower()], [f"{folders[0]}-", f"-{folders[-1]}"]
            best, others = (
                [name for word in words for name in self._by_word.get(word, ())] for words in (whole, partly)
            )
            return best, others
        for space in _SPACES[trace.kind]:
            key = names.key_of(space, trace.name)
            fitting = [entry for entry in self._keys.get((space, key.base), ()) if key.fits(entry[0])]
            everyone = [holder for _, holder in fitting] or self._by_prefix(space, key, trace)
            best = [holder for other, holder in fitting if other == key] or everyone
            if space == "library":
                best = [*filter(names.is_devel, best)] or [*filter(names.is_devel, everyone)] or best
            if best:
                # A virtual name and its package are one thing, however each spells the version.
                best += filter(names.is_virtual, everyone)
                return best, [holder for holder in everyone if holder not in best]
        return [], []

    def _by_prefix(self, space: Space, key: Key, trace: Trace) -> list[str]:
        """`libcublasLt` belongs with `libcublas`. A configure step's own words are too loose for that."""
        if trace.kind in ("module", "header") or _is_basic(trace):
            return []
        whole = key.base + (key.major or "")
        prefixes = (self._prefixes.get((space, whole[:end])) for end in range(min(len(whole), 80), 1, -1))
        return list(next(filter(None, prefixes), ()))

    def _sought(self, probe: Probe) -> Iterator[str]:
        words = probe.name.split() or [""]
        if len(words) > 1 and not words[-1].startswith("-l"):
            return
        name = _VARIABLE_ENDING.sub("", words[-1].removeprefix("-l"))
        for space in ("library", "program"):
            key = names.key_of(space, name)
            yield from (holder for other, holder in self._keys.get((space, key.base), ()) if other == key)


def _has_known_home(trace: Trace) -> bool:
    """Its package is not among those at hand, as in a build.log alone, but it is no other one's."""
    return trace.kind in ("command", "program") and trace.name.rpartition("-linux-gnu-")[2] in _KNOWN_COMMANDS


def _is_basic(trace: Trace) -> bool:
    if trace.kind == "soname":
        return is_toolchain_library(trace.name)
    is_rpms_own = (trace.path or "").startswith("/usr/lib/rpm/")
    return trace.kind in ("command", "program") and (is_rpms_own or trace.name in _BASIC_COMMANDS)
