"""The value of a BuildRequires tag, split into its dependencies."""

import re
from typing import NamedTuple

from buildaudit.spec.syntax import closing, next_call

_OPERATORS = {"<": "<", "<=": "<=", "=<": "<=", "=": "=", "==": "=", ">=": ">=", "=>": ">=", ">": ">"}
_RICH_WORDS = frozenset({"and", "or", "if", "else", "unless", "with", "without"})
_WORD_START = re.compile(r"[^\s,]")
_WORD_END = re.compile(r"[\s,]|%[{(\[]|$")
_RICH_TOKEN = re.compile(r"[()]|(?>[^\s()]|\((?:[^\s()]|\([^\s()]*\))*\))++")


class Dependency(NamedTuple):
    name: str
    constraint: str | None
    start: int
    end: int

    @property
    def text(self) -> str:
        return f"{self.name} {self.constraint}" if self.constraint else self.name


def split_dependencies(text: str) -> list[Dependency]:
    """Works before expansion too: a macro call is part of one word. A comment ends the list."""
    words = _words(text)
    found: list[Dependency] = []
    index = 0
    while index < len(words):
        start, end = words[index]
        name, constraint = text[start:end], None
        operator = _OPERATORS.get(text[slice(*words[index + 1])]) if index + 2 < len(words) else None
        if name.startswith("("):
            name = _tidy_rich(name)
        elif operator:
            index += 2
            constraint, end = f"{operator} {text[slice(*words[index])]}", words[index][1]
        found.append(Dependency(name, constraint, start, end))
        index += 1
    return found


_NO_NAMES = {"(", ")", *_OPERATORS, *_RICH_WORDS}


def names_in(dependency: str) -> list[str]:
    """Every name in a dependency, rich or not: `(a >= 1 or b)` has `a` and `b`."""
    tokens = _RICH_TOKEN.findall(dependency)
    return [
        token
        for before, token in zip(["", *tokens], tokens, strict=False)
        if token not in _NO_NAMES and before not in _OPERATORS
    ]


def _words(text: str) -> list[tuple[int, int]]:
    words: list[tuple[int, int]] = []
    position = 0
    while (first := _WORD_START.search(text, position)) and first[0] != "#":
        position = first.start()
        if first[0] == "(":
            position = closing(text, position) or len(text)
        else:
            while (stop := _WORD_END.search(text, position)) and stop[0].startswith("%"):
                position = (next_call(text, stop.start()) or stop.span())[1]
            position = stop.start() if stop else len(text)
        words.append((first.start(), position))
    return words


def _tidy_rich(text: str) -> str:
    """Spelled as rpm stores it."""
    if "%" in text:
        return " ".join(text.split())
    tokens = [_OPERATORS.get(token, token) for token in _RICH_TOKEN.findall(text)]
    return "".join(
        token if before in ("", "(") or token == ")" else f" {token}"
        for before, token in zip(["", *tokens], tokens, strict=False)
    )
