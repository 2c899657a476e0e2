"""COPR as a `Service`: its addresses, the files of a build, the builds before it, and its old packages."""

import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from urllib.parse import unquote

from msgspec.structs import replace

from buildaudit import http
from buildaudit.errors import BuildauditError
from buildaudit.http.reply import shown
from buildaudit.inputs.ending import SOURCE_BUILD_NOTE
from buildaudit.inputs.origin import Origin, RemoteFile, State
from buildaudit.inputs.remote import copr_repos, service
from buildaudit.inputs.remote.copr_api import SOURCE_BUILD, CoprApi, Job, Result, StoredSettings, own_copr
from buildaudit.inputs.remote.copr_import import with_import
from buildaudit.inputs.remote.copr_latest import latest_builds
from buildaudit.inputs.remote.files import files_in, names_in, role_of
from buildaudit.inputs.remote.service import ANY_FILE, BY_HAND, ID, ROOT, Choice, Gone, Lookup
from buildaudit.model.build import Build, Note
from buildaudit.model.record import Record
from buildaudit.model.task import Task

PARTS: tuple[str, ...] = (SOURCE_BUILD,)
PRUNING = "COPR deletes failed and superseded builds after 14 days."
_STATES: dict[str, State] = {
    "succeeded": "succeeded",
    "forked": "succeeded",
    "failed": "failed",
    "canceled": "canceled",
}
_USUAL_LOGS = ("builder-live.log", "backend.log", "root.log", "build.log", "state.log")
_CHROOT = r"(?P<chroot>[\w.+]+(?:-[\w.+]+)+)"
_PROJECT = r"(?P<group>g/)?(?P<owner>[^/]+)/(?P<project>[^/]+)"
_RESULTS = r"https?://.+?/results/(?P<owner>[^/]+)/(?P<dirname>[^/]+)/(?P<chroot>[^/]+)"


class CoprBuild(Record):
    frontend: str
    id: int
    chroot: str | None = None

    @property
    def url(self) -> str:
        return f"{self.frontend}/coprs/build/{self.id}/" + (f"#{self.chroot}" if self.chroot else "")

    def __str__(self) -> str:
        if self.frontend != own_copr():
            return self.url
        return f"copr:{self.id}" + (f"/{self.chroot}" if self.chroot else "")

    def lookup(self, chroot: str | None) -> Lookup:
        chosen = replace(self, chroot=self.chroot or chroot)
        return f"{chosen!r} None", partial(_locate_build, chosen)

    def earlier_successes(self, name: str | None) -> Iterator[tuple["CoprBuild", None]]:
        api = CoprApi(self.frontend)
        job = api.job(self.id)
        if not job.source.name or self.chroot in (None, SOURCE_BUILD):
            raise BuildauditError(f"{self} is a source build, which has no chroot to compare", BY_HAND)
        for earlier in api.jobs(job.ownername, job.projectname, job.source.name):
            # A pull request's builds follow the project's own, and not those of another pull request.
            related = earlier.dirname in (job.dirname, job.projectname)
            if earlier.id < job.id and related and self.chroot in earlier.chroots:
                states = {result.name: _STATES.get(result.state) for result in api.results(earlier.id)}
                if states.get(self.chroot or "") == "succeeded":
                    yield replace(self, id=earlier.id), None


class CoprFolder(Record):
    """A result folder, which can be read without knowing its frontend."""

    url: str
    owner: str
    project: str
    chroot: str
    id: int
    package: str | None

    def lookup(self, chroot: str | None) -> Lookup:
        return f"{self!r} {chroot}", partial(_locate_folder, self)


class CoprProject(Record):
    frontend: str
    owner: str
    dirname: str
    chroot: str | None = None

    def lookup(self, chroot: str | None) -> Lookup:
        raise BuildauditError(
            f"{self.owner}/{self.dirname} is a COPR project, not a build",
            "Give one build's URL or copr:ID. `buildaudit survey` takes a whole project.",
        )

    def latest_builds(self, chroot: str | None) -> list[str]:
        wanted = self.chroot or chroot
        latest = latest_builds(CoprApi(self.frontend), self.owner, self.dirname, wanted)
        chosen = [
            str(CoprBuild(self.frontend, build_id, built_in))
            for (_, built_in), build_id in sorted(latest.items())
            if wanted in (None, built_in)
        ]
        if not chosen:
            others = ", ".join(sorted({built_in for _, built_in in latest}))
            raise BuildauditError(
                f"{self.owner}/{self.dirname} has no finished build" + (f" in {wanted}" if wanted else ""),
                f"It has builds in {others}." if others else "Try again when one has finished.",
            )
        return chosen


def read_short_form(text: str) -> service.Reference:
    if found := re.fullmatch(rf"{ID}(?:[/-]{_CHROOT})?", text, re.ASCII):
        return CoprBuild(own_copr(), int(found["id"]), found["chroot"])
    project = rf"(?P<owner>@?[\w.-]*[a-zA-Z][\w.-]*)/(?P<project>[\w.:+-]+)(?:/{_CHROOT})?"
    if found := re.fullmatch(project, text, re.ASCII):
        return CoprProject(own_copr(), found["owner"], found["project"], found["chroot"])
    raise BuildauditError(
        f"copr:{text} names no COPR build",
        "Use copr:ID or copr:ID/CHROOT, such as copr:1234567/fedora-43-x86_64.",
    )


