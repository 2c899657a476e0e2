"""When two failures are the same. `diff`, `reproduce`, `bisect` and `survey` all ask here."""

import re
from collections.abc import Callable
from enum import IntEnum

from msgspec.structs import replace

from buildaudit.model.failure import Failure, FailureKind

MAX_SUMMARY = 300
BUILD_FOLDER = re.compile(
    r"(?<![\w./])/[^\s'\"]*?/(?:BUILD/[^/\s]+-build/BUILDROOT(?=/)|BUILDROOT/[^/\s]+(?=/)|SOURCES/"
    r"|BUILD/(?:[^/\s]+-build/)?[^/\s]+/)"
)
_VARYING = (
    (re.compile(r"[‘’`\"“”]"), "'"),
    (re.compile(r"; did you mean .*| in [\d.]+s\b"), ""),
    (re.compile(r"/tmp/[^\s'/]+"), "/tmp/*"),
    (re.compile(r"\b0x[0-9a-f]+|\b[0-9a-f]{12,}\b|(?<=line )\d+|(?<=:)\d+\b|\b\d{5,}\b"), "N"),
)

Clean = Callable[[str], str]


class Likeness(IntEnum):
    OTHER_SECTION = 0
    OTHER_KIND = 1
    SAME_KIND = 2
    """Another error, or another set of failed tests, missing files or unmet dependencies."""
    SAME_ERROR = 3
    """At another place, as when parallel jobs end in another order."""
    SAME = 4


def likeness(one: Failure, other: Failure, clean: tuple[Clean, Clean] = (str, str)) -> Likeness:
    """`clean` takes out of each side's words what is known to differ, such as the package's version."""
    pair = (one, other)

    def agree(words: Callable[[Failure], str]) -> bool:
        shorter, longer = sorted((clean[side](words(pair[side])) for side in (0, 1)), key=len)
        # In a log without line breaks, where a message ends is a guess.
        is_flat = any(piece.line is None for piece in (*one.evidence, *other.evidence))
        return longer.startswith(shorter) if is_flat else longer == shorter

    # Where time runs out depends on the machine, and tools differ in when they miss a dependency.
    has_sections = all((each.phase or "").startswith("%") for each in pair)
    if has_sections and one.phase != other.phase and one.kind not in ("timeout", "dependency"):
        return Likeness.OTHER_SECTION
    if one.kind != other.kind:
        return Likeness.OTHER_KIND
    if one.kind == "timeout":
        return Likeness.SAME
    has_one_error = agree(lambda each: each.signature or each.summary)
    ours, theirs = ([*map(clean[side], pair[side].listed)] for side in (0, 1))
    if (ours or theirs) and not all("lists" in each.cut for each in pair):
        if one.kind != "test":
            return Likeness.SAME if {*ours} == {*theirs} else Likeness.SAME_KIND
        has_same_tests = {*ours} == {*theirs} or _steady_tests(one) == _steady_tests(other)
        # The signature has the reason of only the first test that failed.
        if ours[:1] == theirs[:1]:
            has_same_reason = has_one_error
        else:
            has_same_reason = not (_contradicts(one, other) or _contradicts(other, one))
        return Likeness.SAME if has_same_tests and has_same_reason else Likeness.SAME_KIND
    if not has_one_error:
        return Likeness.SAME_KIND
    return Likeness.SAME if agree(wording) else Likeness.SAME_ERROR


def _steady_tests(failure: Failure) -> tuple[list[str], set[str]]:
    """A name may hold a line number or a temporary path. Without those, only the reports tell tests apart."""
    return sorted(map(_steady, failure.tests)), {_steady(piece.text) for piece in failure.evidence}


def _contradicts(one: Failure, other: Failure) -> bool:
    """Whether `other` reports the first test of `one` without the reason that `one` reports with it."""
    reason = one.signature.partition(": ")[2]
    ours, theirs = (
        [
            reason in _steady(piece.text)
            for piece in each.evidence
            for name in one.tests[:1]
            if name in piece.text
        ]
        for each in (one, other)
    )
    return any(ours) and bool(theirs) and not any(theirs)


def is_unseen(failure: Failure) -> bool:
    """Whether the log with its cause is not at hand, so that it may be the same as any other."""
    return failure.certainty == "unknown" and bool(failure.missing_log or not failure.evidence)


def cause_of(failure: Failure) -> tuple[str, ...]:
    """Equal for the failures of any packages that one fix may mend. Tests that give no reason go by name."""
    is_by_name = failure.tests and failure.signature == signature(failure.kind, failure.tests[0])
    return (failure.kind, *sorted(map(_steady, failure.tests))) if is_by_name else (failure.signature,)


def wording(failure: Failure) -> str:
    """The summary, alike for a sure and a probable diagnosis."""
    return signature(failure.kind, hedged(failure).summary)


def hedged(failure: Failure) -> Failure:
    if failure.certainty != "sure":
        return failure
    return replace(failure, summary=f"Probably: {failure.summary}", certainty="probable")


def shortened(summary: str) -> str:
    summary = BUILD_FOLDER.sub("", summary)
    return summary if len(summary) <= MAX_SUMMARY else summary[: MAX_SUMMARY - 1] + "…"


def signature(kind: FailureKind, essence: str) -> str:
    essence = BUILD_FOLDER.sub("", essence) if kind == "dependency" else _steady(essence)
    return f"{kind}: {essence[:MAX_SUMMARY]}"


def _steady(text: str) -> str:
    text = BUILD_FOLDER.sub("", text)
    for varying, replacement in _VARYING:
        text = varying.sub(replacement, text)
    return text
