"""Which of a Python project's files a build ran, and what its metadata asks for."""

import re
import tomllib
from fnmatch import fnmatch

from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.sources import python, shell
from buildaudit.sources.replay import Call
from buildaudit.sources.scan import MAYBE, SURE, Scan, blanked
from buildaudit.sources.tree import name_of

_SETTINGS = ("setup.cfg", "tox.ini", "pytest.ini", ".pytest.ini", "pyproject.toml")
_TEST_FILE = re.compile(r"(?:test.*|.*_tests?|conftest)\.py")
_VALUE = r"\s*=\s*(\[[^\]]{0,2000}\]|.*(?:\n[ \t]+\S.*)*)"
_SETUP_REQUIRES = re.compile(f"setup_requires{_VALUE}")
_TEST_PATHS = re.compile(f"^testpaths{_VALUE}", re.M)
_RUNNER_SETTINGS = re.compile(f"^(?:addopts|required_plugins|filterwarnings|(?=timeout))\\w*{_VALUE}", re.M)
_FOR_SPHINX = re.compile(f"^(?:extensions|html_theme){_VALUE}", re.M)
_STRING = re.compile(r"""["']([^"'\n]+)["']""")
# At the start of a line, of a value or of a string, and after the environments that tox has it for.
_LISTED = re.compile(r"""(?:^|["'=;]|: )[ \t]*+([a-z][\w.-]*+)(?=[ \t]*+(?:$|["'<>=!~;@,\[(]))""", re.M)
_BACK_END = re.compile(r"""^build-backend\s*=\s*["']([\w.]+)""", re.M)
_OTHER_BACK_ENDS = tuple(name.replace("-", sign) for name in KNOWN.back_ends["pip"] for sign in "_.")
_HOOKS = re.compile(r"hooks\.custom|run-setuptools|^(?:build|script|backend-path)\s*=|poetry\.build", re.M)
_HOOK_FILES = ("hatch_build.py", "pdm_build.py")
# tox's own settings, and its environments for other jobs than the tests.
_OF_TOX_ALONE = re.compile(r"^(\[(?:tox|testenv:(?!.*(?:py|test|unit)).*)\](?>\n(?!\[).*)*+)", re.M)
_NAME = re.compile(r"\s*([A-Za-z][\w.-]*)")
_RUNNERS = re.compile(r"\b(?:py\.?test|unittest|nosetests|nose2?|tox|trial|stestr|green|setup\.py test)\b")
_WITH_VALUES = ("--deselect", "--ignore", "--ignore-glob", "--cov", "--rootdir", "-c", "-k", "-m", "-p")


def start(scan: Scan) -> None:
    tree, traces = scan.tree, scan.build.activity.traces
    active = scan.ran | {trace.name for trace in traces if trace.kind == "python" and not trace.probed}
    runs_python = any(name.startswith(("python", "pytest", "py.test", "sphinx", "tox")) for name in active)
    if not (runs_python or (scan.ran_tests and tree.with_ending(".py"))):
        return
    scan.reading.languages.add("python")
    scan.runs_doctests = any("doctest" in " ".join(call.arguments) for call in scan.calls) or any(
        b"doctest" in tree.files[path] for path in tree.with_ending(".py", *_SETTINGS)
    )
    lists = [path for path in tree.with_ending(".txt", ".in") if "requirements" in tree.shown(path)]
    scan.follow([*(path for name in _SETTINGS for path in tree.named(name)), *lists], SURE, _read_settings)
    setups = [path for path in tree.named("setup.py") if path in scan.scripts or _is_set_up(scan, path)]
    scan.follow(setups, SURE, _read_setup, again=True)
    scan.run()
    for call in scan.calls:
        line = " ".join((call.program, *call.arguments))
        if call.program.startswith(("py", "nose", "tox", "trial", "coverage")) and _RUNNERS.search(
            line[:200]
        ):
            _tests_of(scan, call)
        if re.search(r"setup\.py .*\b(?:(?:py)?test|ptr)\b", line):
            scan.mention("modules", ["pytest-runner"])
        if "import_all_modules" in line:
            scan.follow(_in_packages(scan), MAYBE if re.search(r" -(?:[et]|-exclude|-only)", line) else SURE)
        if "sphinx" in line:
            scan.mention("modules", (word.partition("=")[2] for word in call.arguments))
    options = (each.text for each in scan.build.activity.commands if each.text.startswith("PYTEST_"))
    _options(scan, " ".join(options))
    if any(name.startswith("sphinx") for name in active):
        scan.reading.runs_own_code = scan.builds_docs = True
        scan.follow(tree.named("conf.py"), SURE, _read_sphinx_settings)
    if any(name.startswith("cython") for name in active):
        scan.follow(tree.with_ending(".pyx", ".pxd", ".pxi"), MAYBE, python.read)
    if scan.runs_doctests and scan.reading.runs_own_code:
        scan.follow(tree.with_ending(".rst", ".md", ".txt"), MAYBE, python.read_examples)


