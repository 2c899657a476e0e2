"""Compare two builds by meaning, likeliest cause first."""

import argparse

from buildaudit import api
from buildaudit.cli.inputs import SOURCE_HELP, add_source_options, settings_from
from buildaudit.cli.output import add_output_options, emit

EXAMPLES = """\
  buildaudit diff
  buildaudit diff last-week/ today/
  buildaudit diff copr:1234567/fedora-43-x86_64 --last-good
  buildaudit diff baseline.json results/ --exit-code --format markdown"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "old", metavar="OLD", nargs="?", help=f"{SOURCE_HELP}; default: the last two results here"
    )
    parser.add_argument("new", metavar="NEW", nargs="?", help="the build to compare it with")
    parser.add_argument(
        "--last-good",
        action="store_true",
        help="compare the one build given with the latest earlier success in its chroot",
    )
    parser.add_argument("--exit-code", action="store_true", help="exit 1 if the builds differ")
    add_source_options(parser, repos=True)
    add_output_options(parser)


def run(args: argparse.Namespace) -> int:
    settings = settings_from(args)
    if args.old is None and not args.last_good:
        diff = api.diff_last_two(".", settings)
    elif args.old is None or args.last_good == (args.new is not None):
        raise api.BuildauditError("diff needs two builds, or one and --last-good, or none in a checkout")
    elif args.last_good:
        diff = api.diff_last_good(args.old, settings)
    else:
        diff = api.diff(args.old, args.new, settings)
    emit(args, diff)
    return int(args.exit_code and diff.differs)
