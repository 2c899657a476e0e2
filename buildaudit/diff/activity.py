"""Compares what two builds did: options, flags, probes, tests, warnings and phases.

A build that ended early says nothing about what came later, so its silence is no difference. Nor is
what a build lacks of a list that was cut at a limit, or not collected.
"""

import functools
import re
from collections.abc import Iterator

from buildaudit.diff.inputs import changes, known_changes, without_cut
from buildaudit.diff.packages import across_arches, made_only_the_srpm
from buildaudit.diff.result import Change, FeatureChange, PhaseDiff, SlowerPhase, WarningDiff
from buildaudit.knowledge.denoise import Denoiser
from buildaudit.knowledge.sections import BUILD_SCRIPTS, scripts_after
from buildaudit.model.activity import WarningGroup
from buildaudit.model.build import Build

_ARCH_FLAG = re.compile(r"-m.*|-fcf-protection.*|-f(no-)?omit-frame-pointer|-Wl,-z,pack-relative-relocs")
_WORST_LAST = ("skip", "pass", "fail")
# Builders differ in speed and load, so only a large change means something.
_SLOWER_FACTOR = 1.5
_SLOWER_SECONDS = 30


class ActivityComparison:
    def __init__(self, old: Build, new: Build) -> None:
        self._old, self._new = old, new
        self._across_arches = across_arches(old, new)
        self._sides = [(build, Denoiser(build, across_arches=self._across_arches)) for build in (old, new)]

    def options(self) -> tuple[Change, ...]:
        old, new = (
            {name: clean(value) for name, value in build.activity.options.items()}
            for build, clean in self._sides
        )
        return without_cut(changes(old, new), *self._partial("options")) if old and new else ()

    def flags(self) -> tuple[Change, ...]:
        """For each variable, only the words that the other side lacks."""
        old, new = (
            {name: self._words(clean(value)) for name, value in build.activity.flags.items()}
            for build, clean in self._sides
        )
        return tuple(
            Change(name, _only_in(old[name], new[name]), _only_in(new[name], old[name]))
            for name in old
            if name in new and set(old[name]) != set(new[name])
        )

    def patches(self) -> tuple[Change, ...]:
        old, new = (
            {clean(name): "applied" for name in build.activity.patches} for build, clean in self._sides
        )
        return tuple(
            change
            for change in without_cut(changes(old, new), *self._partial("patches"))
            if _finished(self._new if change.old else self._old, "%prep")
        )

    def features(self) -> tuple[FeatureChange, ...]:
        # Configure steps often try one name in several ways; any success counts, and may have been cut.
        old, new = (
            {
                clean(probe.name): probe
                for probe in sorted(build.activity.probes, key=lambda probe: probe.found)
            }
            for build, clean in self._sides
        )
        return tuple(
            FeatureChange(probe.name, probe.found, probe.evidence)
            for name, probe in new.items()
            if name in old
            and old[name].found != probe.found
            and (self._old if probe.found else self._new).activity.is_complete("probes")
        )

    def tests(self) -> tuple[Change, ...]:
        old, new = (
            # Where a test ran more than once, a failure counts, in whichever order they ended.
            {
                clean(test.name): test.result
                for test in sorted(build.activity.tests, key=lambda test: _WORST_LAST.index(test.result))
            }
            for build, clean in self._sides
        )
        found = [
            change
            for change in without_cut(changes(old, new), *self._partial("tests"))
            if (change.old and change.new) or (change.new == "fail" and _finished(self._old, "%build"))
        ]
        found.sort(key=lambda change: (change.new != "fail", change.name))
        old_totals, new_totals = (
            {"all tests": ", ".join(f"{n} {result}" for result, n in sorted(totals.items()) if n) or None}
            for totals in (test_totals(build) or {} for build, _ in self._sides)
        )
        return (*known_changes(old_totals, new_totals), *found)

    def warnings(self) -> WarningDiff:
        if self._old.activity.warnings == self._new.activity.warnings:
            return WarningDiff(added=(), removed=())
        old, new = (_warnings_by_file(build, clean) for build, clean in self._sides)
        return WarningDiff(
            added=tuple(_more_places(new, old)) if _has_all_warnings(self._old) else (),
            removed=tuple(_more_places(old, new)) if _has_all_warnings(self._new) else (),
        )

    def phases(self) -> PhaseDiff:
        """mock's own states come and go with its caches, so only the spec's sections are added or removed."""
        old, new = (_seconds_by_phase(build) for build, _ in self._sides)
        return PhaseDiff(
            added=tuple(name for name in BUILD_SCRIPTS if name in new and _skipped(self._old, name)),
            removed=tuple(name for name in BUILD_SCRIPTS if name in old and _skipped(self._new, name)),
            slower=tuple(
                SlowerPhase(name, before, after)
                for name, after in new.items()
                if self._old.outcome == "success"
                and not made_only_the_srpm(self._old)
                and after is not None
                and (before := old.get(name)) is not None
                and after >= max(before * _SLOWER_FACTOR, before + _SLOWER_SECONDS)
            ),
        )

    def _partial(self, collection: str) -> tuple[bool, bool]:
        return not self._old.activity.is_complete(collection), not self._new.activity.is_complete(collection)

    def _words(self, flags: str) -> list[str]:
        return [word for word in flags.split() if not (self._across_arches and _ARCH_FLAG.fullmatch(word))]


