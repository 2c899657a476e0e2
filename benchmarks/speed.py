"""Whole-process times and memory on the tvm log, against the floor of reading it in Python."""

import argparse
import compileall
import lzma
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
FLOOR = "import sys; open(sys.argv[1], encoding='utf-8', errors='replace').read()"
DRAIN3 = """
import sys, drain3
miner = drain3.TemplateMiner(config=drain3.template_miner_config.TemplateMinerConfig())
for line in open(sys.argv[1], encoding='utf-8', errors='replace'):
    miner.add_log_message(line)
"""
# The log's own line breaks are lost. These are the starts of its commonest lines.
LINE_START = re.compile(
    rb" (?=\+ |-- |\[ ?\d+%\] |In file included |(?<!included )from /|(?<!from )/\S+:(?:\d+:\d+:)? |\d+ \| "
    rb"|(?<!\d )\| |INFO: |Start: |Finish: |Installing : |Verifying : |\(\d+/\d+\): )"
)


def write_inputs(folder: Path) -> tuple[Path, Path, Path, Path]:
    data = lzma.decompress(
        (Path(os.environ["BUILDAUDIT_SHARED"]) / "tvm019/builder-live.log.xz").read_bytes()
    )
    start = data.index(b" + ", data.index(b"Executing(%build)"))
    end = data.rindex(b" + exit 0", start, data.index(b"Executing(%install)"))
    logs = {
        "tvm.log": data,
        "other.log": data.replace(b"4.9-", b"4.10-"),
        "tenfold.log": data[:start] + data[start:end] * 10 + data[end:],
        "lines.log": LINE_START.sub(b"\n", data),
    }
    for name, content in logs.items():
        (folder / name).write_bytes(content)
    tvm, other, tenfold, lines = (folder / name for name in logs)
    return tvm, other, tenfold, lines


def seconds_for(argv: list[str | Path]) -> float:
    began = time.perf_counter()
    subprocess.run(argv, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def megabytes_for(argv: list[str | Path]) -> float:
    """Through a small parent, since a child's peak starts at that of the process that forked it."""
    probe = (
        "import resource, subprocess, sys; "
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(subprocess.check_output([sys.executable, "-c", probe, *argv])) * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    rounds = parser.parse_args().rounds
    compileall.compile_dir(ROOT / "buildaudit", quiet=1)
    buildaudit = Path(sys.executable).with_name("buildaudit")
    with tempfile.TemporaryDirectory() as folder:
        tvm, other, tenfold, lines = write_inputs(Path(folder))
        works: dict[str, list[str | Path]] = {
            "floor": [sys.executable, "-c", FLOOR, tvm],
            "show --format json": [buildaudit, "show", tvm, "--format", "json"],
            "audit with the spec": [buildaudit, "audit", tvm, "--spec", ROOT / "specs/tvm019/tvm019.spec"],
            "diff of two logs": [buildaudit, "diff", tvm, other],
            "show, ten times the output": [buildaudit, "show", tenfold, "--format", "json"],
            "show, line breaks restored": [buildaudit, "show", lines, "--format", "json"],
            "drain3, line breaks restored": [sys.executable, "-c", DRAIN3, lines],
        }
        times: dict[str, list[float]] = {name: [] for name in works}
        # Taking turns spreads any drift of the machine over all the works.
        for _ in range(rounds):
            for name, argv in works.items():
                times[name].append(seconds_for(argv))
        floor = statistics.median(times["floor"])
        print(f"{'median of ' + str(rounds):30}{'ms':>8}{'x floor':>9}{'peak MB':>9}")
        for name, argv in works.items():
            median = statistics.median(times[name])
            print(f"{name:30}{median * 1000:8.0f}{median / floor:9.1f}{megabytes_for(argv):9.0f}")


if __name__ == "__main__":
    main()
