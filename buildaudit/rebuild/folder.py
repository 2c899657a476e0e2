"""Writes a kit's files, and remembers their checksums so that it never replaces one of the user's."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import msgspec

from buildaudit import disk
from buildaudit.errors import BuildauditError
from buildaudit.model.record import Record, to_json

MANIFEST = ".kit.json"
VERSION = 2
_OTHER = "other"
_HINT = "Choose another folder with --out, or let --force set aside what is in the way."


class _Manifest(Record):
    version: int
    files: dict[str, str] = {}
    """The checksums of the files that buildaudit wrote."""
    coming: dict[str, str] = {}
    """The same for those that it is about to write, in case it is killed."""
    unsure: tuple[str, ...] = ()
    """Those of `files` that may be the user's: version 1 also listed the sources that it found in place."""

    def has(self, name: str, checksum: str) -> bool:
        return checksum != _OTHER and checksum in (self.files.get(name), self.coming.get(name))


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
    if not force and disk.entries_of(folder):
        raise BuildauditError(f"{folder} is not empty, and is no kit", _HINT)
    _record(folder, _Manifest(VERSION))


def save_files(folder: Path, files: Mapping[str, Path | str], *, force: bool = False) -> None:
    """A value is a file to copy, or text. Nothing is written unless all can be."""
    for name in (*files, MANIFEST):
        disk.note_own(folder / name)
    inner_folders = {(folder / name).parent for name in files} - {folder}
    for inner in filter(Path.is_file, inner_folders):
        raise BuildauditError(f"{inner} is a file, where the kit needs a folder", "Give --out a new folder.")
    claim(folder, force=force)
    known = _manifest(folder, force=force)
    contents = {
        name: each.parent.resolve() / each.name
        if isinstance(each, Path)
        else each.encode(errors="surrogateescape")
        for name, each in files.items()
    }
    wanted = {name: _checksum(content) for name, content in contents.items()}
    for link in filter(Path.is_symlink, inner_folders if force else ()):
        disk.set_aside(link, aloud="is a link")
    present = {name: _state(folder, name) for name in known.files | known.coming | wanted}
    ours = {name: state for name, state in present.items() if state and known.has(name, state)}
    # With `--sources kit/sources`, a file is its own copy, even if it is a link.
    coming = {
        name: checksum
        for name, checksum in wanted.items()
        if present[name] != checksum and contents[name] != folder.resolve() / name
    }
    users = [name for name in coming if present[name] and name not in ours]
    if users and not force:
        hint = f"To build with it, give --spec {folder / users[0]}. " * users[0].endswith(".spec") + _HINT
        raise BuildauditError(f"{folder / users[0]} is not as buildaudit wrote it", hint)
    doubtful = [name for name in known.unsure if name in ours]
    during = _Manifest(VERSION, ours, coming, tuple(name for name in doubtful if name not in coming))
    stale = {name for name in ours.keys() - {*wanted, *doubtful} if not disk.is_input(folder / name)}
    if coming or stale or during != known:
        _swap(folder, during, contents, stale, aside=coming.keys() & {*users, *doubtful})


def _swap(
    folder: Path, during: _Manifest, contents: Mapping[str, Path | bytes], stale: set[str], aside: set[str]
) -> None:
    """Wherever this is killed, the manifest knows each file that is ours."""
    with disk.staged(folder, {name: contents[name] for name in during.coming}):
        _record(folder, during)
        for name in stale:
            (folder / name).unlink()
        for name in sorted(aside):
            disk.set_aside(folder / name, aloud="may be yours")
    kept = {name: checksum for name, checksum in during.files.items() if name not in stale}
    _record(folder, _Manifest(VERSION, kept | during.coming, unsure=during.unsure))


def _checksum(content: Path | bytes) -> str:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    disk.note_input(content)
    return sha256_of(content)


def _record(folder: Path, manifest: _Manifest) -> None:
    disk.put_files(folder, {MANIFEST: to_json(manifest)})


def _manifest(folder: Path, *, force: bool) -> _Manifest:
    """With `force`, one that cannot be read counts as empty."""
    try:
        manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=_Manifest)
        problem = f"{folder} is a kit from a newer buildaudit" if manifest.version > VERSION else None
    except msgspec.DecodeError as error:
        problem = f"{folder / MANIFEST} is damaged: {error}"
    if problem and force:
        return _Manifest(VERSION)
    if problem:
        raise BuildauditError(problem, _HINT)
    if manifest.version == 1:
        sources = tuple(name for name in manifest.files if name.startswith("sources/"))
        return _Manifest(VERSION, manifest.files, unsure=sources)
    return manifest


def _state(folder: Path, name: str) -> str | None:
    """A file's checksum, None where there is none, and _OTHER for anything but a file inside the kit."""
    path = folder / name
    if path.resolve() != folder.resolve() / name or not path.resolve().is_relative_to(folder.resolve()):
        return _OTHER
    if not path.exists():
        return None
    return sha256_of(path) if path.is_file() else _OTHER
