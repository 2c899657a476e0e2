"""The result of a survey."""

from buildaudit.model.build import Note, Outcome
from buildaudit.model.failure import Failure, FailureKind
from buildaudit.model.record import SCHEMA, Record
from buildaudit.model.weight import Weight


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


class Cause(Record, kw_only=True):
    signature: str
    kind: FailureKind
    sources: tuple[str, ...]
    example: Failure
    """That of the first source."""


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
    causes: tuple[Cause, ...]
    """Commonest first."""
    no_evidence: tuple[CandidateTotal, ...]
    """Costliest first, by the kind of size that most builds give."""
    queries: tuple[str, ...]
    builds: tuple[Row, ...]
