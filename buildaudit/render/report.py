"""A report without a format. Every string in it is plain text, and each format escapes it."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from buildaudit.model import units
from buildaudit.model.build import Phase
from buildaudit.model.evidence import Evidence
from buildaudit.model.record import Record

Tone = Literal["plain", "good", "bad", "warn", "muted"]

# Not the `name' of GNU's messages, whose backtick opens nothing.
_QUOTED = re.compile(r"(?<!\S)`([^`\s](?:[^`\n]*[^`\s])?)`(?=[.,;:)]*(?!\S))")


class Cell(Record):
    text: str
    tone: Tone = "plain"
    order: float | None = None
    """What a numeric column sorts by."""
    anchor: str | None = None
    """The id of its row in HTML. Like `link`, it is the view's own word, and never a stranger's text."""
    link: str | None = None
    """The anchor that it leads to."""
    parts: tuple["Cell", ...] = ()
    """What HTML lists in place of the text, where each has a link of its own."""
    holds: tuple[str, ...] = ()
    """The names that the text stands for, by which a search finds it too."""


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
    rows: Sequence[Sequence[str | int | Cell | None]]
    limit: int | None = None
    """How many rows the terminal's short form shows."""

    def cells(self) -> list[list[Cell]]:
        return [[_cell(value) for value in row] for row in self.rows]

    def numeric_columns(self) -> list[bool]:
        rows = self.cells()
        return [any(row[index].order is not None for row in rows) for index in range(len(self.columns))]


class Excerpt(Record):
    evidence: Evidence
    caption: str | None = None
    anchor: str | None = None

    def numbered_lines(self) -> list[tuple[int | None, str, bool]]:
        """Each with its number in the file, and whether it is the evidence itself."""
        piece = self.evidence
        lines = enumerate((*piece.before, piece.text, *piece.after), -len(piece.before))
        return [(piece.line and piece.line + step, text, step == 0) for step, text in lines]


class Code(Record):
    """Text to copy, such as a command or a patch. It is never wrapped."""

    text: str


class Tile(Record):
    label: str
    size: int
    tone: Tone = "plain"
    group: str | None = None
    link: str | None = None
    """The anchor that it leads to. A group whose tiles share one is a single link."""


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

    @classmethod
    def of(cls, phases: Sequence[Phase]) -> "Timeline":
        return cls(
            [Bar(p.name, p.depth, p.start_seconds, p.seconds) for p in phases if p.seconds is not None]
        )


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


def has_content(block: Block) -> bool:
    match block:
        case Paragraph(text) | Code(text) | Excerpt(Evidence(text=text)):
            return bool(text)
        case Facts():
            return any(value is not None for _, value in block.rows)
        case Items():
            return bool(block.items)
        case Table():
            return bool(block.rows)
        case Treemap():
            return any(tile.size > 0 for tile in block.tiles)
        case Timeline():
            return any(bar.seconds > 0 for bar in block.bars)


def split_at_code(sentence: str) -> Iterator[tuple[str, bool]]:
    """Each piece, and whether it stood in backticks. Markdown and HTML set those in code type."""
    return ((piece, bool(index % 2)) for index, piece in enumerate(_QUOTED.split(sentence)))


def size_cell(count: int | None, *, at_least: bool = False, about: bool = False) -> Cell | None:
    mark = "~ " if about else "≥ " if at_least else ""
    return None if count is None else Cell(mark + units.size(count), order=count)


def _cell(value: str | int | Cell | None) -> Cell:
    if isinstance(value, Cell):
        return value
    if isinstance(value, int):
        return Cell(f"{value:,}", order=value)
    return Cell("-", "muted") if value is None else Cell(value)
