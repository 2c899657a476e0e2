"""Compares the RPMs that two builds made, by their names and dependencies."""

import re
from collections.abc import Iterator
from typing import Literal

from buildaudit.diff.packages import across_arches
from buildaudit.diff.result import DependencyChange, ResultDiff
from buildaudit.knowledge.denoise import Denoiser
from buildaudit.model.build import Build
from buildaudit.model.package import BuiltRpm

_NEVER_COMPARED = re.compile(r"debuginfo\(build-id\)|rpmlib\(")
# Each arch has its own loader and its own history of symbol versions.
_OF_ONE_ARCH = re.compile(
    r"ld(64|-linux[\w-]*)\.so|rtld\(|lib(c|m|gcc_s|stdc\+\+|pthread|dl|rt)\.so\.\d\([A-Z]"
)
_SONAME = re.compile(r"([\w+.-]+?)(?:-[\d.]+)?\.so[\d.]*(?:\(\)(?:\(64bit\))?)?")
_KINDS: tuple[Literal["provides", "requires"], ...] = ("provides", "requires")


def diff_built(old: Build, new: Build) -> ResultDiff:
    before, after = ({rpm.name: rpm for rpm in build.built if rpm.arch != "src"} for build in (old, new))
    if not (before and after):
        return ResultDiff()
    foreign = across_arches(old, new)
    found: list[DependencyChange] = []
    for name in sorted(before.keys() & after.keys()):
        # Every RPM provides itself, so one without Provides had none in its log.
        if before[name].provides and after[name].provides:
            for kind in _KINDS:
                was = _dependencies(old, before[name], kind, foreign)
                now = _dependencies(new, after[name], kind, foreign)
                found += _paired(name, kind, was, now)
    whole = old.outcome == new.outcome == "success"
    return ResultDiff(
        added=tuple(sorted(after.keys() - before.keys())) if whole else (),
        removed=tuple(sorted(before.keys() - after.keys())) if whole else (),
        sonames=tuple(change for change in found if _is_soname(change)),
        dependencies=tuple(change for change in found if not _is_soname(change)),
    )


def _dependencies(build: Build, rpm: BuiltRpm, kind: str, foreign: bool) -> dict[str, str]:
    """Each dependency as written, under a form in which the package's own version does not count."""
    clean = Denoiser(build, across_arches=foreign)
    clean_soname = Denoiser(Build(), across_arches=foreign)
    own = re.compile(rf"(?<== )(\d+:)?{re.escape(rpm.version)}(-{re.escape(rpm.release)})?$")
    return {
        # A soname that holds the package's version does change with it.
        (clean_soname(text) if _SONAME.fullmatch(text) else clean(own.sub("<version>", text))): text
        for text in getattr(rpm, kind)
        if not _NEVER_COMPARED.match(text) and not (foreign and _OF_ONE_ARCH.match(text))
    }


def _paired(
    package: str, kind: Literal["provides", "requires"], was: dict[str, str], now: dict[str, str]
) -> Iterator[DependencyChange]:
    gained: dict[str, list[str]] = {}
    for key in sorted(now.keys() - was.keys()):
        gained.setdefault(_subject(now[key]), []).append(now[key])
    for key in sorted(was.keys() - now.keys()):
        successors = gained.get(_subject(was[key]))
        yield DependencyChange(package, kind, was[key], successors.pop(0) if successors else None)
    for texts in gained.values():
        yield from (DependencyChange(package, kind, None, text) for text in texts)


def _subject(dependency: str) -> str:
    soname = _SONAME.fullmatch(dependency)
    return f"{soname[1]}.so" if soname else dependency.partition(" ")[0]


def _is_soname(change: DependencyChange) -> bool:
    return bool(_SONAME.fullmatch(change.old or change.new or ""))
