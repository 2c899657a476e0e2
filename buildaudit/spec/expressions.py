"""rpm's expressions in three values. The logic is here, and the arithmetic is norpm's."""

import re
from collections.abc import Callable

from buildaudit.spec import grammar
from buildaudit.spec.doubts import Doubt, Doubts, Truth
from buildaudit.spec.syntax import calls

_LONGEST = 4000
_MOST_NESTING = 128
_PARTS = re.compile(r'"[^"]*"|&&|\|\||[()?:]')
_PLACEHOLDER = re.compile(r"@(\d{1,4})@")


class _SurelyTrue(Doubt):
    """Of `unknown || 1`: its value is one or the other."""


Value = int | str | Doubt


class _UnknownOperandError(Exception):
    pass


def truth_of(value: Value) -> Truth:
    if isinstance(value, _SurelyTrue):
        return True
    return value if isinstance(value, Doubt) else bool(value)


def evaluate(text: str, doubts: Doubts, expand: Callable[[str], str] | None = None) -> Value:
    """With `expand`, as in `%[...]`: a macro is expanded only if its operand counts."""
    invalid = Doubt(f"`{doubts.shown(text).strip()[:80]}` is no expression that rpm 4.16 or later takes")
    if len(text) > _LONGEST or text.count("(") + text.count("?") + text.count("!") > _MOST_NESTING:
        return Doubt("the expression is too long")
    held: list[str] = []

    def hold(part: str) -> str:
        held.append(part)
        return f"@{len(held) - 1}@"

    def operand(token: str) -> str:
        value = _PLACEHOLDER.sub(lambda found: held[int(found[1])], str(token))
        value = expand(value) if expand else value
        if doubt := doubts.first(value):
            raise _UnknownOperandError(doubt)
        return value

    def leaf(part: str) -> Value:
        if doubt := doubts.first(part):
            return doubt
        try:
            value = grammar.calculate(part, operand)
        except _UnknownOperandError as error:
            return Doubt(*error.args[0])
        return invalid if value is None else value

    if _PLACEHOLDER.search(text):
        return invalid
    pieces, position = [], 0
    for start, end in calls(text) if expand else ():
        pieces += [text[position:start], hold(text[start:end])]
        position = end
    return _choose("".join([*pieces, text[position:]]).replace("\\\n", " "), leaf)


def _outermost(text: str) -> list[re.Match[str]]:
    """The operators outside all brackets and strings, and each bracket that closes an outermost pair."""
    depth, found = 0, []
    for part in _PARTS.finditer(text):
        depth += {"(": 1, ")": -1}.get(part[0], 0)
        if not depth and part[0][0] != '"':
            found.append(part)
    return found


def _choose(text: str, leaf: Callable[[str], Value]) -> Value:
    """`condition ? one : other`."""
    signs = [part for part in _outermost(text) if part[0] in "?:"]
    waiting = 0
    for sign in signs:
        waiting += 1 if sign[0] == "?" else -1
        if not waiting and sign[0] == ":":
            truth = truth_of(_combine(text[: signs[0].start()], leaf))
            if isinstance(truth, Doubt):
                return truth
            return _choose(text[signs[0].end() : sign.start()] if truth else text[sign.end() :], leaf)
    return _combine(text, leaf)


def _combine(text: str, leaf: Callable[[str], Value]) -> Value:
    """In rpm, unlike C and norpm, `&&` binds no tighter than `||`."""
    signs = [part for part in _outermost(text) if part[0] in ("&&", "||")]
    ends = [*(sign.start() for sign in signs), len(text)]
    value = _single(text[: ends[0]], leaf)
    for sign, end in zip(signs, ends[1:], strict=True):
        settles = sign[0] == "||"
        if truth_of(value) is settles:
            continue
        other = _single(text[sign.end() : end], leaf)
        left = truth_of(value)
        if not isinstance(left, Doubt):
            value = other
        elif truth_of(other) is settles:
            value = _SurelyTrue(*left) if settles else other
    return value


def _single(text: str, leaf: Callable[[str], Value]) -> Value:
    inner = text.lstrip("! \t\n").rstrip()
    if not inner.startswith("(") or [part.end() for part in _outermost(inner)] != [len(inner)]:
        return leaf(text)
    value = _choose(inner[1:-1], leaf)
    for _ in range(text[: text.index("(")].count("!")):
        truth = truth_of(value)
        value = truth if isinstance(truth, Doubt) else int(not truth)
    return value
