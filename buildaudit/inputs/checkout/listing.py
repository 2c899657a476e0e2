"""dist-git's `sources` file, which lists what the lookaside cache keeps."""

import hashlib
import re
from pathlib import Path

from buildaudit import disk
from buildaudit.errors import BuildauditError
from buildaudit.model.record import Record

NAME = "sources"
_MAX_BYTES = 1 << 20
_FILE = r"(?P<name>[^-./\x00-\x1f\x7f][^/\x00-\x1f\x7f]*)"
_LINES = (
    re.compile(rf"(?P<kind>MD5|SHA1|SHA256|SHA512) \({_FILE}\) = (?P<sum>[0-9a-f]+)"),
    re.compile(rf"(?P<sum>[0-9a-f]{{32}}) [ *]?{_FILE}"),
)


class Listed(Record):
    name: str
    kind: str
    checksum: str

    @property
    def line(self) -> str:
        return f"{self.kind} ({self.name}) = {self.checksum}\n"

    def matches(self, path: Path) -> bool:
        disk.note_input(path)
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, lambda: hashlib.new(self.kind.lower(), usedforsecurity=False))
        return digest.hexdigest() == self.checksum


def read_listing(folder: Path) -> list[Listed]:
    if not (path := folder / NAME).is_file():
        return []
    with disk.open_input(path) as file:
        lines = file.read(_MAX_BYTES).decode(errors="replace").split("\n")
    entries = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if found := next(filter(None, (form.fullmatch(line) for form in _LINES)), None):
            entries.append(Listed(found["name"], found.groupdict().get("kind", "MD5"), found["sum"]))
        elif line and not line.startswith("#"):
            raise BuildauditError(
                f"line {number} of {path} is no checksum and file name",
                "`fedpkg new-sources` writes it anew. Or give the sources with --sources DIR.",
            )
    return entries
