"""An audit against a policy."""

from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import replace

from buildaudit.audit.gate.budgets import check_budget
from buildaudit.audit.gate.policy import SEVERITIES, Ignore, Policy
from buildaudit.audit.gate.result import BudgetCheck, Gate, Ignored
from buildaudit.audit.result import Audit, Finding
from buildaudit.model.build import Build

_Finding = TypeVar("_Finding", bound=Finding)


def judge(audit: Audit, build: Build, policy: Policy, baseline: Build | None = None) -> Audit:
    """The audit with its `gate`, and without the findings that the policy ignores."""
    budgets = [check_budget(budget, audit, build, baseline) for budget in policy.budgets]
    kept, gate = decide(audit.findings, policy, budgets, is_partial=bool(build.loss_notes))
    return replace(audit, findings=kept, gate=gate)


def decide(
    findings: Sequence[_Finding], policy: Policy, budgets: Sequence[BudgetCheck], *, is_partial: bool
) -> tuple[tuple[_Finding, ...], Gate]:
    """The findings that the policy does not ignore, and the gate. `is_partial` if some may be missing."""
    kept: list[_Finding] = []
    ignored: list[Ignored] = []
    used: set[Ignore] = set()
    for finding in findings:
        matching = [ignore for ignore in policy.ignores if _touches(ignore, finding)]
        used.update(matching)
        if matching and all(any(each.covers(subject) for each in matching) for subject in finding.subjects):
            reason = "; ".join(dict.fromkeys(ignore.reason for ignore in matching))
            ignored.append(Ignored(code=finding.code, message=finding.message, reason=reason))
        else:
            kept.append(finding)
    if is_partial:
        # The finding that an ignore is there for may only have been held back.
        used.update(policy.ignores)
    failing = tuple(index for index, finding in enumerate(kept) if _trips(finding, policy.fail_on))
    gate = Gate(
        passed=not failing and all(check.result == "met" for check in budgets),
        fail_on=policy.fail_on,
        failing=failing,
        budgets=tuple(budgets),
        ignored=tuple(ignored),
        unused_ignores=tuple(
            f"{ignore.code} {ignore.subject or ''}".strip() for ignore in policy.ignores if ignore not in used
        ),
    )
    return tuple(kept), gate


def _touches(ignore: Ignore, finding: Finding) -> bool:
    return ignore.code == finding.code and (
        ignore.subject is None or any(map(ignore.covers, finding.subjects))
    )


def _trips(finding: Finding, fail_on: Sequence[str]) -> bool:
    """A severity stands for itself and the graver ones."""
    return any(
        word in fail_on for word in (finding.code, *SEVERITIES[: SEVERITIES.index(finding.severity) + 1])
    )
