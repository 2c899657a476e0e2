"""The places that may still have a package, the likeliest to be signed first."""

import collections
import functools
import itertools
import re
from collections.abc import Callable, Iterator, Sized
from urllib.parse import unquote

from buildaudit import http
from buildaudit.inputs.recover.archives import archive_urls, archives_of
from buildaudit.inputs.remote import hosts
from buildaudit.inputs.remote.copr_api import CoprApi, Job
from buildaudit.inputs.remote.files import quoted
from buildaudit.inputs.remote.koji_hub import Hub
from buildaudit.inputs.remote.reference import CoprBuild, KojiTask, parse_reference
from buildaudit.knowledge.arches import basearch
from buildaudit.knowledge.chroots import repos_for
from buildaudit.knowledge.chroots.repos import is_web_address
from buildaudit.model.build import Build
from buildaudit.model.package import Package
from buildaudit.model.record import Record
from buildaudit.model.settings import Settings

MOST_COPR_BUILDS = 5000
MOST_COPR_FOLDERS = 20
MOST_KEYS = 10
_COPR_REPO = re.compile(r"https?://.+/results/(?P<owner>[^/]+)/(?P<dirname>[^/]+)/[^/]+/?")
_REBUILDS = ("redhat-release", "rocky-release", "almalinux-release", "oraclelinux-release")


class Place(Record):
    name: str
    urls: Callable[[Package], Iterator[str]]
    own_build: bool = True
    """False where the place has the same version, as another distribution built it."""


class Places:
    def __init__(self, build: Build) -> None:
        self._build = build
        arches = collections.Counter(one.arch for one in build.packages if one.arch not in (None, "noarch"))
        self._arch = basearch(next(iter(dict(arches.most_common(1))), None) or build.arch or "x86_64")
        self._archives = archives_of(build)
        self._ran_on = parse_reference(build.task.url) if build.task.url else None
        added = {repo.id for repo in build.task.repos}
        self._added_repos = {
            repo.id: repo.baseurl
            for repo in repos_for(build, Settings())
            if repo.baseurl and repo.id in added
        }
        self._jobs = functools.cache(self._list_jobs)

    def of(self, package: Package) -> list[Place]:
        places = []
        if (url := package.url) and is_web_address(url):
            places.append(Place("its recorded address", lambda _: iter([url])))
        baseurl = self._added_repos.get(package.repo or "")
        if baseurl and _COPR_REPO.fullmatch(baseurl):
            # A project may rebuild a distribution's package unchanged in name, so no other place will do.
            return [*places, self._copr(baseurl)]
        if baseurl and self._build.service != "koji":
            places.append(Place(f"the repo {package.repo}", functools.partial(_in_repo, baseurl)))
        if package.repo is None:
            places += [self._copr(url) for url in self._added_repos.values() if _COPR_REPO.fullmatch(url)]
        return [*places, *self._of_distribution(package)]

    def _of_distribution(self, package: Package) -> Iterator[Place]:
        kojis = self._kojis(package)
        for name, koji, own in kojis:
            yield Place(name, functools.partial(_in_koji, Hub(koji), signed=True), own)
        for archive, fields in self._archives:
            yield Place(archive.name, functools.partial(archive_urls, archive, fields, arch=self._arch))
        for name, koji, own in kojis:
            yield Place(name, functools.partial(_in_koji, Hub(koji), signed=False), own)

    def _kojis(self, package: Package) -> list[tuple[str, hosts.Koji, bool]]:
        """Fedora's has Fedora, ELN and EPEL. A few of its packages have no dist tag."""
        is_rebuild = any(one.name in _REBUILDS for one in self._build.packages)
        kojis = {hosts.fedora_koji(): ("Fedora's Koji", True)}
        if re.search(r"[.+_]el\d", package.release):
            kojis.setdefault(hosts.stream_koji(), ("CentOS Stream's Koji", not is_rebuild))
        first = self._ran_on.koji if isinstance(self._ran_on, KojiTask) else hosts.own_koji()
        kojis = (
            {first: (f"the Koji at {first.web}", True)} | kojis if self._build.service == "koji" else kojis
        )
        return [(name, koji, own) for koji, (name, own) in kojis.items()]

    def _copr(self, baseurl: str) -> Place:
        found = _COPR_REPO.fullmatch(baseurl)
        assert found is not None
        owner, dirname = unquote(found["owner"]), unquote(found["dirname"])
        return Place(
            f"COPR project {owner}/{dirname}", functools.partial(self._in_copr, baseurl, owner, dirname)
        )

    def _in_copr(self, baseurl: str, owner: str, dirname: str, package: Package) -> Iterator[str]:
        """A log gives no source name, so the folders to try are chosen by version and by name."""
        this = self._build.task.build_id or ""
        before = int(this) if self._build.service == "copr" and this.isdecimal() else float("inf")
        listed = self._jobs(owner, dirname)
        own = (job for job in listed[:MOST_COPR_BUILDS] if job.dirname == dirname and job.source.name)
        jobs = [job for job in own if job.id < before and any(_likeness(job, package))]
        # One version can be built twice. The sort is stable, so the newer comes first.
        jobs.sort(key=lambda job: _likeness(job, package), reverse=True)
        for job in jobs[:MOST_COPR_FOLDERS]:
            folder = f"{job.id:08d}-{job.source.name}"
            yield f"{baseurl.rstrip('/')}/{quoted(folder, package.nvra)}.rpm"
        _check_limit(jobs, MOST_COPR_FOLDERS, "likely builds")
        _check_limit(listed, MOST_COPR_BUILDS, "builds")

    def _list_jobs(self, owner: str, dirname: str) -> list[Job]:
        """With one past the limit, which shows that there are more."""
        frontend = self._ran_on.frontend if isinstance(self._ran_on, CoprBuild) else hosts.own_copr()
        jobs = CoprApi(frontend).jobs(owner, dirname.partition(":")[0])
        return list(itertools.islice(jobs, MOST_COPR_BUILDS + 1))


