"""CMake's files. It finds much without a word, so the branches are followed by the build's options."""

import posixpath
import re
from collections.abc import Iterator

from buildaudit.knowledge.switches import truth_of
from buildaudit.model.activity import TraceKind
from buildaudit.sources import shell
from buildaudit.sources.reading import Certainty
from buildaudit.sources.scan import MAYBE, PROBED, SURE, Branch, Scan, blanked, within
from buildaudit.sources.tree import ancestors, shallowest

_LISTS = "CMakeLists.txt"
_QUOTED = r'"(?>[^"\\]++|\\.)*+"?'
_COMMENT = re.compile(rf"{_QUOTED}|(#\[(=*)\[.*?(?:\]\2\]|\Z)|#[^\n]*)", re.S)
_TOKEN = re.compile(rf'{_QUOTED}|[()]|[^\s()"]+', re.S)
_PART_FOUND = re.compile(
    r"(?<![\w])([A-Za-z\d]++)(?:::|_(?=[A-Za-z\d]++_(?:FOUND|LIB|INCLUDE)))([A-Za-z\d]++)"
)
_PLATFORM = {
    **dict.fromkeys(("UNIX", "LINUX"), True),
    **dict.fromkeys(("WIN32", "MSVC", "MINGW", "CYGWIN", "APPLE", "IOS", "ANDROID", "EMSCRIPTEN"), False),
}
_FINDERS: dict[str, TraceKind] = {
    "find_library": "library",
    "find_program": "program",
    "find_path": "include",
    "find_file": "include",
}
_KEYWORDS = (
    "REQUIRED",
    "QUIET",
    "COMPONENTS",
    "OPTIONAL_COMPONENTS",
    "CONFIG",
    "MODULE",
    "NO_MODULE",
    "EXACT",
)
_PROSE = ("message", "option", "project", "set_package_properties", "add_feature_info", "mark_as_advanced")


def start(scan: Scan) -> None:
    if not scan.ran.intersection(("cmake", "cmake3")):
        return
    tree = scan.tree
    given = [
        f"{folder}/{_LISTS}"
        for call in scan.calls
        if call.program.startswith("cmake")
        and not {"--build", "--install", "-E"}.intersection(call.arguments)
        for word in call.arguments
        if (folder := tree.resolve(call.folder, word.removeprefix("-S") or "-")) and word[:2] != "-B"
    ]
    reader = _Project(scan).read
    if roots := [path for path in given if path in tree.files]:
        scan.follow(roots, SURE, reader)
    else:
        tops = [path for path in tree.named(_LISTS) if not _has_parent(scan, path)]
        scan.follow(shallowest(tops), MAYBE, reader)


def _has_parent(scan: Scan, path: str) -> bool:
    above = list(ancestors(posixpath.dirname(path)))[1:]
    return any(f"{folder}/{_LISTS}" in scan.tree.files for folder in above)


def _commands(text: str) -> Iterator[tuple[str, list[str], int]]:
    name, at, depth = "", 0, 0
    arguments: list[str] = []
    for token in _TOKEN.finditer(blanked(_COMMENT, text)):
        depth += (token[0] == "(") - (token[0] == ")" and depth > 0)
        if depth == 0 and token[0] == ")":
            yield name, arguments[1:], at
        elif depth == 0:
            name, at, arguments = token[0].lower(), token.start(), []
        else:
            arguments.append(token[0].strip('"'))


def _results_of_finders(scan: Scan, sought: set[str], arguments: list[str], at: int) -> None:
    """One of CMake's own modules may look for many libraries, and open none: `X11_Xrandr_FOUND`."""
    found = (pair for each in arguments for pair in _PART_FOUND.findall(each))
    names = [part.lower() for package, part in found if package.lower() in sought]
    scan.mention("lookups", names, at)
    scan.mention("checks", names, at)
    # CMake stops at a variable that was not found, even in a target that is never built.
    scan.mention(
        "conditions", re.findall(r"\$\{([a-z\d]+)_(?:librar|include)", " ".join(arguments).lower()), at
    )


