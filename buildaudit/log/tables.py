"""The transaction tables of yum, dnf4 and dnf5.

A row is read as five words, however they are spaced, so wrapped rows and collapsed logs need no care.
"""

import re
import sys
from collections import Counter
from functools import cache
from typing import Literal

from buildaudit.knowledge.arches import ARCH
from buildaudit.knowledge.nevra import split_evr
from buildaudit.log.transcript import Transcript, decoded, pattern
from buildaudit.model.build import PackageManager
from buildaudit.model.package import Package
from buildaudit.model.record import Record

Action = Literal["install", "upgrade", "downgrade", "reinstall", "remove", "replace", "skip"]


class Heading(Record):
    action: Action
    direct: bool | None = None
    weak: bool = False


HEADINGS = {
    "Installing:": Heading("install", direct=True),
    "Installing group/module packages:": Heading("install", direct=True),
    "Installing group packages:": Heading("install", direct=True),
    "Installing for group ": Heading("install", direct=True),
    "Installing dependencies:": Heading("install", direct=False),
    "Installing for dependencies:": Heading("install", direct=False),
    "Installing weak dependencies:": Heading("install", direct=False, weak=True),
    "Upgrading:": Heading("upgrade"),
    "Upgrading dependencies:": Heading("upgrade"),
    "Updating:": Heading("upgrade"),
    "Updating for ": Heading("upgrade"),
    "Downgrading:": Heading("downgrade"),
    "Downgrading for dependencies:": Heading("downgrade"),
    "Reinstalling:": Heading("reinstall"),
    "Removing:": Heading("remove"),
    "Removing dependent packages:": Heading("remove"),
    "Removing unused dependencies:": Heading("remove"),
    "Removing for dependencies:": Heading("remove"),
    "Skipping packages with ": Heading("skip"),
    "Skipped (dependency problems):": Heading("skip"),
    "Not installed:": Heading("skip"),
    "Not available:": Heading("skip"),
    "Changing reason:": Heading("skip"),
}
SUMMARY = "Transaction Summary"

_COUNTED: dict[bytes, Action] = {
    b"Install": "install",
    b"Upgrad": "upgrade",
    b"Updat": "upgrade",
    b"Downgrad": "downgrade",
    b"Reinstall": "reinstall",
    b"Remov": "remove",
    b"Eras": "remove",
}
_POWERS = {b"k": 1, b"K": 1, b"M": 2, b"G": 3, b"T": 4}
_ROW = (
    rf"(?<!\S)(?P<replaced>replacing\s++)?(?P<name>[\w+][\w.+-]{{0,200}}+)\s++(?P<arch>{ARCH})\s++"
    r"(?:\S{1,200}+\s++->\s++)?(?P<evr>\w[\w.+:~^-]{0,200}+)\s++(?:(?P<repo>\S{1,300}+)\s++)?"
    r"(?P<size>\d{1,4}(?:[.,]\d)?)(?:\s*+(?P<unit>[kMGT]|[KMGT]iB|B))?(?!\S)"
)
_OBSOLETED = rf"replacing\s++(?P<old>[\w.+-]{{1,200}})\.(?P<old_arch>{ARCH})\s++(?P<old_evr>\S{{1,200}})"
_END = r"Transaction Summary|Complete!|Child return|Mock Version|Start[:(]|Dependencies [Rr]esolved"
_COUNT = (
    rf"({'|'.join(map(decoded, _COUNTED))})(?:e|ing:)?\s++(?:(\d{{1,9}}) [Pp]ackage(?:s|\(s\))?|(?=\())"
    r"(?:\s*+\(\+?\s*+(\d{1,9}) Dependent)?"
)
# Rows are sought only this far apart. Standard error's lines can stand between them.
_REACH = 1 << 14


class Row(Record):
    action: Action
    package: Package


class Table(Record):
    """A plan. Whether it was carried out shows only in what follows it."""

    rows: tuple[Row, ...]
    announced: dict[Action, int] | None
    """The counts in the table's own summary, where the log has it."""
    manager: PackageManager
    end: int
    is_translated: bool = False
    """Such a table has no rows where its structure does not show what is done to each package."""

    def mismatches(self) -> list[tuple[Action, int, int]]:
        """Each action whose rows differ in number from the summary: the action, rows, announced."""
        if not self.announced:
            return []
        found = Counter(row.action for row in self.rows)
        return [
            (action, found[action], self.announced.get(action, 0))
            for action in dict.fromkeys(_COUNTED.values())
            if found[action] != self.announced.get(action, 0)
        ]


def read_table(log: Transcript, start: int, limit: int = sys.maxsize) -> Table:
    """The table whose first heading is at `start`. Rows above any heading count as installed.

    A heading is a common word, so the table may turn out empty. No other begins before its `end`.
    """
    rows: list[Row] = []
    heading, position, announced = Heading("install"), start, None
    manager: PackageManager = "dnf4"
    while found := log.search(_parts(), position, min(limit, position + _REACH)):
        # The window may have ended inside the part.
        found = log.match(_parts(), found.start()) or found
        if found["end"]:
            if found["end"] == SUMMARY.encode():
                announced, position = _summary(log, found.end())
            break
        position = found.end()
        if found["heading"]:
            heading = HEADINGS[decoded(found["heading"])]
        elif found["old"]:
            epoch, version, release = split_evr(decoded(found["old_evr"]))
            old = Package(decoded(found["old"]), epoch or 0, version, release, decoded(found["old_arch"]))
            rows.append(Row("replace", old))
        else:
            package = _package(found, heading)
            rows.append(Row("replace" if found["replaced"] else heading.action, package))
            if package.installed_size is not None:
                manager = "dnf5"
    return Table(tuple(rows), announced, manager, position)


def first_row(log: Transcript, start: int, end: int) -> int | None:
    found = log.search(pattern(_ROW), start, end)
    return found.start() if found else None


@cache
def _parts() -> re.Pattern[bytes]:
    headings = "|".join(map(re.escape, HEADINGS))
    return pattern(f"(?P<end>{_END})|(?P<heading>{headings})|{_OBSOLETED}|{_ROW}")


def _package(row: re.Match[bytes], heading: Heading) -> Package:
    unit = row["unit"] or b""
    size = round(float(row["size"].replace(b",", b".")) * 1024 ** _POWERS.get(unit[:1], 0))
    # Only dnf5 writes a B, and only dnf5 shows the installed size.
    installed = unit.endswith(b"B")
    epoch, version, release = split_evr(row["evr"].decode())
    return Package(
        row["name"].decode(),
        epoch or 0,
        version,
        release,
        row["arch"].decode(),
        repo=decoded(row["repo"]) if row["repo"] else None,
        direct=heading.direct,
        weak=heading.weak,
        download_size=None if installed else size,
        installed_size=size if installed else None,
    )


def _summary(log: Transcript, position: int) -> tuple[dict[Action, int], int]:
    counts: dict[Action, int] = {}
    stop = log.search(pattern(rf"{_END}|Running [Tt]ransaction|Downloading [Pp]"), position, position + 2000)
    for found in log.finditer(pattern(_COUNT), position, stop.start() if stop else position + 2000):
        counts.setdefault(_COUNTED[found[1]], int(found[2] or 0) + int(found[3] or 0))
        position = found.end()
    return counts, position
