"""An audit, for people."""

from collections import Counter
from collections.abc import Mapping, Sequence

from buildaudit.audit.result import Audit, AuditedRequirement, Feature, Finding, Severity
from buildaudit.model.units import counted, listed
from buildaudit.render.report import (
    Block,
    Cell,
    Excerpt,
    Facts,
    Item,
    Items,
    Paragraph,
    Report,
    Section,
    Table,
    Timeline,
    Tone,
)
from buildaudit.render.views import weight
from buildaudit.render.views.gate import with_gate
from buildaudit.render.views.sizes import Sizes, count_cell
from buildaudit.render.views.weight import VERDICT_TONES, Anchors, Rows, line_cell, verdict_cell

_SEVERITY_TONES: dict[Severity, Tone] = {"error": "bad", "warning": "warn", "info": "muted"}
# Of what BuildRequires add, for a switch to be worth the advice.
_HEAVY_SHARE = 0.2


def audit_report(audit: Audit) -> Report:
    sizes = Sizes(audit.packages)
    candidates = sizes.costliest([each for each in audit.requirements if each.is_candidate])
    judged = any(each.verdict != "unknown" for each in audit.requirements)
    # Where all else is unknown for one reason, what was used is the news.
    order = [*VERDICT_TONES][:: -1 if audit.unjudged_because else 1]
    by_verdict = sorted(sizes.costliest(audit.requirements), key=lambda each: order.index(each.verdict))
    everyone = (*audit.requirements, *audit.generated, *audit.undeclared)
    # Of a requirement that is written twice, links lead to the first.
    ids = {id(each): f"requirement-{number}" for number, each in enumerate(everyone, 1)}
    anchors = {each.requirement: ids[id(each)] for each in reversed(everyone)}
    findings = [finding for finding in audit.findings if finding.code not in ("no-evidence", "in-base")]
    in_base = [finding_item(finding) for finding in audit.findings if finding.code == "in-base"]
    notes = [Paragraph(note.message, "muted") for note in audit.notes]
    headline, verdicts = weight.headline(audit, sizes), _verdicts(audit, sizes)

    def table(requirements: Sequence[AuditedRequirement]) -> list[Block]:
        return [_judged(requirements, sizes, ids, with_verdicts=judged)]

    sections = [
        Section("heaviest", None, weight.heaviest(audit, everyone, sizes, anchors)),
        Section(
            "candidates", None, [Paragraph(verdicts * bool(headline)), _priced(candidates, sizes, anchors)]
        ),
        Section("treemap", None, [weight.treemap(audit, everyone, sizes, anchors)]),
        Section("requirements", "BuildRequires", table(by_verdict), detail=bool(audit.added.packages)),
        Section(
            "findings", "Findings", [Items([finding_item(finding) for finding in _varied(findings)], limit=3)]
        ),
        Section("weight", None, [Facts(_facts(audit, sizes)), *notes]),
        Section("timeline", "Time", [Timeline.of(audit.phases)]),
        Section("features", "Switches", [weight.features_table(audit.features, sizes)], detail=True),
        Section(
            "runtime", "What installing each RPM pulls in", weight.runtime_blocks(audit, sizes), detail=True
        ),
        Section("base", "Already in the base buildroot", [Items(in_base)], detail=True),
        Section("generated", "Generated BuildRequires", table(audit.generated), detail=True),
        Section("undeclared", "Asked for and not declared", table(audit.undeclared), detail=True),
        Section("repos", "What BuildRequires add, by repo", [weight.repos_table(audit, sizes)], detail=True),
        Section(
            "packages",
            "The buildroot, heaviest first",
            [weight.packages_table(audit, sizes, anchors)],
            detail=True,
        ),
        Section("evidence", "Evidence", _evidence(everyone, findings, ids), detail=True),
    ]
    title = " for ".join(filter(None, [f"Audit of {audit.name or audit.spec or 'a build'}", audit.chroot]))
    tone: Tone = "warn" if candidates else "good" if judged and not audit.unjudged_because else "plain"
    answer = "\n".join(filter(None, [headline or verdicts, _next_step(audit, sizes)]))
    return with_gate(Report(title, answer, sections, tone), audit)


def _verdicts(audit: Audit, sizes: Sizes) -> str:
    counts = Counter("ignored" if each.ignored else verdict_cell(each).text for each in audit.requirements)
    total = len(audit.requirements)
    if not total:
        return "The spec declares no BuildRequires." if audit.spec else "No BuildRequires are known."
    if audit.outcome is None:
        return f"{total} BuildRequires. Without a log, nothing shows which are used."
    words = {
        "used": "used",
        "carrier": "used only for what they bring",
        "in base": "unused in the base",
        "unknown": "unknown",
        "ignored": "ignored",
    }
    if counts["carrier"] == 1:
        words["carrier"] = "used only for what it brings"
    others = ", ".join(f"{counts[key]} {word}" for key, word in words.items() if counts[key])
    if why := audit.unjudged_because:
        return f"{why.capitalize()}, so nothing shows what is unused.\n{total} BuildRequires: {others}."
    if not counts["no-evidence"]:
        return f"No candidates for removal among {total} BuildRequires ({others})."
    verb = "shows" if counts["no-evidence"] == 1 else "show"
    answer = f"{counts['no-evidence']} of {total} BuildRequires {verb}"
    answer += " no evidence of use" + (f" ({others})." if others else ".")
    if audit.savings:
        answer += (
            f"\nWithout {'it' if counts['no-evidence'] == 1 else 'them'}: {sizes.amount(audit.savings)} less."
        )
    return answer


