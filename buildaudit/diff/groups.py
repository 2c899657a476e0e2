"""Folds the changes of one source's subpackages into one."""

from collections.abc import Callable, Iterator

from buildaudit.diff.result import GroupKind, PackageDiff, PackageGroup
from buildaudit.knowledge.names import source_word


def group_packages(packages: PackageDiff, source_of: Callable[[str], str | None]) -> tuple[PackageGroup, ...]:
    members: dict[tuple[GroupKind, str | None, str | None, str], list[str]] = {}
    for name, kind, old, new in _changes(packages):
        members.setdefault((kind, old, new, source_word(source_of(name) or name)), []).append(name)
    groups = [
        PackageGroup(_leader(names, shared), tuple(dict.fromkeys(names)), kind, old, new)
        for (kind, old, new, shared), names in members.items()
    ]
    return tuple(sorted(groups, key=lambda group: group.name.lower()))


def _changes(packages: PackageDiff) -> Iterator[tuple[str, GroupKind, str | None, str | None]]:
    for change in packages.changed:
        kind: GroupKind = "downgrade" if change.direction == "downgrade" else "upgrade"
        if change.step in ("release", "dist", "none"):
            kind = "rebuild"
        yield change.name, kind, change.old.evr, change.new.evr
    for change in packages.moved:
        yield change.name, "moved", change.old.repo, change.new.repo
    unreached = set(packages.unreached)
    for package in packages.added:
        yield package.name, "unreached" if package.name in unreached else "added", None, package.evr
    for package in packages.removed:
        yield package.name, "unreached" if package.name in unreached else "removed", package.evr, None


def _leader(names: list[str], shared: str) -> str:
    return min(names, key=lambda name: (shared not in name.lower(), len(name), name))
