"""From a Koji task or build to the files of one arch."""

import re
from urllib.parse import urlencode

from buildaudit import http
from buildaudit.errors import BuildauditError
from buildaudit.http.reply import shown
from buildaudit.inputs.origin import Origin, RemoteFile, State
from buildaudit.inputs.remote.choice import Choice, Gone, choose
from buildaudit.inputs.remote.files import MOCK_LOGS, quoted, role_of
from buildaudit.inputs.remote.hosts import Koji
from buildaudit.inputs.remote.koji_hub import COMPLETE, Hub, HubBuild, HubBuildroot, HubTask
from buildaudit.inputs.remote.reference import KojiBuild, KojiBuildroot, KojiTask
from buildaudit.model.build import Note
from buildaudit.model.package import Package
from buildaudit.model.task import Task

_STATES: dict[int, State] = {2: "succeeded", 3: "canceled", 5: "failed"}
_WAITING = (0, 4)
_SOURCE_METHODS = ("buildSRPMFromSCM", "rebuildSRPM")
_SRPM_NAME = re.compile(r"(?P<name>.+)-(?P<version>[^-]+)-(?P<release>[^-]+)\.(?:no)?src\.rpm")


def task_of(reference: KojiBuild | KojiBuildroot) -> KojiTask:
    """Asked anew each time, because a failed build's id passes to the next try."""
    hub = Hub(reference.koji)
    found: HubBuild | HubBuildroot | None
    if isinstance(reference, KojiBuild):
        what, arch, found = f"build {reference.id_or_nvr}", reference.arch, hub.build(reference.id_or_nvr)
    else:
        what, arch, found = f"buildroot {reference.id}", None, hub.buildroot(reference.id)
    if found is None:
        raise _unknown(reference.koji, what)
    if found.task_id is None:
        raise Gone(
            f"Koji {what} was imported, so it has no task", "If its page links to a log, give that URL."
        )
    return KojiTask(reference.koji, found.task_id, arch)


def wanted_arch(chroot: str | None) -> str | None:
    return chroot and chroot.rpartition("-")[2]


def locate_task(reference: KojiTask, chroot: str | None) -> Origin:
    hub = Hub(reference.koji)
    task = chosen_task(reference, chroot)
    # A parent lists its children without their requests.
    task = task if task.request else hub.task(task.id) or task
    reference = KojiTask(reference.koji, task.id)
    if task.state in _WAITING:
        raise BuildauditError(f"{reference} has no log yet: it waits for a builder", "Try again later.")
    state = _STATES.get(task.state, "running")
    root = hub.last_buildroot(task.id)
    srpm = _SRPM_NAME.fullmatch(srpm_path(task).rpartition("/")[2])
    named = srpm.groupdict() if srpm else {}
    nvr = "-".join(srpm.groups()) if srpm else None
    build = hub.build_of_task(task.parent, nvr) if task.parent else None
    is_source = task.method in _SOURCE_METHODS
    note = Note("source-build", "This is Koji's source task, which makes the SRPM for every arch.")
    git = re.fullmatch(r"git\+(https?://[^#]+)#([0-9a-f]{40,64})", (build and build.source) or "")
    return Origin(
        url=reference.url,
        service="koji",
        state=state,
        finished=state != "running",
        reason=hub.why_failed(task.id) if state == "failed" else None,
        name=build.name if build else named.get("name"),
        version=build.version if build else named.get("version"),
        release=build.rpm_release if build else named.get("release"),
        chroot=root.tag_name if root else None,
        arch=None if is_source or task.label == "noarch" else task.label,
        task=Task(
            build_id=str(task.id),
            url=reference.url,
            git_repo=git[1] if git else None,
            git_commit=git[2] if git else None,
        ),
        # The list is made after the BuildRequires, so an interrupted task has only the base.
        buildroot=_installed(hub, root) if root and state in ("succeeded", "failed") else (),
        notes=(note,) if is_source else (),
        files=_files(hub, task, build if build and build.state == COMPLETE else None),
    )


