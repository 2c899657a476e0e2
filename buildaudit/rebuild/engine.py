"""What an engine is: an order goes in, and logs and RPMs come out."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from buildaudit.model.record import Record
from buildaudit.rebuild.plan import Plan
from buildaudit.rebuild.trials import Ending, Order


class Abilities(Record, kw_only=True):
    """The planners give an engine no order that needs more."""

    pin: bool = False
    """Install exactly an order's `packages` and `generator_packages`."""
    erase: bool = False
    """Erase its `hidden` packages by force."""
    watch: bool = False
    """See which files the build opens."""
    record: bool = False
    """Put the recorder into the spec of an order that asks to be watched."""
    jobs: int | None = None
    """How many builds suit it at a time, where that does not depend on this machine."""


class Engine(Protocol):
    can: Abilities

    def __init__(self, plan: Plan, folder: Path) -> None:
        """`folder` is where the plan's sources and packages are downloaded."""

    def check(self) -> None:
        """Raises if it could not build. Nothing is downloaded before this."""

    def terms(self, sources: Sequence[Path], spec: str) -> str | None:
        """What the user must agree to before the first build, if anything."""

    def take_packages(self) -> None:
        """Called when more packages were downloaded, which later orders may pin."""

    def build(self, order: Order, sources: Sequence[Path], results: Path, stop: threading.Event) -> Ending:
        """Makes the folder `results`, with the logs and RPMs under mock's names. Several run at once.

        It raises where the fault is not the order's, and ends early in any way once `stop` is set.
        What it puts beside `results` is still there when an unfinished order is given again.
        """

    def clean_up(self) -> list[str]:
        """Ends and removes what the work folder's runs have left elsewhere, and names it."""
