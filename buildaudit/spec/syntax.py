"""Where lines, macro calls and brackets end, by rpm's rules."""

import re
from collections.abc import Iterator

_PAIRS = {"{": "}", "(": ")", "[": "]"}
_BRACKETS = {start: re.compile(rf"\\.|[\{start}\{end}]", re.DOTALL) for start, end in _PAIRS.items()}
_LINE_PARTS = re.compile(r"\\.|%%|%[{(\[]|[{}()\[\]\n]", re.DOTALL)
_CALL = re.compile(r"%(?:[%{(\[]|[!?]*(?:\w+|-\w\*?|\*\*?|#))", re.ASCII)


def closing(text: str, start: int) -> int | None:
    """The position just after the bracket that closes the one at `start`."""
    depth = 0
    for found in _BRACKETS[text[start]].finditer(text, start):
        if len(found[0]) == 1:
            depth += 1 if found[0] == text[start] else -1
            if not depth:
                return found.end()
    return None


def next_call(text: str, position: int) -> tuple[int, int] | None:
    """The start and end of the next macro call or `%%`. One that is never closed runs to the end."""
    found = _CALL.search(text, position)
    if not found:
        return None
    if found[0][-1] in _PAIRS:
        return found.start(), closing(text, found.end() - 1) or len(text)
    return found.span()


def calls(text: str) -> Iterator[tuple[int, int]]:
    position = 0
    while span := next_call(text, position):
        yield span
        position = span[1]


def line_end(text: str, position: int) -> int | None:
    """Where a line ends: not within a macro's brackets, nor at a backslash. None if one stays open."""
    depth = dict.fromkeys(_PAIRS.values(), 0)
    for found in _LINE_PARTS.finditer(text, position):
        part = found[0]
        if part == "\n":
            if not any(depth.values()):
                return found.start()
        elif part[0] == "%":
            if part != "%%":
                depth[_PAIRS[part[1]]] += 1
        elif part in _PAIRS:
            depth[_PAIRS[part]] += bool(depth[_PAIRS[part]])
        elif depth.get(part):
            depth[part] -= 1
    return None if any(depth.values()) else len(text)
