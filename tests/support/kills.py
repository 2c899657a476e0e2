"""Kills the command line outright, at each of its steps that change a file."""

import itertools
import os
import signal
import sys
import warnings

from tests.support.cli import buildaudit

_CALLS = {"write", "flush", "truncate", "sendfile", "replace", "rename", "unlink", "mkdir", "rmdir", "chmod"}


def kills(action, prepare):
    """Yields after each kill of `action`, one step later each time, until it gets to its end."""
    for step in itertools.count():
        prepare()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # The other threads only wait for requests.
            child = os.fork()
        if not child:
            _run_until(step, action)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status != -signal.SIGKILL:
            assert (status, step > 3) == (0, True)
            return
        yield step


def succeeds(*words):
    ran = buildaudit(*words)
    assert ran.status == 0, ran.err


def _run_until(step, action):
    steps = itertools.count()

    def watch(_frame, event, function):
        if (
            event == "c_call"
            and function.__name__ in _CALLS
            and _is_on_disk(function)
            and next(steps) == step
        ):
            os.kill(os.getpid(), signal.SIGKILL)

    try:
        sys.setprofile(watch)
        action()
        os._exit(0)
    finally:
        os._exit(1)


def _is_on_disk(function):
    return function.__module__ == "posix" or type(function.__self__).__name__.startswith("Buffered")
