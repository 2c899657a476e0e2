"""What is not known, carried inside strings.

Each doubt is one private-use character, so it follows its text through any number of macros.
"""

import re
from typing import NamedTuple

_FIRST, _LAST = 0xF0000, 0x10FFFD
MARK = re.compile(f"[{chr(_FIRST)}-{chr(_LAST)}]")


class Doubt(NamedTuple):
    reason: str
    written: str = ""
    """The call whose value is unknown. Empty where the text is known, and not whether it is there."""


Truth = bool | Doubt


def both(first: Truth, second: Truth) -> Truth:
    if first is False or second is False:
        return False
    return second if first is True else first


def opposite(truth: Truth) -> Truth:
    return not truth if isinstance(truth, bool) else truth


def either(first: Truth, second: Truth) -> Truth:
    return opposite(both(opposite(first), opposite(second)))


class Doubts:
    def __init__(self) -> None:
        self._marks: dict[Doubt, str] = {}
        self._doubts: dict[str, Doubt] = {}

    def mark(self, reason: str, written: str = "") -> str:
        doubt = Doubt(reason, written)
        if doubt not in self._marks:
            if _FIRST + len(self._marks) >= _LAST:
                doubt = Doubt("the spec has too many unknown macros", "%{...}")
            mark = self._marks.setdefault(doubt, chr(_FIRST + len(self._marks)))
            self._doubts[mark] = doubt
        return self._marks[doubt]

    def maybe(self, text: str, reason: str) -> str:
        """`text`, with each word marked as perhaps not there."""
        mark = self.mark(reason)
        return re.sub(r"(?<![^\s,])(?=[^\s,])", mark, text) if text.strip() else mark + text

    def within(self, text: str) -> list[Doubt]:
        return [self._doubts[mark] for mark in MARK.findall(text)]

    def first(self, text: str) -> Doubt | None:
        found = MARK.search(text)
        return self._doubts[found[0]] if found else None

    def without_maybes(self, text: str) -> str:
        return MARK.sub(lambda found: found[0] if self._doubts[found[0]].written else "", text)

    def shown(self, text: str) -> str:
        return MARK.sub(lambda found: self._doubts[found[0]].written, text)
