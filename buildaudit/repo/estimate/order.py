"""What the order of installation tells.

rpm installs a package after those that it needs, except within a loop. Of the packages that are ready it
takes the one that most others need, so those that nothing needs come last. A package's neighbours tell
too little: one needs the other at best half of the time.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from buildaudit.knowledge.names import is_follower
from buildaudit.model.package import Package

# The members of a small loop stand this close, in any order.
_LOOP = 2
# A stray package is within the closing run if more than this many that were asked for precede it.
_STRAY = 3


class Order:
    """Where the log does not show a package's place, the order rules nothing out."""

    def __init__(self, transactions: Sequence[Sequence[str]], packages: Mapping[str, Package]) -> None:
        self._packages = packages
        self._places: dict[str, int] = {}
        self._closing: set[str] = set()
        """The run of packages at the end of each transaction that nothing needs."""
        for transaction in transactions:
            listed = [
                name for name in dict.fromkeys(transaction) if name in packages and name not in self._places
            ]
            self._places |= {name: place for place, name in enumerate(listed, len(self._places))}
            scores = [0, *accumulate(self._score(packages[name]) for name in reversed(listed))]
            self._closing.update(listed[len(listed) - scores.index(max(scores)) :])

    def is_needed(self, package: str) -> bool:
        return package in self._places and package not in self._closing

    def allows(self, needer: str, needed: str) -> bool:
        return self._steps(needer, needed) <= _LOOP

    def rules_out(self, needer: str, needed: str) -> bool:
        """Even in a large loop."""
        return (
            needed in self._closing and bool(self._packages[needed].direct) and self.is_later(needed, needer)
        )

    def is_later(self, one: str, other: str) -> bool:
        return self._steps(other, one) > 0

    def may_need_back(self, needer: str, needed: str, *, are_kin: bool) -> bool:
        """Whether their places fit a loop, or a package that the base buildroot adds for `needer`."""
        steps = self._steps(needer, needed)
        return (
            0 < steps <= _LOOP or (steps > 0 and needed in self._closing) or (are_kin and -_LOOP <= steps < 0)
        )

    def sorted(self, packages: Iterable[str]) -> list[str]:
        return sorted(packages, key=lambda name: self._places.get(name, -1))

    def _steps(self, start: str, end: str) -> int:
        places = self._places
        return places[end] - places[start] if start in places and end in places else 0

    @staticmethod
    def _score(package: Package) -> float:
        """For the closing run. Weak and conditional dependencies are in it too, since nothing needs them."""
        if package.direct is not False:
            return 1
        return 0.1 if package.weak or is_follower(package.name) else -_STRAY
