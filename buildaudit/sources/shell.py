"""Shell scripts and the spec's own commands: the programs that they may run."""

import re
from collections.abc import Iterable

from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.facts import words
from buildaudit.sources.reading import Certainty, Vocabulary
from buildaudit.sources.replay import Call
from buildaudit.sources.scan import MAYBE, SURE, Scan, blanked
from buildaudit.sources.tree import name_of
from buildaudit.spec.recorder.macros import without_recorder

# The folders of a path are no programs.
WORD = re.compile(r"(?<![\w.+-])\w[\w.+-]*+(?!/)")
_FIRST_WORD = re.compile(r"(?:/\S+/)?(\w[\w.+-]*+)(?: -|\Z)")
_ASKS_VERSION = re.compile(r" +(?:--version|-version|-[vV])(?![\w-])(?! +[\w$./-]*[A-Za-z])")
_EDITS = re.compile(r"\b(?:sed|perl)\b.* -\w{0,5}i")
_HERE_DOCUMENT = re.compile(r"""<<-?[ \t]*['"\\]?(\w+)(?s:.*?)(?:^\1$|\Z)""", re.M)
_TEST_NAME = re.compile(r"test|conftest|.*(?:[_-]tests?\.\w+|\.t|\.test|\.bats)$")
_TEST_CODE = re.compile(rb"import (?:pytest|unittest)|use Test::")
COMMENT = re.compile(r"(?<!\S)(#[^\n]*)")
_INTERPRETER = re.compile(r"#![ \t]*(?:\S*/env[ \t]+(?:-\S+[ \t]+)*)?(?:\S*/)?([\w.+-]+)")
_COMMAND = re.compile(
    r"(?:^|[;&|`]|\$\(|\b(?:if|then|else|elif|do|while|exec|xargs|which|command -v)\b|-exec)"
    r"[ \t!]*+(?!(?:if|then|else|elif|do|while|exec|xargs|which|command)\s)"
    r"(?:(?:/usr)?/s?bin/)?([A-Za-z][\w.+-]*+)(?![=(/)])",
    re.M,
)
_TEXT = re.compile(r"""(<<-?[ \t]*['"]?(\w+)['"]?(?s:.*?)(?:^[ \t]*\2$|\Z)|'[^']*+'|"[^"`$]*+")""", re.M)
_PKG_CONFIG = re.compile(r"(?i)pkg[-_]?conf|PKG_CHECK")
_LOOKUP = re.compile(
    r"(?<![\w)}/.])(?:-[IL])?/usr/(?:(?:share|include)/([\w.+-]+)|lib\w*/(lib[\w+-]+))"
    r"|(?<![\w-])-l([\w.+-]+)|(?<![\w.+-])([\w.+-]{1,60}?)-config\b"
)
_CHECK = re.compile(
    r"(?:command -[vV]|\b(?:which|type|hash))(?: +-\w+)* +(?P<program>[^\s;|&]+)"
    r"|(?:(?:test|\[) +(?:! +)?-[defrsx]|\(wildcard) +(?P<file>[^\s;|&]+)"
)
_MODULES = {
    "python": re.compile(
        r"(?i:python)[\w.)}@]{0,30}\"?(?: +-[A-Za-z]){0,5} +-m *([\w.]+)"
        r"|\b(?:import|from(?= +[\w.]+ +import)) +([\w.]+)"
    ),
    "perl": re.compile(r"(?<![\w-])-M([A-Za-z][\w:]*)|\b(?:use|require) +([A-Z]\w*(?:::\w+)*)"),
}
_MAKEFILE = re.compile(r"(?:GNU)?[Mm]akefile(?!\.PL$)(?:\.[\w.]+)?|.+\.(?:mk|mak|make|am)")
# Outside a repository these fail, just as they do without git.
_ASKS_REPOSITORY = re.compile(
    r"(?<![\w-])(git) +(?:describe|diff-index|log|rev-list|rev-parse|show|status)\b"
)
# The autotools and gnulib put these in every tarball, and they name every tool that there is.
BOILERPLATE = words("""
    aclocal.m4 ar-lib compile config.guess config.rpath config.sub depcomp install-sh ltmain.sh mdate-sh
    missing mkinstalldirs py-compile tap-driver.sh test-driver ylwrap Makefile.in.in maint.mk
""")
_INERT = words("cd chmod cp echo exit install ln mkdir mv popd printf pushd rm rmdir touch umask")