def _in_packages(scan: Scan) -> list[str]:
    modules = (path for path in scan.tree.with_ending(".py") if not scan.is_of_tests(path))
    return [path for path in modules if f"{path.rpartition('/')[0]}/__init__.py" in scan.tree.files]


def _is_built(scan: Scan, path: str) -> bool:
    """Whether a wheel was built in the file's folder."""
    return any(
        "pyproject_" in " ".join(call.arguments) or {"pip", "build"} & {*call.arguments[:4]}
        for call in scan.calls
        if call.program.startswith("python") and "setup.py" not in call.arguments
        if any(
            scan.tree.resolve(call.folder, f"{word}/{name_of(path)}") == path
            for word in (".", *call.operands)
        )
    )


def _is_set_up(scan: Scan, path: str) -> bool:
    return _is_built(scan, path) and not _has_other_back_end(scan, path)


def _has_other_back_end(scan: Scan, path: str) -> bool:
    """Such a one reads neither setup.py nor setup.cfg."""
    folder = path.rpartition("/")[0]
    settings = f"{folder}/pyproject.toml"
    if settings not in scan.tree.files or f"{folder}/setup.py" in scan.scripts:
        return False
    text = blanked(shell.COMMENT, scan.tree.text(settings))
    # A build script of its own may call setuptools, and %prep may have changed the back end.
    is_doubtful = _HOOKS.search(text) or not scan.reading.edited.isdisjoint(("backend", "setuptools"))
    found = _BACK_END.search(text)
    return bool(found and not is_doubtful and found[1].startswith(_OTHER_BACK_ENDS))


def _tests_of(scan: Scan, call: Call) -> None:
    tree, arguments = scan.tree, call.arguments
    scan.knows_tests = True
    ignored = re.findall(r"--ignore(?:-glob)?[= ](\S+)", " ".join(arguments))
    left_out = {path for place in _places(scan, call, ignored) for path in tree.under(place)}
    left_out |= {path for word in ignored if "*" in word for path in tree.files if fnmatch(path, f"*{word}")}
    scan.left_out |= (left_out | call.deleted) - scan.reading.reached
    pairs = zip(("", *arguments), arguments, strict=False)
    words = [word for before, word in pairs if word[:1] != "-" and before not in _WITH_VALUES]
    given = _places(scan, call, [word.partition("::")[0] for word in words if word != "setup.py"])
    if not given and (lacking := [word for word in words if "/" in word or word in ("test", "tests")]):
        scan.reading.gaps += (
            [] if "setup.py" in words else [f"they lack {lacking[0]}, which the tests' runner was given"]
        )
    given = given or _places(scan, call, _test_paths(scan, call))
    for path in (path for place in given or _places(scan, call, ["."]) for path in tree.under(place)):
        if (_TEST_FILE.fullmatch(name_of(path)) or path in given) and path not in scan.left_out:
            is_collected = bool(given) or scan.is_of_tests(path) or "/" not in tree.shown(path)
            scan.follow([path], SURE if is_collected else MAYBE)
    scan.follow(_places(scan, call, ["conftest.py"]))
    _options(scan, " ".join(arguments))
    # setuptools then insists on all that the project lists, and reads only the metadata of some.
    if arguments[:2] == ("setup.py", "test"):
        scan.mention("modules", scan.reading.words.get("listed", {}))
        scan.mention("checks", scan.reading.words.get("listed", {}))


