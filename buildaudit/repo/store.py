"""One repo's metadata in the user's cache, in the form that loads fastest."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import msgspec

from buildaudit import disk, http
from buildaudit.errors import BuildauditError
from buildaudit.model import units
from buildaudit.model.task import Repo
from buildaudit.progress import counting
from buildaudit.repo.index import Index, Part, address_in, fetch_index

LARGEST_UNPACKED = 4 << 30


class Store:
    """A file appears in the cache whole or not at all, and one process at a time fills a repo's folder."""

    def __init__(self, repo: Repo, variables: Mapping[str, str]) -> None:
        self.repo = repo
        self.stale_because: str | None = None
        self._folder = http.cache_folder(
            "repos", http.cache_key(repo.baseurl or repo.metalink or repo.mirrorlist or "")
        )
        self.index = self._current_index(variables)

    def load(self, kind: str, convert: Callable[[Path, Path], object], read: Callable[[Path], bool]) -> None:
        """`convert` turns the unpacked part into the file to keep; `read` says whether it could use that."""
        part = self.index.parts.get(kind)
        if part is None:
            raise BuildauditError(f"its repomd.xml lists no {kind}")
        # File lists extend the packages by their place, so they are valid for one list of packages only.
        kept = self._folder / f"{kind}-{http.cache_key(self.index.parts['primary'].checksum + part.checksum)}"
        with http.locked(self._folder / "scratch"), disk.scratch_in(self._folder) as scratch:
            if kept.exists() and read(kept):
                return
            # The progress bar shows the file's name, and a repo's id can be a stranger's text.
            packed = scratch / re.sub(r"\W", "-", f"{self.repo.id[:30]} {kind}", flags=re.ASCII)
            self._download(part, packed)
            _unpack(packed, scratch / "unpacked")
            convert(scratch / "unpacked", scratch / "converted")
            if not read(scratch / "converted"):
                raise BuildauditError(f"its {kind} cannot be read")
            for older in self._folder.glob(f"{kind}-*"):
                older.unlink()
            (scratch / "converted").replace(kept)

    def _current_index(self, variables: Mapping[str, str]) -> Index:
        kept = self._folder / "index.json"
        try:
            index = fetch_index(self.repo, variables)
        except http.Unreachable as error:
            try:
                index = msgspec.json.decode(kept.read_bytes(), type=Index)
            except (OSError, msgspec.DecodeError):
                raise error from None
            self.stale_because = error.message
            return index
        disk.put_files(self._folder, {kept.name: msgspec.json.encode(index)})
        return index

    def _download(self, part: Part, target: Path) -> None:
        problems = []
        for mirror in self.index.mirrors:
            try:
                http.download(address_in(mirror, part.location), target, part.checksum)
                return
            except http.HttpError as error:
                problems.append(error)
        raise problems[0]


def _unpack(packed: Path, target: Path) -> None:
    with target.open("wb") as file, counting(f"unpacking {packed.name}", None, in_bytes=True) as advance:
        for chunk in _chunks(packed):
            advance(file.write(chunk))
            if file.tell() > LARGEST_UNPACKED:
                raise BuildauditError(f"{packed.name} unpacks to more than {units.size(LARGEST_UNPACKED)}")


def _chunks(packed: Path) -> Iterator[bytes]:
    from xopen import xopen

    try:
        with xopen(packed, "rb", threads=0) as file:
            yield from iter(lambda: file.read(1 << 20), b"")
    except Exception as error:
        # Each compression library has an error class of its own.
        raise BuildauditError(f"{packed.name} cannot be unpacked: {error}") from error
