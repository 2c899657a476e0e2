"""What autoconf, CMake and Meson looked for, and the options that they ignored."""

from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.log.activity.scan import Reader, Scan, compiled
from buildaudit.log.transcript import decoded
from buildaudit.model.activity import Incident, TraceKind

_CHECKING = (
    r"checking (?:for (?P<name>(?:(?!checking )[^\n]){1,120}?)|(?P<header>\S+) usability) ?\.\.\.\s+"
    r"(?:\(cached\) )?(?!checking )(?P<value>not found|none required|\S+)"
)
_NEGATIVE = frozenset({"no", "no,", "No", "none", "not", "not found", "false", "missing", "unsupported", ":"})
_CMAKE_FALSE = frozenset({"FALSE", "OFF", "NO"})
# What a project finds in its own tree is no package's.
_OWN = r"(?:(?!-- )[^\n]){0,80}?(?:/BUILD/|\b(?i:bundled|vendored|third.?party)\b)"
_OWN_IN_MESON = r"\(\S*/BUILD/|\S+ \(overridden\)"
_POSITIVE = frozenset({"yes", "found", "ok"})
_KEYWORDS = frozenset({"inline", "restrict", "typeof"})
_SYSTEM = ("/usr/", "/bin/", "/sbin/", "/opt/")
_FILLER = frozenset({"library", "libraries", "header", "headers", "module", "version", "support", "package"})

_FOUND = r"-- Found (?P<name>[\w+.-]+)(?:(?:=|: | )(?!-- )(?P<value>[^\s,]+))?"
_FOUND_BY_PKG_CONFIG = r"--\s+Found (?P<name>[\w+.-]+), version ?(?P<value>\d\S*)?"
_NOT_FOUND = r"-- Could NOT find (?P<name>[\w+-]+)"
_NO_MODULE = (
    r"--\s+(?:No package|Package) '(?P<name>[^'\s]+)'(?:, required by 'virtual:world',| not)? ?(?:not )?found"
)
_LOOKING = r"-- Looking for (?P<name>(?:(?! -)[^\n]){1,120}) - (?P<value>found|not found)"
_SUMMARY = r"-- The following \w+ packages have (not )?been found:((?>(?!-- |CMake [A-Z])[\s\S])*+)"
_BEFORE_STATE = r"(?<!\S)--[ \t]++([A-Za-z][A-Za-z\d]*+_\w++)[ \t.:=]*+\Z"
_COMPILER = r"-- The (?P<name>\w+) compiler identification is (?P<value>\w+(?: \d[\d.]*)?)"
_COMPILERS = {
    ("C", "GNU"): "gcc",
    ("CXX", "GNU"): "g++",
    ("Fortran", "GNU"): "gfortran",
    ("C", "Clang"): "clang",
    ("CXX", "Clang"): "clang++",
    ("CUDA", "NVIDIA"): "nvcc",
}

_MESON = (
    r"(?P<what>\S+) (?P<name>[^\s:]+)(?: \([^()\n]*\))?(?: for (?:host|build) machine)?(?: found)? ?: "
    r"(?P<answer>YES|NO)\b(?: (?P<value>\d\S*|\(/[^\s)]+))?"
)
_MESON_KINDS: dict[str, TraceKind] = {
    "dependency ": "pkgconfig",
    "Dependency ": "pkgconfig",
    "Program ": "program",
    "Library ": "library",
    "Has header ": "header",
    "Check usable header ": "header",
}

_IGNORED = {
    "Manually-specified variables were not used": (
        "cmake",
        r"[^:]{0,100}:((?>\s++(?!CMake )[A-Za-z_][\w.-]*+(?!\S))++)",
    ),
    "WARNING: unrecognized options: ": ("configure", r"[^-]{0,100}((?>--[\w+.-]+(?:, )?)++)"),
}


def rules() -> dict[str, Reader]:
    return {
        "checking ": _autoconf,
        "-- Found ": _cmake_found,
        "--   Found ": _cmake_found,
        **dict.fromkeys(
            ("-- Could NOT find ", "-- No package '", "--   No package '", "-- Package '", "--   Package '"),
            _cmake_not_found,
        ),
        "-- Looking for ": _cmake_looking,
        "-- The ": _cmake_compiler,
        "-- The following ": _cmake_summary,
        **dict.fromkeys((" ON", " OFF"), _cmake_option),
        **dict.fromkeys(_MESON_KINDS, _meson),
        **dict.fromkeys(_IGNORED, _ignored),
    }


def _trace(scan: Scan, kind: TraceKind, name: str, start: int, end: int) -> None:
    if kind == "header":
        # Either the folder or the file may carry the package's name.
        for part in (name.partition("/")[0], name.rpartition("/")[2]):
            scan.trace(kind, part, start, end, f"/usr/include/{name}")
    else:
        scan.trace(kind, name.rpartition("/")[2], start, end)


def _autoconf(scan: Scan, marker: str, at: int) -> int | None:
    found = scan.match(_CHECKING, at)
    if not found:
        return None
    name, value = decoded(found["name"] or found["header"]), decoded(found["value"])
    success = value not in _NEGATIVE
    scan.probe("configure", name, success, value if success else None, at, found.end())
    if not success:
        return found.end()
    for kind, what in _found_by_autoconf(name.split(), value):
        _trace(scan, kind, what, at, found.end())
    # The rule for paths reads the value.
    return found.start("value") - 1


