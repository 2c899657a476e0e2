"""Python: what the build script, the tests that ran and the modules that they import import."""

import operator
import posixpath
import re
import sys
from dataclasses import dataclass

from buildaudit.knowledge.ecosystems.python import ADDED_TO_PYTHON, DROPPED_FROM_PYTHON, STEADY_IN_PYTHON
from buildaudit.sources import shell
from buildaudit.sources.reading import Certainty
from buildaudit.sources.scan import MAYBE, SURE, Branch, Scan, within
from buildaudit.sources.tree import ancestors, name_of

_TOKEN = re.compile(
    r"\#[^\n]*"
    r"""|(?P<string>\"\"\"(?>[^"\\]++|\\.|"(?!""))*+(?:\"\"\"|\Z)|'''(?>[^'\\]++|\\.|'(?!''))*+(?:'''|\Z)"""
    r"""|"(?>[^"\\\n]++|\\.)*+"?|'(?>[^'\\\n]++|\\.)*+'?)"""
    r"|\n(?P<indent>[ \t]*+)(?P<block>if|elif|else|try|except|finally|def|async|class|with|for|while)\b"
    r"(?=(?P<condition>[^\n]{0,200}))"
    r"|(?P<lead>[\n:;][ \t]*+)(?:c?import[ \t]+(?P<names>(?>[\w., \t]++|\\\n)++)"
    r"|from[ \t]+(?P<module>[\w.]+)[ \t\\\n]+c?import\b[ \t]*(?P<members>\([^)]*+|(?>[\w,* \t]++|\\\n)*+))",
    re.S,
)
_EXAMPLE = re.compile(r"^[ \t]*(?:>>>|\.\.\.) +(?:import|from) +(\w+)", re.M)
_MODULE = re.compile(r"([\w-]++)(?:[.:][\w.:]*)?")
_CHECKS = (
    *("which", "find_executable", "find_library", "find_spec", "exists", "isfile", "isdir", "access", "Path"),
    *("version", "distribution", "require"),
)
_SPAWNS = re.compile(r"\b(?:subprocess|os\.system|popen|pexpect|which|find_executable|spawn)\b")
_VERSION = re.compile(
    r"(?:sys\.)?version_info(?:\[:\d\]|(?P<major>\[0\]|\.major))?\s*(?P<operator>[<>=!]=?)\s*"
    r"\(?(?P<version>\d{1,4}(?:,\s*\d{1,4})*),?\)?"
)
_OPERATORS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_NEVER = re.compile(
    r"(?:\w+\.)?(?:TYPE_CHECKING|MYPY|False)|(?:sys\.platform|os\.name)\s*(?:==|\.startswith\()\s*"
    r"""['"](?:win|darwin|nt|cygwin|java)\w*['"]\)?"""
)
_MAIN = re.compile(r"""__name__\s*==\s*['"]__main__['"]""")


@dataclass
class _Block:
    indent: int
    certainty: Branch
    otherwise: Branch = MAYBE
    """Of the `else` or the `except` that may follow."""
    is_try: bool = False
    has_imports: bool = False


def read(scan: Scan, text: str) -> None:
    shell.note_interpreter(scan, text)
    scan.reading.languages.add("python")
    is_test = scan.is_of_tests(scan.path) or name_of(scan.path or "").startswith(("test", "conftest"))
    spawns, version = bool(_SPAWNS.search(text)), scan.python_version
    if is_test:
        scan.mention("options", dict.fromkeys(re.findall(r"(?:mark\.)?\w+", text)))
    blocks = [_Block(-1, SURE)]
    # The line break in front puts each token that starts with one at the start of its line.
    for token in _TOKEN.finditer(f"\n{text}"):
        if token["block"]:
            sibling = _leave(blocks, len(token["indent"]))
            blocks.append(_entered(scan, token, blocks[-1], sibling, is_test=is_test))
        elif token["lead"]:
            if token["lead"][0] == "\n":
                _leave(blocks, len(token["lead"]) - 1)
            for module in _imported(token):
                _note_in_try(blocks[-1], module, version, is_member=bool(token["module"]))
                if (certainty := blocks[-1].certainty) is not None:
                    _import(scan, module, token.end("lead") - 1, certainty)
        elif token["string"]:
            _string(scan, token, spawns=spawns)


def _leave(blocks: list[_Block], indent: int) -> _Block | None:
    last = None
    while blocks[-1].indent >= indent:
        last = blocks.pop()
    return last if last and last.indent == indent else None


def _entered(
    scan: Scan, token: re.Match[str], outer: _Block, sibling: _Block | None, *, is_test: bool
) -> _Block:
    word, indent, certainty = token["block"], len(token["indent"]), outer.certainty
    if word in ("elif", "else", "except") and sibling and not (word == "else" and sibling.is_try):
        certainty = within(certainty, sibling.otherwise)
    if word in ("if", "elif"):
        holds = _holds(scan, token["condition"].partition("#")[0].rpartition(":")[0].strip())
        taken, rest = {True: (SURE, None), False: (None, SURE), None: (MAYBE, MAYBE)}[holds]
        return _Block(indent, within(certainty, taken), within(certainty, rest))
    if word == "except":
        return _Block(indent, within(certainty, MAYBE), sibling.otherwise if sibling else MAYBE, is_try=True)
    # An import that a test can do without skips it. Elsewhere it may have no effect, or never be reached.
    if word in ("try", "def", "async") and not is_test:
        certainty = within(certainty, MAYBE)
    return _Block(indent, certainty, is_try=word == "try")


