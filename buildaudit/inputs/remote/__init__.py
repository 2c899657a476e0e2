"""Builds on COPR, Koji and plain web servers. Only `is_remote` is loaded until more is asked for."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from buildaudit.inputs.remote.artifacts import rpms_of, srpm_of, with_spec, with_srpm
    from buildaudit.inputs.remote.history import last_good
    from buildaudit.inputs.remote.keep import fetch
    from buildaudit.inputs.remote.project import copr_project_builds, is_copr_project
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
_MODULE_OF = {
    "copr_project_builds": "project",
    "fetch": "keep",
    "is_copr_project": "project",
    "last_good": "history",
    "load_remote": "store",
    "rpms_of": "artifacts",
    "srpm_of": "artifacts",
    "with_spec": "artifacts",
    "with_srpm": "artifacts",
}


def is_remote(reference: str) -> bool:
    return reference.lstrip().lower().startswith(("http://", "https://", "copr:", "koji:"))


if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _MODULE_OF:
            raise AttributeError(name)
        return getattr(importlib.import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
