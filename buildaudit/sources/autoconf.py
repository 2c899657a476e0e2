"""configure.ac and its macros. configure prints each probe, so the log tells which of them were reached."""

import re

from buildaudit.model.activity import TraceKind
from buildaudit.sources import shell
from buildaudit.sources.reading import Certainty
from buildaudit.sources.scan import MAYBE, PROBED, SURE, Scan, arguments_at, blanked

_COMMENT = re.compile(r"(?<!\S)((?:#(?!\s*include)|dnl\b)[^\n]*)")
_PROSE = re.compile(
    r"\b(?:AC?S?_HELP_STRING|AC_MSG_\w+|AC_DEFINE\w*|AC_INIT|AC_CONFIG_(?!COMMANDS)\w+|AH_\w+)\("
)
# The kind of what is looked for, the argument that names it, and the first that is an action.
_PROBES: dict[str, tuple[TraceKind, int, int]] = {
    "PKG_CHECK_MODULES": ("pkgconfig", 1, 2),
    "AC_CHECK_LIB": ("library", 0, 2),
    "AC_SEARCH_LIBS": ("library", 1, 2),
    **dict.fromkeys(("AC_CHECK_HEADER", "AC_CHECK_HEADERS"), ("include", 0, 1)),
    **{
        f"AC_{how}_{what}": ("program", 1, 9)
        for how in ("CHECK", "PATH")
        for what in ("PROG", "PROGS", "TOOL")
    },
}
_PROBE = re.compile(rf"\b({'|'.join(_PROBES)})\(")
_OPTION = re.compile(r"\b(AC_ARG_\w+\(\[?[\w-]+)")
_ERROR = re.compile(r"AC_MSG_(?:ERROR|FAILURE)|AC_ERROR|\bexit\b")
_MACRO = re.compile(r"(?:^|[\[;])[ \t]*([A-Z][A-Z0-9]*_\w+)(?=\(|[ \t]*$)|\b((?:AX|LT)_[A-Z]\w+)\]", re.M)
# In the middle of a line such a word may be a variable as well.
_ANY_MACRO = re.compile(r"(?<![\w$])AX_[A-Z]\w+")
_DEFINITION = re.compile(r"(?:A[CU]_DEFUN\w*|AU_ALIAS|m4_def\w+)\(\[?(\w+)")
_OWN_MACROS = re.compile(
    r"A[CHSU]_(?!PROG_(?:LIB|INTL)TOOL).*|AM_(?:INIT_AUTOMAKE|CONDITIONAL|COND_IF|CONFIG_HEADER|MAINTAINER_MODE"
    r"|SILENT_RULES|MISSING_PROG|SUBST_NOTMAKE|EXTRA_RECURSIVE_TARGETS|PATH_PYTHON|PROG_(?!LIBTOOL)\w+)"
)
_REGENERATORS = ("autoreconf", "aclocal", "automake", "autoconf")
_LINES_AFTER = 8


def start(scan: Scan) -> None:
    tree = scan.tree
    regenerates = not scan.ran.isdisjoint(_REGENERATORS) or any(
        re.search("autogen|bootstrap|buildconf", trace.name)
        for trace in scan.build.activity.traces
        if trace.kind == "hidden"
    )
    if not (regenerates or _is_announced(scan) or any(call.program == "configure" for call in scan.calls)):
        return
    scan.follow([*tree.named("configure.ac"), *tree.named("configure.in")], SURE, read)
    macro_files = [path for path in tree.with_ending(".m4") if not _is_by_aclocal(scan, path)]
    scan.follow(macro_files, SURE, _read_macros)
    scan.run()
    called = scan.reading.words.setdefault("m4", {})
    defined = {name for path in macro_files for name in _DEFINITION.findall(tree.text(path))}
    # libtoolize and autopoint replace the project's copies, and need their packages all the same.
    scan.reading.words["m4"] = {
        name: place
        for name, place in called.items()
        if regenerates and (name not in defined or name.startswith(("LT_", "AM_", "AC_", "IT_", "GTK_DOC")))
    }
    others = scan.reading.words.get("m4-files", {}).items() if regenerates else ()
    scan.reading.words["m4-files"] = {name: place for name, place in others if name not in defined}


def is_generated(scan: Scan, path: str) -> bool:
    """Whether the autotools made it from a file that is read in its place."""
    files = scan.tree.files
    is_configure = path.endswith("/configure") and (f"{path}.ac" in files or f"{path}.in" in files)
    return is_configure or (path.endswith(".in") and f"{path[:-3]}.am" in files)