def _places(scan: Scan, call: Call, words: list[str]) -> list[str]:
    """Of paths, or of modules' names."""
    resolve = scan.tree.resolve
    found = (resolve(call.folder, word) or resolve(call.folder, word.replace(".", "/")) for word in words)
    return list(filter(None, found))


def _test_paths(scan: Scan, call: Call) -> list[str]:
    texts = (scan.tree.text(path) for path in _places(scan, call, [*_SETTINGS]) if path in scan.tree.files)
    found = next(filter(None, map(_TEST_PATHS.search, texts)), None)
    return re.findall(r"[\w./-]+", found[1]) if found else []


def _options(scan: Scan, text: str, at: int = 0) -> None:
    """`-n8` is `-n`."""
    scan.mention("options", re.findall(r"(?<![\w-])(?:--[\w-]+|-[a-z])", text), at)


def _read_settings(scan: Scan, text: str) -> None:
    code, name = blanked(shell.COMMENT, text), name_of(scan.path or "")
    runs_tox = name == "tox.ini" and any("tox" in (call.program, *call.arguments[:3]) for call in scan.calls)
    if name == "setup.cfg" and _has_other_back_end(scan, scan.path or ""):
        code = blanked(_SETUP_REQUIRES, code)
    scan.mention("listed", _LISTED.findall((code if runs_tox else blanked(_OF_TOX_ALONE, code)).lower()))
    for found in _RUNNER_SETTINGS.finditer(code):
        _options(scan, f"--{found[0]}", found.start())
        scan.mention("modules", re.findall(r"[\w-]+", found[1]), found.start())
    if runs_tox:
        shell.mention(scan, code)
        _options(scan, code)
    for found in _SETUP_REQUIRES.finditer(code if name == "setup.cfg" else ""):
        _require(scan, found[1].split("\n"), found.start())
    if name == "pyproject.toml" and _is_built(scan, scan.path or ""):
        hooks = [*_HOOK_FILES, *re.findall(r"[\w-]+\.py\b", code if _HOOKS.search(code) else "")]
        shell.follow_named(scan, hooks)
        try:
            system = tomllib.loads(text)["build-system"]
            wanted = [*system.get("requires", ()), system.get("build-backend", "").partition(".")[0]]
        except (tomllib.TOMLDecodeError, RecursionError, KeyError, AttributeError, TypeError):
            return
        _require(scan, [*map(str, wanted)], max(0, text.find("[build-system]")))


def _read_setup(scan: Scan, text: str) -> None:
    python.read(scan, text)
    for found in _SETUP_REQUIRES.finditer(blanked(shell.COMMENT, text)):
        _require(scan, _STRING.findall(found[1]), found.start())
        # A list that is computed may hold any that the file names.
        if not found[1].startswith("["):
            scan.mention("modules", scan.reading.words.get("listed", {}))


def _read_sphinx_settings(scan: Scan, text: str) -> None:
    python.read(scan, text)
    for found in _FOR_SPHINX.finditer(blanked(shell.COMMENT, text)):
        for name in _STRING.findall(found[1]):
            scan.use(
                "python",
                ".".join(name.split(".")[:2]),
                found.start(),
                "loads",
                MAYBE if " if " in found[1] else SURE,
            )


def _require(scan: Scan, requirements: list[str], at: int) -> None:
    for requirement in requirements:
        if name := _NAME.match(requirement):
            is_sure = ";" not in requirement and "/" not in scan.tree.shown(scan.path or "")
            scan.use("python", name[1].replace(".", "-"), at, "requires", SURE if is_sure else MAYBE)
