"""Koji as a `Service`: its addresses, the files of one arch, the builds before it, and its old packages."""

import contextlib
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from urllib.parse import unquote, urlencode

from buildaudit import http
from buildaudit.errors import BuildauditError
from buildaudit.http.reply import shown
from buildaudit.inputs.origin import Origin, RemoteFile, State
from buildaudit.inputs.remote import koji_hub, service
from buildaudit.inputs.remote.files import MOCK_LOGS, quoted, role_of
from buildaudit.inputs.remote.koji_hub import COMPLETE, HubBuild, HubBuildroot, HubRpm, HubTask, Koji
from buildaudit.inputs.remote.service import ANY_FILE, BY_HAND, ID, ROOT, Choice, Gone, Lookup, Place
from buildaudit.knowledge.builders.koji import REPO_URL, ROOT_NAME, main_tag
from buildaudit.model.build import Build, Note
from buildaudit.model.package import Package
from buildaudit.model.record import Record
from buildaudit.model.task import Task

PARTS: tuple[str, ...] = ("noarch",)
PRUNING = "Koji keeps the logs of failed and scratch builds only for a while."
MOST_BUILDS = 20
MOST_KEYS = 10
_STATES: dict[int, State] = {2: "succeeded", 3: "canceled", 5: "failed"}
_PAGES = dict.fromkeys(("taskinfo", "getfile", "watchlogs"), "task")
_PAGES |= {"buildinfo": "build", "buildrootinfo": "buildroot", "rpmlist": "buildroot"}
_WAITING = (0, 4)
_SOURCE_METHODS = ("buildSRPMFromSCM", "rebuildSRPM")
_SRPM_NAME = re.compile(r"(?P<name>.+)-(?P<version>[^-]+)-(?P<release>[^-]+)\.(?:no)?src\.rpm")
# With a folder after the `?`, the spec is not at the top of the repo, where a kit looks for it.
_GIT_SOURCE = re.compile(r"git\+(https?://[^?#]+)\??#([0-9a-f]{40,64})")
_REBUILDS = ("redhat-release", "rocky-release", "almalinux-release", "oraclelinux-release")


class KojiTask(Record):
    koji: Koji
    id: int
    arch: str | None = None

    @property
    def url(self) -> str:
        return f"{self.koji.web}/taskinfo?taskID={self.id}"

    def __str__(self) -> str:
        return f"koji:{self.id}" if self.koji == koji_hub.own_koji() else self.url

    def lookup(self, chroot: str | None) -> Lookup:
        return f"{self!r} {chroot}", partial(_locate, self, chroot)

    def earlier_successes(self, name: str | None) -> Iterator[tuple["KojiTask", Note | None]]:
        hub = self.koji
        task = _chosen_task(self, None)
        root = hub.last_buildroot(task.id)
        if task.method != "buildArch" or not name or not root or not root.tag_name:
            raise BuildauditError(f"{self} never began to build a package for an arch", BY_HAND)
        tag = main_tag(root.tag_name)
        tagged = hub.tagged_builds(tag, name)
        inherited = {build.task_id for build in tagged}
        # One past the limit shows that there are more.
        completed = hub.completed_builds(name, task.create_ts, MOST_BUILDS + 1)
        builds = [*completed[:MOST_BUILDS], *tagged]
        earlier = {
            build.task_id: build for build in builds if 0 < (build.task_id or 0) < (task.parent or task.id)
        }
        is_cut = len(completed) > MOST_BUILDS or len(earlier) > 2 * MOST_BUILDS
        searched = f"among the latest builds, up to the limit of {MOST_BUILDS}"
        none = f"No success in {tag} is {searched}" if is_cut else f"No success was built in {tag}"
        found = False
        from_other_tags: list[tuple[KojiTask, Note | None]] = []
        for build in sorted(earlier.values(), key=lambda one: -(one.task_id or 0))[: 2 * MOST_BUILDS]:
            child, built_in = _arch_task(hub, build, task.label)
            if child and built_in == tag:
                found = True
                yield child, None
            elif child and build.task_id in inherited:
                words = f"{none}; it inherits {build.nvr}, which was built in {built_in}."
                from_other_tags.append((child, Note("last-good-other-tag", words)))
        # After a release branches, a package's last success is often that of the release before.
        yield from from_other_tags
        if is_cut and not (found or from_other_tags):
            raise BuildauditError(f"found no success of {name} in {tag} before {self} {searched}", BY_HAND)


