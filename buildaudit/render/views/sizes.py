"""Weights and costs in words."""

from collections.abc import Iterable, Sequence

from buildaudit.audit.result import AuditedRequirement, Cost
from buildaudit.model.units import counted, size
from buildaudit.model.weight import Weight
from buildaudit.render.report import Cell

_NAMES = {"download_size": "download", "installed_size": "installed"}
_NOTABLE_DOUBT = 1 << 20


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
        return sorted(requirements, key=lambda each: (-self.rank(each.cost), -(each.cost or Cost()).packages))

    def rank(self, weight: object) -> int:
        """Its size, or the middle of its range."""
        count = self.of(weight) or 0
        return (count + (self._upper_end(weight) or count)) // 2

    def cell(self, weight: object) -> Cell | None:
        count = self.of(weight)
        if count is None:
            return None
        most = self._upper_end(weight)
        return Cell(
            _mark(weight) + size(count) + (f" to {size(most)}" if most else ""), order=self.rank(weight)
        )

    def _upper_end(self, weight: object) -> int | None:
        """Only where much of a cost is in doubt."""
        count, most = self.of(weight) or 0, self.of(getattr(weight, "up_to", None)) or 0
        return most if most - count > max(count, _NOTABLE_DOUBT) else None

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
