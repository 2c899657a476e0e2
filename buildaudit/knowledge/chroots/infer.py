"""The chroot of a build, also where the source gives a Koji tag, a private name or no name."""

import re
from collections import Counter

from msgspec.structs import replace

from buildaudit.knowledge.chroots.chroot import Chroot, as_rawhide_if_it_is, find_chroot
from buildaudit.model.build import Build

_KOJI_TAGS = (
    (r"f(\d+)\b", "fedora-{}"),
    (r"(rawhide|eln)\b", "fedora-{}"),
    (r"epel(\d+)-next\b", "epel-next-{}"),
    (r"epel(\d+)\b", "epel-{}"),
    (r"c(\d+)s\b", "centos-stream-{}"),
)
# A release package, the chroot that it points to, and that chroot with EPEL.
_RELEASE_PACKAGES = {
    "centos-stream-release": ("centos-stream", "centos-stream+epel"),
    "centos-linux-release": ("centos", "centos+epel"),
    "centos-release": ("centos", "centos+epel"),
    "almalinux-kitten-release": ("almalinux-kitten", "alma-kitten+epel"),
    "almalinux-release": ("almalinux", "alma+epel"),
    "rocky-release": ("rocky", "rocky+epel"),
}
_DIST_TAG = re.compile(r"[.+_](fc|eln|el)(\d{1,3})")


def chroot_of(build: Build) -> Chroot | None:
    tag = _dist_tag(build)
    rawhide = _fedora_release(build) or (tag[1] if tag and tag[0] == "fc" else None)
    for name in (build.chroot, build.task.mock_config):
        if name and (chroot := find_chroot(name, rawhide)):
            return chroot
    arch = arch_of(build)
    for name, clue in _guesses(build, tag):
        if chroot := find_chroot(f"{name}-{arch}", rawhide):
            return replace(as_rawhide_if_it_is(chroot), inferred_from=clue)
    return None


def _guesses(build: Build, tag: tuple[str, int] | None) -> list[tuple[str, str]]:
    guesses = [
        (name.format(found[1]), f"the Koji tag {build.chroot}")
        for pattern, name in _KOJI_TAGS
        if (found := re.match(pattern, build.chroot or ""))
    ]
    if tag is None:
        return guesses
    kind, number = tag
    clue = f"the dist tag .{kind}{number}"
    if kind != "el":
        return [*guesses, (f"fedora-{number if kind == 'fc' else 'eln'}", clue)]
    names = {package.name for package in build.packages}
    with_epel = not names.isdisjoint({"epel-rpm-macros", "epel-release"})
    guesses += [
        (f"{families[with_epel]}-{number}", f"{clue} and the package {package}")
        for package, families in _RELEASE_PACKAGES.items()
        if package in names
    ]
    return [*guesses, (f"{'epel' if with_epel else 'rhel'}-{number}", clue)]


def _fedora_release(build: Build) -> int | None:
    """Surer than a dist tag: just after a branching, hardly a package has the new one."""
    versions = (
        one.version for one in build.packages if one.name in ("fedora-release", "fedora-release-common")
    )
    return next((int(version) for version in versions if re.fullmatch("[1-9][0-9]", version)), None)


def _dist_tag(build: Build) -> tuple[str, int] | None:
    """The build's own tag, or else the newest of its buildroot's commonest kind: old ones linger."""
    for releases in ([build.release or ""], [package.release for package in build.packages]):
        tags = [(found[1], int(found[2])) for release in releases if (found := _DIST_TAG.search(release))]
        if len(tags) * 2 > len(releases):
            commonest = Counter(kind for kind, _ in tags).most_common(1)[0][0]
            return max(tag for tag in tags if tag[0] == commonest)
    return None


def arch_of(build: Build) -> str:
    """Every arch builds a noarch package alike, so the commonest one serves where none is known."""
    arches = Counter(package.arch for package in build.packages if package.arch not in (None, "noarch"))
    if build.arch not in (None, "noarch"):
        return str(build.arch)
    return str(arches.most_common(1)[0][0]) if arches else "x86_64"
