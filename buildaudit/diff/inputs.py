"""Compares what went into two builds, apart from packages: sources, settings, repos and tools."""

import re
from collections.abc import Iterable, Mapping

from buildaudit.diff.packages import repo_names_compare, without_dist_tag
from buildaudit.diff.result import Change
from buildaudit.diff.spec import diff_specs
from buildaudit.knowledge.builders import is_stamp
from buildaudit.model.build import Build


def changes(old: Mapping[str, str | None], new: Mapping[str, str | None]) -> tuple[Change, ...]:
    return tuple(
        Change(name, old.get(name), new.get(name))
        for name in {**old, **new}
        if old.get(name) != new.get(name)
    )


def known_changes(old: Mapping[str, str | None], new: Mapping[str, str | None]) -> tuple[Change, ...]:
    """For values that a source may simply not mention."""
    return tuple(change for change in changes(old, new) if None not in (change.old, change.new))


def without_cut(found: Iterable[Change], old_is_cut: bool, new_is_cut: bool) -> tuple[Change, ...]:
    """What a side lacks may have been dropped at a limit."""
    return tuple(
        change
        for change in found
        if not ((old_is_cut and change.old is None) or (new_is_cut and change.new is None))
    )


def diff_source_package(old: Build, new: Build) -> tuple[Change, ...]:
    return known_changes(_identity(old), _identity(new)) + tuple(diff_specs(old, new))


def diff_settings(old: Build, new: Build) -> tuple[Change, ...]:
    found = known_changes(_place(old), _place(new))
    # Only the same kind of source records the same settings.
    switches = changes(_switches(old), _switches(new)) if old.service == new.service else ()
    return found + without_cut(switches, old.may_lack_settings, new.may_lack_settings)


def diff_repos(old: Build, new: Build) -> tuple[Change, ...]:
    if old.task.repos and new.task.repos:
        return without_cut(
            changes(_addresses(old), _addresses(new)), old.may_lack_settings, new.may_lack_settings
        )
    if repo_names_compare(old, new) and all(
        b.packages_complete and b.outcome == "success" for b in (old, new)
    ):
        return changes(_used_repos(old), _used_repos(new))
    return ()


def _identity(build: Build) -> dict[str, str | None]:
    return {
        "name": build.name,
        "version": build.version,
        "release": build.release and without_dist_tag(build.release),
        "commit": build.task.git_commit,
    }


def _place(build: Build) -> dict[str, str | None]:
    task = build.task
    return {
        # Koji's roots end in ids of their own, and the arch is told apart.
        "chroot": build.chroot
        and re.sub(rf"(-\d{{4,}}){{2}}$|-{re.escape(build.arch or '')}$", "", build.chroot),
        "arch": build.arch,
        "network": None if task.network is None else "on" if task.network else "off",
        "bootstrap image": task.bootstrap_image,
    }


def _switches(build: Build) -> dict[str, str]:
    task = build.task
    return (
        {f"bcond {name}": "with" for name in task.with_options}
        | {f"bcond {name}": "without" for name in task.without_options}
        | {f"extra package {name}": "installed" for name in task.additional_packages}
        | {f"%{name}": value for name, value in task.macros.items() if not is_stamp(name)}
    )


def _addresses(build: Build) -> dict[str, str]:
    addresses = {}
    for repo in build.task.repos:
        address = (repo.baseurl or repo.metalink or repo.mirrorlist or "").rstrip("/")
        # Koji numbers each regeneration of a tag's repo.
        address = re.sub(r"(/repos/[^/]+/)\d+/", r"\1*/", address)
        address = address.replace(build.arch, "$basearch") if build.arch else address
        addresses[repo.id] = address + (f" (priority {repo.priority})" if repo.priority is not None else "")
    return addresses


def _used_repos(build: Build) -> dict[str, str]:
    return {package.repo: "used" for package in build.packages if package.repo}
