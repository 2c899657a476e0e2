"""Writes a kit's files, and remembers their checksums so that it never replaces one of the user's."""

import hashlib
import shutil
from collections.abc import Mapping
from pathlib import Path

import msgspec

from buildaudit.errors import BuildauditError
from buildaudit.model.record import Record, to_json

MANIFEST = ".kit.json"
VERSION = 1
_HINT = "Choose another folder with --out, or let --force replace what is in the way."


class _Manifest(Record):
    version: int
    files: dict[str, str] = {}


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def claim(folder: Path, *, force: bool = False) -> None:
    """Makes `folder` a kit's own, unless it holds something else."""
    if (folder / MANIFEST).is_file():
        return
    if folder.exists() and not folder.is_dir():
        raise BuildauditError(f"{folder} is a file", "Give --out a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    if not force and any(folder.iterdir()):
        raise BuildauditError(f"{folder} is not empty, and is no kit", _HINT)
    (folder / MANIFEST).write_bytes(to_json(_Manifest(VERSION)))


def save_files(folder: Path, files: Mapping[str, Path | str], *, force: bool = False) -> None:
    """A value is a file to copy, or text. Nothing is written unless all can be."""
    claim(folder, force=force)
    before = {} if force and not _is_readable(folder) else _manifest(folder).files
    after = {
        name: sha256_of(content)
        if isinstance(content, Path)
        else hashlib.sha256(content.encode()).hexdigest()
        for name, content in files.items()
    }
    present = {name: _state(folder, name) for name in before | after}
    users = [name for name in after if present[name] not in (None, before.get(name), after[name])]
    if users and not force:
        raise BuildauditError(f"{folder / users[0]} is not as buildaudit wrote it", _HINT)
    for name, content in files.items():
        if present[name] != after[name]:
            _write(folder, name, content)
    for name in before.keys() - after.keys():
        if present[name] == before[name]:
            (folder / name).unlink()
    (folder / MANIFEST).write_bytes(to_json(_Manifest(VERSION, after)))


def _manifest(folder: Path) -> _Manifest:
    try:
        manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=_Manifest)
    except msgspec.DecodeError as error:
        raise BuildauditError(f"{folder / MANIFEST} is damaged: {error}", _HINT) from error
    if manifest.version > VERSION:
        raise BuildauditError(f"{folder} is a kit from a newer buildaudit", _HINT)
    return manifest


def _is_readable(folder: Path) -> bool:
    try:
        _manifest(folder)
    except BuildauditError:
        return False
    return True


def _state(folder: Path, name: str) -> str | None:
    """A file's checksum, None where there is none, and "other" for anything but a file inside the kit."""
    path = folder / name
    if path.resolve() != folder.resolve() / name or not path.resolve().is_relative_to(folder.resolve()):
        return "other"
    if not path.exists():
        return None
    return sha256_of(path) if path.is_file() else "other"


def _write(folder: Path, name: str, content: Path | str) -> None:
    path = folder / name
    if path.parent != folder and path.parent.is_symlink():
        path.parent.unlink()
    path.parent.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)
    if isinstance(content, Path):
        shutil.copy2(content, path)
    else:
        path.write_bytes(content.encode())
        if content.startswith("#!"):
            path.chmod(0o755)
