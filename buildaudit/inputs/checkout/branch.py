"""Chooses the chroot by a checkout's branch."""

import os
from pathlib import Path

from buildaudit.knowledge.arches import basearch
from buildaudit.knowledge.chroots import find_chroot
from buildaudit.knowledge.chroots.branches import COMMON_NAMES, chroot_of_branch


def chroot_by_branch(folder: Path, arch: str | None = None) -> tuple[str | None, str]:
    """The chroot, by default of this machine's arch, and in words its branch or why there is none."""
    if not (folder / ".git").exists():
        return None, "the folder is no git repository"
    from buildaudit.inputs.checkout.git import read_git

    git = read_git(folder)
    if git.problem:
        return None, f"the repository cannot be read ({git.problem})"
    if git.branch is None:
        return None, "the head is detached"
    is_dist_git = (folder / "sources").is_file() or any(".fedoraproject.org" in url for url in git.remotes)
    # As in rpkg, the branch that is tracked counts before the local name.
    name = git.upstream or git.branch
    words = f"the branch {git.branch}" + (f" (tracking {name})" if name != git.branch else "")
    chroot = chroot_of_branch(name, basearch(arch or os.uname().machine))
    if chroot and find_chroot(chroot) and (is_dist_git or name not in COMMON_NAMES):
        return chroot, words
    return None, f"{words} names no known release"
