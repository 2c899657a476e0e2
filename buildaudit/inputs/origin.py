"""What a service said about a build. It is saved beside the logs, so that the folder stands alone."""

import re
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from buildaudit import disk
from buildaudit.errors import BuildauditError
from buildaudit.http.reply import shown
from buildaudit.inputs.local import ORIGIN
from buildaudit.inputs.unread import reason_of
from buildaudit.model.build import Note, Service, unread_note
from buildaudit.model.package import Package
from buildaudit.model.record import Record, to_json
from buildaudit.model.task import Task

FORMAT = 1

_FILE_NAME = r"\A[A-Za-z0-9_][A-Za-z0-9_.+~^@,-]{0,199}\Z"
FileName = Annotated[str, msgspec.Meta(pattern=_FILE_NAME)]
WebUrl = Annotated[str, msgspec.Meta(pattern=r"\Ahttps?://")]
State = Literal["succeeded", "failed", "canceled", "running"]
Role = Literal["log", "spec", "srpm", "rpm", "other"]


class RemoteFile(Record):
    name: FileName
    role: Role
    urls: tuple[WebUrl, ...]
    """Tried in order. The file may be at none of them."""


class Origin(Record, kw_only=True):
    format: int = FORMAT
    url: str
    """A SOURCE that names exactly this build."""
    service: Service | None = None
    state: State | None = None
    """None where no service was asked."""
    finished: bool = False
    """Whether the files will stay as they are."""
    reason: str | None = None
    """The service's own words for a failure."""
    name: str | None = None
    version: str | None = None
    release: str | None = None
    chroot: str | None = None
    arch: str | None = None
    task: Task = Task()
    buildroot: tuple[Package, ...] = ()
    """Koji's record, which outlives the logs."""
    notes: tuple[Note, ...] = ()
    files: tuple[RemoteFile, ...] = ()
    only_file: FileName | None = None
    """Set where the URL named one file that belongs to no result folder."""


class _Header(Record):
    format: int


def is_file_name(name: str) -> bool:
    """Whether a server's name for a file can be used as it is, inside a folder of ours."""
    return re.search(_FILE_NAME, name) is not None and name != ORIGIN


def write_origin(origin: Origin, folder: Path) -> None:
    disk.put_files(folder, {ORIGIN: shown(to_json(origin).decode()).encode()})


def read_origin(folder: Path | None, notes: list[Note] | None = None) -> Origin | None:
    """None also for one that cannot be read, which `notes` is then told."""
    if folder is None or not (path := folder / ORIGIN).is_file():
        return None
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        if (found := msgspec.json.decode(text, type=_Header).format) > FORMAT:
            raise BuildauditError(
                f"{path} has format {found}, and this buildaudit reads up to {FORMAT}", "Upgrade buildaudit."
            )
        return msgspec.json.decode(text, type=Origin)
    except (OSError, msgspec.DecodeError, RecursionError) as error:
        if notes is not None:
            reason = reason_of(error, path) if isinstance(error, OSError) else f"{ORIGIN} is damaged: {error}"
            notes.append(unread_note(reason))
        return None
