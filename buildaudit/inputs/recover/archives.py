"""Where distributions keep their superseded packages."""

import re
from collections.abc import Iterator
from functools import partial

from buildaudit.inputs.remote import hosts
from buildaudit.inputs.remote.files import quoted
from buildaudit.inputs.remote.service import Place
from buildaudit.model.build import Build
from buildaudit.model.package import Package
from buildaudit.model.record import Record


class Archive(Record):
    name: str
    variable: str
    """The environment variable that has its address."""
    release_package: str
    """Matches the name-version-release of the package that tells the buildroot's distribution."""
    folders: tuple[str, ...]
    """With the groups of `release_package`, the buildroot's {arch} and the first {letter} of the name."""
    example: tuple[str, str]
    """A release package, and the first folder for an x86_64 zlib."""


def _in_each_repo(folder: str, *repos: str) -> tuple[str, ...]:
    return tuple(folder.replace("{repo}", repo) for repo in repos)


_FEDORA = r"fedora-release(-[a-z]+)*-(?P<major>\d+)-"
_POINT = r"(?P<major>\d+)\.(?P<minor>\d+)-"
_EL_REPOS = ("BaseOS", "AppStream", "CRB", "PowerTools")

ARCHIVES = (
    Archive(
        "Fedora's updates archive",
        "BUILDAUDIT_FEDORA_UPDATES_ARCHIVE_URL",
        _FEDORA,
        ("fedora/{major}/{arch}",),
        ("fedora-release-common-41-33", "fedora/41/x86_64"),
    ),
    Archive(
        "Fedora's archive",
        "BUILDAUDIT_FEDORA_ARCHIVE_URL",
        _FEDORA,
        (
            "fedora/linux/releases/{major}/Everything/{arch}/os/Packages/{letter}",
            "fedora/linux/updates/{major}/Everything/{arch}/Packages/{letter}",
        ),
        ("fedora-release-32-4", "fedora/linux/releases/32/Everything/x86_64/os/Packages/z"),
    ),
    Archive(
        "Rocky's vault",
        "BUILDAUDIT_ROCKY_VAULT_URL",
        f"rocky-release-{_POINT}",
        _in_each_repo("{major}.{minor}/{repo}/{arch}/os/Packages/{letter}", *_EL_REPOS),
        ("rocky-release-9.3-1.2.el9", "9.3/BaseOS/x86_64/os/Packages/z"),
    ),
    Archive(
        "AlmaLinux's vault",
        "BUILDAUDIT_ALMA_VAULT_URL",
        f"almalinux-release-{_POINT}",
        _in_each_repo("{major}.{minor}/{repo}/{arch}/os/Packages", *_EL_REPOS),
        ("almalinux-release-8.5-4.el8", "8.5/BaseOS/x86_64/os/Packages"),
    ),
    Archive(
        "CentOS's vault",
        "BUILDAUDIT_CENTOS_VAULT_URL",
        r"centos-release-(?P<major>7)-(?P<minor>\d+)\.(?P<month>\d{4})",
        _in_each_repo("{major}.{minor}.{month}/{repo}/{arch}/Packages", "os", "updates", "extras"),
        ("centos-release-7-9.2009.1.el7.centos", "7.9.2009/os/x86_64/Packages"),
    ),
    Archive(
        "CentOS's vault",
        "BUILDAUDIT_CENTOS_VAULT_URL",
        rf"centos(-linux)?-release-(?=8){_POINT}\d+\.(?P<month>\d{{4}})",
        _in_each_repo(
            "{major}.{minor}.{month}/{repo}/{arch}/os/Packages", "BaseOS", "AppStream", "PowerTools"
        ),
        ("centos-linux-release-8.5-1.2111.el8", "8.5.2111/BaseOS/x86_64/os/Packages"),
    ),
    Archive(
        "CentOS's vault",
        "BUILDAUDIT_CENTOS_VAULT_URL",
        r"centos-stream-release-8\.",
        _in_each_repo("8-stream/{repo}/{arch}/os/Packages", "BaseOS", "AppStream", "PowerTools"),
        ("centos-stream-release-8.6-1.el8", "8-stream/BaseOS/x86_64/os/Packages"),
    ),
    Archive(
        "EPEL's archive",
        "BUILDAUDIT_FEDORA_ARCHIVE_URL",
        rf"(redhat|rocky|almalinux|oraclelinux|centos-linux)-release-{_POINT}",
        ("epel/{major}.{minor}/Everything/{arch}/Packages/{letter}",),
        ("redhat-release-9.6-0.1.el9", "epel/9.6/Everything/x86_64/Packages/z"),
    ),
    Archive(
        "EPEL's archive",
        "BUILDAUDIT_FEDORA_ARCHIVE_URL",
        r"epel-release-7-",
        ("epel/7/{arch}/Packages/{letter}",),
        ("epel-release-7-14", "epel/7/x86_64/Packages/z"),
    ),
)


def archives_of(build: Build, arch: str) -> Iterator[Place]:
    """Chosen by what the buildroot holds, since a chroot's name gives no point release."""
    releases = [package.nvra for package in build.packages if "-release" in package.name]
    for archive in ARCHIVES:
        if found := next(filter(None, (re.match(archive.release_package, nvra) for nvra in releases)), None):
            yield Place(archive.name, partial(_urls, archive, found.groupdict() | {"arch": quoted(arch)}))


def _urls(archive: Archive, fields: dict[str, str], package: Package) -> Iterator[str]:
    for folder in archive.folders:
        path = folder.format(**fields, letter=quoted(package.name[:1].lower()))
        yield f"{hosts.address(archive.variable)}/{path}/{quoted(package.nvra)}.rpm"
