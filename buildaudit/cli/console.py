"""Keeps printed text from being a command to a CI system. It comes last, since wrapping begins new lines."""

import re
from collections.abc import Callable

_LINE_ENDS = r"\n\r\x85\u2028\u2029"
# Each ends with the one sign that is escaped. They are apart because a search for one literal start is quick.
_ANYWHERE = (
    # GitHub's older form, Azure Pipelines and TeamCity.
    r"##(?i:vso|teamcity)?\[",
    # GitLab.
    r"section_(?:start|end):(?=[0-9])",
)
# GitHub trims all of Unicode's blanks. Invisible marks and our colours are passed over too, to be safe.
_AT_LINE_START = rf"[{_LINE_ENDS}](?>[^\S{_LINE_ENDS}]++|[\u180e\u200b\ufeff]|\x1b\[[0-9;]*m)*+:(?=:)"
# These spellings leave the value as it was.
_ESCAPES: dict[str, Callable[[str], str]] = {
    "json": lambda sign: f"\\u{ord(sign):04x}",
    "jsonl": lambda sign: f"\\u{ord(sign):04x}",
    "html": lambda sign: f"&#{ord(sign)};",
}


def may_hold_a_command(data: bytes, format_name: str = "text") -> bool:
    """Spares most results a copy and a slow search."""
    if b"##" in data or b"section_" in data:
        return True
    # JSON escapes all line breaks in its strings but Unicode's own, whose last bytes are these.
    if format_name in ("json", "jsonl") and not any(byte in data for byte in b"\x85\xa8\xa9"):
        return False
    # The `m` is how a colour ends.
    return re.search(rb"::(?<![!-ln-~]::)", data) is not None


def disarmed(text: str, format_name: str = "text") -> str:
    """`::error` becomes `\\::error`, and `##[error]` becomes `##\\[error]`."""
    escape = _ESCAPES.get(format_name, lambda sign: f"\\{sign}")
    text = "\n" + text
    # Each line of the annotations is a command of ours, and nothing in them begins another line.
    for pattern in _ANYWHERE if format_name == "github" else (*_ANYWHERE, _AT_LINE_START):
        text = re.sub(pattern, lambda found: found[0][:-1] + escape(found[0][-1]), text)
    return text[1:]
