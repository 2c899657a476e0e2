r"""The form of the rules that find why a build failed.

A pattern is a regular expression that serves a log with line breaks and one without:

    <<text>>   literal text, by which the log is scanned; the rest is tried only where that is found
    a space    any run of blanks within a line, so never write one inside [...]
    {error}    rpm's word for an error, in any language; it serves as that text in a rule without any
    {name}     a piece from `_PIECES` in `log.failure.rule`

Named groups are the particulars. `what` is the message without its place; `dependency`, `patch`, `file`,
`files` and `test` are reported as such; a group that has a suggester names something that was missing.
"""

from functools import partial
from typing import Literal

from buildaudit.model.failure import FailureKind
from buildaudit.model.record import Record

# What rpm, and mostly the compiler too, puts before an error in other languages. Malay has no colon.
TRANSLATED_ERRORS = [
    "Fehler:",
    "erreur :",
    "erreur:",
    "errore:",
    "erro:",
    "eroare:",
    "eraro:",
    "błąd:",
    "chyba:",
    "fel:",
    "fejl:",
    "feil:",
    "fout:",
    "virhe:",
    "villa:",
    "hata:",
    "napaka:",
    "greška:",
    "fazi :",
    "kesalahan:",
    "ralat",
    "lỗi:",
    "tuccḍa:",
    "ошибка:",
    "помилка:",
    "грешка:",
    "σφάλμα:",
    "خطأ:",
    "错误：",
    "錯誤：",
    "エラー:",
    "오류:",
    "შეცდომა:",
    "දෝෂය:",
    "ຂໍ້ຜິດພາດ:",
    "errore fatale:",
    "erreur fatale:",
    "error fatal:",
    "erro fatal:",
]
ERROR_WORD = f"(?:error:|{'|'.join(TRANSLATED_ERRORS)})"
Role = Literal[
    "fatal",  # stops the tool that prints it, so the first one is the cause
    "likely",  # a cause, if the build stops soon after; builds also survive it
    "vague",  # the same, but it says only that something went wrong
    "test",  # a test runner's report of one failing test
    "detail",  # why a test failed, in a form that runners keep for failures
    "stop",  # a driver such as make gives up, after the cause
    "start",  # a driver announces a failed step, before the cause
    "recovery",  # a step ended well, so the errors before it were harmless
    "harmless",  # keeps later rules off this text
]


class FailureRule(Record):
    topic: "Topic"
    role: Role
    pattern: str
    example: str
    kind: FailureKind | None = None
    """None where the phase or the command decides."""
    says: str | None = None
    """The summary, with groups in braces. The default is the matched text."""
    last: bool = False
    """Within a topic, a language's rule beats a general one on the same text, unless it has this."""
    fetches: bool = False
    """Whether an installer says this also when it cannot reach its index."""
    common: bool = False
    """Whether programs that build nothing say this too, so that it does not make a text a build's output."""


class Topic:
    """Decides where in a log a rule is tried, and which of two on the same text counts.

    It makes its rules by their role, with its own `kind` and `says` unless a rule gives others.
    """

    def __init__(self, kind: FailureKind | None = None, says: str | None = None) -> None:
        rule = partial(FailureRule, self, kind=kind, says=says)
        self.fatal = partial(rule, "fatal")
        self.likely = partial(rule, "likely")
        self.vague = partial(rule, "vague")
        self.test = partial(rule, "test")
        self.detail = partial(rule, "detail")
        self.stop = partial(rule, "stop")
        self.start = partial(rule, "start")
        self.recovery = partial(rule, "recovery")
        self.harmless = partial(rule, "harmless")
        self.missing = partial(self.likely, kind="dependency")
        self.in_source = partial(self.fatal, says="{place}: {what}")


TIMEOUTS = Topic("timeout")  # a service stops the build
RESOURCES = Topic("out-of-memory", "The build ran out of memory")  # or of disk
NETWORK = Topic("network", "The build tried to reach the network: {what}")  # which builders seldom have
SOLVER = Topic("dependency")  # the package manager cannot put the buildroot together
REPOS = Topic("repository")  # it cannot get metadata or packages
BUILDER = Topic()  # the errors of the program or service that runs rpmbuild
SPEC = Topic("spec")  # rpmbuild refuses the spec
SOURCES = Topic("source")  # getting, checking and unpacking them
PATCHES = Topic("patch")
TESTS = Topic("test")  # which tests failed
REASONS = Topic()  # and why
INSTALL = Topic("install")  # the checks and helpers that run in %install
FILES = Topic("files-missing")  # rpmbuild packs the files
TRANSLATED = Topic("spec")  # rpmbuild's errors in other languages, known by their shape
CONFIGURE = Topic("configure")  # build systems look for what they need
LINK = Topic("link")
COMPILE = Topic("compile")
DRIVERS = Topic()  # make and others that run the steps of a build
RUNTIME = Topic()  # interpreters, and the programs that a build runs
SHELL = Topic()  # and the core utilities
GENERIC = Topic()  # any tool's way of saying that something went wrong

# What is tried in rpm's scripts, and what outside them. The earlier topic wins.
IN_SCRIPTS = (
    *(RESOURCES, NETWORK, TESTS, REASONS, PATCHES, INSTALL, SOURCES, BUILDER, FILES, CONFIGURE, LINK),
    *(COMPILE, DRIVERS, RUNTIME, SHELL, GENERIC),
)
OF_BUILD_TOOLS = (
    SOLVER,
    REPOS,
    SPEC,
    TRANSLATED,
    PATCHES,
    TESTS,
    INSTALL,
    FILES,
    CONFIGURE,
    LINK,
    COMPILE,
    DRIVERS,
)
"""Their errors show that a text is a build's output."""
OUTSIDE_SCRIPTS = (RESOURCES, SOLVER, SOURCES, NETWORK, REPOS, BUILDER, FILES, SPEC, TRANSLATED, GENERIC)
