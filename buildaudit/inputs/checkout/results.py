"""Finds the result folders under a checkout."""

import os
from collections.abc import Iterator
from pathlib import Path

from buildaudit.inputs.local import is_build_folder
from buildaudit.knowledge.builders import LOG_NAMES
from buildaudit.log.parse import plain_name

# rpkg has results_NAME/VERSION/RELEASE, or results/mock_NAME/VERSION/RELEASE if it is set to.
_NAMED = ("results_{}", "results/mock_{}")
_LEVELS = 2
# What people give to mock's --resultdir.
_PLAIN = ("results", "result")


def results_in(checkout: Path, name: str | None) -> list[Path]:
    """The newest first. A `name` with results of its own leaves out those of other packages."""
    tops = [top for form in _NAMED if name and (top := checkout / form.format(name)).is_dir()]
    tops = tops or [top for form in _NAMED for top in checkout.glob(form.format("*"))]
    plain = [checkout / each for each in _PLAIN if _has_logs(checkout / each)]
    return newest_first([*plain, *(folder for top in tops for folder in results_under(top))])


def results_under(top: Path, levels: int = _LEVELS) -> Iterator[Path]:
    if _has_logs(top):
        yield top
    elif levels and os.access(top, os.R_OK | os.X_OK) and top.is_dir():
        for inner in top.iterdir():
            yield from results_under(inner, levels - 1)


def checkout_above(folder: Path) -> Path | None:
    """For results_NAME and results_NAME/VERSION, the folder that holds them."""
    whole = Path(os.path.abspath(folder))  # noqa: PTH100
    for steps, each in enumerate([whole, *whole.parents][:_LEVELS], 1):
        for form in _NAMED:
            if each.match(form.format("*")):
                return Path(os.path.normpath(folder.joinpath(*[".."] * (steps + form.count("/")))))
    return None


def newest_first(folders: list[Path]) -> list[Path]:
    return sorted(folders, key=lambda folder: (logged_at(folder), folder), reverse=True)


def logged_at(folder: Path) -> float:
    """By its logs: a folder's own time stays as it is when mock appends to them."""
    files = [path for path in folder.iterdir() if path.is_file()]
    logs = [path for path in files if plain_name(path.name) in LOG_NAMES]
    logs = logs or [path for path in files if path.suffix == ".log"]
    return max((path.stat().st_mtime for path in logs), default=0)


def _has_logs(folder: Path) -> bool:
    return os.access(folder, os.R_OK | os.X_OK) and is_build_folder(folder)
