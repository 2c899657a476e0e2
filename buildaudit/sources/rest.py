"""The files that no reader reached. Once the project's own code runs, it may come to any of them."""

import re

from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.sources import shell
from buildaudit.sources.replay import Call
from buildaudit.sources.scan import MAYBE, Scan

_DOCS = r"docs?|documentation"
_NOT_RUN = re.compile(
    rf"(?:{_DOCS}|eg|examples?|samples?|demos?|benchmarks?|xt|maint|tools|ci|build-aux|contrib|debian|\.\w+)/"
    r"|(?:setup|noxfile|fabfile|pavement)\.py$|(?:Makefile|Build)\.PL$"
)
# The build makes these from files that are read in their place.
_BUILD_SCRIPTS = ("configure", "Build")
_RUN_THEIR_ARGUMENT = ("help2man", "argparse-manpage", "click-man")


def start(scan: Scan) -> None:
    reading = scan.reading
    named = any(reading.find(each, _RUN_THEIR_ARGUMENT) for each in ("programs", "recipes"))
    reading.runs_own_code |= named or any(_runs_own_program(scan, call) for call in scan.calls)
    if reading.runs_own_code:
        scan.follow((path for path in scan.tree.files if _may_run(scan, path)), MAYBE)


def _runs_own_program(scan: Scan, call: Call) -> bool:
    """One that it has built or installed, as for a manual page or completions."""
    if call.phase == "%prep" or scan.tree.resolve(call.folder, call.path) in scan.tree.files:
        return False
    templates = (call.path + ending for ending in (".ac", ".in", ".PL") if call.program in _BUILD_SCRIPTS)
    if any(scan.tree.resolve(call.folder, each) for each in templates):
        return False
    if not call.program.startswith(KNOWN.interpreters):
        return "BUILDROOT" in call.path or ("/" in call.path and not call.path.startswith("/"))
    modules = re.findall(r"(?:^| )-[mM] ?(\w+)", " ".join(call.arguments))
    is_own = any(
        scan.tree.ending_in(f"{name}{end}") for name in modules for end in ("/__init__.py", ".py", ".pm")
    )
    return is_own or any(re.search("BUILDROOT.*bin/", word) for word in call.operands[:1])


def _may_run(scan: Scan, path: str) -> bool:
    shown, is_test = scan.tree.shown(path), scan.is_of_tests(path)
    if path in scan.left_out or shell.is_makefile(path) or (is_test and not scan.ran_tests):
        return False
    if _NOT_RUN.match(shown):
        return scan.builds_docs and bool(re.match(f"(?:{_DOCS})/.*\\.py$", shown))
    if scan.reader_of(path) is shell.read:
        # A test runner that lists its tests runs no others, and the scripts at the top serve the maintainers.
        return is_test or (scan.ran_tests and not scan.knows_tests and "/" in shown)
    return not (scan.knows_tests and path.endswith(".t"))
