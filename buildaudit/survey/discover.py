"""Finds the builds in what the user named."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from buildaudit.errors import BuildauditError
from buildaudit.log.parse import plain_name
from buildaudit.sources import remote
from buildaudit.sources.local import is_build_folder

# What COPR and mock keep inside a result folder, with logs that are not another build.
_NOT_BUILDS = ("chroot_scan", "prev_build_backup", "fedora-review")


def find_builds(references: Sequence[str], chroot: str | None) -> list[str]:
    """Each build once, as a SOURCE. `chroot` narrows a COPR project."""
    builds: list[str] = []
    seen: set[Path] = set()
    for reference in references:
        if remote.is_remote(reference):
            project = remote.is_copr_project(reference)
            builds += remote.copr_project_builds(reference, chroot) if project else [reference]
        elif reference and Path(reference).exists():
            builds += map(str, _builds_at(Path(reference), seen))
        else:
            raise BuildauditError(
                f"{reference!r} does not exist", "Give folders of builds, logs, or copr:OWNER/PROJECT."
            )
    if not builds:
        raise BuildauditError(
            f"no build is in {', '.join(references)}",
            "A build is a result folder, a file named *.log (compressed or not), or a snapshot.",
        )
    return list(dict.fromkeys(builds))


def _builds_at(path: Path, seen: set[Path], *, in_a_build: bool = False) -> Iterator[Path]:
    if path.resolve() in seen:
        return
    seen.add(path.resolve())
    try:
        entries = sorted(entry for entry in path.iterdir() if not entry.name.startswith("."))
        folders = [entry for entry in entries if entry.is_dir() and entry.name not in _NOT_BUILDS]
        is_build = is_build_folder(path)
    except OSError:
        # A file, or a folder that cannot be listed: reading it will say which.
        yield path
        return
    if is_build:
        yield path
    elif not in_a_build:
        # A log and its compressed copy are one build.
        for file in {plain_name(file.name): file for file in entries if _holds_a_build(file)}.values():
            yield from _builds_at(file, seen)
    for folder in folders:
        yield from _builds_at(folder, seen, in_a_build=in_a_build or is_build)


def _holds_a_build(file: Path) -> bool:
    if not file.is_file():
        return False
    if file.suffix == ".json":
        with contextlib.suppress(OSError), file.open("rb") as stream:
            head = stream.read(100)
            return b'"schema"' in head and b'"name"' in head
    return plain_name(file.name).endswith((".log", ".log.txt"))
