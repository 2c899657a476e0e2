"""The one error that buildaudit raises for a job that cannot be done."""

import contextlib
from collections.abc import Iterator


class BuildauditError(Exception):
    """A cause that the user can act on, with a hint at how."""

    def __init__(self, message: str, hint: str | None = None) -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return self.message


class SeveralChroots(BuildauditError):
    """A remote build has more than one chroot or arch, and none was chosen."""

    parts: tuple[tuple[str, str, str], ...] = ()
    """The name of each, its state, and the SOURCE that means it."""


@contextlib.contextmanager
def from_system() -> Iterator[None]:
    """Turns what the system refuses into that error. A closed pipe is no fault, and passes."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise BuildauditError(
            f"{error.filename}: {error.strerror}" if error.filename else str(error)
        ) from error
    except UnicodeEncodeError as error:
        message = f"an argument or a file's name is not valid UTF-8: {error.object[:200]}"
        raise BuildauditError(message) from error
