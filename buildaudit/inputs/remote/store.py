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
from buildaudit.inputs.local import ORIGIN, note_inputs, with_settings
from buildaudit.inputs.origin import FORMAT, Origin, RemoteFile, write_origin
from buildaudit.inputs.remote import plain
from buildaudit.inputs.remote.files import WrongFile, bring, is_page
from buildaudit.inputs.remote.reference import SERVICES, PlainUrl, parse_reference
from buildaudit.inputs.remote.service import Gone, Reference
from buildaudit.inputs.saved import has_logs, load_saved
from buildaudit.inputs.source import Source
from buildaudit.inputs.unread import noting_failure
from buildaudit.knowledge.arches import is_arch
from buildaudit.model.build import Note, unread_note
from buildaudit.model.settings import Settings

UNUSED_DAYS = 30
SOUND = ".sound"
"""Marks an entry of the cache that has been read without a fault."""


def load_remote(reference: str, settings: Settings) -> Source:
    return load_reference(parse_reference(reference), settings)


def load_reference(reference: Reference | PlainUrl, settings: Settings) -> Source:
    folder, checked = logs_folder(reference, settings.chroot)
    # A bare arch, or a name such as COPR's for the source build, only chooses among a build's parts.
    chroot = settings.chroot or ""
    is_part = is_arch(chroot) or any(chroot in service.PARTS for service in SERVICES.values())
    settings = replace(settings, online=True, chroot=None if is_part else settings.chroot)
    if checked is None or settings.attempt is not None:
        return load_saved(folder, settings)
    # It may have been read before it was moved to its place.
    note_inputs(folder)
    spec_path = checked.spec_path and folder / checked.spec_path.name
    return with_settings(replace(checked, settings=settings, folder=folder, spec_path=spec_path))


def logs_folder(
    reference: Reference | PlainUrl, chroot: str | None, *, every_log: bool = False
) -> tuple[Path, Source | None]:
    """A folder with the build's origin, logs, spec and other small files, and the build if it was just read.

    Without `every_log`, one that the server withholds is only noted, as long as another is there.
    """
    if isinstance(reference, PlainUrl):
        folder = temporary_folder()
        write_origin(plain.bring_url(reference.url, folder), folder)
        return folder, None
    name, locate = reference.lookup(chroot)
    entry = http.cache_folder("builds") / http.cache_key(f"{FORMAT} {name}")
    with http.locked(entry):
        checked = None
        if (entry / SOUND).exists() or (checked := _mark_if_sound(entry)):
            entry.touch()
            return entry, checked
        try:
            return _brought_anew(entry, locate(), every_log)
        except BuildauditError:
            # An earlier release cached builds unread, and such an entry may be all that is left.
            if (entry / ORIGIN).is_file() and examine(entry)[0]:
                return entry, None
            raise


def _brought_anew(entry: Path, origin: Origin, every_log: bool) -> tuple[Path, Source | None]:
    if not origin.finished:
        return _fill(temporary_folder(), origin, every_log), None
    with disk.writing(entry.parent), disk.scratch_in(entry.parent) as scratch:
        filled = _fill(scratch / "build", origin, every_log)
        if not (checked := _mark_if_sound(filled)):
            return Path(shutil.move(filled, temporary_folder())), None
        _forget_unused(entry.parent)
        disk.remove_folder(entry)
        return filled.rename(entry), checked


def examine(folder: Path) -> tuple[Source | None, list[Note]]:
    """The build that was brought here, without the user's settings, and what keeps it from being whole."""
    from buildaudit.spec.evaluate import evaluate_spec

    try:
        source = load_saved(folder, Settings(online=True))
    except BuildauditError as error:
        return None, [Note("unreadable", f"It cannot be read: {error.message}.")]
    faults = [note for note in source.build.notes if note.is_of_unread_file]
    if spec := source.build.spec:
        with noting_failure(folder / spec.name, faults):
            evaluate_spec(spec, source.build)
    return source, faults


def _mark_if_sound(folder: Path) -> Source | None:
    if not (folder / ORIGIN).is_file() or any(map(is_page, disk.entries_of(folder))):
        return None
    source, faults = examine(folder)
    if faults:
        return None
    (folder / SOUND).touch()
    return source


def temporary_folder() -> Path:
    """Removed when the process ends, even if it is a pool's worker, where atexit does not run."""
    return Path(tempfile.mkdtemp(dir=get_temp_dir()))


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
    instead = "Resubmit it, or give a copy of its log. Next time, `buildaudit fetch` keeps a build."
    hint = f"{SERVICES[origin.service].PRUNING} {instead}"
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
