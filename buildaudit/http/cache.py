"""Where downloads are kept. All of it may be deleted at any time."""

import contextlib
import hashlib
from collections.abc import Iterator
from pathlib import Path


def cache_folder(*names: str) -> Path:
    """A folder in the user's cache, which is created. A stranger's text goes through `cache_key` first."""
    from platformdirs import user_cache_path

    folder = user_cache_path("buildaudit").joinpath(*names)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def cache_key(text: str) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()[:32]


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps other buildaudit processes from filling the same entry at the same time."""
    from filelock import FileLock

    with FileLock(path.with_name(f"{path.name}.lock")):
        yield
