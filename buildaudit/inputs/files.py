"""Reads a file or standard input, compressed or not, within a limit."""

import io
import sys
from pathlib import Path
from typing import IO

from buildaudit import disk
from buildaudit.disk.spool import HELD_BYTES, PIECE, Data, Spool
from buildaudit.errors import BuildauditError
from buildaudit.log.refusal import refuse_by_head
from buildaudit.model.units import size

MAX_BYTES = 2 << 30
"""After decompression."""
_COMPRESSED = (b"\x1f\x8b", b"\xfd7zXZ\0", b"BZh", b"\x28\xb5\x2f\xfd")


def read_file(path: Path) -> Data:
    try:
        with disk.open_input(path) as file:
            return _read(file, path.name)
    except FileNotFoundError:
        raise BuildauditError(f"{path} does not exist", "Check the path.") from None
    except OSError as error:
        raise BuildauditError(f"{path} cannot be read: {error.strerror}") from None


def read_standard_input() -> Data:
    if sys.stdin is None or sys.stdin.isatty():
        raise BuildauditError("nothing is piped to standard input", "Try: buildaudit show - < build.log")
    disk.note_input(Path("/dev/stdin"))
    return _read(sys.stdin.buffer, "standard input")


def _read(file: IO[bytes], name: str) -> Data:
    if file.seekable():
        start = file.tell()
        length = file.seek(0, io.SEEK_END) - start
        file.seek(start)
        _check_length(length, name)
        # A device has no length, and may have no end.
        data = _copied(file, name) if length else b""
    else:
        data = _copied(file, name)
    return _decompressed(data, name) if data[:8].startswith(_COMPRESSED) else data


def _copied(stream: IO[bytes], name: str) -> Data:
    """A file that is mapped in place would kill the process if its writer began it anew."""
    spool = Spool()
    # What fits in memory comes in one piece, and so is never copied.
    while piece := stream.read(PIECE if spool.size else HELD_BYTES):
        if not spool.size:
            refuse_by_head(name, piece[:512])
        _check_length(spool.size + len(piece), name)
        spool.write(piece)
    return spool.finish()


class _Reader(io.RawIOBase):
    """It has no name, since xopen trusts one over the content, and servers leave wrong suffixes."""

    def __init__(self, data: Data) -> None:
        self._data, self._position = data, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        piece = self._data[self._position : self._position + len(buffer)]
        buffer[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)


def _decompressed(data: Data, name: str) -> Data:
    from xopen import xopen

    try:
        with xopen(io.BufferedReader(_Reader(data)), "rb", threads=0) as stream:
            return _copied(stream, name)
    except BuildauditError:
        raise
    except EOFError:
        raise BuildauditError(f"{name} is a truncated archive", "Download it again.") from None
    except Exception as error:  # Each decompressor has errors of its own, with no base in common.
        raise BuildauditError(f"{name} is a damaged archive: {error}", "Download it again.") from None


def _check_length(length: int, name: str) -> None:
    if length > MAX_BYTES:
        raise BuildauditError(
            f"{name} is larger than the limit of {size(MAX_BYTES)}",
            "Keep its beginning and its end, as with `head -c 100M` and `tail -c 100M`.",
        )
