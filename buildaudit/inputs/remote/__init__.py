"""Builds on COPR, Koji and plain web servers."""

from buildaudit.inputs.remote.artifacts import rpms_of, srpm_of, with_spec, with_srpm
from buildaudit.inputs.remote.history import last_good
from buildaudit.inputs.remote.keep import fetch
from buildaudit.inputs.remote.reference import copr_project_builds, is_copr_project, is_remote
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