class KojiRecord(Record):
    """A build or a buildroot, which stands for the task that made it."""

    koji: Koji
    kind: str
    id_or_nvr: int | str
    arch: str | None = None

    def lookup(self, chroot: str | None) -> Lookup:
        """Asked anew each time, because a failed build's id passes to the next try."""
        key, what = self.id_or_nvr, f"{self.kind} {self.id_or_nvr}"
        found = self.koji.build(key) if self.kind == "build" else self.koji.buildroot(int(key))
        if found is None:
            raise _unknown(self.koji, what)
        if found.task_id is None:
            raise Gone(
                f"Koji {what} was imported, so it has no task", "If its page links to a log, give that URL."
            )
        return KojiTask(self.koji, found.task_id, self.arch).lookup(chroot)


def read_short_form(text: str) -> service.Reference:
    found = re.fullmatch(rf"(?:{ID}|(?P<nvr>[^/\s]+(?:-[^/\s-]+){{2}}))(?:/(?P<arch>\w+))?", text, re.ASCII)
    if not found:
        raise BuildauditError(
            f"koji:{text} names no Koji task",
            "Use koji:TASK, koji:TASK/ARCH or koji:NAME-VERSION-RELEASE/ARCH.",
        )
    if found["nvr"]:
        return KojiRecord(koji_hub.own_koji(), "build", found["nvr"], found["arch"])
    return KojiTask(koji_hub.own_koji(), int(found["id"]), found["arch"])


def read_url(place: str, query: dict[str, str]) -> service.Reference | None:
    if found := re.fullmatch(rf"{ROOT}/(?P<page>{'|'.join(_PAGES)})", place):
        kind = _PAGES[found["page"]]
        if not re.fullmatch(ID, number := query.get(f"{kind}ID", "")):
            hint = "Paste the whole address, in quotes."
            raise BuildauditError(f"{shown(place)} lacks a number for {kind}ID", hint)
        shown_by = koji_hub.koji_with_pages_at(found["root"])
        return KojiTask(shown_by, int(number)) if kind == "task" else KojiRecord(shown_by, kind, int(number))
    of_task = rf"work/tasks/[0-9]+/{ID}{ANY_FILE}"
    of_build = rf"packages/(?P<nvr>[^/]+/[^/]+/[^/]+)(?:/data/logs(?:/(?P<arch>\w+){ANY_FILE})?)?"
    of_scratch = rf"scratch/[^/]+(?:/[^/]+)?/task_{ID}(?:/logs/(?P<arch>\w+))?{ANY_FILE}"
    forms = (rf"{ROOT}(?:/vol/[^/]+)?/{form}" for form in (of_task, of_build, of_scratch))
    found = next(filter(None, (re.fullmatch(form, place) for form in forms)), None)
    if not found or not (koji := koji_hub.koji_with_files_at(found["root"])):
        return None
    if task_id := found.groupdict().get("id"):
        return KojiTask(koji, int(task_id), found.groupdict().get("arch"))
    return KojiRecord(koji, "build", unquote(found["nvr"]).replace("/", "-"), found["arch"])


def identify(build: Build, chroot: str | None) -> KojiTask | None:
    """A Koji log names no host, but its tag, buildroot and repo together fit only one."""
    root = re.fullmatch(ROOT_NAME, build.task.koji_root or "")
    if root is None:
        return None
    unasked = None
    for koji in koji_hub.known_kojis():
        try:
            found = _buildroot_named(koji, root)
        except http.HttpError as error:
            unasked = unasked or error
            continue
        if found and found.task_id:
            return KojiTask(koji, found.task_id)
    raise unasked or BuildauditError(
        f"no known Koji has the buildroot {root[0]}", "Set BUILDAUDIT_KOJI_URL to the instance that ran it."
    )


