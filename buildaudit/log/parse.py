"""From the logs of one build to a `Build`."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from buildaudit.errors import BuildauditError
from buildaudit.knowledge.builders import LOG_NAMES
from buildaudit.log.activity.read import read_activity
from buildaudit.log.buildroot import InstalledSet
from buildaudit.log.built import built_by
from buildaudit.log.events import Event, has_any_event, of_kind, scan
from buildaudit.log.excerpts import ONLY_A_PIECE, as_excerpt, begins_rpmbuild, unexplained_piece
from buildaudit.log.identity import arch_of, name_version_release, tools_of
from buildaudit.log.inventory import Inventory, read_inventory
from buildaudit.log.nested import without_nested_builds
from buildaudit.log.outcome import outcome_of
from buildaudit.log.packages import package_sets
from buildaudit.log.phases import phases_of, rpmbuild_stream, seconds_of, sections_of
from buildaudit.log.refusal import proves_build_log, refusal, says_nothing
from buildaudit.log.runs import Role, Run, Stream, begins_build, runs_of, streams_of
from buildaudit.log.scripts import is_standard_output
from buildaudit.log.task import merged, request_of
from buildaudit.log.transcript import Span, Transcript
from buildaudit.model.build import Build, Note, Outcome, Service, cut_note, unread_note
from buildaudit.model.task import Task

_NO_STDERR = Note(
    "stdout-only", "Only stdout was saved. Errors and commands go to stderr: add 2>&1 to save that too."
)


def parse_logs(
    transcripts: Sequence[Transcript],
    attempt: int | None = None,
    task: Task | None = None,
    *,
    named: bool = False,
) -> Build:
    """A log whose name is not in `LOG_NAMES` is read only for what those lack.

    `task` is what is known besides the logs, such as from a mock config. A file that the user `named` may
    be a mere excerpt; one that was only found may not.
    """
    streams, inventories, strays = _sorted_out(transcripts)
    known = merged(task or Task(), *(inventory.task for inventory in inventories))
    first = transcripts[0]
    may_be_pasted = len(transcripts) == 1 and (named or plain_name(first.name) == "build.log")
    if not streams and not inventories:
        whole = Span(first, 0, first.size)
        build = as_excerpt(Build(task=known), whole) if may_be_pasted and attempt in (None, 1) else None
        if build and build.failure:
            return _with_losses_noted(build, [])
        raise refusal(first)
    runs = runs_of(streams)
    count = len(runs) or 1
    if attempt is not None and not 1 <= attempt <= count:
        held = f"runs 1 to {count}" if count > 1 else "one run"
        raise BuildauditError(
            f"there is no run {attempt}: the logs hold {held}", "Leave --attempt out for the last."
        )
    unread = [unread_note(refusal(stray).message, stray.name) for stray in strays if not says_nothing(stray)]
    if not runs:
        return _with_losses_noted(_from_inventories(inventories, known), unread)
    attempt = attempt or count
    run = _without_stray_console(runs[attempt - 1])
    names = {plain_name(transcript.name) for transcript in transcripts}
    names |= {f"{stream.role}.log" for stream in streams}
    build = _from_run(run, attempt, count, inventories if attempt == count else [], known, names)
    if may_be_pasted and (piece := unexplained_piece(run, build)):
        build = as_excerpt(build, piece)
    return _with_losses_noted(build, unread)


def _with_losses_noted(build: Build, unread: list[Note]) -> Build:
    """They come first, since a short report shows only the first notes."""
    return replace(build, notes=(*unread, *map(cut_note, build.cut), *build.notes))


def plain_name(name: str) -> str:
    """Without what compression adds, and the `.txt` that browsers and bug trackers do."""
    stem, _, suffix = name.rpartition(".")
    name = stem if suffix in ("gz", "xz", "bz2", "zst") else name
    return name.removesuffix(".txt") if name.endswith(".log.txt") else name


def _sorted_out(transcripts: Sequence[Transcript]) -> tuple[list[Stream], list[Inventory], list[Transcript]]:
    """The last are those that have the name of a log, and are none."""
    streams: dict[Role, Stream] = {}
    inventories, strays = [], []
    for transcript in sorted(transcripts, key=_rank):
        if inventory := read_inventory(transcript):
            inventories.append(inventory)
            continue
        events = list(without_nested_builds(scan(transcript)))
        if not any(map(proves_build_log, events)):
            if plain_name(transcript.name) in LOG_NAMES and not has_any_event(transcript):
                strays.append(transcript)
            continue
        for stream in streams_of(transcript, events):
            rival = streams.setdefault(stream.role, stream).span.transcript
            if rival is not transcript and not any(plain_name(one.name) in LOG_NAMES for one in transcripts):
                raise BuildauditError(
                    f"{rival.name} and {transcript.name} are logs of different builds",
                    "Name one of them, or read them all with `buildaudit survey`.",
                )
    bare = streams.get("bare")
    if bare and len(streams) > 1 and plain_name(bare.span.transcript.name) not in LOG_NAMES:
        del streams["bare"]
    return list(streams.values()), inventories, strays


def _without_stray_console(run: Run) -> Run:
    """Output that a user once saved into a result folder can be of another run than mock's own files."""
    console = run.get("console")
    if console is None or plain_name(console.span.transcript.name) in LOG_NAMES:
        return run
    files: Run = {role: stream for role, stream in run.items() if role != "console"}
    return run if outcome_of(files) in ("incomplete", outcome_of(run)) else files


