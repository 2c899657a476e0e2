"""The parts of a macro's call and of its definition, and rpm's functions on strings."""

import re
from collections.abc import Callable
from typing import NamedTuple

from buildaudit.spec.syntax import closing, line_end

# Each with the arguments, joined by newlines, for which its result is rpm's.
STRING_FUNCTIONS: dict[str, tuple[str, Callable[..., str]]] = {
    # rpm 4 and 6 differ where slashes are doubled, end the path, or alone make up the folder.
    "basename": (r".*[^/]", lambda path: path.rpartition("/")[2]),
    "dirname": (r".*[^/]/[^/]+", lambda path: path.rpartition("/")[0]),
    "gsub": (
        r".{1,200}\n(?:(?>[\w~]|%\.)++|[-+])\n[\w.~+-]{0,20}",
        lambda text, old, new: text.replace(old.replace("%.", "."), new),
    ),
    "len": (r"[ -~]*", lambda text: str(len(text))),
    "lower": (r"[ -~]*", str.lower),
    "reverse": (r"[ -~]*", lambda text: text[::-1]),
    "sub": (
        r"[ -~]*\n\d{1,9}\n\d{1,9}",
        lambda text, first, last: text[max(0, int(first) - 1) : int(last)],
    ),
    "suffix": (r".*", lambda path: path.rpartition(".")[2] if "." in path else ""),
    "upper": (r"[ -~]*", str.upper),
}
_CALL = re.compile(r"([!?]*+)([\w*#-]++)(?::(.*)|\s(.*))?", re.DOTALL)
_DEFINITION = re.compile(r"([A-Za-z_]\w*+)(?:\(([^)]*+)\)(?!<)|(?=\s|\\\n))[^\S\n]*+(?!\Z)", re.ASCII)
_ESCAPE = re.compile(r"\\(.?)", re.DOTALL)


class Call(NamedTuple):
    name: str
    tests: bool = False
    """It has a `?`."""
    negated: bool = False
    after_colon: str | None = None
    words: str | None = None
    """The arguments, where a space brings them."""


class Definition(NamedTuple):
    name: str
    body: str
    options: str | None
    """As for getopt. None for a macro that takes no arguments."""


def parse_call(text: str) -> Call | None:
    """`text` is one whole call, such as `%{?name:text}` or `%name`."""
    found = _CALL.fullmatch(text[2:-1] if text.startswith("%{") else text[1:])
    if found is None:
        return None
    signs, name, after_colon, words = found.groups()
    return Call(name, "?" in signs, signs.count("!") % 2 == 1, after_colon, words)


def parse_definition(text: str) -> Definition | None:
    """`text` is what follows `%define` or `%global`."""
    found = _DEFINITION.match(text)
    if found is None:
        return None
    start = found.end()
    # Braces around a body only hold it together.
    if text[start] == "{" and (end := closing(text, start)):
        return Definition(found[1], text[start + 1 : end - 1], found[2])
    body = text[start : line_end(text, start)]
    return Definition(found[1], _ESCAPE.sub(r"\1", body).rstrip(), found[2])


def apply_function(name: str, arguments: list[str]) -> str | None:
    """None for arguments with which the result might not be rpm's."""
    pattern, function = STRING_FUNCTIONS[name]
    arguments = arguments or [""]
    if any("\n" in each for each in arguments) or not re.fullmatch(pattern, "\n".join(arguments)):
        return None
    return function(*arguments)
