"""A body that is being read."""

import re
from collections.abc import Iterator

from buildaudit.model.record import Record

CHUNK_BYTES = 1 << 18


class Reply(Record):
    size: int | None
    """Where it is known beforehand."""
    chunks: Iterator[bytes]


def shown(text: str) -> str:
    """A URL, or a text with URLs, without their passwords."""
    return re.sub(r'(?<=://)[^/\s"]*@', "", text)