def chosen_task(reference: KojiTask, chroot: str | None) -> HubTask:
    """The task that ran mock: the one named, or one of its children."""
    hub = Hub(reference.koji)
    task = hub.task(reference.id)
    if task is None:
        raise _unknown(reference.koji, f"task {reference.id}")
    if task.method == "build":
        children = hub.children(task.id)
    elif task.method in ("buildArch", *_SOURCE_METHODS):
        children = [task]
    else:
        raise BuildauditError(
            f"Koji task {task.id} is a {task.method} task, which builds no RPM itself",
            "Give a build or buildArch task.",
        )
    arches = [child for child in children if child.method == "buildArch"]
    sources = sorted((child for child in children if child.method in _SOURCE_METHODS), key=lambda one: one.id)
    if sources and (not arches or reference.arch in ("src", "srpm")):
        return sources[-1]
    if not arches and task.state not in _STATES:
        raise BuildauditError(f"{reference} has no log yet: it has not begun to build", "Try again later.")
    if not arches and (reason := hub.why_failed(task.id)):
        raise Gone(f"{reference} ended before it built anything: {reason}", f"See {shown(reference.url)}")
    # With one child, often noarch, a --chroot only says how to evaluate the spec.
    wanted = reference.arch or (wanted_arch(chroot) if arches != [task] and not _is_noarch(arches) else None)
    choices = [
        Choice(child.label or "?", _STATES.get(child.state, "running"), str(KojiTask(hub.koji, child.id)))
        for child in arches
    ]
    return arches[choose(f"Koji task {task.id}", "arch", choices, wanted)]


def srpm_path(task: HubTask) -> str:
    """The SRPM that a task was given, relative to Koji's work folder."""
    return str(task.request[0]) if task.request and task.method != "buildSRPMFromSCM" else ""


def _is_noarch(tasks: list[HubTask]) -> bool:
    return [task.label for task in tasks] == ["noarch"]


def _installed(hub: Hub, root: HubBuildroot) -> tuple[Package, ...]:
    rows = sorted(hub.installed(root.id), key=lambda row: (row.name, bool(row.is_update)))
    latest = {(row.name, row.arch): row for row in rows if row.name != "gpg-pubkey"}
    return tuple(
        Package(row.name, row.epoch or 0, row.version, row.release, row.arch) for row in latest.values()
    )


def _files(hub: Hub, task: HubTask, kept: HubBuild | None) -> tuple[RemoteFile, ...]:
    """A task's output is soon cleaned up. That of a completed build is then under packages/."""
    urls: dict[str, list[str]] = {}
    if kept and task.method == "buildArch":
        for name in (*MOCK_LOGS, "mock_config.log"):
            urls[name] = [hub.build_file(kept, "data", "logs", task.label or "", name)]
        urls[f"{kept.nvr}.src.rpm"] = [hub.build_file(kept, "src", f"{kept.nvr}.src.rpm")]
        for name in hub.built(task.id):
            urls[name] = [hub.build_file(kept, name.removesuffix(".rpm").rpartition(".")[2], name)]
    for name, volumes in sorted(hub.output(task.id).items()):
        for volume in volumes:
            # The web pages serve a task's files even where the file root is not the usual one.
            page = f"{hub.koji.web}/getfile?" + urlencode({"taskID": task.id, "volume": volume, "name": name})
            urls.setdefault(name, []).extend([hub.task_file(task.id, name, volume), page])
    if path := srpm_path(task):
        given = f"{hub.koji.files}/work/{quoted(*path.split('/'))}"
        urls.setdefault(path.rpartition("/")[2], []).append(given)
    return tuple(
        RemoteFile(name, role, tuple(places)) for name, places in urls.items() if (role := role_of(name))
    )


def _unknown(koji: Koji, what: str) -> BuildauditError:
    return http.NotFound(
        f"{shown(koji.web)} has no {what}",
        "Check the number: koji:N means a task, not a build. For another instance, paste the page's URL.",
    )
