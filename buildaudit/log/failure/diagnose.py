"""Finds the step at which a failed run stopped, and has that step's output explained."""

import functools
import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from buildaudit.knowledge.builders import BUILDERS
from buildaudit.knowledge.failure_rules import OUTSIDE_SCRIPTS, REPOS, TIMEOUTS
from buildaudit.knowledge.failures import hedged, signature
from buildaudit.knowledge.sections import AFTER_BUILD, CLEANING_STEPS, PACKING_STEPS
from buildaudit.log.failure.choose import choose_causes
from buildaudit.log.failure.describe import describe, line_at
from buildaudit.log.failure.guess import guessed, last_lines, telling_line
from buildaudit.log.failure.scan import Hit, Scanner
from buildaudit.log.failure.script import explain_script, explain_standard_output, script_scanner
from buildaudit.log.failure.suggest import is_present
from buildaudit.log.rules import BEFORE_FAILED_SECTION
from buildaudit.log.scripts import LAST_WORDS, script_end
from buildaudit.log.transcript import Span, decoded, pattern
from buildaudit.model.failure import Failure
from buildaudit.model.limits import Cut

_ENDING = 200_000
"""Bytes at the end of a log in which a service says that it stopped the build."""
_LAST_STEP = 4_000_000
"""Bytes at the end of a log in which its last check or installation begins."""

_BAD_EXIT = pattern(rf"{BEFORE_FAILED_SECTION}(?:\(|სტატუსი: )(%\w++)(?! icra|\)(?: ?:| in corso|：))")
_AFTER_RPMBUILD = pattern(
    r"Child return code was|EXCEPTION: |Finish: rpmbuild|ERROR: Exception\(|### VM INTERACTION"
)
_CHECK = pattern("|".join(builder.checks for builder in BUILDERS.values() if builder.checks))
_AFTER_CHECK = pattern(r'(?<!\S)\S+ failed "build |### VM INTERACTION')
_INSTALLING = pattern(r"Running transaction|Repositories loaded\.|Dependencies resolved\.")
_AFTER_INSTALLING = pattern(
    r"(?P<well>Complete!|Nothing to do)|Finish[:(]|Child return code|ERROR: Exception\("
)
_PACKING_SCRIPTS = (*PACKING_STEPS, *CLEANING_STEPS, "%rmbuild")
_RPMBUILD_RAN = pattern(r"rpmbuild -b[ba]|(?:Start|Finish): rpmbuild \S+\.src\.rpm")
_COPR = pattern(r"Copr build error|copr-rpmbuild --")
_MOCK = pattern(r"Mock Version|mock\.py version|Child return code|ERROR: Exception\(")
_SOURCE_TASK = pattern(r"get-srpm-build-task|'source_type': ")
_SET_UP_KINDS = ("dependency", "repository")
_PHASE_OF_KIND = {"dependency": "build setup", "repository": "build setup", "source": "srpm", "spec": "srpm"}


@functools.cache
def timeout_scanner() -> Scanner:
    return Scanner(TIMEOUTS)


@functools.cache
def outside_scanner() -> Scanner:
    return Scanner(*OUTSIDE_SCRIPTS)


def diagnose(
    logs: Sequence[Span],
    sections: Sequence[Span],
    given_files: Collection[str],
    *,
    present: Collection[str] = (),
    stdout_only: bool = False,
) -> Failure:
    """`logs` is the failed run's stretch of each file, and `sections` its rpm sections in order.

    `present` names the package being built and those in its buildroot, which are never suggested.
    """
    cut: set[Cut] = set()
    failure = (
        _timeout(logs, sections, cut)
        or (_without_errors(logs[0], sections[-1], cut) if stdout_only else None)
        or _failed_script(logs, sections, cut)
        or _failed_check(logs, sections, cut)
        or _outside_scripts(logs, sections, given_files, cut)
    )
    wanted = tuple(name for name in failure.suggested_requirements if not is_present(name, present))
    return replace(failure, suggested_requirements=wanted, cut=tuple(sorted(cut)))


