"""Finds what a mail program, a logger or a CI system has put before each line, without knowing the tool.

Whatever stands before a landmark is a candidate. It is a prefix if the lines around have one of its shape.
"""

import re
from collections import defaultdict
from itertools import islice

from buildaudit.log.landmarks import COMPLAINTS, OPENINGS, line_opening
from buildaudit.log.markers import kept_markers
from buildaudit.log.transcript import Transcript, pattern

_LONGEST = 300
_SAMPLES = 300
_NEIGHBOURS = 3
_WORD = r"\w++(?>[./@+]\w++|-[A-Za-z]\w*+)*+"
_TOKEN = (
    rf"(?P<field>[^\t\n]*[A-Za-z\]][^\t\n]*\t)|(?P<number> *+\d++(?!\w))|(?P<word>{_WORD})|(?P<blank> ++)|."
)
# Padding, a line's number and the name of a CI step vary from line to line.
_VARYING = {"field": r"[^\t\n]{0,200}+\t", "number": r" *+\d++", "word": _WORD, "blank": " ++"}
_BRACKET = r"\x5b"
_OF_A_QUOTE = {r"\x3e", _VARYING["blank"]}
_PROGRAM_NAME = r"(?:[\w+]: |[a-z][ :]|\w)\Z"


def shared_prefix(log: Transcript) -> str | None:
    """A pattern for it. None where most landmarks stand at the start of their lines."""
    heads: dict[tuple[str, ...], list[bytes]] = defaultdict(list)
    # Few pastes have no landmark but complaints, and those mislead more easily.
    for start, head in _heads(log, (*OPENINGS, "DEBUG util.py")) or _heads(log, COMPLAINTS):
        shape = _shape(head)
        if not head or _is_shared(log, start, _source(shape, [head])):
            heads[shape].append(head)
    best = max(heads, key=lambda shape: (len(heads[shape]), -len(shape)), default=())
    # The depth of a quote can change, and the quote can end after the log's head.
    quotes = [shape for shape in heads if shape and {*shape} <= _OF_A_QUOTE]
    if best in quotes or (not best and next(iter(heads), None) in quotes):
        return f"(?:{'|'.join(_source(shape, heads[shape]) for shape in sorted(quotes, key=len)[::-1])})"
    return _source(best, heads[best]) if all(heads.get(best, [b""])) else None


def _heads(log: Transcript, landmarks: tuple[str, ...]) -> list[tuple[int, bytes]]:
    """For the first lines that have one, where each starts and what it has before the landmark."""
    heads = {}
    for _, at in islice(kept_markers(landmarks).find(log), _SAMPLES):
        start = log.line_start(at, max(0, at - _LONGEST))
        if start == at:
            heads[start] = b""
        elif at - start < _LONGEST and (found := log.search(line_opening(), start, at + 100)):
            head = log[start : found.start()]
            if not (found["complaint"] and pattern(_PROGRAM_NAME).search(head)):
                heads[start] = head
    return list(heads.items())


def _tokens(head: bytes) -> list[re.Match[str]]:
    return list(re.finditer(_TOKEN, head.rstrip(b" ").decode("latin-1"), re.ASCII))


def _shape(head: bytes) -> tuple[str, ...]:
    """`grep -n` writes a dash for a colon on the lines around a match."""
    fixed = {":": "[:-]", "-": "[:-]"}
    return tuple(
        _VARYING.get(token.lastgroup or "") or fixed.get(token[0], f"\\x{ord(token[0]):02x}")
        for token in _tokens(head)
    )


def _source(shape: tuple[str, ...], heads: list[bytes]) -> str:
    parts = list(shape)
    if len(shape) <= 4 and _WORD in shape[:2] and shape[0] != _BRACKET:
        # With any word in it, so plain a shape would also fit lines that have no prefix.
        for index in (index for index, part in enumerate(shape) if part == _WORD):
            words = sorted({re.escape(_tokens(head)[index][0]) for head in heads}, reverse=True)
            parts[index] = f"(?:{'|'.join(words)})"
    # Further blanks are the line's own indentation, and an empty line can lack them all.
    blanks = min(len(head) - len(head.rstrip(b" ")) for head in heads)
    return "".join(parts) + (rf"(?: {{{blanks}}}| *+(?=\n|\Z))" if blanks else "")


def _is_shared(log: Transcript, start: int, prefix: str) -> bool:
    """By the lines on one side, since on the other the quote may end."""
    before = log[max(0, start - 4000) : start].split(b"\n")[::-1]
    after = log[start : start + 4000].split(b"\n")[1:]
    sides = [[line for line in side[:12] if line.strip()][:_NEIGHBOURS] for side in (before, after)]
    shared = [sum(1 for line in side if pattern(prefix).match(line)) for side in sides]
    return _NEIGHBOURS in shared or sum(shared) >= min(_NEIGHBOURS, len(sides[0] + sides[1]))
