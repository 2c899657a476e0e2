"""What the start of an RPM tells, whichever rpm this machine has, or none."""

import struct
from pathlib import Path

MAGIC = b"\xed\xab\xee\xdb"
# Packages of format 4 have the number 3, and those of format 6 the number 4.
_NEWEST_NUMBER = 4
_LEAD_BYTES = 96
# DSA, RSA, PGP and GPG; and OPENPGP, which an rpm before 6 does not see.
_SIGNATURE_TAGS = {267, 268, 1002, 1005, 278}


def is_rpm(path: Path) -> bool:
    return _start(path, len(MAGIC)) == MAGIC


def has_unknown_format(path: Path) -> bool:
    return is_rpm(path) and _start(path, 5)[4:] > bytes([_NEWEST_NUMBER])


def is_signed(path: Path) -> bool:
    """Whether it carries a signature. For a file whose headers rpm has accepted."""
    with path.open("rb") as file:
        (entries,) = struct.unpack_from(">I", file.read(_LEAD_BYTES + 16), _LEAD_BYTES + 8)
        return any(tag in _SIGNATURE_TAGS for (tag,) in struct.iter_unpack(">I12x", file.read(16 * entries)))


def _start(path: Path, length: int) -> bytes:
    with path.open("rb") as file:
        return file.read(length)
