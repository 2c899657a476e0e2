"""C and its kin: what the files that were compiled include."""

import posixpath
import re
from collections import defaultdict

from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.ecosystems.c import is_toolchain_header
from buildaudit.sources import shell
from buildaudit.sources.reading import Certainty
from buildaudit.sources.scan import GATED, MAYBE, PROBED, SURE, Branch, Scan, within
from buildaudit.sources.tree import name_of

_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".cu", ".m", ".mm", ".S")
_HEADERS = (".h", ".hh", ".hpp", ".hxx")
# Another tool turns these into a source of the same name.
_TEMPLATES = (".xs", ".y", ".yy", ".ypp", ".l", ".ll", ".lpp", ".rl", ".re", ".i", ".gperf", ".in")
_OBJECT_FOLDER = re.compile(r"CMakeFiles/[^/]+\.dir/|\.libs/|[^/]+\.p/|__/")
_TOKEN = re.compile(
    r"""/\*.*?(?:\*/|\Z)|//[^\n]*|"(?P<string>(?>[^"\\\n]++|\\.)*+)"?|'(?:\\.|")'"""
    r"|\#[ \t]*(?P<directive>include(?:_next)?|import|define|ifdef|ifndef|if|elif|else|endif)\b[ \t]*"
    r"""(?:(?P<header><[^>\n]+>|"[^"\n]+")|(?P<condition>(?>[^\n\\/]++|\\\n?|/(?![*/]))*+))""",
    re.S,
)
_FOREIGN = re.compile(
    r"_*(?:WIN(?:32|64|DOWS)|MSC_VER|MINGW\w*|CYGWIN|APPLE|MACH|\w+BSD|DragonFly|sun|SVR4|AIX|hpux|HAIKU|ANDROID"
    r"|EMSCRIPTEN|OS2|VMS|MSDOS|DJGPP|BORLANDC|DOXYGEN)_*|0"
)
_NATIVE = re.compile(r"_*(?:linux|gnu_linux|unix|GNUC|GLIBC)_*|1")
_FEATURE = re.compile(r"(?:\w+_)?(?:HAVE|HAS|USE|WITH|ENABLE|CONFIG)_\w+|\w+_(?:SUPPORT|ENABLED|FOUND)")
_DEFINE = re.compile(r"\s*#\s*define\s+(\w+)")
_SPAWNS = re.compile(r"\b(?:system|popen|exec[lv]p?e?|\w*spawn\w*|QProcess)\b")
_SILENT_COMPILER = re.compile(
    r"^\t(?:@|\$[({](?:Q|QUIET|SILENT)\w*[)}]).*\$[({]C(?:C|XX)[)}]|^\.SILENT", re.M
)


def start(scan: Scan) -> None:
    """After the build files, which tell whether the log would name each file."""
    activity, tree = scan.build.activity, scan.tree
    compiled, has_strangers = _compiled(scan)
    scan.follow(sorted(compiled), SURE, read)
    links = any(trace.kind == "soname" for trace in activity.traces)
    if not (compiled or links) and scan.ran.isdisjoint(KNOWN.compilers):
        return
    makefiles = [path for path in scan.reading.reached if shell.is_makefile(path)]
    shows_all = (
        (compiled or not (links or has_strangers))
        and activity.is_complete("compiled")
        and not any(trace.kind == "hidden" and shell.is_script(trace.name) for trace in activity.traces)
        and not any(_SILENT_COMPILER.search(tree.text(path)) for path in makefiles)
    )
    sources = tree.with_ending(*_SOURCES, *_TEMPLATES[:-1])
    has_compiled_tests = any(map(scan.is_of_tests, compiled))
    # A test may compile a program of its own.
    by_tests = filter(scan.is_of_tests, sources) if scan.ran_tests and not has_compiled_tests else ()
    scan.follow(by_tests if shows_all else sources, MAYBE, read)
    # An option can include any header, and a generated file any source, as in a unity build.
    unlikely = [
        *(tree.with_ending(*_HEADERS) if activity.compiled else ()),
        *(sources if has_strangers else ()),
    ]
    scan.follow((path for path in unlikely if has_compiled_tests or not scan.is_of_tests(path)), PROBED, read)


def _compiled(scan: Scan) -> tuple[set[str], bool]:
    """With whether some are not among the sources. Each build system has its way of naming an object."""
    by_stem = defaultdict(list)
    for path in scan.tree.with_ending(*_SOURCES, *_TEMPLATES):
        stem, ending = posixpath.splitext(path.removesuffix(".in"))
        if ending in _SOURCES or not path.endswith(".in"):
            by_stem[name_of(stem)].append((path, stem))
    compiled, has_strangers = set(), False
    for shown in scan.build.activity.compiled:
        shown = _OBJECT_FOLDER.sub("", shown.strip("'\""))
        shown = shown.rpartition(".")[0] if shown.endswith(_SOURCES) else shown
        name = name_of(shown)
        # automake puts the target in front, and Meson the folders.
        stems = (name[at.end() :] for at in re.finditer(r"^|[-_]", name))
        rivals = next(filter(None, map(by_stem.get, stems)), [])
        # Most objects name their source's folder, which spares comparing with each of many `main.c`.
        exact = [(path, stem) for path, stem in rivals if stem.endswith("/" + shown.lstrip("./"))]
        shared = {path: _shared_folders(shown, stem) for path, stem in exact or rivals}
        most = max(shared.values(), default=0)
        compiled |= {path for path, count in shared.items() if count == most}
        has_strangers |= not rivals
    return compiled, has_strangers


