"""Sees which of a buildroot's files a build opens, by their access times.

This misses a file that is only looked for, so it guides the search and never clears a requirement.
"""

import contextlib
import math
import os
import re
import time
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from buildaudit.rebuild.trials import Ending

_SIGNAL = Path("tmp/.check-may-start")
_ENDED = Path("tmp/.check-has-ended")
_CHECK = re.compile(r"^%check\b.*\n", re.M)
MARK_END = f"true >/{_ENDED} || true"
# Without its standard error, the wait leaves no line in the shell's trace.
_WAIT = (
    f"{{ for _ in $(seq 6000); do [ -e /{_SIGNAL} ] && break; sleep 0.05; done;"
    f" trap '{{ {MARK_END}; }} 2>/dev/null' EXIT; }} 2>/dev/null\n"
)


def pausing_before_check(spec: str) -> str:
    """A spec whose %check waits for a `Watcher` to note what has been read so far, and marks its end."""
    return at_start_of_check(spec, _WAIT)


def at_start_of_check(spec: str, script: str) -> str:
    return _CHECK.sub(lambda line: line[0] + script, spec)


class Watcher:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._before_check: set[str] | None = None
        self._reset()

    def on_section(self, section: str) -> None:
        if section == "%check" and self._before_check is None:
            self._before_check = set(self._opened())
            self._reset()
            if not (self._root / _SIGNAL.parent).is_symlink():
                with contextlib.suppress(FileExistsError):
                    (self._root / _SIGNAL).touch(exist_ok=False)

    def completed(self, ending: Ending) -> Ending:
        """With the files that the build opened."""
        last = self._opened()
        if self._before_check is None:
            return replace(ending, read=tuple(sorted(last)))
        # rpm's dependency generators run after %check. A spec with a trap of its own leaves no mark.
        ended = last.pop(f"/{_ENDED}", math.inf)
        in_check = [path for path, when in last.items() if when <= ended]
        read = self._before_check.union(last)
        return replace(ending, read=tuple(sorted(read)), read_in_check=tuple(sorted(in_check)))

    def _reset(self) -> None:
        # File times come from a clock that lags by a tick.
        self._since = time.time() - 1
        for entry in _files(self._root):
            # Without root, the few files that are not root's in the container stay as they are.
            with contextlib.suppress(PermissionError):
                os.utime(entry, ns=(0, entry.stat(follow_symlinks=False).st_mtime_ns), follow_symlinks=False)

    def _opened(self) -> dict[str, float]:
        """Each file with the time of its first read, or on a `strictatime` file system of its last."""
        return {
            entry.path.removeprefix(str(self._root)).encode(errors="backslashreplace").decode(): when
            for entry in _files(self._root)
            if (when := entry.stat(follow_symlinks=False).st_atime) >= self._since
        }


def _files(folder: Path | os.DirEntry[str]) -> Iterator[os.DirEntry[str]]:
    """No link is followed: an absolute one would lead to the host's files."""
    with contextlib.suppress(PermissionError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                yield from _files(entry)
            else:
                yield entry