def test_totals(build: Build) -> dict[str, int] | None:
    return (build.activity.test_totals or None) if build.activity.is_complete("test_totals") else None


def _only_in(words: list[str], others: list[str]) -> str | None:
    lacking = set(words) - set(others)
    return " ".join(word for word in dict.fromkeys(words) if word in lacking) or None


def _finished(build: Build, section: str) -> bool:
    names = {phase.name for phase in build.phases}
    return section in names and (build.outcome == "success" or not names.isdisjoint(scripts_after(section)))


def _has_all_warnings(build: Build) -> bool:
    return _finished(build, "%build") and build.activity.is_complete("warnings")


def _skipped(build: Build, section: str) -> bool:
    names = {phase.name for phase in build.phases}
    return build.outcome == "success" and "%prep" in names and section not in names


def _seconds_by_phase(build: Build) -> dict[str, float | None]:
    """mock's other states measure mirrors and caches. The whole holds them too, so it is the last resort."""
    named = {re.sub(r" \S+\.src\.rpm$", "", phase.name): phase.seconds for phase in build.phases}
    own = {name: seconds for name, seconds in named.items() if name == "rpmbuild" or name in BUILD_SCRIPTS}
    return (
        own if any(seconds is not None for seconds in own.values()) else {"whole build": build.seconds} | own
    )


_LINE_AND_COLUMN = re.compile(r":\d+(?::\d+)*$")
_Warnings = dict[tuple[str, str], list[WarningGroup]]


def _warnings_by_file(build: Build, clean: Denoiser) -> _Warnings:
    """Line numbers shift with every edit, so warnings match by kind and file."""
    by_file: _Warnings = {}
    cleaned = functools.cache(clean)
    for warning in build.activity.warnings:
        file = cleaned(_LINE_AND_COLUMN.sub("", warning.place or ""))
        kind = warning.flag or re.sub(r"\d+", "N", cleaned(warning.message))
        by_file.setdefault((kind, file), []).append(warning)
    return by_file


def _more_places(these: _Warnings, those: _Warnings) -> Iterator[WarningGroup]:
    for key, warnings in sorted(these.items()):
        others = those.get(key, [])
        if len(warnings) > len(others):
            known = {other.message for other in others}
            places = {other.place for other in others}
            fresh = sorted(warnings, key=lambda warning: (warning.message in known, warning.place in places))
            yield from fresh[: len(warnings) - len(others)]
