"""One pass over a transcript, which leaves the few events that all else is worked out from."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import get_args

from msgspec.structs import replace

from buildaudit.errors import BuildauditError
from buildaudit.knowledge.builders import builder_of
from buildaudit.knowledge.builders.builder import Cue, JobKind, Kind
from buildaudit.knowledge.sections import BUILD_SCRIPTS
from buildaudit.log.commands import classify
from buildaudit.log.markers import Markers
from buildaudit.log.rules import RULES
from buildaudit.log.tables import HEADINGS, SUMMARY, Table, first_row, read_table
from buildaudit.log.transcript import Transcript, decoded, pattern
from buildaudit.model.record import Record

COMMON_STATES = ("run", "shell")
"""mock's states whose lines any program might print."""
JOB_KINDS: tuple[Kind, ...] = get_args(JobKind)
MAX_EVENTS = 300_000
_CMAKE_INSTALL = "-- Installing: "
"""A marker without a rule, which keeps thousands of these lines from being tried as tables."""
_compiled = cache(pattern)


class Event(Record):
    kind: Kind
    start: int
    end: int
    fields: dict[str, str] = {}
    table: Table | None = None
    repeats: int = 1

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")


def of_kind(events: Iterable[Event], *kinds: Kind) -> list[Event]:
    return [event for event in events if event.kind in kinds]


def has_any_event(transcript: Transcript) -> bool:
    """Also one that `scan` drops for telling nothing by itself."""
    return next(_found(transcript), None) is not None


def scan(transcript: Transcript) -> list[Event]:
    events: list[Event] = []
    for event in _with_exits(_without_echoes(_found(transcript))):
        last = events[-1] if events else None
        if last and (last.kind, last.fields) == (event.kind, event.fields) and event.kind not in _POINTERS:
            events[-1] = replace(last, repeats=last.repeats + 1)
            continue
        events.append(event)
        if len(events) > MAX_EVENTS:
            raise BuildauditError(
                f"{transcript.name} has more than {MAX_EVENTS:,} steps, which no single build has",
                "Cut it down to the build that you want.",
            )
    return events


_POINTERS = {"table", "dependencies"}
"""Events whose content is not in their fields, so that two in a row can differ."""


@cache
def _index() -> tuple[Markers, dict[str, list[Cue]]]:
    rules: dict[str, list[Cue]] = {marker: [] for marker in (*HEADINGS, SUMMARY, _CMAKE_INSTALL)}
    for rule in RULES:
        for marker in rule.markers:
            rules.setdefault(marker, []).append(rule)
    return Markers(list(rules)), rules


def _found(log: Transcript) -> Iterator[Event]:
    markers, rules = _index()
    tables_from = 0
    # A log whose head is cut off can begin in the middle of a table.
    row = first_row(log, 0, 400)
    if (
        row is not None
        and not any(heading.encode() in log[:row] for heading in HEADINGS)
        and (table := read_table(log, 0)).announced
    ):
        yield Event("table", 0, row, table=table)
        tables_from = table.end
    for marker, start in markers.find(log):
        if start >= tables_from and (marker in HEADINGS or marker == SUMMARY):
            table = read_table(log, start)
            tables_from = table.end
            if table.rows or table.announced:
                yield Event("table", start, table.end, table=table)
        for rule in rules[marker]:
            if event := match_rule(rule, log, start, start + len(marker)):
                yield event
                break


def match_rule(rule: Cue, log: Transcript, start: int, end: int) -> Event | None:
    fields = {"builder": rule.builder}
    if rule.pattern:
        found = log.match(_compiled(rule.pattern), start)
        if not found:
            return None
        fields, end = fields | _fields(found), max(end, found.end())
    if rule.before:
        found = log.search(_compiled(rf"(?:{rule.before})\Z"), max(0, start - rule.reach), start)
        if not found:
            return None
        fields |= _fields(found)
        start = found.start()
    if rule.kind == "command":
        kind, fields = classify(fields["argv"])
        return Event(kind, start, end, fields)
    return Event(rule.kind, start, end, fields)


def _fields(found: re.Match[bytes]) -> dict[str, str]:
    return {name: decoded(value) for name, value in found.groupdict().items() if value}


def _with_exits(events: Iterable[Event]) -> Iterator[Event]:
    """Says in each exit what it is the exit `of`, and drops the commands that do not matter."""
    running: Event | None = None
    seen_command = False
    for event in events:
        if event.kind == "exit":
            if running and running.kind != "command":
                yield replace(event, fields=running.fields | event.fields | {"of": running.kind})
            running, seen_command = None, True
            continue
        if event.kind in ("command", "installer", "rpmbuild", "query", "unpack"):
            running, seen_command = event, True
        elif not seen_command:
            running = _lost_command(event) or running
        if event.kind != "command":
            yield event


def _lost_command(event: Event) -> Event | None:
    """The command that must have printed `event`, in a log that begins after it."""
    if event.kind in ("table", "complete", "install-failed"):
        return replace(event, kind="installer", fields={})
    if event.kind == "wrote" and event["path"].endswith("src.rpm"):
        return replace(event, kind="rpmbuild", fields={"mode": "s"})
    if event.kind in ("section", "wrote", "rpm-failed"):
        return replace(event, kind="rpmbuild", fields={"mode": "b"})
    return None


def _without_echoes(events: Iterable[Event]) -> Iterator[Event]:
    """Drops what a builder repeats after its error, and what a package's scripts print like mock or dnf."""
    echo = in_script = False
    for event in events:
        if event.kind in ("job", "task"):
            echo = False
        if event.kind == "section":
            in_script = event["name"] in BUILD_SCRIPTS and event["name"] != "%generate_buildrequires"
        elif event.kind in _AFTER_SCRIPTS and event["name"] not in COMMON_STATES:
            in_script = False
        if not echo and not (in_script and event.kind not in _IN_SCRIPTS):
            yield event
        echo = echo or (event.kind == "job-end" and builder_of(event["builder"]).repeats_errors)


_IN_SCRIPTS = {"section", "target", "epoch", "dependencies"}
_AFTER_SCRIPTS = {
    *("job", "task", "job-end", "mock", "session", "round-end", "state"),
    *("mock-failed", "exit", "files", "checked", "wrote", "rpm-failed"),
}
