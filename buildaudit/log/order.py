"""The order in which rpm installed a transaction's packages, from the package manager's progress lines."""

from bisect import bisect_left

from buildaudit.log.tables import Table
from buildaudit.log.transcript import Transcript, decoded, pattern

# yum puts the epoch before the name. dnf5 has no colon, and cuts the name to fit its column.
_PROGRESS = r"Installing(?: *+:)? ++(?:\d{1,9}:)?(\w[\w.+:~^-]{0,400}+)"


def install_order(log: Transcript, table: Table, end: int) -> tuple[str, ...]:
    """Empty unless the lines before `end` account for every package, since a gap would mislead."""
    packages = [row.package for row in table.rows if row.action == "install"]
    spellings = sorted(
        (f"{package.name}-{epoch}{package.version}-{package.release}.{package.arch}", number)
        for number, package in enumerate(packages)
        for epoch in ("", f"{package.epoch}:")
    )
    placed: dict[int, str] = {}
    for found in log.finditer(pattern(_PROGRESS), table.end, end):
        shown = decoded(found[1])
        # Packages that are cut to the same text are siblings, so their order among them matters little.
        for at in range(bisect_left(spellings, (shown,)), len(spellings)):
            spelling, number = spellings[at]
            if not spelling.startswith(shown):
                break
            if number not in placed:
                placed[number] = packages[number].name
                del spellings[at]
                break
    return tuple(dict.fromkeys(placed.values())) if len(placed) == len(packages) else ()
