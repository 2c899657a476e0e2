"""What the start of an RPM tells, whichever rpm this machine has, or none."""

import binascii
import contextlib
import struct
from pathlib import Path

MAGIC = b"\xed\xab\xee\xdb"
# Packages of format 4 have the number 3, and those of format 6 the number 4.
_NEWEST_NUMBER = 4
_LEAD_BYTES = 96
# DSA, RSA, PGP and GPG; and OPENPGP, which an rpm before 6 does not see.
_OPENPGP = 278
_SIGNATURE_TAGS = {267, 268, 1002, 1005, _OPENPGP}


def is_rpm(path: Path) -> bool:
    return _start(path, len(MAGIC)) == MAGIC


def has_unknown_format(path: Path) -> bool:
    return is_rpm(path) and _start(path, 5)[4:] > bytes([_NEWEST_NUMBER])


def is_signed(path: Path) -> bool:
    return bool(signatures(path))


def signatures(path: Path) -> list[bytes]:
    """Its OpenPGP packets, unverified. For a file whose headers rpm has accepted."""
    with path.open("rb") as file:
        entries, size = struct.unpack_from(">II", file.read(_LEAD_BYTES + 16), _LEAD_BYTES + 8)
        index, store = file.read(16 * entries), file.read(size)
    found: list[bytes] = []
    for tag, _kind, start, count in struct.iter_unpack(">4I", index):
        if tag == _OPENPGP:
            with contextlib.suppress(ValueError):
                found += map(binascii.a2b_base64, store[start:].split(b"\0", count)[:count])
        elif tag in _SIGNATURE_TAGS:
            found.append(store[start : start + count])
    return found


def _start(path: Path, length: int) -> bytes:
    with path.open("rb") as file:
        return file.read(length)
