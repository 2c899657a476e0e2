"""What a build with the recorder in its spec says that it opened."""

from typing import Literal

from buildaudit.model.evidence import Evidence
from buildaudit.model.record import Record

FileKind = Literal["content", "library", "description", "listed"]
"""The most telling first; see `knowledge.opened`."""


class Files(Record):
    kind: FileKind
    count: int
    examples: tuple[str, ...]
    """Up to three paths, the most telling first. `?` stands for a byte that a log may lose."""


class RecordedPackage(Record):
    name: str
    opened: tuple[Files, ...] = ()
    unseen: tuple[Files, ...] = ()
    """Something read these before the build began, so a later read cannot show.

    Also those that the recorder itself read first, and those that another package owns too.
    """
    evidence: Evidence | None = None


class Recording(Record):
    packages: tuple[RecordedPackage, ...] = ()
    """Of a package that is not here, nothing was opened."""
    until: str | None = None
    """The last section that it covers. `%files` includes rpm's dependency generators."""
    problem: str | None = None
    """Why nothing was recorded, or why the record cannot be trusted. Then `packages` is empty."""
    evidence: Evidence | None = None
