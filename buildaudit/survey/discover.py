"""Finds the builds in what the user named."""

import contextlib
import os
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path

from buildaudit.errors import BuildauditError
from buildaudit.inputs import remote
from buildaudit.inputs.local import ORIGIN
from buildaudit.knowledge.builders import LOG_NAMES
from buildaudit.log.parse import plain_name

# What COPR and mock keep inside a result folder, with logs that are not another build.
_NOT_BUILDS = ("chroot_scan", "prev_build_backup", "fedora-review")


def find_builds(references: Sequence[str], chroot: str | None) -> list[str]:
    """Each build once, as a SOURCE. `chroot` narrows a COPR project."""
    if chroot and not any(map(is_project, references)):
        raise BuildauditError(
            "--chroot narrows a COPR project, and none was given", "Name that chroot's folders instead."
        )
    builds: list[str] = []
    seen: set[tuple[int, int]] = set()
    for reference in references:
        path = Path(reference)
        if is_project(reference):
            builds += remote.copr_project_builds(reference, chroot)
        elif remote.is_remote(reference):
            builds.append(reference)
        elif reference and (path.is_dir() or path.is_file()):
            builds += map(str, _builds_at(path, seen))
        else:
            fault = "is no file or folder" if reference == "-" or path.exists() else "does not exist"
            raise BuildauditError(
                f"{reference!r} {fault}", "Give folders of builds, logs, or copr:OWNER/PROJECT."
            )
    if not builds:
        raise BuildauditError(
            f"no build is in {', '.join(references)}",
            "A build is a result folder, a file named *.log (compressed or not), or a snapshot.",
        )
    return list(dict.fromkeys(builds))


def is_project(reference: str) -> bool:
    return remote.is_remote(reference) and remote.is_copr_project(reference)


def _builds_at(path: Path, seen: set[tuple[int, int]], *, in_a_build: bool = False) -> Iterator[Path]:
    """This runs before any worker can, so it asks the file system no more than it must."""
    try:
        status = path.stat()
        if (status.st_dev, status.st_ino) in seen:
            return
        seen.add((status.st_dev, status.st_ino))
        with os.scandir(path) as listing:
            entries = {entry.name: _is_folder(entry) for entry in listing if not entry.name.startswith(".")}
    except OSError:
        # A file, or a folder that cannot be listed: reading it will say which.
        yield path
        return
    files = sorted(name for name, is_folder in entries.items() if not is_folder)
    is_build = any(plain_name(name) in (*LOG_NAMES, ORIGIN) for name in files)
    if is_build:
        yield path
    elif not in_a_build:
        # A log and its compressed copy are one build.
        for name in {plain_name(name): name for name in files if _holds_a_build(path / name)}.values():
            yield from _builds_at(path / name, seen)
    for name in sorted(entries.keys() - {*files, *_NOT_BUILDS}):
        yield from _builds_at(path / name, seen, in_a_build=in_a_build or is_build)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        # A link into a loop, or into a folder that may not be entered.
        return False


def _holds_a_build(file: Path) -> bool:
    """A log that cannot be reached counts, so that it gets a row. A pipe does not: it would never end."""
    is_log = plain_name(file.name).endswith(".log")
    with contextlib.suppress(OSError):
        if not stat.S_ISREG(file.stat().st_mode):
            return False
        if file.suffix == ".json":
            with file.open("rb") as stream:
                head = stream.read(100)
            return b'"schema"' in head and b'"name"' in head
    return is_log
