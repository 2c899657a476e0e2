"""Which packages a user asks about: `gcc`, `gcc >= 15`, `gcc-15.1.1-2.fc42` or `qt6-*`."""

import re
from fnmatch import fnmatchcase

from buildaudit.errors import BuildauditError
from buildaudit.knowledge.nevra import spellings
from buildaudit.model.package import Nevra
from buildaudit.model.record import Record
from buildaudit.model.versions import compare

_QUERY = re.compile(
    r"\s*(?P<name>[^\s<>=]+)\s*"
    r"(?:(?P<operator>[<>=]=?)\s*(?:(?P<epoch>\d{1,9}):)?(?P<version>[\w.+~^]+)(?:-(?P<release>[\w.+~^]+))?)?\s*"
)


class Query(Record):
    text: str
    name: str
    operator: str | None
    epoch: int | None
    version: str
    release: str | None

    def matches(self, package: Nevra) -> bool:
        if self.operator is None:
            return any(fnmatchcase(spelling, self.name) for spelling in spellings(package))
        if not fnmatchcase(package.name, self.name):
            return False
        # What the query leaves out is not compared.
        wanted = Nevra(package.name, self.epoch, self.version, self.release or package.release, None)
        return {-1: "<", 0: "=", 1: ">"}[compare(wanted, package)] in self.operator


def parse_query(text: str) -> Query:
    found = _QUERY.fullmatch(text)
    if found is None:
        raise BuildauditError(
            f"{text!r} does not name a package", "Write it as gcc, 'gcc >= 15', gcc-15.1.1-2.fc42 or 'qt6-*'."
        )
    epoch = int(found["epoch"]) if found["epoch"] else None
    return Query(text, found["name"], found["operator"], epoch, found["version"] or "", found["release"])
