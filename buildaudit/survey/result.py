"""The result of a survey."""

from typing import Literal

from buildaudit.knowledge.symptom_rules import SymptomKind
from buildaudit.model.build import Note, Outcome
from buildaudit.model.failure import Failure, FailureKind
from buildaudit.model.record import SCHEMA, Record
from buildaudit.model.weight import Weight

Change = Literal["newly-broken", "mended", "still-broken", "still-good"]


class Candidate(Weight, kw_only=True):
    """A BuildRequires with no evidence of use in one build, and what it costs there."""

    name: str
    lower_bound: bool
    estimate: bool


class Row(Record, kw_only=True):
    """All that is kept of one build. Its size does not depend on the size of the logs."""

    schema: int = SCHEMA
    source: str
    error: str | None = None
    """Why the build could not be read or, where `outcome` is set, audited."""
    name: str | None = None
    version: str | None = None
    release: str | None = None
    chroot: str | None = None
    outcome: Outcome | None = None
    seconds: float | None = None
    failure: Failure | None = None
    """With its best piece of evidence, and the start of each list."""
    packages: int | None = None
    packages_complete: bool = False
    no_evidence: tuple[Candidate, ...] = ()
    had: tuple[str, ...] = ()
    """The packages of its buildroot that match a query."""
    notes: tuple[Note, ...] = ()
    """One for each file that was not read, and each limit at which facts were dropped."""
    before: str | None = None
    """The source of the earlier build that it was compared with."""
    change: Change | None = None
    """None unless both builds are known to have ended."""
    waits_for: tuple[str, ...] = ()
    """The failed builds that would have made what it lacks."""


class Cause(Record, kw_only=True):
    signature: str
    kind: FailureKind
    sources: tuple[str, ...]
    example: Failure
    """That of the first source."""


class Update(Record, kw_only=True):
    """A change to the buildroots of a culprit's builds. Subpackages of one source are one update."""

    name: str
    packages: tuple[str, ...]
    old: str | None
    """None where it is new in the buildroots."""
    new: str | None
    """None where it left them, or can no longer be installed."""
    broken: int
    """How many of the culprit's newly broken builds got it."""
    passing: int
    """How many builds got it and succeeded."""
    basis: Literal["named", "tool", "exclusive"] | None
    """The error names it; it is the tool that gives such errors; or no build that succeeded has it."""


class Culprit(Record, kw_only=True):
    """Failures that one fix would mend."""

    kind: SymptomKind
    title: str
    mends: int
    """Its own builds, and those that wait for no others."""
    sources: tuple[str, ...]
    waiting: tuple[str, ...]
    """The builds that wait for one of `sources`, directly or through others."""
    causes: tuple[Cause, ...]
    update: Update | None = None
    """None without earlier builds, and where the evidence does not single one out."""
    suspects: tuple[Update, ...] = ()
    """Where there is no `update`, the first few that may be it."""
    report: str = ""
    """Markdown for a bug report."""


class Comparison(Record, kw_only=True):
    """With the earlier builds. Each list holds sources."""

    newly_broken: tuple[str, ...]
    mended: tuple[str, ...]
    still_broken: tuple[str, ...]
    not_compared: tuple[str, ...]
    """They have no earlier build, or one of the two has no known ending."""
    not_rebuilt: tuple[str, ...]
    """Earlier builds that no later one was compared with."""
    unreadable: tuple[str, ...]
    """Earlier builds that could not be read."""


class CandidateTotal(Weight, kw_only=True):
    """Each size is summed over the builds that give it, so the two cannot be compared."""

    name: str
    lower_bound: bool
    estimate: bool
    sources: tuple[str, ...]


class Survey(Record, kw_only=True):
    schema: int = SCHEMA
    outcomes: dict[str, int]
    """How many builds are `success`, `failure`, `incomplete` and `unreadable`."""
    culprits: tuple[Culprit, ...] = ()
    """Largest first, by `mends`."""
    causes: tuple[Cause, ...]
    """Commonest first."""
    before: Comparison | None = None
    no_evidence: tuple[CandidateTotal, ...]
    """Costliest first, by the kind of size that most builds give."""
    queries: tuple[str, ...]
    builds: tuple[Row, ...]
