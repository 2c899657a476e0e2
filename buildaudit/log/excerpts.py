"""Tells when a log is only a piece of a build's output, and has that piece explained by itself."""

from msgspec.structs import replace

from buildaudit.knowledge.sections import PACKING_STEPS
from buildaudit.log.events import Event, of_kind
from buildaudit.log.phases import sections_of
from buildaudit.log.runs import Run
from buildaudit.log.scripts import script_end
from buildaudit.log.transcript import Span
from buildaudit.model.build import Build, Note

EXCERPT = "excerpt"
ONLY_A_PIECE = "This is only an excerpt of a build's output, so the first error may be missing."
_LONGEST_EXCERPT = 1 << 18


def unexplained_piece(run: Run, build: Build) -> Span | None:
    """The end of a log that has no beginning, if its few events do not tell what went wrong."""
    stream = next(iter(run.values()))
    scripts = [script for script in sections_of(stream) if script.name not in PACKING_STEPS]
    if len(run) > 1 or build.outcome == "success" or _has_beginning(stream.events):
        return None
    if build.failure:
        return None if scripts or build.failure.certainty == "sure" else stream.span
    if not scripts:
        return stream.span
    # What a script that ended well has printed was harmless.
    ended = script_end(scripts[-1], stream.span.end)
    return replace(scripts[-1], end=stream.span.end) if ended is None else replace(stream.span, start=ended)


def begins_rpmbuild(event: Event) -> bool:
    return event.kind in ("target", "epoch") or event["name"] in ("%mkbuilddir", "%prep")


def _has_beginning(events: list[Event]) -> bool:
    scripts = [event["name"] for event in of_kind(events, "section")]
    opens = "%prep" in scripts[:-1] or (scripts and of_kind(events, "target", "epoch"))
    return bool(opens or of_kind(events, "job", "task", "mock", "session"))


def as_excerpt(build: Build, piece: Span) -> Build:
    if piece.transcript.size > _LONGEST_EXCERPT:
        return build
    from buildaudit.log.failure.excerpt import explain_excerpt

    failure = explain_excerpt(piece)
    if failure is None or (build.failure and failure.certainty != "sure"):
        return build
    note = Note("head-missing" if build.failure else EXCERPT, ONLY_A_PIECE)
    others = (other for other in build.notes if other.code not in ("no-ending", "head-missing"))
    return replace(build, outcome="failure", failure=failure, notes=(note, *others))
