"""The result of `prove`."""

from typing import Literal

from buildaudit.model.build import Note
from buildaudit.model.evidence import Evidence
from buildaudit.model.record import SCHEMA, Record
from buildaudit.rebuild.trials import TrialSummary

Result = Literal["needed", "removable", "replace", "redundant", "changes-output", "changes-tests", "unproven"]
Action = Literal["keep", "remove", "replace"]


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


class Proof(Record, kw_only=True):
    schema: int = SCHEMA
    name: str | None
    chroot: str | None
    arch: str | None
    also_chroots: tuple[str, ...] = ()
    """The other chroots in which the patch was verified. All else is of the first."""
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
