"""A build together with the files that came with it."""

from pathlib import Path

from buildaudit.model.build import Build
from buildaudit.model.record import Record
from buildaudit.model.settings import Settings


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

    @property
    def srpm_is_named(self) -> bool:
        """Whether the user chose it. Any other was only found with the build."""
        return self.settings.srpm is not None or not (self.has_log or self.folder)
