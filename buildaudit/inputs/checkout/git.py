"""What git knows of a checkout.

It is read with libgit2, which starts no programs. git itself runs those that the checkout's config names.
"""

from pathlib import Path

import pygit2
from pygit2.enums import RepositoryOpenFlag

from buildaudit.model.record import Record

ERRORS = (pygit2.GitError, KeyError, ValueError, OSError)
"""What libgit2 raises for a repository that is damaged, too new, or another user's."""


class Git(Record):
    branch: str | None = None
    """None for a detached head."""
    upstream: str | None = None
    """The branch that it tracks."""
    remotes: tuple[str, ...] = ()
    """Their addresses, that of the branch first."""
    tracked: frozenset[str] | None = None
    """None where there is no repository, or it cannot be read."""
    problem: str | None = None


def read_git(folder: Path) -> Git:
    """A repository further up is not the package's: it may be a home folder, or upstream's own."""
    if not (folder / ".git").exists():
        return Git()
    try:
        repository = pygit2.Repository(str(folder), RepositoryOpenFlag.NO_SEARCH)
        head, config = repository.references["HEAD"].target, repository.config
        branch = head.removeprefix("refs/heads/") if isinstance(head, str) else None

        def setting(key: str) -> str | None:
            return config[key] if key in config else None  # noqa: SIM401

        merged = setting(f"branch.{branch}.merge") if branch else None
        names = [setting(f"branch.{branch}.remote"), "origin", *repository.remotes.names()]
        addresses = (setting(f"remote.{name}.url") for name in names if name)
        return Git(
            branch=branch,
            upstream=merged and merged.removeprefix("refs/heads/"),
            remotes=tuple(dict.fromkeys(filter(None, addresses))),
            tracked=_tracked(repository),
        )
    except ERRORS as error:
        return Git(problem=str(error))


def _tracked(repository: pygit2.Repository) -> frozenset[str]:
    try:
        return frozenset(entry.path for entry in repository.index)
    except ERRORS:
        # libgit2 reads no split or sparse index.
        return frozenset(entry.name or "" for entry in repository.head.peel(pygit2.Tree))
