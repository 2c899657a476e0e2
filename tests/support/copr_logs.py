"""The logs of COPR's backend and importer, with the messages and in the order that its source gives."""

BACKEND_ERROR = "Backend process error: "
NO_SUCCESS = f"{BACKEND_ERROR}No success file => build failure"


def backend_log(ending=None, *, judged=None, before=()):
    """`ending` is what stopped the worker, and `before` are errors that it survived.

    `judged` is an error after the results were downloaded. Only that gets the prefix "Build failed: ".
    """
    records = [("INFO", "Marking build as starting"), *(("ERROR", error) for error in before)]
    if judged:
        records.append(("ERROR", f"Build failed: {judged}"))
    if judged or not ending:
        records.append(("INFO", f"Finished build: id=42 failed={bool(judged)} timeout=18000"))
    if ending or judged:
        records.append(("ERROR", ending or judged))
    if ending and not judged:
        records.append(("INFO", "VM Release request"))
        records.append(("WARNING", "Switching not-finished job state to 'failed'"))
    records.append(("INFO", f"Worker {'failed' if ending or judged else 'succeeded'} build, took 61.5"))
    records.append(("INFO", 'Sending build state back to frontend: {\n    "builds": []\n}'))
    if ending and not judged:
        records.append(("ERROR", "Unable to compress file /var/lib/copr/builder-live.log"))
    return "".join(
        f"[2026-01-01 00:00:00,000][{level:>6}][PID:7] {text}\n" for level, text in records
    ).encode()


def import_log(build_id, error=None, branches=None):
    """`branches` has the error of each branch that was reached, or None. The log has no times or levels."""
    lines, result = ["Downloading https://copr.example/truth-1.0-1.src.rpm"], {"build_id": build_id}
    if error:
        lines += ["Exception raised during package import.", *_traceback(error)]
    for branch, fault in (branches or {}).items():
        lines.append(f"checkout '{branch}' branch")
        if fault:
            lines += [f"Error during source uploading, merge, or commit: {fault.partition(': ')[2]}"]
            lines += _traceback(fault)
    if branches:
        commits = {branch: "0f" * 20 for branch, fault in branches.items() if not fault}
        result |= {"branch_commits": commits, "reponame": "packager/tools/truth"}
    return "\n".join([*lines, f"sending a response for task {result}", "Sending back: ", ""]).encode()


def _traceback(error):
    return [
        "Traceback (most recent call last):",
        '  File "importer.py", line 80, in do_import',
        "    go()",
        error,
    ]
