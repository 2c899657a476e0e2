"""A report for the terminal. Strings reach rich only as `Text`, so none is read as markup."""

import io
import os
import shutil

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from buildaudit.model.text import printable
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

_STYLES: dict[Tone, str] = {"plain": "", "good": "green", "bad": "red", "warn": "yellow", "muted": "dim"}
_GAP = 2
# Files and pipes get rows whole, so that grep finds a long package name.
_UNWRAPPED = 2000


def as_text(report: Report, *, everything: bool, on_terminal: bool) -> str:
    page = _Page(everything=everything, on_terminal=on_terminal)
    page.console.print(_text(report.title, "bold"))
    page.console.print(_text(report.answer, f"bold {_STYLES[report.tone]}"))
    sections = [section for section in report.sections if _has_text(section)]
    for section in sections:
        if everything or not section.detail:
            page.section(section)
    hidden = dict.fromkeys(section.key for section in sections if section.detail)
    if hidden and not everything:
        page.console.print(_text(f"\nMore with --all, or --section {', '.join(hidden)}", "dim"))
    return page.finished()


class _Page:
    def __init__(self, *, everything: bool, on_terminal: bool) -> None:
        self._everything = everything
        self._whole_rows = everything and not on_terminal
        self._buffer = io.StringIO()
        colored = on_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self.console = Console(
            file=self._buffer,
            width=max(40, shutil.get_terminal_size().columns) if on_terminal else 80,
            height=25,
            color_system="standard" if colored else None,
            force_terminal=colored,
        )

    def finished(self) -> str:
        return "".join(line.rstrip() + "\n" for line in self._buffer.getvalue().splitlines())

    def section(self, section: Section) -> None:
        self.console.print()
        if section.title:
            self.console.print(_text(section.title, "bold"))
        for block in section.blocks:
            self._block(block, section.key)

    def _block(self, block: Block, key: str) -> None:
        match block:
            case Paragraph():
                self.console.print(_text(block.text, _STYLES[block.tone]))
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
                self._buffer.write(printable(block.text).rstrip("\n") + "\n")

    def _rest(self, count: int, key: str) -> None:
        if count:
            self.console.print(_text(f"… and {count:,} more (--section {key})", "dim"))

    def _items(self, items: list[Item]) -> None:
        grid = Grid.grid(padding=(0, _GAP))
        grid.add_column(overflow="fold", max_width=self.console.width * 2 // 5)
        grid.add_column(overflow="fold")
        for item in items:
            grid.add_row(_text(item.label, _STYLES[item.tone]), _text(item.text))
        self.console.print(grid)

    def _table(self, table: Table) -> int:
        rows = table.cells() if self._everything else table.cells()[: table.limit]
        lines = [[_text(name, "dim") for name in table.columns]]
        lines += [[_text(" ".join(cell.text.split()), _STYLES[cell.tone]) for cell in row] for row in rows]
        widths = [max(cell_len(text.plain) for text in column) for column in zip(*lines, strict=True)]
        room = (_UNWRAPPED if self._whole_rows else self.console.width) - _GAP * (len(widths) - 1)
        if self._everything:
            # Sentences wrap at their spaces before any name is broken.
            columns = zip(*lines, strict=True)
            words = [[word for text in column for word in text.plain.split()] for column in columns]
            _shrink(widths, room, [max(map(cell_len, column), default=1) for column in words])
        _shrink(widths, room, [1] * len(widths))
        grid = Grid.grid(padding=(0, _GAP))
        for width, numeric in zip(widths, table.numeric_columns(), strict=True):
            grid.add_column(
                width=width,
                justify="right" if numeric else "left",
                overflow="fold" if self._everything else "ellipsis",
                no_wrap=not self._everything,
            )
        for line in lines:
            grid.add_row(*line)
        grid.width = sum(widths) + _GAP * (len(widths) - 1)
        self.console.width, page_width = max(grid.width, self.console.width), self.console.width
        self.console.print(grid)
        self.console.width = page_width
        return len(rows)

    def _excerpt(self, excerpt: Excerpt) -> None:
        evidence = excerpt.evidence
        place = f"{excerpt.caption}: {evidence.place}" if excerpt.caption else evidence.place
        self.console.print(_text(place, "dim"))
        for line in evidence.before:
            self.console.print(_text(f"  {line}", "dim"), no_wrap=True, overflow="ellipsis")
        grid = Grid.grid(padding=(0, 1))
        grid.add_column()
        grid.add_column(overflow="fold")
        grid.add_row(_text(">", "bold"), _text(evidence.text))
        self.console.print(grid)
        for line in evidence.after:
            self.console.print(_text(f"  {line}", "dim"), no_wrap=True, overflow="ellipsis")


def _shrink(widths: list[int], room: int, least: list[int]) -> None:
    while sum(widths) > room and (loose := [n for n, width in enumerate(widths) if width > least[n]]):
        widths[max(loose, key=widths.__getitem__)] -= 1


def _has_text(section: Section) -> bool:
    return any(not isinstance(block, Treemap | Timeline) for block in section.blocks)


def _text(words: str, style: str = "") -> Text:
    return Text(printable(words), style=style.strip())
