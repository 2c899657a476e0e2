"""The base of every model and result."""

from typing import dataclass_transform

import msgspec

SCHEMA = 1
"""The version of every JSON document. Fields may be added within it, never changed or removed."""


@dataclass_transform(frozen_default=True)
class Record(msgspec.Struct, frozen=True):
    """Immutable, comparable, and checked against its annotations when it is read from JSON."""


def to_json(record: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(record, order="deterministic"), indent=1) + b"\n"