def _found_by_autoconf(words: list[str], value: str) -> list[tuple[TraceKind, str]]:
    if not words:
        return []
    if words[-1].startswith("-l"):
        return [("library", words[-1][2:])]
    if words[0].endswith((".h", ".hpp")):
        return [("header", words[0])]
    for kind, language in KNOWN.languages.items():
        if language.is_checked and language.is_checked(words):
            return [(kind, words[-1])]
    program = value.rpartition("/")[2]
    if words[0] in _KEYWORDS:
        return []
    if program == words[0].strip("'") or (len(words) == 1 and value.startswith(_SYSTEM) and "bin/" in value):
        return [("program", program)]
    if value in _POSITIVE or value[0].isdigit():
        names = [word for word in words if word[0].isalpha() and word not in _FILLER]
        # A list of modules has versions between its names; anything else of many words is a sentence.
        if len(names) == 1 or ">=" in words:
            return [("module", name) for name in names]
    return []


def _cmake_found(scan: Scan, marker: str, at: int) -> int | None:
    by_pkg_config = scan.match(_FOUND_BY_PKG_CONFIG, at)
    found = by_pkg_config or scan.match(_FOUND, at)
    if not found:
        return None
    name, value = decoded(found["name"]), decoded(found["value"] or b"") or None
    success = not (value or "").endswith("NOTFOUND") and value not in _CMAKE_FALSE
    scan.probe("cmake", name, success, value if success else None, at, found.end())
    # `Found X=Y` is a project printing a variable, whose name is no package's.
    if success and not scan.match("=|" + _OWN, found.end("name")):
        scan.trace("pkgconfig" if by_pkg_config else "module", name, at, found.end())
    return None


def _cmake_not_found(scan: Scan, marker: str, at: int) -> int | None:
    found = scan.match(_NOT_FOUND if "NOT" in marker else _NO_MODULE, at)
    if not found:
        return None
    scan.probe("cmake", decoded(found["name"]), False, None, at, found.end())
    return found.end()


def _cmake_looking(scan: Scan, marker: str, at: int) -> int | None:
    found = scan.match(_LOOKING, at)
    if not found:
        return None
    name, success = decoded(found["name"]), found["value"] == b"found"
    scan.probe("cmake", name, success, None, at, found.end())
    last = name.rpartition(" ")[2]
    if success and last.endswith((".h", ".hpp")):
        _trace(scan, "header", last, at, found.end())
    elif success and " in " in name and "/" not in last:
        scan.trace("library", last, at, found.end())
    return None if success else found.end()


def _cmake_compiler(scan: Scan, marker: str, at: int) -> None:
    if found := scan.match(_COMPILER, at):
        language, value = decoded(found["name"]), decoded(found["value"])
        # No mere probe: CMake stops without the compiler.
        if program := _COMPILERS.get((language, value.split()[0])):
            scan.trace("command", program, at, found.end())
        scan.probe("cmake", f"{language} compiler", value != "unknown", value, at, found.end())


def _cmake_summary(scan: Scan, marker: str, at: int) -> None:
    """The only trace of a package that CMake finds through its own config file."""
    # It ends at the next message, so the time is linear without a reach.
    if summary := scan.match(_SUMMARY, at, reach=scan.span.end):
        for item in scan.log.finditer(compiled(r"\s\* ([\w+.-]+)"), *summary.span(2)):
            name, start = decoded(item[1]), item.start() + 1
            scan.probe("cmake", name, not summary[1], None, start, item.end())
            if not summary[1]:
                scan.trace("module", name, start, item.end())


def _cmake_option(scan: Scan, marker: str, at: int) -> None:
    """A row of the summary that many projects print, such as `-- USE_X : OFF`."""
    if scan.match(r"(?!\S)", at + len(marker)):
        found = scan.log.search(compiled(_BEFORE_STATE), max(scan.span.start, at - 150), at)
        if found and scan.has_room("probes", len(scan.reported_options)):
            name = decoded(found[1])
            # A spec may configure several variants, and needs what any of them wants.
            if scan.reported_options.get(name) != "ON":
                scan.reported_options[name] = marker.strip()


def _meson(scan: Scan, marker: str, at: int) -> int | None:
    last_word = at + marker.rstrip().rfind(" ") + 1
    found = scan.match(_MESON, last_word)
    if not found:
        return None
    name, success = decoded(found["name"]).strip('"'), found["answer"] == b"YES"
    value = decoded(found["value"] or b"").lstrip("(") or None
    scan.probe("meson", name, success, value, at, found.end())
    if not success:
        return found.end()
    if not scan.match(_OWN_IN_MESON, found.end("answer") + 1):
        _trace(scan, _MESON_KINDS[marker], name, at, found.end())
    return None


def _ignored(scan: Scan, marker: str, at: int) -> None:
    tool, source = _IGNORED[marker]
    # No list can hold the colon of the next, so the time is linear without a reach.
    if found := scan.match(source, at, reach=scan.span.end):
        scan.ignored_options.update(dict.fromkeys(decoded(found[1]).replace(",", " ").split()))
        scan.incident(Incident("ignored-options", tool, scan.span.name, scan.evidence(at, found.end())))
