"""Scores the verdicts of each grade against rebuilds: python -m benchmarks.grades TARBALLS [--repo DIR]"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from buildaudit import api
from tests.support.distro import prepare
from tests.support.distro.fixtures import make_srpm

# The least share of the removable lines that must be named, and the largest share of all that may be unknown.
TARGETS = {
    "the log": (0.0, 1.0),
    "the log and the SRPM": (0.8, 0.1),
    "a recorded log and the SRPM": (0.9, 0.05),
}
_HARMLESS = ("removable", "in-base")


def score(audit: api.Audit, truth: dict[str, dict[str, object]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for line in audit.requirements:
        known = truth[line.name]
        is_advised = line.verdict == "no-evidence"
        # A carrier's replacement is right only if it has all that the rebuild needed.
        is_carried = known["class"] == "carrier" and {*known["replace_with"]} <= {*line.replace_with}
        is_harmful = is_advised and known["class"] not in _HARMLESS and not is_carried
        is_removable = known["class"] == "removable" and not known.get("only_loaded_if_present")
        counts.update(
            lines=1,
            harmful=is_harmful,
            removable=is_removable,
            named=is_removable and line.is_candidate,
            unknown=line.verdict == "unknown",
        )
        if is_harmful:
            print(f"harmful: {audit.name}: {line.name}: {line.reason}", file=sys.stderr)
    return counts


def srpm_of(project: Path, spec: Path, tarballs: Path, out: Path) -> Path:
    tarball = tarballs / json.loads((project / "source.json").read_text())["file"]
    others = [path for path in project.iterdir() if path.suffix not in (".log", ".json", ".spec")]
    return make_srpm(out, spec.read_text(), tarball, *others)


def recorded(project: Path, tarballs: Path, repo: Path, out: Path) -> Path:
    """A result folder of the project, built again under podman with the recorder in its spec."""
    distro = prepare()
    os.environ.update(distro.environment)
    spec = out / next(project.glob("*.spec")).name
    spec.write_bytes(api.instrument(next(project.glob("*.spec"))))
    srpm = srpm_of(project, spec, tarballs, out)
    settings = api.Settings(srpm=srpm, only_repos=(api.Repo("lab", repo.as_uri()),))
    api.reproduce(project, out / "kit", settings, until="build", options=api.Options(image=distro.image))
    # The packages are those of the first build, whose root.log tells which line asked for each.
    for log in ("root.log", "installed_pkgs.log"):
        shutil.copy(project / log, out)
    shutil.copy(next((out / "kit").glob("**/build.log")), out)
    return out


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tarballs", type=Path, help="the folder with the projects' tarballs")
    parser.add_argument(
        "--repo", type=Path, help="the distribution's RPMs; without them, nothing is recorded"
    )
    parser.add_argument("--projects", type=Path, default=Path(os.environ["BUILDAUDIT_SHARED"], "projects"))
    args = parser.parse_args()
    metadata = (api.Repo("lab", args.projects.resolve().as_uri()),)
    totals: dict[str, Counter[str]] = {grade: Counter() for grade in TARGETS}
    for truth in sorted(args.projects.glob("*/truth.json")):
        with tempfile.TemporaryDirectory() as plain, tempfile.TemporaryDirectory() as again:
            project = truth.parent
            inputs = [
                (project, None),
                (project, srpm_of(project, next(project.glob("*.spec")), args.tarballs, Path(plain))),
            ]
            if args.repo:
                inputs.append((recorded(project, args.tarballs, args.repo.resolve(), Path(again)), None))
            for total, (folder, srpm) in zip(totals.values(), inputs, strict=False):
                audit = api.audit(folder, api.Settings(srpm=srpm, only_repos=metadata))
                total += score(audit, json.loads(truth.read_text())["lines"])
    print(f"{'given':30}harmful  removable named  unknown")
    missed = False
    for grade, counts in ((grade, counts) for grade, counts in totals.items() if counts):
        named, unknown = counts["named"] / max(1, counts["removable"]), counts["unknown"] / counts["lines"]
        print(
            f"{grade:30}{counts['harmful']:7}  {counts['named']:9} of {counts['removable']:2}"
            f"  {counts['unknown']:3} of {counts['lines']} ({unknown:.0%})"
        )
        missed |= bool(counts["harmful"]) or named < TARGETS[grade][0] or unknown > TARGETS[grade][1]
    return int(missed)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        sys.exit(main())
