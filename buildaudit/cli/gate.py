"""The options that make `audit` a gate, and its exit status."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from buildaudit.audit.gate.check import judge
from buildaudit.audit.gate.policy import Policy, choices_hint, triggers
from buildaudit.audit.result import Audit
from buildaudit.cli.output import emit, write
from buildaudit.cli.terminal import say
from buildaudit.errors import BuildauditError
from buildaudit.inputs.local import load_path
from buildaudit.inputs.source import Source
from buildaudit.model.settings import Settings
from buildaudit.render.annotations import annotations
from buildaudit.render.views.gate import gate_summary, with_gate

if TYPE_CHECKING:
    from buildaudit.render.report import Report


def add_gate_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("gate")
    group.add_argument(
        "--fail-on",
        action="extend",
        default=[],
        type=_triggers,
        metavar="WHAT",
        help="exit 1 on findings of these codes, or of this severity or worse (info, warning, error)",
    )
    group.add_argument("--policy", type=Path, metavar="FILE", help="budgets and ignores, in YAML")
    group.add_argument("--baseline", type=Path, metavar="FILE", help="the snapshot for growth budgets")


def policy_from(args: argparse.Namespace) -> Policy | None:
    """None where no gate was asked for. Call it before the slow work, so that a typo shows at once."""
    policy = Policy()
    if args.policy:
        from buildaudit.audit.gate.policy_file import read_policy

        policy = read_policy(args.policy)
    policy = replace(
        policy,
        fail_on=tuple(dict.fromkeys([*policy.fail_on, *args.fail_on])),
        baseline=args.baseline or policy.baseline,
    )
    growth = [budget.name for budget in policy.budgets if budget.growth]
    if growth and not policy.baseline:
        raise BuildauditError(
            f"the budget {growth[0]} has no baseline",
            "Save one with `buildaudit show SOURCE --format json -o FILE`, and give it with --baseline.",
        )
    if policy.baseline and not growth:
        raise BuildauditError(
            "there is a baseline, and no growth budget to check against it",
            "Add `buildroot_growth` or `added_growth` to the budgets of a --policy.",
        )
    return policy if args.policy or args.fail_on else None


def finish(
    args: argparse.Namespace,
    policy: Policy | None,
    source: Source,
    audit: Audit,
    view: Callable[[Audit], "Report"],
) -> int:
    """Applies the policy, writes the result, and gives the exit status."""
    if policy:
        baseline = load_path(policy.baseline, Settings()).build if policy.baseline else None
        audit = judge(audit, source.build, policy, baseline)
    if args.format == "github":
        write(args, annotations(audit, _in_repository(source.spec_path) or audit.spec).encode())
    else:
        emit(args, audit, lambda: with_gate(view(audit), audit))
    if audit.gate is None or audit.gate.passed:
        return 0
    if audit.gate.tripped:
        if args.format != "text" or args.output or args.section:
            say(f"buildaudit: {gate_summary(audit.gate)}")
        return 1
    check = next(check for check in audit.gate.budgets if check.result == "unchecked")
    raise BuildauditError(
        f"the budget {check.budget} cannot be checked: {check.message}",
        "Give the build's whole result folder, or budget what its logs show: dnf4 and yum print download "
        "sizes, dnf5 installed sizes, and a cached root only what was added.",
    )


def _triggers(text: str) -> list[str]:
    words = [word.strip() for word in text.split(",")]
    for word in words:
        if word not in triggers():
            hint = choices_hint(word, triggers())
            raise argparse.ArgumentTypeError(f"`{word}` is no severity or finding code. {hint}")
    return words


def _in_repository(path: Path | None) -> str | None:
    root = Path(os.environ.get("GITHUB_WORKSPACE") or ".").resolve()
    return (
        path.resolve().relative_to(root).as_posix() if path and path.resolve().is_relative_to(root) else None
    )
