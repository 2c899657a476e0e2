"""Divides logs into runs. mock appends to its files, so a result folder can hold a day's attempts.

A run is one try at a build, with the steps that prepared it: making the root, and making the SRPM.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Literal

from msgspec.structs import replace

from buildaudit.log.events import JOB_KINDS, Event, of_kind
from buildaudit.log.transcript import Span, Transcript
from buildaudit.model.record import Record

Role = Literal["console", "root", "build", "state", "bare"]
"""Which of mock's outputs a log is. `console` covers the services' too; `bare` is rpmbuild or dnf alone."""


class Stream(Record):
    """A stretch of one log, with its events."""

    role: Role
    span: Span
    events: list[Event]

    def part(self, events: list[Event], start: int, end: int) -> "Stream":
        return Stream(self.role, Span(self.span.transcript, start, end), events)


Run = dict[Role, Stream]


def streams_of(transcript: Transcript, events: list[Event]) -> list[Stream]:
    """One stream, or several where mock's files were joined into one. Roles go by content, not by name."""
    pieces = list(split(events, lambda event: event.kind in ("session", "mock", "job")))
    roles = [_role(piece) for piece in pieces]
    known: Role = next(
        (role for role in reversed(roles) if role), "build" if of_kind(events, "session") else "bare"
    )
    # A piece that shows no role has that of the next.
    filled = [known := role or known for role in reversed(roles)][::-1]
    groups = [
        (role, [event for _, piece in group for event in piece])
        for role, group in groupby(zip(filled, pieces, strict=True), key=lambda pair: pair[0])
    ]
    if len(groups) > len(set(filled)):
        groups = [(_role(events) or "bare", events)]
    parts = _parts(Stream("bare", Span(transcript, 0, transcript.size), events), [own for _, own in groups])
    return [replace(part, role=role) for part, (role, _) in zip(parts, groups, strict=True)]


def runs_of(streams: Sequence[Stream]) -> list[Run]:
    """Oldest first. Files can have been started at different times, so they are paired from the end."""
    series = [_mock_runs([stream for stream in streams if stream.role in ("root", "build", "state")])]
    for stream in streams:
        if stream.role in ("console", "bare"):
            parts = _parts(stream, _own_runs(stream))
            parts[1:] = [part for part in parts[1:] if not any(map(_only_repacks, part.events))]
            series.append([{stream.role: part} for part in parts])
    runs: list[Run] = [{} for _ in range(max(map(len, series)))]
    for one in series:
        for run, addition in zip(reversed(runs), reversed(one), strict=False):
            run.update(addition)
    return runs


def begins_build(event: Event) -> bool:
    """Whether the event belongs to building binary RPMs, rather than to preparing for it."""
    return (
        (event.kind == "installer" and event["stage"] != "base")
        or (event.kind == "rpmbuild" and event["mode"] != "s")
        or (event.kind == "state" and event["name"].endswith(".rpm"))
        or (event.kind in ("round", "round-end") and event["item"].endswith(".rpm"))
        or event.kind == "section"
    )


def _settles(event: Event) -> bool:
    """After this, the next start of mock is another run."""
    failed = event.kind == "exit" and event["of"] in ("installer", "rpmbuild") and event["code"] != "0"
    return failed or begins_build(event) or event.kind == "mock-failed" or event["result"] == "Exception"


def _only_repacks(event: Event) -> bool:
    return bool(event["repacks"]) and event["result"] == "finished"


def _role(events: list[Event]) -> Role | None:
    if any(event.kind == "state" and event["time"] for event in events):
        return "state"
    if of_kind(events, "state", "mock", "round", "round-end", *JOB_KINDS):
        return "console"
    if of_kind(events, "root", "installer", "query", "unpack", "copied") or any(
        e["of"] == "installer" for e in events
    ):
        return "root"
    return "build" if of_kind(events, "rpmbuild", "exit", "enter", "mock-failed") else None


def split(events: list[Event], opens: Callable[[Event], bool]) -> Iterator[list[Event]]:
    piece: list[Event] = []
    for event in events:
        if opens(event) and piece:
            yield piece
            piece = []
        piece.append(event)
    if piece:
        yield piece


