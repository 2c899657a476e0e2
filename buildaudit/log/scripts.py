"""How one of rpm's scripts ended, in any of rpm's languages."""

import re
from collections.abc import Sequence

from buildaudit.knowledge.failure_rules import ERROR_WORD
from buildaudit.knowledge.nevra import NVRA
from buildaudit.log.events import of_kind
from buildaudit.log.runs import Stream
from buildaudit.log.transcript import Span, pattern

LAST_WORDS = 4000
_PACKING = 2_000_000
"""Bytes at the end of a script's stretch in which a translated `Processing files` is looked for."""


def packing_start(script: Span, limit: int) -> int | None:
    log = script.transcript
    at = log.find(b"Processing files: ", script.start, limit + 100)
    if at >= 0:
        return at
    if script.name not in ("%install", "%check") or log.match(pattern("Executing"), script.start):
        return None
    processing = pattern(rf"\n[^\s:/+][^\n:/]{{5,80}}?(?:: |：){NVRA}(?!\S)")
    found = log.search(processing, max(script.start, script.end - _PACKING), script.end)
    return found.start() if found else None


def script_end(script: Span, limit: int) -> int | None:
    """None unless it ended well."""
    packing = packing_start(script, limit)
    ended = script.transcript.rfind(b"+ exit 0", script.start, limit if packing is None else packing)
    if ended >= 0:
        return ended
    # Errors on one stream can overtake that line on the other.
    return None if packing is None else max(script.start, packing - LAST_WORDS)


def rpms_error() -> re.Pattern[bytes]:
    return pattern(rf"(?<![^\s>:`])(?<!: ){ERROR_WORD}")


def is_standard_output(stream: Stream, scripts: Sequence[Span]) -> bool:
    """The shell's trace, which begins each script, goes to standard error, and so do rpm's errors."""
    log = stream.span
    text, trace = log.transcript, pattern(r"(?<!\S)\+ [\w/'%.]")
    begun = of_kind(stream.events, "section")
    # A paste lacks the trace because it was left out, and it shows by lacking the first script too.
    is_whole = len(begun) > 1 or of_kind(stream.events, "target") or not _repeats_an_error(stream)
    if not (begun and is_whole) or any(
        text.search(trace, one.start, min(one.end, one.start + 300)) for one in scripts
    ):
        return False
    for event in of_kind(stream.events, "rpm-failed"):
        # Under its heading, rpm repeats the error with no word before it.
        if text.search(rpms_error(), text.line_start(event.start, max(0, event.start - 100)), event.end):
            return False
    return not text.search(rpms_error(), packing_start(scripts[-1], log.end) or log.end, log.end)


def _repeats_an_error(stream: Stream) -> bool:
    return any(event["section"] for event in of_kind(stream.events, "rpm-failed"))
