"""What a run was asked to build, where, and with which settings."""

import re
import shlex
from collections.abc import Iterable

from msgspec.structs import asdict, replace

from buildaudit.knowledge.arches import ARCH
from buildaudit.log.events import Event, of_kind
from buildaudit.log.literals import literal, number_of, text_of, texts_of
from buildaudit.log.runs import Run, Stream
from buildaudit.log.transcript import decoded, pattern
from buildaudit.model.build import Service
from buildaudit.model.limits import LIMITS
from buildaudit.model.record import Record
from buildaudit.model.task import Repo, Task

_KOJI_ROOT = r"(.+)-\d{2,}-\d+"
"""The build tag, the buildroot's id and the repo's id."""


class Request(Record):
    task: Task
    service: Service
    chroot: str | None
    name: str | None
    version: str | None
    """With the release."""


def request_of(run: Run) -> Request:
    events = [event for stream in run.values() for event in stream.events]
    console = run.get("console")
    copr = _copr_task(console) if console else {}
    config, koji = _config(events)
    asked = Task(cut=("copr-task",)) if copr is None else _from_copr(copr)
    task = merged(asked, _from_arguments(console) if console else Task(), _from_events(events))
    copr = copr or {}
    service: Service = "koji" if koji else "mock"
    if of_kind(events, "copr", "copr-task", "copr-done", "copr-failed"):
        service = "copr"
    elif of_kind(events, "obs", "obs-end", "obs-package"):
        service = "obs"
    elif set(run) == {"bare"}:
        service = "rpmbuild" if of_kind(events, "section", "wrote", "rpm-failed", "files") else "dnf"
    return Request(
        replace(task, mock_config=config, koji_root=koji),
        service,
        text_of(copr["chroot"]) if "chroot" in copr else config,
        text_of(copr.get("package_name")),
        text_of(copr.get("package_version")),
    )


def merged(*tasks: Task) -> Task:
    """Each field from the first task that has it."""
    known = (
        {name: value for name, value in asdict(task).items() if value not in (None, (), {})}
        for task in reversed(tasks)
    )
    whole = Task(**{name: value for fields in known for name, value in fields.items()})
    return replace(whole, cut=tuple(dict.fromkeys(cut for task in tasks for cut in task.cut)))


def _copr_task(console: Stream) -> dict[object, object] | None:
    """None where it is over the limit."""
    log = console.span.transcript
    for event in of_kind(console.events, "copr-task")[:1]:
        depth, end = 0, event.end + LIMITS["copr-task"]
        tokens = pattern(r"""'(?>[^'\\]|\\.)*+'?|"(?>[^"\\]|\\.)*+"?|[{}]""")
        for token in log.finditer(tokens, event.end, end):
            depth += {b"{": 1, b"}": -1}.get(token[0], 0)
            if depth == 0:
                task = literal(decoded(log[event.end : token.end()]))
                return task if isinstance(task, dict) else {}
        if end < log.size:
            return None
    return {}


def _from_copr(task: dict[object, object]) -> Task:
    network, repos = task.get("enable_net"), task.get("repos")
    owner, project = text_of(task.get("project_owner")), text_of(task.get("project_name"))
    return Task(
        build_id=text_of(task.get("build_id")),
        owner=owner,
        project=project,
        bootstrap_image=text_of(task.get("bootstrap_image")),
        repos=tuple(_copr_repos(repos)) if isinstance(repos, list) else (),
        additional_packages=texts_of(task.get("buildroot_pkgs")),
        git_repo=text_of(task.get("git_repo")),
        git_commit=text_of(task.get("git_hash")),
        network=network if isinstance(network, bool) else None,
        with_options=texts_of(task.get("with_opts")),
        without_options=texts_of(task.get("without_opts")),
        macros={"copr_username": owner, "copr_projectname": project} if owner and project else {},
        timeout_seconds=number_of(task.get("timeout")),
    )


def _copr_repos(repos: list[object]) -> Iterable[Repo]:
    for repo in repos:
        if isinstance(repo, dict) and (name := text_of(repo.get("id"))):
            yield Repo(
                id=name,
                baseurl=text_of(repo.get("baseurl") or repo.get("url")),
                priority=number_of(repo.get("priority")),
                module_hotfixes=bool(repo.get("module_hotfixes")),
                gpgcheck=False,
            )


def _from_arguments(console: Stream) -> Task:
    """mock's command line, which it prints as it starts."""
    starts = of_kind(console.events, "mock")
    arguments = pattern(r" \(.{0,200}?\), args: (.*?)(?=\n| Start[:(]| INFO: |\Z)")
    found = console.span.transcript.match(arguments, starts[-1].end) if starts else None
    if found and found.end(1) - found.start(1) > LIMITS["mock-arguments"]:
        return Task(cut=("mock-arguments",))
    try:
        words = shlex.split(decoded(found[1])) if found else []
    except ValueError:
        return Task()

    def values(*options: str) -> tuple[str, ...]:
        given = []
        for word, following in zip(words, [*words[1:], ""], strict=False):
            option, equals, value = word.partition("=")
            if option in options:
                given.append(value if equals else following)
        return tuple(filter(None, given))

    definitions = (definition.split(maxsplit=1) for definition in values("-D", "--define"))
    urls = values("-a", "--addrepo")
    return Task(
        repos=tuple(Repo(id=re.sub(r"\W+", "_", url.partition("//")[2]), baseurl=url) for url in urls),
        additional_packages=values("--additional-package"),
        network=True if "--enable-network" in words else None,
        with_options=values("--with"),
        without_options=values("--without"),
        macros={pair[0].removeprefix("%"): pair[1] for pair in definitions if len(pair) == 2},
    )


def _from_events(events: list[Event]) -> Task:
    last = {event.kind: event for event in events}
    fields = {kind: event.fields for kind, event in last.items()}
    offline = fields.get("enter", {}).get("offline")
    target = fields.get("obs-target")
    return Task(
        project=f"{target['project']}/{target['repo']}" if target else None,
        url=fields.get("copr-url", {}).get("url"),
        bootstrap_image=fields.get("image", {}).get("image"),
        lookaside_urls=tuple(dict.fromkeys(e["host"] + e["path"] for e in of_kind(events, "lookaside"))),
        network=offline == "False" if offline else None,
        source_date_epoch=number_of(fields.get("epoch", {}).get("seconds")),
    )


def _config(events: list[Event]) -> tuple[str | None, str | None]:
    """The name of mock's root without what makes it unique, and the whole name if Koji made it."""
    names = [event["config"] for event in of_kind(events, "round")]
    paths = [event["path"] or event["root"] for event in of_kind(events, "root", "enter", "installer")]
    names = names or [found[1] for path in paths if (found := re.search(r"([^/]+)/+root/*$", path[-300:]))]
    if not names:
        return None, None
    name = re.sub(r"-bootstrap(?=-|$)", "", names[-1])
    if chroot := re.match(rf".+?-{ARCH}(?=$|-)", name):
        return chroot[0], None
    if koji := re.fullmatch(_KOJI_ROOT, name):
        return koji[1], name
    return re.sub(r"-\d{9,}\.\d+$", "", name), None
