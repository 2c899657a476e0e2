"""What the build's own output shows it doing."""

from typing import Literal

from buildaudit.model.evidence import Evidence
from buildaudit.model.limits import Cut
from buildaudit.model.record import Record

Result = Literal["pass", "fail", "skip"]
TraceKind = Literal[
    "command",  # it ran
    "program",  # it was found, or named by its path
    "header",
    "library",
    "soname",  # a result requires it, and none provides it
    "pkgconfig",
    "module",  # what a configure step calls something that it found
    "python",
    "perl",
    "ruby",
    "crate",
    "go",
    "file",
    "mention",  # the name of a package, as a word of the output
    "hidden",  # a step that does not show the commands it runs
]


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


class TestResult(Record):
    name: str
    result: Result


class Trace(Record):
    """The first sign that the build used something."""

    kind: TraceKind
    name: str
    evidence: Evidence
    path: str | None = None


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
    incidents: tuple[Incident, ...] = ()
    unbreq: tuple[Access, ...] = ()
    cut: tuple[Cut, ...] = ()
    """The limits at which facts were dropped."""
