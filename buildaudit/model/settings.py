"""What the user says about a build. Unlike a log's words, these are trusted."""

from pathlib import Path

from buildaudit.model.record import Record
from buildaudit.model.task import Repo


class Settings(Record, kw_only=True):
    chroot: str | None = None
    attempt: int | None = None
    """Which of several appended runs to read, from 1. The default is the last."""
    spec: Path | None = None
    srpm: Path | None = None
    sources: Path | None = None
    """A folder of tarballs and patches, for an audit."""
    with_options: tuple[str, ...] = ()
    without_options: tuple[str, ...] = ()
    macros: dict[str, str] = {}
    only_repos: tuple[Repo, ...] = ()
    added_repos: tuple[Repo, ...] = ()
    online: bool = False

    @property
    def spec_is_packed(self) -> bool:
        """Whether an RPM was given for the spec."""
        return self.spec is not None and self.spec.suffix == ".rpm"

    @property
    def allows_metadata(self) -> bool:
        return bool(self.online or self.only_repos or self.added_repos)
