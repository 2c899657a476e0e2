"""A service can end a build behind the builder's back. What it says outranks the builder's log."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from buildaudit.disk.spool import Data
from buildaudit.inputs.unread import LogReader
from buildaudit.knowledge.builders import BUILDERS, builder_of
from buildaudit.knowledge.builders.builder import Ending, SideLog
from buildaudit.knowledge.sections import AFTER_BUILD
from buildaudit.log.parse import plain_name
from buildaudit.log.transcript import decoded
from buildaudit.model.build import Build, Note, Service
from buildaudit.model.evidence import Evidence, line_at
from buildaudit.model.failure import Failure
from buildaudit.model.record import Record

SOURCE_BUILD_NOTE = "source-build"
NO_LOGS = Note("no-logs", "The builder's logs are not there. This is what the service itself recorded.")


class Report(Record):
    """That a service failed or canceled a build."""

    service: Service | None
    ending: Ending
    evidence: tuple[Evidence, ...] = ()


def report_among(files: Sequence[Path], notes: list[Note]) -> Report | None:
    """`notes` is told of the side logs that cannot be read."""
    reader, reports = LogReader(), []
    for service, side in _side_logs():
        if log := reader.best_of(path for path in files if plain_name(path.name) == side.name):
            reports.append(_report(service, side, *log))
    notes += reader.notes
    return next(filter(None, reports), None)


def report_in(name: str, data: Data) -> Report | None:
    """Only a file that begins as a side log is one, since a build's output may quote such lines."""
    for service, side in _side_logs():
        if side.head and re.match(side.head.encode(), data):
            return _report(service, side, name, data)
    return None


def _side_logs() -> list[tuple[Service, SideLog]]:
    return [(name, side) for name, builder in BUILDERS.items() for side in builder.side_logs if side.ending]


def _report(service: Service, side: SideLog, name: str, data: Data) -> Report | None:
    text = decoded(data[:])
    if not (side.ending and (ending := side.ending(text))):
        return None
    return Report(service, ending, tuple(line_at(name, text, at) for at in ending.places))


def with_report(build: Build, report: Report | None) -> Build:
    if report is None or build.attempt != build.attempts or _has(build, "canceled"):
        return build
    build = replace(build, service=build.service or report.service)
    logged, ending = build.failure, report.ending
    # Where the service stops a build, the log has only the errors of being killed.
    has_cause = logged is not None and logged.certainty == "sure"
    if ending.canceled:
        build = build if has_cause else replace(build, outcome="incomplete", failure=None)
        return noted(build, "canceled", "The build was canceled.")
    failure = _failure(build, report)
    if build.outcome == "success":
        build = noted(build, "service-disagrees", f"The logs end in success, but {failure.summary}.")
    elif logged is None:
        build = from_service(build, report.service)
    elif not report.evidence:
        return build
    elif has_cause and (ending.kind != "timeout" or logged.kind == "timeout"):
        return noted(build, "service-reason", f"Besides the failure in the logs, {failure.summary}.")
    return replace(build, outcome="failure", failure=failure)


def _failure(build: Build, report: Report) -> Failure:
    from buildaudit.knowledge.failures import shortened, signature

    builder, ending = builder_of(report.service), report.ending
    summary = f"{builder.label} reports a failure" + (f": {ending.reason}" if ending.reason else "")
    kind, phase = ending.kind, None
    if kind == "source" or (build.outcome == "success" and _has(build, SOURCE_BUILD_NOTE)):
        kind, phase = "source", "srpm"
    elif build.outcome == "success":
        phase = AFTER_BUILD
    elif kind == "timeout":
        phase = next((one.name for one in reversed(build.phases) if one.name.startswith("%")), None)
    if not report.evidence:
        # A service's own record says that mock failed, and seldom why.
        missing = ending.refers_to if NO_LOGS in build.notes else None
        essence = ending.reason or summary
        return Failure(kind, phase, summary, signature=essence, missing_log=missing, certainty="unknown")
    # Lists of hosts or files differ from build to build.
    essence = signature(kind, re.sub(r"\{'[^{}]*\}|\['[^\[\]]*\]", "…", ending.reason or ""))
    return Failure(kind, phase, shortened(summary), report.evidence, essence, certainty=ending.certainty)


def from_service(build: Build, service: Service | None) -> Build:
    message = (
        f"No log of the builder says how the build ended, so the outcome is {builder_of(service).label}'s."
    )
    return noted(build, "outcome-from-service", message)


def noted(build: Build, code: str, message: str) -> Build:
    """The note replaces the guess at why the log has no ending."""
    others = (note for note in build.notes if note.code != "no-ending")
    return replace(build, notes=(*others, Note(code, message)))


def _has(build: Build, code: str) -> bool:
    return any(note.code == code for note in build.notes)
