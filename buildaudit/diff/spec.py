"""Compares two specs section by section. Counting lines takes linear time, where aligning them does not."""

import re
from collections import Counter
from collections.abc import Iterator

from buildaudit.diff.result import Change
from buildaudit.knowledge.sections import SECTIONS
from buildaudit.model.build import Build
from buildaudit.spec.recorder.macros import without_recorder

_NUMBERING = re.compile(r"(?:Version|Release) ?:", re.IGNORECASE)


def diff_specs(old: Build, new: Build) -> Iterator[Change]:
    if old.spec is None or new.spec is None:
        return
    # These are reported by themselves, and a mass rebuild changes nothing else.
    renumbered = bool(old.version and new.version) and (old.version, old.release) != (
        new.version,
        new.release,
    )
    before, after = _sections(old.spec.text, renumbered), _sections(new.spec.text, renumbered)
    for heading in before | after:
        was, now = before.get(heading, []), after.get(heading, [])
        lost, gained = _surplus(was, now), _surplus(now, was)
        if was != now and not (lost or gained):
            # Only the order differs.
            lost, gained = next((a, b) for a, b in zip(was, now, strict=True) if a != b)
        if lost or gained:
            yield Change("spec", lost, gained)


def _sections(text: str, without_numbering: bool) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    heading = ""
    for raw in without_recorder(text).splitlines():
        line = " ".join(raw.split())
        if line == "%changelog":
            break
        if line[:1] == "%" and line[1:].partition(" ")[0] in SECTIONS:
            heading = line
        if line and not line.startswith("#") and not (without_numbering and _NUMBERING.match(line)):
            sections.setdefault(heading, []).append(line)
    return sections


def _surplus(these: list[str], those: list[str]) -> str | None:
    return "\n".join((Counter(these) - Counter(those)).elements()) or None
