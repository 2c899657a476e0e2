"""What a graph answers with."""

from typing import Literal

from buildaudit.model.package import Package
from buildaudit.model.record import Record

LinkKind = Literal["requires", "recommends", "supplements"]
Clue = Literal["name", "usual", "source", "alone"]
"""What a guessed link rests on: the two names, what such a package usually needs, an equal version and
release, or that nothing else was asked for."""
Origin = Literal["requirement", "base", "log"]


class Exactness(Record, kw_only=True):
    exact: int
    """How many of the buildroot's packages the metadata holds in the very version."""
    by_name: tuple[str, ...]
    """The names of those that it holds in another version only."""
    missing: tuple[str, ...]
    """The names of those that it lacks. What they provide and require is unknown."""


class Saving(Record, kw_only=True):
    packages: tuple[Package, ...]
    """What leaves the buildroot."""
    instead: tuple[Package, ...] = ()
    """What comes in its place, where something else needs another provider."""
    exact: bool
    """False for an estimate, which can be too high or too low."""


class Installation(Saving, kw_only=True):
    """Here `packages` are what comes."""

    provider: str | None
    """The one of them that meets the first requirement."""


class Link(Record, kw_only=True):
    """One step of a chain, to `package`."""

    package: str
    dependency: str | None = None
    """None for a chain's first package."""
    kind: LinkKind = "requires"
    declared_by: str | None = None
    """Whose dependency it is. That is the step before, unless that step only meets its condition."""
    clue: Clue | None = None
    """Set where the link is guessed from the log."""


class Chain(Record, kw_only=True):
    origin: Origin
    """`log`: the log asked for the first package, and no known requirement did."""
    requirement: str | None = None
    links: tuple[Link, ...]


class Shadowed(Record, kw_only=True):
    package: Package
    """In the buildroot, from a third-party repo."""
    hidden: Package
    """The distribution's newest of that name."""
