"""What is not known, carried inside strings.

Each doubt is one private-use character, so it follows its text through any number of macros.
"""

import re
from typing import NamedTuple

# One plane is for unknown values, and the next for text that may not be there.
_FIRST_UNKNOWN, _FIRST_MAYBE, _PLANE = 0xF0000, 0x100000, 0xFFF0
_MAYBES = "\U00100000-\U0010ffff"
MARK = re.compile("[\U000f0000-\U0010ffff]")
MAYBE = re.compile(f"[{_MAYBES}]")
_MAYBE_WITHIN_WORD = re.compile(f"(?<=[^\\s,{_MAYBES}])[{_MAYBES}]++(?=[^\\s,])")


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
        doubt = Doubt(reason, written if len(written) <= 120 else f"{written[:100]}...{written[-1]}")
        if doubt not in self._marks:
            if len(self._marks) >= _PLANE:
                doubt = Doubt(
                    f"the spec is past the limit of {_PLANE:,} unknown values", written and "%{...}"
                )
            first = _FIRST_UNKNOWN if written else _FIRST_MAYBE
            self._doubts[self._marks.setdefault(doubt, chr(first + len(self._marks)))] = doubt
        return self._marks[doubt]

    def maybe(self, text: str, reason: str) -> str:
        """`text`, with each word marked at both ends as perhaps not there."""
        mark = self.mark(reason)
        return re.sub(r"[^\s,]+", rf"{mark}\g<0>{mark}", text) if text.strip() else mark + text

    def whole_words(self, text: str) -> str:
        """A word of which only a part may be there is an unknown word."""
        return _MAYBE_WITHIN_WORD.sub(lambda found: self.mark(self._doubts[found[0][0]].reason, "%{?}"), text)

    def first(self, text: str) -> Doubt | None:
        found = MARK.search(text)
        return self._doubts[found[0]] if found else None

    def shown(self, text: str) -> str:
        return MARK.sub(lambda found: self._doubts[found[0]].written, text)
