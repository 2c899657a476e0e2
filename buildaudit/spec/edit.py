"""Removing or replacing single requirements, with every other byte of the spec left as it is."""

import functools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from buildaudit.errors import BuildauditError
from buildaudit.model.spec import Requirement
from buildaudit.spec.dependencies import Dependency, split_dependencies
from buildaudit.spec.lines import WrittenLine, parse_line
from buildaudit.spec.syntax import calls

# Git and rpm end lines only at a newline, where `str.splitlines` ends them at a form feed too.
_LINE = re.compile(r".*\n|.+")
# No macro, comment or line break: a replacement can come from a repo's metadata.
_PLAIN_DEPENDENCY = re.compile(r"[\w/(][\w .+~^:/@()\[\]<=>-]*", re.ASCII)
_GIT_ESCAPES = re.compile(rb"[^ !#-\[\]-~]")


class UnsafeEditError(BuildauditError):
    def __init__(self, requirement: Requirement, reason: str) -> None:
        place = f" on line {requirement.line}" if requirement.line else ""
        super().__init__(f"cannot edit `{requirement.text}`{place}: {reason}", "Change it by hand.")
        self.reason = reason


def read_exactly(path: Path) -> str:
    """Text for which `to_bytes` gives the file back, whatever its encoding."""
    return path.read_bytes().decode(errors="surrogateescape")


def to_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def why_not_editable(text: str, requirement: Requirement) -> str | None:
    """None if it can be removed, by itself or along with any others."""
    try:
        _new_lines(text, {requirement: ()})
    except UnsafeEditError as error:
        return error.reason
    return None


def edit_requirements(text: str, changes: Mapping[Requirement, Sequence[str]]) -> str:
    """Puts the given dependencies in the place of each requirement, or removes it if there are none.

    `text` is the spec that the requirements were evaluated from.
    """
    new = _new_lines(text, changes)
    return "".join(new.get(index, line) for index, line in enumerate(_lines(text)))


# Each of a spec's requirements is asked about in turn.
@functools.lru_cache(maxsize=1)
def _lines(text: str) -> tuple[str, ...]:
    return tuple(_LINE.findall(text))


def _new_lines(text: str, changes: Mapping[Requirement, Sequence[str]]) -> dict[int, str]:
    lines = _lines(text)
    by_line: dict[int, dict[Requirement, Sequence[str]]] = {}
    for requirement, replacements in changes.items():
        if requirement.written is None or requirement.line is None:
            raise UnsafeEditError(requirement, "a macro makes it, together with other text")
        if requirement.line > len(lines):
            raise UnsafeEditError(requirement, "the spec has changed")
        for new in replacements:
            if not _PLAIN_DEPENDENCY.fullmatch(new) or len(split_dependencies(new)) != 1:
                raise UnsafeEditError(requirement, f"{new!r} is not one plain dependency")
        by_line.setdefault(requirement.line - 1, {})[requirement] = replacements
    return {index: _edited(lines[index], wanted) for index, wanted in by_line.items()}


def as_patch(name: str, old: str, new: str) -> str:
    """For `git apply` or `patch -p1` in the folder that `name` is relative to. Empty if nothing differs."""
    from difflib import unified_diff

    lines = unified_diff(_lines(old), _lines(new), _label("a", name), _label("b", name))
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def _label(side: str, name: str) -> str:
    path = f"{side}/{name}"
    escaped = _GIT_ESCAPES.sub(lambda found: b"\\%03o" % found[0][0], to_bytes(path)).decode()
    return path if escaped == path and " " not in path else f'"{escaped}"'


def _edited(line: str, changes: Mapping[Requirement, Sequence[str]]) -> str:
    body = line.rstrip("\r\n")
    ending = line[len(body) :]
    parsed = parse_line(body.replace("\ufeff", " "))
    items = parsed.dependencies if parsed else []
    places = {(item.start + 1, body[item.start : item.end]): item for item in items}
    texts = {item: body[item.start : item.end] for item in items}
    separator = _gap(body, items, 0) or " "
    vanishing = {item for item in items if "%" in item.name and _may_vanish(item)}
    for requirement, replacements in changes.items():
        item = places.get((requirement.column or 0, requirement.written or ""))
        if item is None:
            raise UnsafeEditError(requirement, "the spec has changed")
        if item in vanishing and item.name.count("%{") > 1:
            raise UnsafeEditError(requirement, "which package it names depends on a condition")
        if any(other is not item for other in vanishing) and not replacements:
            raise UnsafeEditError(requirement, "it shares its line with a macro that may be empty")
        texts[item] = separator.join(replacements)
    assert parsed
    kept = [index for index, item in enumerate(items) if texts[item]]
    if not kept:
        return _remains(body, parsed, ending)
    middle = "".join(texts[items[index]] + _gap(body, items, index) for index in kept[:-1])
    return body[: items[0].start] + middle + texts[items[kept[-1]]] + body[items[-1].end :] + ending


def _gap(body: str, items: list[Dependency], index: int) -> str:
    return body[items[index].end : items[index + 1].start] if index + 1 < len(items) else ""


def _may_vanish(item: Dependency) -> bool:
    """An empty BuildRequires tag is an error, perhaps only in another chroot."""
    outside, position = "", 0
    for start, end in calls(item.name):
        if re.match(r"%\{\w+ ", item.name[start:end]):
            return False
        outside, position = outside + item.name[position:start], end
    return not (outside or item.name[position:] or item.constraint)


def _remains(body: str, parsed: WrittenLine, ending: str) -> str:
    mark = "\ufeff" if body.startswith("\ufeff") else ""
    indent = body[: len(body) - len(body.lstrip())]
    return mark + (indent + parsed.comment + ending if parsed.comment else "")
