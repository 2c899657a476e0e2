"""What the build's own output shows it doing."""

from typing import Literal

from buildaudit.model.evidence import Evidence
from buildaudit.model.record import Record


class Command(Record):
    """A line of the shell's trace."""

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
    result: Literal["pass", "fail", "skip"]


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
    tests: tuple[TestResult, ...] = ()
    test_totals: dict[str, int] = {}
    """By result, from the test runners' own summaries."""
