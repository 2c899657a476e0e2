"""A COPR on loopback that answers as COPR's source does: a frontend, a backend and Pulp on three ports."""

import contextlib
import gzip
import json
import pprint
import re
from dataclasses import dataclass, field
from urllib.parse import quote

from tests.support.cli import ROOT
from tests.support.copr_logs import backend_log
from tests.support.server import Response, not_found, redirect, serve

LAB = ROOT / "tests/data/lab"
GOOD, BAD = "dnf5-rebuild-verbose", "dnf5-missing-br"
CHROOT = "lab-1-x86_64"
"""No distribution has this name, so no command looks for its repos."""
_STATE_ORDER = ("running", "starting", "pending", "failed", "succeeded", "skipped", "forked", "canceled")


@dataclass
class Chroot:
    state: str
    files: dict | None
    """None until COPR assigns a folder. Emptied when the folder is pruned."""
    built: list = field(default_factory=list)


@dataclass
class Job:
    id: int
    owner: str
    dirname: str
    package: str | None
    version: str | None
    chroots: dict = field(default_factory=dict)
    source: Chroot = field(default_factory=lambda: Chroot("succeeded", {}))
    srpm_url: str | None = None
    submitted_url: str | None = None
    repo_url: str | None = None
    canceled: bool = False
    """Set at once. A chroot follows when the backend confirms, unless its worker has failed it by then."""
    import_log: bytes | Response | None = None

    @property
    def project(self):
        return self.dirname.partition(":")[0]

    @property
    def state(self):
        if self.canceled:
            return "canceled"
        if self.source.state != "succeeded":
            return self.source.state
        return min((chroot.state for chroot in self.chroots.values()), key=_STATE_ORDER.index)

    def path(self, chroot):
        folder = f"{self.id:08d}" + ("" if chroot == "srpm-builds" else f"-{self.package}")
        return f"/results/{self.owner}/{self.dirname}/{chroot}/{folder}/"


