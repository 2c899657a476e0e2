"""Write a kit that rebuilds a build with the packages that it had, by podman or mock.

The kit works without buildaudit. With --run it is run, and the result is compared with
the original: the same failure counts as a match, and a mismatch exits 1.
"""

import argparse
from pathlib import Path

from buildaudit import api
from buildaudit.cli.inputs import add_source, add_source_options, settings_from
from buildaudit.cli.output import add_output_options, emit
from buildaudit.cli.rebuild_options import add_rebuild_options, options_from
from buildaudit.errors import BuildauditError

EXAMPLES = """\
  buildaudit reproduce builder-live.log.gz --out kit
  buildaudit reproduce copr:1234567/fedora-43-x86_64 --out kit --run
  buildaudit reproduce results/ --out kit --run --engine mock --srpm foo-1-1.src.rpm
  buildaudit reproduce koji:123456789 --out kit --until buildroot"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_source(parser, "a spec, an SRPM, ")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the kit's folder")
    parser.add_argument(
        "--run",
        action="store_const",
        const="build",
        default="kit",
        help="run the kit, and compare with the original",
    )
    parser.add_argument(
        "--until", choices=["download", "buildroot", "build"], help="run the kit, and stop after this stage"
    )
    parser.add_argument("--force", action="store_true", help="set aside files in DIR that are in the way")
    add_rebuild_options(parser)
    add_source_options(parser, spec=True, repos=True)
    add_output_options(parser)


def run(args: argparse.Namespace) -> int:
    until = args.until or args.run
    result = api.reproduce(
        args.source, args.out, settings_from(args), until=until, options=options_from(args), force=args.force
    )
    emit(args, result)
    if result.reached != until:
        gone = [pin.wanted.nevra for pin in result.pins if pin.status == "gone"]
        raise BuildauditError(
            f"{gone[0]} is gone" if len(gone) == 1 else f"{gone[0]} and {len(gone) - 1} more are gone",
            "Give a repo that has it with --add-repo ID=URL, or take the nearest version with --substitute.",
        )
    failed_anew = result.outcome == "failure" and result.original_outcome != "failure"
    return int(result.matches is False or failed_anew)
