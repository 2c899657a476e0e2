"""Audit BuildRequires against a build: where the weight is, a verdict for each, and findings.

Verdicts rest on the log, the sources where they are at hand, and the record of an instrumented build.
None of these proves that something is unused, so `no-evidence` marks a candidate. `prove` settles it.
Several builds of a package, or a remote build with several chroots, get one verdict for each line.
"""

import argparse
import contextlib
import os
from pathlib import Path

from buildaudit import api
from buildaudit.cli.inputs import SOURCE_HELP, add_source_options, settings_from
from buildaudit.cli.output import add_output_options, emit, write
from buildaudit.cli.terminal import say
from buildaudit.errors import SeveralChroots
from buildaudit.render.annotations import annotations
from buildaudit.render.views.gate import gate_summary

EXAMPLES = """\
  buildaudit audit builder-live.log.gz --spec foo.spec
  buildaudit audit results/ --online --section evidence
  buildaudit audit results-x86_64/ results-aarch64/
  buildaudit audit foo.spec --chroot fedora-43-x86_64 --online
  buildaudit audit results/ --fail-on no-evidence --format github"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="*",
        metavar="SOURCE",
        help=f"{SOURCE_HELP}; or a spec or an SRPM alone; default: this folder",
    )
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
    sources, settings = args.sources or ["."], settings_from(args)
    options = {name: getattr(args, name) for name in ("policy", "fail_on", "baseline", "eval_with_rpm")}
    if len(sources) == 1:
        with contextlib.suppress(SeveralChroots):
            return _report(args, api.audit(sources[0], settings, **options))
    return _report_jointly(args, api.audit_chroots(sources, settings, **options))


def _report(args: argparse.Namespace, audit: "api.Audit") -> int:
    if args.format == "github":
        _annotate(args, audit)
    else:
        emit(args, audit)
    return _status(args, audit)


def _report_jointly(args: argparse.Namespace, joint: "api.JointAudit") -> int:
    from buildaudit.render.views.joint import flattened, joint_report

    if args.format == "github":
        _annotate(args, flattened(joint, with_conditions=True))
    else:
        emit(args, joint, lambda: joint_report(joint, narrow=args.format == "text"))
    unread = next((each for each in joint.builds if each.error), None)
    if unread and joint.gate and not joint.gate.tripped:
        raise api.BuildauditError(
            f"the gate cannot be checked in {unread.chroot}: {unread.error}",
            "To do without that build, name each of the others.",
        )
    return _status(args, joint)


def _annotate(args: argparse.Namespace, audit: "api.Audit") -> None:
    write(args, annotations(audit, audit.spec and _in_repository(args, audit.spec)).encode())


def _status(args: argparse.Namespace, audit: "api.Audit | api.JointAudit") -> int:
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
    for source in args.sources or ["."]:
        path = Path(args.spec or (source if source.lower().endswith(".spec") else Path(source, spec)))
        if os.path.isfile(path) and path.resolve().is_relative_to(root):  # noqa: PTH113
            return path.resolve().relative_to(root).as_posix()
    return spec
