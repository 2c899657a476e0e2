"""The result of an audit of several chroots. Each `chroot` and `chroots` in it names entries of `builds`."""

from buildaudit.audit.gate.result import Gate
from buildaudit.audit.result import Audit, Finding, Status, Verdict
from buildaudit.model.build import Note
from buildaudit.model.record import SCHEMA, Record


class ChrootAudit(Record, kw_only=True):
    chroot: str
    """No two builds have the same. It ends in the arch, or in a number where a chroot was given twice."""
    source: str
    error: str | None = None
    """Why it could not be read."""
    audit: Audit | None = None
    """Of this build by itself, so its candidates may be needed elsewhere."""


class InChroot(Record, kw_only=True):
    chroot: str
    verdict: Verdict | None
    """None where the line is not in force."""
    status: Status | None = None
    reason: str
    replace_with: tuple[str, ...] = ()
    index: int | None = None
    """Its place among the `requirements` of that build's audit."""


class Suggestion(Record, kw_only=True):
    """A conditional to put around a requirement, inside any that the line has already."""

    requirement: str
    """The line's own, as it is written, or one of a carrier's replacements."""
    condition: str
    """It is true in `chroots`, false in `spared`, and true for each arch and release that was not seen."""
    narrow_condition: str
    """The same for the chroots that were seen, but it may be false for the others."""
    chroots: tuple[str, ...]
    spared: tuple[str, ...]
    reaches_unseen: bool
    """`condition` names an arch without a release or the reverse, so it is false for untried pairs too."""


class JointRequirement(Record, kw_only=True):
    requirement: str
    """As the first build has it, or as it is written where its macros differ between the builds."""
    name: str
    line: int | None = None
    condition: str | None = None
    status: Status
    """`in-base` only if it is so wherever the line is in force."""
    verdict: Verdict
    """`used` if any chroot uses it, and `no-evidence` only if none may."""
    reason: str
    replace_with: tuple[str, ...] = ()
    """What it brings that any of the builds uses."""
    ignored: bool = False
    chroots: tuple[InChroot, ...]
    """In the order of `builds`."""
    suggestions: tuple[Suggestion, ...] = ()
    no_suggestion_because: str | None = None
    """Set where only some chroots need it, and no conditional can be vouched for."""

    @property
    def is_candidate(self) -> bool:
        is_kept = self.ignored or bool(self.replace_with) or self.status == "in-base"
        return self.verdict == "no-evidence" and not is_kept


class JointFinding(Finding, kw_only=True):
    chroots: tuple[str, ...]
    """The evidence is from the first."""


class JointNote(Note):
    chroots: tuple[str, ...] = ()
    """Empty for a note about the builds together."""


class JointAudit(Record, kw_only=True):
    schema: int = SCHEMA
    name: str | None = None
    spec: str | None = None
    """The spec's file name, if all the builds that were read have the same spec."""
    unjudged_because: str | None = None
    """Why no requirement can be a candidate, as when one of the builds failed."""
    notes: tuple[JointNote, ...] = ()
    requirements: tuple[JointRequirement, ...] = ()
    findings: tuple[JointFinding, ...] = ()
    gate: Gate | None = None
    builds: tuple[ChrootAudit, ...] = ()
