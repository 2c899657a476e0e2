"""Whole-process time of `survey` on one core against two. The builds are the corpus's, in rotation."""

import argparse
import itertools
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from buildaudit.inputs.local import is_build_folder


def link_builds(corpus: Path, folder: Path, count: int) -> None:
    originals = itertools.cycle(sorted(filter(is_build_folder, corpus.iterdir())))
    for number, original in zip(range(count), originals, strict=False):
        build = folder / f"{number:05}-{original.name}"
        build.mkdir()
        for file in original.iterdir():
            (build / file.name).symlink_to(file.resolve())


def timed_survey(folder: Path, cores: list[int]) -> tuple[float, bytes]:
    """The parent process is confined to the same cores, and the number of workers follows from them."""
    command = [sys.executable, "-m", "buildaudit", "survey", str(folder), "--format", "json"]
    began = time.perf_counter()
    output = subprocess.check_output(command, preexec_fn=lambda: os.sched_setaffinity(0, cores))
    return time.perf_counter() - began, output


def report_one_run(folder: Path, cores: list[int]) -> None:
    seconds, output = timed_survey(folder, cores)
    used, found = resource.getrusage(resource.RUSAGE_CHILDREN), json.loads(output)
    print(f"{len(found['builds']):,} builds, {len(found['culprits'])} culprits: {found['outcomes']}")
    print(f"{seconds:.0f} s on two cores, {used.ru_utime + used.ru_stime:.0f} s of processor time")
    print(f"the largest process reached {used.ru_maxrss / 1024:.0f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--builds", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--once", action="store_true", help="one run on two cores, with its memory")
    args = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0))[:2]
    if len(cores) < 2 or not os.environ.get("BUILDAUDIT_SHARED"):
        parser.error("this needs two cores, and BUILDAUDIT_SHARED for the corpus")
    with tempfile.TemporaryDirectory() as folder:
        link_builds(Path(os.environ["BUILDAUDIT_SHARED"], "corpus"), Path(folder), args.builds)
        if args.once:
            report_one_run(Path(folder), cores)
            return
        rounds = [[timed_survey(Path(folder), cores[:count]) for count in (1, 2)] for _ in range(args.rounds)]
    outputs = {output for pair in rounds for _, output in pair}
    if len(outputs) != 1:
        sys.exit("the runs gave different results")
    one, two = (statistics.median(pair[side][0] for pair in rounds) for side in (0, 1))
    print(f"{args.builds:,} builds, median of {args.rounds}: {json.loads(outputs.pop())['outcomes']}")
    print(f"one core {one:.1f} s, two cores {two:.1f} s: {one / two:.2f} times faster")


if __name__ == "__main__":
    main()
