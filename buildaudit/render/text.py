"""A report for the terminal."""

import os
import shutil
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from buildaudit.model.text import printable
from buildaudit.render.layout import cell_len, clipped, lines_of, shrink, wrapped
from buildaudit.render.report import (
    Block,
    Code,
    Excerpt,
    Facts,
    Item,
    Items,
    Paragraph,
    Report,
    Section,
    Table,
    Timeline,
    Tone,
    Treemap,
)

# A terminal's codes for them.
_STYLES: dict[Tone, str] = {"plain": "", "good": "32", "bad": "31", "warn": "33", "muted": "2"}
_BOLD, _DIM = "1", _STYLES["muted"]
_GAP = 2
# Files and pipes get rows whole, so that grep finds a long package name.
_UNWRAPPED = 2000


class _Text(NamedTuple):
    words: str
    style: str


def as_text(report: Report, *, everything: bool, on_terminal: bool) -> str:
    page = _Page(everything=everything, on_terminal=on_terminal)
    page.print(report.title, _BOLD)
    page.print(report.answer, f"{_BOLD};{_STYLES[report.tone]}".rstrip(";"))
    sections = [section for section in report.sections if _has_text(section)]
    for section in sections:
        if everything or not section.detail:
            page.section(section)
    hidden = dict.fromkeys(section.key for section in sections if section.detail)
    if hidden and not everything:
        page.print(f"\nMore with --all, or --section {', '.join(hidden)}", _DIM)
    return page.finished()


class _Page:
    def __init__(self, *, everything: bool, on_terminal: bool) -> None:
        self._everything = everything
        self._whole_rows = everything and not on_terminal
        self._colored = on_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self._width = max(40, shutil.get_terminal_size().columns) if on_terminal else 80
        self._lines: list[str] = []

    def finished(self) -> str:
        return "".join(line.rstrip() + "\n" for line in "\n".join([*self._lines, ""]).splitlines())

    def print(self, words: str, style: str = "", fit: Callable[[str, int], list[str]] = wrapped) -> None:
        self._lines += [self._styled(line, style) for line in fit(printable(words), self._width)]

    def section(self, section: Section) -> None:
        self.print("")
        if section.title:
            self.print(section.title, _BOLD)
        for block in section.blocks:
            self._block(block, section.key)

    def _block(self, block: Block, key: str) -> None:
        match block:
            case Paragraph():
                self.print(block.text, _STYLES[block.tone])
            case Facts():
                self._items([Item(name, value, "muted") for name, value in block.rows if value is not None])
            case Items():
                shown = block.items if self._everything else block.items[: block.limit]
                self._items(shown)
                self._rest(len(block.items) - len(shown), key)
            case Table():
                self._rest(len(block.rows) - self._table(block), key)
            case Excerpt():
                self._excerpt(block)
            case Code():
                self._lines.append(printable(block.text).rstrip("\n"))

    def _rest(self, count: int, key: str) -> None:
        if count:
            self.print(f"… and {count:,} more (--section {key})", _DIM)

    def _items(self, items: list[Item]) -> None:
        rows = [[_text(item.label, _STYLES[item.tone]), _text(item.text)] for item in items]
        widest = max((cell_len(line) for label, _ in rows for line in lines_of(label.words)), default=0)
        labels = min(max(widest, 1), self._width * 2 // 5)
        for row in rows:
            self._row(row, [labels, self._width - labels - _GAP])

    def _table(self, table: Table) -> int:
        rows = table.cells() if self._everything else table.cells()[: table.limit]
        lines = [[_text(name, _DIM) for name in table.columns]]
        lines += [[_text(" ".join(cell.text.split()), _STYLES[cell.tone]) for cell in row] for row in rows]
        widths = [max(cell_len(text.words) for text in column) for column in zip(*lines, strict=True)]
        room = (_UNWRAPPED if self._whole_rows else self._width) - _GAP * (len(widths) - 1)
        if self._everything:
            # Sentences wrap at their spaces before any name is broken.
            columns = zip(*lines, strict=True)
            words = [[word for text in column for word in text.words.split()] for column in columns]
            shrink(widths, room, [max(map(cell_len, column), default=1) for column in words])
        shrink(widths, room, [1] * len(widths))
        numeric = table.numeric_columns()
        for line in lines:
            self._row(line, widths, to_right=numeric, fit=wrapped if self._everything else clipped)
        return len(rows)

    def _excerpt(self, excerpt: Excerpt) -> None:
        evidence = excerpt.evidence
        self.print(f"{excerpt.caption}: {evidence.place}" if excerpt.caption else evidence.place, _DIM)
        for line in evidence.before:
            self.print(f"  {line}", _DIM, clipped)
        self._row([_text(">", _BOLD), _text(evidence.text)], [1, self._width - 2], gap=1)
        for line in evidence.after:
            self.print(f"  {line}", _DIM, clipped)

    def _row(
        self,
        texts: list[_Text],
        widths: list[int],
        *,
        to_right: Sequence[bool] = (),
        fit: Callable[[str, int], list[str]] = wrapped,
        gap: int = _GAP,
    ) -> None:
        columns = [fit(text.words, width) for text, width in zip(texts, widths, strict=True)]
        for parts in zip_longest(*columns, fillvalue=""):
            cells = []
            for part, text, width, right in zip_longest(parts, texts, widths, to_right):
                room, styled = " " * (width - cell_len(part)), self._styled(part, text.style)
                cells.append(room + styled if right else styled + room)
            self._lines.append((" " * gap).join(cells))

    def _styled(self, words: str, style: str) -> str:
        return f"\x1b[{style}m{words}\x1b[0m" if self._colored and style and words else words


def _has_text(section: Section) -> bool:
    return any(not isinstance(block, Treemap | Timeline) for block in section.blocks)


def _text(words: str, style: str = "") -> _Text:
    return _Text(printable(words), style)
