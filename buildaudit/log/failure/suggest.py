"""From something that a build missed to the BuildRequires that gives it. No answer beats a guess."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping

from buildaudit.knowledge import names
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.facts import inverted
from buildaudit.knowledge.libraries import DEVEL_FOR, devel_with_header

_REQUIREMENTS = DEVEL_FOR | inverted(KNOWN.macros) | inverted(KNOWN.suggestions)


def _command(path: str) -> str | None:
    name = re.sub(r"^/usr/bin/|(?:(?<=aclocal)|(?<=automake))-[\d.]+$", "", path)
    return _REQUIREMENTS.get(name) or (
        f"/usr/bin/{name}" if re.fullmatch(r"[A-Za-z][a-z0-9+_-]+", name) else None
    )


def _macro(text: str) -> str | None:
    name = "%" + text.lstrip("%{?")
    return next((package for start, package in _REQUIREMENTS.items() if name.startswith(start)), None)


SUGGESTERS: dict[str, Callable[[str], str | None]] = {
    "command": _command,
    "finder": lambda name: _REQUIREMENTS.get(f"Find{name}"),
    "header": lambda path: _REQUIREMENTS.get(path) or devel_with_header(path),
    "library": lambda name: _REQUIREMENTS.get(f"-l{name}"),
    "macro": _macro,
    "tool": _REQUIREMENTS.get,
    **KNOWN.suggesters,
}


def suggestions(groups: Mapping[str, str]) -> Iterator[str]:
    for group, value in groups.items():
        if group in SUGGESTERS and (requirement := SUGGESTERS[group](value)):
            yield requirement


def is_present(requirement: str, packages: Collection[str]) -> bool:
    """By names alone, allowing for zlib-ng-compat-devel, libpng16-devel and their like."""
    if module := names.module_of(requirement):
        others = (other for other in map(names.module_of, packages) if other and other[0] == module[0])
        return any(names.key_of(*other) == names.key_of(*module) for other in others)
    spelling = re.escape(requirement)
    if stem := requirement.endswith("-devel") and names.stem(requirement):
        spelling = rf"(?:lib)?{re.escape(stem)}(?:[\d_].*|-ng.*|-compat)?-devel"
    return any(re.fullmatch(spelling, name, re.IGNORECASE) for name in packages)
