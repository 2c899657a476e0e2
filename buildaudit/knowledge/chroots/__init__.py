"""What is known of a chroot from its name: its release, its repos and its base packages."""

from buildaudit.knowledge.chroots.chroot import Chroot, find_chroot
from buildaudit.knowledge.chroots.infer import chroot_of
from buildaudit.knowledge.chroots.repos import repos_for

__all__ = ["Chroot", "chroot_of", "find_chroot", "repos_for"]
