"""Scores the log reader on a corpus of labelled builds: python -m benchmarks.corpus [FOLDER]

The folder holds one folder a build, and expected.json with each one's `outcome`, its `packages` where
they are known, and for a failure the accepted `kinds` and pieces of the `cause` line.
"""

import argparse
import json
import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from buildaudit.inputs.files import read_file
from buildaudit.inputs.load import load_source
from buildaudit.model.build import Build

Label = dict[str, Any]
Scores = dict[str, dict[str, bool]]
"""For each measure, the builds that it applies to and whether each is right."""


def score(corpus: Path) -> Scores:
    scores: Scores = defaultdict(dict)
    for name, label in sorted(json.loads((corpus / "expected.json").read_bytes()).items()):
        build = _read(corpus / name)
        with tempfile.TemporaryDirectory() as folder:
            for file in (corpus / name).iterdir():
                data = read_file(file)[:]
                (Path(folder) / file.name).write_bytes(data if file.suffix == ".spec" else collapsed(data))
            flat = _read(Path(folder))
        for measure, right in _measures(label, build, flat):
            scores[measure][name] = right
    return scores


def collapsed(data: bytes) -> bytes:
    return b" ".join(data.split())


def explains(build: Build | None, label: Label, pieces: int = 3) -> bool:
    failure = build.failure if build else None
    if failure is None or failure.kind not in label["kinds"]:
        return False
    return any(cause in piece.text for cause in label["cause"] for piece in failure.evidence[:pieces])


def _read(folder: Path) -> Build | None:
    try:
        return load_source(str(folder)).build
    except Exception as error:
        print(f"{folder.name}: {error!r}", file=sys.stderr)
        return None


def _packages(build: Build | None) -> list[str] | None:
    return sorted(package.nvra for package in build.packages) if build else None


def _measures(label: Label, build: Build | None, flat: Build | None) -> Iterator[tuple[str, bool]]:
    outcome = build.outcome if build else None
    yield "read without an error", build is not None
    if label["outcome"]:
        yield "outcome", outcome == label["outcome"]
    if "packages" in label:
        yield "package set", _packages(build) == sorted(label["packages"])
    if label["outcome"] == "failure":
        yield "failure: kind, and cause in the first three pieces", explains(build, label)
        yield "failure: kind, and cause in the first piece", explains(build, label, pieces=1)
        yield "collapsed: failure, by the first three pieces", explains(flat, label)
    same = flat is not None and (flat.outcome, _packages(flat)) == (outcome, _packages(build))
    yield "collapsed: same outcome and packages", same


def main() -> None:
    shared = os.environ.get("BUILDAUDIT_SHARED")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "folder",
        type=Path,
        nargs="?",
        default=Path(shared, "corpus") if shared else None,
        help="default: $BUILDAUDIT_SHARED/corpus",
    )
    corpus = parser.parse_args().folder
    if corpus is None or not (corpus / "expected.json").is_file():
        parser.error("name a folder that holds expected.json, or set BUILDAUDIT_SHARED")
    for measure, builds in sorted(score(corpus).items(), reverse=True):
        print(f"{sum(builds.values()):3} of {len(builds):<3} {measure}")
        for name in (name for name, right in builds.items() if not right):
            print(f"           wrong: {name}")


if __name__ == "__main__":
    main()