def _rank(transcript: Transcript) -> tuple[int, str]:
    name = plain_name(transcript.name)
    return LOG_NAMES.index(name) if name in LOG_NAMES else len(LOG_NAMES), name


def _from_inventories(inventories: list[Inventory], task: Task) -> Build:
    root = InstalledSet()
    for inventory in inventories:
        root.settle(inventory.packages, None)
    return Build(
        arch=inventories[-1].arch or arch_of((), None, root.packages),
        service="mock",
        notes=(
            Note("list-only", f"{inventories[-1].file} lists a buildroot, and says nothing of the build."),
        ),
        task=task,
        packages=root.packages,
        packages_complete=inventories[-1].whole,
    )


def _from_run(
    run: Run, attempt: int, attempts: int, inventories: list[Inventory], task: Task, names: Collection[str]
) -> Build:
    events = [event for stream in run.values() for event in stream.events]
    logs = [stream.span for stream in run.values()]
    output = rpmbuild_stream(run)
    sections = sections_of(output) if output else []
    built = built_by(output) if output else ()
    outcome = outcome_of(run)
    build = package_sets(run, request_of(run, events), outcome, inventories)
    name, version, release = name_version_release(events, build, built)
    requested = [package.name for package in build.packages if package.direct and package.stage != "base"]
    requested += build.already_installed
    notes = _ending_notes(run, events, outcome, build.service, first=attempt == 1)
    stdout_only = outcome != "success" and set(run) == {"bare"} and is_standard_output(run["bare"], sections)
    if outcome == "failure":
        from buildaudit.log.failure.diagnose import diagnose

        present = {package.name for package in build.packages} | ({name} if name else set())
        failure = diagnose(logs, sections, names, present=present, stdout_only=stdout_only)
        build = replace(build, failure=failure)
        if _begins_in_the_failure(events) or (set(run) == {"bare"} and not any(map(begins_rpmbuild, events))):
            notes = [Note("head-missing", ONLY_A_PIECE)]
    notes = [_NO_STDERR] * stdout_only + notes
    if attempts > 1:
        message = f"The logs hold {attempts} runs, and this is run {attempt}. Choose another with --attempt."
        notes.insert(0, Note("several-runs", message))
    build = replace(
        build,
        name=name,
        version=version,
        release=release,
        arch=arch_of(events, build.chroot, (*build.packages, *(rpm for rpm in built if rpm.arch != "src"))),
        outcome=outcome,
        seconds=seconds_of(run) if outcome != "incomplete" else None,
        attempt=attempt,
        attempts=attempts,
        notes=(*notes, *build.notes),
        task=merged(build.task, task),
        tools=tools_of(events, build.package_manager, build.packages),
        phases=phases_of(run, sections),
        built=built,
        activity=read_activity(logs, sections, requested),
    )
    return _with_record(build, logs)


def _with_record(build: Build, logs: Sequence[Span]) -> Build:
    if not any(log.transcript.recorder_lines for log in logs):
        return build
    from buildaudit.log.recording import read_recording

    record = read_recording(logs, build)
    if record and record.problem:
        note = Note("nothing-recorded", f"Nothing was recorded: {record.problem}.")
        build = replace(build, notes=(*build.notes, note))
    return replace(build, record=record)


def _begins_in_the_failure(events: list[Event]) -> bool:
    first = events[0]
    return (first.kind == "mock-failed" or any(event["section"] for event in events[:2])) and not of_kind(
        events, "section", "session"
    )


def _ending_notes(
    run: Run, events: list[Event], outcome: Outcome, service: Service | None, *, first: bool
) -> list[Note]:
    notes = []
    begun = of_kind(events, "job", "task", "mock", "session")
    if first and not begun and service not in ("rpmbuild", "dnf"):
        notes.append(Note("head-missing", "The beginning of the log is missing."))
    whole = not notes and not of_kind(events, "copied", "files")
    if outcome == "success" and whole and not any(map(begins_build, events)):
        notes.append(Note("srpm-only", "This run made only the SRPM, and so installed no BuildRequires."))
    if outcome != "incomplete":
        return notes
    if service == "dnf":
        message = "This is the package manager's output alone, so it does not say how a build ended."
    elif set(run) == {"root"} or set(run) == {"state"}:
        message = "The log does not say how the build ended. build.log, which was not given, may."
    elif set(run) == {"build"} and events[-1].kind == "exit":
        message = "The log ends between two calls of rpmbuild. root.log, which was not given, may say why."
    else:
        message = "The log has no ending: it was cut off, or the build was stopped or is still running."
    return [*notes, Note("no-ending", message)]
