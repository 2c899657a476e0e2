"""Text in columns of a terminal. rich measures the characters, and is loaded only for unusual ones."""

import re
from collections.abc import Iterator
from types import ModuleType

_WORD = re.compile(r"\s*+\S++\s*+")
_TAB = 8
_ONE_CELL_EACH = re.compile("[ -~…→]*")


def _cells() -> ModuleType:
    from rich import cells

    return cells


def cell_len(text: str) -> int:
    return len(text) if _ONE_CELL_EACH.fullmatch(text) else _cells().cell_len(text)


def lines_of(text: str) -> list[str]:
    """With spaces for tabs."""
    lines = []
    for line in text.split("\n"):
        *before, last = line.split("\t")
        lines.append("".join(part + " " * (_TAB - cell_len(part) % _TAB) for part in before) + last)
    return lines


def wrapped(text: str, width: int) -> list[str]:
    """Broken at spaces, and within a word only if it is wider than a line."""
    return [part.rstrip() for line in lines_of(text) for part in _broken(line, width)]


def _broken(text: str, width: int) -> Iterator[str]:
    line, used = "", 0
    for word in _WORD.findall(text.rstrip()):
        needed = cell_len(word.rstrip())
        if used + needed > width:
            if line:
                yield line
            *whole, word = _cells().chop_cells(word, width) if needed > width else [word]
            yield from whole
            line, used = "", 0
        line, used = line + word, used + cell_len(word)
    yield line


def clipped(text: str, width: int) -> list[str]:
    """With an ellipsis where a line is too wide."""
    lines = (line.rstrip() for line in lines_of(text))
    return [
        line if cell_len(line) <= width else _cells().set_cell_size(line, width - 1) + "…" for line in lines
    ]


def shrink(widths: list[int], room: int, least: list[int]) -> None:
    """Takes from the widest column until all fit."""
    while sum(widths) > room and (loose := [n for n, width in enumerate(widths) if width > least[n]]):
        widths[max(loose, key=widths.__getitem__)] -= 1
