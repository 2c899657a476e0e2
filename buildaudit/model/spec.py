"""A spec's BuildRequires, as evaluated for one chroot."""

from buildaudit.model.record import Record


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
    """Set where the text or a condition could not be evaluated."""


class Spec(Record):
    file: str
    name: str | None = None
    version: str | None = None
    release: str | None = None
    requirements: tuple[Requirement, ...] = ()
    generates_requirements: bool = False
    notes: tuple[str, ...] = ()
