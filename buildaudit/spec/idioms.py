"""The result of `%(echo WORD | cut ...)`, which specs use to shorten a version, without a shell."""

import re

_CUT = re.compile(
    r"""\s*echo\s+(?P<quote>["']?)(?P<word>\w[\w.+~^-]*)(?P=quote)\s*\|\s*cut\s+"""
    r"""(?:-d\s*(?P<mark>["']?)(?P<delimiter>[._-])(?P=mark)\s+-f|-[bc])\s*"""
    r"""(?P<ranges>[0-9,-]{1,20})\s*""",
    re.ASCII,
)
_RANGE = re.compile(r"([1-9]\d*)?(-)?([1-9]\d*)?")


def shell_result(command: str) -> str | None:
    """None for any other command."""
    found = _CUT.fullmatch(command)
    if not found:
        return None
    word, delimiter = found["word"], found["delimiter"]
    parts = word.split(delimiter) if delimiter else list(word)
    chosen: set[int] = set()
    for text in found["ranges"].split(","):
        span = _RANGE.fullmatch(text)
        if not span or not (span[1] or span[3]):
            return None
        first = int(span[1] or 1)
        chosen.update(range(first - 1, min(len(parts), int(span[3] or len(parts)) if span[2] else first)))
    if delimiter and delimiter not in word:
        return word
    return (delimiter or "").join(parts[index] for index in sorted(chosen))
