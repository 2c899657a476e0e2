"""rpm's expressions in three values: an operand, and so a result, may be unknown."""

import operator
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from buildaudit.spec.doubts import Doubt, Doubts, Truth
from buildaudit.spec.limits import LITERAL_BITS, NUMBER_BITS, RESULT_BITS, Budget, LimitError
from buildaudit.spec.syntax import calls

_TOKEN = re.compile(r'v?"[^"\n]*+"|&&|\|\||[<>=!]=|[^\s"&|<>=!?:()*/+-]++|\S')
_HELD = re.compile("\0([0-9]+)\0")
_NUMBER = re.compile("(-?)0*+([0-9]*+)")
_EVR = re.compile(r"(?:([0-9]*+):)?(.*?)(?:-([^-]*+))?", re.DOTALL)
_COMPARISONS: dict[str, Callable[..., bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    # Towards zero, as in C.
    "/": lambda left, right: int(left / right),
}
_LOOSEST_FIRST = (tuple(_COMPARISONS), ("+", "-"), ("*", "/"))
_SIGNS = (*_COMPARISONS, *_ARITHMETIC, "!")
_HALF: int = 2 ** (NUMBER_BITS - 1)
_STEPS_PER_CHARACTER = 50


class _SurelyTrue(Doubt):
    """Of `unknown || 1`: its value is one or the other."""


class _Version(NamedTuple):
    text: str


Value = int | str | Doubt
_Operand = Value | _Version
_Tokens = list["str | _Tokens"]
"""What stands in parentheses is a list of its own."""


def truth_of(value: _Operand) -> Truth:
    if isinstance(value, _SurelyTrue | _Version):
        return isinstance(value, _SurelyTrue)
    return value if isinstance(value, Doubt) else bool(value)


def evaluate(text: str, doubts: Doubts, budget: Budget, expand: Callable[[str], str] | None = None) -> Value:
    """With `expand`, as in `%[...]`: a macro is expanded only if its operand counts."""
    budget.spend(_STEPS_PER_CHARACTER * len(text))
    return _Expression(text, doubts, budget, expand).value()


class _Expression:
    def __init__(
        self, text: str, doubts: Doubts, budget: Budget, expand: Callable[[str], str] | None
    ) -> None:
        self._text, self._doubts, self._budget, self._expand = text, doubts, budget, expand
        self._held: list[str] = []

    def value(self) -> Value:
        if "\0" in self._text:
            return self._invalid()
        # A call may hold any sign, so a number between two NULs stands in for it.
        pieces, position = [], 0
        for start, end in calls(self._text) if self._expand else ():
            pieces += [self._text[position:start], f"\0{len(self._held)}\0"]
            self._held.append(self._text[start:end])
            position = end
        tokens = iter(_TOKEN.findall("".join([*pieces, self._text[position:]]).replace("\\\n", " ")))
        grouped = self._grouped(tokens, inside=False)
        value = self._invalid() if grouped is None else self._choose(grouped)
        return self._invalid() if isinstance(value, _Version) else value

    def _grouped(self, tokens: Iterator[str], *, inside: bool) -> _Tokens | None:
        """None where the parentheses do not pair up."""
        group: _Tokens = []
        for token in tokens:
            if token == ")":
                return group if inside else None
            if token != "(":
                group.append(token)
                continue
            with self._budget:
                inner = self._grouped(tokens, inside=True)
            if inner is None:
                return None
            group.append(inner)
        return None if inside else group

    def _choose(self, tokens: _Tokens) -> _Operand:
        """`condition ? one : other`."""
        waiting = 0
        signs = _places(tokens, ("?", ":"))
        for at in signs:
            waiting += 1 if tokens[at] == "?" else -1
            if not waiting and tokens[at] == ":":
                truth = truth_of(self._combine(tokens[: signs[0]]))
                if isinstance(truth, Doubt):
                    return truth
                with self._budget:
                    return self._choose(tokens[signs[0] + 1 : at] if truth else tokens[at + 1 :])
        return self._combine(tokens)

    def _combine(self, tokens: _Tokens) -> _Operand:
        """In rpm, unlike C, `&&` binds no tighter than `||`."""
        signs = _places(tokens, ("&&", "||"))
        ends = [*signs, len(tokens)]
        value = self._term(tokens[: ends[0]])
        for at, end in zip(signs, ends[1:], strict=True):
            settles, left = tokens[at] == "||", truth_of(value)
            if left is settles:
                continue
            other = self._term(tokens[at + 1 : end])
            if not isinstance(left, Doubt):
                value = other
            elif truth_of(other) is settles:
                value = _SurelyTrue(*left) if settles else other
        return value

    def _term(self, tokens: _Tokens) -> _Operand:
        # What is unknown may hold an operator, so the syntax around it tells nothing.
        doubt = self._doubts.first("".join(token for token in tokens if isinstance(token, str)))
        return doubt or self._calculate(tokens, 0)

    def _calculate(self, tokens: _Tokens, level: int) -> _Operand:
        for depth, wanted in enumerate(_LOOSEST_FIRST[level:], level + 1):
            # After another sign, a minus negates.
            signs = [at for at in _places(tokens, wanted) if at and tokens[at - 1] not in _SIGNS]
            if signs:
                value = self._calculate(tokens[: signs[0]], depth)
                for at, end in zip(signs, [*signs[1:], len(tokens)], strict=True):
                    value = self._apply(str(tokens[at]), value, self._calculate(tokens[at + 1 : end], depth))
                return value
        if not tokens or any(sign not in ("!", "-") for sign in tokens[:-1]):
            return self._invalid()
        value = self._operand(tokens[-1])
        for sign in reversed(tokens[:-1]):
            truth = truth_of(value)
            if sign == "-":
                value = self._apply("-", 0, value)
            else:
                value = truth if isinstance(truth, Doubt) else int(not truth)
        return value

    def _operand(self, token: str | _Tokens) -> _Operand:
        if isinstance(token, list):
            with self._budget:
                return self._choose(token)
        head, quote, rest = token.partition('"')
        text = _HELD.sub(lambda found: self._held[int(found[1])], rest[:-1] if rest else token)
        text = self._expand(text) if self._expand else text
        if doubt := self._doubts.first(text):
            return doubt
        if rest:
            return (_Version(text) if text else self._invalid()) if head else text
        number = _NUMBER.fullmatch(text)
        return self._invalid() if quote or not number or text == "-" else _number(*number.groups())

    def _apply(self, sign: str, left: _Operand, right: _Operand) -> _Operand:
        for side in (left, right):
            if isinstance(side, Doubt):
                return Doubt(*side)
        if isinstance(left, int) and isinstance(right, int) and sign in _ARITHMETIC:
            if sign == "/" and not right:
                return self._invalid()
            result = _ARITHMETIC[sign](left, right)
            if result.bit_length() > RESULT_BITS:
                raise LimitError(
                    f"{left} {sign} {right} is past the limit of {RESULT_BITS} bits for a result"
                )
            return _wrapped(result)
        if isinstance(left, str) and isinstance(right, str) and sign == "+":
            self._budget.spend(len(left) + len(right))
            return left + right
        if type(left) is not type(right) or sign not in _COMPARISONS:
            return self._invalid()
        if isinstance(left, _Version) and isinstance(right, _Version):
            self._budget.spend(_STEPS_PER_CHARACTER * len(left.text + right.text))
            left, right = _order(left, right), 0
        return int(_COMPARISONS[sign](left, right))

    def _invalid(self) -> Doubt:
        start = self._doubts.shown(self._text[:200]).strip()[:80]
        self._budget.spend(_STEPS_PER_CHARACTER * len(start))
        return Doubt(f"`{start}` is no expression that rpm 4.16 or later takes")


def _places(tokens: _Tokens, wanted: tuple[str, ...]) -> list[int]:
    return [at for at, token in enumerate(tokens) if token in wanted]


def _order(left: _Version, right: _Version) -> int:
    from buildaudit.model.versions import compare_parts

    parts = (_EVR.fullmatch(side.text) for side in (left, right))
    first, second = ((found[1] or "0", found[2], found[3] or "") for found in parts if found)
    return compare_parts(second, first)


def _number(sign: str, digits: str) -> int:
    """rpm reads a long and keeps an int, so a timestamp in a condition wraps around."""
    if len(digits) > LITERAL_BITS or int(digits or 0) >= 2 ** (LITERAL_BITS - 1):
        raise LimitError(f"a number of {len(digits):,} digits is past the limit of {LITERAL_BITS} bits")
    return _wrapped(int(sign + (digits or "0")))


def _wrapped(number: int) -> int:
    return (number + _HALF) % (2 * _HALF) - _HALF
