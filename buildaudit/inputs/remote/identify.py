"""Which build of which service a source is, even if it was read from a local log or a snapshot."""

import re

from buildaudit import http
from buildaudit.errors import BuildauditError
from buildaudit.inputs.origin import read_origin
from buildaudit.inputs.remote import hosts
from buildaudit.inputs.remote.copr_api import CoprApi
from buildaudit.inputs.remote.koji_hub import Hub
from buildaudit.inputs.remote.reference import CoprBuild, KojiTask, parse_reference
from buildaudit.inputs.source import Source
from buildaudit.model.build import Build

_KOJI_ROOT = re.compile(r"(?P<tag>.+)-(?P<id>[0-9]{1,10})-(?P<repo>[0-9]{1,10})")


def identify(source: Source) -> CoprBuild | KojiTask | None:
    """None for a build that ran on neither. This may ask the services."""
    build, origin = source.build, read_origin(source.folder)
    for url in (origin and origin.url, build.task.url):
        if url and isinstance(found := parse_reference(url), CoprBuild | KojiTask):
            return found
    if build.service == "copr":
        return _on_own_copr(build, origin.chroot if origin else build.chroot)
    root = _KOJI_ROOT.fullmatch(build.task.koji_root or "")
    return _by_buildroot(root) if root and build.service == "koji" else None


def _on_own_copr(build: Build, chroot: str | None) -> CoprBuild | None:
    """Old logs do not name their instance, and each instance counts its builds from one."""
    task, frontend = build.task, hosts.own_copr()
    if not re.fullmatch("[0-9]{1,12}", task.build_id or ""):
        return None
    job = CoprApi(frontend).job(int(task.build_id or ""))
    if (job.ownername, job.projectname) != (task.owner, task.project):
        raise BuildauditError(
            f"build {job.id} on {frontend} is another: it belongs to {job.ownername}/{job.projectname}",
            "Set BUILDAUDIT_COPR_URL to the instance that ran it.",
        )
    return CoprBuild(frontend, job.id, chroot)


def _by_buildroot(root: re.Match[str]) -> KojiTask:
    """A Koji log names no host, but its tag, buildroot and repo together fit only one."""
    unasked = None
    for koji in hosts.known_kojis():
        try:
            found = Hub(koji).buildroot(int(root["id"]))
        except http.HttpError as error:
            unasked = unasked or error
            continue
        if found and found.task_id and (found.tag_name, found.repo_id) == (root["tag"], int(root["repo"])):
            return KojiTask(koji, found.task_id)
    raise unasked or BuildauditError(
        f"no known Koji has the buildroot {root[0]}", "Set BUILDAUDIT_KOJI_URL to the instance that ran it."
    )
