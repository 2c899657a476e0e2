"""Packages of a third-party repo that took the place of the distribution's."""

import re
from collections import Counter

from msgspec.structs import replace

from buildaudit.knowledge.chroots import chroot_of
from buildaudit.model.build import Build
from buildaudit.model.settings import Settings
from buildaudit.repo.buildroot import MatchedRoot
from buildaudit.repo.results import Shadowed

# The ids that distributions and Koji give their own repos.
_DISTRIBUTION_ID = re.compile(
    r"(fedora|rawhide|updates|eln|epel|base|baseos|appstream|crb|powertools|extras|build|koji)(-.*)?", re.I
)


def find_shadowed(build: Build, settings: Settings, buildroot: MatchedRoot) -> tuple[Shadowed, ...]:
    chroot = chroot_of(build)
    catalog = buildroot.catalog
    known = {*catalog.loaded, *(repo.id for repo in build.task.repos)}
    own = {name for name in known if _DISTRIBUTION_ID.fullmatch(name)}
    own |= {repo.id for repo in chroot.repos} if chroot else set()
    if settings.only_repos:
        suppliers = Counter(buildroot.pool.package(number).repo for number in buildroot.base)
        own |= {name or "" for name, _ in suppliers.most_common(1)}
    shadowed = []
    for number, package in buildroot.members.items():
        found = catalog.exact(package)
        origin = package.repo if package.repo in known or found is None else catalog.pool.package(number).repo
        if origin in known - own:
            theirs = [each.package for each in catalog.versions(package) if each.package.repo in own]
            if theirs and all(other.nvra != package.nvra for other in theirs):
                shadowed.append(Shadowed(package=replace(package, repo=origin), hidden=theirs[-1]))
    return tuple(sorted(shadowed, key=lambda entry: entry.package.name))
