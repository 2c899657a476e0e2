"""How a run ended. The outermost tool that says so is believed, and silence is never success."""

from buildaudit.knowledge.sections import CLEANING_STEPS, PACKING_STEPS
from buildaudit.log.events import Event, of_kind
from buildaudit.log.phases import sections_of
from buildaudit.log.runs import Role, Run, Stream, begins_build
from buildaudit.log.scripts import packing_start, rpms_error, script_end
from buildaudit.model.build import Outcome

_ROLES: tuple[Role, ...] = ("console", "build", "root", "state", "bare")
_SOURCE_MODES = ("s", "r", "d")
"""After `rpmbuild -bs`, `-br` and `-bd`, the build is still to come."""
_MORE_REQUIREMENTS = "11"
"""rpmbuild's exit code for dynamic BuildRequires that are not installed yet."""


def outcome_of(run: Run) -> Outcome:
    console, build, root, state, bare = (run[role].events if role in run else [] for role in _ROLES)
    if verdict := _service_verdict(console) or _mock_file_verdict(build) or _mock_file_verdict(root):
        return verdict
    if any(map(_stopped_at_error, (console, build, root))) or _stopped_at_error(bare, alone=True):
        return "failure"
    in_service = of_kind(console, "job", "task")
    if not in_service and (_mock_finished(console) or _mock_finished(state)):
        return "success"
    if _rpmbuild_finished(bare):
        return "success"
    return "failure" if "bare" in run and _error_after_scripts(run["bare"]) else "incomplete"


def _service_verdict(events: list[Event]) -> Outcome | None:
    verdict: Outcome | None = None
    for event in events:
        built = event["result"] == "Done" and event["item"].endswith(".rpm")
        stopped = event.kind == "job-end" and event["result"] != "finished"
        if stopped or event["result"] == "Exception":
            verdict = "failure"
        elif built or event.kind == "results" or event["result"] == "finished":
            verdict = "success"
        elif event.kind == "round":
            verdict = None
    return verdict


def _mock_file_verdict(events: list[Event]) -> Outcome | None:
    verdict: Outcome | None = None
    wants_more = False
    for event in events:
        if event["of"] == "rpmbuild":
            wants_more = event["code"] == _MORE_REQUIREMENTS
            if event["code"] != "0":
                verdict = None if wants_more else "failure"
            elif event["mode"] not in _SOURCE_MODES:
                verdict = "success"
        elif event.kind == "copied":
            return "success"
        elif event.kind in ("rpmbuild", "installer"):
            verdict, wants_more = None, False
        elif event["of"] == "installer":
            verdict = None if event["code"] == "0" else "failure"
        elif event.kind == "mock-failed" and not wants_more:
            verdict = "failure"
    return verdict


def _stopped_at_error(events: list[Event], *, alone: bool = False) -> bool:
    """Under mock, missing dependencies and a failed download can still be followed by another try."""
    failed = False
    for event in events:
        if event.kind == "rpm-failed":
            failed = alone or not event["dependencies"]
        elif event.kind == "mock-failed" or (alone and event.kind == "install-failed"):
            failed = True
        elif event.kind in ("section", "complete", "rpmbuild", "round", "exit"):
            failed = False
        elif event.kind == "wrote":
            failed = failed and alone and "buildreqs" in event["path"]
    return failed


def _mock_finished(events: list[Event]) -> bool:
    """Other states are finished on failure too, but not `run`."""
    finished = False
    worked = False
    for event in events:
        if event.kind == "state":
            finished = worked and (event["edge"], event["name"]) == ("Finish", "run")
            worked = worked or begins_build(event) or event["name"] == "buildsrpm"
    return finished


def _rpmbuild_finished(events: list[Event]) -> bool:
    written = [event["path"] for event in of_kind(events, "wrote") if "buildreqs" not in event["path"]]
    binaries = sum(not path.endswith("src.rpm") for path in written)
    sections = of_kind(events, "section")
    if all(event.kind in ("target", "epoch", "wrote") for event in events):
        return bool(written)
    cleaned = bool(sections) and sections[-1]["name"] in CLEANING_STEPS
    return bool(written) if cleaned else binaries >= max(1, len(of_kind(events, "files")))


def _error_after_scripts(stream: Stream) -> bool:
    """Once the scripts have ended well, an error is rpm's own. Events tell only of some, in English."""
    scripts = [script for script in sections_of(stream) if script.name not in PACKING_STEPS]
    if not scripts or scripts[-1].name in CLEANING_STEPS:
        return False
    last, end = scripts[-1], stream.span.end
    packing = packing_start(last, end)
    ended = packing or script_end(last, end)
    error = last.transcript.search(rpms_error(), ended, end) if ended is not None else None
    # That `exit 0` can be an inner script's, after which any tool may say `error:`.
    return error is not None and (packing is not None or error[0] != b"error:")
