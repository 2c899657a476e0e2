"""What the packages of a buildroot hold, and so which of them a name in a log or a source file stands for.

A holder is a package of the buildroot, or a name in a requirement.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from msgspec import Struct

from buildaudit.knowledge import names
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.ecosystems.c import is_toolchain_header
from buildaudit.knowledge.facts import MACROS
from buildaudit.knowledge.libraries import devel_with_header
from buildaudit.knowledge.names import Key, Space
from buildaudit.model.activity import TraceKind

if TYPE_CHECKING:
    from buildaudit.repo.graph import Graph

# Where each kind of trace is looked up, in turn. The best evidence comes first.
SPACES: dict[TraceKind, tuple[Space, ...]] = {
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
_MOST_SHARING_A_FOLDER = 3
_PROGRAM = re.compile(r".*/s?bin/([^/]+)$")
_LIBRARY = re.compile(r".*/(lib[^/]+?)\.(so|a)(\.[\d.]+)?$")
_MODULES = [(kind, re.compile(form)) for kind, each in KNOWN.languages.items() for form in each.files]
_HEADER_ENDINGS = (".h", ".hh", ".hpp", ".hxx")
_SHARED_DATA = re.compile(
    r"/girepository-[\d.]+$"
    r"|^/usr/share/(?:gettext/its|dbus-1/interfaces|mime|glib-2.0/schemas|xml|sgml|fonts)(?:/|$)"
)
_ABOUT_IT = ("/usr/share/doc/", "/usr/share/licenses/")
_SEARCHED = re.compile(r"/usr/include/(?:[\w-]+-linux-\w+/)?")


class Contents(Struct):
    """By a file list where there is one, and else by the name."""

    is_listed: bool = False
    programs: set[str] = set()
    modules: set[tuple[Space, str]] = set()
    libraries: set[str] = set()
    """What a build file may call it: the names of its libraries, its .pc files and its CMake packages."""
    sonames: set[str] = set()
    folders: set[str] = set()
    """Its own, in /usr/share and /usr/include."""
    has_headers: bool = False
    has_library: bool = False
    """To link against."""
    has_data: bool = False
    """For other packages' programs to find."""
    has_services: bool = False
    """For D-Bus to start."""
    registers: bool = False
    """It has entry points, by which a tool may find it as a plug-in."""
    has_cmake: bool = False
    has_m4: bool = False
    has_macros: bool = False
    has_generators: bool = False
    is_empty: bool = False
    """It is known to hold no file but licences and documents."""


