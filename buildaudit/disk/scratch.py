"""Hidden folders for unfinished work, and the clearing of those that killed runs left."""

import contextlib
import fcntl
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

_SCRATCH = ".buildaudit-scratch-"
_LOCK = ".lock"


@contextlib.contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """A hidden folder from which files can be renamed into place. Those of killed runs go first."""
    import tempfile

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


def remove_folder(folder: Path) -> None:
    """For a folder of ours. No half of it is ever left under its name."""
    with contextlib.suppress(FileNotFoundError), scratch_in(folder.parent) as scratch:
        folder.rename(scratch / "removed")


def entries_of(folder: Path) -> list[Path]:
    """Without what a run that was killed left behind."""
    return sorted(path for path in folder.iterdir() if not path.name.startswith(_SCRATCH))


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
