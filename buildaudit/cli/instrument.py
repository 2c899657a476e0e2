"""Add the recorder to a spec: a few lines that make the build print which packages' files it opened.

Build the new spec anywhere. The RPMs stay the same, and `show` and `audit` read the record from the log.
"""

import argparse

from buildaudit import api
from buildaudit.cli.output import add_file_option, write

EXAMPLES = """\
  buildaudit instrument foo.spec -o foo-recorded.spec
  buildaudit instrument foo.spec > recorded/foo.spec"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("spec", metavar="SPEC", help="a spec file, which is not changed")
    add_file_option(parser)
    parser.set_defaults(format="spec")


def run(args: argparse.Namespace) -> int:
    write(args, api.instrument(args.spec))
    return 0
