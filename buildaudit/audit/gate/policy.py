"""What a gate demands."""

import fnmatch
import re
from collections.abc import Collection
from pathlib import Path
from typing import Literal

from buildaudit.audit.codes import CODES
from buildaudit.model.record import Record

SEVERITIES = ("info", "warning", "error")
Total = Literal["buildroot", "added"]
Each = Literal["requirement", "feature", "runtime"]
"""A budget of these holds for each one by itself."""
Scope = Total | Each
Measure = Literal["packages", "download_size", "installed_size"]


class Budget(Record, kw_only=True):
    scope: Scope
    measure: Measure
    growth: bool = False
    limit: float
    """Packages, bytes or per cent."""
    in_percent: bool = False

    @property
    def name(self) -> str:
        return f"{self.scope}{'_growth' if self.growth else ''}.{self.measure}"


class Ignore(Record, kw_only=True):
    code: str
    subject: str | None = None
    """`*` stands for any text. None is for every finding of the code."""
    reason: str

    def covers(self, subject: str) -> bool:
        if self.subject is None:
            return True
        # Brackets are literal: they occur in names such as python3dist(a[b]).
        return fnmatch.fnmatchcase(subject, re.sub(r"[\[?]", r"[\g<0>]", self.subject))


class Policy(Record, kw_only=True):
    fail_on: tuple[str, ...] = ()
    """Severities and finding codes."""
    budgets: tuple[Budget, ...] = ()
    baseline: Path | None = None
    ignores: tuple[Ignore, ...] = ()


def triggers() -> list[str]:
    """The words that `fail_on` takes."""
    return [*SEVERITIES, *CODES]


def choices_hint(word: str, choices: Collection[str]) -> str:
    import difflib

    close = difflib.get_close_matches(word[:100].lower(), choices, n=1, cutoff=0.75)
    return f"Did you mean `{close[0]}`?" if close else f"Choose from: {', '.join(choices)}."
