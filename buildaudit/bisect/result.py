"""The result of `bisect`."""

from typing import Literal

from buildaudit.model.build import Note
from buildaudit.model.failure import Failure
from buildaudit.model.package import Package
from buildaudit.model.record import SCHEMA, Record
from buildaudit.rebuild.trials import TrialSummary

Cause = Literal["buildroot", "sources", "both", "flaky", "not-reproduced", "good-fails", "unfinished"]


class Update(Record):
    """`old` is None for a package that came, and `new` for one that went."""

    name: str
    old: Package | None
    new: Package | None


class Bisection(Record, kw_only=True):
    schema: int = SCHEMA
    name: str | None
    chroot: str | None
    arch: str | None
    cause: Cause
    summary: str
    culprits: tuple[Update, ...] = ()
    """The smallest set of changes that turns the good build into the bad one."""
    along_with: tuple[Update, ...] = ()
    """What the culprits cannot be installed without. These alone do no harm."""
    remaining: tuple[Update, ...] = ()
    """Where the budget ran out, the changes that are still suspected."""
    updates: int
    source_changes: tuple[str, ...] = ()
    failure: Failure | None = None
    builds: int
    reused: int
    expected_builds: int
    trials: tuple[TrialSummary, ...]
    folder: str
    notes: tuple[Note, ...] = ()

    @property
    def is_explained(self) -> bool:
        return self.cause in ("buildroot", "sources", "both")
