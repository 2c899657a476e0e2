"""The library's public API: every job of the command line. All other modules are private and may change.

Results are frozen records whose fields are the keys of their JSON.
"""

import importlib
from typing import TYPE_CHECKING

from buildaudit.api.joint import audit_chroots
from buildaudit.api.reading import audit, diff, diff_last_good, diff_last_two, fetch, instrument, show, why
from buildaudit.api.rebuilding import bisect, cancel_trials, prove, reproduce, write_kit
from buildaudit.api.surveying import survey
from buildaudit.errors import BuildauditError
from buildaudit.model.build import Build
from buildaudit.model.record import to_json
from buildaudit.model.settings import Settings
from buildaudit.model.task import Repo
from buildaudit.progress import Progress

if TYPE_CHECKING:
    from buildaudit.audit.joint.result import JointAudit
    from buildaudit.audit.result import Audit
    from buildaudit.audit.why import Why
    from buildaudit.bisect.result import Bisection
    from buildaudit.diff.result import Diff
    from buildaudit.inputs.remote.keep import Fetched
    from buildaudit.prove.patch import Patch
    from buildaudit.prove.result import Proof
    from buildaudit.rebuild.limits import Limits
    from buildaudit.rebuild.plan import Options
    from buildaudit.reproduce.result import Reproduction
    from buildaudit.survey.result import Survey

__all__ = [
    "Audit",
    "Bisection",
    "Build",
    "BuildauditError",
    "Diff",
    "Fetched",
    "JointAudit",
    "Limits",
    "Options",
    "Patch",
    "Progress",
    "Proof",
    "Repo",
    "Reproduction",
    "Settings",
    "Survey",
    "Why",
    "audit",
    "audit_chroots",
    "bisect",
    "cancel_trials",
    "diff",
    "diff_last_good",
    "diff_last_two",
    "fetch",
    "instrument",
    "prove",
    "reproduce",
    "show",
    "survey",
    "to_json",
    "why",
    "write_kit",
]

# A job's modules are loaded only when it is used, which keeps start-up short.
_MODULE_OF = {
    "Audit": "audit.result",
    "Bisection": "bisect.result",
    "Diff": "diff.result",
    "Fetched": "inputs.remote.keep",
    "JointAudit": "audit.joint.result",
    "Limits": "rebuild.limits",
    "Options": "rebuild.plan",
    "Patch": "prove.patch",
    "Proof": "prove.result",
    "Reproduction": "reproduce.result",
    "Survey": "survey.result",
    "Why": "audit.why",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"buildaudit.{_MODULE_OF[name]}"), name)
