"""Audit BuildRequires against a build: a verdict and a cost for each, and findings.

A log cannot prove that something is unused, so `no-evidence` marks a candidate. `prove` settles it.
"""

import argparse
from typing import TYPE_CHECKING

from buildaudit.audit.run import audit_source
from buildaudit.cli.inputs import SOURCE_HELP, add_source_options, load
from buildaudit.cli.output import add_output_options, emit

if TYPE_CHECKING:
    from buildaudit.render.report import Report

EXAMPLES = """\
  buildaudit audit builder-live.log.gz --spec foo.spec
  buildaudit audit results/ --online --section evidence
  buildaudit audit foo.spec --chroot fedora-43-x86_64 --online
  buildaudit audit results/ --fail-on no-evidence --format github"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help=f"{SOURCE_HELP}; or a spec or an SRPM alone")
    parser.add_argument(
        "--eval-with-rpm",
        action="store_true",
        help="let rpm evaluate the spec; this RUNS the spec's shell and Lua",
    )
    add_source_options(parser, spec=True, repos=True)
    add_output_options(parser)


def run(args: argparse.Namespace) -> int:
    audit = audit_source(load(args.source, args), use_rpm=args.eval_with_rpm)

    def view() -> "Report":
        from buildaudit.render.views.audit import audit_report

        return audit_report(audit)

    emit(args, audit, view)
    return 0