def _parts(stream: Stream, pieces: Iterable[list[Event]]) -> list[Stream]:
    pieces = list(pieces)
    starts = [stream.span.start, *(piece[0].start for piece in pieces[1:]), stream.span.end]
    return [stream.part(piece, starts[index], starts[index + 1]) for index, piece in enumerate(pieces)]


def _own_runs(stream: Stream) -> Iterator[list[Event]]:
    if headers := of_kind(stream.events, "job") or of_kind(stream.events, "task"):
        first = headers[0]
        # What precedes the first header is a note, unless it is the end of an earlier build.
        before = (event for event in stream.events if event.start < first.start)
        ended = bool(of_kind(before, "task", "results", "job-end"))
        return split(stream.events, lambda event: event.kind == first.kind and (ended or event is not first))
    settled = False

    def opens(event: Event) -> bool:
        nonlocal settled
        if stream.role == "console":
            opening = settled and event.kind in ("mock", "round")
            settles = _settles(event)
        else:
            restarts = event.kind == "section" and event["name"] in ("%mkbuilddir", "%prep")
            opening = settled and (restarts or event.kind in ("target", "epoch"))
            settles = event.kind == "rpm-failed" or (event.kind == "wrote" and "src.rpm" not in event["path"])
        settled = settles or (settled and not opening)
        return opening

    return split(stream.events, opens)


def _mock_runs(streams: list[Stream]) -> list[Run]:
    """mock writes its version to all three files at once, so counting those lines pairs their sessions."""
    rounds: dict[tuple[int, int], list[Stream]] = defaultdict(list)
    for stream in streams:
        for key, part in _rounds(stream):
            rounds[key].append(part)
    groups: list[list[Stream]] = []
    settled, made_srpm = True, False
    for key in sorted(rounds):
        if settled or (made_srpm and _makes_srpm(rounds[key])):
            groups.append([])
            made_srpm = False
        made_srpm = made_srpm or _makes_srpm(rounds[key])
        groups[-1] += rounds[key]
        settled = any(_settles(event) for part in rounds[key] for event in part.events)
    if len(groups) > 1 and _is_aftermath(groups[-1]):
        groups.pop()
    return [_joined(group) for group in groups]


def _rounds(stream: Stream) -> Iterator[tuple[tuple[int, int], Stream]]:
    """Each session, numbered from the end, and within it each SRPM that was built."""
    built = False

    def opens(event: Event) -> bool:
        nonlocal built
        again = (
            event.kind in ("root", "unpack")
            or (event.kind == "rpmbuild" and event["mode"] == "s" and stream.role == "build")
            or (event.kind == "state" and (event["edge"], event["name"]) == ("Start", "chroot init"))
        )
        opening = event.kind == "session" or (built and again)
        built = (built and not opening) or begins_build(event)
        return opening

    session = -sum(event.repeats for event in stream.events if event.kind == "session")
    within = 0
    for part in _parts(stream, split(stream.events, opens)):
        first = part.events[0]
        if first.kind == "session":
            session, within = session + first.repeats, 0
        yield (session, within), part
        within += 1


def _makes_srpm(parts: list[Stream]) -> bool:
    return any(event["name"] == "buildsrpm" for part in parts for event in part.events)


def _is_aftermath(parts: list[Stream]) -> bool:
    """`mock --shell` and its like, run after a build, are no attempt of their own."""
    states = {event["name"] for part in parts for event in part.events if event.kind == "state"}
    events = [event for part in parts for event in part.events]
    builds = _makes_srpm(parts) or of_kind(events, "rpmbuild") or any(map(begins_build, events))
    return bool(states & {"shell", "chroot", "run"}) and not builds


def _joined(parts: list[Stream]) -> Run:
    run: Run = {}
    for role in dict.fromkeys(part.role for part in parts):
        own = [part for part in parts if part.role == role]
        events = [event for part in own for event in part.events]
        run[role] = own[0].part(events, own[0].span.start, own[-1].span.end)
    return run