def _buildroot_named(hub: Koji, root: re.Match[str]) -> HubBuildroot | None:
    found = hub.buildroot(int(root["buildroot"]))
    return found if found and (found.tag_name, found.repo_id) == (root["tag"], int(root["repo"])) else None


def _locate(reference: KojiTask, chroot: str | None) -> Origin:
    hub = reference.koji
    task = _chosen_task(reference, chroot)
    # A parent lists its children without their requests.
    task = task if task.request else hub.task(task.id) or task
    reference = KojiTask(reference.koji, task.id)
    if task.state in _WAITING:
        raise BuildauditError(f"{reference} has no log yet: it waits for a builder", "Try again later.")
    state = _STATES.get(task.state, "running")
    root = hub.last_buildroot(task.id)
    srpm = _SRPM_NAME.fullmatch(_srpm_path(task).rpartition("/")[2])
    named = srpm.groupdict() if srpm else {}
    nvr = "-".join(srpm.groups()) if srpm else None
    build = hub.build_of_task(task.parent, nvr) if task.parent else None
    is_source = task.method in _SOURCE_METHODS
    note = Note("source-build", "This is Koji's source task, which makes the SRPM for every arch.")
    # A scratch build has no record but its tasks.
    parent = hub.task(task.parent) if task.parent and not build else None
    git = _GIT_SOURCE.fullmatch(_source_of(hub, parent) if parent else (build and build.source) or "")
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
        files=_files(hub, task, _kept(hub, task, build, parent)),
    )


def _chosen_task(reference: KojiTask, chroot: str | None) -> HubTask:
    """The task that ran mock: the one named, or one of its children."""
    hub = reference.koji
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
    chooses = arches != [task] and [child.label for child in arches] != ["noarch"]
    wanted = reference.arch or (chroot.rpartition("-")[2] if chroot and chooses else None)
    choices = [
        Choice(child.label or "?", _STATES.get(child.state, "running"), str(KojiTask(hub, child.id)))
        for child in arches
    ]
    return arches[service.choose(f"Koji task {task.id}", "arch", choices, wanted)]


def _srpm_path(task: HubTask) -> str:
    """The SRPM that a task was given, relative to Koji's work folder."""
    return task.source if task.method != "buildSRPMFromSCM" else ""


def _source_of(hub: Koji, parent: HubTask) -> str:
    """The request can name a branch, which has moved since."""
    if _GIT_SOURCE.fullmatch(parent.source) or not parent.source.startswith("git+"):
        return parent.source
    checkouts = [child.id for child in hub.children(parent.id) if child.method == "buildSRPMFromSCM"]
    return hub.checked_out(max(checkouts)) if checkouts else ""


def _installed(hub: Koji, root: HubBuildroot) -> tuple[Package, ...]:
    rows = sorted(hub.installed(root.id), key=lambda row: (row.name, bool(row.is_update)))
    latest = {(row.name, row.arch): row for row in rows if row.name != "gpg-pubkey"}
    return tuple(row.package for row in latest.values())


def _kept(hub: Koji, task: HubTask, build: HubBuild | None, parent: HubTask | None) -> dict[str, str]:
    """A task's output is soon cleaned up. Once every arch has succeeded, it is also kept elsewhere."""
    if task.method != "buildArch":
        return {}
    logs, arch = (*MOCK_LOGS, "mock_config.log"), task.label or ""
    if build and build.state == COMPLETE:
        rpms = (f"{build.nvr}.src.rpm", *hub.built(task.id))
        return {name: hub.build_file(build, "data", "logs", arch, name) for name in logs} | {
            name: hub.build_file(build, name.removesuffix(".rpm").rpartition(".")[2], name) for name in rpms
        }
    # This task is cached as it ends, which can be before its parent does.
    may_be_moved = parent and all(_STATES.get(one.state) in ("succeeded", None) for one in (task, parent))
    if parent and parent.is_scratch and may_be_moved and (folder := hub.scratch_folder(parent)):
        rpms = (_srpm_path(task).rpartition("/")[2], *hub.built(task.id))
        paths = {name: quoted("logs", arch, name) for name in logs} | {name: quoted(name) for name in rpms}
        return {name: f"{folder}/{path}" for name, path in paths.items()}
    return {}


