"""COPR, whose copr-rpmbuild prints its task and then runs mock."""

from collections.abc import Iterable

from buildaudit.knowledge.builders.builder import Builder, Cue, SideLog
from buildaudit.knowledge.builders.copr_endings import BACKEND_RECORD, backend_ending, import_ending
from buildaudit.knowledge.builders.literals import number_of, text_of, texts_of
from buildaudit.model.build import Build
from buildaudit.model.task import Repo, Task

_CUES = (
    Cue("job", ("You can reproduce this build on your computer",)),
    Cue(
        "task-url",
        ("--task-url ",),
        r"--task-url (?P<url>\S{1,300}+)",
        "--task-url https://copr.example/backend/get-build-task/7-epel-9-x86_64",
    ),
    Cue(
        "version",
        ("Logging PID: ",),
        example="Version: 1.8\nPID: 10641\nLogging PID: 10643",
        before=r"Version: (?P<version>\S{1,30})\s++PID: \d++\s++",
    ),
    Cue("task", ("Task:",), r"Task:\s++(?=\{(?s:.{0,600}?)'build_id')", "Task:\n{'build_id': 7}"),
    Cue("results", ("Running RPMResults tool", "Running SRPMResults tool")),
    Cue("results", ("Output: ['",), r"Output: \['[^\]\s]{1,300}\.src\.rpm'", "Output: ['a-1-1.src.rpm']"),
    Cue("job-end", ("Copr build error:", "!! Copr timeout", 'File "/usr/bin/copr-rpmbuild", line')),
    Cue(
        "lookaside",
        ("/repo/pkgs/",),
        r"(?!\S{0,20}%\()(?P<path>\S{1,600}+)",
        "curl --show-error https://git.example/repo/pkgs/o/p/a/a.tar/md5/0f/a.tar",
        before=r" (?P<host>https?://[\w.:-]++)",
    ),
)


def _read_task(task: dict[object, object], root: str | None) -> Build:
    network, repos = task.get("enable_net"), task.get("repos")
    owner, project = text_of(task.get("project_owner")), text_of(task.get("project_name"))
    asked = Task(
        build_id=text_of(task.get("build_id")),
        owner=owner,
        project=project,
        bootstrap_image=text_of(task.get("bootstrap_image")),
        repos=tuple(_repos(repos)) if isinstance(repos, list) else (),
        additional_packages=texts_of(task.get("buildroot_pkgs")),
        git_repo=text_of(task.get("git_repo")),
        git_commit=text_of(task.get("git_hash")),
        network=network if isinstance(network, bool) else None,
        with_options=texts_of(task.get("with_opts")),
        without_options=texts_of(task.get("without_opts")),
        macros={"copr_username": owner, "copr_projectname": project} if owner and project else {},
        timeout_seconds=number_of(task.get("timeout")),
    )
    # A source build has no chroot, whichever root it runs in.
    chroot = text_of(task.get("chroot", root))
    name, version = text_of(task.get("package_name")), text_of(task.get("package_version"))
    return Build(name=name, version=version, chroot=chroot, task=asked)


def _repos(repos: list[object]) -> Iterable[Repo]:
    for repo in repos:
        if isinstance(repo, dict) and (name := text_of(repo.get("id"))):
            yield Repo(
                id=name,
                baseurl=text_of(repo.get("baseurl") or repo.get("url")),
                priority=number_of(repo.get("priority")),
                module_hotfixes=bool(repo.get("module_hotfixes")),
                gpgcheck=False,
            )


def _implied_macros(task: Task) -> dict[str, str]:
    if not ((task.build_id or "").isdigit() and task.owner):
        return {}
    macros = {"buildtag": f".copr{task.build_id}"}
    if (task.url or "").startswith("https://copr.fedorainfracloud.org/"):
        macros["vendor"] = f"Fedora Copr - {'group' if task.owner.startswith('@') else 'user'} {task.owner}"
    return macros


COPR = Builder(
    "COPR",
    _CUES,
    tool="copr-rpmbuild",
    logs=("builder-live.log",),
    side_logs=(SideLog("backend.log", backend_ending, BACKEND_RECORD), SideLog("import.log", import_ending)),
    repeats_errors=True,
    stamps=("buildtag", "vendor", r"copr_\w+"),
    read_task=_read_task,
    implied_macros=_implied_macros,
)