class _Project:
    def __init__(self, scan: Scan) -> None:
        activity = scan.build.activity
        texts = "\n".join(map(scan.tree.text, scan.tree.with_ending(_LISTS, ".cmake")))
        changed = {*re.findall(r"(?i)\b(?:set|cmake_dependent_option)\s*\(\s*(\w+)", texts)}
        defaults = re.findall(r'(?i)\boption\s*\(\s*(\w+)\s+"[^"]{0,500}"\s*(\w*)\s*\)', texts)
        # A bundled project may have an option of the same name.
        usual = {name: value or "OFF" for name, value in defaults}
        changed |= {
            name for name, value in defaults if usual[name] != (value or "OFF")
        } - activity.options.keys()
        given = usual | activity.options
        values = {name: value for name, value in given.items() if name not in changed}
        # Of a build that configures several variants, the last one's options say too little.
        is_once = sum(call.program == "cmake" and "-D" in "".join(call.arguments) for call in scan.calls) <= 1
        self._values = {name: truth_of(value) for name, value in values.items() if is_once} | _PLATFORM
        self._sought = {name.lower() for name in re.findall(r"(?i)find_\w+\s*\(\s*(\w+)", texts)}
        self._announced = {probe.name.lower() for probe in activity.probes}
        self._stops = [
            each.lower()
            for each in re.findall(
                r"(?i)if\s*\(.*\n.*(?:FATAL|SEND)_ERROR.*|set_package_properties[^)]{0,500}REQUIRED", texts
            )
        ]

    def read(self, scan: Scan, text: str) -> None:
        branches: list[tuple[Branch, Branch]] = [(SURE, None)]
        for name, arguments, at in _commands(text):
            if name in ("if", "elseif"):
                scan.mention("conditions", re.split(r"[^a-z\d]+", " ".join(arguments).lower()), at)
            if branches[-1][0] is not None:
                _results_of_finders(scan, self._sought, arguments, at)
            if name in ("if", "function", "macro", "foreach", "while"):
                branches.append(self._branches(branches[-1][0], arguments if name == "if" else []))
            elif name in ("elseif", "else") and branches[1:]:
                rest = branches[-1][1]
                branches[-1] = self._branches(rest, arguments) if name == "elseif" else (rest, None)
            elif name.startswith("end") and branches[1:] and name != "endblock":
                branches.pop()
            elif name == "return" and branches[-1][0] is not None:
                branches = [(within(own, MAYBE), rest) for own, rest in branches]
            elif (certainty := branches[-1][0]) is not None and arguments and name not in _PROSE:
                self._command(scan, name, arguments, at, certainty)

    def _branches(self, outer: Branch, condition: list[str]) -> tuple[Branch, Branch]:
        holds = self._holds(" ".join(condition))
        if outer is None or holds is not None:
            return (outer, None) if holds else (None, outer)
        return max(outer, MAYBE), max(outer, MAYBE)

    def _holds(self, condition: str) -> bool | None:
        if "(" in condition:
            return None
        for operator, decisive in ((" OR ", True), (" AND ", False)):
            if operator in condition:
                parts = {self._holds(part) for part in condition.split(operator)}
                return decisive if decisive in parts else None if None in parts else not decisive
        holds = self._values.get(condition.removeprefix("NOT ").strip("${}"))
        return holds if holds is None or not condition.startswith("NOT ") else not holds

    def _command(self, scan: Scan, command: str, arguments: list[str], at: int, certainty: Certainty) -> None:
        tree, first = scan.tree, arguments[0]
        if command == "add_subdirectory":
            exact = posixpath.normpath(f"{scan.folder}/{first}/{_LISTS}")
            like = tree.ending_in(re.sub(r"^.*\}/?", "", f"{first}/{_LISTS}"))
            scan.follow(
                *(([exact], certainty) if exact in tree.files else (like, max(certainty, MAYBE))), self.read
            )
        elif command == "include":
            name = first.rpartition("/")[2]
            own = (
                tree.with_ending(".cmake") if "$" in name else tree.named(name) + tree.named(f"{name}.cmake")
            )
            scan.follow(own, max(certainty, MAYBE) if own[1:] else certainty, self.read)
            scan.mention("lookups", [name.removeprefix("Find").lower()], at)
        elif command in ("find_package", "find_dependency"):
            scan.follow(tree.named(f"Find{first}.cmake"), max(certainty, MAYBE), self.read)
            parts = [
                each for each in arguments[1:] if each not in _KEYWORDS and "VERSION" not in each.upper()
            ]
            scan.reading.computes_packages |= "$" in first + "".join(parts)
            components = [first + each for each in parts if each[:1].isalpha()]
            self._ask(scan, "module", [first, *components], arguments, at, certainty)
            _results_of_finders(scan, self._sought, [f"{first}::{each}" for each in parts], at)
        elif command in ("pkg_check_modules", "pkg_search_module"):
            names = [
                re.split("[<>=]", each)[0] for each in arguments[1:] if not re.fullmatch("[A-Z_]{5,}", each)
            ]
            self._ask(scan, "pkgconfig", names, arguments, at, certainty)
        elif command in _FINDERS:
            names = [each for each in arguments[1:] if not re.fullmatch("[A-Z_]{3,}", each)]
            self._ask(scan, _FINDERS[command], names, arguments, at, certainty)
            scan.mention("checks", shell.lookup_words(" ".join(names)), at)
        else:
            code = " ".join(arguments)
            for header in re.findall(r"[\w./+-]+\.h(?:pp)?\b", code if command.startswith("check_") else ""):
                scan.use("include", header, at, "tries", MAYBE)
            shell.mention(scan, code, at)
            # A variable, or a function of the project's, may hand any word on to a finder.
            scan.mention("lookups", shell.lookup_words(code), at)
            scan.follow((path for each in arguments for path in self._scripts(scan, each)), MAYBE, self.read)

    @staticmethod
    def _scripts(scan: Scan, argument: str) -> list[str]:
        return scan.tree.named(argument.rpartition("/")[2]) if ".cmake" in argument else []

    def _ask(
        self, scan: Scan, kind: TraceKind, names: list[str], arguments: list[str], at: int, reach: Certainty
    ) -> None:
        is_required = "REQUIRED" in arguments
        may_stop = any(arguments[0].lower() in each for each in self._stops)
        for name in names:
            # What a package that was found without a word then decides is not known.
            is_plain = kind == "module" and name.lower() in self._announced
            certainty = PROBED if is_plain and not (is_required or may_stop) else MAYBE
            if is_required and (name.lower() in scan.found or (reach == SURE and kind == "module")):
                certainty = SURE
            scan.use(kind, name, at, "requires" if is_required else "looks for", certainty)
