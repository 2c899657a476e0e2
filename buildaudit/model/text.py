"""A stranger's text, made safe to print."""

import re

# Control codes move the cursor, and bidirectional marks reorder what the reader sees.
_UNPRINTABLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str) -> str:
    """A stranger's text with its control characters spelled out. Newlines and tabs stay."""
    if text.isprintable():
        return text
    return re.sub(_UNPRINTABLE, lambda found: found[0].encode("unicode_escape").decode(), text)
