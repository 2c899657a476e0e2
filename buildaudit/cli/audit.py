"""Audit BuildRequires against a build: where the weight is, a verdict for each, and findings.

Verdicts rest on the log, the sources where they are at hand, and the record of an instrumented build.
None of these proves that something is unused, so `no-evidence` marks a candidate. `prove` settles it.
"""

import argparse
import os
from pathlib import Path

from buildaudit import api
from buildaudit.cli.inputs import SOURCE_HELP, add_source_options, settings_from
from buildaudit.cli.output import add_output_options, emit, write
from buildaudit.cli.terminal import say
from buildaudit.render.annotations import annotations
from buildaudit.render.views.gate import gate_summary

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
    parser.add_argument(
        "--sources",
        dest="audit_sources",
        type=Path,
        metavar="DIR",
        help="tarballs and patches, as in mock; default: the SRPM's, or those beside the spec",
    )
    add_source_options(parser, spec=True, repos=True)
    gate = parser.add_argument_group("gate")
    gate.add_argument(
        "--fail-on",
        action="extend",
        default=[],
        type=lambda words: [word.strip() for word in words.split(",")],
        metavar="WHAT",
        help="exit 1 on findings of these codes, or of this severity or worse (info, warning, error)",
    )
    gate.add_argument("--policy", type=Path, metavar="FILE", help="budgets and ignores, in YAML")
    gate.add_argument("--baseline", type=Path, metavar="FILE", help="the snapshot for growth budgets")
    add_output_options(parser, ["github"])


def run(args: argparse.Namespace) -> int:
    audit = api.audit(
        args.source,
        settings_from(args),
        policy=args.policy,
        fail_on=args.fail_on,
        baseline=args.baseline,
        eval_with_rpm=args.eval_with_rpm,
    )
    if args.format == "github":
        write(args, annotations(audit, audit.spec and _in_repository(args, audit.spec)).encode())
    else:
        emit(args, audit)
    if audit.gate is None or audit.gate.passed:
        return 0
    if audit.gate.tripped:
        if args.format != "text" or args.output or args.section:
            say(f"buildaudit: {gate_summary(audit.gate)}")
        return 1
    check = next(check for check in audit.gate.budgets if check.result == "unchecked")
    raise api.BuildauditError(
        f"the budget {check.budget} cannot be checked: {check.message}",
        "Give the build's whole result folder with its spec, add --online, or budget what its logs show: "
        "dnf4 and yum print download sizes, dnf5 installed sizes, and a cached root only what was added.",
    )


def _in_repository(args: argparse.Namespace, spec: str) -> str:
    """Where GitHub finds the spec. A result has only its name, so as not to depend on where it lay."""
    root = Path(os.environ.get("GITHUB_WORKSPACE") or ".").resolve()
    path = Path(args.spec or (args.source if args.source.endswith(".spec") else Path(args.source, spec)))
    is_inside = os.path.isfile(path) and path.resolve().is_relative_to(root)  # noqa: PTH113
    return path.resolve().relative_to(root).as_posix() if is_inside else spec
