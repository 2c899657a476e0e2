"""The base of every model and result."""

from collections.abc import Iterator
from itertools import chain
from typing import dataclass_transform

import msgspec

SCHEMA = 1
"""The version of every JSON document. Fields may be added within it, never changed or removed."""
_INDENTED_AT_ONCE = 1 << 20


@dataclass_transform(frozen_default=True)
class Record(msgspec.Struct, frozen=True):
    """Immutable, comparable, and checked against its annotations when it is read from JSON."""


def to_json(record: object) -> bytes:
    return b"".join(json_pieces(record))


def json_pieces(record: object) -> Iterator[bytes]:
    """An indented document. Indenting a large one at once would need several copies of it in memory."""
    document = msgspec.Raw(msgspec.json.encode(record, order="deterministic"))
    return chain(_indented(document, b"\n"), [b"\n"])


def _indented(value: msgspec.Raw, line_start: bytes) -> Iterator[bytes]:
    if len(value) <= _INDENTED_AT_ONCE or memoryview(value)[0] != ord("{"):
        yield msgspec.json.format(value, indent=1).replace(b"\n", line_start)
        return
    for number, (key, member) in enumerate(msgspec.json.decode(value, type=dict[str, msgspec.Raw]).items()):
        yield b"%s%s %s: " % (b"," if number else b"{", line_start, msgspec.json.encode(key))
        yield from _indented(member, line_start + b" ")
    yield line_start + b"}"
