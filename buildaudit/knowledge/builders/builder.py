"""The form of what is known about a builder."""

from collections.abc import Callable
from typing import Literal

from buildaudit.model.build import Build
from buildaudit.model.failure import FailureKind
from buildaudit.model.record import Record
from buildaudit.model.task import Task

# A job begins; its settings follow; it lists a package of the root; it collects what was built; it ends.
JobKind = Literal["job", "task", "job-package", "results", "job-end"]
_JobFact = Literal["task-url", "version", "project", "lookaside"]
_OfMock = Literal["mock", "session", "round", "round-end", "state", "mock-failed", "copied"]
_OfMocksRoot = Literal["root", "enter", "image", "tooling", "listing"]
_MocksCommand = Literal["command", "installer", "rpmbuild", "query", "unpack", "exit"]
_OfDnf = Literal["builddep", "manager", "table", "present", "running", "complete", "install-failed"]
_OfRpm = Literal["target", "epoch", "section", "files", "dependencies", "checked", "wrote", "rpm-failed"]
Kind = JobKind | _JobFact | _OfMock | _OfMocksRoot | _MocksCommand | _OfDnf | _OfRpm


class Cue(Record):
    """Turns a line of a log into an event, where one of its markers occurs.

    No pattern relies on line breaks, and each is bounded, or stops at its own marker, so time stays linear.
    """

    kind: Kind
    markers: tuple[str, ...]
    pattern: str = ""
    """Matched where the marker begins. Its named groups become the event's fields."""
    example: str = ""
    """Without one, the first marker is the example."""
    before: str | None = None
    """Must end where the marker begins."""
    reach: int = 200
    """How far back `before` can begin."""
    builder: str = ""
    """Set from the table of builders."""


class Ending(Record):
    """How a service ended a build that did not succeed."""

    canceled: bool = False
    reason: str | None = None
    """None where it only passes on that the builder failed."""
    kind: FailureKind = "other"
    places: tuple[int, ...] = ()
    """An offset in each line of the side log that shows the reason."""
    refers_to: str | None = None
    """The builder's log, where the reason is left to that."""
    certainty: Literal["sure", "unknown"] = "sure"


class SideLog(Record):
    """A log that tells of what surrounds the build."""

    name: str
    ending: Callable[[str], Ending | None] | None = None
    head: str | None = None
    """A pattern for its beginning, by which it is known under any name."""


class Builder(Record):
    label: str
    cues: tuple[Cue, ...] = ()
    """A `job-end` is a failure unless its `result` is `finished`."""
    tool: str = ""
    """The program whose `version` its cues give."""
    logs: tuple[str, ...] = ()
    """The names of its files that tell of the build, the fullest first."""
    side_logs: tuple[SideLog, ...] = ()
    root_name: str | None = None
    """A pattern for the names that only it gives to mock's roots. The group `tag` stands for the chroot."""
    clock: str | None = None
    """A pattern for the seconds that it puts before each line."""
    checks: str | None = None
    """A pattern for the line that begins each of its checks of the RPMs. The first that fails is the last."""
    repeats_errors: bool = False
    """Whether it prints the build's output again after its `job-end`."""
    makes_own_repos: bool = False
    """Whether it builds from repos of its own, which only point at its unsigned copies of the packages."""
    asks_for_best: bool = True
    """Whether its config has dnf's `best=1`, as mock's stock ones do. Otherwise dnf's default holds."""
    stamps: tuple[str, ...] = ()
    """Patterns for the macros with which it names the build or itself."""
    read_task: Callable[[dict[object, object], str | None], Build] = lambda _task, root: Build(chroot=root)
    """What the dictionary behind its `task` cue says, given the name of mock's root."""
    implied_macros: Callable[[Task], dict[str, str]] = lambda _task: {}
    """Those that it sets for every build, and that its log does not show."""
