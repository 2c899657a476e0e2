"""Runs a kit's script, as a user would. It learns how that went from the exit status and the status file."""

import contextlib
import os
import signal
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from pathlib import Path
from typing import IO

from buildaudit import disk, process
from buildaudit.errors import BuildauditError
from buildaudit.progress import say
from buildaudit.rebuild.trials import Ending

_STAGE_FAILED = 1
_POLL_SECONDS = 0.05


def run_kit(
    kit: Path,
    *words: str | Path,
    work: Path | None = None,
    stop: threading.Event | None = None,
    **listeners: Callable[[str], None],
) -> Ending:
    """Raises where the kit itself could not go on. Each listener is named after a key of the status file."""
    for part in ("sources", "packages", "keys", "downloads"):
        disk.note_inputs_in(kit / part)
    work = work or kit / "work"
    listeners["warning"] = lambda text: say(f"warning: {text}")
    told: dict[str, str] = {}
    ended = threading.Event()

    def follow(status: IO[bytes]) -> None:
        is_last = False
        while not is_last:
            is_last = ended.wait(_POLL_SECONDS)
            for line in status:
                key, _, value = line.decode(errors="replace").rstrip("\n").partition("\t")
                told[key] = value
                if listener := listeners.get(key):
                    listener(value)
            if stop and stop.is_set():
                terminate()

    def terminate(_following: object = None) -> None:
        with contextlib.suppress(OSError, ValueError):
            if not ended.is_set():
                os.killpg(int((work / "pid").read_text()), signal.SIGTERM)

    with tempfile.NamedTemporaryFile() as status, ThreadPoolExecutor(1) as pool:
        following = pool.submit(copy_context().run, follow, status)
        # It ends before the script only if a listener raised.
        following.add_done_callback(terminate)
        try:
            script = kit.absolute() / "reproduce.sh"
            finished = process.run(["bash", script, "--status", status.name, "--work", work, *words])
        finally:
            ended.set()
        following.result()
    if finished.status == 0:
        return Ending("passed")
    if finished.status == _STAGE_FAILED and (stage := told.get("failed-stage")):
        return Ending("uninstallable" if stage == "buildroot" else "failed", told["failed"])
    error = told.get("error", f"the kit's script ended with status {finished.status}")
    raise BuildauditError("\n  ".join([error, *finished.output.splitlines()[-8:]]), told.get("hint"))
