"""What a package's name, or a requirement's, says about what it holds."""

import re
from typing import Literal

from buildaudit.audit import knowledge
from buildaudit.knowledge.arches import ISA
from buildaudit.model.record import Record

Space = Literal["program", "library", "python", "perl", "ruby", "crate", "go"]

_DEVEL = re.compile(r"-(?:devel|dev|static|headers)(?:32|-32bit)?(?:-(?!docs?$).*)?$")
_ISA = re.compile(f"{ISA}$")
_RESEMBLANCE = 5
_VERSIONED = re.compile(r"(.*?[a-z+])[-_.]?(\d++)[\d._-]*+")

# The names of a language's modules: pattern, whose group is the module, and example.
MODULES: tuple[tuple[Space, str, str], ...] = (
    ("python", r"python[\d.]*dist\(([^\[)]+).*", "python3dist(requests[socks])"),
    ("python", r"python[\d.]*-(?!devel$|libs$|.*rpm-|unversioned-)(.+?)(?:-devel)?", "python3.12-requests"),
    ("perl", r"perl\((.+)\)", "perl(File::Find)"),
    ("perl", r"perl-(?!devel$|interpreter$|generators$|libs$|.*macros$)(.+?)(?:-perl)?", "perl-File-Find"),
    ("ruby", r"rubygem\((.+)\)", "rubygem(rake)"),
    ("ruby", r"rubygem-(.+)", "rubygem-rake"),
    ("crate", r"crate\(([^/)]+).*", "crate(libc/default)"),
    ("crate", r"rust-([^+]+?)(?:\+.*)?-devel", "rust-libc+default-devel"),
    ("go", r"golang\((.+)\)", "golang(golang.org/x/sys/unix)"),
    ("go", r"golang-(.+)-devel", "golang-x-sys-devel"),
)
_OTHER_MODULES = re.compile(
    r"(?:mvn|npm|ocaml|R|php-composer|php-pear|osgi)\(|(?:ghc|ocaml|nodejs|R|php|erlang|mingw\d+)-"
    r"|lua-(?!devel$)"
)


class Key(Record):
    """A name without the spelling that differs between a package, its library and its pkg-config file."""

    base: str
    major: str | None = None

    def fits(self, other: "Key") -> bool:
        """`glibmm24` holds `glibmm-2.4`, and `libpng` holds `png16`; but `m4` is not `libm`."""
        if self.major is None or other.major is None:
            return self.major == other.major or len(self.base) > 1
        return self.major.startswith(other.major) or other.major.startswith(self.major)


def key_of(space: Space, name: str) -> Key:
    name = name.lower()
    if space == "library":
        name = re.sub(r"^lib(?=.)|\.(?:so(?:\..*)?|h|hpp)$|(?<!\+)\+(?!\+)", "", name)
    elif space == "go":
        name = re.sub(r"^golang\.org/|\.(?:com|org|io|in)\b", "", name)
    versioned = _VERSIONED.fullmatch(name) if space in ("program", "library", "crate") else None
    base, major = versioned.groups() if versioned else (name, None)
    return Key(re.sub(r"[^a-z\d+]", "", base), major)


def without_isa(name: str) -> str:
    return _ISA.sub("", name)


def is_virtual(name: str) -> bool:
    return "(" in name or name.startswith("/")


def is_devel(name: str) -> bool:
    """Whether it is there to compile against."""
    return module_of(name) is None and (
        name.startswith(("pkgconfig(", "cmake(")) or bool(_DEVEL.search(name))
    )


def module_of(name: str) -> tuple[Space, str] | None:
    for space, source, _ in MODULES:
        if found := re.fullmatch(source, name):
            return space, found[1]
    return None


def is_other_module(name: str) -> bool:
    """Of a language whose builds are not followed."""
    return bool(_OTHER_MODULES.match(name))


def plain(name: str) -> str:
    """Without the versions that let several be installed: `gcc-toolset-13-gcc-c++` is a `gcc-c++`."""
    name = re.sub(r"^(?:gcc-toolset|devtoolset|llvm-toolset)-[\d.]+-", "", name)
    name = re.sub(r"^(python\d)\.?\d+", r"\1", name)
    return re.sub(r"-\d[\d.]*(?=-|$)|(?<=^gcc)\d+|(?<=^clang)\d+|(?<=openjdk)\d+", "", name)


def commands_of(name: str) -> list[str]:
    if name.startswith("/"):
        return [name.rpartition("/")[2]] if "bin/" in name else []
    if module := module_of(name):
        space, own = module
        known = knowledge.COMMANDS.get(f"python-{own.lower()}" if space == "python" else name, ())
        return [*known, *([own] if space in ("python", "ruby") else [])]
    if is_virtual(name):
        return []
    known = knowledge.COMMANDS.get(name) or knowledge.COMMANDS.get(plain(name), ())
    if is_devel(name):
        return [*known, f"{stem(name)}-config", f"{stem(name).removeprefix('lib')}-config"]
    return [*known, name, re.sub(r"-(?:bin|tools?|utils|cli|core|compiler)$", "", plain(name))]


def stem(name: str) -> str:
    return _DEVEL.sub("", name)


def libraries_of(name: str) -> list[str]:
    if found := re.fullmatch(r"(?:pkgconfig|cmake)\((.+)\)|/.*/(?:include/([^/]+).*|(lib[^/]+\.so.*))", name):
        return [next(filter(None, found.groups()))]
    if is_virtual(name) or module_of(name):
        return []
    stems = [stem(name), plain(stem(name))]
    for source, replacement, *_ in knowledge.FAMILIES:
        if found := re.fullmatch(source, stems[1]):
            stems.append(found.expand(replacement))
    return [*stems, *known_libraries(name)]


def known_libraries(name: str) -> tuple[str, ...]:
    for spelling in (stem(name), plain(stem(name)), stem(name).rstrip("0123456789.")):
        if spelling in knowledge.LIBRARIES:
            return knowledge.LIBRARIES[spelling]
    return ()


def names_its_library(name: str) -> bool:
    """Whether it surely has a library, whose name is known."""
    return name.startswith("lib") or bool(known_libraries(name))


def resemble(package: str, library: str) -> bool:
    """Whether they share a run of letters, as `qtkeychain-qt6-devel` and `libqt6keychain.so.1` do."""
    ours = "".join(key_of("library", name).base for name in libraries_of(package)[:1])
    theirs = key_of("library", library).base[:80]
    return any(theirs[at : at + _RESEMBLANCE] in ours for at in range(len(theirs) - _RESEMBLANCE + 1))


def why_traceless(name: str) -> str | None:
    for source, why, _ in knowledge.TRACELESS:
        if re.fullmatch(source, name):
            return why
    return None
