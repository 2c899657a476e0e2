"""Python literals in logs and configs, read without running anything."""

import ast
import warnings


def literal(text: str) -> object:
    """None where the text is anything but a literal."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.literal_eval(text)
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            return None


def text_of(value: object) -> str | None:
    if isinstance(value, str):
        # An escape can spell half a surrogate pair, which no output format can hold.
        return value.encode(errors="replace").decode() or None
    return str(value) if type(value) is int and value.bit_length() < 64 else None


def number_of(value: object) -> int | None:
    digits = text_of(value) or ""
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 16 else None


def texts_of(value: object) -> tuple[str, ...]:
    items = value.split() if isinstance(value, str) else value if isinstance(value, list | tuple) else ()
    return tuple(filter(None, map(text_of, items)))