def _timeout(logs: Sequence[Span], sections: Sequence[Span], cut: set[Cut]) -> Failure | None:
    for log in logs:
        if hits := timeout_scanner().scan(replace(log, start=max(log.start, log.end - _ENDING)), cut):
            failure = describe(hits, "timeout", sections[-1].name if sections else None, cut)
            return replace(
                failure, evidence=failure.evidence + tuple(last_lines(replace(log, end=hits[0].start), 1))
            )
    return None


def _without_errors(log: Span, script: Span, cut: set[Cut]) -> Failure:
    if script.name in _PACKING_SCRIPTS or script_end(script, log.end) is not None:
        script = Span(log.transcript, log.end, log.end, "%files")
    return explain_standard_output(script, cut)


def _failed_script(logs: Sequence[Span], sections: Sequence[Span], cut: set[Cut]) -> Failure | None:
    with_sections = {id(section.transcript) for section in sections}
    for log in sorted(logs, key=lambda log: id(log.transcript) not in with_sections):
        own = [section for section in sections if section.transcript is log.transcript]
        last = next(_bad_exits(log), None)
        if last is None:
            continue
        phase = decoded(last[1])
        script = next((section for section in reversed(own) if section.name == phase), None)
        packed = log.transcript.find(b"Processing files: ", last.end(), log.end) >= 0
        later = script and any(section.start > last.start() and section.name != phase for section in own)
        if later or (packed and phase not in _PACKING_SCRIPTS):
            # The build went on, so that was a test's own rpmbuild.
            continue
        # rpm says it twice; a mock that echoes the output says it again.
        start = script.start if script and script.start < last.start() else log.start
        exit_at = min(found.start() for found in _bad_exits(replace(log, start=start)) if found[0] == last[0])
        after = log.transcript.search(_AFTER_RPMBUILD, exit_at, log.end)
        return explain_script(
            Span(log.transcript, start, after.start() if after else log.end, phase), exit_at, cut
        )
    return None


def _bad_exits(log: Span) -> Iterator[re.Match[bytes]]:
    """Last first."""
    at = log.end
    while (at := log.transcript.rfind(b"rpm-tmp.", log.start, at)) >= 0:
        if found := log.transcript.match(_BAD_EXIT, at, at + 150):
            yield found


def _failed_check(logs: Sequence[Span], sections: Sequence[Span], cut: set[Cut]) -> Failure | None:
    """What the checks before the last complained of, they let pass."""
    if not sections:
        return None
    last = sections[-1]
    log = next(log for log in logs if log.transcript is last.transcript)
    check = _last(_CHECK, replace(log, start=last.start if _cleaned_up(sections) else last.end))
    if check is None:
        return None
    after = log.transcript.search(_AFTER_CHECK, check.end(), log.end)
    output = Span(log.transcript, check.end(), after.start() if after else log.end)
    hits = outside_scanner().scan(replace(output, end=log.end), cut)
    if (causes := choose_causes(hits, None)) and causes[0].rule.kind:
        is_script = causes[0].rule.kind == "dependency" and "dependency" not in causes[0].groups
        return describe(causes, "install" if is_script else causes[0].rule.kind, AFTER_BUILD, cut)
    line = telling_line(output)
    pieces = [*filter(None, [line]), *last_lines(output), line_at(log.transcript, *check.span())]
    return guessed(pieces, "other", AFTER_BUILD)


def _last(wanted: re.Pattern[bytes], log: Span) -> re.Match[bytes] | None:
    found = log.transcript.finditer(wanted, max(log.start, log.end - _LAST_STEP), log.end)
    return next(iter(deque(found, maxlen=1)), None)


def _failed_installation(log: Span) -> Failure | None:
    """The package manager's output is here, so root.log would have no more than this."""
    step = _last(_INSTALLING, log)
    after = step and log.transcript.search(_AFTER_INSTALLING, step.end(), log.end)
    if not (step and after) or after["well"]:
        return None
    line = telling_line(Span(log.transcript, step.end(), after.start()))
    return guessed([line], "other", "build setup") if line else None


