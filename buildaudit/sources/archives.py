"""The text files in an archive. Nothing is written to disk."""

import io
import posixpath
import tarfile
import zipfile
from collections.abc import Collection, Iterator
from typing import IO, Self

from xopen import xopen

from buildaudit.errors import BuildauditError
from buildaudit.model.units import size

MAX_PACKED_BYTES = 512 << 20
MAX_UNPACKED_BYTES = 2 << 30
MAX_MEMBERS = 200_000
MAX_FILE_BYTES = 32 << 20
MAX_NESTING = 2

# They run nothing, and are most of many a tarball.
_DATA = (".po", ".pot", ".html", ".svg", ".json", ".xml", ".csv", ".dat", ".ts", ".lock")


class UnreadableArchiveError(BuildauditError):
    pass


class Unpacker:
    """The limits hold for all of a package's archives together."""

    def __init__(self, inner: Collection[str]) -> None:
        """`inner` are the names of the archives within archives that are wanted."""
        self._inner = inner
        self._members = self._bytes = 0

    def members(self, name: str, packed: bytes) -> Iterator[tuple[str, bytes | None]]:
        """Each path with its text. That is empty for data, and None for a file past the limit."""
        try:
            for path, length, content in _zip(packed) if packed.startswith(b"PK") else _tar(packed):
                self._count(name, length)
                path = posixpath.normpath(f"/{path}").lstrip("/").replace("\n", "\\n")
                if content is None or path.endswith(_DATA):
                    yield from [(path, b"")] if content else ()
                elif length > MAX_FILE_BYTES:
                    yield path, None
                else:
                    data = content.read(length)
                    yield path, data if posixpath.basename(path) in self._inner else text_or_nothing(data)
        except UnreadableArchiveError:
            raise
        except Exception as error:  # Each decompressor has errors of its own, with no base in common.
            raise UnreadableArchiveError(f"{name} is damaged, or no tar or zip archive ({error})") from None

    def _count(self, name: str, length: int) -> None:
        self._members += 1
        self._bytes += length
        if self._members > MAX_MEMBERS:
            raise UnreadableArchiveError(f"{name} goes past the limit of {MAX_MEMBERS:,} files")
        if self._bytes > MAX_UNPACKED_BYTES:
            raise UnreadableArchiveError(
                f"{name} unpacks to more than the limit of {size(MAX_UNPACKED_BYTES)}"
            )


def text_or_nothing(data: bytes) -> bytes:
    return b"" if b"\0" in data[:4096] else data


def decompressed(name: str, packed: bytes) -> bytes:
    """Of one file, such as a patch, which need not be compressed."""
    try:
        with xopen(io.BytesIO(packed), "rb", threads=0) as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except Exception as error:
        raise UnreadableArchiveError(f"{name} is damaged ({error})") from None
    if len(data) > MAX_FILE_BYTES:
        raise UnreadableArchiveError(f"{name} is larger than the limit of {size(MAX_FILE_BYTES)}")
    return data


_Member = tuple[str, int, IO[bytes] | None]
"""The last is None for what is no regular file."""


def _zip(packed: bytes) -> Iterator[_Member]:
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        for member in archive.infolist():
            with archive.open(member) as content:
                yield member.filename, member.file_size, None if member.is_dir() else content


def _tar(packed: bytes) -> Iterator[_Member]:
    with (
        xopen(io.BytesIO(packed), "rb", threads=0) as stream,
        tarfile.open(
            fileobj=stream, mode="r|", tarinfo=_Header, bufsize=1 << 16, errors="replace"
        ) as archive,
    ):
        while member := archive.next():
            yield member.name, member.size, archive.extractfile(member) if member.isfile() else None


class _Header(tarfile.TarInfo):
    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        """tarfile takes a missing or damaged header for the end, which consists of zeros."""
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if isinstance(error, tarfile.EOFHeaderError):  # type: ignore[attr-defined]
                raise
            raise tarfile.ReadError(str(error)) from None

    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        """tarfile reads a long name or an extended header whole, whatever size it claims."""
        if self.size < 0 or (not self.isfile() and self.size > 1 << 20):
            raise tarfile.ReadError("a header is too large")
        member: tarfile.TarInfo = super()._proc_member(archive)  # type: ignore[misc]
        return member
