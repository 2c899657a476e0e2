"""Why a build failed."""

from typing import Literal

from buildaudit.model.evidence import Evidence
from buildaudit.model.limits import Cut
from buildaudit.model.record import Record

FailureKind = Literal[
    "dependency",
    "repository",
    "source",
    "spec",
    "patch",
    "prep",
    "configure",
    "compile",
    "link",
    "test",
    "install",
    "files-missing",
    "files-unpackaged",
    "network",
    "timeout",
    "out-of-memory",
    "disk-full",
    "other",
]


class Failure(Record):
    kind: FailureKind
    phase: str | None
    summary: str
    evidence: tuple[Evidence, ...] = ()
    """Best first."""
    signature: str = ""
    """The cause without what varies between builds, so that equal failures compare equal."""
    dependencies: tuple[str, ...] = ()
    patches: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    involved: tuple[str, ...] = ()
    """Files under /usr or /opt and `-l` libraries that the whole first error names, nearest first."""
    suggested_requirements: tuple[str, ...] = ()
    missing_log: str | None = None
    """The file that holds the cause, where it was not given."""
    cut: tuple[Cut, ...] = ()
    """The limits at which facts were dropped."""
    certainty: Literal["sure", "probable", "unknown"] = "sure"
    """Whether the summary names the cause. It is `unknown` where the logs show none."""

    @property
    def listed(self) -> tuple[str, ...]:
        """What failed, for the kinds that consist of a list. Tools print it in any order."""
        lists = {"dependency": self.dependencies, "test": self.tests}
        return self.files if self.kind.startswith("files-") else lists.get(self.kind, ())
