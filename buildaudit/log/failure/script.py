"""Explains the failure of one of rpm's scripts, such as %build."""

import functools
import re
from collections.abc import Sequence

from msgspec.structs import replace

from buildaudit.knowledge.failure_rules import IN_SCRIPTS
from buildaudit.knowledge.failures import hedged, shortened, signature
from buildaudit.log.failure.choose import choose_causes, choose_test_reason, is_sure, without_test_noise
from buildaudit.log.failure.commands import Command, commands_backwards, failing_command
from buildaudit.log.failure.describe import (
    describe,
    describe_tests,
    distinct_evidence,
    evidence_for,
    line_at,
)
from buildaudit.log.failure.guess import guessed, last_lines, telling_line
from buildaudit.log.failure.scan import Hit, Scanner
from buildaudit.log.failure.suggest import suggestions
from buildaudit.log.transcript import Span, pattern
from buildaudit.model.failure import Failure, FailureKind
from buildaudit.model.limits import Cut

_KIND_OF_PHASE: dict[str | None, FailureKind] = {
    "%prep": "prep",
    "%generate_buildrequires": "configure",
    "%conf": "configure",
    "%install": "install",
    "%check": "test",
    "%doc": "files-missing",
    "%license": "files-missing",
}
_CONFIGURES = re.compile(
    r"(?i)configure|autogen|autoreconf|bootstrap|qmake|Makefile\.PL|meson setup|cmake (?!--)"
)
_BY_A_DRIVER = re.compile(r"make(?:\[\d+\])?: \*\*\* \[|ninja: build stopped")
_MASKING = pattern(r"\s\+ (?::|true)\s")
_ONE_READ = 4096
_RPMS_OWN_WORDS = 120
"""Bytes of rpm's report that come before the script's name. A command with no more than that was silent."""


@functools.cache
def script_scanner() -> Scanner:
    return Scanner(*IN_SCRIPTS)


def explain_script(script: Span, exit_at: int, cut: set[Cut]) -> Failure:
    """`script` runs past rpm's report at `exit_at`, as standard output can lag behind it."""
    before_exit = replace(script, end=exit_at)
    command = failing_command(before_exit)
    hits = _output_of(command, script, cut)
    stop = next((hit for hit in hits if hit.rule.role in ("stop", "start")), None)
    if command and not command.drives_others and any(_BY_A_DRIVER.match(hit.text) for hit in hits):
        # That trace came from a script which make ran.
        command = next((outer for outer in commands_backwards(before_exit) if outer.drives_others), command)
        hits = _output_of(command, script, cut)
    elif command and not hits:
        hits = _overtaken_output(command, before_exit, cut)
    return _explain(script, exit_at, hits, command, stop, cut)


def explain_standard_output(script: Span, cut: set[Cut]) -> Failure:
    """Test runners, patch and ninja report there. Whatever else it holds was harmless."""
    hits = [hit for hit in script_scanner().scan(script, cut) if hit.rule.role not in ("likely", "vague")]
    if choose_causes(hits, script.end) or any(hit.rule.role == "test" for hit in hits):
        return explain_output(script, hits, cut)
    summary = "Only standard output was saved. The cause went to standard error (stderr), which is missing"
    return Failure("other", script.name, summary, signature=signature("other", summary), certainty="unknown")


def explain_output(output: Span, hits: Sequence[Hit], cut: set[Cut]) -> Failure:
    """For a piece of some script's output, which may go on with other words than the build's."""
    stop = next((hit for hit in hits if hit.rule.role in ("stop", "start")), None)
    has_tests = any(hit.rule.role in ("test", "detail") for hit in hits)
    end = max((hit.end for hit in hits), default=output.end)
    script = replace(output, name=output.name or ("%check" if has_tests else None))
    failure = replace(_explain(script, end, hits, None, stop, cut), phase=output.name)
    if stop and failure.certainty == "sure" and not has_tests and not choose_causes(hits, None):
        summary = "A step failed, and the error that says why is not in this excerpt"
        shown = (line_at(output.transcript, stop.marker_at, stop.end),)
        return Failure(
            "other", output.name, summary, shown, signature("other", stop.text), certainty="unknown"
        )
    # Nothing shows that the build stopped at an error that it could survive.
    return failure if stop or any(hit.rule.role in ("fatal", "test") for hit in hits) else hedged(failure)


