"""From a COPR build or result folder to its files."""

import contextlib
from collections.abc import Sequence

from msgspec.structs import replace

from buildaudit import http
from buildaudit.errors import BuildauditError
from buildaudit.http.reply import shown
from buildaudit.inputs.origin import Origin, RemoteFile, State
from buildaudit.inputs.remote.choice import Choice, Gone, choose
from buildaudit.inputs.remote.copr_api import CoprApi, Job, Result, StoredSettings
from buildaudit.inputs.remote.files import files_in, links_in, role_of
from buildaudit.inputs.remote.reference import SOURCE_BUILD, CoprBuild, CoprFolder
from buildaudit.model.build import Note
from buildaudit.model.task import Task

STATES: dict[str, State] = {
    "succeeded": "succeeded",
    "forked": "succeeded",
    "failed": "failed",
    "canceled": "canceled",
}
_USUAL_LOGS = ("builder-live.log", "backend.log", "root.log", "build.log", "state.log")


def locate_build(build: CoprBuild) -> Origin:
    api = CoprApi(build.frontend)
    job = api.job(build.id)
    result = _chosen_result(api, job, build)
    build = replace(build, chroot=result.name)
    if result.result_url is None or result.state == "skipped":
        raise _without_logs(build, result)
    is_source = result.name == SOURCE_BUILD
    stored = StoredSettings() if is_source else api.stored_settings(job.id, result.name)
    # Pulp projects keep their RPMs elsewhere, so the folder's index lacks them.
    built = [] if is_source or result.state != "succeeded" else api.built_files(job.id, result.name)
    folder = CoprFolder(
        url=result.result_url.rstrip("/") + "/",
        owner=job.ownername,
        project=job.projectname,
        chroot=result.name,
        id=job.id,
        package=job.source.name,
    )
    state = STATES.get(result.state, "running")
    origin = locate_folder(folder, built, ended=state != "running", version=job.source.version)
    return replace(
        origin,
        url=build.url,
        state=state,
        finished=origin.finished and state != "running",
        files=origin.files + _submitted_srpm(job),
        task=replace(
            origin.task,
            url=build.url,
            git_repo=stored.git_repo,
            git_commit=stored.git_hash,
            network=stored.enable_net,
            timeout_seconds=stored.timeout,
        ),
    )


def locate_folder(
    folder: CoprFolder, built: Sequence[str] = (), *, ended: bool = False, version: str | None = None
) -> Origin:
    """The other arguments are what the API said of the build, where it was asked."""
    names: list[str] = []
    with contextlib.suppress(http.NotFound, http.Forbidden):
        names = [name for name in links_in(http.get(folder.url)) if role_of(name)]
    # COPR packs the log when the build has ended.
    finished = ("builder-live.log" not in names and "backend.log" not in names) if names else ended
    is_source = folder.chroot == SOURCE_BUILD
    note = Note("source-build", "This is COPR's source build, which makes the SRPM for every chroot.")
    return Origin(
        url=folder.url,
        service="copr",
        finished=finished,
        name=folder.package,
        chroot=None if is_source else folder.chroot,
        arch=None if is_source else folder.chroot.rpartition("-")[2],
        task=Task(build_id=str(folder.id), owner=folder.owner, project=folder.project),
        notes=(note,) if is_source else (),
        files=files_in(folder.url, [*(names or _usual_names(folder, version)), *built]),
    )


def _usual_names(folder: CoprFolder, version: str | None) -> list[str]:
    """For a server without an index."""
    srpm = [f"{folder.package}-{version.rpartition(':')[2]}.src.rpm"] if version else []
    logs = [name + ending for name in _USUAL_LOGS for ending in ("", ".gz")]
    return [*logs, f"{folder.package}.spec", *srpm]


def _chosen_result(api: CoprApi, job: Job, build: CoprBuild) -> Result:
    results = [] if build.chroot == SOURCE_BUILD else api.results(job.id)
    if not any(result.result_url for result in results):
        with contextlib.suppress(http.NotFound):
            source = _source_result(api, job)
            if not results or source.state not in ("succeeded", "forked"):
                return source
    choices = [
        Choice(result.name, result.state, str(replace(build, chroot=result.name))) for result in results
    ]
    return results[choose(f"COPR build {job.id}", "chroot", choices, build.chroot)]


def _source_result(api: CoprApi, job: Job) -> Result:
    try:
        source = api.source_result(job.id)
    except http.Unreachable as error:
        # COPR answers 500 while the source build has no log.
        if error.status != 500:
            raise
        source = Result(job.state)
    return replace(source, name=SOURCE_BUILD)


def _submitted_srpm(job: Job) -> tuple[RemoteFile, ...]:
    """A build that fails early leaves no SRPM of its own."""
    url = job.source.url or ""
    folder, _, name = url.rpartition("/")
    if not url.startswith(("http://", "https://")) or role_of(name) != "srpm":
        return ()
    return files_in(f"{folder}/", [name])


def _without_logs(build: CoprBuild, result: Result) -> BuildauditError:
    if result.state == "skipped":
        return Gone(f"COPR skipped {build}, so it has no log", "Read the earlier build of the same source.")
    if result.state in STATES:
        return Gone(
            f"{build} has no log: it ended as {result.state} before a builder took it",
            f"See {shown(build.url)}",
        )
    return BuildauditError(f"{build} has no log yet: it is {result.state}", "Try again when it has started.")
