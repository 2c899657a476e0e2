"""What became of one recorded package."""

from typing import Literal

from buildaudit.model.package import Package
from buildaudit.model.record import Record
from buildaudit.rebuild.plan import Plan

STAND_IN = "stand-in: "
"""Before an origin, also in the lock: this is another's build of the same NEVRA."""


class Pin(Record, kw_only=True):
    wanted: Package
    status: Literal["exact", "substituted", "gone"]
    found: Package | None = None
    url: str | None = None
    sha256: str | None = None
    """None until it is downloaded."""
    origin: str | None = None
    """A repo's id, or the archive that still had it."""
    signature_checked: bool = False
    reason: str | None = None
    """Why it is not exact."""

    @property
    def is_namesake(self) -> bool:
        """Whether it is another distribution's or project's build of the same NEVRA."""
        return self.status == "substituted" and self.found is not None and self.found.nvra == self.wanted.nvra

    @property
    def place(self) -> str | None:
        return self.origin and self.origin.removeprefix(STAND_IN)

    @property
    def file(self) -> str:
        """Its name in the kit's `packages` folder."""
        return f"{(self.found or self.wanted).nvra}.rpm"


def needs_signature(plan: Plan, package: Package, origin: str | None) -> bool:
    """It does if the repo that it came from checked signatures, then or now."""
    verdicts = [plan.checks_signatures_of(repo) for repo in (package.repo, origin)]
    if verdicts != [None, None]:
        return any(verdicts)
    return plan.signed_by_default and (origin is not None or all(repo.gpgcheck for repo in plan.repos))
