"""Find by rebuilding which package update broke a build.

Both ends are confirmed first. A change in the sources is told from one in the
buildroot, and a flaky failure is called so. Run it again to resume.
"""

import argparse
from pathlib import Path

from buildaudit import api
from buildaudit.cli.inputs import SOURCE_HELP, add_source_options, at_least, settings_from
from buildaudit.cli.output import add_output_options, emit
from buildaudit.cli.rebuild_options import add_rebuild_options, options_from
from buildaudit.cli.trial_options import add_trial_options, limits_from

EXAMPLES = """\
  buildaudit bisect copr:1234567/fedora-43-x86_64 copr:1239999/fedora-43-x86_64
  buildaudit bisect monday/ tuesday/ --srpm foo-1-1.src.rpm
  buildaudit bisect koji:123456789 koji:123999999 --repeat 2

It exits 1 if the failure is flaky or cannot be reproduced, or if the budget runs out."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("good", metavar="GOOD", help=f"the build that passed: {SOURCE_HELP}")
    parser.add_argument("bad", metavar="BAD", help="the build that failed")
    parser.add_argument(
        "--good-srpm", type=Path, metavar="FILE", help="GOOD's sources, if not those of --srpm"
    )
    parser.add_argument(
        "--repeat",
        type=at_least(0),
        metavar="N",
        help="build N more times with and without the culprit, to rule out chance",
    )
    add_trial_options(parser)
    add_rebuild_options(parser)
    add_source_options(parser, spec=True, repos=True)
    add_output_options(parser)


def run(args: argparse.Namespace) -> int:
    result = api.bisect(
        args.good,
        args.bad,
        settings_from(args),
        good_srpm=args.good_srpm,
        repeat=args.repeat,
        options=options_from(args),
        limits=limits_from(args),
    )
    emit(args, result)
    return int(not result.is_explained and args.budget != 0)
