"""Bytes of any size in little memory. What is large goes to a temporary file, and is read through a map."""

import mmap
import os
import re
from collections.abc import Iterable, Iterator
from typing import IO

from buildaudit.errors import BuildauditError

HELD_BYTES = 16 << 20
PIECE = 1 << 20
_OVERLAP = 1 << 16
"""How far past its piece a match is sought. One that is found can be longer."""
_REGION = 2 << 20
"""The most that the kernel maps for one access."""
_RESIDENT_REGIONS = 8


class Mapped(mmap.mmap):
    """Reads as `bytes` does, and gives back the pages that it has read."""

    regions: set[int]

    def touch(self, offset: int) -> None:
        """To be told of each place that is read through the buffer, as `re` does."""
        if (region := offset // _REGION) not in self.regions:
            if len(self.regions) >= _RESIDENT_REGIONS:
                self.madvise(mmap.MADV_DONTNEED)
                self.regions.clear()
            self.regions.add(region)

    def __getitem__(self, stretch: slice) -> bytes:  # type: ignore[override]
        self.touch(stretch.start or 0)
        return super().__getitem__(stretch)

    def find(self, literal: bytes, start: int = 0, end: int | None = None) -> int:  # type: ignore[override]
        end = len(self) if end is None else min(end, len(self))
        for first in range(start, end, PIECE):
            self.touch(first)
            if (at := super().find(literal, first, min(end, first + PIECE + len(literal)))) >= 0:
                return at
        return -1

    def rfind(self, literal: bytes, start: int, end: int) -> int:  # type: ignore[override]
        for last in range(min(end, len(self)), start, -PIECE):
            self.touch(last)
            if (at := super().rfind(literal, max(start, last - PIECE - len(literal)), last)) >= 0:
                return at
        return -1

    def count(self, byte: bytes, start: int, end: int) -> int:
        return sum(piece.count(byte) for piece in pieces_of(self, start, end))


Data = bytes | Mapped


def pieces_of(data: Data, start: int, end: int) -> Iterator[bytes]:
    return (data[first : min(end, first + PIECE)] for first in range(start, end, PIECE))


def matches_in(data: Data, wanted: re.Pattern[bytes], start: int, end: int) -> Iterator[re.Match[bytes]]:
    if isinstance(data, bytes):
        return wanted.finditer(data, start, end)
    return _matches_by_pieces(data, wanted, start, min(end, len(data)))


def _matches_by_pieces(
    data: Mapped, wanted: re.Pattern[bytes], start: int, end: int
) -> Iterator[re.Match[bytes]]:
    while (edge := start + PIECE) + _OVERLAP < end:
        data.touch(start)
        matches, start = wanted.finditer(data, start, edge + _OVERLAP), edge
        for found in matches:
            if found.end() < edge:
                yield found
                continue
            if found.start() < edge:
                # It may have taken the end of the overlap for the end of the text.
                whole = wanted.match(data, found.start(), end)
                start = max(whole.end() if whole else 0, found.start() + 1)
                yield from [whole] if whole else []
            break
    data.touch(start)
    yield from wanted.finditer(data, start, end)


class Spool:
    """Collects bytes, in memory up to a `share` of `HELD_BYTES`."""

    def __init__(self, share: float = 1) -> None:
        self.size = 0
        self._most = HELD_BYTES * share
        self._held: list[bytes] = []
        self._file: IO[bytes] | None = None

    def write(self, piece: bytes) -> None:
        self.size += len(piece)
        self._held.append(piece)
        if self.size <= self._most:
            return
        import tempfile

        # Fedora keeps /tmp in memory.
        on_disk = "TMPDIR" not in os.environ and os.access("/var/tmp", os.W_OK)
        folder = "/var/tmp" if on_disk else None
        try:
            self._file = self._file or tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
            self._file.writelines(self._held)
            self._file.flush()
        except OSError as error:
            raise BuildauditError(
                f"a large log needs a temporary file, which cannot be written: {error.strerror}",
                "Set TMPDIR to a folder with room for three times the log.",
            ) from None
        self._held.clear()

    def extend(self, pieces: Iterable[bytes]) -> None:
        for piece in pieces:
            self.write(piece)

    def finish(self) -> Data:
        if self._file is None:
            return b"".join(self._held)
        data = Mapped(self._file.fileno(), 0, access=mmap.ACCESS_READ)
        data.regions = set()
        return data

    def __del__(self) -> None:
        if self._file:
            # What could not be written has been reported.
            self._file.raw.close()  # type: ignore[attr-defined]
