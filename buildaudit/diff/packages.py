"""Matches the packages of two buildroots."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from operator import attrgetter

from buildaudit.diff.result import Direction, PackageChange, PackageDiff, Step
from buildaudit.knowledge.sections import SCRIPT_STEPS, scripts_after
from buildaudit.model.build import Build
from buildaudit.model.package import Package
from buildaudit.model.versions import compare

_DIST_TAG = re.compile(r"\.(?:fc|eln|el|module[_+](?:f|el)|amzn|mga|lp|bp|copr)\d[\w+]*(?:\.\d+[_+][\w+]*)?")
_LEADING_STEPS: tuple[Step, ...] = ("major", "minor")


def diff_packages(old: Build, new: Build) -> PackageDiff:
    added, removed, changed, moved = [], [], [], []
    unchanged = 0
    same_arch, same_repo_names = not across_arches(old, new), repo_names_compare(old, new)
    for before, after in _pairs(old, new):
        if before and after:
            change = _change(before, after)
            if change.step != "none" or (same_arch and _both_differ(before.arch, after.arch)):
                changed.append(change)
            elif same_repo_names and _both_differ(before.repo, after.repo):
                moved.append(change)
            else:
                unchanged += 1
        elif before:
            removed.append(before)
        elif after:
            added.append(after)
    return PackageDiff(
        added=tuple(package for package in added if _would_list(old, package)),
        removed=tuple(package for package in removed if _would_list(new, package)),
        changed=tuple(changed),
        moved=tuple(moved),
        seen_only_in_old=tuple(package for package in removed if not _would_list(new, package)),
        seen_only_in_new=tuple(package for package in added if not _would_list(old, package)),
        unreached=tuple(
            package.name
            for lacking, members in ((old, added), (new, removed))
            for package in members
            if _would_list(lacking, package) and stopped_before(lacking, package)
        ),
        unchanged=unchanged,
    )


def across_arches(old: Build, new: Build) -> bool:
    return _both_differ(old.arch, new.arch)


def repo_names_compare(old: Build, new: Build) -> bool:
    """Services name one repo differently: Koji's `build` is mock's `fedora`."""
    shared = {package.repo for package in old.packages} & {package.repo for package in new.packages}
    return bool(shared - {None}) and not across_arches(old, new)


def stopped_before(build: Build, package: Package) -> bool:
    """Whether `build` ended before the stage in which the other build installed `package`."""
    if made_only_the_srpm(build):
        return package.stage != "base"
    if build.outcome == "success" or package.stage == "base":
        return False
    stages = {other.stage for other in build.packages}
    if not build.phases and stages == {None}:
        # A bare list of packages does not tell how far its build got.
        return False
    sections = {phase.name for phase in build.phases if phase.name.startswith("%")}
    if package.stage == "dynamic":
        return sections <= {*SCRIPT_STEPS} - {*scripts_after("%generate_buildrequires")}
    return not sections and "static" not in stages


def made_only_the_srpm(build: Build) -> bool:
    return any(note.code == "srpm-only" for note in build.notes)


def without_dist_tag(release: str) -> str:
    return _DIST_TAG.sub("", release)


def _both_differ(old: str | None, new: str | None) -> bool:
    return old is not None and new is not None and old != new


def _pairs(old: Build, new: Build) -> Iterator[tuple[Package | None, Package | None]]:
    by_name: dict[str, tuple[list[Package], list[Package]]] = defaultdict(lambda: ([], []))
    for side, build in enumerate((old, new)):
        # The build's own arch first, so that it pairs before a multilib copy does.
        for package in sorted(build.packages, key=lambda package: package.arch != build.arch):
            by_name[package.name][side].append(package)
    for _, (olds, news) in sorted(by_name.items()):
        if len(olds) == len(news) == 1:
            yield olds[0], news[0]
            continue
        for key in (attrgetter("nvra"), attrgetter("arch")):
            partners = {key(package): package for package in news}
            paired = [(package, partners.pop(key(package), None)) for package in olds]
            yield from ((before, after) for before, after in paired if after)
            taken = {after for _, after in paired}
            olds = [before for before, after in paired if after is None]
            news = [package for package in news if package not in taken]
        yield from zip_longest(olds, news)


def _change(old: Package, new: Package) -> PackageChange:
    order = compare(old, new)
    direction: Direction = "upgrade" if order > 0 else "downgrade" if order < 0 else "same"
    return PackageChange(old.name, old, new, direction, _step(old, new))


def _step(old: Package, new: Package) -> Step:
    if None not in (old.epoch, new.epoch) and old.epoch != new.epoch:
        return "major"
    if old.version != new.version:
        parts = zip_longest(re.split(r"[._~^+]", old.version), re.split(r"[._~^+]", new.version))
        return next((step for step, (a, b) in zip(_LEADING_STEPS, parts, strict=False) if a != b), "patch")
    if old.release == new.release:
        return "none"
    return "dist" if without_dist_tag(old.release) == without_dist_tag(new.release) else "release"


def _would_list(build: Build, package: Package) -> bool:
    """Whether the source of `build` would show `package`, had the buildroot held it."""
    if build.packages_complete:
        return True
    if package.name in build.already_installed:
        return False
    # A cached root hides the base packages only.
    cached_root = any(note.code == "cached-root" for note in build.notes)
    shows_requirements = any(other.stage in ("static", "dynamic") for other in build.packages)
    return cached_root and shows_requirements and package.stage in ("static", "dynamic")
