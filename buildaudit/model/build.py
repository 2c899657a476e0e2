"""One build, as far as its source tells."""

from typing import Literal

from buildaudit.model.activity import Activity
from buildaudit.model.failure import Failure
from buildaudit.model.limits import LIMITS, WORDS, Cut
from buildaudit.model.package import BuiltRpm, Package
from buildaudit.model.record import SCHEMA, Record
from buildaudit.model.recording import Recording
from buildaudit.model.task import Task

Outcome = Literal["success", "failure", "incomplete"]
Service = Literal["copr", "koji", "mock", "obs", "rpmbuild", "dnf"]
PackageManager = Literal["yum", "dnf4", "dnf5"]


class Phase(Record):
    name: str
    depth: int
    seconds: float | None = None
    """Only where the log gives it."""
    start_seconds: float | None = None
    """Since the first phase began, where the log has times."""


class Note(Record):
    """Something that the reader should know about how far the source can be trusted."""

    code: str
    message: str

    @property
    def is_of_unread_file(self) -> bool:
        return self.code.endswith("-unread")


def cut_note(cut: Cut, limit: int | None = None) -> Note:
    return Note(f"cut-{cut}", WORDS[cut].format(limit or LIMITS[cut]))


OLDER_SNAPSHOT = "older-snapshot"
SETTINGS_UNREAD = "settings-unread"
_HOLDING_SETTINGS = ("builder-live.log", "mock_output.log", "mock_config.log")


def unread_note(reason: str, file: str = "") -> Note:
    code = SETTINGS_UNREAD if file.startswith(_HOLDING_SETTINGS) else "file-unread"
    return Note(code, f"A file was left out: {reason}.")


class SpecFile(Record):
    name: str
    text: str


class Build(Record):
    schema: int = SCHEMA
    name: str | None = None
    version: str | None = None
    release: str | None = None
    chroot: str | None = None
    arch: str | None = None
    service: Service | None = None
    outcome: Outcome = "incomplete"
    failure: Failure | None = None
    seconds: float | None = None
    attempt: int = 1
    attempts: int = 1
    """How many runs the logs hold. All else is about run number `attempt`."""
    notes: tuple[Note, ...] = ()
    task: Task = Task()
    tools: dict[str, str] = {}
    """Versions, by the tool's name."""
    package_manager: PackageManager | None = None
    """The one that filled the buildroot. The bootstrap's can be another."""
    packages: tuple[Package, ...] = ()
    """The buildroot when the build ended: no bootstrap, no gpg-pubkey."""
    packages_complete: bool = False
    install_order: tuple[tuple[str, ...], ...] = ()
    """For each transaction of BuildRequires whose progress the log shows, the names in rpm's order."""
    bootstrap_packages: tuple[Package, ...] = ()
    already_installed: tuple[str, ...] = ()
    """Names of packages that BuildRequires asked for and the base buildroot already had."""
    phases: tuple[Phase, ...] = ()
    built: tuple[BuiltRpm, ...] = ()
    activity: Activity = Activity()
    spec: SpecFile | None = None
    """The spec that lay with the logs, kept so that a snapshot stands alone."""
    record: Recording | None = None
    """None unless the spec was instrumented."""

    @property
    def cut(self) -> tuple[Cut, ...]:
        return (*(self.failure.cut if self.failure else ()), *self.activity.cut, *self.task.cut)

    @property
    def may_lack_settings(self) -> bool:
        """Whether options, macros or repos were lost, at a limit or with a file."""
        return bool(self.task.cut) or any(note.code == SETTINGS_UNREAD for note in self.notes)

    @property
    def loss_notes(self) -> tuple[Note, ...]:
        """Those that say that something was not read."""
        return tuple(
            note
            for note in self.notes
            if note.code.startswith(("cut-", "not-collected")) or note.is_of_unread_file
        )
