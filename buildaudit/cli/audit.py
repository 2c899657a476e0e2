"""Audit BuildRequires against a build: a verdict and a cost for each, and findings.

A log cannot prove that something is unused, so `no-evidence` marks a candidate. `prove` settles it.
"""

import argparse

from buildaudit.audit.run import audit_source
from buildaudit.cli import gate
from buildaudit.cli.inputs import SOURCE_HELP, add_source_options, load
from buildaudit.cli.output import add_output_options
from buildaudit.render.views.audit import audit_report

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
    gate.add_gate_options(parser)
    add_output_options(parser, ["github"])


def run(args: argparse.Namespace) -> int:
    policy = gate.policy_from(args)
    source = load(args.source, args)
    audit = audit_source(source, use_rpm=args.eval_with_rpm, ignores=policy.ignores if policy else ())
    return gate.finish(args, policy, source, audit, lambda judged: audit_report(judged, source.build.phases))