def read_url(place: str, query: dict[str, str]) -> service.Reference | None:
    if found := re.fullmatch(rf"{ROOT}/coprs/(?:{_PROJECT}/)?build/{ID}", place):
        chroot = re.fullmatch(_CHROOT, unquote(query["#"]), re.ASCII)
        return CoprBuild(found["root"], int(found["id"]), chroot[0] if chroot else None)
    if found := re.fullmatch(rf"{ROOT}/backend/get-(?:srpm-)?build-task/{ID}(?:-(?P<chroot>[^/]+))?", place):
        return CoprBuild(found["root"], int(found["id"]), unquote(found["chroot"] or SOURCE_BUILD))
    if found := re.fullmatch(rf"{ROOT}/coprs/{_PROJECT}(?:/(?:builds|packages|monitor))?", place):
        owner = ("@" if found["group"] else "") + unquote(found["owner"])
        return None if owner == "build" else CoprProject(found["root"], owner, unquote(found["project"]))
    if found := re.fullmatch(rf"({_RESULTS}/([0-9]{{8,12}})(?:-([^/]+))?){ANY_FILE}", place):
        url, owner, dirname, built_in, number, package = found.groups("")
        names = (unquote(owner), unquote(dirname).partition(":")[0], unquote(built_in))
        return CoprFolder(f"{url}/", *names, int(number), unquote(package) or None)
    return None


def identify(build: Build, chroot: str | None) -> CoprBuild | None:
    """Old logs do not name their instance, and each instance counts its builds from one."""
    task, frontend = build.task, own_copr()
    if not re.fullmatch(ID, task.build_id or ""):
        return None
    job = CoprApi(frontend).job(int(task.build_id or ""))
    if (job.ownername, job.projectname) != (task.owner, task.project):
        raise BuildauditError(
            f"build {job.id} on {frontend} is another: it belongs to {job.ownername}/{job.projectname}",
            "Set BUILDAUDIT_COPR_URL to the instance that ran it.",
        )
    return CoprBuild(frontend, job.id, chroot)


def _locate_build(build: CoprBuild) -> Origin:
    api = CoprApi(build.frontend)
    job = api.job(build.id)
    result = _chosen_result(api, job, build)
    if job.state == "canceled" and result.state not in (*_STATES, "skipped"):
        # A chroot keeps its state until the backend has confirmed the cancel.
        result = replace(result, state="canceled")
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
    state = _STATES.get(result.state, "running")
    origin = _locate_folder(folder, built, ended=state != "running", version=job.source.version)
    if is_source and state == "failed":
        origin = with_import(origin, api, job)
    files = (_with_devel_twin(file, folder, stored) if file.name in built else file for file in origin.files)
    return replace(
        origin,
        url=build.url,
        state=state,
        finished=origin.finished and state != "running",
        files=(*files, *_submitted_srpm(job)),
        task=replace(
            origin.task,
            url=build.url,
            git_repo=stored.git_repo,
            git_commit=stored.git_hash,
            network=stored.enable_net,
            timeout_seconds=stored.timeout,
        ),
    )


def _with_devel_twin(file: RemoteFile, folder: CoprFolder, stored: StoredSettings) -> RemoteFile:
    """With manual createrepo, the published repo may hold an earlier build's file of the same name."""
    (twin,) = files_in(copr_repos.in_devel(folder.url), [file.name])
    return replace(file, urls=twin.urls + file.urls if stored.uses_devel_repo else file.urls + twin.urls)


def _locate_folder(
    folder: CoprFolder, built: Sequence[str] = (), *, ended: bool = False, version: str | None = None
) -> Origin:
    """The other arguments are what the API said of the build, where it was asked."""
    names: list[str] = []
    notes: list[Note] = []
    with contextlib.suppress(http.NotFound, http.Forbidden):
        names = names_in(http.get(folder.url), notes)
    # COPR packs the log when the build has ended.
    finished = ("builder-live.log" not in names and "backend.log" not in names) if names else ended
    is_source = folder.chroot == SOURCE_BUILD
    if is_source:
        notes.append(
            Note(SOURCE_BUILD_NOTE, "This is COPR's source build, which makes the SRPM for every chroot.")
        )
    return Origin(
        url=folder.url,
        service="copr",
        finished=finished,
        name=folder.package,
        chroot=None if is_source else folder.chroot,
        arch=None if is_source else folder.chroot.rpartition("-")[2],
        task=Task(build_id=str(folder.id), owner=folder.owner, project=folder.project),
        notes=tuple(notes),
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
    chosen = results[service.choose(f"COPR build {job.id}", "chroot", choices, build.chroot)]
    if chosen.state == "failed" and not chosen.result_url:
        # The import can fail for one branch, and the other chroots are still built.
        with contextlib.suppress(http.NotFound):
            if (source := _source_result(api, job)).state == "failed" and source.result_url:
                return source
    return chosen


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
        return Gone(
            f"COPR skipped {build}, so it has no log",
            "The spec's ExcludeArch or ExclusiveArch rules that arch out.",
        )
    if result.state in _STATES:
        return Gone(
            f"{build} has no log: it ended as {result.state} before a builder took it",
            f"See {shown(build.url)}",
        )
    return BuildauditError(f"{build} has no log yet: it is {result.state}", "Try again when it has started.")


def keeper(build: Build, ran_as: object, repos: Mapping[str, str]) -> service.Keeper:
    this = build.task.build_id or ""
    before = int(this) if build.service == "copr" and this.isdecimal() else float("inf")
    frontend = ran_as.frontend if isinstance(ran_as, CoprBuild) else None
    return copr_repos.keeper(repos, lambda: CoprApi(frontend or own_copr()), before)
