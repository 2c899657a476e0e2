"""Of all that looks like an error, picks what made the build fail."""

from collections.abc import Sequence

from buildaudit.log.failure.scan import Hit

_CAUSES = ("fatal", "likely", "vague", "detail")
EXHAUSTION = ("disk-full", "out-of-memory")
_SAME_BREATH = 1500
"""Bytes between errors that belong together."""
_REACH = 16_000
"""Bytes that parallel jobs may print between an error and the stop that it causes."""


def choose_causes(hits: Sequence[Hit], end: int | None) -> list[Hit]:
    """The cause, then what supports it. `end` is where the output stops, if a cause must be near that."""
    causes = _of_failed_step([hit for hit in hits if not hit.is_warning], end)
    unreached = _unreached_host(hits, causes[0] if causes else None, end)
    return [unreached, *(hit for hit in causes if hit is not unreached)] if unreached else causes


def _unreached_host(hits: Sequence[Hit], cause: Hit | None, end: int | None) -> Hit | None:
    """Installers warn that their index does not answer, and then say that it lacks the package."""
    at = cause.start if cause else end
    if at is None or (cause and not cause.rule.fetches and cause.rule.role != "vague"):
        return None
    reach = _REACH if cause and cause.rule.fetches else _SAME_BREATH
    for hit in reversed([hit for hit in hits if 0 <= at - hit.end < reach]):
        if hit.rule.role == "recovery":
            break
        if hit.rule.kind == "network":
            return hit
    return None


def _of_failed_step(hits: Sequence[Hit], end: int | None) -> list[Hit]:
    failed_step = next((index for index, hit in enumerate(hits) if hit.rule.role == "start"), None)
    if failed_step is None:
        return _first_failure(hits, end)
    # What came before is from steps that ended well, unless the step wrote straight to the terminal.
    earlier = [hit for hit in hits[:failed_step] if hit.rule.role in ("fatal", "recovery")]
    return _first_failure(hits[failed_step + 1 :], None) or _first_failure(earlier, None)


def _first_failure(hits: Sequence[Hit], end: int | None) -> list[Hit]:
    causes: list[Hit] = []
    for hit in hits:
        if hit.rule.role == "recovery":
            causes.clear()
        elif hit.rule.role in _CAUSES:
            causes.append(hit)
        elif hit.rule.role in ("stop", "start") and (best := _best(_explaining(hit, causes), hit.start)):
            later = [other for other in hits if other.start > hit.start and other.rule.role == "fatal"]
            # A vague complaint before the first stop says less than a real error after it.
            return later if later and best[0].rule.role == "vague" else best + later
    return _best(causes, end)


def _explaining(stop: Hit, causes: list[Hit]) -> list[Hit]:
    """make's `Error 127` means a command that was not found, whatever else its recipes survived."""
    if stop.text.endswith("Error 127") and causes and "command" in causes[-1].groups:
        return [hit for hit in causes if "command" in hit.groups]
    return causes


def _best(causes: Sequence[Hit], end: int | None) -> list[Hit]:
    fatal = [hit for hit in causes if hit.rule.role == "fatal"]
    # A compiler that is killed leaves half a file, of which the assembler can complain first.
    exhausted = [hit for hit in fatal if hit.rule.kind in EXHAUSTION and _together(hit, fatal[0])]
    fatal = exhausted[:1] + [hit for hit in fatal if hit not in exhausted[:1]]
    others = [hit for hit in causes if hit.rule.role != "fatal"]
    if fatal:
        survived = end is not None and end - fatal[-1].end > 2 * _REACH
        if not (survived and others and end is not None and end - others[-1].end < _SAME_BREATH):
            near = [hit for hit in others if hit.rule.role != "vague" and _together(hit, fatal[0])]
            return [*fatal[:2], *near, *fatal[2:]]
    if not others or (end is not None and end - others[-1].end > _REACH):
        return []
    last = [others[-1]]
    for hit in reversed(others[:-1]):
        if not _together(hit, last[-1]):
            break
        last.append(hit)
    last.reverse()
    specific = [hit for hit in last if hit.rule.role != "vague"]
    best = last[0]
    if specific:
        # The final exception of a chain often wraps the one that names the cause.
        final = next((hit for hit in reversed(specific) if hit.rule.kind == "network"), specific[-1])
        best = next(hit for hit in specific if hit.rule is final.rule)
    return [best, *(hit for hit in specific or last if hit is not best)]


def _together(one: Hit, other: Hit) -> bool:
    return max(one.start, other.start) - min(one.end, other.end) < _SAME_BREATH


def is_sure(causes: Sequence[Hit], hits: Sequence[Hit], end: int) -> bool:
    """Whether the error is one that nothing survives, or the build stopped right after it."""
    cause = next((hit for hit in causes[1:2] if hit.rule.fetches and causes[0].is_warning), causes[0])
    return cause.rule.role == "fatal" or (not cause.is_warning and _is_last_word(cause, _stops(hits), end))


def without_test_noise(hits: Sequence[Hit], end: int) -> list[Hit]:
    """Tests that pass or skip provoke errors of every sort, even a full disk."""
    stops = _stops(hits)
    return [
        hit
        for hit in hits
        if hit.rule.role not in _CAUSES
        or (hit.rule.kind in ("compile", "link") and stops)
        or _is_last_word(hit, stops, end)
    ]


def _stops(hits: Sequence[Hit]) -> list[int]:
    return [hit.start for hit in hits if hit.rule.role == "stop"]


def _is_last_word(hit: Hit, stops: Sequence[int], end: int) -> bool:
    return next((stop for stop in stops if stop > hit.start), end) - hit.end < _SAME_BREATH


def choose_test_reason(hits: Sequence[Hit], first_test: Hit) -> Hit | None:
    """Passing tests print errors too, so only a failure report, or what follows a failing test, counts."""
    name = first_test.groups.get("test")
    reports = [hit for hit in hits if hit.rule.role == "test" and hit.groups.get("test") == name]
    # Perl names the test that it could not compile.
    uncompiled = f"at {name} line".encode()
    for hit in hits:
        if "perl" in hit.groups and uncompiled in hit.transcript[hit.end : hit.end + _SAME_BREATH]:
            return hit
    details = [hit for hit in hits if hit.rule.role == "detail"]
    if details or "why" in first_test.groups:
        # pytest's summary names the last exception of a chain, cut to the terminal's width.
        verdicts = (hit.groups["why"] for hit in (reports if name else hits) if "why" in hit.groups)
        verdict = next(verdicts, "").removesuffix("...")
        return min(details, key=lambda hit: not hit.groups["what"].startswith(verdict), default=None)
    return next(
        (
            hit
            for hit in hits
            if hit.rule.role in ("fatal", "likely")
            and not hit.is_warning
            and any(0 <= hit.start - report.end < _SAME_BREATH for report in reports[:3])
        ),
        None,
    )
