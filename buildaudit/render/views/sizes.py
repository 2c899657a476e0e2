"""Weights and costs in words."""

from collections.abc import Iterable, Sequence

from buildaudit.audit.result import AuditedRequirement, Cost
from buildaudit.model.units import counted, size
from buildaudit.model.weight import Weight
from buildaudit.render.report import Cell

_NAMES = {"download_size": "download", "installed_size": "installed"}


class Sizes:
    """A log gives download sizes or installed ones. A report keeps to the kind that it knows more of."""

    def __init__(self, weights: Sequence[object]) -> None:
        self._field = max(_NAMES, key=lambda field: sum(getattr(each, field) is not None for each in weights))
        self.name = _NAMES[self._field]

    def of(self, weight: object) -> int | None:
        count: int | None = getattr(weight, self._field, None)
        return count

    def total(self, weights: Iterable[object]) -> int:
        return sum(self.of(each) or 0 for each in weights)

    def costliest(self, requirements: Sequence[AuditedRequirement]) -> list[AuditedRequirement]:
        return sorted(
            requirements, key=lambda each: (-(self.of(each.cost) or 0), -(each.cost or Cost()).packages)
        )

    def cell(self, weight: object) -> Cell | None:
        count = self.of(weight)
        return None if count is None else Cell(_mark(weight) + size(count), order=count)

    def words(self, weight: Weight) -> str:
        count = self.of(weight)
        return counted(weight.packages, "package") + ("" if count is None else f", {size(count)} {self.name}")

    def amount(self, weight: Weight) -> str:
        """For a sentence: its size or else its packages, and how sure that is."""
        count = self.of(weight)
        lead = {"~ ": "about ", "≥ ": "at least "}.get(_mark(weight), "")
        return lead + (counted(weight.packages, "package") if count is None else size(count))


def count_cell(cost: Cost | None) -> Cell | None:
    return None if cost is None else Cell(f"{_mark(cost)}{cost.packages}", order=cost.packages)


def _mark(cost: object) -> str:
    if not isinstance(cost, Cost):
        return ""
    return "~ " if cost.estimate else "≥ " if cost.lower_bound and cost.packages else ""
