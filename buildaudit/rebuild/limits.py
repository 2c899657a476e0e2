"""How many trials may run, and where they are kept."""

from pathlib import Path

from buildaudit.model.record import Record


class Limits(Record, kw_only=True):
    folder: Path | None = None
    """The default is in the user's cache."""
    budget: int | None = None
    """Trials that an earlier run saved do not count."""
    jobs: int | None = None
    fresh: bool = False