def _shared_folders(shown: str, stem: str) -> int:
    """How many of the last folders agree, whether or not the object's own name holds some."""
    theirs = re.split("[/_-]", posixpath.dirname(stem))[::-1]
    ours = (posixpath.dirname(shown), shown.removesuffix(name_of(stem))[:-1])
    return max(len(posixpath.commonprefix([re.split("[/_-]", each)[::-1], theirs])) for each in ours)


def read(scan: Scan, text: str) -> None:
    if scan.certainty == SURE and scan.path:
        scan.reading.compiled.add(scan.path)
    # Who loads a library by name needs its headers, and links nothing.
    optional = MAYBE if "dlopen" in text or "dlsym" in text else GATED
    spawns = scan.ran_tests and bool(_SPAWNS.search(text))
    branches: list[tuple[Branch, Branch]] = [(SURE, None)]
    for token in _TOKEN.finditer(text):
        directive, current = token["directive"], branches[-1][0]
        if directive is None:
            if scan.ran_tests and current is not None and token["string"]:
                shell.mention_in_string(scan, token["string"], token.start(), spawns=spawns)
        elif directive == "define":
            _defined(scan, token)
        elif directive.startswith(("include", "import")):
            if current is not None and token["header"]:
                _include(scan, token["header"], token.start(), current)
        elif directive.startswith("if"):
            own, otherwise = _branches_of(scan, token, optional)
            branches.append((within(current, own), within(current, otherwise)))
        elif branches[1:] and directive == "endif":
            branches.pop()
        elif branches[1:]:
            rest = branches[-1][1]
            own, otherwise = _branches_of(scan, token, optional) if directive == "elif" else (SURE, None)
            branches[-1] = within(rest, own), within(rest, otherwise)


def _defined(scan: Scan, token: re.Match[str]) -> None:
    """A macro may make another package's header include more, or name a program that the tests run."""
    name, _, value = (token["condition"] or "").partition(" ")
    if _FEATURE.fullmatch(name):
        scan.mention("defines", name.lower().split("_"), token.start())
    for string in re.findall(r'"([^"]+)"', value) if scan.ran_tests else ():
        shell.mention_in_string(scan, string, token.start(), spawns=False)


def _branches_of(scan: Scan, token: re.Match[str], optional: Certainty) -> tuple[Branch, Branch]:
    """The branch that a condition opens, and the one that follows it."""
    condition = token["condition"] or ""
    macros = [word for word in re.findall(r"\w+", condition) if word != "defined"]
    scan.mention("conditions", (part for word in macros for part in word.lower().split("_")), token.start())
    for header in re.findall(r'__has_include\s*\(\s*[<"]([^>"]+)', condition):
        scan.use("include", header, token.start(), "looks for", MAYBE)
    negations = condition.count("!") + (token["directive"] == "ifndef")
    guard = _DEFINE.match(token.string, token.end(), token.end() + 300)
    if negations and guard and macros == [guard[1]]:
        return SURE, MAYBE
    if not macros or re.search("[<>=]", condition) or (negations and (len(macros) > 1 or negations > 1)):
        return MAYBE, MAYBE
    fits = any if "||" not in condition else all
    own: tuple[Branch, Branch] = MAYBE, MAYBE
    if fits(map(_FOREIGN.fullmatch, macros)):
        own = None, SURE
    elif "&&" not in condition and any(map(_NATIVE.fullmatch, macros)):
        own = SURE, None
    elif fits(map(_FEATURE.fullmatch, macros)):
        own = optional, MAYBE
    return (own[1], own[0]) if negations else own


def _include(scan: Scan, written: str, at: int, certainty: Certainty) -> None:
    header, tree = posixpath.normpath(written[1:-1]), scan.tree
    beside = posixpath.normpath(f"{scan.folder}/{header}")
    if written[0] == '"' and beside in tree.files:
        scan.follow([beside], certainty, read)
        return
    tail = header.removeprefix("/usr/include/").lstrip("./")
    own = [path for ending in ("", ".in", ".cmake", ".cmakein") for path in tree.ending_in(tail + ending)]
    is_toolchains = is_toolchain_header(tail)
    scan.follow(own, max(certainty, MAYBE) if own[1:] or is_toolchains else certainty, read)
    if not is_toolchains:
        # Which of two copies counts depends on the include path.
        scan.use("own-include" if own else "include", tail, at, "includes", certainty)
