"""Saves a remote build in a folder of the user's, where every command reads it without the network."""

import filecmp
import itertools
from pathlib import Path

from buildaudit import disk
from buildaudit.errors import BuildauditError
from buildaudit.inputs.local import ORIGIN
from buildaudit.inputs.origin import Origin, State, is_file_name, read_origin
from buildaudit.inputs.remote import is_remote
from buildaudit.inputs.remote.artifacts import brought, is_damaged
from buildaudit.inputs.remote.reference import parse_reference
from buildaudit.inputs.remote.store import SOUND, examine, logs_folder
from buildaudit.inputs.saved import has_logs
from buildaudit.model.build import Note
from buildaudit.model.record import SCHEMA, Record


class SavedFile(Record):
    name: str
    size: int


class Fetched(Record, kw_only=True):
    schema: int = SCHEMA
    url: str
    name: str | None
    chroot: str | None
    state: State | None
    folder: str
    files: tuple[SavedFile, ...]
    notes: tuple[Note, ...]


def fetch(
    reference: str,
    out: Path,
    *,
    chroot: str | None = None,
    srpm: bool = True,
    rpms: bool = False,
    force: bool = False,
) -> Fetched:
    """Everything is downloaded before `out` is touched."""
    if not is_remote(reference):
        raise BuildauditError(f"{reference} is not remote", "Give a URL, copr:ID[/CHROOT] or koji:TASK.")
    if out.exists() and not out.is_dir():
        raise BuildauditError(f"{out} is not a folder", "Give --out a new or empty folder.")
    folder, _ = logs_folder(parse_reference(reference), chroot, every_log=True)
    origin = read_origin(folder)
    assert origin is not None
    srpms = list(itertools.islice(brought(origin, "srpm"), 1)) if srpm else None
    binaries = list(brought(origin, "rpm")) if rpms else None
    small = [path for path in disk.entries_of(folder) if path.name not in (SOUND, ORIGIN)]
    large = [*(srpms or ()), *(binaries or ())]
    # The origin comes last, so a folder that has it has the rest.
    files = {path.name: path for path in [*small, *large, folder / ORIGIN]}
    faults = [] if (folder / SOUND).exists() else examine(folder)[1]
    for path in filter(is_damaged, large):
        faults.append(Note("damaged", f"{path.name} is no RPM, or is damaged. It was saved as it came."))
    _check_room(out, files, origin, force)
    outdated = _outdated(out, origin, files)
    if faults:
        # What is here may be the better copy, and the only one.
        outdated += [name for name in files if (out / name).is_file() and not _same(out / name, files[name])]
    out.mkdir(parents=True, exist_ok=True)
    with disk.staged(out, files):
        # Nothing tells whether the user has changed them, so they stay, under names that are not read.
        aside = [f"{name} is now {disk.set_aside(out / name).name}" for name in outdated]
    moved = [Note("set-aside", f"The earlier {change}.") for change in aside]
    return Fetched(
        url=origin.url,
        name=origin.name,
        chroot=origin.chroot,
        state=origin.state,
        folder=str(out),
        files=tuple(SavedFile(name, path.stat().st_size) for name, path in sorted(files.items())),
        notes=(*faults, *_gaps(origin, has_logs(origin, folder), srpms, binaries), *moved),
    )


def _check_room(out: Path, files: dict[str, Path], origin: Origin, force: bool) -> None:
    """Another build's files would be read as this one's, so they are in the way even under other names."""
    present = disk.entries_of(out) if out.is_dir() else []
    for path in present:
        if path.name in files and path.is_dir() and not path.is_symlink():
            raise BuildauditError(f"{path} is a folder, where a file must go", "Give --out a new folder.")
    changed = [path.name for path in present if path.name in files and not _same(path, files[path.name])]
    # A fetch that was killed leaves some of the files, and no origin.
    is_this_build = _same(out / ORIGIN, files[ORIGIN]) or all(path.name in files for path in present)
    if force or (is_this_build and not changed):
        return
    problem = (
        f"would replace {', '.join(changed)} in {out}" if changed else f"would mix with what {out} holds"
    )
    raise BuildauditError(f"the files of {origin.url} {problem}", "Give --out a new folder, or add --force.")


def _outdated(out: Path, origin: Origin, files: dict[str, Path]) -> list[str]:
    """What an earlier fetch left that does not belong to this one, such as a running build's log."""
    try:
        earlier = read_origin(out)
    except BuildauditError:
        return []
    current = {file.name for file in origin.files if earlier and earlier.url == origin.url} | set(files)
    names = [file.name for file in earlier.files] if earlier else []
    return [name for name in names if name not in current and is_file_name(name) and (out / name).is_file()]


def _same(one: Path, other: Path) -> bool:
    return one.is_file() and filecmp.cmp(one, other, shallow=False)


def _gaps(
    origin: Origin, logged: bool, srpms: list[Path] | None, rpms: list[Path] | None
) -> tuple[Note, ...]:
    gaps = {
        "running": origin.state == "running"
        and "The build is still running. When it has ended, fetch it again with --force.",
        "logs-gone": not logged
        and "The builder's logs are not there. Only the service's own record was saved.",
        "no-srpm": srpms == [] and "No SRPM is there, so a rebuild will need --srpm or the spec's sources.",
        "no-rpms": rpms == [] and "No binary RPM is there: the build made none, or they were pruned.",
    }
    return tuple(Note(code, message) for code, message in gaps.items() if message)
