"""The chroot that a dist-git branch is built in."""

import re

BRANCHES = (
    # A branch, its chroot without the arch, and an example of each.
    (r"rawhide|main|master", "fedora-rawhide", ("main", "fedora-rawhide")),
    (r"f([1-9]\d)", r"fedora-\1", ("f43", "fedora-43")),
    (r"eln", "fedora-eln", ("eln", "fedora-eln")),
    (r"e(?:pe)?l(\d+)", r"epel-\1", ("epel9", "epel-9")),
    (r"epel(\d+)-next", r"epel-next-\1", ("epel9-next", "epel-next-9")),
    # EPEL's leading branch follows CentOS Stream, and one with a minor number follows RHEL.
    (r"epel(\d+)\.\d+", r"rhel+epel-\1", ("epel10.1", "rhel+epel-10")),
    (r"c(\d+)s", r"centos-stream-\1", ("c9s", "centos-stream-9")),
)
COMMON_NAMES = ("main", "master")
"""Any repository has one of these, so they mean Rawhide only in dist-git."""


def chroot_of_branch(branch: str, arch: str) -> str | None:
    for pattern, name, _example in BRANCHES:
        if found := re.fullmatch(pattern, branch, re.ASCII):
            return f"{found.expand(name)}-{arch}"
    return None
