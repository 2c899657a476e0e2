"""The result of an audit."""

from typing import Literal

from buildaudit.audit.gate.result import Gate
from buildaudit.model.build import Note, Outcome, Phase
from buildaudit.model.evidence import Evidence
from buildaudit.model.package import Stage
from buildaudit.model.record import SCHEMA, Record
from buildaudit.model.weight import Weight

Verdict = Literal["used", "no-evidence", "unknown"]
Basis = Literal["log", "sources", "record"]
Status = Literal["installed", "in-base", "not-installed", "unknown"]
Severity = Literal["error", "warning", "info"]


class Cost(Weight, kw_only=True):
    """What leaves the buildroot without a requirement, or without a set of them."""

    names: tuple[str, ...] = ()
    instead: tuple[str, ...] = ()
    """What would be installed in their place. The figures are net of these."""
    lower_bound: bool = False
    """Some dependencies are not known, as always without metadata, so what they bring is not counted."""
    estimate: bool = False
    """It is guessed from the log, or the metadata does not match the buildroot exactly."""
    named: Weight | None = None
    """Beside an estimate from the log: only the packages that the lines name, which takes no guess."""
    up_to: Weight | None = None
    """Beside an estimate from the log: with the packages that they lead to, and unknown others may need."""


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
    basis: Basis | None = None
    """The highest grade of evidence behind the verdict. None where nothing could be judged."""
    reason: str = ""
    replace_with: tuple[str, ...] = ()
    """What the line brings that the build does use. It cannot go unless these take its place."""
    evidence: tuple[Evidence, ...] = ()
    """Best first."""
    strong: bool = False
    """The result links this very package, or it is the compiler that ran."""
    cost: Cost | None = None
    switch: str | None = None
    """The `option` of the narrowest feature that decides it."""
    ignored: bool = False
    """A policy ignores its `no-evidence` finding, so it is no candidate."""

    @property
    def is_candidate(self) -> bool:
        is_kept = self.ignored or bool(self.replace_with) or self.status == "in-base"
        return self.verdict == "no-evidence" and not is_kept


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
    brought_by: tuple[str, ...] = ()
    """All that are known to lead to it. Where none alone brings it, they share it, or others may."""


class Feature(Record, kw_only=True):
    option: str
    kind: Literal["option", "bcond"]
    """An option is CMake's, Meson's or configure's."""
    setting: str
    """The option with its value, or the `--with` or `--without` that the build amounts to."""
    enabled: bool
    """Whether the switch, as it is set, wants the requirements."""
    requirements: tuple[str, ...]
    cost: Cost | None = None
    """None where the requirements were not installed, and no metadata tells what they would add."""
    requirements_when_off: tuple[str, ...] = ()
    """Of a bcond: the lines that apply only without it."""
    cost_when_off: Cost | None = None
    picks_copy: bool = False
    """It chooses between the system's package and a bundled copy, so it spares no feature."""

    @property
    def cost_as_set(self) -> Cost | None:
        return self.cost if self.enabled else self.cost_when_off


class Reason(Weight, kw_only=True):
    """One of an RPM's Requires, with what it pulls in. A package counts for one reason only."""

    requirement: str
    package: str


class Runtime(Record, kw_only=True):
    name: str
    cost: Cost | None = None
    """What installing it pulls in beyond the base buildroot. None where the log lacks its Requires."""
    reasons: tuple[Reason, ...] = ()
    """The five heaviest."""
    unpriced: tuple[str, ...] = ()
    """Its Requires whose package is not known, or whose condition could not be evaluated."""
    generated_only: bool = False
    """rpmbuild prints only the Requires that it generates, and no spec gave the others."""
    for_compiling: tuple[str, ...] = ()
    """Its Requires that are `-devel` packages or their like, though it is none itself."""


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
    features: tuple[Feature, ...] = ()
    """The switches that decide requirements, heaviest first."""
    runtime: tuple[Runtime, ...] = ()
    """For each RPM that was built, heaviest first."""
    phases: tuple[Phase, ...] = ()
    metadata: Metadata | None = None
    gate: Gate | None = None
