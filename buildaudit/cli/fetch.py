"""Save a remote build's logs, spec and SRPM before they are pruned.

Every command takes the folder in place of the URL, and then needs no network.
"""

import argparse
from pathlib import Path

from buildaudit import api
from buildaudit.cli.output import add_output_options, emit

EXAMPLES = """\
  buildaudit fetch copr:1234567/fedora-43-x86_64 --out good
  buildaudit fetch 'https://koji.fedoraproject.org/koji/taskinfo?taskID=123456789' \\
      --chroot aarch64 --rpms --out scratch"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a URL, copr:ID[/CHROOT] or koji:TASK")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    parser.add_argument("--chroot", metavar="NAME", help="which chroot or arch, where there are several")
    parser.add_argument("--no-srpm", action="store_true", help="leave out the SRPM, which a rebuild needs")
    parser.add_argument("--rpms", action="store_true", help="save the binary RPMs too")
    parser.add_argument("--force", action="store_true", help="write into DIR although it holds other files")
    add_output_options(parser)


def run(args: argparse.Namespace) -> int:
    fetched = api.fetch(
        args.source, args.out, chroot=args.chroot, srpm=not args.no_srpm, rpms=args.rpms, force=args.force
    )
    emit(args, fetched)
    return 0
