"""Reads a URL into memory or into a file, whole or not at all."""

import contextlib
import hashlib
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from buildaudit import disk
from buildaudit.http.problems import BrokeOff, HttpError, NotFound, TooLarge, WrongChecksum
from buildaudit.http.reply import CHUNK_BYTES, Reply, shown
from buildaudit.model import units
from buildaudit.progress import counting

REPLY_LIMIT = 64 << 20
FILE_LIMIT = 8 << 30
_ALGORITHMS = ("md5", "sha1", "sha224", "sha256", "sha384", "sha512")


def get(url: str, limit: int = REPLY_LIMIT) -> bytes:
    """The body at an http, https or file URL. A `.gz` arrives packed, whatever its headers say."""
    with _opened(url) as reply:
        return b"".join(_limited(reply, url, limit))


def post(url: str, body: bytes, content_type: str) -> bytes:
    """For calls that only read: it is retried as a GET is."""
    from buildaudit.http.client import request

    with request(url, body, content_type) as reply:
        return b"".join(_limited(reply, url, REPLY_LIMIT))


def download(url: str, target: Path, checksum: str | None = None, limit: int = FILE_LIMIT) -> str:
    """Save a URL as `target` and return its SHA-256. `checksum` has the form `sha256:HEX`.

    `target` is replaced only by a whole file that has the checksum. One that breaks off is tried again.
    """
    with contextlib.suppress(BrokeOff):
        return _download_once(url, target, checksum, limit)
    return _download_once(url, target, checksum, limit)


def _download_once(url: str, target: Path, checksum: str | None, limit: int) -> str:
    algorithm, _, expected = (checksum or "sha256:").lower().partition(":")
    if algorithm not in _ALGORITHMS or (checksum and not expected):
        raise HttpError(f"cannot check {shown(url)} against the unknown checksum {checksum}")
    digests = {name: hashlib.new(name, usedforsecurity=False) for name in ("sha256", algorithm)}
    target.parent.mkdir(parents=True, exist_ok=True)
    with disk.writing(target), disk.scratch_in(target.parent) as scratch:
        partial = scratch / "download"
        with (
            _opened(url) as reply,
            partial.open("xb") as file,
            counting(target.name, reply.size, in_bytes=True) as advance,
        ):
            for chunk in _limited(reply, url, limit):
                file.write(chunk)
                for digest in digests.values():
                    digest.update(chunk)
                advance(len(chunk))
        if expected and digests[algorithm].hexdigest() != expected:
            raise WrongChecksum(
                f"{shown(url)} has {algorithm} {digests[algorithm].hexdigest()}, not {expected}",
                "The file was replaced or damaged after its checksum was recorded.",
            )
        partial.replace(target)
    return digests["sha256"].hexdigest()


def _opened(url: str) -> contextlib.AbstractContextManager[Reply]:
    if url.startswith("file:/"):
        return _local_file(url)
    from buildaudit.http.client import request

    return request(url)


@contextlib.contextmanager
def _local_file(url: str) -> Iterator[Reply]:
    path = Path(unquote(urlsplit(url).path))
    if not path.is_file():
        raise NotFound(f"there is no file at {url}", "Check the path.")
    with disk.open_input(path) as file:
        yield Reply(path.stat().st_size, iter(lambda: file.read(CHUNK_BYTES), b""))


def _limited(reply: Reply, url: str, limit: int) -> Iterator[bytes]:
    too_large = TooLarge(
        f"{shown(url)} is larger than the limit of {units.size(limit)}", "Check that it is the right address."
    )
    if (reply.size or 0) > limit:
        raise too_large
    received = 0
    for chunk in reply.chunks:
        received += len(chunk)
        if received > limit:
            raise too_large
        yield chunk
