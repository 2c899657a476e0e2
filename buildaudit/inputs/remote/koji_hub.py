"""Where a Koji is, and the few anonymous calls of its hub that are made, with their replies checked."""

import contextlib
import re
from typing import Any, TypeVar, cast
from urllib.parse import urlsplit

import msgspec

from buildaudit import http
from buildaudit.http.reply import shown
from buildaudit.inputs.remote import hosts
from buildaudit.inputs.remote.files import quoted
from buildaudit.log.inventory import ListedRpm
from buildaudit.model.record import Record

COMPLETE = 1
_FILE_ROOTS = {"koji.fedoraproject.org": "https://kojipkgs.fedoraproject.org"}
_Reply = TypeVar("_Reply")
_Output = cast(type[dict[str, list[str]] | list[str]], dict[str, list[str]] | list[str])


class HubFault(http.HttpError):
    said: str = ""


class HubTask(Record):
    id: int
    method: str
    state: int
    label: str | None = None
    parent: int | None = None
    owner: int | None = None
    create_ts: float | None = None
    request: list[Any] | None = None

    @property
    def source(self) -> str:
        """The SRPM or the SCM address that it was given."""
        return str(self.request[0]) if self.request else ""

    @property
    def is_scratch(self) -> bool:
        """For a build task."""
        options = (self.request or [])[2:3]
        return any(isinstance(one, dict) and one.get("scratch") for one in options)


class HubBuild(Record):
    name: str
    version: str
    release: str
    state: int
    task_id: int | None = None
    volume_name: str | None = None
    source: str | None = None

    @property
    def rpm_release(self) -> str:
        """A draft build has `,draft_ID` in its own release and its folder's name, and not in its RPMs."""
        return self.release.partition(",")[0]

    @property
    def nvr(self) -> str:
        return f"{self.name}-{self.version}-{self.rpm_release}"


class HubBuildroot(Record):
    id: int
    task_id: int | None = None
    tag_name: str | None = None
    repo_id: int | None = None


class HubRpm(Record):
    id: int
    build_id: int | None = None
    """None for a package of an external repo."""


class InstalledRpm(ListedRpm):
    is_update: bool | None = None
    rpm_id: int | None = None
    build_id: int | None = None


class _Checkout(Record):
    source: str = ""


class _TaskResult(Record):
    rpms: tuple[str, ...] = ()
    source: _Checkout = _Checkout()


class _User(Record):
    name: str


class _Signature(Record):
    sigkey: str


