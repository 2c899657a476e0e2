"""How a job tells its caller what it is doing. Only the caller decides what is shown."""

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Literal

from buildaudit.model.record import Record


class Progress(Record):
    """A message for the user, or the state of a count that `text` names."""

    text: str
    kind: Literal["message", "count", "count-ended"] = "message"
    done: int = 0
    total: int | None = None
    in_bytes: bool = False


OnProgress = Callable[[Progress], None]
# A thread that is to report needs a copy of its parent's context.
_listener: ContextVar[OnProgress] = ContextVar("listener", default=lambda _progress: None)


@contextlib.contextmanager
def reporting_to(listener: OnProgress | None) -> Iterator[None]:
    """None leaves the reports with whoever has them."""
    token = _listener.set(listener or _listener.get())
    try:
        yield
    finally:
        _listener.reset(token)


def say(message: str) -> None:
    _listener.get()(Progress(message))


@contextlib.contextmanager
def counting(label: str, total: int | None, *, in_bytes: bool = False) -> Iterator[Callable[[int], None]]:
    """Yields the function that adds to the count."""
    listener, done = _listener.get(), 0

    def advance(steps: int) -> None:
        nonlocal done
        done += steps
        listener(Progress(label, "count", done, total, in_bytes))

    advance(0)
    try:
        yield advance
    finally:
        listener(Progress(label, "count-ended", done, total, in_bytes))
