"""Which of a Python project's files a build ran, and what its metadata asks for."""

import re
import tomllib
from fnmatch import fnmatch

from buildaudit.sources import python, shell
from buildaudit.sources.replay import Call
from buildaudit.sources.scan import MAYBE, SURE, Scan, blanked
from buildaudit.sources.tree import name_of

_SETTINGS = ("setup.cfg", "tox.ini", "pytest.ini", ".pytest.ini", "pyproject.toml")
_COMMENT = re.compile(r"(?<!\S)(#[^\n]*)")
_TEST_FILE = re.compile(r"(?:test.*|.*_tests?|conftest)\.py")
_NOT_IMPORTED = re.compile(
    r"(?:docs?|examples?|samples?|demos?|benchmarks?|tools|ci|\.\w+)/|(?:setup|noxfile)\.py$"
)
_SETUP_REQUIRES = re.compile(r"setup_requires\s*=\s*(\[[^\]]{0,2000}\]|(?:.*(?:\n[ \t]+\S.*)*))")
# At the start of a line, of a value or of a string, and after the environments that tox has it for.
_LISTED = re.compile(r"""(?:^|["'=;]|: )[ \t]*+([a-z][\w.-]*+)(?=[ \t]*+(?:$|["'<>=!~;@,\[(]))""", re.M)
_NAME = re.compile(r"\s*([A-Za-z][\w.-]*)")
_RUNNERS = re.compile(r"\b(?:py\.?test|unittest|nosetests|nose2?|tox|trial|stestr|green|setup\.py test)\b")


def start(scan: Scan) -> None:
    tree, traces = scan.tree, scan.build.activity.traces
    modules = {trace.name for trace in traces if trace.kind == "python" and not trace.probed}
    programs = {
        name for name in scan.ran if name.startswith(("python", "pytest", "py.test", "sphinx", "tox"))
    }
    if not (modules or programs):
        return
    scan.reading.languages.add("python")
    settings = [path for name in _SETTINGS for path in tree.named(name) if not scan.is_of_tests(path)]
    scan.runs_doctests = any("doctest" in " ".join(call.arguments) for call in scan.calls) or any(
        b"doctest" in tree.files[path] for path in tree.with_ending(".py", *_SETTINGS)
    )
    lists = [path for path in tree.with_ending(".txt", ".in") if "requirements" in tree.shown(path)]
    scan.follow([*settings, *lists], SURE, _read_settings)
    if _builds_a_wheel(scan):
        scan.follow(path for path in tree.named("setup.py") if tree.shown(path) == "setup.py")
    scan.run()
    for path in [path for path in tree.named("setup.py") if path in scan.reading.reached]:
        scan.path = path
        _setup_requires(scan, tree.text(path))
    scan.path = None
    runners = [call for call in scan.calls if _RUNNERS.search(" ".join((call.program, *call.arguments[:6])))]
    for call in [
        call for call in runners if call.program.startswith(("py", "nose", "tox", "trial", "coverage"))
    ]:
        _tests_of(scan, call)
    own = [path for path in tree.with_ending(".py") if not _NOT_IMPORTED.match(tree.shown(path))]
    if any(
        "import_all_modules" in " ".join(call.arguments) or "import_all" in call.path for call in scan.calls
    ):
        scan.follow(
            path
            for path in own
            if f"{path.rpartition('/')[0]}/__init__.py" in tree.files
            if not scan.is_of_tests(path)
        )
    documents = any(name.startswith("sphinx") for name in programs | modules)
    if documents:
        scan.follow(tree.named("conf.py"))
    if "cython" in modules or any(name.startswith("cython") for name in scan.ran):
        scan.follow(tree.with_ending(".pyx", ".pxd", ".pxi"), MAYBE, python.read)
    if scan.ran_tests or documents:
        scan.reading.runs_own_code = True
        # Modules import each other by computed names too.
        rest = [
            path
            for path in own
            if path not in scan.left_out and (scan.ran_tests or not scan.is_of_tests(path))
        ]
        scan.follow(rest, MAYBE)
        scan.follow(
            tree.with_ending(".rst", ".md", ".txt") if scan.runs_doctests else (), MAYBE, python.read_examples
        )


