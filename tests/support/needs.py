"""A test may skip for a missing tool on a user's machine, and never in CI."""

import os
import shutil

import pytest

from buildaudit import rpmfile


def unavailable(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def need(*programs):
    for program in programs:
        if shutil.which(program) is None:
            unavailable(f"{program} is not installed")


def need_bindings():
    if not rpmfile.has_bindings():
        unavailable("python3-rpm is not installed for this Python")
