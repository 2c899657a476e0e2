"""Reads a file or standard input, compressed or not, within a limit."""

import io
import sys
from pathlib import Path
from typing import IO

from buildaudit import disk
from buildaudit.errors import BuildauditError
from buildaudit.log.refusal import refuse_by_head
from buildaudit.model.units import size

MAX_BYTES = 2 << 30
"""After decompression."""
_HELD_BYTES = 64 << 20
"""Anything larger is measured before it is held in memory."""
_PIECE = 1 << 20
_COMPRESSED = (b"\x1f\x8b", b"\xfd7zXZ\0", b"BZh", b"\x28\xb5\x2f\xfd")


def read_file(path: Path) -> bytes:
    try:
        with disk.open_input(path) as file:
            return _read(file, path.name)
    except FileNotFoundError:
        raise BuildauditError(f"{path} does not exist", "Check the path.") from None
    except OSError as error:
        raise BuildauditError(f"{path} cannot be read: {error.strerror}") from None


def read_standard_input() -> bytes:
    if sys.stdin is None or sys.stdin.isatty():
        raise BuildauditError("nothing is piped to standard input", "Try: buildaudit show - < build.log")
    disk.note_input(Path("/dev/stdin"))
    return _read(sys.stdin.buffer, "standard input")


def _read(file: IO[bytes], name: str) -> bytes:
    if not file.seekable() or file.tell():
        return _read_pipe(file, name)
    head = file.read(512)
    length = file.seek(0, io.SEEK_END)
    file.seek(0)
    if head.startswith(_COMPRESSED):
        return _decompressed(file, name)
    refuse_by_head(name, head)
    _check_length(length, name)
    # A device has no length, and may have no end.
    return file.read(length)


def _read_pipe(pipe: IO[bytes], name: str) -> bytes:
    import tempfile

    with tempfile.TemporaryFile() as copy:
        while piece := pipe.read(_PIECE):
            copy.write(piece)
            _check_length(copy.tell(), name)
        copy.seek(0)
        return _read(copy, name)


def _decompressed(file: IO[bytes], name: str) -> bytes:
    from xopen import xopen

    try:
        with xopen(_unnamed(file), "rb", threads=0) as stream:
            data = stream.read(_HELD_BYTES)
            refuse_by_head(name, data[:512])
            length = len(data)
            while piece := stream.read(_PIECE):
                length += len(piece)
                _check_length(length, name)
        if length > len(data):
            with xopen(_unnamed(file), "rb", threads=0) as stream:
                data = stream.read(length)
    except BuildauditError:
        raise
    except EOFError:
        raise BuildauditError(f"{name} is a truncated archive", "Download it again.") from None
    except Exception as error:  # Each decompressor has errors of its own, with no base in common.
        raise BuildauditError(f"{name} is a damaged archive: {error}", "Download it again.") from None
    return data


def _unnamed(file: IO[bytes]) -> io.BufferedReader:
    """xopen trusts a name over the content, and servers and browsers leave wrong suffixes."""
    stream = open(file.fileno(), "rb", closefd=False)  # noqa: SIM115
    stream.seek(0)
    return stream


def _check_length(length: int, name: str) -> None:
    if length > MAX_BYTES:
        raise BuildauditError(
            f"{name} is larger than the limit of {size(MAX_BYTES)}",
            "Keep its beginning and its end, as with `head -c 100M` and `tail -c 100M`.",
        )
