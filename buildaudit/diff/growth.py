"""Which BuildRequires made the buildroot larger or smaller."""

from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cache

from msgspec.structs import asdict

from buildaudit.diff.result import Growth, PackageDiff
from buildaudit.model.build import Build
from buildaudit.model.package import Package
from buildaudit.model.weight import heft, weigh

# Among more updates, any of them can have brought a package that no clue explains.
_FEW_UPDATES = 0.1

Askers = Callable[[str], Collection[str]]
"""For a package's name, those that the log asked for and that lead to it."""


def growth(old: Build, new: Build, packages: PackageDiff, by_metadata: Askers | None) -> tuple[Growth, ...]:
    """Most growth first."""
    unreached = {*packages.unreached}
    added, removed = (
        [each for each in side if each.name not in unreached] for side in (packages.added, packages.removed)
    )
    if not (added or removed or packages.changed):
        return ()
    came: dict[tuple[str, ...] | None, list[Package]] = defaultdict(list)
    went: dict[tuple[str, ...] | None, list[Package]] = defaultdict(list)
    in_new, in_old = by_metadata or _estimated(new), _estimated(old)
    new_lines, old_lines = _asked_only_in(new, old), _asked_only_in(old, new)
    is_calm = old.chroot == new.chroot and len(packages.changed) <= _FEW_UPDATES * len(new.packages)
    for package in added:
        came[_lines(package, in_new, new_lines, is_calm=is_calm)].append(package)
    for package in removed:
        went[_lines(package, in_old, old_lines, is_calm=is_calm)].append(package)
    for change in packages.changed:
        lines = _lines(change.new, in_new, set(), is_calm=is_calm)
        came[lines].append(change.new)
        went[lines].append(change.old)
    found = []
    for lines in came.keys() | went.keys():
        before, after = ({package.name for package in side[lines]} for side in (went, came))
        weight = weigh(came[lines], went[lines])
        if before != after or 0 not in (weight.download_size, weight.installed_size) or heft(weight):
            is_guessed = lines is not None and (by_metadata is None or bool(before - after))
            found.append(
                Growth(
                    **asdict(weight),
                    requirements=lines or (),
                    in_base=lines is None,
                    is_new=bool(lines) and new_lines.issuperset(lines or ()),
                    added=tuple(sorted(after - before)),
                    removed=tuple(sorted(before - after)),
                    estimate=is_guessed,
                )
            )
    return tuple(
        sorted(found, key=lambda each: (-heft(each), -each.packages, each.requirements, each.in_base))
    )


def _lines(package: Package, askers: Askers, changed: set[str], *, is_calm: bool) -> tuple[str, ...] | None:
    """None for the base. What one build alone has is most likely there for a line that it alone has."""
    if package.stage == "base":
        return None
    found = {*askers(package.name)}
    return tuple(sorted(found & changed or found or (changed if is_calm and len(changed) == 1 else ())))


def _asked_only_in(build: Build, other: Build) -> set[str]:
    asked, known = (
        {each.name for each in side.packages if each.direct and each.stage != "base"}
        for side in (build, other)
    )
    return asked - known


def _estimated(build: Build) -> Askers:
    from buildaudit.repo.estimate.owners import Estimate

    estimate = cache(lambda: Estimate(build))
    return lambda name: estimate().askers(name)
