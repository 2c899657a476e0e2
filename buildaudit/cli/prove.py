"""Settle by rebuilding which BuildRequires can go, and give a patch for the spec.

A line goes only if the build passes without it, with the same payload and the same
tests. The patch as a whole is verified by one build. Run it again to resume.
"""

import argparse
import functools
from pathlib import Path

from buildaudit import api, disk
from buildaudit.cli.inputs import add_source, add_source_options, settings_from
from buildaudit.cli.output import add_output_options, emit, write
from buildaudit.cli.rebuild_options import add_rebuild_options, options_from
from buildaudit.cli.terminal import agrees, say
from buildaudit.cli.trial_options import add_trial_options, limits_from

EXAMPLES = """\
  buildaudit prove --write
  buildaudit prove results/ --patch trim.patch
  buildaudit prove foo-1-1.src.rpm --chroot fedora-43-x86_64 --spec foo.spec --write
  buildaudit prove copr:1234567/fedora-43-aarch64 --engine copr --also-chroot fedora-43-x86_64
  buildaudit prove copr:1234567/fedora-43-x86_64 --budget 6 --format patch | git apply"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_source(parser, "a spec, an SRPM, ")
    parser.add_argument("--try-all", action="store_true", help="try even the lines that are plainly used")
    parser.add_argument(
        "--keep",
        action="append",
        default=[],
        metavar="NAME",
        help="leave this requirement alone; * is any text",
    )
    parser.add_argument("--patch", type=Path, metavar="FILE", help="write the patch to FILE")
    parser.add_argument("--write", action="store_true", help="edit the spec itself")
    parser.add_argument("--exit-code", action="store_true", help="exit 1 if any line can go")
    parser.add_argument(
        "--also-chroot",
        action="append",
        default=[],
        metavar="NAME",
        help="a line goes only if it can go in this chroot too",
    )
    add_trial_options(parser)
    add_rebuild_options(parser, local_only=False)
    group = parser.add_argument_group("with --engine copr")
    group.add_argument("--yes", action="store_true", help="upload the sources without asking")
    group.add_argument("--cancel", action="store_true", help="cancel the builds and delete their project")
    add_source_options(parser, spec=True, repos=True)
    add_output_options(parser, more_formats=["patch"])


def run(args: argparse.Namespace) -> int:
    if args.cancel:
        deleted = api.cancel_trials(args.source, settings_from(args), limits=limits_from(args))
        say("\n".join(f"Deleted {name}" for name in deleted) or "This proof has no project on COPR.")
        return 0
    proof, patch = api.prove(
        args.source,
        settings_from(args),
        try_all=args.try_all,
        keep=args.keep,
        also_chroots=args.also_chroot,
        to_edit=args.write,
        consent=functools.partial(agrees, beforehand=args.yes),
        options=options_from(args),
        limits=limits_from(args),
    )
    if args.format == "patch":
        write(args, patch.diff)
    else:
        from buildaudit.render.views.prove import prove_report

        emit(args, proof, lambda: prove_report(proof, is_written=args.write))
    if args.patch:
        disk.write_file(args.patch, patch.diff)
    if args.write and patch.diff:
        patch.apply()
        say(f"Edited {patch.spec}")
    return int(args.exit_code and bool(patch.diff))
