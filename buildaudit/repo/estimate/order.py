"""What the order of installation tells.

rpm installs a package after those that it needs, except within a loop. Of the packages that are ready it
takes the one that most others need, so those that nothing needs come last. Neighbours are related only
about half the time, which is too seldom to build on.
"""

from collections.abc import Iterable, Mapping, Sequence

from buildaudit.knowledge.names import is_follower
from buildaudit.model.package import Package

# The members of a loop stand together, in any order.
_LOOP = 2


class Order:
    """Where the log does not show a package's place, the order rules nothing out."""

    def __init__(self, transactions: Sequence[Sequence[str]], packages: Mapping[str, Package]) -> None:
        self._places: dict[str, int] = {}
        self._unasked_leaves = {name for name, each in packages.items() if each.weak or is_follower(name)}
        self.needed: set[str] = set()
        """Those before the closing run of packages that nothing needs."""
        self._closing: set[str] = set()
        for transaction in transactions:
            listed = [name for name in transaction if name in packages]
            self._places |= {name: place for place, name in enumerate(listed, len(self._places))}
            while listed and (packages[listed[-1]].direct is not False or listed[-1] in self._unasked_leaves):
                self._closing.add(listed.pop())
            self.needed.update(listed)

    def allows(self, needer: str, needed: str) -> bool:
        return self._steps(needer, needed) <= _LOOP

    def rules_out(self, needer: str, needed: str) -> bool:
        """Even in a large loop."""
        is_asked_leaf = needed in self._closing and needed not in self._unasked_leaves
        return is_asked_leaf and self._steps(needer, needed) > 0

    def is_later(self, one: str, other: str) -> bool:
        return self._steps(other, one) > 0

    def may_need_back(self, needer: str, needed: str, *, are_kin: bool) -> bool:
        """Whether their places fit a loop, or a package that the base buildroot adds for `needer`."""
        steps = self._steps(needer, needed)
        return (
            0 < steps <= _LOOP or (steps > 0 and needed in self._unasked_leaves) or (are_kin and steps == -1)
        )

    def sorted(self, packages: Iterable[str]) -> list[str]:
        return sorted(packages, key=lambda name: self._places.get(name, -1))

    def _steps(self, start: str, end: str) -> int:
        return self._places[end] - self._places[start] if {start, end} <= self._places.keys() else 0
