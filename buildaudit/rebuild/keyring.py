"""Tells whether a package names one of a kit's keys as its signer. The kit itself verifies the signature."""

import base64
import contextlib
import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from buildaudit import rpmlead

_BEGIN = b"-----BEGIN PGP PUBLIC KEY BLOCK-----"
_BASE64_LINE = re.compile(rb"(?m)^[A-Za-z0-9+/]+=*(?=[ \r]*$)")
_KEY_AND_SUBKEY = (6, 14)


def key_ids(armored: bytes) -> set[bytes]:
    """Of each key and subkey, as RFC 9580 defines them. What is no key has none."""
    ids = set()
    for text in armored.split(_BEGIN)[1:]:
        block = text.partition(b"-----END")[0]
        with contextlib.suppress(ValueError, IndexError):
            for tag, body in _packets(base64.b64decode(b"".join(_BASE64_LINE.findall(block)))):
                if tag in _KEY_AND_SUBKEY and body[0] == 4:
                    ids.add(hashlib.sha1(b"\x99" + (len(body) & 0xFFFF).to_bytes(2) + body).digest()[-8:])
                elif tag in _KEY_AND_SUBKEY and body[0] == 6:
                    ids.add(hashlib.sha256(b"\x9b" + len(body).to_bytes(4) + body).digest()[:8])
    return ids


def is_signed_by(rpm: Path, ids: set[bytes]) -> bool:
    """A signature of any version holds its key's id, alone or within the fingerprint."""
    return any(key in signature for signature in rpmlead.signatures(rpm) for key in ids)


def _packets(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        first, second = data[at], data[at + 1]
        if not first & 0x40:
            tag, start = first >> 2 & 0xF, at + 1 + (1 << (first & 3))
            length = int.from_bytes(data[at + 1 : start])
        elif second < 192:
            tag, start, length = first & 0x3F, at + 2, second
        elif second < 255:
            tag, start, length = first & 0x3F, at + 3, ((second - 192) << 8) + data[at + 2] + 192
        else:
            tag, start, length = first & 0x3F, at + 6, int.from_bytes(data[at + 2 : at + 6])
        at = start + length
        yield tag, data[start:at]
