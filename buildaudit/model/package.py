"""Packages: those installed in a buildroot, and those that a build made."""

from typing import Literal

from buildaudit.model.record import Record

Stage = Literal["base", "static", "dynamic"]


class Nevra(Record):
    name: str
    epoch: int | None
    """None where the source drops epochs, as file names and mock's own list do."""
    version: str
    release: str
    arch: str | None

    @property
    def evr(self) -> str:
        return (
            f"{self.epoch}:{self.version}-{self.release}" if self.epoch else f"{self.version}-{self.release}"
        )

    @property
    def nevra(self) -> str:
        return f"{self.name}-{self.evr}.{self.arch}" if self.arch else f"{self.name}-{self.evr}"

    @property
    def is_source(self) -> bool:
        return self.arch in ("src", "nosrc")

    @property
    def nvra(self) -> str:
        nvr = f"{self.name}-{self.version}-{self.release}"
        return f"{nvr}.{self.arch}" if self.arch else nvr


class Package(Nevra):
    repo: str | None = None
    stage: Stage | None = None
    direct: bool | None = None
    """Whether it was asked for in its stage, rather than pulled in."""
    weak: bool = False
    download_size: int | None = None
    installed_size: int | None = None
    url: str | None = None
    """Where the source says that the file was, as a lock does."""


class BuiltRpm(Nevra):
    """An SRPM has the arch `src`."""

    provides: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
