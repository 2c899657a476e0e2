"""The loopback COPR with the calls that need a login, and with builders: podman really runs its builds."""

import base64
import contextlib
import email
import gzip
import json
import pprint
import re
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from msgspec.structs import replace

from buildaudit.inputs.load import load_source
from buildaudit.model.settings import Settings
from buildaudit.model.task import Repo
from buildaudit.rebuild.plan import Options, make_plan
from buildaudit.rebuild.stock import Stock
from buildaudit.rebuild.trials import Order
from buildaudit.rpmfile import read_rpm
from tests.support.copr import Chroot, FakeCopr, Job, _job_json, _json
from tests.support.rpms import make_repo
from tests.support.server import not_found

USER, LOGIN, TOKEN = "packager", "loginloginloginloginlogin", "tokentokentokentokentokentoken"
_ENDED = ("succeeded", "failed", "canceled", "skipped")


@dataclass
class Project:
    settings: dict
    chroot_settings: dict = field(default_factory=dict)


class BuildingCopr(FakeCopr):
    def __init__(self, folder, image, chroots):
        """`chroots` gives the folders of each chroot's own repos."""
        super().__init__()
        self.folder, self.image, self.chroots = folder, image, chroots
        self.projects, self.deleted, self.uploads = {}, {}, {}
        self.redirects_to_pulp = True
        self.before_build = lambda job: None
        """Runs on the builder. It may wait, change a repo, or end the job."""
        self.spoil = lambda request, response: response
        """Gives what the client gets in place of the response."""
        self._lock, self._stop, self._builds = threading.Lock(), threading.Event(), []

    @contextlib.contextmanager
    def running(self):
        with ThreadPoolExecutor(3) as self._builders, super().running():
            try:
                yield self
            finally:
                self._stop.set()
        for build in self._builds:
            build.result()

    def config(self, token=TOKEN):
        lines = f"login = {LOGIN}\nusername = {USER}\ntoken = {token}\ncopr_url = {self.url}\n"
        return f"[copr-cli]\n{lines}encrypted = false\n"

    def wait_for(self, event):
        while not (event.wait(0.05) or self._stop.is_set()):
            pass

    def _backend(self, request):
        return (
            not_found()
            if request.path.endswith(".rpm") and not self.redirects_to_pulp
            else super()._backend(request)
        )

    def _frontend(self, request):
        with self._lock:
            response = self._answer(request)
        return self.spoil(request, response)

    def _answer(self, request):
        path, query = request.path.removeprefix("/api_3/"), request.query
        if path == "mock-chroots/list":
            return _json(dict.fromkeys(self.chroots, ""))
        if path in ("project", "build/list") and (name := query["projectname"]).startswith("buildaudit"):
            if name not in self.projects:
                return _missing(name)
            jobs = [_job_json(job) for job in reversed(self.jobs.values()) if job.project == name]
            return _json(self._project(name) if path == "project" else {"items": jobs, "meta": {}})
        if path == "build-chroot":
            job, name = self.jobs[int(query["build_id"])], query["chrootname"]
            if name not in job.chroots:
                return _json({"error": f"Build {job.id} was not submitted to {name} chroot."}, 404)
            address = None if job.chroots[name].files is None else self.backend + job.path(name)
            return _json({"name": name, "state": job.chroots[name].state, "result_url": address})
        if request.method == "GET" and path != "auth-check":
            return super()._frontend(request)
        if (
            request.headers["Authorization"]
            != f"Basic {base64.b64encode(f'{LOGIN}:{TOKEN}'.encode()).decode()}"
        ):
            error = f"Login invalid/expired. Please visit {self.url}/api to get or renew your API token."
            return _json({"output": "notok", "error": error}, 401)
        match path.split("/"):
            case ["auth-check"]:
                return _json({"id": 1, "name": USER})
            case ["project", "add", _]:
                return self._add_project(json.loads(request.body))
            case ["project-chroot", "edit", _, name, chroot]:
                self.projects[name].chroot_settings[chroot] = json.loads(_parts(request)["json"][1])
                return _json({"mock_chroot": chroot, "ownername": USER, "projectname": name})
            case ["project", "delete", _, name]:
                return self._delete_project(name)
            case ["build", "create", "upload"]:
                return self._upload(_parts(request))
            case ["build", "cancel", number]:
                return self.cancel(self.jobs[int(number)])
        return _json({"error": "Such API endpoint doesn't exist"}, 404)

    def _project(self, name):
        return {"name": name, "ownername": USER, "description": self.projects[name].settings["description"]}

    def _add_project(self, settings):
        name = settings["name"]
        if name in self.projects or not re.fullmatch(r"[\w.-]{1,100}", name):
            return _json({"error": "name: is taken, or has other characters than a name may"}, 400)
        if any(urlsplit(url).scheme not in ("http", "https", "copr") for url in settings["additional_repos"]):
            return _json({"error": "repos: A list of http[s] URLs is needed"}, 400)
        if odd := set(settings["chroots"]) - set(self.chroots):
            return _json({"error": f"Unexpected chroot: {', '.join(odd)}"}, 400)
        self.projects[name] = Project(settings)
        return _json(self._project(name))

    def _delete_project(self, name):
        if running := [
            job.id for job in self.jobs.values() if job.project == name and job.state not in _ENDED
        ]:
            return _json({"error": f"Build(s) {running[0]} are still running"}, 400)
        answer = self._project(name)
        self.deleted[name] = self.projects.pop(name)
        return _json(answer)

    def cancel(self, job):
        if job.state in _ENDED:
            return _json({"error": f"Cannot cancel build {job.id}"}, 409)
        job.canceled = True
        return _json(_job_json(job))

    def _upload(self, parts):
        asked, (file_name, data) = json.loads(parts["json"][1]), parts["pkgs"]
        name = asked["projectname"]
        if name not in self.projects:
            return _missing(name)
        dirname = asked["project_dirname"] or name
        if not re.fullmatch(rf"{re.escape(name)}(:custom(:[0-9A-Za-z]+(-[0-9A-Za-z]+)*)+)?", dirname):
            return _json({"error": f"Wrong directory '{dirname}' specified."}, 400)
        number = len(self.jobs) + 1
        (top := self.folder / str(number)).mkdir(parents=True)
        (top / file_name).write_bytes(data)
        nevra = read_rpm(top / file_name).nevra
        job = self.jobs[number] = Job(number, USER, dirname, nevra.name, nevra.evr)
        job.source = Chroot("pending", None)
        job.repo_url = f"{self.pulp}/content" if self.uses_pulp else f"{self.backend}/results"
        job.repo_url += f"/{USER}/{name}"
        self.uploads[number] = asked | {"srpm": top / file_name}
        self._builds.append(self._builders.submit(self._build, job, self.projects[name]))
        return _json(_job_json(job))

    def _build(self, job, project):
        """An upload gets its chroots when its source build has passed."""
        try:
            self.before_build(job)
            if job.state not in _ENDED and not self._stop.is_set():
                job.chroots = {chroot: Chroot("running", None) for chroot in project.settings["chroots"]}
                job.source.state = "succeeded"
                for chroot in job.chroots:
                    job.chroots[chroot] = self._result(job, chroot, project)
        except BaseException:
            job.source.state = "failed"
            if not self._stop.is_set():
                raise

    def _result(self, job, chroot, project):
        """As COPR does, it unpacks the upload and builds the spec that it finds."""
        top, upload = self.folder / str(job.id) / chroot, self.uploads[job.id]
        (sources := top / "sources").mkdir(parents=True)
        archive = subprocess.check_output(["rpm2archive", "-n", "-"], input=upload["srpm"].read_bytes())
        subprocess.run(["tar", "-x", "-C", sources], input=archive, check=True)
        (spec,) = sources.glob("*.spec")
        own = project.chroot_settings.get(chroot, {})
        settings = Settings(
            chroot=chroot,
            only_repos=self._repos(job, chroot, project),
            with_options=tuple(own.get("with_opts") or ()),
            without_options=tuple(own.get("without_opts") or ()),
        )
        source = load_source(spec, settings)
        task = replace(
            source.build.task,
            network=upload.get("enable_net", project.settings["enable_net"]),
            additional_packages=tuple(own.get("additional_packages") or ()),
        )
        source = replace(source, build=replace(source.build, name=job.package, task=task))
        kit = Stock(make_plan(source, Options(image=self.image, sources=sources)), source.build, top / "kit")
        kit.engine.take_packages()
        results = top / "results"
        passed = kit.engine.build(Order(title="", packages=None), [], results, self._stop).status == "passed"
        logs = {
            name: (results / name).read_bytes()
            for name in ("root.log", "build.log")
            if (results / name).exists()
        }
        logs["builder-live.log"] = self._live_log(job, chroot, logs, passed)
        files = {f"{name}.gz": gzip.compress(text) for name, text in logs.items()}
        # It reports the end before it has packed its own log.
        files["builder-live.log"] = logs["builder-live.log"]
        files["builder-live.log.gz"] = files["builder-live.log.gz"][:500]
        files |= {path.name: path.read_bytes() for path in (spec, *results.glob("*.rpm"))}
        rpms = list(results.glob("*.rpm")) if passed else []
        with self._lock:
            repo = self._own_repo(job.dirname, chroot)
            for path in rpms:
                shutil.copy(path, repo)
            make_repo(repo, [])
        fields = ("name", "epoch", "version", "release", "arch")
        built = [{name: getattr(read_rpm(path).nevra, name) for name in fields} for path in rpms]
        return Chroot("succeeded" if passed else "failed", files, built)

    def _own_repo(self, dirname, chroot):
        folder = self.folder / "repos" / dirname.replace(":", "_") / chroot
        return folder if folder.exists() else make_repo(folder, [])

    def _repos(self, job, chroot, project):
        """A build sees the results in its project's main folder, and those in its own side folder."""
        with self._lock:
            own = [self._own_repo(dirname, chroot) for dirname in dict.fromkeys([job.project, job.dirname])]
        repos = [Repo(f"repo{n}", folder.as_uri()) for n, folder in enumerate([*self.chroots[chroot], *own])]
        for url in project.settings["additional_repos"]:
            priority = dict(parse_qsl(urlsplit(url).query)).get("priority")
            name = re.sub(r"[^a-zA-Z0-9]+", "_", url).strip("_")
            repos.append(Repo(name, url.partition("?")[0], priority=priority and int(priority)))
        return tuple(repos)

    def _live_log(self, job, chroot, logs, passed):
        """mock has a terminal on COPR, so it shows what dnf and rpmbuild print between its own lines."""
        task = self._task(job, chroot) | {"repos": [self.repo(job, chroot)]}
        text = {name: logs.get(name, b"").decode(errors="replace") for name in ("root.log", "build.log")}
        shown = {
            name: re.sub(r"(?m)^(Executing command|Child return|Rebuilt by).*\n", "\0", log)
            for name, log in text.items()
        }
        base, *requirements = filter(str.strip, shown["root.log"].split("\0"))
        srpm, build = f"{job.package}.src.rpm", shown["build.log"].rpartition("Building target platforms")
        lines = [
            "You can reproduce this build on your computer by running:\n\n  sudo dnf install copr-rpmbuild",
            "  /usr/bin/copr-rpmbuild --verbose --drop-resultdir"
            f" --task-url {self.url}/backend/get-build-task/{job.id}-{chroot} --chroot {chroot}\n\n",
            f"Version: 1.8\nPID: 100\nLogging PID: 101\nTask:\n{pprint.pformat(task, width=120)}\n",
            "INFO: mock.py version 6.7 starting (python version = 3.14.0)\nStart: run",
            f"INFO: Start({srpm})  Config({chroot})",
            f"Start: chroot init\n{base}Finish: chroot init\nStart: build phase for {srpm}",
            f"Start: build setup for {srpm}\n{''.join(requirements)}",
        ]
        if "Executing(" in build[2]:
            lines.append(f"Finish: build setup for {srpm}\nStart: rpmbuild {srpm}\n{''.join(build[1:])}")
        if passed:
            lines += [f"Finish: rpmbuild {srpm}\nFinish: build phase for {srpm}"]
            lines += [
                f"INFO: Done({srpm}) Config(child) 0 minutes 6 seconds\nFinish: run\nRunning RPMResults tool"
            ]
        else:
            lines += [
                f"ERROR: Exception({srpm}) Config({chroot}) 0 minutes 6 seconds\n",
                "Copr build error: Build failed",
            ]
        return "\n".join([*lines, ""]).replace("\0", "").encode()


def _parts(request):
    """Each field of a form, with the name of its file."""
    form = email.message_from_bytes(f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode())
    fields = {}
    for part in request.body.split(f"--{form.get_boundary()}".encode())[1:-1]:
        head, _, body = part[2:-2].partition(b"\r\n\r\n")
        head = email.message_from_bytes(head)
        fields[head.get_param("name", header="Content-Disposition")] = head.get_filename(), body
    return fields


def _missing(name):
    return _json({"error": f"Project {USER}/{name} does not exist."}, 404)
