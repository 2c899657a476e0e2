"""Show why a package is in the buildroot: the chains from the spec's lines, or from the base, to it.

With the repos' metadata the chains are exact. Without it, they are estimated from the log.
"""

import argparse

from buildaudit import api
from buildaudit.cli.inputs import add_source, add_source_options, settings_from
from buildaudit.cli.output import add_output_options, emit

EXAMPLES = """\
  buildaudit why builder-live.log.gz systemd --spec foo.spec --online
  buildaudit why copr:1234567/fedora-43-x86_64 'pkgconfig(zlib)'
  buildaudit why foo.spec /usr/bin/perl --chroot epel-9-x86_64 --online"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_source(parser, "a spec, an SRPM, ")
    parser.add_argument("package", metavar="PACKAGE", help="a name; with metadata, also a provide or a path")
    add_source_options(parser, spec=True, repos=True)
    add_output_options(parser)


def run(args: argparse.Namespace) -> int:
    emit(args, api.why(args.source, args.package, settings_from(args)))
    return 0
