"""The audit of several chroots at once."""

from collections.abc import Sequence

from buildaudit import api
from buildaudit.api.job import DEFAULTS, Place, policy_of, running, words
from buildaudit.errors import BuildauditError
from buildaudit.model.settings import Settings
from buildaudit.progress import OnProgress


def audit_chroots(
    sources: Place | Sequence[Place],
    settings: Settings = DEFAULTS,
    *,
    policy: Place | None = None,
    fail_on: Sequence[str] = (),
    baseline: Place | None = None,
    eval_with_rpm: bool = False,
    progress: OnProgress | None = None,
) -> "api.JointAudit":
    """Audit one package's builds together. A COPR build or a Koji task stands for all its chroots."""
    from buildaudit.audit.joint.run import audit_jointly

    given = words(sources)
    with running(progress, settings, *given):
        if not given:
            raise BuildauditError("there is no build to audit", "Give a log or a result folder of each.")
        if settings.chroot and len(given) > 1:
            raise BuildauditError(
                "--chroot would put all the builds in one chroot",
                "Drop it. To choose among a remote build's chroots, give copr:ID/CHROOT or koji:TASK/ARCH.",
            )
        chosen = policy_of(policy, fail_on, baseline)
        return audit_jointly(tuple(dict.fromkeys(given)), settings, chosen, use_rpm=eval_with_rpm)
