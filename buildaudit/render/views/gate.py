"""The gate's part of an audit's report."""

from msgspec.structs import replace

from buildaudit.audit.gate.result import Gate
from buildaudit.audit.result import Audit
from buildaudit.model.units import counted
from buildaudit.render.report import Block, Item, Items, Paragraph, Report, Section, Tone

_TONES: dict[str, Tone] = {"met": "good", "exceeded": "bad", "unchecked": "warn"}


def with_gate(report: Report, audit: Audit) -> Report:
    gate = audit.gate
    if gate is None:
        return report
    failing = [audit.findings[index] for index in gate.failing]
    blocks: list[Block] = [
        Paragraph(gate_summary(gate), "good" if gate.passed else "bad"),
        Items([Item(finding.code, finding.message, "bad") for finding in failing], limit=5),
        Items(
            [
                Item(
                    check.result,
                    f"{check.budget}: {check.message} (limit {check.limit})",
                    _TONES[check.result],
                )
                for check in gate.budgets
            ]
            + [
                Item("unused", f"The ignore `{text}` matches no finding.", "muted")
                for text in gate.unused_ignores
            ]
        ),
    ]
    ignored = Items(
        [Item(each.code, f"{each.message} Reason: {each.reason}", "muted") for each in gate.ignored]
    )
    sections = [
        Section("gate", "Gate", blocks),
        *report.sections,
        Section("ignored", "Ignored by the policy", [ignored], detail=True),
    ]
    return replace(report, sections=sections)


def gate_summary(gate: Gate) -> str:
    results = [check.result for check in gate.budgets]
    counts = (
        (len(gate.failing), "finding", f"under fail-on {', '.join(gate.fail_on)}"),
        (results.count("exceeded"), "budget", "exceeded"),
        (results.count("unchecked"), "budget", "not checked"),
        (results.count("met") * gate.passed, "budget", "met"),
        (len(gate.ignored), "finding", "ignored"),
    )
    details = "; ".join(f"{counted(count, noun)} {what}" for count, noun, what in counts if count)
    return f"The gate {'passed' if gate.passed else 'failed'}{': ' if details else ''}{details}."
