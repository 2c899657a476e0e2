"""A body that is being read."""

import re
from collections.abc import Iterator

from buildaudit.model.record import Record

CHUNK_BYTES = 1 << 18


class Reply(Record):
    size: int | None
    """Where it is known beforehand."""
    chunks: Iterator[bytes]


def shown(url: str) -> str:
    """A URL for a message, without its password."""
    return re.sub(r"(?<=://)[^/@]*@", "", url, count=1)
