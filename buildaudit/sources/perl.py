"""Perl: what the build script, the tests that ran and the modules that they load `use` and `require`."""

import re
from collections.abc import Iterator

from buildaudit.sources import shell
from buildaudit.sources.reading import Certainty
from buildaudit.sources.scan import MAYBE, SURE, Scan, blanked
from buildaudit.sources.tree import name_of

_NAME = r"[A-Za-z_]\w*+(?>::\w+)*+"
_NO_CODE = re.compile(r"(^=[a-z](?s:.*?)(?:^=cut\b|\Z)|^__(?:END|DATA)__$(?s:.*)|(?<![^\s;{}])#[^\n]*)", re.M)
# AutoLoader and SelfLoader keep code where others keep only text.
_NO_CODE_BEFORE_END = re.compile(r"(^=[a-z](?s:.*?)(?:^=cut\b|\Z)|(?<![^\s;{}])#[^\n]*)", re.M)
_LOAD = re.compile(
    rf"""(?:^|[;{{}}(&|!=?]|\b(?:and|or|if|unless|not)\b|\beval\s*+\(?\s*+(?:["']|qq?\s*\W))[ \t+]*+"""
    rf"""(?P<verb>use|no|require)\s+(?P<name>{_NAME})(?=(?P<rest>[^;]{{0,400}}))"""
    rf"""|(?:\b(?:(?:use|require)_ok|test_requires|test_needs)|^[ \t]*+(?:extends|with))\b"""
    rf"""[\s(]*+(?:["']|qw?\W)\s*(?P<quoted>{_NAME})"""
    rf"""|(?<![\w-])-M(?P<option>{_NAME})""",
    re.M,
)
_GUARD = re.compile(r"\b(?:eval|try|test_requires|test_needs)\b[^;]*\Z")
_FOR_AUTHORS = r"\$ENV\{\W?(\w*(?:AUTHOR|RELEASE|EXTENDED)\w*)\W?\}"
_BY_ENVIRONMENT = re.compile(rf"{_FOR_AUTHORS}[^;}}]*\Z")
_UNLESS_FOR_AUTHORS = re.compile(
    rf"skip_all[^;]{{0,200}}?\bunless[\s(]*+{_FOR_AUTHORS}[\s)]*+;"
    rf"|^(?:unless[\s(]*+|if[\s(]*+(?:!|not\b)\s*+){_FOR_AUTHORS}[\s)]*+\{{[^{{}}]{{0,300}}?skip_all",
    re.M,
)
_LOADING_ITS_ARGUMENTS = ("base", "parent", "if", "ok", "autouse", "Test::Requires", "Test::Needs")
_FILE = re.compile(r"(?<![\w./-])[\w./-]{1,200}\.p[lm]\b")
_SKIPS_AT_ONCE = re.compile(
    r"\bBEGIN\s*\{(?s:.{0,600}?)(?:skip_all|\bexit\b)|^use\b[^;]{0,200}skip_all", re.M
)
_OTHER_SYSTEM = re.compile(r"(?:Win32|VMS|OS2|Mac)\w*(?:::|$)")
# Pragmas of these names are loaded only by `use` and `no`.
_ALSO_KEYWORDS = ("if", "open", "sort")
_TEST_FOLDER = re.compile(r"/(?:t|tests?)/[^/]+$")
_BUILD_SCRIPTS = ("Makefile.PL", "Build.PL")
_SPAWNS = re.compile(r"\b(?:system|exec|qx|open[23]|run3?|can_run|which)\b|`|['\"]-?\||\|-?['\"]")
_CHECKS = re.compile(r"\b(?:can_run|which)\b|-[xef] ")
_COMMAND = re.compile(r"""["'](?:/[\w/]{1,60}/)?(\w[\w.+-]*+)(?: -|["'])""")


def start(scan: Scan) -> None:
    tree = scan.tree
    scripts = [
        path
        for call in scan.calls
        for word in call.operands[:3]
        if call.program.startswith("perl") and name_of(word) in _BUILD_SCRIPTS
        if (path := tree.resolve(call.folder, word))
    ]
    for folder in (path.rpartition("/")[0] for path in scripts):
        helpers = [path for path in tree.under(folder) if path.endswith(".PL") or f"{folder}/inc/" in path]
        scan.follow((path for path in helpers if name_of(path) not in _BUILD_SCRIPTS), MAYBE)
    ran = [call for call in scan.calls if call.program == "prove" or "test" in call.arguments]
    listed = [
        path for test in scan.build.activity.tests for path in tree.ending_in(test.name) if path[-2:] == ".t"
    ]
    if not (listed or (ran and scripts) or "prove" in scan.ran):
        return
    deleted = ran[0].deleted if ran else frozenset()
    scan.left_out |= deleted
    scan.knows_tests = True
    scan.follow(path for path in tree.named("test.pl") if tree.shown(path) == "test.pl")
    tests = [path for path in tree.with_ending(".t") if path not in deleted]
    usual = [path for path in tests if "/t/" in path] or [path for path in tests if "/xt/" not in path]
    scan.follow(listed or [path for path in usual if _TEST_FOLDER.search(path)])
    # A verbose runner's results are not read, so its list may be a part.
    if not listed or any(re.search(r"VERBOSE|verbose|-\w*v", " ".join(call.arguments)) for call in ran):
        scan.follow(usual, MAYBE)


