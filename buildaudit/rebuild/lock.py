"""The lock: where each package was found, and its checksum.

It is one line a package, with tabs between the fields, so that the kit's shell can read it too.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from buildaudit import disk
from buildaudit.errors import BuildauditError
from buildaudit.model.package import Package
from buildaudit.model.record import Record
from buildaudit.rebuild import safety

LOCK_FILE = "packages.lock"
VERSION = 1
_HEADER = re.compile(r"# buildaudit lock (\d{1,9})")
_ENTRY = re.compile(r"(\S+)-(\d{1,10}):([^\s-]+)-([^\s-]+)\.(\w+)\t([0-9a-f]{64})\t(\S+)\t([^\t]+)")


class Locked(Record):
    package: Package
    sha256: str
    url: str
    origin: str
    """A repo's id, or the archive that still had it."""


def read_lock(path: Path) -> list[Locked]:
    first, *lines = path.read_text(encoding="utf-8-sig", errors="replace").split("\n")
    header = _HEADER.fullmatch(first.strip())
    if not header:
        raise BuildauditError(f"{path} is no lock of buildaudit's", f"A kit's lock is its {LOCK_FILE}.")
    if int(header[1]) > VERSION:
        raise BuildauditError(
            f"{path} is a lock of version {header[1]}, which is too new", "Update buildaudit."
        )
    entries = []
    for number, line in enumerate(map(str.strip, lines), 2):
        if not line or line.startswith("#"):
            continue
        found = _ENTRY.fullmatch(line)
        if not found:
            raise BuildauditError(
                f"line {number} of {path} is not a NEVRA, a SHA-256, a URL and an origin with tabs between",
                "Delete the line, and that package is searched for again.",
            )
        name, epoch, version, release, arch, sha256, url, origin = found.groups()
        package = Package(name, int(epoch), version, release, arch)
        safety.check_package(package)
        entries.append(Locked(package, sha256, url, origin))
    return entries


def write_lock(path: Path, entries: Iterable[Locked]) -> None:
    lines = []
    for entry in entries:
        package = entry.package
        nevra = f"{package.name}-{package.epoch or 0}:{package.version}-{package.release}.{package.arch}"
        origin = re.sub(r"[^\w .:/@+'()-]", "_", entry.origin, flags=re.ASCII)
        lines.append(f"{nevra}\t{entry.sha256}\t{entry.url}\t{origin}\n")
    header = f"# buildaudit lock {VERSION}\n# package\tsha256\turl\torigin\n"
    disk.put_files(path.parent, {path.name: (header + "".join(sorted(lines))).encode()})
