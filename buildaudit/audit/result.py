"""The result of an audit."""

from typing import Literal

from buildaudit.audit.gate.result import Gate
from buildaudit.model.build import Note, Outcome, Phase
from buildaudit.model.evidence import Evidence
from buildaudit.model.package import Stage
from buildaudit.model.record import SCHEMA, Record

Verdict = Literal["used", "no-evidence", "unknown"]
Status = Literal["installed", "in-base", "not-installed", "unknown"]
Severity = Literal["error", "warning", "info"]


class Weight(Record, kw_only=True):
    """A size is None unless it is known for each of the packages."""

    packages: int = 0
    download_size: int | None = None
    installed_size: int | None = None


class Cost(Weight, kw_only=True):
    """What leaves the buildroot without a requirement, or without a set of them."""

    names: tuple[str, ...] = ()
    instead: tuple[str, ...] = ()
    """What would be installed in their place. The figures are net of these."""
    lower_bound: bool = False
    """True without metadata: only the package that was asked for is counted."""
    estimate: bool = False
    """True where the metadata does not match the buildroot exactly."""


class AuditedRequirement(Record, kw_only=True):
    requirement: str
    """As the spec has it, macros expanded. Without a spec, the name of the package that was asked for."""
    name: str
    """The requirement without its version constraint."""
    line: int | None = None
    condition: str | None = None
    status: Status = "unknown"
    packages: tuple[str, ...] = ()
    """The names of the packages that satisfied it."""
    verdict: Verdict = "unknown"
    reason: str = ""
    evidence: tuple[Evidence, ...] = ()
    """Best first."""
    strong: bool = False
    """The result links this very package, or it is the compiler that ran."""
    cost: Cost | None = None
    ignored: bool = False
    """A policy ignores its `no-evidence` finding, so it is no candidate."""

    @property
    def is_candidate(self) -> bool:
        return self.verdict == "no-evidence" and not self.ignored


class Finding(Record, kw_only=True):
    code: str
    severity: Severity
    message: str
    subjects: tuple[str, ...] = ()
    """The requirements, packages, options or commands that it accuses."""
    line: int | None = None
    """In the spec."""
    evidence: tuple[Evidence, ...] = ()


class RepoWeight(Weight, kw_only=True):
    repo: str | None


class PackageWeight(Record, kw_only=True):
    name: str
    repo: str | None
    stage: Stage | None
    download_size: int | None
    installed_size: int | None
    requirement: str | None = None
    """The requirement that alone brings it, as far as is known."""


class Metadata(Record, kw_only=True):
    """How many of the buildroot's packages the repos' metadata holds."""

    exact: int
    by_name: int
    """In another version only."""
    missing: int


class Audit(Record, kw_only=True):
    schema: int = SCHEMA
    name: str | None = None
    chroot: str | None = None
    outcome: Outcome | None = None
    """None for a spec or an SRPM alone."""
    spec: str | None = None
    """The spec's file name. Without one, `requirements` are the packages that the log asked for."""
    unjudged_because: str | None = None
    """Why no requirement can be a candidate, as when the build did not finish."""
    notes: tuple[Note, ...] = ()
    requirements: tuple[AuditedRequirement, ...] = ()
    generated: tuple[AuditedRequirement, ...] = ()
    """What %generate_buildrequires asked for."""
    undeclared: tuple[AuditedRequirement, ...] = ()
    """What the log asked for and the spec does not declare."""
    savings: Cost | None = None
    """What the candidates among `requirements` save together."""
    findings: tuple[Finding, ...] = ()
    packages_complete: bool = False
    """False where `buildroot` is only the part that the source shows."""
    buildroot: Weight = Weight()
    added: Weight = Weight()
    """The part of the buildroot that BuildRequires added to the base."""
    repos: tuple[RepoWeight, ...] = ()
    """`added` by repo, heaviest first."""
    packages: tuple[PackageWeight, ...] = ()
    """The whole buildroot, heaviest first."""
    phases: tuple[Phase, ...] = ()
    metadata: Metadata | None = None
    gate: Gate | None = None
