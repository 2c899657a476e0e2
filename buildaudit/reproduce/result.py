"""What `reproduce` wrote, what it ran, and how that compares with the original."""

from pathlib import Path
from typing import Literal

from buildaudit.model.build import Note, Outcome
from buildaudit.model.failure import Failure
from buildaudit.model.record import SCHEMA, Record
from buildaudit.model.task import Repo
from buildaudit.rebuild.pin import Pin

Stage = Literal["kit", "download", "buildroot", "build"]


class Check(Record):
    subject: Literal["buildroot", "outcome", "rpms", "dependencies", "files"]
    same: bool | None
    """None where the original gives nothing to compare with."""
    summary: str
    differences: tuple[str, ...] = ()


class Reproduction(Record, kw_only=True):
    schema: int = SCHEMA
    name: str
    chroot: str | None
    arch: str
    kit: str
    files: tuple[str, ...]
    """The kit's files, relative to it."""
    engine: str
    image: str | None
    sources: str | None
    network: bool
    repos: tuple[Repo, ...]
    recorded_packages: int
    notes: tuple[Note, ...]
    reached: Stage = "kit"
    """The last stage that was run."""
    pins: tuple[Pin, ...] = ()
    outcome: Outcome | None = None
    """The rebuild's. None where no buildroot was made."""
    original_outcome: Outcome | None = None
    """None where no buildroot was made, or the source has no log."""
    failure: Failure | None = None
    matches: bool | None = None
    """None where nothing was run, or nothing could be compared."""
    checks: tuple[Check, ...] = ()
    results: str | None = None
    rpms: tuple[str, ...] = ()
    shell: str | None = None
    """The command that opens a shell in the buildroot."""


def script_in(kit: str) -> str:
    """As a shell would find it."""
    script = Path(kit, "reproduce.sh")
    return f"./{script}" if len(script.parts) == 1 or kit.startswith("-") else str(script)
