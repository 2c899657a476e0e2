"""A report without a format. Every string in it is plain text, and each format escapes it."""

from typing import Literal

from buildaudit.model import units
from buildaudit.model.evidence import Evidence
from buildaudit.model.record import Record

Tone = Literal["plain", "good", "bad", "warn", "muted"]


class Cell(Record):
    text: str
    tone: Tone = "plain"
    order: float | None = None
    """What a numeric column sorts by."""


class Paragraph(Record):
    text: str
    tone: Tone = "plain"


class Facts(Record):
    """Labels and values. A fact whose value is None is left out."""

    rows: list[tuple[str, str | None]]


class Item(Record):
    label: str
    text: str
    tone: Tone = "plain"


class Items(Record):
    """A list of sentences that wrap, each behind a short label."""

    items: list[Item]
    limit: int | None = None
    """How many the terminal's short form shows."""


class Table(Record):
    columns: list[str]
    rows: list[list[str | int | Cell | None]]
    limit: int | None = None
    """How many rows the terminal's short form shows."""

    def cells(self) -> list[list[Cell]]:
        return [[_cell(value) for value in row] for row in self.rows]


class Excerpt(Record):
    evidence: Evidence
    caption: str | None = None


class Code(Record):
    """Text to copy, such as a command or a patch. It is never wrapped."""

    text: str


class Tile(Record):
    label: str
    size: int
    tone: Tone = "plain"
    group: str | None = None


class Treemap(Record):
    """Bytes by area. Only HTML draws it."""

    title: str
    tiles: list[Tile]
    legend: dict[Tone, str] = {}


class Bar(Record):
    label: str
    depth: int
    start_seconds: float | None
    seconds: float


class Timeline(Record):
    """Only HTML draws it."""

    bars: list[Bar]


Block = Paragraph | Facts | Items | Table | Excerpt | Code | Treemap | Timeline


class Section(Record):
    """A section without content is not drawn."""

    key: str
    """Its name for `--section`."""
    title: str | None
    blocks: list[Block]
    detail: bool = False
    """The terminal shows a detail only on request, and Markdown folds it."""


class Report(Record):
    title: str
    answer: str
    sections: list[Section]
    tone: Tone = "plain"


def size_cell(count: int | None, *, at_least: bool = False) -> Cell | None:
    return None if count is None else Cell(("≥ " if at_least else "") + units.size(count), order=count)


def _cell(value: str | int | Cell | None) -> Cell:
    if isinstance(value, Cell):
        return value
    if isinstance(value, int):
        return Cell(f"{value:,}", order=value)
    return Cell("-", "muted") if value is None else Cell(value)
