"""A file that the user did not name, and that cannot be read, costs only what it would have added."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from buildaudit.errors import BuildauditError
from buildaudit.model.build import Note, unread_note


@contextlib.contextmanager
def noting_failure(path: Path, notes: list[Note]) -> Iterator[None]:
    try:
        yield
    except (BuildauditError, OSError) as error:
        notes.append(unread_note(reason_of(error, path), path.name))


def reason_of(error: BuildauditError | OSError, path: Path) -> str:
    """With the file's name alone, since a note travels in snapshots and kits."""
    if isinstance(error, OSError):
        return f"{path.name} cannot be read: {error.strerror}"
    return error.message.replace(str(path), path.name)
