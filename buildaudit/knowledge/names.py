"""What a package's name, or a requirement's, says about what it holds."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache, lru_cache

from buildaudit.knowledge.arches import ISA
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.ecosystems.c import is_toolchain_library
from buildaudit.knowledge.ecosystems.general.libraries import FOR_COMPILING
from buildaudit.knowledge.ecosystems.general.system import BASIC_COMMANDS
from buildaudit.knowledge.facts import inverted
from buildaudit.knowledge.libraries import LINKED, OTHER_NAMES
from buildaudit.model.activity import TraceKind
from buildaudit.model.record import Record

Space = TraceKind
"""`program`, `library`, or the kind of a language's traces."""

_DEVEL = re.compile(rf"-(?:{FOR_COMPILING})(?:32|-32bit)?(?:-(?!docs?$).*)?$")
_ROLES = rf"(?:-(?:{FOR_COMPILING}|libs?|common|core|utils|tools|bin|data|compat))+$"
_PREFIXED = rf"(?:{'|'.join(sorted(KNOWN.prefixes))})-(.+)"
_SOURCES = inverted(KNOWN.subpackages)
_ISA = re.compile(f"{ISA}$")
_FOR_ALL_PARTS = ("common", "filesystem")
_PARTS = (*_FOR_ALL_PARTS, "libs", "lib", "data", "core", "base", "bin", "headless", "src")
_FOR_DEVELOPERS = ("-prof", "-sdk", "-test", "-tests", "-macros")
_FOLLOWER = re.compile("|".join(sorted(KNOWN.followers)))
_RESEMBLANCE = 5
_VERSIONED = re.compile(r"(.*?[a-z+])[-_.]?(\d++)[\d._-]*+")
_AROUND_A_LIBRARY = re.compile(r"^lib(?=.)|\.(?:so(?:\..*)?|h|hpp)$|(?<!\+)\+(?!\+)")
_PUNCTUATION = re.compile(r"[^a-z\d+]")
# An audit asks about each name of a buildroot many times.
_remembered = lru_cache(maxsize=4096)


class Key(Record):
    """A name without the spelling that differs between a package, its library and its pkg-config file."""

    base: str
    major: str | None = None

    def fits(self, other: "Key") -> bool:
        """`glibmm24` holds `glibmm-2.4`, and `libpng` holds `png16`; but `m4` is not `libm`."""
        if self.major is None or other.major is None:
            return self.major == other.major or len(self.base) > 1
        return self.major.startswith(other.major) or other.major.startswith(self.major)


@_remembered
def key_of(space: Space, name: str) -> Key:
    name, language = name.lower(), KNOWN.languages.get(space)
    if space == "library":
        name = _AROUND_A_LIBRARY.sub("", name)
    elif language and language.left_out:
        name = re.sub("|".join(language.left_out), "", name)
    versioned = _VERSIONED.fullmatch(name) if language is None or language.has_versions else None
    base, major = versioned.groups() if versioned else (name, None)
    return Key(_PUNCTUATION.sub("", base), major)


def without_isa(name: str) -> str:
    return _ISA.sub("", name)


def is_virtual(name: str) -> bool:
    return "(" in name or name.startswith("/")


def is_soname(name: str) -> bool:
    return bool(re.match(r"[^/(]+\.so(?:[.(]|$)", name))


def is_library(name: str) -> bool:
    """Whether its name says that it holds only what programs load."""
    return (name.startswith("lib") or name.endswith("-libs")) and not has_devel_ending(name)


def is_debug(name: str) -> bool:
    return name.endswith(("-debuginfo", "-debugsource"))


@_remembered
def stem(name: str) -> str:
    """Without `-devel` and its like."""
    return _DEVEL.sub("", name)


def has_devel_ending(name: str) -> bool:
    return stem(name) != name


@_remembered
def is_devel(name: str) -> bool:
    """Whether it is there to compile against, and is no module of a language."""
    return module_of(name) is None and (name.startswith(("pkgconfig(", "cmake(")) or has_devel_ending(name))


def is_for_developers(name: str) -> bool:
    is_compiler = not KNOWN.compilers.isdisjoint(commands_of(name))
    return is_compiler or has_devel_ending(name) or is_debug(name) or name.endswith(_FOR_DEVELOPERS)


def has_entry_point(packages: Iterable[str]) -> bool:
    """Whether the guidelines ask for one of them by name."""
    return any(fnmatchcase(name, glob) for name in packages for glob in KNOWN.entry_points)


def runtime_names(name: str) -> list[str]:
    """What the library of a `-devel` may be called, the likelier first."""
    return [name.replace("-devel", ending, 1) for ending in ("-libs", "") if "-devel" in name]


def parts_of(name: str) -> list[str]:
    """The names of the packages of its own source that it would need, if there are such."""
    parts = [f"{name}-{ending}" for ending in _PARTS]
    if "-devel" in name:
        bare = name.replace("-devel", "", 1)
        parts += [*runtime_names(name), f"lib{bare}", name.replace("-devel", "-headers", 1)]
    start, _, role = name.rpartition("-")
    while start and role not in _FOR_ALL_PARTS:
        parts += [f"{start}-{ending}" for ending in _FOR_ALL_PARTS]
        parts += [] if role in (*_PARTS, "doc") else [start, f"{start}-libs"]
        start = start.rpartition("-")[0]
    return parts


def is_follower(name: str) -> bool:
    return bool(_FOLLOWER.fullmatch(name))


