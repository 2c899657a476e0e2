"""Brings a remote build's logs into a folder: in the cache if they are final, otherwise for this run only."""

import shutil
import tempfile
import time
from multiprocessing.util import get_temp_dir
from pathlib import Path

from msgspec.structs import replace

from buildaudit import disk, http
from buildaudit.errors import BuildauditError
from buildaudit.http.reply import shown
from buildaudit.inputs.local import ORIGIN
from buildaudit.inputs.origin import FORMAT, Origin, RemoteFile, write_origin
from buildaudit.inputs.remote import copr, koji, plain
from buildaudit.inputs.remote.choice import Gone
from buildaudit.inputs.remote.files import WrongFile, bring, is_page
from buildaudit.inputs.remote.reference import (
    SOURCE_BUILD,
    CoprBuild,
    CoprFolder,
    CoprProject,
    KojiBuild,
    KojiBuildroot,
    KojiTask,
    PlainUrl,
    Reference,
    parse_reference,
)
from buildaudit.inputs.saved import has_logs, load_saved
from buildaudit.inputs.source import Source
from buildaudit.inputs.unread import noting_failure
from buildaudit.knowledge.arches import is_arch
from buildaudit.model.build import Note, unread_note
from buildaudit.model.settings import Settings

UNUSED_DAYS = 30
SOUND = ".sound"
"""Marks an entry of the cache that has been read without a fault."""
_UNREADABLE = "unreadable"
_INSTEAD = "Resubmit it, or give a copy of its log. Next time, `buildaudit fetch` keeps a build."
_GONE = {
    "copr": f"COPR deletes failed and superseded builds after 14 days. {_INSTEAD}",
    "koji": f"Koji keeps the logs of failed and scratch builds only for a while. {_INSTEAD}",
}


def load_remote(reference: str, settings: Settings) -> Source:
    return load_reference(parse_reference(reference), settings)


def load_reference(reference: Reference, settings: Settings) -> Source:
    folder = logs_folder(reference, settings.chroot)
    # A bare arch, or COPR's name for the source build, only chooses among a build's parts.
    if settings.chroot and (is_arch(settings.chroot) or settings.chroot in ("noarch", SOURCE_BUILD)):
        settings = replace(settings, chroot=None)
    return load_saved(folder, replace(settings, online=True))


def logs_folder(reference: Reference, chroot: str | None, *, every_log: bool = False) -> Path:
    """A folder with the build's origin, logs, spec and other small files.

    Without `every_log`, one that the server withholds is only noted, as long as another is there.
    """
    if isinstance(reference, PlainUrl):
        folder = temporary_folder()
        write_origin(plain.bring_url(reference.url, folder), folder)
        return folder
    if isinstance(reference, KojiBuild | KojiBuildroot):
        reference = koji.task_of(reference)
    if isinstance(reference, CoprBuild):
        reference, chroot = replace(reference, chroot=reference.chroot or chroot), None
    entry = http.cache_folder("builds") / http.cache_key(f"{FORMAT} {reference!r} {chroot}")
    with http.locked(entry):
        if (entry / SOUND).exists() or _mark_if_sound(entry):
            entry.touch()
            return entry
        try:
            return _brought_anew(entry, _locate(reference, chroot), every_log)
        except BuildauditError:
            # An earlier release cached builds unread, and such an entry may be all that is left.
            if (entry / ORIGIN).is_file() and all(note.code != _UNREADABLE for note in faults_in(entry)):
                return entry
            raise


def _brought_anew(entry: Path, origin: Origin, every_log: bool) -> Path:
    if not origin.finished:
        return _fill(temporary_folder(), origin, every_log)
    with disk.writing(entry.parent), disk.scratch_in(entry.parent) as scratch:
        filled = _fill(scratch / "build", origin, every_log)
        if not _mark_if_sound(filled):
            return Path(shutil.move(filled, temporary_folder()))
        _forget_unused(entry.parent)
        disk.remove_folder(entry)
        return filled.rename(entry)


def faults_in(folder: Path) -> list[Note]:
    """What keeps the build that was brought here from being read in full."""
    from buildaudit.spec.evaluate import evaluate_spec

    try:
        build = load_saved(folder, Settings(online=True)).build
    except BuildauditError as error:
        return [Note(_UNREADABLE, f"It cannot be read: {error.message}.")]
    faults = [note for note in build.notes if note.is_of_unread_file]
    if build.spec:
        with noting_failure(folder / build.spec.name, faults):
            evaluate_spec(build.spec, build)
    return faults


def _mark_if_sound(folder: Path) -> bool:
    if not (folder / ORIGIN).is_file() or any(map(is_page, disk.entries_of(folder))) or faults_in(folder):
        return False
    (folder / SOUND).touch()
    return True


def temporary_folder() -> Path:
    """Removed when the process ends, even if it is a pool's worker, where atexit does not run."""
    return Path(tempfile.mkdtemp(dir=get_temp_dir()))


def _locate(reference: CoprBuild | CoprFolder | CoprProject | KojiTask, chroot: str | None) -> Origin:
    match reference:
        case CoprBuild():
            return copr.locate_build(reference)
        case CoprFolder():
            return copr.locate_folder(reference)
        case KojiTask():
            return koji.locate_task(reference, chroot)
    raise BuildauditError(
        f"{reference.owner}/{reference.dirname} is a COPR project, not a build",
        "Give one build's URL or copr:ID. `buildaudit survey` takes a whole project.",
    )


def _fill(folder: Path, origin: Origin, every_log: bool) -> Path:
    folder.mkdir(exist_ok=True)
    withheld: list[tuple[RemoteFile, BuildauditError]] = []

    def is_brought(file: RemoteFile) -> bool:
        try:
            return bring(file, folder) is not None
        except (WrongFile, http.Forbidden) as error:
            withheld.append((file, error))
            return False

    logs = [file for file in origin.files if file.role == "log" and is_brought(file)]
    if withheld and (every_log or not has_logs(origin, folder)):
        raise withheld[0][1]
    if not logs and not origin.buildroot:
        raise _without_logs(origin)
    for other in origin.files:
        if other.role in ("spec", "other"):
            is_brought(other)
    notes = [unread_note(error.message, file.name) for file, error in withheld]
    write_origin(replace(origin, notes=(*origin.notes, *notes)), folder)
    return folder


def _without_logs(origin: Origin) -> BuildauditError:
    where = shown(origin.url)
    hint = _GONE[origin.service or "copr"]
    if origin.state == "running":
        return BuildauditError(f"{where} has no log yet: it is only starting", "Try again in a minute.")
    if origin.state is None:
        return Gone(f"there are no logs at {where}: it was pruned, or never existed", hint)
    reason = f" It failed with: {origin.reason}" if origin.reason else ""
    return Gone(f"the logs of {where} have been pruned.{reason}".removesuffix("."), hint)


def _forget_unused(cache: Path) -> None:
    for entry in disk.entries_of(cache):
        try:
            unused = entry.stat().st_mtime < time.time() - UNUSED_DAYS * 86400
        except FileNotFoundError:
            continue
        if unused and entry.is_dir():
            disk.remove_folder(entry)
        elif unused:
            entry.unlink(missing_ok=True)
