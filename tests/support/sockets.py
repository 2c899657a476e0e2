"""Keeps the tests, and the Python programs that they start, from resolving or reaching any other host."""

import os
import socket
import sys
from pathlib import Path

LOOPBACK = {"127.0.0.1", "::1", "localhost", None}
_held = []


class ForeignHostError(BaseException):
    """Not an `Exception`, so that no retry or error message in the product can hide it."""


def check(event, args):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    elif event in ("socket.connect", "socket.sendto", "socket.sendmsg") and isinstance(args[1], tuple):
        host = args[1][0]
    else:
        return
    if host not in LOOPBACK:
        raise ForeignHostError(f"a test tried to reach {host}")


def closed_url():
    """A loopback port that this process holds and never listens on, so connections are refused."""
    if not _held:
        _held.append(socket.socket())
        _held[0].bind(("127.0.0.1", 0))
    return f"http://127.0.0.1:{_held[0].getsockname()[1]}"


def allow_only_loopback():
    from buildaudit.inputs.remote.hosts import DEFAULTS

    sys.addaudithook(check)
    for name in [name for name in os.environ if name.startswith("BUILDAUDIT_KOJI_")]:
        del os.environ[name]
    os.environ.update({name: f"{closed_url()}/{name.lower()}/service" for name in DEFAULTS})
    guard = str(Path(__file__).with_name("guard"))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [guard, os.environ.get("PYTHONPATH")]))
