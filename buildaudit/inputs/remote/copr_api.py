"""The few anonymous calls of COPR's API that buildaudit makes, with their replies checked."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import Generic, TypeVar
from urllib.parse import urlencode

import msgspec

from buildaudit import http
from buildaudit.errors import BuildauditError
from buildaudit.http.reply import shown
from buildaudit.inputs.origin import WebUrl
from buildaudit.inputs.remote import hosts
from buildaudit.inputs.remote.files import quoted
from buildaudit.log.inventory import ListedRpm
from buildaudit.model.record import Record

SOURCE_BUILD = "srpm-builds"
"""What COPR has in place of a chroot for the step that makes the SRPM."""
PAGE = 200
_Reply = TypeVar("_Reply")


class SourcePackage(Record):
    name: str | None = None
    version: str | None = None
    """With the release, and with the epoch if there is one."""
    url: str | None = None


class Job(Record):
    """What COPR calls a build: one source, built in several chroots."""

    id: int
    state: str
    ownername: str
    projectname: str
    project_dirname: str | None = None
    chroots: tuple[str, ...] = ()
    source_package: SourcePackage | None = None
    repo_url: str | None = None
    """That of the project's main folder, which may be in Pulp."""

    @property
    def source(self) -> SourcePackage:
        return self.source_package or SourcePackage()

    @property
    def dirname(self) -> str:
        return self.project_dirname or self.projectname


class Result(Record):
    state: str
    name: str = ""
    result_url: WebUrl | None = None


class StoredSettings(Record):
    """The part of a task that is stored with the build. The rest is the project's as of today."""

    git_repo: str | None = None
    git_hash: str | None = None
    enable_net: bool | None = None
    timeout: int | None = None
    uses_devel_repo: bool | None = None
    """Today's, which is what decides where Pulp has the RPMs."""


class Latest(Record):
    state: str
    build_id: int


class _Monitored(Record):
    name: str
    chroots: dict[str, Latest]


class _Monitor(Record):
    packages: list[_Monitored]


class _List(Record, Generic[_Reply]):
    items: list[_Reply]


class _Packages(Record):
    packages: list[ListedRpm] | None = None


class _Refusal(Record):
    error: str


def own_copr() -> str:
    """The instance that `copr:ID` means."""
    return hosts.address("BUILDAUDIT_COPR_URL")


class CoprApi(Record):
    frontend: str

    def job(self, build_id: int) -> Job:
        return self._get(Job, f"api_3/build/{build_id}")

    def results(self, build_id: int) -> list[Result]:
        return self._get(_List[Result], "api_3/build-chroot/list", build_id=build_id).items

    def source_result(self, build_id: int) -> Result:
        return self._get(Result, f"api_3/build/source-chroot/{build_id}")

    def built_files(self, build_id: int, chroot: str) -> list[str]:
        with contextlib.suppress(http.NotFound):
            path = "api_3/build-chroot/built-packages"
            packages = self._get(_Packages, path, build_id=build_id, chrootname=chroot).packages
            return [f"{rpm.package.nvra}.rpm" for rpm in packages or ()]
        return []

    def stored_settings(self, build_id: int, chroot: str) -> StoredSettings:
        """Empty where COPR will not say, as for a chroot that was since disabled."""
        with contextlib.suppress(BuildauditError):
            return self._get(StoredSettings, f"backend/get-build-task/{build_id}-{quoted(chroot)}")
        return StoredSettings()

    def monitor(self, owner: str, project: str, dirname: str) -> dict[tuple[str, str], Latest]:
        """The latest build of each package in each enabled chroot, finished or not."""
        query = {"ownername": owner, "projectname": project, "project_dirname": dirname}
        packages = self._get(_Monitor, "api_3/monitor", **query).packages
        return {(one.name, chroot): latest for one in packages for chroot, latest in one.chroots.items()}

    def jobs(self, owner: str, project: str, package: str | None = None) -> Iterator[Job]:
        """Newest first, asking for each page as it is needed."""
        query = {"ownername": owner, "projectname": project} | ({"packagename": package} if package else {})
        oldest = None
        for offset in itertools.count(0, PAGE):
            # Without an order_type, a limit would pick the oldest builds.
            paging = {"order": "id", "order_type": "DESC", "limit": PAGE, "offset": offset}
            page = self._get(_List[Job], "api_3/build/list", **query, **paging).items
            # Builds that were submitted meanwhile push others on to the next page.
            unseen = [job for job in page if oldest is None or job.id < oldest]
            yield from sorted(unseen, key=lambda job: -job.id)
            if len(page) < PAGE or not unseen:
                return
            oldest = min(job.id for job in unseen)

    def _get(self, kind: type[_Reply], path: str, **query: object) -> _Reply:
        url = f"{self.frontend}/{path}" + (f"?{urlencode(query)}" if query else "")
        try:
            return msgspec.json.decode(http.get(url), type=kind)
        except http.NotFound as error:
            raise self._explained(error) from error
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise http.HttpError(
                f"{shown(url)} did not answer as COPR's API does: {error}",
                "Check the address and BUILDAUDIT_COPR_URL, or give the URL of the build's log.",
            ) from error

    def _explained(self, error: http.NotFound) -> http.NotFound:
        try:
            said = msgspec.json.decode(error.body, type=_Refusal).error
        except (msgspec.DecodeError, UnicodeDecodeError):
            return http.NotFound(
                f"{shown(self.frontend)} has no COPR API", "Check the address and BUILDAUDIT_COPR_URL."
            )
        return http.NotFound(
            f"{shown(self.frontend)} says: {said[:300]}",
            "It may be mistyped or deleted. For another instance, paste the build's URL.",
        )
