"""The options that bound the builds of `prove` and `bisect`."""

import argparse
from pathlib import Path

from buildaudit.api import Limits
from buildaudit.cli.inputs import at_least


def add_trial_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the trials")
    group.add_argument(
        "--budget",
        type=at_least(0),
        metavar="N",
        help="run at most N builds; 0 only says how many are expected",
    )
    group.add_argument(
        "-j", "--jobs", type=at_least(1), metavar="N", help="builds at a time; default: 2 to 4, and 8 on COPR"
    )
    group.add_argument("--work", type=Path, metavar="DIR", help="keep trials here; default: in your cache")
    group.add_argument("--fresh", action="store_true", help="reuse no trial of an earlier run")


def limits_from(args: argparse.Namespace) -> Limits:
    return Limits(folder=args.work, budget=args.budget, jobs=args.jobs, fresh=args.fresh)
