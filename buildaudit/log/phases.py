"""mock's nested states and rpm's sections, with the durations that the log gives."""

from datetime import datetime

from msgspec.structs import replace

from buildaudit.log.events import Event, of_kind
from buildaudit.log.runs import Run, Stream, split
from buildaudit.log.transcript import Span
from buildaudit.model.build import Phase

_ENDS_SECTION = {"section", "files", "exit", "state", "round-end", "job-end", "rpmbuild"}


def rpmbuild_stream(run: Run) -> Stream | None:
    """The log that holds most of rpmbuild's output. COPR's and a verbose mock's have it twice."""
    streams = (run[role] for role in ("console", "build", "bare", "root") if role in run)
    return max(streams, key=lambda stream: len(of_kind(stream.events, "section", "wrote")), default=None)


def sections_of(stream: Stream) -> list[Span]:
    sections: list[Span] = []
    opened: Event | None = None
    for event in stream.events:
        if opened and (event.kind in _ENDS_SECTION or event.kind in ("wrote", "checked")):
            sections.append(Span(stream.span.transcript, opened.start, event.start, opened["name"]))
            opened = None
        if event.kind == "section":
            opened = event
        elif event["section"] and not opened and not sections:
            # The log's head is cut off, and only the failure says which section this was.
            opened = Event("section", stream.span.start, stream.span.start, {"name": event["section"]})
    if opened:
        sections.append(Span(stream.span.transcript, opened.start, stream.span.end, opened["name"]))
    return sections


def phases_of(run: Run, sections: list[Span]) -> tuple[Phase, ...]:
    stream = run.get("state") or run.get("console")
    phases = _states(stream.events) if stream else []
    place, depth = len(phases), 0
    for index, phase in enumerate(phases):
        if phase.name.startswith("rpmbuild ") and phase.name.endswith(".rpm"):
            depth = phase.depth + 1
            place = index + 1
        elif index == place and phase.depth >= depth > 0:
            place += 1
    return (*phases[:place], *(_section(span, depth) for span in sections), *phases[place:])


def seconds_of(run: Run) -> float | None:
    """How long the whole run took."""
    if console := run.get("console"):
        ends = [event for event in of_kind(console.events, "round-end") if event["minutes"]]
        if ends and len(ends) == len(of_kind(console.events, "round")):
            return float(sum(map(_round_seconds, ends)))
        for event in of_kind(console.events, "job-end")[-1:]:
            if (stamped := console.span.transcript.seconds_at(event.start)) is not None:
                return stamped
    state = run.get("state")
    # Between two calls of mock, the user may have gone to lunch.
    calls = split(state.events, lambda event: event.kind == "session") if state else ()
    times = ([time for event in call if (time := _time(event))] for call in calls)
    spent = [
        seconds for call in times if len(call) > 1 and (seconds := _between(call[0], call[-1])) is not None
    ]
    return round(sum(spent), 3) if spent else None


def _section(span: Span, depth: int) -> Phase:
    start, end = map(span.transcript.seconds_at, (span.start, span.end))
    if start is None or end is None:
        return Phase(span.name or "", depth)
    return Phase(span.name or "", depth, end - start if span.end < span.transcript.size else None, start)


def _states(events: list[Event]) -> list[Phase]:
    phases: list[Phase] = []
    opened: dict[str, tuple[int, datetime | None]] = {}
    origin: datetime | None = None

    def close(name: str) -> tuple[int, datetime | None] | None:
        """A failure leaves the states inside unfinished."""
        while name in opened:
            inner, begun = opened.popitem()
            if inner == name:
                return begun
        return None

    for event in of_kind(events, "state", "round", "round-end"):
        name, time = _name(event), _time(event)
        origin = origin or time
        if event["edge"] == "State Changed" and opened:
            # Until 2012 states did not nest, and each ended where the next began.
            index, started = opened.popitem()[1]
            phases[index] = replace(phases[index], seconds=_between(started, time))
        if event.kind == "round" or event["edge"] in ("Start", "State Changed"):
            close(name)
            if name in ("clean chroot", "chroot init", "chroot init (bootstrap)"):
                close(next((state for state in opened if state.startswith(("build", "chroot"))), ""))
            opened[name] = (len(phases), time)
            phases.append(Phase(name, len(opened) - 1, start_seconds=_between(origin, time)))
        elif begun := close(name):
            index, started = begun
            seconds = float(_round_seconds(event)) if event["minutes"] else _between(started, time)
            phases[index] = replace(phases[index], seconds=seconds)
    return phases


def _name(event: Event) -> str:
    if event.kind == "state":
        return f"{event['name']} (bootstrap)" if event["bootstrap"] else event["name"]
    return "SRPM to RPMs" if event["item"].endswith(".rpm") else "spec to SRPM"


def _round_seconds(event: Event) -> int:
    return int(event["minutes"]) * 60 + int(event["seconds"])


def _time(event: Event) -> datetime | None:
    try:
        return datetime.fromisoformat(event["time"])
    except ValueError:
        return None


def _between(start: datetime | None, end: datetime | None) -> float | None:
    """The times are local, so a change of the clock can make them run backwards."""
    return (end - start).total_seconds() if start and end and end >= start else None