def _check_limit(found: Sized, limit: int, what: str) -> None:
    """The search reports a place's error, so that the package does not simply pass for gone."""
    if len(found) > limit:
        raise http.HttpError(f"the search stopped at the limit of {limit:,} {what}")


def _likeness(job: Job, package: Package) -> tuple[bool, bool, bool]:
    """The source's release may have another dist tag, and a subpackage may have its own version."""
    name = job.source.name or ""
    version, _, release = (job.source.version or "").rpartition(":")[2].partition("-")
    same_version = version == package.version
    same_release = same_version and release.split(".")[0] == package.release.split(".")[0]
    related = name.removeprefix("python-") in package.name
    return same_release and related, same_version, related


def _in_repo(baseurl: str, package: Package) -> Iterator[str]:
    """Some repos keep files that their metadata no longer lists."""
    for folder in ("", "Packages/", f"Packages/{quoted(package.name[:1].lower())}/"):
        yield f"{baseurl.rstrip('/')}/{folder}{quoted(package.nvra)}.rpm"


def _in_koji(hub: Hub, package: Package, *, signed: bool) -> Iterator[str]:
    """The path has the source's name, version and release, which only the hub knows."""
    rpm = hub.rpm(package.nvra)
    build = hub.build(rpm.build_id) if rpm and rpm.build_id else None
    if rpm is None or build is None:
        return
    file = (package.arch or "", f"{package.nvra}.rpm")
    if not signed:
        yield hub.build_file(build, *file)
        return
    keys = hub.signing_keys(rpm, build)
    for key in keys[:MOST_KEYS]:
        yield hub.build_file(build, "data", "signed", key, *file)
    _check_limit(keys, MOST_KEYS, "signing keys")