def start(scan: Scan) -> None:
    tree = scan.tree
    for call in scan.calls:
        files = [path for word in call.operands if (path := tree.resolve(call.folder, word))]
        edits_idle_tests = (
            call.program == "sed" and files and all(_is_idle_test(scan, each) for each in files)
        )
        if call.program in _INERT or edits_idle_tests:
            continue
        line = " ".join((call.path, *call.arguments))
        mention(scan, line, follow=False)
        if call.program in ("find", "sh", "bash"):
            _commands(scan, line.partition(" -c ")[2] or line)
        runs = [call.path] if "/" in call.path else []
        is_interpreter = call.program.startswith(("sh", "bash", "source", ".", *KNOWN.interpreters))
        if is_interpreter and "-m" not in call.arguments[:4]:
            # The script comes after the values of options, and before its own arguments.
            runs += [word for word in call.operands if tree.resolve(call.folder, word) in tree.files][:1]
        if call.phase == "%prep" and _EDITS.search(line):
            edited = re.findall(r"\w+(?:::\w+)*|--?\w[\w-]*", " ".join(_scripts_of(scan, call)))
            scan.reading.edited.update(edited)
            scan.mention("modules", edited)
        found = (tree.resolve(call.folder, word) for word in runs)
        scan.scripts.update(path for path in found if path and path in tree.files)
    scan.follow(sorted(scan.scripts))
    scan.mention("programs", (word for value in _assignments(scan) for word in WORD.findall(value)))
    if spec := scan.build.spec:
        is_traced = not any(call.program == "set" and "+x" in call.arguments for call in scan.calls)
        text = without_recorder(spec.text)
        unseen = re.findall(r"%\((.*)", text) if is_traced else text.partition("\n%prep")[2:]
        unseen = [*(found[0] for found in _HERE_DOCUMENT.finditer(text)), *unseen]
        mention(scan, blanked(COMMENT, "\n".join(unseen).partition("\n%files")[0]), follow=False)
    if not scan.ran.isdisjoint(("make", "gmake")):
        scan.follow(filter(is_makefile, _of_makes(scan)), MAYBE)
    if scan.ran_tests:
        tests = (test.name for test in scan.build.activity.tests if test.result != "skip")
        scan.follow(path for name in tests for each in (name, f"{name}.sh") for path in tree.ending_in(each))


def _scripts_of(scan: Scan, call: Call) -> list[str]:
    return [word for word in call.operands if not scan.tree.resolve(call.folder, word)]


def _assignments(scan: Scan) -> list[str]:
    """Fedora sets CXX for every build."""
    commands = scan.build.activity.commands
    return [each.text for each in commands if re.match(r"(?!CXX=g\+\+$)\w+=", each.text)]


def _of_makes(scan: Scan) -> Iterable[str]:
    """CMake writes makefiles of its own, and those beside its files are for other builds."""
    if "cmake" not in scan.ran:
        return scan.tree.files
    folders = {
        folder
        for call in scan.calls
        if call.program == "make"
        for word in (".", *call.operands)
        if (folder := scan.tree.resolve(call.folder, word))
        and f"{folder}/CMakeLists.txt" not in scan.tree.files
    }
    return [path for folder in sorted(folders) for path in scan.tree.under(folder)]


def is_makefile(path: str) -> bool:
    return bool(_MAKEFILE.fullmatch(name_of(path)))


