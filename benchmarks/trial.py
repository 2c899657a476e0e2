"""Times one trial of `prove` against dnf plus rpmbuild alone, with no container. Needs root and dnf."""

import argparse
import os
import shutil
import stat
import statistics
import sys
import tempfile
import time
from pathlib import Path

from buildaudit.inputs.local import load_path
from buildaudit.model.settings import Settings
from buildaudit.model.task import Repo
from buildaudit.prove.buildroots import Buildroots
from buildaudit.prove.outcomes import Referee
from buildaudit.prove.uses import Uses
from buildaudit.rebuild.bench import open_bench
from buildaudit.rebuild.limits import Limits
from buildaudit.rebuild.plan import Options, make_plan
from buildaudit.rebuild.stock import Stock
from buildaudit.rebuild.trials import Order
from buildaudit.rpmfile import read_rpm
from tests.support.distro import prepare
from tests.support.distro.fixtures import lab_result
from tests.support.distro.repackage import check

MAX_RATIO = 2


def bare_seconds(source, repo, root):
    started = time.perf_counter()
    options = ["--releasever=1", "--nogpgcheck", "--setopt=reposdir=/dev/null", f"--repofrompath=lab,{repo}"]
    check(
        "dnf",
        "-y",
        f"--installroot={root}",
        *options,
        "install",
        *(each.nvra for each in source.build.packages),
    )
    (root / "dev").mkdir(exist_ok=True)
    os.mknod(root / "dev/null", stat.S_IFCHR | 0o666, os.makedev(1, 3))
    shutil.copy(source.srpm, root / "source.src.rpm")
    check("chroot", root, "rpmbuild", "--rebuild", "--nodeps", "/source.src.rpm")
    seconds = time.perf_counter() - started
    shutil.rmtree(root)
    return seconds


def measure(scratch, rounds):
    """A trial counts from its order to its verdict, with the removal of its buildroot."""
    distro = prepare()
    os.environ.update(distro.environment, XDG_CACHE_HOME=str(scratch / "cache"))
    settings = Settings(only_repos=(Repo("baseos", distro.repo().as_uri()),))
    source = load_path(lab_result("dnf4-rebuild", scratch), settings)
    requirements = read_rpm(source.srpm).requires
    with open_bench(scratch / "work", Limits()) as bench:
        kit = Stock(make_plan(source, Options(image=distro.image)), source.build, bench.folder / "kit")
        packages = kit.pin_recorded()
        baseline = bench.run_one(kit, Order(title="baseline", packages=packages))
        judge = Referee([baseline], Buildroots(kit, packages, requirements, ()), Uses())
        for repeat in range(1, rounds + 1):
            started = time.perf_counter()
            trial = bench.run_one(
                kit, Order(title="trial", packages=packages, spec=kit.spec.text, repeat=repeat)
            )
            assert judge.judge(trial, frozenset(), requirements).kind == "same"
            yield time.perf_counter() - started, bare_seconds(source, distro.repo(), scratch / "root")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    with tempfile.TemporaryDirectory() as scratch:
        trial, bare = map(
            statistics.median, zip(*measure(Path(scratch), parser.parse_args().rounds), strict=True)
        )
    print(f"a trial {trial:.2f} s, dnf and rpmbuild alone {bare:.2f} s: {trial / bare:.2f} times")
    return int(trial > MAX_RATIO * bare)


if __name__ == "__main__":
    sys.exit(main())
