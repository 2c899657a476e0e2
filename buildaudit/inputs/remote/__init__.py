"""Builds on COPR, Koji and plain web servers. Their clients are loaded only when they are asked for."""

import importlib
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from buildaudit.inputs.remote.artifacts import rpms_of, srpm_of, with_spec, with_srpm
    from buildaudit.inputs.remote.history import last_good
    from buildaudit.inputs.remote.keep import fetch
    from buildaudit.inputs.remote.reference import copr_project_builds, is_copr_project
    from buildaudit.inputs.remote.store import load_remote

__all__ = [
    "copr_project_builds",
    "fetch",
    "is_copr_project",
    "is_remote",
    "last_good",
    "load_remote",
    "rpms_of",
    "srpm_of",
    "with_spec",
    "with_srpm",
]


def is_remote(reference: str) -> bool:
    if not (scheme := re.match(r"\s*(https?://|\w+:)", reference.lower())):
        return False
    from buildaudit.inputs.remote.reference import SERVICES

    return scheme[1].endswith("/") or scheme[1][:-1] in SERVICES


if not TYPE_CHECKING:

    def __getattr__(name):
        homes = ("reference", "store", "artifacts", "history", "keep") if name in __all__ else ()
        for home in homes:
            if found := getattr(importlib.import_module(f"{__name__}.{home}"), name, None):
                return found
        raise AttributeError(name)