def _outside_scripts(
    logs: Sequence[Span], sections: Sequence[Span], given_files: Collection[str], cut: set[Cut]
) -> Failure:
    candidates = [causes for log in logs if (causes := _causes_after_scripts(log, sections, cut))]
    if _past_set_up(sections):
        # The buildroot was installed, whatever the package manager complained of in another log.
        candidates = [
            causes
            for causes in candidates
            if (causes[0].rule.kind not in _SET_UP_KINDS and causes[0].rule.topic is not REPOS)
            or (causes[0].transcript is sections[-1].transcript and _cleaned_up(sections))
        ]
    strength = {"fatal": 0, "likely": 1}
    causes = min(candidates, key=lambda causes: strength.get(causes[0].rule.role, 2), default=[])
    last = sections[-1] if sections else None
    unfinished = last is not None and script_end(last, last.end) is None
    if not (causes and causes[0].rule.kind):
        if last and unfinished:
            # rpmbuild was killed, or could no longer write.
            return explain_script(last, last.end, cut)
        if source_build := next((log for log in logs if not last and log.search(_SOURCE_TASK)), None):
            causes = choose_causes(script_scanner().scan(source_build, cut), None) or causes
            if causes:
                return describe(causes, "source", "srpm", cut)
        if not _past_set_up(sections) and (
            guess := next(filter(None, map(_failed_installation, logs)), None)
        ):
            return guess
        missing = _missing_log(logs, sections, given_files)
        if missing or not causes:
            ending = replace(last, name=AFTER_BUILD) if last and _cleaned_up(sections) else last
            return _unexplained(ending or logs[0], missing)
    kind = causes[0].rule.kind or "other"
    phase = "%files" if last or kind.startswith("files-") else _PHASE_OF_KIND.get(kind)
    if not phase and causes[0].rule.topic is REPOS:
        phase = "build setup"
    if last and (not _past_set_up(sections) or (unfinished and not kind.startswith("files-"))):
        phase = last.name
    elif _cleaned_up(sections):
        phase = AFTER_BUILD
    failure = describe(causes, kind, phase, cut)
    return failure if causes[0].rule.kind else hedged(failure)


def _causes_after_scripts(log: Span, sections: Sequence[Span], cut: set[Cut]) -> list[Hit]:
    """No script failed, so what the scripts printed is harmless."""
    own = [s for s in sections if s.transcript is log.transcript and s.name not in _PACKING_SCRIPTS]
    if own:
        log = replace(log, start=script_end(own[-1], log.end) or max(own[-1].start, own[-1].end - LAST_WORDS))
    return choose_causes(outside_scanner().scan(log, cut), None)


def _unexplained(ending: Span, missing: str | None) -> Failure:
    summary = (
        f"The cause is in {missing}, which was not given"
        if missing
        else "The build failed, and its logs hold no error that buildaudit knows"
    )
    return Failure(
        kind="other",
        phase=ending.name,
        summary=summary,
        evidence=tuple(last_lines(ending)),
        signature=signature("other", summary),
        missing_log=missing,
        certainty="unknown",
    )


def _missing_log(logs: Sequence[Span], sections: Sequence[Span], given_files: Collection[str]) -> str | None:
    given = {name.partition(".log")[0] + ".log" for name in given_files}
    if any(log.search(_COPR) for log in logs) or not any(log.search(_MOCK) for log in logs):
        return None
    if not sections and any(log.search(_RPMBUILD_RAN) for log in logs):
        return None if "build.log" in given else "build.log"
    return None if _past_set_up(sections) or "root.log" in given else "root.log"


def _past_set_up(sections: Sequence[Span]) -> bool:
    return bool(sections) and sections[-1].name != "%generate_buildrequires"


def _cleaned_up(sections: Sequence[Span]) -> bool:
    """Whether rpmbuild wrote its RPMs, so that what failed is a check or an installation of them."""
    return bool(sections) and sections[-1].name in CLEANING_STEPS