def _holds(scan: Scan, condition: str) -> bool | None:
    if condition.startswith("not "):
        holds = _holds(scan, condition[4:])
        return None if holds is None else not holds
    if _NEVER.fullmatch(condition) or (_MAIN.fullmatch(condition) and _is_only_imported(scan)):
        return False
    if not (version := scan.python_version):
        return None
    if found := re.fullmatch(r"(?:\w+\.)?(?:IS_)?PY([23])", condition):
        return int(found[1]) == version[0]
    if (found := _VERSION.fullmatch(condition)) and found["operator"] in _OPERATORS:
        wanted = tuple(map(int, found["version"].split(",")))
        ours = version[: len(wanted)] if found["major"] or "[:" in condition else (*version, 0)
        return bool(_OPERATORS[found["operator"]](ours, wanted))
    return None


def _is_only_imported(scan: Scan) -> bool:
    path = scan.path or ""
    is_named = any(
        scan.reading.find(each, [name_of(path)]) for each in ("programs", "recipes")
    ) or path.endswith(("/setup.py", "__.py"))
    return path.endswith(".py") and not is_named and path not in scan.scripts


def _note_in_try(block: _Block, module: str, version: tuple[int, ...], *, is_member: bool) -> None:
    """The fallback for something that Python itself has is never taken."""
    if block.is_try:
        is_there = _is_standard(module, version) and (not is_member or module.startswith(STEADY_IN_PYTHON))
        block.otherwise = None if is_there and (block.otherwise is None or not block.has_imports) else MAYBE
        block.has_imports = True


def _is_standard(module: str, version: tuple[int, ...]) -> bool:
    parts = module.split(".")
    since = max(ADDED_TO_PYTHON.get(".".join(parts[:end]), (3, 6)) for end in (1, 2))
    return parts[0] in sys.stdlib_module_names and parts[0] not in DROPPED_FROM_PYTHON and version >= since


def _imported(token: re.Match[str]) -> list[str]:
    listed = re.sub(r"#.*|\\\n|\(", " ", token["names"] or token["members"])
    names = [part.split()[0] for part in listed.split(",") if part.strip()]
    if not (module := token["module"]):
        return names
    return [module + "." * (not module.endswith(".")) + name for name in names] or [module]


def _import(scan: Scan, module: str, at: int, certainty: Certainty) -> None:
    parts = module.lstrip(".").split(".")
    if module.startswith("."):
        folder = posixpath.normpath(scan.folder + "/.." * (len(module) - len(module.lstrip(".")) - 1))
        scan.follow(_files_of(scan, folder, parts), certainty, read)
        return
    if _is_standard(module, scan.python_version):
        return
    if parts[0] in sys.stdlib_module_names:
        # A backport may have its name, and no other package need account for it.
        scan.reading.own_modules.add(parts[0])
        certainty = max(certainty, SURE if scan.python_version else MAYBE)
    roots = [*(each for each in ancestors(scan.folder) if f"{each}/__init__.py" not in scan.tree.files)]
    roots += [f"{root}/{folder}" for root in roots for folder in ("src", "lib", "python")]
    own = next(filter(None, (_files_of(scan, root, parts) for root in roots)), [])
    scan.follow(own, certainty, read)
    if own:
        scan.reading.own_modules.add(parts[0])
    scan.use("python", ".".join(parts[:2]), at, "imports", max(certainty, MAYBE) if own else certainty)


def _files_of(scan: Scan, root: str, parts: list[str]) -> list[str]:
    stems = ("/".join([root, *parts[:end]]) for end in range(1, len(parts) + 1))
    paths = (stem + ending for stem in stems for ending in ("/__init__.py", ".py"))
    return [path for path in paths if path in scan.tree.files]


def _string(scan: Scan, token: re.Match[str], *, spawns: bool) -> None:
    string, at = token["string"].strip("\"'"), token.start() - 1
    if len(string) > 200 or "\n" in string or "import " in string:
        examples = _EXAMPLE.findall(string) if scan.runs_doctests else []
        # A test may write a program, and run it.
        is_code = (
            spawns and not token.string[token.string.rfind("\n", 0, token.start()) : token.start()].isspace()
        )
        scan.mention(
            "modules", examples + (re.findall(r"(?:import|from) (\w+)", string) if is_code else []), at
        )
        return
    shell.mention_in_string(scan, string, at, spawns=spawns)
    # The name of the function that it is the first argument of.
    before = token.string[max(0, at - 40) : token.start()].rstrip()
    function = before[:-1] if before.endswith("(") else ""
    if before.endswith("extern from"):
        scan.use("include", string.strip("<>"), at, "includes", MAYBE)
    if function.endswith(_CHECKS):
        scan.mention("checks", shell.lookup_words(string), at)
    if (scan.path or "").endswith("/setup.py"):
        scan.mention("listed", re.findall(r"^[\w.-]+", string.lower()), at)
        scan.mention("lookups", shell.lookup_words(string), at)
    elif found := _MODULE.fullmatch(string):
        scan.mention("modules", [found[1], string], at)
        if function.endswith(("importorskip", "import_module", "__import__", "find_spec")):
            _import(scan, string, at, SURE if function.endswith("skip") else MAYBE)


def read_examples(scan: Scan, text: str) -> None:
    for found in _EXAMPLE.finditer(text):
        scan.use("python", found[1], found.start(1), "imports", MAYBE)
