"""What a gate decided."""

from typing import Literal

from buildaudit.model.record import Record


class BudgetCheck(Record, kw_only=True):
    budget: str
    """Its place in the policy, such as `growth.packages`."""
    limit: str
    actual: int | None
    """Packages or bytes."""
    result: Literal["met", "exceeded", "unchecked"]
    message: str
    estimate: bool = False
    """Whether `actual` is an estimated cost."""


class Ignored(Record, kw_only=True):
    code: str
    message: str
    reason: str


class Gate(Record, kw_only=True):
    passed: bool
    fail_on: tuple[str, ...] = ()
    failing: tuple[int, ...] = ()
    """The findings that trip the gate, as indexes into the audit's."""
    budgets: tuple[BudgetCheck, ...] = ()
    ignored: tuple[Ignored, ...] = ()
    """These are left out of the audit's findings."""
    unused_ignores: tuple[str, ...] = ()

    @property
    def tripped(self) -> bool:
        """A gate that neither passed nor tripped has a budget or a build that could not be checked."""
        return bool(self.failing) or any(check.result == "exceeded" for check in self.budgets)
