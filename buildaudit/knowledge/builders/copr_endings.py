"""How COPR's backend and its importer say that they ended a build."""

import re

from buildaudit.knowledge.builders.builder import Ending
from buildaudit.model.failure import FailureKind

BACKEND_RECORD = r"\[[\d :,-]{23}\]\[ *([A-Z]{4,8})\]\[PID:\d{1,10}\] "
"""Begins each message, as in `[2026-01-01 00:00:00,000][ ERROR][PID:7] `. A message can span lines."""
_JUDGED = "Build failed: "
"""Only an error after the results were downloaded gets this. The worker then logs it again without."""
_CANCELED = ("Build was canceled", "Frontend forbade to start the job")
_KINDS: dict[str, FailureKind] = {"Build timeouted": "timeout", "Giving up waiting for copr_": "repository"}
_IMPORTED = r"(?m)^sending a response for task \{'build_id': .*"
_EXCEPTION = r"(?m)^  File .*\n(?> {4}.*\n){0,20}+(?P<error>\S.*)"
NOT_IMPORTED = "the SRPM was made, and its import into dist-git failed"


def backend_ending(log: str) -> Ending | None:
    """The worker survives many errors. What stops it is the last one before its verdict."""
    errors: list[tuple[int, str]] = []
    failed = False
    records = list(re.finditer(f"(?m)^{BACKEND_RECORD}", log))
    for record, end in zip(records, [*(one.start() for one in records[1:]), len(log)], strict=False):
        message = " ".join(log[record.end() : end].split()).replace("Backend process error: ", "")
        if message.startswith("Worker succeeded build"):
            return None
        if message.startswith("Worker failed build"):
            failed = True
            break
        failed |= message.startswith("Finished build: ") and " failed=True" in message
        if record[1] == "ERROR":
            errors.append(_error(log, record.start(), end, message))
    judged = [(at, error.removeprefix(_JUDGED)) for at, error in errors if error.startswith(_JUDGED)]
    if not (judged or failed):
        return None
    at, reason = (judged or errors or [(record.start(), "")])[-1]
    if reason.startswith(_CANCELED):
        return Ending(canceled=True)
    if not reason or reason.startswith("No success file"):
        return Ending(refers_to="builder-live.log")
    places = [at]
    if reason.startswith("Three host tried"):
        for retry_at, retry in [error for error in errors if error[1].startswith("Re-try request")][-1:]:
            places.append(retry_at)
            reason += ". The last: " + retry.partition("': ")[2]
    kinds = [kind for words, kind in _KINDS.items() if reason.startswith(words)]
    return Ending(reason=reason, kind=kinds[0] if kinds else "other", places=tuple(places))


def _error(log: str, start: int, end: int, message: str) -> tuple[int, str]:
    """Of a traceback, only the last line says what happened."""
    if message.startswith("Unexpected exception") and (errors := [*re.finditer(_EXCEPTION, log[start:end])]):
        return start + errors[-1].start("error"), f"Unexpected exception: {errors[-1]['error'].strip()}"
    return start, message


def import_ending(log: str) -> Ending | None:
    """It has no levels and no verdict. Its answer to the frontend names the branches that it imported."""
    if not (answer := re.search(_IMPORTED, log)):
        return None
    branches = re.findall(r"(?m)^checkout ('\S+') branch", log)
    if "'branch_commits': {'" in answer[0] and all(f"{branch}: " in answer[0] for branch in branches):
        return None
    for error in list(re.finditer(_EXCEPTION, log[: answer.start()]))[-1:]:
        words = re.sub(r"^(?:\w+\.)+", "", error["error"].strip())
        return Ending(reason=f"{NOT_IMPORTED}: {words}", kind="source", places=(error.start("error"),))
    return Ending(reason=NOT_IMPORTED, kind="source", places=(answer.start(),), certainty="unknown")