class Koji(Record):
    web: str
    hub: str
    files: str

    def task(self, task_id: int) -> HubTask | None:
        return self._optional(HubTask, "getTaskInfo", task_id, request=True)

    def children(self, task_id: int) -> list[HubTask]:
        return self._call(list[HubTask], "getTaskChildren", task_id)

    def why_failed(self, task_id: int) -> str | None:
        try:
            self._call(object, "getTaskResult", task_id)
        except HubFault as fault:
            return fault.said
        return None

    def output(self, task_id: int) -> dict[str, list[str]]:
        """The name of each file, with the volumes that have it."""
        with contextlib.suppress(HubFault):
            listed = self._call(_Output, "listTaskOutput", task_id, all_volumes=True)
            if isinstance(listed, dict):
                return listed
        return {name: ["DEFAULT"] for name in self._call(list[str], "listTaskOutput", task_id)}

    def build(self, id_or_nvr: int | str) -> HubBuild | None:
        return self._optional(HubBuild, "getBuild", id_or_nvr)

    def build_of_task(self, task_id: int, nvr: str | None) -> HubBuild | None:
        """None for a scratch build. `nvr` is that of its SRPM, which a draft build does not go by."""
        builds = [self.build(nvr)] if nvr else []
        if not any(build and build.task_id == task_id for build in builds):
            with contextlib.suppress(HubFault):
                builds += self._call(list[HubBuild], "listBuilds", taskID=task_id)
        return next((build for build in builds if build and build.task_id == task_id), None)

    def completed_builds(self, package: str, before: float | None, limit: int) -> list[HubBuild]:
        package_id = self._optional(int, "getPackageID", package)
        if package_id is None:
            return []
        options = {"order": "-completion_time", "limit": limit}
        query = {"packageID": package_id, "state": COMPLETE, "completeBefore": before, "queryOpts": options}
        return self._call(list[HubBuild], "listBuilds", **query)

    def tagged_builds(self, tag: str, package: str) -> list[HubBuild]:
        """Those in the tag and in what it inherits."""
        try:
            return self._call(list[HubBuild], "listTagged", tag, inherit=True, package=package)
        except HubFault:
            # The tag has been deleted.
            return []

    def buildroot(self, buildroot_id: int) -> HubBuildroot | None:
        return self._optional(HubBuildroot, "getBuildroot", buildroot_id)

    def last_buildroot(self, task_id: int) -> HubBuildroot | None:
        """A task that was restarted has several."""
        roots = self._call(list[HubBuildroot], "listBuildroots", taskID=task_id)
        return max(roots, key=lambda root: root.id, default=None)

    def installed(self, buildroot_id: int) -> list[InstalledRpm]:
        return self._call(list[InstalledRpm], "getBuildrootListing", buildroot_id)

    def built(self, task_id: int) -> list[str]:
        """The file names of a buildArch task's RPMs."""
        return [path.rpartition("/")[2] for path in self._result(task_id).rpms]

    def checked_out(self, task_id: int) -> str:
        """The address that a source task was given, with the commit in place of a branch."""
        return self._result(task_id).source.source

    def scratch_folder(self, task: HubTask) -> str | None:
        with contextlib.suppress(HubFault):
            if task.owner and (user := self._optional(_User, "getUser", task.owner)):
                # A slash in the name makes two folders.
                return f"{self.files}/scratch/" + quoted(*user.name.split("/"), f"task_{task.id}")
        return None

    def rpm(self, nvra: str) -> HubRpm | None:
        return self._optional(HubRpm, "getRPM", nvra)

    def signing_keys(self, rpm: HubRpm, build: HubBuild) -> list[str]:
        """Where the hub will not say, the file root's index names them."""
        with contextlib.suppress(HubFault):
            signatures = self._call(list[_Signature], "queryRPMSigs", rpm_id=rpm.id)
            return [signature.sigkey for signature in signatures if signature.sigkey]
        with contextlib.suppress(http.NotFound, http.Forbidden):
            index = http.get(self.build_file(build, "data", "signed", "")).decode(errors="replace")
            return re.findall(r'href="([0-9a-f]{8,40})/"', index)
        return []

    def build_file(self, build: HubBuild, *path: str) -> str:
        return f"{self._volume(build.volume_name)}/packages/" + quoted(
            build.name, build.version, build.release, *path
        )

    def task_file(self, task_id: int, name: str, volume: str | None) -> str:
        return f"{self._volume(volume)}/work/tasks/" + quoted(task_id % 10000, task_id, name)

    def _result(self, task_id: int) -> _TaskResult:
        with contextlib.suppress(HubFault):
            return self._optional(_TaskResult, "getTaskResult", task_id) or _TaskResult()
        return _TaskResult()

    def _volume(self, name: str | None) -> str:
        return self.files + ("" if name in (None, "DEFAULT") else f"/vol/{quoted(name)}")

    def _optional(self, kind: type[_Reply], method: str, *args: Any, **keywords: Any) -> _Reply | None:
        return self._call(cast(type[_Reply], kind | None), method, *args, **keywords)

    def _call(self, kind: type[_Reply], method: str, *args: Any, **keywords: Any) -> _Reply:
        import xmlrpc.client
        from xml.parsers.expat import ExpatError

        hub = shown(self.hub)
        advice = (
            "Check the address. If its hub is elsewhere, set BUILDAUDIT_KOJI_URL and BUILDAUDIT_KOJI_HUB_URL."
        )
        arguments = (*args, keywords | {"__starstar": True}) if keywords else args
        try:
            call = xmlrpc.client.dumps(arguments, method, allow_none=True)
        except OverflowError as error:
            raise http.NotFound("no Koji has a number that large", "Check for a typo.") from error
        try:
            (reply,), _ = xmlrpc.client.loads(http.post(self.hub, call.encode(), "text/xml"))
            return msgspec.convert(reply, kind)
        except xmlrpc.client.Fault as error:
            fault = HubFault(f"{hub} refused {method}: {error.faultString!s:.300}", "Check the build's page.")
            fault.said = f"{error.faultString!s:.300}"
            raise fault from error
        except http.NotFound as error:
            raise http.HttpError(f"there is no Koji hub at {hub}", advice) from error
        except (ExpatError, xmlrpc.client.Error, ValueError, TypeError, LookupError) as error:
            raise http.HttpError(
                f"{hub} did not answer as a Koji hub does: {error!s:.200}", advice
            ) from error


def own_koji() -> Koji:
    """The instance that `koji:TASK` means."""
    web = hosts.configured("BUILDAUDIT_KOJI_URL")
    usual = _usual_layout(web) if web else fedora_koji()
    return Koji(
        usual.web,
        hosts.configured("BUILDAUDIT_KOJI_HUB_URL") or usual.hub,
        hosts.configured("BUILDAUDIT_KOJI_FILES_URL") or usual.files,
    )


def fedora_koji() -> Koji:
    return _usual_layout(hosts.address("BUILDAUDIT_FEDORA_KOJI_URL"))


def stream_koji() -> Koji:
    return _usual_layout(hosts.address("BUILDAUDIT_STREAM_KOJI_URL"))


def known_kojis() -> list[Koji]:
    return list(dict.fromkeys([own_koji(), fedora_koji(), stream_koji()]))


def koji_with_pages_at(web: str) -> Koji:
    return next((koji for koji in known_kojis() if _same(koji.web, web)), None) or _usual_layout(web)


def koji_with_files_at(files: str) -> Koji | None:
    known = next((koji for koji in known_kojis() if _same(koji.files, files)), None)
    if known is None and files.endswith("/kojifiles"):
        return _usual_layout(files.removesuffix("files"))
    return known


def _usual_layout(web: str) -> Koji:
    """Koji installs its pages, hub and files side by side as /koji, /kojihub and /kojifiles."""
    root = web.rpartition("/")[0] if urlsplit(web).path else web
    files = _FILE_ROOTS.get(urlsplit(root).netloc, f"{root}/kojifiles")
    return Koji(f"{root}/koji" if web in (root, f"{root}/kojihub") else web, f"{root}/kojihub", files)


def _same(one: str, other: str) -> bool:
    """Old links have http where the host now has https."""
    return one.partition("://")[2] == other.partition("://")[2]
