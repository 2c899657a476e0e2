"""The one door to other programs: argument lists, no shell, closed input, a short environment."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from buildaudit.errors import BuildauditError
from buildaudit.model.record import Record

_PASSED_NAMES = frozenset(
    {"PATH", "HOME", "USER", "LOGNAME", "TMPDIR", "DBUS_SESSION_BUS_ADDRESS", "REGISTRY_AUTH_FILE"}
    | {"http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE"}
)
_PASSED_PREFIXES = ("XDG_", "CONTAINERS_")
_SECONDS_TO_CLEAN_UP = 60


class Finished(Record):
    status: int
    output: str
    """Standard output and error together."""


def run(argv: Sequence[str | Path]) -> Finished:
    """Run a program to its end. If this is interrupted, the program is told to stop and is waited for."""
    try:
        child = subprocess.Popen(
            argv,
            env=_environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            process_group=0,
        )
    except OSError as error:
        raise BuildauditError(f"cannot run {argv[0]}: {error.strerror}", "Is it installed?") from error
    with child, _ending_with_us(child):
        try:
            output = "".join(child.stdout or ())
        except BaseException:
            _stop(child)
            raise
    return Finished(status=child.returncode, output=output)


@contextlib.contextmanager
def _ending_with_us(child: "subprocess.Popen[str]") -> Iterator[None]:
    """If this process is killed outright, a watcher finds its input closed, and tells the child to stop."""
    argv = ["/bin/sh", "-c", 'read -r _ || kill -s TERM -- "-$1"', "watcher", str(child.pid)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        argv, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0
    ) as watcher:
        try:
            yield
        finally:
            watcher.communicate(b"\n")


def _stop(child: "subprocess.Popen[str]") -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGTERM)
        try:
            child.communicate(timeout=_SECONDS_TO_CLEAN_UP)
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)


def _environment() -> dict[str, str]:
    passed = {
        name: value
        for name, value in os.environ.items()
        if name in _PASSED_NAMES or name.startswith(_PASSED_PREFIXES)
    }
    return passed | {"LC_ALL": "C.UTF-8"}
