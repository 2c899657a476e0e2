"""dnf's tables in a language other than English, which are read by their structure alone."""

from collections.abc import Iterator
from itertools import takewhile

from msgspec.structs import replace

from buildaudit.log.events import Event
from buildaudit.log.tables import Row, Table, first_row, read_table
from buildaudit.log.transcript import Span, Transcript, pattern
from buildaudit.model.build import Note

_REACH = 1 << 14
# After an empty line come the summary's heading, dnf4's rule, and a line for each action.
_SUMMARY = r" *+\n *+\n[^\d\n]++\n(?>=++\n)?+[^\d\n]++(\d{1,6})[^\d\n]*+\n"
_ONE_COUNT = rf"{_SUMMARY} *+\n"


def with_translated_tables(span: Span, events: list[Event]) -> list[Event]:
    """A table without a known heading has no marker, so it is sought where an installation has begun."""
    result = list(_tables_in(span, None, events, 0))
    for index, event in enumerate(events):
        if event.table and (row := _first_row_of_a_mixed_table(span.transcript, event, event.table)):
            result += _translated(
                span,
                row,
                events,
                index + 1,
                installs=any(map(_precedes_a_table, events[max(0, index - 20) : index])),
            )
            continue
        result.append(event)
        if _precedes_a_table(event):
            result += _tables_in(span, event, events, index + 1)
    return result


def translation_note(place: str, table: Table) -> Note:
    message = f"The table at {place} has no heading in English, so its packages are left out."
    if table.rows:
        message = "dnf's tables are not in English, so weak dependencies are not told from the others."
    return Note("table-translated", f"{message} Run dnf with LC_ALL=C.UTF-8.")


def _precedes_a_table(event: Event) -> bool:
    return (
        event.kind in ("installer", "builddep", "manager", "present")
        or (event["edge"] == "Start" and ("install" in event["name"] or "setup" in event["name"]))
        or (event.kind == "wrote" and event["path"].endswith("src.rpm"))
    )


def _first_row_of_a_mixed_table(log: Transcript, event: Event, table: Table) -> int | None:
    """A catalogue can lack some headings. The summary is then there, but was not understood."""
    is_mixed = table.announced is None and log.match(pattern(_SUMMARY), table.end, table.end + 1000)
    return first_row(log, event.start, table.end) if is_mixed else None


def _end_before(span: Span, events: list[Event], later: int) -> int:
    return events[later].start if later < len(events) else span.end


def _tables_in(span: Span, opening: Event | None, events: list[Event], later: int) -> Iterator[Event]:
    """Between `opening` and the event at the index `later`."""
    log, start = span.transcript, opening.end if opening else span.start
    row = first_row(log, start, min(_end_before(span, events, later), start + _REACH))
    if row is not None and log.has_lines and not (later < len(events) and events[later].kind == "table"):
        # Nothing but the command before it says that a table installs, and does not remove.
        yield from _translated(span, row, events, later, installs=opening is not None)


def _translated(span: Span, row: int, events: list[Event], later: int, *, installs: bool) -> Iterator[Event]:
    log, end = span.transcript, _end_before(span, events, later)
    table = read_table(log, row, end)
    rows = _rows_by_structure(log, row, table) if installs else ()
    yield Event("table", row, table.end, table=replace(table, rows=rows, announced=None, is_translated=True))
    if _was_carried_out(iter(events[later : later + 20])):
        yield Event("complete", end, end)


def _rows_by_structure(log: Transcript, start: int, table: Table) -> tuple[Row, ...]:
    """Empty unless the summary has one count for all the rows, which shows that all are installed."""
    summary = log.match(pattern(_ONE_COUNT), table.end, table.end + 1000)
    if not summary or int(summary[1]) != len(table.rows):
        return ()
    # What was asked for comes first. Which of the later parts has the weak dependencies does not show.
    heading = log.search(pattern(r"\n\S"), start, table.end)
    asked = len(read_table(log, start, heading.start()).rows) if heading else len(table.rows)
    return tuple(
        replace(row, package=replace(row.package, direct=number < asked))
        for number, row in enumerate(table.rows)
    )


def _was_carried_out(later: Iterator[Event]) -> bool:
    """dnf's closing word is translated too, so only the build's next step shows it."""
    return any(
        event.kind in ("target", "section")
        or (event["edge"] == "Start" and event["name"].startswith(("build", "rpmbuild")))
        for event in takewhile(lambda event: event.kind not in ("round-end", "job-end", "exit"), later)
    )