def _next_step(audit: Audit, sizes: Sizes) -> str | None:
    if audit.outcome == "failure":
        return "Next, see why the build failed: `buildaudit show`."
    least = max((sizes.of(audit.added) or 0) * _HEAVY_SHARE, sizes.of(audit.savings) or 0, 1)
    narrowest = {each.switch for each in sizes.costliest(audit.requirements)[:5]}
    switches = [
        f"{each.setting} ({sizes.amount(cost)})"
        for each in audit.features
        if each.option in narrowest and (cost := each.cost_as_set) and (sizes.of(cost) or 0) >= least
        if not (each.picks_copy or _has_narrower(each, audit))
    ]
    candidates = sum(each.is_candidate for each in audit.requirements)
    steps = [f"decide whether you need {listed(switches[:2])}"] if switches else []
    if candidates:
        steps.append(f"confirm {counted(candidates, 'candidate')} for removal with `buildaudit prove`")
    elif not audit.unjudged_because and any(each.verdict == "unknown" for each in audit.requirements):
        grades = {each.basis for each in audit.requirements}
        if "record" in grades:
            steps.append("let `buildaudit prove` try the lines that are unknown")
        elif "sources" in grades:
            steps.append("settle the unknown lines with one build of a spec from `buildaudit instrument`")
        else:
            steps.append("give the sources with --srpm or --sources, for the lines that a log cannot judge")
    return f"Next, {', and '.join(steps)}." if steps else None


def _has_narrower(feature: Feature, audit: Audit) -> bool:
    """Such a switch is most likely the point of the package, and its parts are the choice."""
    in_force = feature.requirements if feature.enabled else feature.requirements_when_off
    decided = (each for each in audit.requirements if each.name in in_force)
    return any(each.switch != feature.option for each in decided)


def _facts(audit: Audit, sizes: Sizes) -> list[tuple[str, str | None]]:
    generated = counted(len(audit.generated), "more package") + " asked for"
    return [
        ("Judged by", _grades(audit)),
        ("For users", weight.users_cost(audit, sizes)),
        ("Generated", generated if audit.generated else None),
    ]


def _grades(audit: Audit) -> str | None:
    """Only where there is more than the log."""
    grades = {each.basis for each in audit.requirements}
    more = [
        word
        for grade, word in (("sources", "the sources"), ("record", "the build's record"))
        if grade in grades
    ]
    return listed(["the log", *more]) if more else None


def _priced(requirements: Sequence[AuditedRequirement], sizes: Sizes, anchors: Anchors) -> Table:
    rows: Rows = [
        [
            Cell(each.requirement, link=anchors[each.requirement]),
            line_cell(each),
            count_cell(each.cost),
            sizes.cell(each.cost),
            _provider(each),
        ]
        for each in requirements
    ]
    return Table(["no evidence of use", "line", "packages", sizes.name, "provided by"], rows, 3)


def _judged(
    requirements: Sequence[AuditedRequirement], sizes: Sizes, ids: Mapping[int, str], *, with_verdicts: bool
) -> Table:
    has_grades = any(each.basis in ("sources", "record") for each in requirements)
    rows: Rows = [
        [
            Cell(" → ".join(filter(None, [each.requirement, _provider(each)])), anchor=ids[id(each)]),
            line_cell(each),
            verdict_cell(each) if with_verdicts else None,
            each.basis if with_verdicts and has_grades else None,
            count_cell(each.cost),
            sizes.cell(each.cost),
            _why(each, ids) if with_verdicts else None,
        ]
        for each in requirements
    ]
    return Table(["requirement", "line", "verdict", "basis", "pkgs", sizes.name, "why"], rows, 12)


def _why(requirement: AuditedRequirement, ids: Mapping[int, str]) -> Cell:
    return Cell(requirement.reason, link=f"{ids[id(requirement)]}-evidence" if requirement.evidence else None)


def _provider(requirement: AuditedRequirement) -> str | None:
    return ", ".join(name for name in requirement.packages if name != requirement.name) or None


def _varied(findings: list[Finding]) -> list[Finding]:
    """The first of each code leads, so that a short list is not filled by one kind."""
    leading = {finding.code: finding for finding in reversed(findings)}
    return sorted(findings, key=lambda finding: leading[finding.code] is not finding)


def finding_item(finding: Finding) -> Item:
    place = f"Line {finding.line}: " if finding.line else ""
    return Item(finding.code, place + finding.message, _SEVERITY_TONES[finding.severity])


def _evidence(
    everyone: Sequence[AuditedRequirement], findings: Sequence[Finding], ids: Mapping[int, str]
) -> list[Block]:
    blocks: list[Block] = [
        Excerpt(place, f"{each.requirement} ({each.verdict})", None if later else f"{ids[id(each)]}-evidence")
        for each in everyone
        for later, place in enumerate(each.evidence)
    ]
    return blocks + [Excerpt(place, finding.code) for finding in findings for place in finding.evidence]
