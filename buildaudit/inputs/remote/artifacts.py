"""A remote build's SRPM and RPMs. They can be large, so only the commands that need them download them."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from buildaudit import http, rpmfile, rpmlead
from buildaudit.errors import BuildauditError
from buildaudit.inputs.origin import Origin, Role, read_origin
from buildaudit.inputs.remote.files import WrongFile, bring
from buildaudit.inputs.remote.reference import identify
from buildaudit.inputs.remote.store import SOUND, load_reference, temporary_folder
from buildaudit.inputs.source import Source
from buildaudit.inputs.unread import reason_of
from buildaudit.model.build import Note, unread_note
from buildaudit.model.settings import Settings


def srpm_of(source: Source, limit: int | None = None) -> Path | None:
    """None where it has gone, or where the source may not use the network."""
    return source.srpm or next(_files_of(source, "srpm", [], limit), None)


def with_srpm(source: Source) -> Source:
    """For a rebuild, which may use the network. The service's SRPM takes the place of any other."""
    notes: list[Note] = []
    online = replace(source, settings=replace(source.settings, online=True))
    return _noted(replace(source, srpm=next(_files_of(online, "srpm", notes), source.srpm)), notes)


def rpms_of(source: Source, notes: list[Note]) -> tuple[Path, ...]:
    """For a comparison, which can do without them. If it must, `notes` gets the reason."""
    try:
        return source.rpms or tuple(_files_of(source, "rpm", notes))
    except WrongFile as error:
        notes.append(Note("rpms-unread", f"The original RPMs were left out: {error.message}."))
        return ()


def with_spec(source: Source) -> Source:
    """The source with the spec that its service has. Koji keeps it only inside the SRPM."""
    notes: list[Note] = []
    if source.build.spec or source.srpm or not (remote := _on_its_service(source, notes)):
        return _noted(source, notes)
    if remote.build.spec:
        return replace(source, build=replace(source.build, spec=remote.build.spec))
    srpm = None
    try:
        if not (rpmfile.has_bindings() and (srpm := srpm_of(remote))):
            return source
        return replace(source, srpm=srpm, build=replace(source.build, spec=rpmfile.spec_in_srpm(srpm)))
    except (WrongFile, rpmfile.UnreadableRpmError) as error:
        return _noted(source, [unread_note(reason_of(error, srpm) if srpm else error.message)])


def brought(origin: Origin, role: Role, limit: int | None = None) -> Iterator[Path]:
    """Each file of that role that is still there, downloaded as it is asked for."""
    for file in (file for file in origin.files if file.role == role):
        if origin.finished:
            folder = http.cache_folder("builds", http.cache_key(f"{origin.url} {file.urls}"))
            folder.touch()
        else:
            folder = temporary_folder()
        path = folder / file.name
        if path.is_file() and not is_damaged(path):
            yield path
            continue
        path.with_name(SOUND).unlink(missing_ok=True)
        if bring(file, folder, limit=limit):
            yield Path(shutil.move(path, temporary_folder())) if is_damaged(path) else path


def is_damaged(path: Path) -> bool:
    """As far as this machine can tell. Such a file is not cached, and a whole one is checked only once."""
    if not path.with_name(SOUND).exists():
        try:
            rpmfile.check_payload(path)
        except BuildauditError as error:
            return isinstance(error, rpmfile.DamagedRpmError) or not rpmlead.is_rpm(path)
        path.with_name(SOUND).touch()
    return False


def _files_of(source: Source, role: Role, notes: list[Note], limit: int | None = None) -> Iterator[Path]:
    if (remote := _on_its_service(source, notes)) and (origin := read_origin(remote.folder)):
        yield from brought(origin, role, limit)


def _noted(source: Source, notes: list[Note]) -> Source:
    new = (note for note in notes if note not in source.build.notes)
    return replace(source, build=replace(source.build, notes=(*source.build.notes, *new)))


def _on_its_service(source: Source, notes: list[Note]) -> Source | None:
    if not source.settings.online:
        return None
    if read_origin(source.folder):
        return source
    try:
        reference = identify(source)
        return load_reference(reference, Settings()) if reference else None
    except BuildauditError as error:
        notes.append(Note("service-unread", f"The service's files were left out: {error.message}."))
        return None
