"""Read many builds at once, as after a mass rebuild.

Groups the failures by culprit, with a bug report for each. With --before, says what broke and after
which update. Also ranks the BuildRequires that cost most with no evidence of use,
and lists the builds that had a given package.
"""

import argparse

from buildaudit import api
from buildaudit.cli.inputs import add_repo_options, at_least, settings_from
from buildaudit.cli.output import add_output_options, emit, write
from buildaudit.render.rows import to_csv, to_json_lines

EXAMPLES = """\
  buildaudit survey results/
  buildaudit survey gcc16/ --before gcc15/ --section reports
  buildaudit survey copr:@python/python3.15 --chroot fedora-rawhide-x86_64
  buildaudit survey results/ --had 'gcc >= 15' --format csv -o builds.csv
  buildaudit survey /shared/results --scheduler tcp://head:8786"""

_EXPORTS = {"jsonl": to_json_lines, "csv": to_csv}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        metavar="PATH",
        help="a folder to search for builds, one build, or a COPR project as copr:OWNER/PROJECT or its URL",
    )
    group = parser.add_argument_group("the builds")
    group.add_argument(
        "--before",
        action="append",
        metavar="PATH",
        help="the earlier builds of the same packages, to see what broke and after which update",
    )
    group.add_argument("--chroot", metavar="NAME", help="of a COPR project, read only this chroot")
    group.add_argument(
        "--had",
        action="append",
        default=[],
        metavar="PACKAGE",
        help="list the builds whose buildroot had it: gcc, 'gcc >= 15', gcc-15.1.1-2.fc42 or 'qt6-*'",
    )
    add_repo_options(group)
    where = parser.add_argument_group("workers").add_mutually_exclusive_group()
    where.add_argument(
        "-j", "--jobs", type=at_least(1), metavar="N", help="processes; default: one for each core"
    )
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address")
    add_output_options(parser, more_formats=list(_EXPORTS))


def run(args: argparse.Namespace) -> int:
    settings = settings_from(args)
    survey = api.survey(
        args.paths, settings, before=args.before, had=args.had, jobs=args.jobs, scheduler=args.scheduler
    )
    if args.format in _EXPORTS:
        write(args, _EXPORTS[args.format](survey))
    else:
        emit(args, survey)
    return 0
