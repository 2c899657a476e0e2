"""The policy that a file and the user's options add up to."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from buildaudit.audit.gate.policy import Policy, choices_hint, triggers
from buildaudit.errors import BuildauditError


def choose_policy(file: Path | None, fail_on: Sequence[str], baseline: Path | None) -> Policy | None:
    """None where no gate was asked for."""
    for word in fail_on:
        if word not in triggers():
            raise BuildauditError(f"`{word}` is no severity or finding code", choices_hint(word, triggers()))
    policy = Policy()
    if file:
        from buildaudit.audit.gate.policy_file import read_policy

        policy = read_policy(file)
    policy = replace(
        policy,
        fail_on=tuple(dict.fromkeys([*policy.fail_on, *fail_on])),
        baseline=baseline or policy.baseline,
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
    return policy if file or fail_on else None
