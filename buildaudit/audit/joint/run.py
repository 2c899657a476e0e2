"""A joint audit, from its sources to its result."""

from collections.abc import Sequence

from msgspec.structs import replace

from buildaudit.audit.gate.check import decide
from buildaudit.audit.gate.policy import Policy
from buildaudit.audit.joint.budgets import check_everywhere
from buildaudit.audit.joint.findings import joint_findings, joint_notes
from buildaudit.audit.joint.lines import judge_line, line_up, why_unjudged
from buildaudit.audit.joint.members import Member, gather, have_one_spec
from buildaudit.audit.joint.result import ChrootAudit, JointAudit
from buildaudit.audit.joint.suggest import with_suggestions
from buildaudit.audit.run import baseline_of
from buildaudit.model.settings import Settings


def audit_jointly(
    references: Sequence[str], settings: Settings, policy: Policy | None, *, use_rpm: bool
) -> JointAudit:
    members, notes = gather(references, settings, policy.ignores if policy else (), use_rpm=use_rpm)
    lines = line_up(members)
    judged = with_suggestions(lines, [judge_line(line, lines, members) for line in lines], members)
    audits = [each.audit for each in members if each.audit]
    joint = JointAudit(
        name=next((each.name for each in audits if each.name), None),
        spec=audits[0].spec if have_one_spec(members) else None,
        unjudged_because=why_unjudged(members),
        notes=(*notes, *joint_notes(members, lines)),
        requirements=tuple(judged),
        findings=joint_findings(members, lines, judged),
        builds=tuple(
            ChrootAudit(
                chroot=each.label,
                source=each.reference,
                error=each.error.message if each.error else None,
                audit=each.audit,
            )
            for each in members
        ),
    )
    return _with_gate(joint, members, policy) if policy else joint


def _with_gate(joint: JointAudit, members: Sequence[Member], policy: Policy) -> JointAudit:
    baseline = baseline_of(policy)
    budgets = [check_everywhere(budget, members, baseline) for budget in policy.budgets]
    is_partial = any(each.obstacle or each.build.loss_notes for each in members)
    kept, gate = decide(joint.findings, policy, budgets, is_partial=is_partial)
    # A build that was not read may have any finding.
    passed = gate.passed and all(each.audit for each in members)
    return replace(joint, findings=kept, gate=replace(gate, passed=passed))
