"""Keeps the tests' process from resolving or reaching any host but this one."""

import sys

LOOPBACK = {"127.0.0.1", "::1", "localhost", None}


class ForeignHostError(BaseException):
    """Not an `Exception`, so that no retry or error message in the product can hide it."""


def check(event, args):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        host = args[1][0]
    else:
        return
    if host not in LOOPBACK:
        raise ForeignHostError(f"a test tried to reach {host}")


def allow_only_loopback():
    sys.addaudithook(check)
