"""Messages and progress bars on standard error."""

import sys
from typing import TYPE_CHECKING

from buildaudit.cli.console import disarmed
from buildaudit.model.text import printable
from buildaudit.progress import Progress

if TYPE_CHECKING:
    from rich import progress as bars

_bars: dict[str, "bars.Progress"] = {}


def say(message: str) -> None:
    print(disarmed(printable(message)), file=sys.stderr, flush=True)


def agrees(terms: str, *, beforehand: bool) -> bool:
    """Only a terminal is asked: a pipe may hold the log."""
    say(terms)
    if beforehand or not (sys.stdin and sys.stdin.isatty()):
        return beforehand
    print("Go on? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def show_progress(progress: Progress) -> None:
    """A count is drawn only on a terminal."""
    if progress.kind == "message":
        say(progress.text)
    elif sys.stderr.isatty():
        bar = _bars[progress.text] = _bars.get(progress.text) or _started(progress)
        bar.update(bar.task_ids[0], completed=progress.done)
        if progress.kind == "count-ended":
            _bars.pop(progress.text).stop()


def _started(progress: Progress) -> "bars.Progress":
    from rich import progress as bars
    from rich.console import Console

    bar = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.DownloadColumn() if progress.in_bytes else bars.MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
    )
    bar.add_task(disarmed(printable(progress.text)), total=progress.total)
    bar.start()
    return bar