@_remembered
def project_of(name: str) -> str:
    """Without its role and its language: `python3-numpy-devel` gives `numpy`."""
    bare = re.sub(_ROLES, "", name)
    return module[1] if (module := re.fullmatch(_PREFIXED, bare)) else bare


def source_word(name: str) -> str:
    """What the subpackages of one source usually share: `libpng-devel` and `libpng` give `png`."""
    bare = re.sub(_ROLES, "", name)
    # openSUSE ends a library's name with its soname's number.
    source = _SOURCES.get(bare) or _SOURCES.get(bare.rstrip("0123456789"), bare)
    return re.split("[-_]", project_of(source))[0].removeprefix("lib").lower()


@_remembered
def module_of(name: str) -> tuple[Space, str] | None:
    for space, language in KNOWN.languages.items():
        for source in language.names if "(" in name or language.package_word in name else ():
            if found := re.fullmatch(source, name):
                return space, found[1]
    return None


def is_other_module(name: str) -> bool:
    """Of a language whose builds are not followed."""
    return bool(re.match("|".join(KNOWN.unfollowed), name))


@_remembered
def plain(name: str) -> str:
    """Without the versions that let several be installed: `gcc-toolset-13-gcc-c++` is a `gcc-c++`."""
    return re.sub("|".join(KNOWN.versions), "", name)


def commands_of(name: str) -> list[str]:
    return [*_commands_of(name)]


@_remembered
def _commands_of(name: str) -> list[str]:
    if name.startswith("/"):
        return [name.rpartition("/")[2]] if "bin/" in name else []
    if module := module_of(name):
        space, own = module
        known = KNOWN.commands.get(name) or KNOWN.commands.get(f"{space}-{own.lower()}", ())
        return [*known, own] if KNOWN.languages[space].has_commands else [*known]
    if is_virtual(name):
        return []
    known = KNOWN.commands.get(name) or KNOWN.commands.get(plain(name), ())
    if is_devel(name):
        return [*known, f"{stem(name)}-config", f"{stem(name).removeprefix('lib')}-config"]
    return [*known, name, re.sub(r"-(?:bin|tools?|utils|cli|core|compiler)$", "", plain(name))]


def libraries_of(name: str) -> list[str]:
    return [*_libraries_of(name)]


@_remembered
def _libraries_of(name: str) -> list[str]:
    if is_virtual(name):
        found = re.fullmatch(r"(?:pkgconfig|cmake)\((.+)\)|/.*/(?:include/([^/]+).*|(lib[^/]+\.so.*))", name)
        return [next(filter(None, found.groups()))] if found else []
    if module_of(name):
        return []
    stems = [stem(name), bare := plain(stem(name))]
    # Every family's names have a dash. `sub` keeps its parsed replacement, which `expand` does not.
    for family, replacement in _families() if "-" in bare else ():
        if family.match(bare):
            stems.append(family.sub(replacement, bare))
    return [*stems, *known_libraries(name)]


@cache
def _families() -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(rf"\A(?:{source})\Z"), row[0]) for source, row in KNOWN.families.items()]


@_remembered
def identities(name: str) -> tuple[tuple[Space, Key], ...]:
    """What a package and a virtual name that it provides would have in common."""
    held = [("program", each) for each in commands_of(name) if "-config" not in each]
    if module := module_of(name):
        held.insert(0, module)
    elif is_devel(name) or (name.startswith("/") and "bin/" not in name):
        held[:0] = [("library", each) for each in libraries_of(name)]
    return tuple((space, key_of(space, each)) for space, each in held)


@_remembered
def known_libraries(name: str) -> tuple[str, ...]:
    """Those that its name does not spell."""
    for spelling in (stem(name), plain(stem(name)), stem(name).rstrip("0123456789.")):
        linked = (
            each
            for each in LINKED.get(spelling, ())
            if key_of("library", each).base != key_of("library", spelling).base
        )
        if known := (*OTHER_NAMES.get(spelling, ()), *linked):
            return known
    return ()


def names_its_library(name: str) -> bool:
    """Whether it surely has a library, whose name is known."""
    return name.startswith("lib") or bool(known_libraries(name))


def resemble(package: str, library: str) -> bool:
    """Whether they share a run of letters, as `qtkeychain-qt6-devel` and `libqt6keychain.so.1` do."""
    ours = "".join(key_of("library", name).base for name in libraries_of(package)[:1])
    theirs = key_of("library", library).base[:80]
    return any(theirs[at : at + _RESEMBLANCE] in ours for at in range(len(theirs) - _RESEMBLANCE + 1))


def is_named_like(package: str, command: str) -> bool:
    """As `gettext-tools` and `gettextize` are."""
    word = re.split("[-_.]", project_of(package))[0].lower()
    return len(word) >= _RESEMBLANCE - 1 and not is_virtual(package) and command.lower().startswith(word)


def is_basic(kind: TraceKind, name: str, path: str | None = None) -> bool:
    """Whether every buildroot has what the trace is of, or the compiler brings it."""
    if kind == "soname":
        return is_toolchain_library(name)
    is_rpms_own = (path or "").startswith("/usr/lib/rpm/") or name in KNOWN.generators.values()
    return kind in ("command", "program") and (is_rpms_own or name in BASIC_COMMANDS)


@_remembered
def why_traceless(name: str) -> str | None:
    return next((each.why for each in KNOWN.traceless if re.fullmatch(each.pattern, name)), None)
