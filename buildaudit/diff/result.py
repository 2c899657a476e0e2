"""The result of comparing two builds."""

from typing import Literal

from buildaudit.model.activity import WarningGroup
from buildaudit.model.build import Note, Outcome
from buildaudit.model.evidence import Evidence
from buildaudit.model.failure import Failure
from buildaudit.model.package import Package
from buildaudit.model.record import SCHEMA, Record
from buildaudit.model.weight import Weight

Direction = Literal["upgrade", "downgrade", "same"]
GroupKind = Literal["upgrade", "downgrade", "rebuild", "added", "removed", "moved", "unreached"]
"""`unreached` packages are of a stage that one build never got to."""
Step = Literal["major", "minor", "patch", "release", "dist", "none"]
"""The leftmost part of the version that differs. A new epoch is `major`."""


class PackageChange(Record):
    name: str
    old: Package
    new: Package
    direction: Direction
    step: Step


class PackageDiff(Record):
    added: tuple[Package, ...] = ()
    removed: tuple[Package, ...] = ()
    changed: tuple[PackageChange, ...] = ()
    moved: tuple[PackageChange, ...] = ()
    """The same version from another repo."""
    seen_only_in_old: tuple[Package, ...] = ()
    """Not known to be removed, since the new source lists only part of its buildroot."""
    seen_only_in_new: tuple[Package, ...] = ()
    unreached: tuple[str, ...] = ()
    """Names among `added` and `removed` that one build ended too early to install."""
    unchanged: int = 0


class PackageGroup(Record):
    """Packages that changed alike and, by metadata or by their names, come from one source."""

    name: str
    packages: tuple[str, ...]
    kind: GroupKind
    old: str | None
    new: str | None


class Growth(Weight, kw_only=True):
    """How much more the new buildroot holds for some BuildRequires. Less is negative."""

    requirements: tuple[str, ...]
    """By the packages that the log asked for. Several share it; none is for the base, or for unknown."""
    in_base: bool
    is_new: bool
    """Whether only the new build asks for them."""
    added: tuple[str, ...]
    removed: tuple[str, ...]
    """The figures also count the packages that changed in size."""
    estimate: bool


class Suspect(Record):
    name: str
    """A package, or one of `sources`, `patches`, `flags`, `options` and `settings`."""
    reason: str
    score: int
    """Orders the suspects of one diff. It is no probability."""
    packages: tuple[str, ...] = ()
    tied: bool = False
    """Whether the error, a lost feature or a changed soname points at it."""
    toolchain: bool = False
    """Whether it is a compiler, a linker or their like, which is a suspect however little it changed."""


class Change(Record):
    """A value that differs. None means that the side did not have it."""

    name: str
    old: str | None
    new: str | None


class FeatureChange(Record):
    name: str
    found: bool
    """In the new build."""
    evidence: Evidence


class SlowerPhase(Record):
    name: str
    old_seconds: float
    new_seconds: float


class PhaseDiff(Record):
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    slower: tuple[SlowerPhase, ...] = ()


class WarningDiff(Record):
    added: tuple[WarningGroup, ...] = ()
    removed: tuple[WarningGroup, ...] = ()


class DependencyChange(Record):
    package: str
    kind: Literal["provides", "requires"]
    old: str | None
    new: str | None


class ResultDiff(Record):
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    sonames: tuple[DependencyChange, ...] = ()
    dependencies: tuple[DependencyChange, ...] = ()


class Side(Record):
    name: str | None
    version: str | None
    release: str | None
    chroot: str | None
    arch: str | None
    build_id: str | None
    outcome: Outcome
    failure: Failure | None
    test_totals: dict[str, int] | None
    """By result. None where the logs show no tests, or not all of them."""


class Diff(Record, kw_only=True):
    schema: int = SCHEMA
    old: Side
    new: Side
    differs: bool
    """Whether anything but durations differs."""
    failure_changed: bool
    suspects: tuple[Suspect, ...]
    packages: PackageDiff
    groups: tuple[PackageGroup, ...]
    growth: tuple[Growth, ...]
    source_changes: tuple[Change, ...]
    patches: tuple[Change, ...]
    settings: tuple[Change, ...]
    repos: tuple[Change, ...]
    tools: tuple[Change, ...]
    options: tuple[Change, ...]
    flags: tuple[Change, ...]
    features: tuple[FeatureChange, ...]
    tests: tuple[Change, ...]
    warnings: WarningDiff
    phases: PhaseDiff
    results: ResultDiff
    coded_notes: tuple[Note, ...]
    notes: tuple[str, ...]
    """The messages of `coded_notes`."""
