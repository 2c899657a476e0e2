"""Writes files whole or not at all."""

import contextlib
import errno
import itertools
import os
import shutil
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO

from buildaudit.disk.guard import check_writable, descriptor_of, is_input, is_stream, note_own
from buildaudit.disk.scratch import scratch_in
from buildaudit.errors import BuildauditError
from buildaudit.progress import say


def write_file(path: Path, data: bytes) -> None:
    """For a file that the user named. Its mode, its owner and all links to it stay."""
    check_writable(path)
    if (descriptor := descriptor_of(path)) is not None or is_stream(path):
        # Opening /dev/stdout anew would empty a file that the shell appends to.
        try:
            with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:  # noqa: PTH123
                stream.write(data)
        except OSError as error:
            error.filename = str(path)
            raise
        return
    with writing(path):
        target = Path(os.path.realpath(path))
        if not target.exists():
            _swap(target, data, None)
        elif (old := target.stat()).st_nlink > 1:
            _overwrite(target, data)
        else:
            try:
                _swap(target, data, old)
            except OSError as error:
                # The folder is closed, the file is another user's, or it is mounted by itself.
                if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY, errno.EINVAL):
                    raise
                _overwrite(target, data)


@contextlib.contextmanager
def staged(folder: Path, files: Mapping[str, Path | bytes]) -> Iterator[None]:
    """Makes all the files, runs the block, and only then gives them their names in `folder`, in order.

    A path is copied. The names may be a stranger's, so a link under one is replaced, and not followed.
    """
    for name in files:
        note_own(folder / name)
        if is_input(folder / name):
            raise BuildauditError(
                f"{folder / name} is an input, and would be overwritten", "Give --out another folder."
            )
    with writing(folder), scratch_in(folder) as scratch:
        for number, (name, content) in enumerate(files.items()):
            _make(scratch / str(number), content, folder / name)
        yield
        for number, name in enumerate(files):
            (folder / name).parent.mkdir(exist_ok=True)
            (scratch / str(number)).replace(folder / name)


def put_files(folder: Path, files: Mapping[str, Path | bytes]) -> None:
    with staged(folder, files):
        pass


def set_aside(path: Path, aloud: str | None = None) -> Path:
    """For a file that is in the way and may be the user's. It is named as `mv --backup` would."""
    names = (path.with_name(f"{path.name}.~{number}~") for number in itertools.count(1))
    moved = path.rename(next(name for name in names if not os.path.lexists(name)))
    if aloud:
        say(f"warning: {path} {aloud}, and is now {moved.name}")
    return moved


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """The system's error would name a scratch file, or none."""
    try:
        yield
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        raise BuildauditError(
            f"cannot write {path}: {error.strerror or error}",
            "What was there before is whole. Free some space, and run again." if is_full else None,
        ) from error


def _swap(target: Path, data: bytes, old: os.stat_result | None) -> None:
    with scratch_in(target.parent) as scratch:
        with (scratch / "new").open("wb") as file:
            if old:
                os.fchown(file.fileno(), old.st_uid, old.st_gid)
                shutil.copystat(target, file.name)
                os.utime(file.name)
            file.write(data)
            _flush(file)
        (scratch / "new").replace(target)


def _overwrite(target: Path, data: bytes) -> None:
    """Where a new file cannot stand for the old. A copy of the old stays until the new is whole."""
    import tempfile

    before = target.read_bytes()
    folder = target.parent if os.access(target.parent, os.W_OK) else None
    with contextlib.ExitStack() as stack:
        descriptor, copy = tempfile.mkstemp(prefix=f"{target.name[:50]}.", suffix=".before", dir=folder)
        stack.callback(os.unlink, copy)
        with os.fdopen(descriptor, "wb") as kept, tempfile.TemporaryFile(dir=folder) as rehearsal:
            # On btrfs, even rewriting a file takes new space.
            for file, content in ((kept, before), (rehearsal, data)):
                file.write(content)
                _flush(file)
        try:
            _fill(target, data)
        except BaseException:
            with contextlib.suppress(OSError):
                _fill(target, before)
            if target.read_bytes() != before:
                stack.pop_all()
                raise BuildauditError(
                    f"cannot write {target}", f"Its earlier content is in {copy}."
                ) from None
            raise


def _fill(target: Path, data: bytes) -> None:
    with target.open("r+b") as file:
        file.write(data)
        file.truncate()
        _flush(file)


def _make(new: Path, content: Path | bytes, target: Path) -> None:
    with new.open("wb") as file:
        if isinstance(content, Path):
            with content.open("rb") as source:
                shutil.copyfileobj(source, file)
        else:
            file.write(content)
        _flush(file)
    if isinstance(content, Path):
        shutil.copystat(content, new)
    mode = stat.S_IMODE(new.stat().st_mode)
    is_program = content.startswith(b"#!") if isinstance(content, bytes) else mode & stat.S_IXUSR
    if target.is_file() and not target.is_symlink():
        mode = stat.S_IMODE(target.stat().st_mode)
    if is_program and not mode & stat.S_IXUSR:
        mode |= (mode & 0o444) >> 2
    new.chmod(mode)


def _flush(file: IO[bytes]) -> None:
    """Some file systems tell only now that they are full."""
    file.flush()
    os.fsync(file.fileno())
