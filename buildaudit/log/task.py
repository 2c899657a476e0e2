"""What a run was asked to build, where, and with which settings."""

import re
import shlex

from msgspec.structs import asdict, replace

from buildaudit.knowledge.arches import ARCH
from buildaudit.knowledge.builders import BUILDERS, builder_of
from buildaudit.knowledge.builders.literals import literal, number_of
from buildaudit.log.commands import values_of
from buildaudit.log.events import JOB_KINDS, Event, of_kind
from buildaudit.log.modules import modules_in_events, modules_in_task
from buildaudit.log.runs import Run, Stream
from buildaudit.log.transcript import decoded, pattern
from buildaudit.model.build import SETTINGS_UNREAD, Build, Note, Service
from buildaudit.model.limits import LIMITS
from buildaudit.model.task import Repo, Task

_TASK_LINE = r"""(?m)^[ \t]*+(?:u?['"]|[{}\[\]()]).*+\n?"""
_TASK_TOKEN = r"""'(?>[^'\\]|\\.)*+'?|"(?>[^"\\]|\\.)*+"?|[{}]"""
_TASK_UNREAD = Note(
    SETTINGS_UNREAD, "COPR's task in the log is cut off or mangled, so options such as --with may be missing."
)


def request_of(run: Run, events: list[Event]) -> Build:
    """The service, chroot and task. Where these name the package, its version includes the release."""
    console = run.get("console")
    config, root, named_by = _config(events)
    speakers = {event["builder"] for event in of_kind(events, *JOB_KINDS)}
    service: Service = next((name for name in BUILDERS if name in speakers), named_by)
    if set(run) == {"bare"}:
        service = "rpmbuild" if of_kind(events, "section", "wrote", "rpm-failed", "files") else "dnf"
    printed = _printed_task(console) if console else {}
    asked = builder_of(service).read_task(printed or {}, config)
    own = Task(mock_config=config, koji_root=root, cut=("copr-task",) if printed is None else ())
    own = replace(own, modules=modules_in_task(printed or {}) or modules_in_events(events))
    task = merged(own, asked.task, _from_arguments(console) if console else Task(), _from_events(events))
    is_unread = printed == {} and console and of_kind(console.events, "task")
    return replace(asked, service=service, task=task, notes=(_TASK_UNREAD,) if is_unread else ())


def merged(*tasks: Task) -> Task:
    """Each field from the first task that has it."""
    known = (
        {name: value for name, value in asdict(task).items() if value not in (None, (), {})}
        for task in reversed(tasks)
    )
    whole = Task(**{name: value for fields in known for name, value in fields.items()})
    return replace(whole, cut=tuple(dict.fromkeys(cut for task in tasks for cut in task.cut)))


def _printed_task(console: Stream) -> dict[object, object] | None:
    """None where it is over the limit, and empty where it cannot be read."""
    log = console.span.transcript
    for event in of_kind(console.events, "task")[:1]:
        end = event.end + LIMITS["copr-task"]
        # In a journal, other programs' lines can stand between the task's own.
        text = b"".join(found[0] for found in pattern(_TASK_LINE).finditer(log[event.end : end]))
        depth = 0
        for token in pattern(_TASK_TOKEN).finditer(text):
            depth += {b"{": 1, b"}": -1}.get(token[0], 0)
            if depth == 0:
                task = literal(decoded(text[: token.end()]))
                return task if isinstance(task, dict) else {}
        if end < log.size:
            return None
    return {}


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
    definitions = (definition.split(maxsplit=1) for definition in values_of(words, "-D", "--define"))
    urls = values_of(words, "-a", "--addrepo")
    return Task(
        repos=tuple(Repo(id=re.sub(r"\W+", "_", url.partition("//")[2]), baseurl=url) for url in urls),
        additional_packages=values_of(words, "--additional-package"),
        network=True if "--enable-network" in words else None,
        with_options=values_of(words, "--with"),
        without_options=values_of(words, "--without"),
        macros={pair[0].removeprefix("%"): pair[1] for pair in definitions if len(pair) == 2},
    )


def _from_events(events: list[Event]) -> Task:
    fields = {event.kind: event.fields for event in events}
    offline = fields.get("enter", {}).get("offline")
    target = fields.get("project")
    return Task(
        project=f"{target['project']}/{target['repo']}" if target else None,
        url=fields.get("task-url", {}).get("url"),
        bootstrap_image=fields.get("image", {}).get("image"),
        lookaside_urls=tuple(dict.fromkeys(e["host"] + e["path"] for e in of_kind(events, "lookaside"))),
        network=offline == "False" if offline else None,
        source_date_epoch=number_of(fields.get("epoch", {}).get("seconds")),
    )


def _config(events: list[Event]) -> tuple[str | None, str | None, Service]:
    """The name of mock's root without what makes it unique, the whole name if a service gave it, and who."""
    names = [event["config"] for event in of_kind(events, "round")]
    paths = [event["path"] or event["root"] for event in of_kind(events, "root", "enter", "installer")]
    names = names or [found[1] for path in paths if (found := re.search(r"([^/]+)/+root/*$", path[-300:]))]
    if not names:
        return None, None, "mock"
    name = re.sub(r"-bootstrap(?=-|$)", "", names[-1])
    if chroot := re.match(rf".+?-{ARCH}(?=$|-)", name):
        return chroot[0], None, "mock"
    for service, builder in BUILDERS.items():
        if builder.root_name and (found := re.fullmatch(builder.root_name, name)):
            return found["tag"], name, service
    return re.sub(r"-\d{9,}\.\d+$", "", name), None, "mock"