class FakeCopr:
    def __init__(self):
        self.jobs = {}
        self.seen = []
        self.gzip_header_on = (".log.gz",)
        self.uses_pulp = False
        self.devel_mode = False
        """Manual createrepo. In Pulp, new RPMs are then only under CHROOT-devel."""
        self.import_logs_at = "/per-task-logs"
        """On the backend's port, which stands for dist-git too."""
        self.has_pages = True
        self.has_index = True
        self.knows_tasks = True
        self.disabled_chroots = set()
        self.todays_settings = {"with_opts": [], "repos": []}
        self.instead = None
        """A Response that the frontend gives to everything."""

    @contextlib.contextmanager
    def running(self):
        with (
            serve(self._frontend, self.seen) as self.url,
            serve(self._backend, self.seen) as self.backend,
            serve(self._pulp, self.seen) as self.pulp,
        ):
            yield self

    def add(
        self, build_id, labs=None, *, owner="packager", dirname="tools", package="truth", version="1.0-1"
    ):
        """`labs` gives for each chroot the lab build whose logs it has."""
        job = self.jobs[build_id] = Job(build_id, owner, dirname, package, version)
        for chroot, lab in ({CHROOT: GOOD} if labs is None else labs).items():
            files = {f"{name}.gz": gzip.compress((LAB / lab / name).read_bytes()) for name in _MOCK_LOGS}
            files["builder-live.log.gz"] = gzip.compress(self.live_log(job, chroot, lab))
            files[f"{package}.spec"] = (LAB / lab / "truth.spec").read_bytes()
            job.chroots[chroot] = Chroot("succeeded" if _succeeded(lab) else "failed", files)
        return job

    def make_srpm(self, job, state="succeeded"):
        """Gives the job a source build that went well, after which the source is in `state`."""
        name = f"{job.package}-{job.version}.src.rpm"
        head = self.live_log(job, "srpm-builds", GOOD).partition(b"INFO: mock.py")[0]
        log = head + f"Output: ['{name}']\nRunning SRPMResults tool\n".encode()
        logs = {"builder-live.log.gz": gzip.compress(log), "backend.log.gz": gzip.compress(backend_log())}
        job.source = Chroot(state, logs)
        job.srpm_url = self.backend + job.path("srpm-builds") + name
        return job

    def fail_import(self, job, log, chroots=None):
        """The source fails, and so does each chroot whose branch was not imported."""
        self.make_srpm(job, "failed").import_log = log
        job.chroots |= {name: Chroot("failed", None) for name in chroots or job.chroots}
        return job

    def live_log(self, job, chroot, lab):
        task = self._task(job, chroot) | {"with_opts": ["docs"], "repos": [self.repo(job, chroot)]}
        head = (
            "You can reproduce this build on your computer by running:\n\n"
            "  sudo dnf install copr-rpmbuild\n"
            "  /usr/bin/copr-rpmbuild --verbose --drop-resultdir"
            f" --task-url {self.url}/backend/get-build-task/{job.id}-{chroot} --chroot {chroot}\n\n\n"
            f"Version: 1.8\nPID: 100\nLogging PID: 101\nTask:\n{pprint.pformat(task, width=120)}\n\n"
        )
        tail = "Running RPMResults tool\n" if _succeeded(lab) else "\nCopr build error: Build failed\n"
        return head.encode() + (LAB / lab / "mock_output.log").read_bytes() + tail.encode()

    def repo(self, job, chroot):
        baseurl = f"{self._content}/{job.owner}/{job.dirname}/{chroot}/"
        return {"id": "copr_base", "name": "Copr repository", "baseurl": baseurl, "priority": None}

    def devel_repo(self, job, chroot):
        baseurl = self.repo(job, chroot)["baseurl"][:-1] + ("-devel/" if self.uses_pulp else "/devel/")
        return {"id": "copr_base_devel", "name": "Copr buildroot", "baseurl": baseurl, "priority": None}

    @property
    def _content(self):
        return f"{self.pulp}/content" if self.uses_pulp else f"{self.backend}/results"

    def _task(self, job, chroot):
        return {
            "task_id": f"{job.id}-{chroot}",
            "build_id": job.id,
            "chroot": chroot,
            "project_owner": job.owner,
            "project_name": job.project,
            "project_dirname": job.dirname,
            "package_name": job.package,
            "package_version": job.version,
            "git_repo": f"{self.backend}/git/{job.owner}/{job.dirname}/{job.package}",
            "git_hash": f"{job.id:040x}",
            "buildroot_pkgs": [],
            "without_opts": [],
            "enable_net": False,
            "timeout": 18000,
            "uses_devel_repo": self.devel_mode,
        }

    def _frontend(self, request):
        if self.instead:
            return self.instead
        if found := re.fullmatch(r"/backend/get-build-task/(\d+)-([^/]+)/?", request.path):
            job = self.jobs.get(int(found[1]))
            if job is None or found[2] not in job.chroots or not self.knows_tasks:
                return _json({"msg": "Specified task ID not found"}, 404)
            is_disabled = found[2] in self.disabled_chroots
            return _json(None if is_disabled else self._task(job, found[2]) | self.todays_settings)
        if not request.path.startswith("/api_3/"):
            return self._page(request.path)
        if request.path == "/api_3/monitor":
            return self._monitor(request.query)
        if request.path == "/api_3/build/list":
            return self._list(request.query)
        call, number = re.fullmatch(r"/api_3/(.*?)(?:/(\d+))?", request.path).groups()
        build_id = int(number or request.query["build_id"])
        if build_id not in self.jobs:
            return _json({"error": f"Build {build_id} does not exist."}, 404)
        return self._about(self.jobs[build_id], call, request.query)

    def _page(self, path):
        found = re.fullmatch(r"/coprs/build/(\d+)/", path)
        if not (found and self.has_pages and int(found[1]) in self.jobs):
            return not_found()
        link = f'<a href="{self.backend}{self.import_logs_at}/{found[1]}.log">import.log</a>'
        if url := self.jobs[int(found[1])].submitted_url:
            link = f'<a href="{url}">{url}</a>{link}'
        return Response(f"<html>{link}</html>".encode(), headers={"Content-Type": "text/html"})

    def _monitor(self, query):
        """The latest build in each enabled chroot, whatever its state."""
        owner, project = query["ownername"], query["projectname"]
        dirname = query.get("project_dirname", project)
        jobs = [job for job in self.jobs.values() if (job.owner, job.project) == (owner, project)]
        if not jobs:
            return _json({"error": f"Project {owner}/{project} does not exist."}, 404)
        if dirname not in (project, *(job.dirname for job in jobs)):
            return _json({"error": f"Dirname '{dirname}' doesn't exist in '{owner}/{project}' copr"}, 404)
        packages = {}
        for job in sorted(jobs, key=lambda job: job.id):
            for name, chroot in job.chroots.items():
                if job.package and job.dirname == dirname and name not in self.disabled_chroots:
                    latest = {"state": chroot.state, "build_id": job.id, "pkg_version": job.version}
                    packages.setdefault(job.package, {})[name] = latest
        listed = [{"name": name, "chroots": chroots} for name, chroots in sorted(packages.items())]
        return _json({"output": "ok", "packages": listed})

    def _about(self, job, call, query):
        if call == "build":
            return _json(_job_json(job))
        if call == "build/source-chroot":
            if job.source.files is None:
                return _json({"error": "Request wasn't successful"}, 500)
            return _json(
                {"state": job.source.state, "result_url": self.backend + job.path("srpm-builds")[:-1]}
            )
        if call == "build-chroot/list":
            items = [
                {
                    "name": name,
                    "state": chroot.state,
                    "result_url": None if chroot.files is None else self.backend + job.path(name),
                }
                for name, chroot in job.chroots.items()
            ]
            return _json({"items": items, "meta": {}})
        if call == "build-chroot/built-packages":
            if query["chrootname"] not in job.chroots:
                return _json({"error": f"Chroot {query['chrootname']} does not exist"}, 404)
            return _json({"packages": job.chroots[query["chrootname"]].built})
        return _json({"error": "Such API endpoint doesn't exist"}, 404)

    def _list(self, query):
        owner, project = query["ownername"], query["projectname"]
        jobs = [job for job in self.jobs.values() if (job.owner, job.project) == (owner, project)]
        if not jobs:
            return _json({"error": f"Project {owner}/{project} does not exist."}, 404)
        jobs = [job for job in jobs if query.get("packagename") in (None, job.package)]
        jobs.sort(key=lambda job: job.id, reverse=query.get("order_type", "ASC") == "DESC")
        page = jobs[int(query.get("offset", 0)) :][: int(query.get("limit", len(jobs)))]
        return _json({"items": [_job_json(job) for job in sorted(page, key=lambda job: -job.id)], "meta": {}})

    def _files_at(self, path):
        folder, _, name = path.rpartition("/")
        for job in self.jobs.values():
            for chroot, result in (job.chroots | {"srpm-builds": job.source}).items():
                if job.path(chroot) == f"{folder}/":
                    return result.files or {}, name
        return {}, name

    def _backend(self, request):
        if found := re.fullmatch(rf"{self.import_logs_at}/(\d+)\.log", request.path):
            log = self.jobs[int(found[1])].import_log or not_found()
            return log if isinstance(log, Response) else Response(log)
        if self.uses_pulp and (found := re.fullmatch(_RPM_IN_RESULTS, request.path)):
            repo, name = found.groups()
            return redirect(self.pulp + quote(f"/content/{repo}/Packages/{name[0].lower()}/{name}"))
        files, name = self._files_at(request.path)
        in_pulp = [name for name in files if self.uses_pulp and name.endswith(".rpm")]
        if not name and files and self.has_index:
            links = "".join(
                f'<a href="{quote(name)}">x</a>' for name in ["../", *files] if name not in in_pulp
            )
            return Response(f"<html>{links}</html>".encode(), headers={"Content-Type": "text/html"})
        if name in files:
            packed = {"Content-Encoding": "gzip"} if name.endswith(self.gzip_header_on) else {}
            answer = files[name]
            return answer if isinstance(answer, Response) else Response(answer, headers=packed)
        if name in ("builder-live.log", "backend.log"):
            return redirect(f"{quote(request.path)}.gz", 302)
        return not_found()

    def _pulp(self, request):
        """A repo has one file of a name, which is the latest build's."""
        suffix = "-devel" if self.devel_mode else ""
        for job in sorted(self.jobs.values(), key=lambda job: -job.id):
            for chroot, result in job.chroots.items():
                for name, content in (result.files or {}).items():
                    repo = f"/content/{job.owner}/{job.dirname}/{chroot}{suffix}"
                    if request.path == f"{repo}/Packages/{name[0].lower()}/{name}":
                        return Response(content)
        return not_found()


_RPM_IN_RESULTS = r"/results/([^/]+/[^/]+/(?!srpm-builds)[^/]+)/(?:\d+-[^/]+|Packages/.)/([^/]+\.rpm)"
_MOCK_LOGS = ("root.log", "build.log", "state.log")


def _succeeded(lab):
    return b"ERROR: Exception(" not in (LAB / lab / "mock_output.log").read_bytes()


def _job_json(job):
    return {
        "id": job.id,
        "state": job.state,
        "ownername": job.owner,
        "projectname": job.project,
        "project_dirname": job.dirname,
        "chroots": list(job.chroots),
        "submitter": None,
        "repo_url": job.repo_url,
        "source_package": {"name": job.package, "version": job.version, "url": job.srpm_url}
        if job.package or job.srpm_url
        else None,
    }


def _json(value, status=200):
    return Response(json.dumps(value).encode(), status, {"Content-Type": "application/json"})
