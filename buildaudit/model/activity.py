"""What the build's own output shows it doing."""

from typing import Literal

from msgspec.structs import force_setattr

from buildaudit.model.evidence import Evidence
from buildaudit.model.limits import Cut
from buildaudit.model.record import Record

Result = Literal["pass", "fail", "skip"]
State = Literal["complete", "cut", "not-collected"]
COLLECTIONS: dict[str, Cut | None] = {
    "commands": "commands",
    "options": "arguments",
    "reported_options": "probes",
    "ignored_options": None,
    "flags": "arguments",
    "patches": "arguments",
    "probes": "probes",
    "warnings": "warnings",
    "tests": "tests",
    # The totals of a runner without a summary are counted from its list.
    "test_totals": "tests",
    "traces": "traces",
    "compiled": "compiled",
    "incidents": None,
    "unbreq": None,
}
"""The collections of an Activity, each with the limit that can cut it."""
TraceKind = str
"""Each language that is followed adds a kind for its modules, such as `python`, to these:

command     it ran
program     it was found, or named by its path
header, library, pkgconfig, file
soname      a result requires it, and none provides it
module      what a configure step calls something that it found
mention     the name of a package, as a word of the output
hidden      a step that does not show the commands it runs
"""


class Command(Record):
    """A line of the shell's trace. In a log without line breaks, where it ends is a guess."""

    text: str
    phase: str | None = None


class Probe(Record):
    """Something that a configure step looked for."""

    tool: str
    name: str
    found: bool
    value: str | None
    evidence: Evidence


class WarningGroup(Record):
    flag: str | None
    place: str | None
    message: str
    count: int


class TestResult(Record, gc=False):
    name: str
    result: Result


class Trace(Record):
    """The first sign that the build used something."""

    kind: TraceKind
    name: str
    evidence: Evidence
    path: str | None = None
    probed: bool = False
    """A step only found it, or listed it, and nothing after that names it."""


class Incident(Record):
    """Something that a packager would want to know of, though the build went on."""

    kind: Literal["download", "masked-failure", "ignored-options"]
    subject: str
    """The command, or the tool that ignored options."""
    phase: str | None
    evidence: Evidence


class Access(Record):
    """What mock's unbreq plugin said of a requirement."""

    requirement: str
    path: str | None
    """The file that was read. None where unbreq calls the requirement unused."""
    evidence: Evidence


class Activity(Record):
    commands: tuple[Command, ...] = ()
    options: dict[str, str] = {}
    """What was passed to CMake, Meson or configure."""
    reported_options: dict[str, str] = {}
    """What a CMake project says is ON or OFF, whether or not it was passed. ON if any run says so."""
    ignored_options: tuple[str, ...] = ()
    flags: dict[str, str] = {}
    """CFLAGS and its like."""
    patches: tuple[str, ...] = ()
    probes: tuple[Probe, ...] = ()
    warnings: tuple[WarningGroup, ...] = ()
    """The most frequent first."""
    tests: tuple[TestResult, ...] = ()
    test_totals: dict[str, int] = {}
    """By result: from each test runner's own summaries, or else from the results that it listed."""
    traces: tuple[Trace, ...] = ()
    compiled: tuple[str, ...] = ()
    """The sources and objects of C and its kin that the output names, without their endings."""
    incidents: tuple[Incident, ...] = ()
    unbreq: tuple[Access, ...] = ()
    languages: tuple[TraceKind, ...] = ("crate", "go", "perl", "python", "ruby")
    """Those whose traces were looked for. The default is that of the snapshots without this key."""
    cut: tuple[Cut, ...] = ()
    """The limits at which facts were dropped."""
    states: dict[str, State] = {}
    """For each collection above. Only where it is `complete` does what it lacks mean anything."""

    def __post_init__(self) -> None:
        force_setattr(self, "states", {name: self._state_of(name) for name in COLLECTIONS})

    def _state_of(self, name: str) -> State:
        # Every script traces some commands. Without any, the build's output was not in the logs.
        if self.states.get(name) == "not-collected" or not (self.commands or getattr(self, name)):
            return "not-collected"
        return "cut" if COLLECTIONS[name] in self.cut else "complete"

    def is_complete(self, collection: str) -> bool:
        return self.states[collection] == "complete"