def read(scan: Scan, text: str) -> None:
    shell.note_interpreter(scan, text)
    scan.reading.languages.add("perl")
    code = blanked(_NO_CODE_BEFORE_END if re.search("(?:Auto|Self)Loader", text) else _NO_CODE, text)
    if is_skipped := _is_skipped(scan):
        skip = _SKIPS_AT_ONCE.search(code)
        code = code[: skip.end()] if skip else code
    last_skip = _last_skip(scan, code) if is_skipped else 0
    for found in _LOAD.finditer(code):
        name = found["name"] or found["quoted"] or found["option"]
        at = found.end() - len(name)
        # In a build script, that only lists it.
        if found[0].startswith("test_requires") and name_of(scan.path or "") in _BUILD_SCRIPTS:
            continue
        is_optional = bool(_GUARD.search(code, max(0, at - 40), at))
        # A skipped test was compiled, and ran up to there. What it can do without makes no difference.
        if is_skipped and (is_optional or not (found["verb"] in ("use", "no") or at < last_skip)):
            if is_optional:
                scan.use("perl", name, at, "tries", Certainty.PROBED)
            continue
        # Outside the tests, what is loaded only if it is there may have no effect.
        is_idle = is_optional and (scan.path or "").endswith(".pm")
        _load(
            scan, name, at, MAYBE if is_idle or _BY_ENVIRONMENT.search(code, max(0, at - 120), at) else SURE
        )
        if is_skipped and name.startswith("Test::"):
            continue
        if name in _LOADING_ITS_ARGUMENTS and "-norequire" not in found["rest"]:
            arguments = re.split(r"=>|,", found["rest"], maxsplit=1)[-1] if name == "if" else found["rest"]
            for other in re.findall(rf"(?<![\w$@%:]){_NAME}", arguments):
                _load(scan, other, found.start("name"), MAYBE if name == "if" else SURE)
    if not is_skipped:
        _mentions(scan, code)


def _last_skip(scan: Scan, code: str) -> int:
    """How far a skipped test may have run. One for authors stops at once, unless the build asks for it."""
    for found in _UNLESS_FOR_AUTHORS.finditer(code):
        if not any((found[1] or found[2]) in each.text for each in scan.build.activity.commands):
            return found.end()
    return max(code.rfind("skip_all"), code.rfind("SKIP"))


def _is_skipped(scan: Scan) -> bool:
    path = scan.path or ""
    return path.endswith(".t") and any(
        test.result == "skip" and path.endswith(f"/{test.name}") for test in scan.build.activity.tests
    )


def _load(scan: Scan, name: str, at: int, certainty: Certainty) -> None:
    if _OTHER_SYSTEM.match(name) or re.fullmatch(r"v\d+|qw|qq?", name):
        return
    name = name.removeprefix("inc::")
    # MakeMaker puts the modules of the top folder under the distribution's name.
    file = name.replace("::", "/") + ".pm"
    own = scan.tree.ending_in(file) or [
        path for path in scan.tree.named(name_of(file)) if scan.tree.shown(path) == name_of(file)
    ]
    scan.follow(own, certainty, read)
    is_own = any(re.search(rf"\bpackage\s+{name}\s*[;{{v\d]", scan.tree.text(path)) for path in own)
    scan.use("perl", name, at, "loads", max(certainty, MAYBE) if is_own else certainty)
    if is_own:
        scan.reading.own_modules.add(name)


def _mentions(scan: Scan, code: str) -> None:
    found = dict.fromkeys(re.findall(rf"(?<![\w$@%&>:]){_NAME}|(?<=\w:){_NAME}", code))
    names = [name for name in found if name not in _ALSO_KEYWORDS]
    if name_of(scan.path or "") in _BUILD_SCRIPTS:
        scan.mention("listed", (name.lower() for name in names))
        scan.mention("lookups", shell.lookup_words(code))
    else:
        scan.mention("modules", names)
    for file in dict.fromkeys(_FILE.findall(code) if ".p" in code else ()):
        scan.follow(scan.tree.ending_in(file.lstrip("./")), MAYBE, read)
        scan.mention("modules", [file.removesuffix(".pm").replace("/", "::")])
    for line in dict.fromkeys(_lines_with(_SPAWNS, code)):
        scan.mention("programs", shell.WORD.findall(line))
    for line in dict.fromkeys(_lines_with(_CHECKS, code)):
        scan.mention("checks", shell.lookup_words(line))
    scan.mention("programs", _COMMAND.findall(code))


def _lines_with(pattern: re.Pattern[str], code: str) -> Iterator[str]:
    end = 0
    while found := pattern.search(code, end):
        start, end = code.rfind("\n", 0, found.start()) + 1, code.find("\n", found.end()) + 1 or len(code)
        yield code[start:end]
