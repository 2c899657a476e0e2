"""The repos of one build: the chroot's, the log's and the user's."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from buildaudit.knowledge.arches import basearch
from buildaudit.knowledge.chroots.chroot import expand
from buildaudit.knowledge.chroots.infer import arch_of, chroot_of
from buildaudit.model.build import Build
from buildaudit.model.settings import Settings
from buildaudit.model.task import Repo

_LISTING = re.compile(r"(?<!/)[/.](metalink|mirrorlist)(?:\.xml|\.txt)?(?:$|[?/])")

MIRRORS_TO_TRY = 5


def repos_for(build: Build, settings: Settings) -> tuple[Repo, ...]:
    """With variables expanded. Of two repos with one id, the user's wins, and then the log's.

    A repo of the log is left out unless all its addresses are http(s): it must not name a local folder.
    """
    chroot = chroot_of(build)
    repos = settings.only_repos or (
        *(chroot.repos if chroot else ()),
        *(repo for repo in build.task.repos if _is_on_the_web(repo)),
    )
    variables = variables_of(build)
    by_id = {repo.id: _expanded(_by_kind(repo), variables) for repo in (*repos, *settings.added_repos)}
    return tuple(by_id.values())


def variables_of(build: Build) -> dict[str, str]:
    """The values of dnf's variables, as far as they are known."""
    chroot = chroot_of(build)
    arch = chroot.arch if chroot else arch_of(build)
    variables = {"arch": arch, "basearch": basearch(arch)}
    if chroot:
        variables |= {"releasever": chroot.releasever, "releasever_major": chroot.releasever}
    return variables


def is_web_address(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def _is_on_the_web(repo: Repo) -> bool:
    addresses = [url for url in (repo.baseurl, repo.metalink, repo.mirrorlist) if url]
    return bool(addresses) and all(map(is_web_address, addresses))


def _by_kind(repo: Repo) -> Repo:
    """An option has room for one address only, and a metalink or a mirror list shows in it."""
    found = _LISTING.search(repo.baseurl or "")
    if found is None or not is_web_address(found.string):
        return repo
    return replace(repo, baseurl=None, **{found[1]: repo.baseurl})


def _expanded(repo: Repo, variables: Mapping[str, str]) -> Repo:
    return replace(
        repo,
        baseurl=repo.baseurl and expand(repo.baseurl, variables),
        metalink=repo.metalink and expand(repo.metalink, variables),
        mirrorlist=repo.mirrorlist and expand(repo.mirrorlist, variables),
    )
