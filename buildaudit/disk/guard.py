"""Keeps the outputs of one run apart from its inputs and from each other, and checks them beforehand."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import IO

from buildaudit.errors import BuildauditError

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
    """One run, which will write `outputs` at its end. It stops as soon as it has another use for one.

    Inside another run, it is a part of that one.
    """
    run = _run.get() or _Run()
    token = _run.set(run)
    try:
        for output in outputs:
            check_writable(output)
            if descriptor_of(output) is None and not is_stream(output):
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
    if descriptor_of(path) is None and not os.access(path if path.exists() else folder, os.W_OK):
        raise BuildauditError(f"cannot write {path}: it is read-only for you")


def is_stream(path: Path) -> bool:
    return path.exists() and not path.is_file()


def descriptor_of(path: Path) -> int | None:
    """Which of this process's open files a name such as /dev/stdout stands for."""
    for _ in range(_MOST_LINKS):
        if found := _DESCRIPTOR.fullmatch(_entry(path)):
            return int(found[1]) if Path(found[0]).parent.samefile("/dev/fd") else None
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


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