def _files(hub: Koji, task: HubTask, kept: Mapping[str, str]) -> tuple[RemoteFile, ...]:
    urls = {name: [url] for name, url in kept.items()}
    for name, volumes in sorted(hub.output(task.id).items()):
        for volume in volumes:
            # The web pages serve a task's files even where the file root is not the usual one.
            page = f"{hub.web}/getfile?" + urlencode({"taskID": task.id, "volume": volume, "name": name})
            urls.setdefault(name, []).extend([hub.task_file(task.id, name, volume), page])
    if path := _srpm_path(task):
        given = f"{hub.files}/work/{quoted(*path.split('/'))}"
        urls.setdefault(path.rpartition("/")[2], []).append(given)
    return tuple(
        RemoteFile(name, role, tuple(places)) for name, places in urls.items() if (role := role_of(name))
    )


def _unknown(koji: Koji, what: str) -> BuildauditError:
    return http.NotFound(
        f"{shown(koji.web)} has no {what}",
        "Check the number: koji:N means a task, not a build. For another instance, paste the page's URL.",
    )


def _arch_task(hub: Koji, build: HubBuild, arch: str | None) -> tuple[KojiTask | None, str | None]:
    for child in hub.children(build.task_id or 0):
        if child.method == "buildArch" and child.label == arch and (root := hub.last_buildroot(child.id)):
            return KojiTask(hub, child.id), main_tag(root.tag_name or "")
    return None, None


def keeper(build: Build, ran_as: object, repos: Mapping[str, str]) -> service.Keeper:
    """Fedora's has Fedora, ELN and EPEL. A few of its packages have no dist tag."""
    is_rebuild = any(one.name in _REBUILDS for one in build.packages)
    used = cache(partial(_used_rpms, build))

    def places(package: Package) -> list[Place]:
        kojis = {koji_hub.fedora_koji(): ("Fedora's Koji", True)}
        if re.search(r"[.+_]el\d", package.release):
            kojis.setdefault(koji_hub.stream_koji(), ("CentOS Stream's Koji", not is_rebuild))
        if build.service == "koji":
            firsts = [ran_as.koji] if isinstance(ran_as, KojiTask) else _likely_kojis(repos)
            kojis = {first: (f"the Koji at {first.web}", True) for first in firsts} | kojis
        return [
            Place(name, partial(_urls, koji, used, signed=signed), own, "early" if signed else "late")
            for signed in (True, False)
            for koji, (name, own) in kojis.items()
        ]

    return places


def _likely_kojis(repos: Mapping[str, str]) -> list[Koji]:
    """A log names its Koji only in the address of its repo, which may be one that only the builders reach."""
    roots = (found["files"] for url in repos.values() if (found := re.fullmatch(REPO_URL, url)))
    return [*filter(None, map(koji_hub.koji_with_files_at, roots)), koji_hub.own_koji()]


def _used_rpms(build: Build, hub: Koji) -> dict[str, HubRpm]:
    """Drafts and external RPMs can share a name, and only the buildroot's record says which was used."""
    rows = []
    with contextlib.suppress(koji_hub.HubFault, http.NotFound):
        if (name := re.fullmatch(ROOT_NAME, build.task.koji_root or "")) and (
            root := _buildroot_named(hub, name)
        ):
            rows = hub.installed(root.id)
    return {row.package.nvra: HubRpm(row.rpm_id, row.build_id) for row in rows if row.rpm_id}


def _urls(
    hub: Koji, used: Callable[[Koji], dict[str, HubRpm]], package: Package, *, signed: bool
) -> Iterator[str]:
    """The path has the source's name, version and release, which only the hub knows."""
    rpm = used(hub).get(package.nvra) or hub.rpm(package.nvra)
    build = hub.build(rpm.build_id) if rpm and rpm.build_id else None
    if rpm is None or build is None:
        return
    file = (package.arch or "", f"{package.nvra}.rpm")
    if not signed:
        yield hub.build_file(build, *file)
        return
    keys = hub.signing_keys(rpm, build)
    for key in keys[:MOST_KEYS]:
        yield hub.build_file(build, "data", "signed", key, *file)
    service.check_limit(keys, MOST_KEYS, "signing keys")
