"""Times the reading of 100 MB of sources that the build reached in full: python -m benchmarks.sources"""

import sys
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from buildaudit.sources.read import read_sources
from tests.support.sources import logged, write

SIZE = 100_000_000
MOST_SECONDS = 30


def repeated(folder: Path, ending: str) -> Iterator[bytes]:
    """This machine's own files of that kind, over and over."""
    total = 0
    for path in cycle(sorted(folder.rglob(f"*{ending}"))):
        if total >= SIZE:
            return
        if path.is_file() and "site-packages" not in path.parts:
            total += len(data := path.read_bytes())
            yield data


def main() -> int:
    kinds = {
        "C": (Path("/usr/include"), ".h", "src/f{}.c", "+ make", "gcc -c src/f{}.c"),
        "Python": (Path(sysconfig.get_path("stdlib")), ".py", "tests/test_{}.py", "+ pytest", ""),
        "Perl": (Path("/usr/share/perl"), ".pm", "t/f{}.t", "+ prove t", ""),
    }
    slowest = 0.0
    for kind, (folder, ending, name, command, line) in kinds.items():
        files = {name.format(number): data for number, data in enumerate(repeated(folder, ending))}
        build = logged(check="\n".join([command, *map(line.format, range(len(files)))]))
        with tempfile.TemporaryDirectory() as scratch:
            place = write(Path(scratch), files)
            started = time.process_time()
            reading, _ = read_sources(build, place)
            seconds = time.process_time() - started
        print(f"{kind:8}{len(reading.reached):6} of {len(files)} files reached {seconds:6.1f} s", flush=True)
        slowest = max(slowest, seconds)
    return int(slowest > MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
