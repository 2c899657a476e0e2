"""What every function of the API does around its work."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from buildaudit import disk
from buildaudit.errors import BuildauditError, from_system
from buildaudit.model.settings import Settings
from buildaudit.progress import OnProgress, reporting_to

if TYPE_CHECKING:
    from buildaudit.audit.gate.policy import Policy

Place = str | os.PathLike[str]
DEFAULTS = Settings()


@contextlib.contextmanager
def running(progress: OnProgress | None, settings: Settings = DEFAULTS, *sources: Place) -> Iterator[None]:
    """Guards the job's inputs, sends its reports to `progress`, and lets out only one kind of error."""
    if both := {*settings.with_options} & {*settings.without_options}:
        raise BuildauditError(f"{min(both)} is given to both --with and --without", "Drop one of them.")
    if sources.count("-") > 1:
        raise BuildauditError("standard input can hold only one of the builds", "Save the other to a file.")
    with from_system(), disk.guarding(), reporting_to(progress):
        yield


def check_count(name: str, count: int | None, least: int) -> None:
    if count is not None and count < least:
        raise BuildauditError(f"{name} is {count}, and must be at least {least}")


def words(given: Place | Sequence[Place]) -> tuple[str, ...]:
    """One string is one word, and not a sequence of letters."""
    return tuple(os.fspath(each) for each in ([given] if isinstance(given, str | os.PathLike) else given))


def policy_of(file: Place | None, fail_on: Sequence[str], baseline: Place | None) -> "Policy | None":
    from buildaudit.audit.gate.choose import choose_policy

    return choose_policy(Path(file) if file else None, words(fail_on), Path(baseline) if baseline else None)
