"""Which of a build's repos are COPR projects, and where those keep their RPMs."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from itertools import islice
from urllib.parse import unquote

from buildaudit.inputs.remote import service
from buildaudit.inputs.remote.copr_api import CoprApi, Job
from buildaudit.inputs.remote.files import quoted
from buildaudit.inputs.remote.service import Place
from buildaudit.model.package import Package
from buildaudit.model.record import Record

MOST_BUILDS = 5000
MOST_FOLDERS = 20
_REPO = r"(https?://.+?)/([^/]+)/([^/]+)/([^/]+?)([/-]devel)?/?"
_BACKEND = "/results"
_OWN_ROOT = rf".+(?:{_BACKEND}|/pulp-content/[^/]*copr[^/]*)"
_OWN_ID = r"copr(?:dep)?[_:].+"
"""As COPR names a project's own repos, a `copr://` repo, and those in its .repo files."""


class _Repo(Record):
    root: str
    owner: str
    dirname: str
    chroot: str
    is_devel: bool

    @property
    def label(self) -> str:
        return f"COPR project {self.owner}/{self.dirname}"

    @property
    def url(self) -> str:
        return f"{self.root}/{quoted(self.owner, self.dirname)}/{self.chroot}"


def in_devel(folder_url: str) -> str:
    """A result folder's twin, where a project in Pulp with manual createrepo has its RPMs."""
    repo, _, folder = folder_url.rstrip("/").rpartition("/")
    return f"{repo}-devel/{folder}/"


def keeper(repos: Mapping[str, str], api: Callable[[], CoprApi], before: float) -> service.Keeper:
    """Of the result folders, only those of builds with an id below `before` are searched."""
    projects = _projects(repos)

    @cache
    def jobs_of(owner: str, project: str) -> list[Job]:
        """With one past the limit, which shows that there are more."""
        return list(islice(api().jobs(owner, project), MOST_BUILDS + 1))

    def urls(repo: _Repo, package: Package) -> Iterator[str]:
        """A log gives no source name, so the folders to try are chosen by version and by name."""
        # Pulp has no result folders. A backend sends on to it if the project has since moved there.
        has_folders = repo.root.endswith(_BACKEND)
        listed = jobs_of(repo.owner, repo.dirname.partition(":")[0]) if has_folders else []
        own = (job for job in listed[:MOST_BUILDS] if job.dirname == repo.dirname and job.source.name)
        jobs = [job for job in own if job.id < before and any(_likeness(job, package))]
        # One version can be built twice. The sort is stable, so the newer comes first.
        jobs.sort(key=lambda job: _likeness(job, package), reverse=True)
        built = [f"{repo.url}/{quoted(f'{job.id:08d}-{job.source.name}')}/" for job in jobs[:MOST_FOLDERS]]
        letter = quoted(package.name[:1].lower())
        published = [*built, f"{repo.url}/Packages/{letter}/"]
        # Pulp ignores the folder's name, so one twin stands for all.
        devel = [*map(in_devel, built[:1]), f"{repo.url}-devel/Packages/{letter}/"]
        # The two can hold different builds under one name.
        for folder in devel + published if repo.is_devel else published + devel:
            yield f"{folder}{quoted(package.nvra)}.rpm"
        service.check_limit(jobs, MOST_FOLDERS, "likely builds")
        service.check_limit(listed, MOST_BUILDS, "builds")

    def places(package: Package) -> list[Place]:
        # A project may rebuild a distribution's package unchanged in name.
        if own := projects.get(package.repo or ""):
            return [Place(own.label, partial(urls, own), turn="alone")]
        possible = {repo.url: repo for repo in projects.values()} if package.repo is None else {}
        return [Place(repo.label, partial(urls, repo)) for repo in possible.values()]

    return places


def _projects(repos: Mapping[str, str]) -> dict[str, _Repo]:
    """Pulp can be at any address, so a repo is also known by its id, or by a neighbour's."""
    shaped = {
        name: _Repo(found[1], unquote(found[2]), unquote(found[3]), found[4], bool(found[5]))
        for name, url in repos.items()
        if (found := re.fullmatch(_REPO, url))
    }
    roots = {
        repo.root
        for name, repo in shaped.items()
        if re.fullmatch(_OWN_ID, name) or re.fullmatch(_OWN_ROOT, repo.root)
    }
    return {name: repo for name, repo in shaped.items() if repo.root in roots}


def _likeness(job: Job, package: Package) -> tuple[bool, bool, bool]:
    """The source's release may have another dist tag, and a subpackage may have its own version."""
    name = job.source.name or ""
    version, _, release = (job.source.version or "").rpartition(":")[2].partition("-")
    same_version = version == package.version
    same_release = same_version and release.split(".")[0] == package.release.split(".")[0]
    related = name.removeprefix("python-") in package.name
    return same_release and related, same_version, related
