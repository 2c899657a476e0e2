"""Turns the chosen lines into a `Failure`: its words, particulars, evidence and signature."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from msgspec.structs import replace

from buildaudit.knowledge.failure_rules import TRANSLATED
from buildaudit.knowledge.failures import BUILD_FOLDER, shortened, signature
from buildaudit.log.failure.choose import EXHAUSTION
from buildaudit.log.failure.involved import involved
from buildaudit.log.failure.scan import Hit
from buildaudit.log.failure.suggest import suggestions
from buildaudit.log.transcript import Transcript, decoded, pattern
from buildaudit.model.evidence import MAX_TEXT, Evidence
from buildaudit.model.failure import Failure, FailureKind
from buildaudit.model.limits import LIMITS, Cut

MAX_EVIDENCE = 5
_CONTEXT = 3
_NOTES = 10
"""Lines after a compiler's error in which its notes are kept."""

_PREFIX = re.compile(r"^(?:error: |- |\S*rpm-tmp\.\w+: (?:line )?\d+: )")
_OF_A_DIAGNOSTIC = re.compile(r"\s|\d+ \||\S+: note: |In file included from ")
_LISTED_FILE = pattern(r"\s+(?:- )?(/\S+)")
_UNMET = pattern(r"\n[ \t]+(?:el paquet )?(\(.*\)|[!-~]+(?: [<>=]{1,2} [!-~]+)?).*\S-\S+-\S.*")
_PATCH_NAME = pattern(r"(?:SOURCES/|Patch #\d+ \()([^\s)']+)|(?<![^\s/])([^\s/'(]+\.(?:patch|diff))\b")


def describe(causes: Sequence[Hit], kind: FailureKind, phase: str | None, cut: set[Cut]) -> Failure:
    cause = causes[0]
    alike = [hit for hit in causes if hit.rule.kind == cause.rule.kind]
    summary = _words(cause)
    dependencies = _values((hit for hit in alike if hit.rule.role == cause.rule.role), "dependency", cut)
    files = (
        _listed(_below(cause, _LISTED_FILE), cut)
        if kind == "files-unpackaged"
        else _values(alike, "file", cut)
    )
    patches: tuple[str, ...] = ()
    essence = cause.groups.get("what", summary)
    if kind == "patch":
        patches = _values(alike, "patch", cut) or _patch_before(cause)
        where = f" to {files[0]}" if files else ""
        reason = f": {summary}" if cause.rule.says else ""
        summary = essence = f"{patches[0] if patches else 'A patch'} does not apply{where}{reason}"
    elif kind == "files-unpackaged" and files:
        essence = files[0]
        summary += f": {_and_more(files, cut)}"
    elif "dependency" in cause.groups:
        if cause.rule.topic is TRANSLATED:
            dependencies = _listed(_below(cause, _UNMET), cut) or dependencies
        essence = dependencies[0]
        summary += f"; also unmet: {_and_more(dependencies[1:], cut)}" if dependencies[1:] else ""
    elif kind == "files-missing" and files[1:]:
        summary += f"; also missing: {_and_more(files[1:], cut)}"
    return Failure(
        kind=kind,
        phase=phase,
        summary=shortened(summary),
        evidence=evidence_for(causes),
        signature=signature(kind, essence),
        dependencies=dependencies,
        patches=patches,
        files=files,
        involved=involved(cause),
        suggested_requirements=() if kind == "network" else _listed(_suggested(causes), cut),
    )


def describe_tests(tests: Sequence[Hit], reason: Hit | None, phase: str | None, cut: set[Cut]) -> Failure:
    names = _values(tests, "test", cut) or _values(tests, "heading", cut)
    tests = [hit for hit in tests if "test" in hit.groups] or tests
    why = _words(reason) if reason else tests[0].groups.get("why")
    exhausted = reason is not None and reason.rule.kind in EXHAUSTION
    kind = reason.rule.kind if exhausted and reason and reason.rule.kind else "test"
    # An exception's message can be shared between packages; a failed comparison says nothing alone.
    telling = why is not None and re.search(r"(?<!Assertion)(?:Error|Exception): |not found|network", why)
    return Failure(
        kind=kind,
        phase=phase,
        summary=shortened(f"Failing: {_and_more(names, cut)}" + (f": {why}" if why else "")),
        evidence=evidence_for([reason, *tests] if reason else tests),
        signature=signature(kind, why if why and (telling or exhausted) else names[0]),
        tests=names,
        involved=involved(reason) if reason else (),
        suggested_requirements=_listed(_suggested([reason] if reason else []), cut),
    )


