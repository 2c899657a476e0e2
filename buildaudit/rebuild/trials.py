"""A trial: what to build, and what is kept of it."""

import functools
from pathlib import Path
from typing import Literal

import msgspec

from buildaudit.errors import BuildauditError
from buildaudit.inputs.files import read_file
from buildaudit.inputs.local import load_path
from buildaudit.model.build import Build
from buildaudit.model.package import Package
from buildaudit.model.record import Record
from buildaudit.model.settings import Settings

RECORD = "trial.json"
VERSION = 1


class Order(Record, kw_only=True):
    title: str
    packages: tuple[Package, ...] | None
    """None leaves the choice to dnf."""
    spec: str | None = None
    hidden: tuple[Package, ...] = ()
    """Erased after the install, whatever needs them."""
    generator_packages: tuple[Package, ...] | None = None
    """A smaller buildroot, in which %generate_buildrequires must run first."""
    repeat: int = 0
    """Tells apart builds of the same thing."""
    era: int = 0
    """Tells apart builds from before and after the repos moved."""
    watch: bool = False


class Ending(Record):
    status: Literal["passed", "failed", "uninstallable"]
    reason: str = ""
    """The engine's words for a failure, of which the logs may say nothing."""
    read: tuple[str, ...] = ()
    """The buildroot's files that the build opened, if it was watched."""
    read_in_check: tuple[str, ...] = ()


class TrialSummary(Record):
    id: str
    """Its logs are in `trials/ID` below the work folder."""
    title: str
    passed: bool


class _Versioned(Record):
    version: int


class Saved(Ending, kw_only=True):
    """Written last, so a folder that has it holds a finished trial."""

    version: int = VERSION
    title: str
    started: float
    finished: float


class Trial:
    def __init__(self, folder: Path, saved: Saved) -> None:
        self.folder = folder
        self.saved = saved

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def passed(self) -> bool:
        return self.saved.status == "passed"

    @property
    def is_machines_fault(self) -> bool:
        """Such a failure says nothing about the trial."""
        failure = None if self.passed else self.build.failure
        return failure is not None and failure.kind in ("disk-full", "out-of-memory", "timeout")

    @functools.cached_property
    def build(self) -> Build:
        return load_path(self.folder, Settings()).build

    @property
    def log(self) -> str:
        return read_file(self.folder / "build.log")[:].decode(errors="replace")

    @property
    def rpms(self) -> list[Path]:
        return sorted(set(self.folder.glob("*.rpm")) - set(self.srpms))

    @property
    def srpms(self) -> list[Path]:
        return [*self.folder.glob("*.src.rpm"), *self.folder.glob("*.nosrc.rpm")]

    @property
    def error(self) -> str:
        if self.saved.status == "uninstallable":
            return "its buildroot cannot be installed"
        failure = self.build.failure
        return failure.summary if failure else "it fails, for no reason that the log gives"

    def forget(self) -> None:
        """The next run builds it again. Its logs stay until then."""
        (self.folder / RECORD).unlink(missing_ok=True)


def load_trial(folder: Path) -> Trial | None:
    """None for one that never finished, or whose record is damaged."""
    try:
        data = (folder / RECORD).read_bytes()
        if msgspec.json.decode(data, type=_Versioned).version > VERSION:
            raise BuildauditError(
                f"the trial in {folder} was saved by a newer buildaudit",
                "Upgrade, or start over with --fresh or another --work folder.",
            )
        return Trial(folder, msgspec.json.decode(data, type=Saved))
    except (FileNotFoundError, msgspec.DecodeError):
        return None
