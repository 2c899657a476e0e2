"""The results of `prove` and `bisect`."""

from typing import Literal

from buildaudit.model.build import Note
from buildaudit.model.evidence import Evidence
from buildaudit.model.failure import Failure
from buildaudit.model.package import Package
from buildaudit.model.record import SCHEMA, Record

Result = Literal["needed", "removable", "replace", "redundant", "changes-output", "changes-tests", "unproven"]
Action = Literal["keep", "remove", "replace"]
Cause = Literal["buildroot", "sources", "both", "flaky", "not-reproduced", "good-fails", "unfinished"]


class Difference(Record):
    """One way in which a trial departs from the baseline."""

    package: str | None
    """The built RPM, or None for a test."""
    subject: str
    """A path, a header tag or a test."""
    change: str


class VaryingFile(Record):
    package: str
    path: str
    compared: Literal["around", "roughly"]
    """`around`: all but the stretches that vary. `roughly`: by size, strings, steady parts and the log."""


class ProvedRequirement(Record, kw_only=True):
    requirement: str
    line: int | None
    packages: tuple[str, ...] = ()
    result: Result
    action: Action = "keep"
    """What the patch does with it."""
    replace_with: tuple[str, ...] = ()
    tried: bool = False
    """False where the result rests on the baseline's evidence and on no trial."""
    reason: str
    evidence: tuple[Evidence, ...] = ()
    differences: tuple[Difference, ...] = ()
    trial: str | None = None
    """The trial that decided it."""


class Savings(Record):
    packages: tuple[str, ...] = ()
    download_size: int = 0
    installed_size: int = 0


class TrialSummary(Record):
    id: str
    """Its logs are in `trials/ID` below the work folder."""
    title: str
    passed: bool


class Proof(Record, kw_only=True):
    schema: int = SCHEMA
    name: str | None
    chroot: str | None
    arch: str | None
    spec: str
    requirements: tuple[ProvedRequirement, ...]
    patch: str | None = None
    verified_by: str | None = None
    """The trial that built the patched spec."""
    savings: Savings = Savings()
    varying: tuple[VaryingFile, ...] = ()
    builds: int = 0
    """How many ran this time."""
    reused: int = 0
    """How many were saved by an earlier run."""
    expected_builds: int
    complete: bool = True
    """False where the budget ran out."""
    trials: tuple[TrialSummary, ...] = ()
    folder: str
    notes: tuple[Note, ...] = ()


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