def evidence_for(hits: Iterable[Hit]) -> tuple[Evidence, ...]:
    return distinct_evidence(piece for hit in hits for piece in _lines_of(hit))


def distinct_evidence(pieces: Iterable[Evidence]) -> tuple[Evidence, ...]:
    kept: dict[str, Evidence] = {}
    for piece in pieces:
        kept.setdefault(piece.text, piece)
        if len(kept) == MAX_EVIDENCE:
            break
    return tuple(kept.values())


def line_at(transcript: Transcript, start: int, end: int | None = None) -> Evidence:
    return transcript.evidence(start, end, context=_CONTEXT)


def _lines_of(hit: Hit) -> Iterator[Evidence]:
    if hit.transcript.has_lines:
        for offset in hit.lines:
            # A long line is shown from its beginning, if the message is then still in it.
            floor = max(0, hit.end - MAX_TEXT)
            start = hit.transcript.line_start(offset, floor)
            at = start if start > floor else offset
            piece = line_at(hit.transcript, at)
            yield _with_notes(piece, hit.transcript, at) if "place" in hit.groups else piece
    else:
        # A short match is a phrase from the middle of its line.
        start = hit.transcript.find(b" ", max(0, hit.start - 60), hit.start) + 1
        yield line_at(hit.transcript, start if start and len(hit.text) < 60 else hit.start, hit.end)


def _with_notes(piece: Evidence, log: Transcript, at: int) -> Evidence:
    """A compiler's note often names the cause, as that a word is a keyword in C23."""
    own = [*takewhile(_OF_A_DIAGNOSTIC.match, log.evidence(at, context=_NOTES).after)]
    last = max((number for number, line in enumerate(own, 1) if ": note: " in line), default=0)
    return replace(piece, after=tuple(own[:last])) if last > _CONTEXT else piece


def _words(hit: Hit) -> str:
    groups = {name: hit.groups.get(name, "") for name in re.findall(r"\{(\w+)\}", hit.rule.says or "")}
    if hit.rule.says:
        return hit.rule.says.format(**groups)
    return hit.groups["what"] if hit.rule.role == "detail" else _PREFIX.sub("", hit.text)


def _values(hits: Iterable[Hit], group: str, cut: set[Cut]) -> tuple[str, ...]:
    return _listed((BUILD_FOLDER.sub("", hit.groups[group]) for hit in hits if group in hit.groups), cut)


def _listed(values: Iterable[str], cut: set[Cut]) -> tuple[str, ...]:
    kept: dict[str, None] = {}
    for value in values:
        if value not in kept and len(kept) == LIMITS["lists"]:
            cut.add("lists")
            break
        kept[value] = None
    return tuple(kept)


def _suggested(causes: Sequence[Hit]) -> Iterator[str]:
    def bears_on_it(hit: Hit) -> bool:
        """A probe for something optional can fail just before an unrelated error."""
        cause = causes[0]
        if hit.rule is cause.rule or hit.rule.role == "fatal":
            return True
        unnamed = "required package" in cause.text and 0 < cause.start - hit.end < 100
        return unnamed or any(value in cause.text for value in hit.groups.values())

    return (name for hit in filter(bears_on_it, causes) for name in suggestions(hit.groups))


def _and_more(names: Sequence[str], cut: set[Cut]) -> str:
    count = "at least " * bool(cut) + f"{len(names) - 1:,}"
    return f"{names[0]} and {count} more" if names[1:] else names[0]


def _below(heading: Hit, entry: re.Pattern[bytes]) -> Iterator[str]:
    at = heading.end
    while found := heading.transcript.match(entry, at, at + 4096):
        yield decoded(found[1])
        at = found.end()


def _patch_before(cause: Hit) -> tuple[str, ...]:
    names = [*cause.transcript.finditer(_PATCH_NAME, max(0, cause.start - 20_000), cause.start)]
    return (decoded(names[-1][1] or names[-1][2]),) if names else ()
