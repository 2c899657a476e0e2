"""Peak memory and time on very large logs: python -m benchmarks.memory [--megabytes 600]"""

import argparse
import functools
import http.server
import os
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from benchmarks.speed import ROOT, megabytes_for

TARGET_MB = 250
_FLAGS = "-DSOME_OPTION=1 -Wall " * 12
_PREFIX = b"Jan 01 10:00:00 host mock[123]: "


def output_of(unit: int) -> bytes:
    """Every unit has files and warnings of its own, so that whatever is kept of each would show."""
    source = f"/builddir/build/BUILD/big-1/src/part{unit % 977}/unit{unit}.cpp"
    lines = [
        f"[{unit % 100:3}%] \x1b[32mBuilding CXX object src/unit{unit}.cpp.o\x1b[0m",
        f"/usr/bin/g++ {_FLAGS}-I/usr/include/lib{unit} -o unit{unit}.o -c {source}",
        f"\x1b[01m\x1b[K{source}:7:9:\x1b[m\x1b[K \x1b[01;35m\x1b[Kwarning: \x1b[m\x1b[Kunused x [-Wunused]",
        "    7 |     int \x1b[01;35m\x1b[Kx\x1b[m\x1b[K;",
        "      |         \x1b[01;35m\x1b[K^\x1b[m\x1b[K",
    ]
    if unit % 1000 == 0:
        lines.append("fetching  10%\rfetching  60%\rfetching 100%")
    return "\n".join([*lines, ""]).encode()


def write_log(path: Path, megabytes: int, *, prefix: bytes = b"", fails: bool = False) -> Path:
    log = (ROOT / "tests/data/lab/dnf5-rebuild-verbose/mock_output.log").read_bytes()
    middle = log.index(b"+ exit 0", log.index(b"Executing(%build)"))
    failure = (
        b"a.cpp:1:1: error: 'y' was not declared in this scope\nmake: *** [Makefile:4: a.o] Error 1\n"
        b"error: Bad exit status from /var/tmp/rpm-tmp.aaaaaa (%check)\n"
    )
    with path.open("wb") as file:

        def write(lines: bytes) -> None:
            file.write(prefix + lines[:-1].replace(b"\n", b"\n" + prefix) + b"\n")

        write(log[:middle])
        unit = 0
        while file.tell() < megabytes * 0.8e6:
            write(output_of(unit := unit + 1))
        write(b"+ exit 0\nExecuting(%check): /bin/sh -e /var/tmp/rpm-tmp.aaaaaa\n+ make check\n")
        while file.tell() < megabytes * 1e6:
            write(b"PASS: tests/CodeGen/X86/a-test-with-a-long-name-%d.ll\n" % (unit := unit + 1))
        write(failure if fails else log[middle:])
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=600)
    megabytes = parser.parse_args().megabytes
    show = f"{shlex.quote(str(Path(sys.executable).with_name('buildaudit')))} show --format json"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["XDG_CACHE_HOME"] = name
        os.chdir(folder)
        write_log(folder / "small.log", megabytes // 10)
        write_log(folder / "big.log", megabytes)
        write_log(folder / "triple.log", megabytes * 3)
        write_log(folder / "journal.log", megabytes, prefix=_PREFIX, fails=True)
        subprocess.run(["gzip", "--keep", "--fast", "big.log"], check=True)
        handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=name)
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        works = {
            f"{megabytes // 10} MB, a file": f"{show} small.log",
            f"{megabytes} MB, a file": f"{show} big.log",
            f"{megabytes} MB, gzip through a pipe": f"cat big.log.gz | {show} -",
            f"{megabytes} MB, a URL": f"{show} http://127.0.0.1:{server.server_port}/big.log",
            f"{megabytes} MB, a failure in a journal": f"{show} journal.log",
            f"{megabytes * 3} MB, a file": f"{show} triple.log",
        }
        print(f"{'':34}{'seconds':>8}{'peak MB':>9}")
        peaks = []
        for work, command in works.items():
            began = time.perf_counter()
            peaks.append(megabytes_for(["sh", "-c", command]))
            print(f"{work:34}{time.perf_counter() - began:8.0f}{peaks[-1]:9.0f}", flush=True)
    sys.exit(max(peaks) >= TARGET_MB)


if __name__ == "__main__":
    main()
