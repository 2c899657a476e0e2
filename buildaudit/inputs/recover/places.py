"""The places that may still have a package, the likeliest to be signed first."""

import collections
from collections.abc import Iterator
from functools import partial

from buildaudit.inputs.recover.archives import archives_of
from buildaudit.inputs.remote.files import quoted
from buildaudit.inputs.remote.reference import SERVICES, parse_reference
from buildaudit.inputs.remote.service import Place
from buildaudit.knowledge.arches import basearch
from buildaudit.knowledge.builders import builder_of
from buildaudit.knowledge.chroots import repos_for
from buildaudit.knowledge.chroots.repos import is_web_address
from buildaudit.model.build import Build
from buildaudit.model.package import Package
from buildaudit.model.settings import Settings


class Places:
    def __init__(self, build: Build) -> None:
        arches = collections.Counter(one.arch for one in build.packages if one.arch not in (None, "noarch"))
        arch = basearch(next(iter(dict(arches.most_common(1))), None) or build.arch or "x86_64")
        self._archives = list(archives_of(build, arch))
        added = {repo.id for repo in build.task.repos}
        repos = {
            one.id: one.baseurl for one in repos_for(build, Settings()) if one.baseurl and one.id in added
        }
        self._repos = {} if builder_of(build.service).makes_own_repos else repos
        ran_as = parse_reference(build.task.url) if build.task.url else None
        self._keepers = [service.keeper(build, ran_as, repos) for service in SERVICES.values()]

    def sole_keeper(self, package: Package) -> str | None:
        """The place that built the packages of its repo, where no other's build of that name is the same."""
        return next((place.name for place in self.of(package) if place.turn == "alone"), None)

    def of(self, package: Package) -> list[Place]:
        places = []
        if (url := package.url) and is_web_address(url):
            places.append(Place("its recorded address", lambda _: iter([url])))
        kept = [place for keeper in self._keepers for place in keeper(package)]
        alone, early, late = (
            [one for one in kept if one.turn == turn] for turn in ("alone", "early", "late")
        )
        if not alone and (baseurl := self._repos.get(package.repo or "")):
            places.append(Place(f"the repo {package.repo}", partial(_in_repo, baseurl)))
        return places + (alone or [*early, *self._archives, *late])


def _in_repo(baseurl: str, package: Package) -> Iterator[str]:
    """Some repos keep files that their metadata no longer lists."""
    for folder in ("", "Packages/", f"Packages/{quoted(package.name[:1].lower())}/"):
        yield f"{baseurl.rstrip('/')}/{folder}{quoted(package.nvra)}.rpm"
