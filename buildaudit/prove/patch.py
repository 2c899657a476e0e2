"""The proved edit in the spec's own bytes, which JSON cannot hold where they are no UTF-8."""

from pathlib import Path

from buildaudit import disk
from buildaudit.errors import BuildauditError
from buildaudit.model.record import Record


class Patch(Record):
    diff: bytes = b""
    before: bytes = b""
    after: bytes = b""
    spec: Path | None = None
    """None where the spec is no file of the user's, as when it is inside an SRPM."""

    def apply(self) -> None:
        if not self.diff:
            return
        if (spec := self.spec) is None:
            raise BuildauditError("there is no spec file to edit", "Name it with --spec FILE.")
        if spec.read_bytes() != self.before:
            raise BuildauditError(
                f"{spec} was edited while the builds ran, so it is left as it is",
                "Run again, or apply the patch by hand.",
            )
        disk.write_file(spec, self.after)
