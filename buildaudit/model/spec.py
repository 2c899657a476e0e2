"""A spec's BuildRequires, as evaluated for one chroot."""

from typing import Literal

from buildaudit.model.record import Record

MAX_SPEC_BYTES = 4 * 1024 * 1024


class Requirement(Record):
    text: str
    """One dependency with its macros expanded, such as `gcc >= 11` or `(a or b)`."""
    name: str
    """The text without its version constraint."""
    constraint: str | None = None
    line: int | None = None
    condition: str | None = None
    """The conditionals around it, as written."""
    active: bool | None = True
    """None where a condition could not be evaluated."""
    unknown_because: str | None = None
    """Set where the text or a condition could not be evaluated. What is unknown stays as it was written."""
    written: str | None = None
    """Its own stretch of the line, before expansion. None where it has none, and so cannot be edited."""
    column: int | None = None
    """Where `written` starts, from 1."""

    @property
    def solvable(self) -> str:
        """What to ask a solver for: without its version, if that holds a macro that is not known."""
        return self.name if "%" in self.text else self.text


class Bcond(Record):
    name: str
    is_on: bool
    when_on: tuple[Requirement, ...]
    """The lines that apply only with it."""
    when_off: tuple[Requirement, ...]


class Spec(Record):
    file: str
    name: str | None = None
    version: str | None = None
    release: str | None = None
    requirements: tuple[Requirement, ...] = ()
    """In the spec's order, with those of false branches."""
    requires: dict[str, tuple[Requirement, ...]] = {}
    """By the name of each package that it builds: the `Requires` that are or may be in force."""
    sources: dict[str, bool] = {}
    """The Source and Patch files, and whether each is surely in force. "" stands for unknown names."""
    generates_requirements: bool = False
    has_check: bool = False
    """Whether %check surely has something to do."""
    switches: dict[str, bool] = {}
    """Each `%bcond` whose state is known, and whether it is on."""
    bconds: tuple[Bcond, ...] = ()
    """Where they were asked for: those that decide requirements."""
    notes: tuple[str, ...] = ()
    complete: bool = True
    """False where a line that could not be evaluated may add requirements; a note names it."""
    origin: Literal["text", "srpm", "rpm"] = "text"
    """What decided: the spec's text, an SRPM's header, or rpm itself."""
