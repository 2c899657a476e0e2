"""How much some packages are, in number and in bytes."""

from collections.abc import Sequence
from typing import Protocol

from buildaudit.model.record import Record


class Sized(Protocol):
    @property
    def download_size(self) -> int | None: ...

    @property
    def installed_size(self) -> int | None: ...


class Weight(Record, kw_only=True):
    """A size is None unless it is known for each of the packages."""

    packages: int = 0
    download_size: int | None = None
    installed_size: int | None = None


def weigh(packages: Sequence[Sized], less: Sequence[Sized] = ()) -> Weight:
    def net(field: str) -> int | None:
        sizes = [getattr(package, field) for package in (*packages, *less)]
        return None if None in sizes else sum(sizes[: len(packages)]) - sum(sizes[len(packages) :])

    return Weight(
        packages=len(packages) - len(less),
        download_size=net("download_size"),
        installed_size=net("installed_size"),
    )


def heft(weight: Sized) -> int:
    """What to sort by: dnf4 lists download sizes, and dnf5 installed ones."""
    return weight.download_size or weight.installed_size or 0
