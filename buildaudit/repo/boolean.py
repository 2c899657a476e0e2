"""Takes rpm's rich dependencies apart, as far as is needed to say which package meets which part."""

from itertools import accumulate

from buildaudit.model.record import Record

_OPERATORS = frozenset({"and", "or", "if", "unless", "else", "with", "without"})
MOST_NESTING = 200


class Rich(Record):
    operator: str
    """`and`, `or`, `if` or `unless`."""
    operands: tuple["Dependency", ...]
    """For `if` and `unless`: what is needed, the condition, and what follows `else`."""


Dependency = str | Rich
"""A string is met by one package: a name, a name with a version, or a whole `with` or `without`."""


def parse(text: str) -> Dependency:
    """A malformed text stays as it is, and nothing provides it. So does one that is too deep."""
    if not text.startswith("(") or is_too_deep(text):
        return text
    tokens = _tokens(text)
    try:
        parsed, end = _group(tokens, 0)
    except IndexError:
        return text
    return parsed if end == len(tokens) else text


def is_too_deep(text: str) -> bool:
    depths = accumulate((token == "(") - (token == ")") for token in _tokens(text))
    return any(depth > MOST_NESTING for depth in depths)


def leaves(dependency: Dependency) -> list[str]:
    if isinstance(dependency, str):
        return [dependency]
    return [leaf for operand in dependency.operands for leaf in leaves(operand)]


def _tokens(text: str) -> list[str]:
    """Parentheses that pair up inside a word, as in `perl(strict)`, are part of its name."""
    tokens = []
    for word in text.split():
        name = word.lstrip("(")
        closing = max(0, name.count(")") - name.count("("))
        tokens += ["("] * (len(word) - len(name)) + [name[: len(name) - closing]] + [")"] * closing
    return [token for token in tokens if token]


def _group(tokens: list[str], start: int) -> tuple[Dependency, int]:
    operands: list[Dependency] = []
    operators: list[str] = []
    place = start + 1
    while True:
        if tokens[place] == "(":
            operand, place = _group(tokens, place)
        else:
            length = 3 if tokens[place + 1][0] in "<=>" else 1
            operand, place = " ".join(tokens[place : place + length]), place + length
        operands.append(operand)
        if tokens[place] not in _OPERATORS:
            break
        operators.append(tokens[place])
        place += 1
    if tokens[place] != ")" or operators[:1] == ["else"]:
        raise IndexError(place)
    if not operators:
        return operands[0], place + 1
    if operators[0] in ("with", "without"):
        return " ".join(tokens[start : place + 1]).replace("( ", "(").replace(" )", ")"), place + 1
    return Rich(operators[0], tuple(operands)), place + 1