def _explain(
    script: Span, exit_at: int, hits: Sequence[Hit], command: Command | None, stop: Hit | None, cut: set[Cut]
) -> Failure:
    phase, before_exit = script.name, replace(script, end=exit_at)
    tests = [hit for hit in hits if hit.rule.role == "test"]
    causes = choose_causes(without_test_noise(hits, exit_at) if phase == "%check" else hits, exit_at)
    if tests and (phase == "%check" or not causes or causes[0].start > tests[0].start):
        return describe_tests(tests, choose_test_reason(hits, tests[0]), phase, cut)
    is_vague = not causes or (phase == "%check" and _may_be_provoked(causes))
    if is_vague and not (command and command.gives_up):
        output = _own_output(before_exit, command, stop)
        is_doubtful = bool(causes or _giving_up(before_exit, stop))
        if line := telling_line(output, of_tests=phase == "%check", verdicts_only=is_doubtful):
            pieces = [line, *evidence_for(causes[:1]), *last_lines(output)]
            return guessed(pieces, _kind(None, phase, command, stop), phase)
    if not causes:
        return _unrecognised(before_exit, command, stop, _kind(None, phase, command, stop))
    failure = describe(causes, _kind(causes[0], phase, command, stop), phase, cut)
    if command and command.name.startswith("%") and failure.kind == "spec":
        return _undefined_macro(failure, script, command)
    return failure if is_sure(causes, hits, exit_at) and not is_vague else hedged(failure)


def _may_be_provoked(causes: Sequence[Hit]) -> bool:
    """By a test. A warning of the network is not, if an installer then gives up, as under tox."""
    gave_up = any(hit.rule.fetches for hit in causes[1:2])
    return causes[0].rule.role == "vague" or (causes[0].is_warning and not gave_up)


def _giving_up(script: Span, stop: Hit | None) -> Command | None:
    """Nothing shows that the command before a closing `exit 1` or test has failed."""
    last = next(commands_backwards(script), None)
    return last if last and last.gives_up and stop is None else None


def _own_output(script: Span, command: Command | None, stop: Hit | None) -> Span:
    start = command.end if command and not command.gives_up else script.start
    end = stop.start if stop and stop.rule.role == "stop" and stop.start < script.end else script.end
    return Span(script.transcript, start, end)


def _output_of(command: Command | None, script: Span, cut: set[Cut]) -> list[Hit]:
    return script_scanner().scan(replace(script, start=command.start) if command else script, cut)


def _overtaken_output(command: Command, script: Span, cut: set[Cut]) -> list[Hit]:
    """mock reads the two streams in turns, so a quick command's output can come before its trace."""
    if command.checks_quietly or script.end - command.end > _RPMS_OWN_WORDS:
        return []
    start = max(script.start, command.start - _ONE_READ)
    for masking in script.transcript.finditer(_MASKING, start, command.start):
        start = masking.end()
    hits = script_scanner().scan(replace(script, start=start, end=command.start), cut)
    return [hit for hit in hits if hit.rule.role in ("fatal", "test", "recovery")]


def _kind(cause: Hit | None, phase: str | None, command: Command | None, stop: Hit | None) -> FailureKind:
    if cause and cause.rule.kind and not (cause.rule.kind == "dependency" and phase == "%check"):
        return cause.rule.kind
    if command and command.name == "patch":
        return "patch"
    if phase in _KIND_OF_PHASE:
        return _KIND_OF_PHASE[phase]
    if stop and stop.rule.kind:
        return stop.rule.kind
    if command and _CONFIGURES.search(command.text):
        return "configure"
    return "compile" if command and command.drives_others else "other"


def _undefined_macro(failure: Failure, script: Span, command: Command) -> Failure:
    summary = f"The spec uses the macro {command.name}, which is not defined"
    return replace(
        failure,
        summary=summary,
        signature=signature("spec", summary),
        evidence=(*failure.evidence, line_at(script.transcript, command.start, command.end)),
        suggested_requirements=tuple(suggestions({"macro": command.name})),
    )


def _unrecognised(script: Span, command: Command | None, stop: Hit | None, kind: FailureKind) -> Failure:
    transcript = script.transcript
    pieces = list(last_lines(_own_output(script, command, stop)))
    gave_up = _giving_up(script, stop)
    command = gave_up or command
    if stop:
        pieces.insert(2, line_at(transcript, stop.marker_at, stop.end))
    told = "; no known error is in its output, so its last lines are shown" if pieces else " silently"
    if command:
        at = 0 if gave_up and command.name not in ("exit", "false") else len(pieces)
        pieces.insert(at, line_at(transcript, command.start, command.end))
    subject = f"`{command.text.partition(' error: ')[0][:80]}`" if command else script.name or "The build"
    summary = f"The script stopped at {subject}" if gave_up else f"{subject} failed{told}"
    return Failure(
        kind=kind,
        phase=script.name,
        summary=shortened(summary),
        evidence=distinct_evidence(pieces) or (line_at(transcript, script.end),),
        signature=signature(kind, pieces[0].text if pieces else ""),
    )
