"""The one door for writing files: whole or not at all, and never over a file that the same run reads."""

import contextlib
import errno
import fcntl
import itertools
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import IO

from buildaudit.errors import BuildauditError
from buildaudit.progress import say

_SCRATCH = ".buildaudit-scratch-"
_LOCK = ".lock"
_DESCRIPTOR = re.compile(r"/(?:dev|proc/\d+)/fd/(\d+)")
_MOST_LINKS = 40


class _OverlapError(Exception):
    """No BuildauditError yet, so that code which goes on without an unreadable file lets it pass."""


class _Run:
    def __init__(self) -> None:
        self.outputs: list[Path] = []
        self.inputs: set[str] = set()


_run: ContextVar[_Run | None] = ContextVar("run", default=None)


@contextlib.contextmanager
def guarding(outputs: Iterable[Path] = ()) -> Iterator[None]:
    """One run, which will write `outputs` at its end. It stops as soon as it has another use for one."""
    run = _Run()
    token = _run.set(run)
    try:
        for output in outputs:
            check_writable(output)
            if _descriptor(output) is None and not _is_stream(output):
                _keep_apart(output, "is given for two results")
                run.outputs.append(output)
        yield
    except _OverlapError as overlap:
        raise BuildauditError(str(overlap), "Give the result another name.") from None
    finally:
        _run.reset(token)


def note_input(path: Path) -> None:
    """For a file that this run reads, if only through another process."""
    _keep_apart(path, "is an input, and would be overwritten")
    if run := _run.get():
        run.inputs.add(os.path.realpath(path))


def note_inputs_in(folder: Path) -> None:
    """For a folder of which another process may read any file."""
    run = _run.get()
    for output in run.outputs if run else ():
        if output.exists() and output.resolve().is_relative_to(folder.resolve()):
            note_input(output)


def note_own(path: Path) -> None:
    """For a file that the command makes, besides its result."""
    _keep_apart(path, "is one of the files that this command writes")


def has_outputs() -> bool:
    run = _run.get()
    return bool(run and run.outputs)


def open_input(path: Path) -> IO[bytes]:
    note_input(path)
    return path.open("rb")


def is_input(path: Path) -> bool:
    """Whether putting another file in its place would take an input away."""
    run = _run.get()
    return run is not None and _entry(path) in run.inputs


def check_writable(path: Path) -> None:
    """Tells before the work, which can take hours."""
    folder = Path(os.path.realpath(path)).parent
    if path.is_dir():
        raise BuildauditError(f"cannot write {path}: it is a folder", "Give the name of a file.")
    if not path.exists() and not folder.is_dir():
        raise BuildauditError(f"cannot write {path}: its folder does not exist")
    if _descriptor(path) is None and not os.access(path if path.exists() else folder, os.W_OK):
        raise BuildauditError(f"cannot write {path}: it is read-only for you")


def write_file(path: Path, data: bytes) -> None:
    """For a file that the user named. Its mode, its owner and all links to it stay."""
    check_writable(path)
    if (descriptor := _descriptor(path)) is not None or _is_stream(path):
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


def remove_folder(folder: Path) -> None:
    """For a folder of ours. No half of it is ever left under its name."""
    with contextlib.suppress(FileNotFoundError), scratch_in(folder.parent) as scratch:
        folder.rename(scratch / "removed")


def entries_of(folder: Path) -> list[Path]:
    """Without what a run that was killed left behind."""
    return sorted(path for path in folder.iterdir() if not path.name.startswith(_SCRATCH))


@contextlib.contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """A hidden folder from which files can be renamed into place. Those of killed runs go first."""
    # A folder may take files and still not be listed.
    with contextlib.suppress(PermissionError):
        for left in [name for name in os.listdir(folder) if name.startswith(_SCRATCH)]:  # noqa: PTH208
            with contextlib.suppress(OSError), _locked(folder / left) as is_abandoned:
                if is_abandoned:
                    shutil.rmtree(folder / left)
    with contextlib.ExitStack() as stack:
        while True:
            scratch = Path(tempfile.mkdtemp(prefix=_SCRATCH, dir=folder))
            stack.callback(shutil.rmtree, scratch, ignore_errors=True)
            # Until it is locked, another run may take it for a killed one's.
            with contextlib.suppress(FileNotFoundError, BlockingIOError):
                stack.enter_context(_locked(scratch))
                break
        yield scratch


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


@contextlib.contextmanager
def _locked(scratch: Path) -> Iterator[bool]:
    """False on a file system that has no locks."""
    if scratch.is_symlink():
        raise NotADirectoryError
    with os.fdopen(os.open(scratch / _LOCK, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600), "wb") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise
        except OSError:
            yield False
        else:
            # Whoever held it before may have removed the folder.
            (scratch / _LOCK).stat()
            yield True


def _keep_apart(path: Path, problem: str) -> None:
    run = _run.get()
    for output in run.outputs if run else ():
        is_same = os.path.realpath(path) == os.path.realpath(output)
        with contextlib.suppress(OSError):
            is_same = path.samefile(output)
        if is_same:
            raise _OverlapError(f"{output} {problem}")


def _entry(path: Path) -> str:
    """Its full name, with every link followed but the last."""
    return str(Path(os.path.realpath(path.parent), path.name))


def _is_stream(path: Path) -> bool:
    return path.exists() and not path.is_file()


def _descriptor(path: Path) -> int | None:
    """Which of this process's open files a name such as /dev/stdout stands for."""
    for _ in range(_MOST_LINKS):
        if found := _DESCRIPTOR.fullmatch(_entry(path)):
            return int(found[1]) if Path(found[0]).parent.samefile("/dev/fd") else None
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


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
