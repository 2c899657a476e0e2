"""Where downloads are kept. All of it may be deleted at any time."""

import hashlib
from contextlib import AbstractContextManager
from pathlib import Path


def cache_folder(*names: str) -> Path:
    """A folder in the user's cache, which is created. A stranger's text goes through `cache_key` first."""
    from platformdirs import user_cache_path

    folder = user_cache_path("buildaudit").joinpath(*names)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def cache_key(text: str) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()[:32]


def locked(path: Path) -> AbstractContextManager[object]:
    """Keeps other buildaudit processes from filling the same entry at the same time."""
    from filelock import FileLock

    return FileLock(path.with_name(f"{path.name}.lock"))
