"""A remote build's SRPM and RPMs. They can be large, so only the commands that need them download them."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from buildaudit import http, rpmfile, rpmlead
from buildaudit.errors import BuildauditError
from buildaudit.inputs.origin import Origin, Role, read_origin
from buildaudit.inputs.remote.files import WrongFile, bring
from buildaudit.inputs.remote.identify import identify
from buildaudit.inputs.remote.store import load_reference, temporary_folder
from buildaudit.inputs.source import Source
from buildaudit.inputs.unread import reason_of
from buildaudit.model.build import unread_note
from buildaudit.model.record import Record
from buildaudit.model.settings import Settings
from buildaudit.progress import say


class Brought(Record):
    path: Path
    is_damaged: bool


def srpm_of(source: Source) -> Path | None:
    """None where it has gone, or where the source may not use the network."""
    return source.srpm or next((file.path for file in brought(_origin(source), "srpm")), None)


def with_srpm(source: Source) -> Source:
    """For a rebuild, which may use the network. The service's SRPM takes the place of any other."""
    online = replace(source, srpm=None, settings=replace(source.settings, online=True))
    return replace(source, srpm=srpm_of(online) or source.srpm)


def rpms_of(source: Source) -> tuple[Path, ...]:
    """For a comparison, which can do without them."""
    try:
        return source.rpms or tuple(file.path for file in brought(_origin(source), "rpm"))
    except WrongFile as error:
        say(f"buildaudit: going on without the original RPMs: {error.message}")
        return ()


def with_spec(source: Source) -> Source:
    """The source with the spec that its service has. Koji keeps it only inside the SRPM."""
    if source.build.spec or source.srpm or not (remote := _on_its_service(source)):
        return source
    if remote.build.spec:
        return replace(source, build=replace(source.build, spec=remote.build.spec))
    srpm = None
    try:
        if not (rpmfile.has_bindings() and (srpm := srpm_of(remote))):
            return source
        return replace(source, srpm=srpm, build=replace(source.build, spec=rpmfile.spec_in_srpm(srpm)))
    except (WrongFile, rpmfile.UnreadableRpmError) as error:
        note = unread_note(reason_of(error, srpm) if srpm else error.message)
        return replace(source, build=replace(source.build, notes=(*source.build.notes, note)))


def brought(origin: Origin | None, role: Role) -> Iterator[Brought]:
    """Each file of that role that is still there, downloaded as it is asked for."""
    for file in origin.files if origin else ():
        if file.role != role:
            continue
        if origin and origin.finished:
            folder = http.cache_folder("builds", http.cache_key(f"{origin.url} {file.urls}"))
            folder.touch()
        else:
            folder = temporary_folder()
        path = folder / file.name
        if path.is_file() and not _is_damaged(path):
            yield Brought(path, is_damaged=False)
        elif bring(file, folder):
            is_damaged = _is_damaged(path)
            yield Brought(Path(shutil.move(path, temporary_folder())) if is_damaged else path, is_damaged)


def _is_damaged(path: Path) -> bool:
    """As far as this machine can tell. Such a file is not cached."""
    try:
        rpmfile.check_payload(path)
    except BuildauditError as error:
        return isinstance(error, rpmfile.DamagedRpmError) or not rpmlead.is_rpm(path)
    return False


def _origin(source: Source) -> Origin | None:
    remote = _on_its_service(source)
    return read_origin(remote.folder) if remote else None


def _on_its_service(source: Source) -> Source | None:
    if not source.settings.online:
        return None
    if read_origin(source.folder):
        return source
    try:
        reference = identify(source)
        return load_reference(reference, Settings()) if reference else None
    except BuildauditError as error:
        say(f"buildaudit: going on without the service's files: {error.message}")
        return None