def _builds_a_wheel(scan: Scan) -> bool:
    return any(
        "pyproject_" in " ".join(call.arguments) or {"pip", "build"} & {*call.arguments[:4]}
        for call in scan.calls
        if call.program.startswith("python") and "setup.py" not in call.arguments
    )


def _tests_of(scan: Scan, call: Call) -> None:
    tree = scan.tree
    options = re.findall(r"--ignore(?:-glob)?[= ](\S+)", " ".join(call.arguments))
    ignored = {
        path for word in options if (place := tree.resolve(call.folder, word)) for path in tree.under(place)
    }
    ignored |= {path for word in options if "*" in word for path in tree.files if fnmatch(path, f"*{word}")}
    words = [word.partition("::")[0] for word in call.operands if word not in options and word != "setup.py"]
    given = [
        place
        for word in words
        if (place := tree.resolve(call.folder, word.replace(".", "/")) or tree.resolve(call.folder, word))
    ]
    paths = [
        path for place in given or [tree.resolve(call.folder, ".") or tree.top] for path in tree.under(place)
    ]
    tests = {path for path in paths if _TEST_FILE.fullmatch(name_of(path)) or path in given}
    left_out = (ignored | call.deleted) - scan.reading.reached
    scan.left_out |= left_out
    for path in sorted(tests - left_out):
        is_collected = bool(given) or scan.is_of_tests(path) or "/" not in tree.shown(path)
        scan.follow([path], SURE if is_collected else MAYBE)
    scan.follow(path for path in tree.named("conftest.py") if tree.shown(path) == "conftest.py")
    scan.mention("options", (word.partition("=")[0] for word in call.arguments))
    if call.arguments[:2] == ("setup.py", "test"):
        scan.mention("modules", scan.reading.words.get("listed", {}))


def _read_settings(scan: Scan, text: str) -> None:
    code, name = blanked(_COMMENT, text), name_of(scan.path or "")
    scan.mention("listed", _LISTED.findall(code.lower()))
    for found in re.finditer(
        r"^(?:addopts|timeout|required_plugins|filterwarnings)\b.*(?:\n[ \t\]].*)*", code, re.M
    ):
        scan.mention("options", re.findall(r"[\w-]+", found[0]), found.start())
        scan.mention("modules", re.findall(r"[\w-]+", found[0]), found.start())
    if name == "tox.ini" and any("tox" in (call.program, *call.arguments[:3]) for call in scan.calls):
        shell.mention(scan, code)
        scan.mention("options", re.findall(r"[\w-]+", code))
    if name == "setup.cfg":
        _setup_requires(scan, code)
    if name == "pyproject.toml" and _builds_a_wheel(scan):
        try:
            system = tomllib.loads(text)["build-system"]
            wanted = [*system.get("requires", ()), system.get("build-backend", "").partition(".")[0]]
        except (tomllib.TOMLDecodeError, RecursionError, KeyError, AttributeError, TypeError):
            return
        for requirement in wanted:
            _require(scan, str(requirement), max(0, text.find(str(requirement))))


def _setup_requires(scan: Scan, code: str) -> None:
    for found in _SETUP_REQUIRES.finditer(code):
        is_setup_py = scan.path is not None and scan.path.endswith(".py")
        for each in re.findall(r"""["']([^"']+)["']""", found[1]) if is_setup_py else found[1].split("\n"):
            _require(scan, each, found.start())
        # A list that is computed may hold any that the file names.
        if is_setup_py and not found[1].startswith("["):
            scan.mention("modules", scan.reading.words.get("listed", {}))


def _require(scan: Scan, requirement: str, at: int) -> None:
    if name := _NAME.match(requirement):
        is_sure = ";" not in requirement and scan.tree.shown(scan.path or "").count("/") == 0
        scan.use("python", name[1].replace(".", "-"), at, "requires", SURE if is_sure else MAYBE)