def is_script(hidden: str) -> bool:
    """Whether a step that hides its commands is a script, or a make that prints nothing."""
    return "/" in hidden or hidden.startswith(("sh ", "bash ", "make "))


def interpreter_of(text: str) -> str | None:
    return found[1] if (found := _INTERPRETER.match(text)) else None


def read(scan: Scan, text: str) -> None:
    note_interpreter(scan, text)
    code = code_of(scan, text)
    mention(scan, code)
    if scan.certainty == SURE:
        _commands(scan, blanked(_TEXT, code))


def code_of(scan: Scan, text: str) -> str:
    """Without what has no effect."""
    code = blanked(COMMENT, text)
    may_have_repository = "git" in scan.ran or scan.is_of_tests(scan.path) or scan.tree.named("HEAD")
    return code if may_have_repository else blanked(_ASKS_REPOSITORY, code)


def note_interpreter(scan: Scan, text: str) -> None:
    if program := interpreter_of(text):
        scan.mention("programs", [program])


def _commands(scan: Scan, code: str) -> None:
    for found in _COMMAND.finditer(code):
        # A test that looks for a program is skipped without it. Elsewhere, that is a probe.
        is_probe = found[0].startswith(("which", "command")) or _ASKS_VERSION.match(code, found.end())
        if scan.is_of_tests(scan.path) or not is_probe:
            scan.use("command", found[1], found.start(1), "runs")


def mention(
    scan: Scan, code: str, at: int = 0, *, follow: bool = True, vocabulary: Vocabulary = "programs"
) -> None:
    """For code in which any word may be a program, or one of the project's scripts."""
    named = [word.rstrip(".") for word in dict.fromkeys(WORD.findall(code))]
    scan.mention(vocabulary, named, at)
    if follow:
        follow_named(scan, named)
    checks = [*_CHECK.finditer(code)]
    for found in checks:
        scan.mention("checks", lookup_words(found["program"] or found["file"]), at + found.start())
    # A variable may hold any program that the code names.
    if any("$" in (found["program"] or "") for found in checks):
        scan.mention("checks", (word.lower() for word in named), at)
    for found in _LOOKUP.finditer(code):
        scan.mention("lookups", [found[found.lastindex or 0].lower()], at + found.start())
    for line in code.replace("\\\n", "  ").split("\n"):
        if _PKG_CONFIG.search(line):
            scan.mention("lookups", lookup_words(line), at)
        at += len(line) + 1
    at -= len(code) + 1
    for kind, pattern in _MODULES.items():
        for found in pattern.finditer(code):
            scan.use(kind, found[1] or found[2], at + found.start(), "names", MAYBE)


def lookup_words(code: str) -> list[str]:
    """The linker's `-z` is not libz."""
    found = (word for word in re.findall(r"[\w.+-]+", code.lower()) if not re.fullmatch("-.", word))
    return [word.removeprefix("-l").strip("-.") for word in found]


def follow_named(scan: Scan, names: Iterable[str], certainty: Certainty = MAYBE) -> None:
    named = (path for name in names for each in (name, f"{name}.in") for path in scan.tree.named(each))
    scan.follow((path for path in named if not (is_makefile(path) or _is_idle_test(scan, path))), certainty)


def _is_idle_test(scan: Scan, path: str) -> bool:
    """Build files name the tests whether or not they run. Another script beside them may run anyway."""
    if scan.ran_tests or not scan.is_of_tests(path):
        return path in scan.left_out
    return bool(_TEST_NAME.match(name_of(path)) or _TEST_CODE.search(scan.tree.files.get(path, b"")))


def mention_in_string(scan: Scan, string: str, at: int, *, spawns: bool) -> None:
    """In a file that starts no programs, only a string that begins with one's name is taken for a command."""
    if spawns and string not in scan.seen_strings:
        scan.seen_strings.add(string)
        mention(scan, string, at)
    elif first := _FIRST_WORD.match(string):
        scan.mention("programs", [first[1]], at)
