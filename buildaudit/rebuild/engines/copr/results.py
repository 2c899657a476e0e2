"""Brings the results of a build that has ended, and says whether they tell of its trial or only of COPR."""

import functools
from pathlib import Path

from buildaudit.errors import BuildauditError
from buildaudit.inputs.local import load_path
from buildaudit.inputs.origin import RemoteFile
from buildaudit.inputs.remote.copr_api import Job
from buildaudit.inputs.remote.files import bring, quoted, role_of
from buildaudit.model.settings import Settings
from buildaudit.rebuild.engines.copr.client import Client, StoppedError
from buildaudit.rebuild.trials import Ending

AGAIN = "Run again to go on. That trial is then built anew."
_LOGS = ("builder-live.log", "root.log", "build.log")


class SpoiledError(BuildauditError):
    """The build has ended, and says nothing about its trial."""


def collect(client: Client, job: Job, chroot: str, results: Path) -> Ending:
    page, passed = client.page(job), job.state == "succeeded"
    if job.state == "skipped":
        raise SpoiledError(f"{page} was skipped: the spec rules out {chroot}", "Prove it in another chroot.")
    if not passed and job.state != "failed":
        raise SpoiledError(f"{page} was {job.state}", AGAIN)
    # A build gets its chroots only when its source build has passed.
    address = chroot in job.chroots and client.patiently(lambda: client.result(job.id, chroot)).result_url
    rpms = client.patiently(lambda: client.built_files(job.id, chroot)) if passed else []
    results.mkdir()
    lacking = []
    for name in (*_LOGS, *rpms):
        file = _file(name, address.rstrip("/"), job, chroot) if address else None
        if not (file and client.patiently(functools.partial(bring, file, results))):
            lacking.append(name)
        if client.stop.is_set():
            raise StoppedError
    build = load_path(results, Settings()).build if _LOGS[0] not in lacking else None
    if passed:
        if lacking or not (rpms and build and build.packages_complete):
            what = lacking[0] if lacking else "the whole buildroot in its log" if rpms else "its RPMs"
            raise SpoiledError(f"{page} has passed, but COPR does not give {what}", AGAIN)
        return Ending("passed")
    failure = build and build.failure
    if failure and (failure.kind == "spec" or (failure.phase or "").startswith("%")):
        return Ending("failed", failure.summary)
    if failure and failure.kind == "dependency":
        return Ending("uninstallable", failure.summary)
    message = f"{page} has failed, and not in the package's own build"
    hint = AGAIN
    if failure and failure.kind == "repository":
        hint = f"If a repo has nothing for {chroot}, replace it with --add-repo ID=URL. Otherwise run again."
    raise SpoiledError(f"{message}: {failure.summary}" if failure else message, hint)


def _file(name: str, folder: str, job: Job, chroot: str) -> RemoteFile | None:
    if (role := role_of(name)) is None:
        return None
    urls = [f"{folder}/{quoted(name)}"]
    if role == "log":
        # COPR packs a log after it has reported the end, and removes the plain one only when that is done.
        urls.append(f"{urls[0]}.gz")
    elif job.repo_url:
        side_folder = f"{job.repo_url.rstrip('/').rpartition('/')[0]}/{quoted(job.dirname, chroot)}"
        urls.append(f"{side_folder}/Packages/{quoted(name[:1].lower(), name)}")
    return RemoteFile(name, role, tuple(urls))
