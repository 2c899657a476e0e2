"""Budgets against a build. Part of a sum can show that a budget is exceeded, never that it is met."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, TypeVar, get_args

from msgspec.structs import asdict, replace

from buildaudit.audit.gate.policy import Budget, Measure, Scope, Total
from buildaudit.audit.gate.result import BudgetCheck
from buildaudit.audit.result import Audit, AuditedRequirement, Cost, PackageWeight
from buildaudit.knowledge.sections import scripts_after
from buildaudit.model.build import Build
from buildaudit.model.package import Package
from buildaudit.model.units import counted, listed, size
from buildaudit.model.weight import Sized, weigh

# By then, generated BuildRequires are installed too.
_AFTER_INSTALLING = frozenset(scripts_after("%generate_buildrequires"))

_Listed = TypeVar("_Listed", Package, PackageWeight)
_Costs = tuple[dict[str, Cost | None], str | None]
"""By name, and why some may be missing."""


def check_budget(budget: Budget, audit: Audit, build: Build, baseline: Build | None) -> BudgetCheck:
    if budget.scope not in get_args(Total):
        return _check_each(budget, audit, build)
    if budget.growth:
        assert baseline is not None
        return _check_growth(budget, build, baseline)
    packages = _in_scope(build.packages, budget.scope)
    total = _sum(packages, budget.measure)
    gap = _missing_packages(build, budget.scope, "the build") or _missing_sizes(packages, budget.measure)
    amount = _amount(total, budget.measure, beside=budget.limit)
    if total > budget.limit:
        return _result(budget, "exceeded", total, f"at least {amount}" if gap else amount)
    return _result(budget, "unchecked", None, gap) if gap else _result(budget, "met", total, amount)


def _check_growth(budget: Budget, build: Build, baseline: Build) -> BudgetCheck:
    new, old = _in_scope(build.packages, budget.scope), _in_scope(baseline.packages, budget.scope)
    # A package that is in both adds nothing, whether or not its size is known.
    same = {package.nvra for package in new} & {package.nvra for package in old}
    came, went = ([package for package in side if package.nvra not in same] for side in (new, old))
    gap = (
        _other_chroot(build, baseline)
        or _missing_packages(build, budget.scope, "the build")
        or _missing_packages(baseline, budget.scope, "the baseline")
        or _missing_sizes(came, budget.measure)
        or _missing_sizes(old if budget.in_percent else went, budget.measure, "the baseline")
    )
    if gap:
        return _result(budget, "unchecked", None, gap)
    growth = _sum(came, budget.measure) - _sum(went, budget.measure)
    message = f"{'-' if growth < 0 else '+'}{_amount(abs(growth), budget.measure, beside=budget.limit)}"
    exceeded = growth > budget.limit
    if budget.in_percent:
        before = _sum(old, budget.measure)
        exceeded = growth * 100 > budget.limit * before
        message += f" ({growth / before:+.1%})" if before else " (from none)"
    return _result(budget, "exceeded" if exceeded else "met", growth, message)


def _check_each(budget: Budget, audit: Audit, build: Build) -> BudgetCheck:
    costs, gap = _runtime_costs(audit, build) if budget.scope == "runtime" else _costs(budget, audit, build)
    amounts = {name: getattr(cost, budget.measure, None) for name, cost in costs.items()}
    known = sorted(((amount, name) for name, amount in amounts.items() if amount is not None), reverse=True)
    over = [name for amount, name in known if amount > budget.limit]
    if not over and (lacking := [name for name, amount in amounts.items() if amount is None]):
        gap = gap or f"no {budget.measure.replace('_', ' ')} is known for {listed(lacking)}"
    if gap and not over:
        return _result(budget, "unchecked", None, gap)
    if not (known and known[0][0]):
        return _result(budget, "met", 0, "nothing to count")
    most, name = known[0]
    is_estimate = bool((cost := costs[name]) and cost.estimate)
    message = f"{'about ' * is_estimate}{_amount(most, budget.measure, beside=budget.limit)} for {name}"
    message += f"; also over: {listed(over[1:])}" if over[1:] else ""
    return replace(_result(budget, "exceeded" if over else "met", most, message), estimate=is_estimate)


def _runtime_costs(audit: Audit, build: Build) -> _Costs:
    gaps = [
        *["the logs show no finished RPMs"] * (build.outcome != "success" or not audit.runtime),
        *(note.message for note in audit.notes if note.code == "runtime-cut"),
        *(
            f"only a spec has all the Requires of {each.name}"
            for each in audit.runtime
            if each.generated_only
        ),
        *(
            f"{each.name} needs {each.unpriced[0]}, which has no price"
            for each in audit.runtime
            if each.unpriced
        ),
    ]
    return {each.name: each.cost for each in audit.runtime}, next(iter(gaps), None)


def _costs(budget: Budget, audit: Audit, build: Build) -> _Costs:
    gap = None if audit.metadata and not build.packages else _missing_packages(build, "added", "the build")
    everyone = (*audit.requirements, *audit.generated, *audit.undeclared)
    if audit.added.packages and not any(each.cost for each in everyone):
        gap = gap or "the build does not show which packages were asked for"
    ownerless = [each for each in _in_scope(audit.packages, "added") if not each.brought_by]
    if (unknown := _sum(ownerless, budget.measure)) > budget.limit:
        gap = gap or f"no line is known for {_amount(unknown, budget.measure)}"
    if budget.scope == "requirement":
        return {each.requirement: each.cost for each in everyone if each.cost} | _twins(audit, everyone), gap
    if not build.activity.is_complete("options"):
        gap = gap or "the logs do not show all of the build's options"
    return {each.setting: each.cost_as_set for each in audit.features if each.cost_as_set}, gap


def _twins(audit: Audit, everyone: Sequence[AuditedRequirement]) -> dict[str, Cost | None]:
    """Lines that name the same package cost nothing each, so they count together."""
    alike: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for each in everyone:
        alike[each.packages].add(each.requirement)
    added = [each for each in _in_scope(audit.packages, "added") if each.brought_by]
    return {
        listed(sorted(lines)): Cost(
            **asdict(weigh([each for each in added if lines.issuperset(each.brought_by)])),
            estimate=not audit.metadata,
        )
        for packages, lines in alike.items()
        if packages and len(lines) > 1
    }


def _in_scope(packages: Sequence[_Listed], scope: Scope) -> list[_Listed]:
    return [each for each in packages if scope == "buildroot" or each.stage in ("static", "dynamic")]


def _sum(packages: Sequence[Sized], measure: Measure) -> int:
    return len(packages) if measure == "packages" else sum(getattr(each, measure) or 0 for each in packages)


def _other_chroot(build: Build, baseline: Build) -> str | None:
    if build.chroot and baseline.chroot and build.chroot != baseline.chroot:
        return f"the baseline is of {baseline.chroot}, and the build of {build.chroot}"
    return None


def _missing_packages(build: Build, scope: Scope, side: str) -> str | None:
    if not build.packages:
        return f"{side} has no list of installed packages"
    if build.outcome != "success" and _AFTER_INSTALLING.isdisjoint(phase.name for phase in build.phases):
        return f"{side} may have stopped before all its BuildRequires were installed"
    if scope == "added" and any(package.stage is None for package in build.packages):
        return f"{side} does not show which packages BuildRequires added"
    if not build.packages_complete and (scope == "buildroot" or not _in_scope(build.packages, scope)):
        return f"{side} lists only part of its buildroot"
    return None


def _missing_sizes(packages: Sequence[Package], measure: Measure, side: str = "the build") -> str | None:
    missing = 0 if measure == "packages" else sum(getattr(each, measure) is None for each in packages)
    return (
        f"{side} gives no {measure.replace('_', ' ')} for {counted(missing, 'package')}" if missing else None
    )


def _amount(count: int, measure: Measure, beside: float | None = None) -> str:
    """In bytes where rounding would make it look equal to the limit beside it."""
    if measure == "packages":
        return counted(count, "package")
    hidden = beside is not None and beside != count and size(int(beside)) == size(count)
    return f"{count:,} bytes" if hidden else size(count)


def _result(
    budget: Budget, result: Literal["met", "exceeded", "unchecked"], actual: int | None, message: str
) -> BudgetCheck:
    limit = f"{budget.limit:g}%" if budget.in_percent else _amount(int(budget.limit), budget.measure)
    return BudgetCheck(
        budget=budget.name, limit="+" * budget.growth + limit, actual=actual, result=result, message=message
    )
