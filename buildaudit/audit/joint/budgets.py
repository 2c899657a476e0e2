"""A budget holds for each chroot by itself, and the worst of them is its result."""

from collections.abc import Sequence

from msgspec.structs import replace

from buildaudit.audit.gate.budgets import check_budget
from buildaudit.audit.gate.policy import Budget
from buildaudit.audit.gate.result import BudgetCheck
from buildaudit.audit.joint.members import Member
from buildaudit.model.build import Build
from buildaudit.model.units import listed

_WORST_FIRST = ("exceeded", "unchecked", "met")


def check_everywhere(budget: Budget, members: Sequence[Member], baseline: Build | None) -> BudgetCheck:
    """A baseline is of one chroot, so growth is checked there."""
    own = [
        each
        for each in members
        if each.audit and budget.growth and baseline
        if (each.build.chroot, each.build.arch) == (baseline.chroot, baseline.arch)
    ]
    checks = {
        each.label: check_budget(budget, each.audit, each.build, baseline)
        for each in own or members
        if each.audit
    }
    unread = replace(next(iter(checks.values())), result="unchecked", actual=None, estimate=False)
    checks |= {
        each.label: replace(unread, message=each.obstacle or "") for each in own or members if not each.audit
    }
    label, worst = min(
        checks.items(), key=lambda it: (_WORST_FIRST.index(it[1].result), -(it[1].actual or 0))
    )
    message = f"{worst.message} in {label}"
    if own and len(own) < len(members):
        message += ", the only chroot with a baseline"
    others = [other for other, check in checks.items() if other != label and check.result == worst.result]
    if others and worst.result != "met":
        message += f"; also {worst.result} in {listed(others, 3)}"
    return replace(worst, message=message)
