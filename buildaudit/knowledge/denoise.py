"""Removes from a build's words what differs between two runs of the same thing."""

import re
from functools import lru_cache

from buildaudit.knowledge.arches import ISA, SPELLING
from buildaudit.knowledge.opened import RECORD_MARKER
from buildaudit.model.build import Build

_ALWAYS = [
    (re.compile(rf"{RECORD_MARKER}\d.*"), ""),
    # The top of the unpacked sources, as rpm lays it out before and since 4.20.
    (re.compile(r"/[^\s'\"=:;]{0,200}?/BUILD/(?:[^/\s]+-build/)?(?:BUILDROOT|[^/\s'\";]+)"), "<build>"),
    (re.compile(r"/[^\s'\"=:;]{0,200}?/BUILDROOT/[^/\s'\";]+"), "<build>"),
    (re.compile(r"(?:/var)?/tmp/[^\s'\":;]+"), "<temporary>"),
    (re.compile(r"\b(cmTC_|TryCompile-|tmp(?=\w{8}\b)|rpm-tmp\.)\w+"), r"\1*"),
    (re.compile(r"\b0x[0-9a-f]{6,}\b"), "<address>"),
    (re.compile(r"(?<![\w-])(-j|--parallel[ =]|--jobs[ =]|-flto=)\d+"), r"\1N"),
    (re.compile(r"\.copr\d+"), ""),
]
_ARCH = [
    (re.compile(rf"{ISA}|\(64bit\)"), ""),
    (re.compile(SPELLING), "<arch>"),
    (re.compile(r"(\.so[\d.]*)\(\)"), r"\1"),
    (re.compile(r"\blib64\b"), "lib"),
]


class Denoiser:
    def __init__(self, build: Build, *, across_arches: bool) -> None:
        self._rules: list[tuple[re.Pattern[str], str]] = []
        if build.version:
            release = rf"(?:-{re.escape(build.release)})?" if build.release else ""
            # Only where it is this package's version, not a library's that happens to be equal.
            lead = rf"({re.escape(build.name or '')}[-_][rv]?|VERSION=|version=)"
            self._rules.append(
                (re.compile(rf"{lead}{re.escape(build.version)}{release}(?!\d)"), r"\1<version>")
            )
        if across_arches:
            self._rules += _ARCH

    def __call__(self, text: str) -> str:
        text = _without_usual_noise(text)
        for rule, replacement in self._rules:
            text = rule.sub(replacement, text)
        return text


@lru_cache(maxsize=4096)
def _without_usual_noise(text: str) -> str:
    """Two builds say mostly the same."""
    for rule, replacement in _ALWAYS:
        text = rule.sub(replacement, text)
    return text
