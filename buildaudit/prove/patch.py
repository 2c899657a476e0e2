"""The proved edit in the spec's own bytes, which JSON cannot hold where they are no UTF-8."""

from pathlib import Path

from buildaudit import disk
from buildaudit.errors import BuildauditError
from buildaudit.model.record import Record


class Patch(Record):
    diff: bytes = b""
    before: bytes = b""
    after: bytes = b""

    def write_to(self, spec: Path) -> None:
        if spec.read_bytes() != self.before:
            raise BuildauditError(
                f"{spec} was edited while the builds ran, so it is left as it is",
                "Run again, or apply the patch by hand.",
            )
        disk.write_file(spec, self.after)
