"""A file that the user did not name, and that cannot be read, costs only what it would have added."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from buildaudit.disk.spool import Data
from buildaudit.errors import BuildauditError
from buildaudit.inputs.files import read_file
from buildaudit.model.build import Note, unread_note


@contextlib.contextmanager
def noting_failure(path: Path, notes: list[Note]) -> Iterator[None]:
    try:
        yield
    except (BuildauditError, OSError) as error:
        notes.append(_note(error, path))


class LogReader:
    """Reads the logs of a folder, and remembers those that failed."""

    def __init__(self) -> None:
        self.errors: dict[Path, BuildauditError] = {}

    @property
    def notes(self) -> list[Note]:
        return [_note(error, path) for path, error in self.errors.items()]

    def best_of(self, copies: Iterable[Path]) -> tuple[str, Data] | None:
        """Its name and content. The compressed copy, which sorts last, is made once the log is whole."""
        for path in sorted(copies, reverse=True):
            try:
                return path.name, read_file(path)
            except BuildauditError as error:
                self.errors[path] = error
        return None


def reason_of(error: BuildauditError | OSError, path: Path) -> str:
    """With the file's name alone, since a note travels in snapshots and kits."""
    if isinstance(error, OSError):
        return f"{path.name} cannot be read: {error.strerror}"
    return error.message.replace(str(path), path.name)


def _note(error: BuildauditError | OSError, path: Path) -> Note:
    return unread_note(reason_of(error, path), path.name)
