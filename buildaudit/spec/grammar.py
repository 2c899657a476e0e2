"""norpm's grammar of macros and expressions, fenced to the part that agrees with rpm.

norpm's own walk over a spec is not used. It takes what it cannot evaluate as false, reads `%name-devel`
as one macro, has no limit on work, and needs glibc to be imported.
"""

import logging
import re
from collections.abc import Callable
from typing import NamedTuple

from norpm.builtins import BUILTINS
from norpm.exceptions import NorpmError
from norpm.expression import eval_rpm_expr
from norpm.macro import parse_macro_call
from norpm.macrofile import macrofile_split_generator

# norpm sets its logger to DEBUG, which would flood the handlers of a program that uses this library.
logging.getLogger("norpm").setLevel(logging.WARNING)

# Each with the arguments, joined by newlines, for which norpm's result is rpm's and comes quickly.
STRING_FUNCTIONS = {
    "basename": r".*",
    "dirname": r".+/.*",
    "gsub": r".{1,200}\n(?:(?:[\w~]|%\.)+|[-+])\n[\w.~+-]{0,20}",
    "len": r"[ -~]*",
    "lower": r"[ -~]*",
    "reverse": r"[ -~]*",
    "shrink": r"(?s:.*)",
    "sub": r"[ -~]*\n\d{1,9}\n\d{1,9}",
    "suffix": r".*",
    "upper": r"[ -~]*",
}
_LONGEST_NAME = 200
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)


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
    if text.startswith("%{") and (end := re.search(r"[:\s]", text[:_LONGEST_NAME])):
        head, rest = text[: end.start()] + "}", text[end.end() : -1]
        after_colon, words = (rest, None) if end[0] == ":" else (None, rest)
    else:
        head, after_colon, words = text[:_LONGEST_NAME], None, None
    valid, name, signs, _, _ = parse_macro_call(head)
    return Call(name, "?" in signs, "!" in signs, after_colon, words) if valid else None


def parse_definition(text: str) -> Definition | None:
    """`text` is what follows `%define` or `%global`."""
    for name, body, options, modifiers in macrofile_split_generator("%" + text):
        if _NAME.fullmatch(name) and not modifiers:
            return Definition(name, body, options)
    return None


def calculate(expression: str, expand: Callable[[str], str]) -> int | str | None:
    """None where it is no valid expression. Each number and string goes through `expand`."""
    try:
        value: int | str = eval_rpm_expr(expression, expand)
    except (NorpmError, ArithmeticError, TypeError, ValueError):
        return None
    return value


def apply_function(name: str, arguments: list[str]) -> str | None:
    if not re.fullmatch(STRING_FUNCTIONS[name], "\n".join(arguments)):
        return None
    return str(BUILTINS[name].eval("", arguments or [""], None))
