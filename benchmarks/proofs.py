"""Scores `prove` on projects whose every line was measured by rebuilding. Needs podman."""

import argparse
import contextlib
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.grades import srpm_of
from buildaudit import api
from buildaudit.knowledge.names import has_entry_point
from buildaudit.model.task import Repo
from tests.support.copr import CHROOT
from tests.support.copr_builders import BuildingCopr
from tests.support.distro import prepare

LINES_PER_BUILD = 3


class Score(NamedTuple):
    lines: int
    right: int
    """The patch does with the line what its measured class calls for."""
    unproven: int
    builds: int

    def row(self, name):
        return f"| {name} | {' | '.join(map(str, self))} |"


def is_right(row, truth):
    if truth["class"] == "carrier":
        if has_entry_point(row.packages):
            return row.action == "keep"
        return row.action == "replace" and set(row.replace_with) == set(truth["replace_with"])
    if truth["class"] == "in-base":
        return row.action == "keep" or (row.action == "remove" and not truth.get("used", True))
    if truth["class"] == "removable":
        return row.action == "remove"
    return row.action == "keep" and (not row.tried or row.result in (truth["class"], "unproven"))


def result_folder(project, tarballs, folder):
    """The project's logs and spec, with the SRPM that mock leaves beside them."""
    if not any(folder.glob("*.src.rpm")):
        shutil.copytree(project, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        srpm_of(project, next(project.glob("*.spec")), tarballs, folder)
    return folder


def score(project, given, image, work):
    proof, _ = api.prove(
        result_folder(project, given.tarballs, work / "result"),
        api.Settings(only_repos=(Repo("lab", given.repo.resolve().as_uri()),)),
        try_all=given.try_all,
        options=api.Options(engine=given.engine, image=image),
        consent=lambda _terms: True,
        limits=api.Limits(folder=work),
    )
    truth = json.loads((project / "truth.json").read_text())["lines"]
    right = 0
    for row in proof.requirements:
        measured = truth.get(row.requirement) or truth[row.requirement.split()[0]]
        right += (is_good := is_right(row, measured))
        if given.verbose or not is_good:
            said = f"{row.result if row.tried else f'{row.result}, untried'}, {row.action}: {row.reason}"
            print(
                f"{'ok' if is_good else 'WRONG'} {row.requirement} ({measured['class']}): {said}",
                file=sys.stderr,
            )
    unproven = sum(row.result == "unproven" for row in proof.requirements)
    return Score(len(truth), right, unproven, proof.builds + proof.reused)


@contextlib.contextmanager
def loopback_copr(home, repo, image):
    """With a home folder of its own, so that the user's real login is never found."""
    with BuildingCopr(home / "copr", image, {CHROOT: [repo.resolve()]}).running() as copr:
        os.environ["HOME"] = str(home)
        (home / ".config").mkdir()
        (home / ".config/copr").write_text(copr.config())
        yield


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", type=Path, help="the repo of the distribution that they were built in")
    parser.add_argument("tarballs", type=Path, help="the folder of their tarballs")
    parser.add_argument("projects", type=Path, nargs="*", help="default: $BUILDAUDIT_SHARED/projects/*")
    parser.add_argument("--try-all", action="store_true")
    parser.add_argument("--engine", choices=["podman", "copr"], default="podman", help="COPR is on loopback")
    parser.add_argument("--work", type=Path, help="keep the trials here; saved ones count as builds")
    parser.add_argument("--verbose", action="store_true", help="print the right lines too")
    given = parser.parse_args()
    measured = Path(os.environ.get("BUILDAUDIT_SHARED", "")).glob("projects/*/truth.json")
    if not (projects := given.projects or sorted(path.parent for path in measured)):
        parser.error("name the projects' folders, or set BUILDAUDIT_SHARED")
    distro = prepare()
    os.environ.update(distro.environment)
    print("| project | lines | right | unproven | builds |\n| --- | --- | --- | --- | --- |")
    scores = []
    with tempfile.TemporaryDirectory() as scratch, loopback_copr(Path(scratch), given.repo, distro.image):
        for project in projects:
            scores.append(score(project, given, distro.image, (given.work or Path(scratch)) / project.name))
            print(scores[-1].row(project.name), flush=True)
    total = Score(*map(sum, zip(*scores, strict=True)))
    print(total.row("all"))
    is_slow = not given.try_all and total.builds * LINES_PER_BUILD > total.lines
    return int(total.right < total.lines or is_slow)


if __name__ == "__main__":
    sys.exit(main())
