"""Pricing 50 requirements against cached metadata of CentOS Stream 9, against a cold load with libsolv."""

import os
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import solv

from buildaudit.model.build import Build
from buildaudit.model.settings import Settings
from buildaudit.model.task import Repo
from buildaudit.repo.graph import Graph, load_graph

REQUIREMENTS = 50
ROUNDS = 5
MOST_TIMES_THE_COLD_LOAD = 2
CHROOT = "centos-stream-9-x86_64"


def load_cold(folders: list[Path]) -> solv.Pool:
    pool = solv.Pool()
    pool.setarch("x86_64")
    for folder in folders:
        (primary,) = folder.glob("repodata/*primary.xml.gz")
        file = solv.xfopen(str(primary))
        pool.add_repo(folder.name).add_rpmmd(file, None, 0)
        file.close()
    pool.addfileprovides()
    pool.createwhatprovides()
    return pool


def choose(pool: solv.Pool, settings: Settings) -> list[str]:
    """Seeded -devel packages that can be installed together."""
    names = sorted({package.name for package in pool.solvables if package.name.endswith("-devel")})
    drawn = random.Random(1).sample(names, 4 * REQUIREMENTS)
    unresolved = load_graph(Build(chroot=CHROOT), settings, drawn).unresolved
    return [name for name in drawn if name not in unresolved][:REQUIREMENTS]


def price(build: Build, settings: Settings, requirements: list[str]) -> Graph:
    graph = load_graph(build, settings, requirements)
    savings = [graph.saved_without([requirement]) for requirement in requirements]
    assert sum(bool(saving.packages) for saving in savings) > REQUIREMENTS / 2
    return graph


def median_seconds(jobs: dict[str, Callable[[], object]]) -> dict[str, float]:
    """The jobs take turns, so that a busy spell hits them alike."""
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(ROUNDS):
        for name, job in jobs.items():
            began = time.perf_counter()
            job()
            seconds[name].append(time.perf_counter() - began)
    return {name: statistics.median(times) for name, times in seconds.items()}


def main() -> int:
    folders = sorted(Path(os.environ["BUILDAUDIT_SHARED"]).resolve().glob("repodata/cs9-*"))
    settings = Settings(only_repos=tuple(Repo(folder.name, folder.as_uri()) for folder in folders))
    pool = load_cold(folders)
    requirements = choose(pool, settings)
    assert len(requirements) == REQUIREMENTS
    alone = Build(chroot=CHROOT)
    logged = Build(
        chroot=CHROOT, packages=price(alone, settings, requirements).packages, packages_complete=True
    )
    print(
        f"{sum(repo.nsolvables for repo in pool.repos):,} packages, {len(logged.packages)} in the buildroot"
    )
    seconds = median_seconds(
        {
            "cold load, bare libsolv": lambda: load_cold(folders).free(),
            f"{REQUIREMENTS} requirements, spec alone": lambda: price(alone, settings, requirements),
            f"{REQUIREMENTS} requirements, with a log": lambda: price(logged, settings, requirements),
        }
    )
    floor = next(iter(seconds.values()))
    for name, taken in seconds.items():
        print(f"{name:30} {taken:5.2f} s  {taken / floor:4.2f} x")
    return int(max(seconds.values()) >= MOST_TIMES_THE_COLD_LOAD * floor)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        sys.exit(main())