def _is_by_aclocal(scan: Scan, path: str) -> bool:
    """autoreconf replaces such a file, and keeps one that the project wrote itself."""
    is_replaced = "aclocal" in scan.ran or b"by aclocal" in scan.tree.files[path][:1000]
    return path.endswith("/aclocal.m4") and is_replaced


def _is_announced(scan: Scan) -> bool:
    return any(probe.tool == "configure" for probe in scan.build.activity.probes)


def _read_macros(scan: Scan, text: str) -> None:
    """Most of a file of macros is never called, so only what the log shows counts, and its silent lookups."""
    code = _without_probes(scan, blanked(_COMMENT, text), announced_only=True)
    scan.mention("m4-files", (name for name in _macros_in(code) if not name.startswith(("LT_", "PKG_"))))
    scan.mention("m4-files", _ANY_MACRO.findall(code))
    for found in re.finditer(r"(?:PKG_CHECK_(?:EXISTS|VAR)\(|\$PKG_CONFIG\b).*", code):
        scan.mention("lookups", shell.lookup_words(found[0]), found.start())


def _macros_in(code: str) -> list[str]:
    called = (found[1] or found[2] for found in _MACRO.finditer(code))
    defined = {*_DEFINITION.findall(code)}
    return [name for name in called if name not in defined and not _OWN_MACROS.fullmatch(name)]


def read(scan: Scan, text: str) -> None:
    code = blanked(_COMMENT, text)
    scan.mention("m4", _macros_in(code))
    scan.mention("m4-files", _ANY_MACRO.findall(code))
    for found in re.finditer(r"#\s*include\s*<([^>\n]+)>", code):
        scan.use("include", found[1], found.start(), "tries", MAYBE)
    options = {word for call in scan.calls if call.program == "configure" for word in call.arguments}
    shows_all = _is_announced(scan) and options.isdisjoint(("-q", "--quiet", "--silent"))
    shell.mention(scan, _without_prose(_without_probes(scan, code, announced_only=shows_all)))


def _without_prose(code: str) -> str:
    pieces, position = [], 0
    while found := _PROSE.search(code, position):
        call = code[found.start() : arguments_at(code, found.end() - 1)[1]]
        # What is defined may be the path of a program that the tests run.
        is_kept = call.startswith("AC_DEFINE") and "bin/" in call
        pieces += [code[position : found.start()], call if is_kept else " " * len(call)]
        position = found.start() + len(call)
    return blanked(_OPTION, "".join([*pieces, code[position:]]))


def _without_probes(scan: Scan, code: str, *, announced_only: bool) -> str:
    """Records the probes, and blanks what they name."""
    pieces, position, computed = [], 0, None
    for found in _PROBE.finditer(code):
        (kind, index, acts), (arguments, end) = _PROBES[found[1]], arguments_at(code, found.end() - 1)
        if len(arguments) <= index or found.start() < position:
            continue
        names = re.findall(r"(?<![\w$.{/+-])[A-Za-z][\w./+-]*", arguments[index])
        label = arguments[0].strip("[] ").lower()
        certainty = _certainty(kind, arguments[acts:], code[end : end + 2000])
        for name in names:
            spellings = {name.lower(), f"-l{name.lower()}", *([label] if kind == "pkgconfig" else ())}
            if not scan.found.isdisjoint(spellings):
                scan.use(
                    kind, name, found.start(), "requires" if certainty == SURE else "looks for", certainty
                )
            elif not announced_only or (found[1] == "AC_SEARCH_LIBS" and label in scan.found):
                scan.use(kind, name, found.start(), "looks for", MAYBE)
        if "$" in arguments[index] and kind == "pkgconfig" and (label in scan.found or not announced_only):
            computed = computed or found
        named_until = code.index(arguments[index], found.end()) + len(arguments[index])
        pieces += [code[position : found.start()], " " * (named_until - found.start())]
        position = named_until
    # A list of modules in a variable may come from any assignment.
    if computed:
        scan.mention("lookups", shell.lookup_words(" ".join(re.findall(r"\w=(.*)", code))), computed.start())
    return "".join([*pieces, code[position:]])


def _certainty(kind: TraceKind, actions: list[str], following: str) -> Certainty:
    actions = [action.strip("[] \n") for action in actions[:2]]
    if (kind == "pkgconfig" and not any(actions[1:])) or _ERROR.search(" ".join(actions[1:])):
        return SURE
    # An action may set a variable on which a later line stops, or define a macro that changes the result.
    lines = "\n".join(following.split("\n")[:_LINES_AFTER])
    return MAYBE if {*actions} - {"", ":"} or _ERROR.search(lines) else PROBED