class Holders:
    def __init__(self, packages: Iterable[str], requested: Collection[str], graph: "Graph | None") -> None:
        self.requested, self._graph = requested, graph
        self.contents: dict[str, Contents] = defaultdict(Contents)
        self._keys: dict[tuple[Space, str], dict[tuple[Key, str], None]] = defaultdict(dict)
        self._prefixes: dict[tuple[Space, str], list[str]] = defaultdict(list)
        self._headers: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._owners: dict[str, list[str]] = defaultdict(list)
        """Of programs, by the file lists."""
        # Files are matched by their folder, which is a whole name or its first or last word.
        self._by_word: dict[str, list[str]] = defaultdict(list)
        for holder in dict.fromkeys([*packages, *requested]):
            words = holder.lower().split("-")
            for word in {holder.lower(), f"{words[0]}-", f"-{words[-1]}"} if words[1:] else [holder.lower()]:
                self._by_word[word].append(holder)
            if graph:
                self._index_files(holder, graph.files(holder))
            for name in (holder, *(filter(names.is_virtual, graph.provides(holder)) if graph else ())):
                self._index(holder, name)

    def _index(self, holder: str, name: str) -> None:
        held = self.contents[holder]
        held.has_cmake |= name.startswith("cmake(")
        for command in names.commands_of(name):
            self._add("program", command, holder)
            held.programs.update(() if held.is_listed else [command])
        if module := names.module_of(name):
            space, own = module
            for each in (own, *KNOWN.languages[space].other_names.get(own.lower(), ())):
                self._add(space, each, holder)
                held.modules.add((space, each))
        if names.is_devel(name) or holder in self.requested:
            for library in names.libraries_of(name):
                self._add("library", library, holder)
                is_its_own = names.is_devel(name) and (name != holder or not held.is_listed)
                held.libraries.update([library] if is_its_own else ())

    def _index_files(self, holder: str, paths: Collection[str]) -> None:
        held = self.contents[holder]
        # Programs are known without the file lists.
        held.is_listed = bool(self._graph and self._graph.has_file_list(holder))
        held.is_empty = held.is_listed and all(path.startswith(_ABOUT_IT) for path in paths)
        for path in paths:
            folder, _, name = path.rpartition("/")
            if found := _PROGRAM.match(path):
                self._add("program", found[1], holder)
                self._owners[found[1]].append(holder)
                held.programs.add(found[1])
            elif name.endswith(_HEADER_ENDINGS) or "/include/" in path:
                self._headers[name].append((path, holder))
                # A generator keeps its templates in /usr/share.
                held.has_headers |= not path.startswith("/usr/share/")
            elif (found := _LIBRARY.match(path)) and found[3]:
                held.sonames.add(name)
            elif found:
                self._add("library", found[1], holder)
                held.libraries.add(found[1])
                held.has_library = True
            elif "-packages/" in path or "gems/" in path or not folder.startswith("/usr/share/"):
                self._index_modules(holder, path)
            held.has_data = held.has_data or bool(_SHARED_DATA.search(folder))
            held.has_services |= folder.startswith("/usr/share/dbus-1/")
            held.registers |= name == "entry_points.txt"
            held.has_cmake |= name.endswith(".cmake")
            held.has_m4 |= folder == "/usr/share/aclocal"
            held.has_macros |= name.startswith("macros.") and "/rpm" in folder
            held.has_generators |= folder == "/usr/lib/rpm/fileattrs"
            if folder.count("/") <= 3 and (own := re.match(r"/usr/(?:share|include)/([^/]+)", path)):
                held.folders.add(own[1].lower())

    def _index_modules(self, holder: str, path: str) -> None:
        for space, form in _MODULES:
            if found := form.match(path):
                name = found[1].replace("/", KNOWN.languages[space].separator)
                if (space, name) not in self.contents[holder].modules:
                    self._add(space, name, holder)
                    self.contents[holder].modules.add((space, name))

    def _add(self, space: Space, name: str, holder: str) -> None:
        key = names.key_of(space, name.removesuffix("*"))
        self._keys[space, key.base][key, holder] = None
        language = KNOWN.languages.get(space)
        is_family = language.has_submodules if language else space == "library" and names.is_devel(holder)
        if name.endswith("*") or (is_family and len(key.base) >= _SHORTEST_PREFIX):
            self._prefixes[space, key.base].append(holder)

    def of(self, kind: TraceKind, name: str, path: str | None = None) -> tuple[list[str], list[str]]:
        """Those that fit best, and those that fit less well."""
        if kind == "header" and is_toolchain_header((path or "").removeprefix("/usr/include/") or "."):
            return [], []
        best, others = self._of_folder(name, path) if kind == "file" else self._by_names(kind, name)
        if kind in ("command", "program") and (owners := self._owners.get(name)):
            # A name suggests, and a file list knows.
            best = [each for each in best if each in owners or not self.contents[each].is_listed]
            others = [each for each in others if not self.contents[each].is_listed]
        if kind in ("soname", "library", "pkgconfig", "header"):
            others = [each for each in others if not self.contents[each].is_listed or self._has(each, name)]
        owner = self._graph.owner(path) if self._graph and path else None
        return list(dict.fromkeys([*best, *([owner.name] if owner else [])])), others

    def _has(self, holder: str, soname: str) -> bool:
        held = self.contents[holder]
        is_for_linking = held.has_library or held.has_headers or bool(held.libraries)
        return is_for_linking or any(name.startswith(soname) for name in held.sonames)

    def why_traceless(self, holder: str) -> str | None:
        """A name may suggest macros that the file list does not bear out."""
        held, why = self.contents[holder], names.why_traceless(holder)
        has_none = held.is_listed and not (held.has_macros or held.has_generators)
        return None if why == MACROS and has_none and (held.programs or held.modules) else why

    def of_include(self, header: str) -> list[str]:
        """The compiler searches some folders by itself. In any other, only a header of one package counts."""
        places = [
            each
            for each in self._headers.get(header.rpartition("/")[2], ())
            if each[0].endswith(f"/{header}")
        ]
        searched = [holder for path, holder in places if _SEARCHED.fullmatch(path.removesuffix(header))]
        owners = {holder for _, holder in places}
        if found := searched or ([*owners] if len(owners) == 1 and header != "config.h" else []):
            return list(dict.fromkeys(found))
        parts = (header.partition("/")[0], header.rpartition("/")[2])
        known = [*filter(None, [devel_with_header(header)])]
        fitting = [*known, *(each for part in parts for each in self.of("header", part, header)[0])]
        return [
            each
            for each in dict.fromkeys(fitting)
            if each in self.contents and not self.contents[each].is_listed
        ]

    def called(self, space: Space, name: str) -> Iterator[str]:
        key = names.key_of(space, name)
        return (holder for other, holder in self._keys.get((space, key.base), ()) if other == key)

    def _of_folder(self, name: str, path: str | None) -> tuple[list[str], list[str]]:
        """A folder that many packages share, such as Perl's, is evidence for none."""
        folders = name.lower().split("/")
        whole, partly = [*folders, (path or "").lower()], [f"{folders[0]}-", f"-{folders[-1]}"]
        sharing = [self._by_word.get(word, []) for word in (*whole, *partly)]
        if len(sharing[-2]) > _MOST_SHARING_A_FOLDER:
            sharing[0] = sharing[-2] = []
        best, others = (
            [holder for group in groups for holder in group if holder in self.requested]
            for groups in (sharing[:-2], sharing[-2:])
        )
        return best, [holder for holder in others if not names.module_of(holder)]

    def _by_names(self, kind: TraceKind, name: str) -> tuple[list[str], list[str]]:
        for space in SPACES[kind]:
            key = names.key_of(space, name)
            fitting = [entry for entry in self._keys.get((space, key.base), ()) if key.fits(entry[0])]
            # `libcublasLt` belongs with `libcublas`. A configure step's own words are too loose for that.
            is_loose = kind in ("module", "header") or names.is_basic(kind, name)
            everyone = [holder for _, holder in fitting] or ([] if is_loose else self._by_prefix(space, key))
            best = [holder for other, holder in fitting if other == key] or everyone
            if space == "library":
                best = [*filter(names.is_devel, best)] or [*filter(names.is_devel, everyone)] or best
            if best:
                # A virtual name and its package are one thing, however each spells the version.
                best += filter(names.is_virtual, everyone)
                return best, [holder for holder in everyone if holder not in best]
        return [], []

    def _by_prefix(self, space: Space, key: Key) -> list[str]:
        whole = key.base + (key.major or "")
        prefixes = (self._prefixes.get((space, whole[:end])) for end in range(min(len(whole), 80), 1, -1))
        return list(next(filter(None, prefixes), ()))
