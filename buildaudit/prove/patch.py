"""The proved edit in the spec's own bytes, which JSON cannot hold where they are no UTF-8."""

import shutil
import tempfile
from pathlib import Path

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
        target = spec.resolve()
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            copy = Path(scratch, target.name)
            copy.write_bytes(self.after)
            shutil.copymode(target, copy)
            copy.replace(target)
