"""The library's public API. All other modules are private and may change.

Results are frozen records whose fields are the keys of their JSON.
"""

import os
from pathlib import Path

from buildaudit import disk
from buildaudit.audit.result import Audit
from buildaudit.audit.run import audit_source
from buildaudit.diff.result import Diff
from buildaudit.diff.run import diff_sources
from buildaudit.errors import BuildauditError
from buildaudit.inputs.load import load_source, load_with_spec
from buildaudit.model.build import Build
from buildaudit.model.record import to_json
from buildaudit.model.settings import Settings
from buildaudit.model.task import Repo
from buildaudit.rebuild import kit

__all__ = [
    "Audit",
    "Build",
    "BuildauditError",
    "Diff",
    "Repo",
    "Settings",
    "audit",
    "diff",
    "show",
    "to_json",
    "write_kit",
]

_Reference = str | os.PathLike[str]
_DEFAULTS = Settings()


def show(source: _Reference, settings: Settings = _DEFAULTS) -> Build:
    """Read a log, a result folder, a snapshot or a remote build."""
    return load_source(os.fspath(source), settings).build


def audit(source: _Reference, settings: Settings = _DEFAULTS) -> Audit:
    return audit_source(load_with_spec(os.fspath(source), settings))


def diff(old: _Reference, new: _Reference, settings: Settings = _DEFAULTS) -> Diff:
    return diff_sources(
        load_source(os.fspath(old), settings), load_source(os.fspath(new), settings), settings
    )


def write_kit(source: _Reference, out: _Reference, settings: Settings = _DEFAULTS) -> list[str]:
    """Write a reproduction kit into the folder `out`, and return the names of its files."""
    with disk.guarding():
        return kit.write_kit(load_with_spec(os.fspath(source), settings), Path(out))
