"""A BuildRequires line as it is written, before expansion."""

import re
from typing import NamedTuple

from buildaudit.spec.dependencies import Dependency, split_dependencies
from buildaudit.spec.syntax import closing

_START = re.compile(r"\s*+((?>%\{[!?]+\w+:\s*+)*+)Build(?:Requires|PreReq)\s*:", re.IGNORECASE)


class WrittenLine(NamedTuple):
    guard: str | None
    """As in `%{?with_x:BuildRequires: x}`."""
    dependencies: list[Dependency]
    """Their positions are within the line."""
    comment: str
    alone: bool
    """Whether nothing but this tag and a comment is on the line."""


def parse_line(line: str) -> WrittenLine | None:
    found = _START.match(line)
    if not found:
        return None
    guards = found[1].count("%{")
    end: int | None = len(line)
    if guards:
        end = closing(line, line.rindex("{", 0, found.end()))
        if end is None:
            return None
        end -= 1
    value = " " * found.end() + line[found.end() : end]
    dependencies = split_dependencies(value)
    last = dependencies[-1].end if dependencies else found.end()
    rest, sign, comment = line[last:].partition("#")
    bare = re.sub(r"\s|,", "", rest) == "}" * guards and not (guards and "}" in comment)
    balanced = line.count("{", 0, last) - guards == line.count("}", 0, last) and not line.rstrip().endswith(
        "\\"
    )
    guard = "".join(found[1].split()) + "..." + "}" * guards if guards else None
    return WrittenLine(guard, dependencies, sign + comment, bare and balanced)
