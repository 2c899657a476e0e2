"""A Koji on loopback that answers as Koji's source does: the hub, the file root and the getfile page."""

import contextlib
import re
import xmlrpc.client
from pathlib import Path

from tests.support.copr import LAB
from tests.support.server import Response, not_found, serve

FREE, OPEN, CLOSED, CANCELED, FAILED = 0, 1, 2, 3, 5
REPO_ID = 6543705
SRPM = "truth-1.0-1.src.rpm"
GIT, COMMIT = "https://git.invalid/rpms/truth.git", "c0ffee" + "0" * 34


class FakeKoji:
    def __init__(self):
        self.tasks, self.builds, self.buildroots, self.rpms, self.tagged = {}, {}, {}, [], {}
        self.files = {}
        """By their path below the file root."""
        self.owner = "packager"
        self.serves_file_root = True
        self.refused = set()
        """Methods and keywords that get a fault, as from an old or restricted hub."""
        self.seen = []

    @contextlib.contextmanager
    def running(self):
        with serve(self._answer, self.seen) as self.root:
            self.url = f"{self.root}/koji"
            yield self

    def add(
        self,
        task_id,
        labs,
        *,
        tag="lab-build",
        scratch=False,
        release="1",
        volume="DEFAULT",
        srpm=None,
        source=f"git+{GIT}#{COMMIT}",
    ):
        """A build task. Its children have the next ids: the source task, then each arch of `labs`."""
        good = all((LAB / lab / "installed_pkgs.log").exists() for lab in labs.values())
        srpm_path = f"tasks/{(task_id + 1) % 10000}/{task_id + 1}/{SRPM}"
        options = {"scratch": True} if scratch else {}
        self.add_task(task_id, "build", CLOSED if good else FAILED, request=[source, "lab", options])
        method = "buildSRPMFromSCM" if "://" in source else "rebuildSRPM"
        self.add_task(task_id + 1, method, CLOSED, "srpm", task_id, [source, 7, {"repo_id": REPO_ID}])
        # Only a scratch build of which every arch succeeded is moved there. Links stay in the tasks' folders.
        moved = f"scratch/{self.owner}/task_{task_id}" if scratch and good else None
        kept = None
        if not scratch:
            kept = self.add_build("truth", "1.0", release, task_id, volume, state=1 if good else 3)
        if srpm:
            self.files[f"work/{srpm_path}"] = srpm
            self.files |= {f"{kept}/src/truth-1.0-{release}.src.rpm": srpm} if kept and good else {}
            self.files |= {f"{moved}/{SRPM}": srpm} if moved else {}
        for child, (arch, lab) in enumerate(labs.items(), task_id + 2):
            state = CLOSED if (LAB / lab / "installed_pkgs.log").exists() else FAILED
            self.add_task(child, "buildArch", state, arch, task_id, [srpm_path, 7, arch, True, {}])
            root = self.add_buildroot(child, tag, _installed(lab))
            logs = {
                name: _in_koji_root((LAB / lab / name).read_bytes(), f"{tag}-{root}-{REPO_ID}")
                for name in ("root.log", "build.log", "state.log", "mock_output.log")
            }
            conf = f"[main]\ngpgcheck=0\n[build]\nname=build\nbaseurl={self.repo_url(tag, arch)}\n"
            logs["mock_config.log"] = f"config_opts['yum.conf'] = {conf!r}\n".encode()
            for name, log in logs.items():
                self.files[f"{self.task_folder(child)}/{name}"] = log
                self.files |= {f"{kept}/data/logs/{arch}/{name}": log} if kept and good else {}
                self.files |= {f"{moved}/logs/{arch}/{name}": log} if moved else {}

    def add_task(self, task_id, method, state, label=None, parent=None, request=()):
        self.tasks[task_id] = {
            "id": task_id,
            "method": method,
            "state": state,
            "label": label,
            "arch": "x86_64" if label == "noarch" else label,
            "parent": parent,
            "owner": 9,
            "create_ts": float(task_id),
            "request": list(request),
        }

    def add_build(self, name, version, release, task_id=None, volume="DEFAULT", state=1):
        """Returns its folder. Builds are numbered from 1."""
        build_id = len(self.builds) + 1
        self.builds[build_id] = {
            "id": build_id,
            "build_id": build_id,
            "name": name,
            "version": version,
            "release": release,
            "nvr": f"{name}-{version}-{release}",
            "state": state,
            "task_id": task_id,
            "volume_name": volume,
            "source": f"git+https://git.invalid/rpms/{name}.git#{build_id:040x}",
            "completion_ts": (task_id or 0) + 9.0,
        }
        return ("" if volume == "DEFAULT" else f"vol/{volume}/") + f"packages/{name}/{version}/{release}"

    def add_buildroot(self, task_id, tag, listing):
        root_id = 5000 + len(self.buildroots)
        root = {"id": root_id, "task_id": task_id, "tag_name": tag, "repo_id": REPO_ID}
        self.buildroots[root_id] = (root, listing)
        return root_id

    def add_rpm(self, nvra, build_id, keys=(), buildroot_id=None, draft=False):
        """`build_id` is None for an RPM of an external repo."""
        row = _row(nvra) | {"id": len(self.rpms) + 1, "build_id": build_id, "buildroot_id": buildroot_id}
        self.rpms.append(row | {"nvra": nvra, "keys": ["", *keys], "draft": draft})

    def repo_url(self, tag, arch="x86_64"):
        """That of every build here. Without `add_repo` it has been deleted."""
        return f"{self.root}/kojifiles/repos/{tag}/{REPO_ID}/{arch}"

    def add_repo(self, tag, repo_id, folder):
        """`repo_id` may be `latest`."""
        for path in filter(Path.is_file, folder.rglob("*")):
            self.files[f"repos/{tag}/{repo_id}/x86_64/{path.relative_to(folder)}"] = path.read_bytes()

    def task_folder(self, task_id):
        return f"work/tasks/{task_id % 10000}/{task_id}"

    def clean_up_tasks(self):
        self.files = {path: data for path, data in self.files.items() if not path.startswith("work/")}

    def clean_up_scratch(self):
        self.files = {path: data for path, data in self.files.items() if not path.startswith("scratch/")}

    def _answer(self, request):
        if (request.method, request.path) == ("POST", "/kojihub"):
            return self._call(request.body)
        path = None
        if request.path == "/koji/getfile":
            volume = "" if request.query["volume"] == "DEFAULT" else f"vol/{request.query['volume']}/"
            path = f"{volume}{self.task_folder(int(request.query['taskID']))}/{request.query['name']}"
        elif self.serves_file_root and request.path.startswith("/kojifiles/"):
            path = request.path.removeprefix("/kojifiles/")
        return Response(self.files[path]) if path in self.files else not_found()

    def _call(self, body):
        args, method = xmlrpc.client.loads(body)
        keywords = {}
        if args and isinstance(args[-1], dict) and args[-1].pop("__starstar", False):
            *args, keywords = args
        try:
            if unknown := self.refused & {method, *(f"{method}.{keyword}" for keyword in keywords)}:
                raise xmlrpc.client.Fault(1000, f"Invalid: {unknown}")
            reply = (getattr(self, f"hub_{method}")(*args, **keywords),)
        except xmlrpc.client.Fault as fault:
            reply = fault
        text = xmlrpc.client.dumps(reply, methodresponse=True, allow_none=True)
        # The hub sends large numbers as i8, which Python cannot write.
        text = re.sub(r"<int>(\d{8,})</int>", r"<i8>\1</i8>", text)
        return Response(text.encode(), headers={"Content-Type": "text/xml"})

    def hub_getTaskInfo(self, task_id, request=False):
        task = self.tasks.get(task_id)
        return task and {key: value for key, value in task.items() if request or key != "request"}

    def hub_getTaskChildren(self, task_id, request=False):
        return [
            self.hub_getTaskInfo(one, request)
            for one, task in self.tasks.items()
            if task["parent"] == task_id
        ]

    def hub_getTaskResult(self, task_id):
        if self.tasks[task_id]["state"] == FAILED:
            raise xmlrpc.client.Fault(
                1005, "error building package, mock exited with status 30; see root.log"
            )
        if self.tasks[task_id]["method"] == "buildSRPMFromSCM":
            url = self.tasks[task_id]["request"][0]
            return {"source": {"url": url, "source": f"{url.partition('#')[0].rstrip('?')}#{COMMIT}"}}
        roots = [root["id"] for root in self.hub_listBuildroots(task_id)]
        made = [rpm["nvra"] for rpm in self.rpms if rpm["buildroot_id"] in roots]
        return {"rpms": [f"tasks/{task_id % 10000}/{task_id}/{nvra}.rpm" for nvra in made]}

    def hub_getUser(self, userInfo):
        return {"id": userInfo, "name": self.owner}

    def hub_listTaskOutput(self, taskID, all_volumes=False):
        form = rf"(?:vol/(\w+)/)?{self.task_folder(taskID)}/(.+)"
        found = [found for path in self.files if (found := re.fullmatch(form, path))]
        if all_volumes:
            return {one[2]: [one[1] or "DEFAULT"] for one in found}
        return [one[2] for one in found if not one[1]]

    def hub_getBuild(self, buildInfo):
        return next((one for one in self.builds.values() if buildInfo in (one["id"], one["nvr"])), None)

    def hub_getPackageID(self, name):
        return next((one["id"] for one in self.builds.values() if one["name"] == name), None)

    def hub_listBuilds(self, packageID=None, taskID=None, state=None, completeBefore=None, queryOpts=None):
        builds = [
            {key: value for key, value in build.items() if key != "id"}
            for build in self.builds.values()
            if packageID in (None, self.hub_getPackageID(build["name"]))
            and taskID in (None, build["task_id"])
            and state in (None, build["state"])
            and build["completion_ts"] < (completeBefore or float("inf"))
        ]
        options = queryOpts or {}
        builds.sort(key=lambda one: one["completion_ts"], reverse=options.get("order") == "-completion_time")
        return builds[: options.get("limit")]

    def hub_listTagged(self, tag, inherit=False, package=None):
        if tag not in {root["tag_name"] for root, _ in self.buildroots.values()}:
            raise xmlrpc.client.Fault(1000, f"No such tagInfo: {tag!r}")
        builds = [self.builds[build_id] for build_id in self.tagged.get(tag, ()) if inherit]
        return [build for build in builds if package in (None, build["name"])]

    def hub_getBuildroot(self, buildrootID):
        return self.buildroots.get(buildrootID, (None,))[0]

    def hub_listBuildroots(self, taskID=None):
        return [root for root, _ in reversed(self.buildroots.values()) if root["task_id"] == taskID]

    def hub_getBuildrootListing(self, buildroot_id):
        """Of several RPMs with one name, the buildroot had the first."""
        rows = []
        for nevra in self.buildroots[buildroot_id][1]:
            same = (rpm for rpm in self.rpms if rpm["nvra"] == re.sub(r"-\d+:", "-", nevra))
            rpm = next(same, {"id": 10**6, "build_id": None})
            ids = {"rpm_id": rpm["id"], "build_id": rpm["build_id"], "is_update": False}
            rows.append(_row(nevra) | ids | {"external_repo_name": "INTERNAL" if rpm["build_id"] else "base"})
        return rows

    def hub_getRPM(self, rpminfo):
        same = [rpm for rpm in self.rpms if rpm["nvra"] == rpminfo]
        return max(same, key=lambda rpm: (bool(rpm["build_id"]), not rpm["draft"], rpm["id"]), default=None)

    def hub_queryRPMSigs(self, rpm_id=None):
        return [{"rpm_id": rpm_id, "sigkey": key, "sighash": "0"} for key in self.rpms[rpm_id - 1]["keys"]]


def _row(nvra):
    name, epoch, version, release, arch = re.fullmatch(
        r"(.+)-(?:(\d+):)?([^-]+)-([^-]+)\.(\w+)", nvra
    ).groups()
    return {"name": name, "epoch": epoch and int(epoch), "version": version, "release": release, "arch": arch}


def _installed(lab):
    listing = LAB / lab / "installed_pkgs.log"
    return [line.split()[0] for line in listing.read_text().splitlines()] if listing.exists() else []


def _in_koji_root(log, root):
    """The lab's logs, with the buildroot named as Koji names it."""
    return re.sub(rb"\blab5?-1-(?:x86_64|aarch64)", root.encode(), log)
