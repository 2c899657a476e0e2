"""The unpacked sources, by the paths that they had in the build."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property


class Tree:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        """What is no text is empty."""
        self.top = "/"
        """The project's own folder."""
        self.floor = "/"
        """The folder that the build starts in."""
        self._folders: set[str] = set()
        self._by_endings: dict[tuple[str, ...], list[str]] = {}

    def add(self, path: str, data: bytes) -> None:
        self.files[path] = data
        self.add_folder(posixpath.dirname(path))

    def add_folder(self, path: str) -> None:
        while path not in self._folders:
            self._folders.add(path)
            path = posixpath.dirname(path)

    def is_folder(self, path: str) -> bool:
        return path in self._folders

    def resolve(self, folder: str, written: str) -> str | None:
        """The trace does not show where a subshell ends, so a `cd` in one may have led too deep."""
        for base in ancestors(folder):
            path = posixpath.normpath(posixpath.join(base, written))
            if path in self.files or path in self._folders:
                return path
            if base == self.floor:
                break
        return None

    def under(self, path: str) -> list[str]:
        if path in self.files:
            return [path]
        prefix = path.rstrip("/") + "/"
        return [each for each in self.files if each.startswith(prefix)]

    def text(self, path: str) -> str:
        return self.files[path].decode("utf-8-sig", "replace").replace("\r\n", "\n")

    def shown(self, path: str) -> str:
        return path.removeprefix(f"{self.top}/") if path.startswith(f"{self.top}/") else name_of(path)

    def named(self, name: str) -> list[str]:
        """Only once the tree is complete."""
        return self._by_name.get(name, [])

    def ending_in(self, tail: str) -> list[str]:
        return [path for path in self.named(name_of(tail)) if path.endswith(f"/{tail}")]

    def with_ending(self, *endings: str) -> list[str]:
        """Only once the tree is complete."""
        if endings not in self._by_endings:
            self._by_endings[endings] = [path for path in self.files if path.endswith(endings)]
        return self._by_endings[endings]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in self.files:
            by_name[name_of(path)].append(path)
        return by_name


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def ancestors(folder: str) -> Iterator[str]:
    """The folder itself comes first."""
    yield folder
    while (parent := posixpath.dirname(folder)) != folder:
        yield (folder := parent)


def shallowest(paths: Iterable[str]) -> list[str]:
    return sorted(paths, key=lambda path: (path.count("/"), path))
