"""Scores the estimate of which line brought each package against the solver: python -m benchmarks.owners"""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from buildaudit import api
from buildaudit.audit.run import audit_source
from buildaudit.inputs.source import Source
from buildaudit.model.weight import heft
from tests.support.distro import prepare
from tests.support.logs import LAB
from tests.support.transactions import STREAM_BASE, Distribution

LEAST_RIGHT = 0.9


class Score(NamedTuple):
    """In bytes of one build, or of several."""

    given: int
    """To a line, by the estimate."""
    right: int
    owned: int
    """By one line alone, according to the solver."""

    @classmethod
    def of(cls, estimated: api.Audit, owners: dict[str, str | None]) -> "Score":
        rows = [(heft(each), each.requirement, owners.get(each.name)) for each in estimated.packages]
        return cls(
            sum(size for size, guess, _ in rows if guess),
            sum(size for size, guess, owner in rows if guess and guess == owner),
            sum(size for size, _, owner in rows if owner),
        )


def total(scores: Iterable[Score]) -> Score:
    return Score(*map(sum, zip(*scores, strict=True)))


def score_log(folder: Path, repo: Path) -> Score:
    exact = api.audit(folder, api.Settings(only_repos=(api.Repo("lab", repo.as_uri()),)))
    return Score.of(api.audit(folder), {each.name: each.requirement for each in exact.packages})


def score_projects(shared: Path) -> list[Score]:
    return [score_log(log.parent, shared / "projects") for log in sorted(shared.glob("projects/*/root.log"))]


def score_drawn(distribution: Distribution, seeds: Iterable[int]) -> Iterator[Score]:
    for seed in seeds:
        if made := distribution.install(distribution.draw(seed), ("dnf4", "dnf5")[seed % 2]):
            yield Score.of(audit_source(Source(made.build, api.Settings())), made.owners)


def score_lab_builds() -> Iterator[Score]:
    distro = prepare()
    for log in sorted(LAB.glob("*/installed_pkgs.log")):
        yield score_log(log.parent, distro.repo(arch=api.show(log.parent).arch))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--transactions", type=int, default=200, help="for each distribution")
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.transactions)
    shared = Path(os.environ["BUILDAUDIT_SHARED"]).resolve()
    stream = sorted(shared.glob("repodata/cs9-*"), reverse=True)
    sets = {
        "real projects": lambda: score_projects(shared),
        "lab builds": score_lab_builds,
        "the projects' distribution": lambda: score_drawn(
            Distribution([shared / "projects"], ["buildsys-build"]), seeds
        ),
        "CentOS Stream 9": lambda: score_drawn(Distribution(stream, STREAM_BASE), seeds),
    }
    print(f"{'':28}builds  right  found  builds under {LEAST_RIGHT:.0%}")
    worst = 1.0
    for name, scored in sets.items():
        scores = list(scored())
        given, right, owned = total(scores)
        poor = sum(score.right < LEAST_RIGHT * score.given for score in scores)
        print(f"{name:28}{len(scores):6} {right / given:6.1%} {right / owned:6.1%} {poor:5}", flush=True)
        worst = min(worst, right / given)
    return int(worst < LEAST_RIGHT)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        sys.exit(main())
