"""A build together with the files that came with it."""

from pathlib import Path
from typing import Literal

from buildaudit.model.build import Build, Note
from buildaudit.model.record import Record
from buildaudit.model.settings import Settings

SpecState = Literal["same", "edited", "newer"]
"""Against the spec that was built. It is `newer` where only the files' times can tell."""


class Checkout(Record):
    folder: Path | None = None
    """None where only results were taken from it, and not its spec."""
    notes: tuple[Note, ...] = ()
    """What was taken from it, and what to know about that."""
    spec_state: SpecState = "same"
    is_on_other_branch: bool = False
    """Whether the results are of another chroot than the branch's."""


class Source(Record):
    build: Build
    """The user's chroot, spec, with/without and macros are already applied."""
    settings: Settings = Settings()
    """`online` is true for a remote source."""
    spec_path: Path | None = None
    srpm: Path | None = None
    rpms: tuple[Path, ...] = ()
    """The binary RPMs that the build made, where they are at hand."""
    folder: Path | None = None
    has_log: bool = True
    """False for a spec or an SRPM alone."""
    checkout: Checkout | None = None

    @property
    def srpm_is_named(self) -> bool:
        """Whether the user chose it. Any other was only found with the build."""
        is_given = self.settings.srpm is not None or self.settings.spec_is_packed
        return is_given or not (self.has_log or self.folder)
