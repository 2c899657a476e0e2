"""An audit, for people."""

from collections import Counter
from collections.abc import Sequence

from buildaudit.audit.result import Audit, AuditedRequirement, Cost, Finding, Severity, Verdict, Weight
from buildaudit.model.units import counted, size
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
    Tile,
    Timeline,
    Tone,
    Treemap,
)
from buildaudit.render.views.gate import with_gate

_VERDICT_TONES: dict[Verdict, Tone] = {"no-evidence": "warn", "unknown": "plain", "used": "good"}
_SEVERITY_TONES: dict[Severity, Tone] = {"error": "bad", "warning": "warn", "info": "muted"}
_SIZE_NAMES = {"download_size": "download", "installed_size": "installed"}


def audit_report(audit: Audit) -> Report:
    sizes = _Sizes(audit)
    candidates = sizes.costliest([each for each in audit.requirements if each.is_candidate])
    judged = any(each.verdict != "unknown" for each in audit.requirements)
    # Where all else is unknown for one reason, what was used is the news.
    order = [*_VERDICT_TONES][:: -1 if audit.unjudged_because else 1]
    by_verdict = sorted(sizes.costliest(audit.requirements), key=lambda each: order.index(each.verdict))
    everyone = (*audit.requirements, *audit.generated, *audit.undeclared)
    findings = [finding for finding in audit.findings if finding.code != "no-evidence"]
    notes = [Paragraph(note.message, "muted") for note in audit.notes]
    sections = [
        Section("candidates", None, [_treemap(audit, everyone, sizes), _priced(candidates, sizes, limit=6)]),
        Section(
            "requirements",
            "BuildRequires",
            [_judged(by_verdict, sizes) if judged else _priced(by_verdict, sizes, limit=12, packages=True)],
            detail=bool(candidates),
        ),
        Section("findings", "Findings", [Items([_item(finding) for finding in _varied(findings)], limit=5)]),
        Section("weight", None, [Facts(_weight_facts(audit, sizes)), *notes]),
        Section("timeline", "Time", [Timeline.of(audit.phases)]),
        Section("generated", "Generated BuildRequires", [_judged(audit.generated, sizes)], detail=True),
        Section("undeclared", "Asked for and not declared", [_judged(audit.undeclared, sizes)], detail=True),
        Section("repos", "What BuildRequires add, by repo", [_repos(audit, sizes)], detail=True),
        Section("packages", "The buildroot, heaviest first", [_packages(audit, sizes)], detail=True),
        Section("evidence", "Evidence", _evidence(everyone, findings), detail=True),
    ]
    title = " for ".join(filter(None, [f"Audit of {audit.name or audit.spec or 'a build'}", audit.chroot]))
    tone: Tone = "warn" if candidates else "good" if judged and not audit.unjudged_because else "plain"
    return with_gate(Report(title, _answer(audit, sizes), sections, tone), audit)


class _Sizes:
    """A log gives download sizes or installed ones. The report keeps to the kind that it knows more of."""

    def __init__(self, audit: Audit) -> None:
        self._field = max(
            _SIZE_NAMES, key=lambda field: sum(getattr(each, field) is not None for each in audit.packages)
        )
        self.name = _SIZE_NAMES[self._field]

    def of(self, weight: object) -> int | None:
        count: int | None = getattr(weight, self._field, None)
        return count

    def costliest(self, requirements: Sequence[AuditedRequirement]) -> list[AuditedRequirement]:
        return sorted(requirements, key=lambda each: -(self.of(each.cost) or 0))

    def cell(self, weight: object) -> Cell | None:
        count = self.of(weight)
        return None if count is None else Cell(_mark(weight) + size(count), order=count)

    def words(self, weight: Weight) -> str:
        count = self.of(weight)
        return counted(weight.packages, "package") + ("" if count is None else f", {size(count)} {self.name}")


def _mark(cost: object) -> str:
    if not isinstance(cost, Cost):
        return ""
    return "~ " if cost.estimate else "≥ " if cost.lower_bound and cost.packages else ""


def _answer(audit: Audit, sizes: _Sizes) -> str:
    counts = Counter("ignored" if each.ignored else each.verdict for each in audit.requirements)
    total = len(audit.requirements)
    if not total:
        return "The spec declares no BuildRequires." if audit.spec else "No BuildRequires are known."
    if audit.outcome is None:
        return f"{total} BuildRequires. Without a log, nothing shows which are used."
    others = ", ".join(f"{counts[word]} {word}" for word in ("used", "unknown", "ignored") if counts[word])
    if why := audit.unjudged_because:
        return f"{why.capitalize()}, so nothing shows what is unused.\n{total} BuildRequires: {others}."
    if not counts["no-evidence"]:
        return f"No candidates for removal among {total} BuildRequires ({others})."
    verb = "shows" if counts["no-evidence"] == 1 else "show"
    answer = f"{counts['no-evidence']} of {total} BuildRequires {verb}"
    answer += " no evidence of use" + (f" ({others})." if others else ".")
    saved = audit.savings
    if saved and audit.metadata:
        answer += f"\nWithout them: {'about ' if saved.estimate else ''}{sizes.words(saved)} less"
    elif saved and (count := sizes.of(saved)):
        answer += f"\nThey weigh {size(count)} without their dependencies"
    else:
        return answer + "\nOnly a rebuild settles it: `buildaudit prove`."
    return answer + ". Confirm with `buildaudit prove`."


def _count_cell(cost: Cost | None) -> Cell | None:
    return None if cost is None else Cell(f"{_mark(cost)}{cost.packages}", order=cost.packages)


def _priced(
    requirements: Sequence[AuditedRequirement], sizes: _Sizes, *, limit: int, packages: bool = False
) -> Table:
    columns = [
        "requirement" if packages else "no evidence of use",
        "line",
        "packages",
        sizes.name,
        "provided by",
    ]
    rows: list[list[str | int | Cell | None]] = [
        [each.requirement, _line(each), _count_cell(each.cost), sizes.cell(each.cost), _provider(each)]
        for each in requirements
    ]
    return Table(columns, rows, limit)


def _judged(requirements: Sequence[AuditedRequirement], sizes: _Sizes) -> Table:
    rows: list[list[str | int | Cell | None]] = [
        [
            " → ".join(filter(None, [each.requirement, _provider(each)])),
            _line(each),
            Cell(each.verdict, _VERDICT_TONES[each.verdict]),
            _count_cell(each.cost),
            sizes.cell(each.cost),
            each.reason,
        ]
        for each in requirements
    ]
    return Table(["requirement", "line", "verdict", "pkgs", sizes.name, "why"], rows, 12)


def _line(requirement: AuditedRequirement) -> Cell | None:
    return None if requirement.line is None else Cell(str(requirement.line), order=requirement.line)


def _provider(requirement: AuditedRequirement) -> str | None:
    return ", ".join(name for name in requirement.packages if name != requirement.name) or None


def _varied(findings: list[Finding]) -> list[Finding]:
    """The first of each code leads, so that a short list is not filled by one kind."""
    leading = {finding.code: finding for finding in reversed(findings)}
    return sorted(findings, key=lambda finding: leading[finding.code] is not finding)


def _item(finding: Finding) -> Item:
    place = f"Line {finding.line}: " if finding.line else ""
    return Item(finding.code, place + finding.message, _SEVERITY_TONES[finding.severity])


def _weight_facts(audit: Audit, sizes: _Sizes) -> list[tuple[str, str | None]]:
    if not audit.packages:
        return []
    whole = sizes.words(audit.buildroot) + ("" if audit.packages_complete else ", as far as is shown")
    heaviest = [f"{each.name} {size(count)}" for each in audit.packages[:2] if (count := sizes.of(each))]
    repo = audit.repos[0] if len(audit.repos) > 1 else None
    return [
        (
            "Buildroot",
            whole + (f"; {audit.added.packages} for BuildRequires" if audit.added.packages else ""),
        ),
        ("Heaviest", ", ".join(heaviest) or None),
        ("Top repo", f"{_short(repo.repo)}: {sizes.words(repo)}" if repo and repo.repo else None),
        (
            "Generated",
            counted(len(audit.generated), "more package") + " asked for" if audit.generated else None,
        ),
    ]


def _short(repo: str) -> str:
    """COPR names an extra repo after its whole address."""
    return repo if len(repo) <= 34 else f"…{repo[-33:]}"


def _repos(audit: Audit, sizes: _Sizes) -> Table:
    whole = sizes.of(audit.added)
    rows: list[list[str | int | Cell | None]] = []
    for repo in audit.repos:
        share = (sizes.of(repo) or 0) / whole if whole else None
        cell = None if share is None else Cell(f"{share:.0%}", order=share)
        rows.append([repo.repo, repo.packages, sizes.cell(repo), cell])
    return Table(["repo", "packages", sizes.name, "share"], rows)


def _packages(audit: Audit, sizes: _Sizes) -> Table:
    rows: list[list[str | int | Cell | None]] = [
        [each.name, sizes.cell(each), each.stage, each.requirement, each.repo and _short(each.repo)]
        for each in audit.packages
    ]
    return Table(["package", sizes.name, "stage", "only for", "repo"], rows, 20)


def _treemap(audit: Audit, everyone: Sequence[AuditedRequirement], sizes: _Sizes) -> Treemap:
    tones = {each.requirement: _VERDICT_TONES[each.verdict] for each in everyone}
    tiles = []
    for package in audit.packages:
        unowned = "base buildroot" if package.stage == "base" else "shared"
        group = (package.requirement or unowned) if audit.metadata else package.repo
        tiles.append(
            Tile(package.name, sizes.of(package) or 0, tones.get(package.requirement or "", "muted"), group)
        )
    legend: dict[Tone, str] = {tone: verdict for verdict, tone in _VERDICT_TONES.items()}
    legend["muted"] = "base or shared" if audit.metadata else "base or pulled in"
    return Treemap(
        f"The buildroot by {'requirement' if audit.metadata else 'repo'}, {sizes.name} size", tiles, legend
    )


def _evidence(everyone: Sequence[AuditedRequirement], findings: Sequence[Finding]) -> list[Block]:
    claims = [(f"{each.requirement} ({each.verdict})", each.evidence) for each in everyone]
    claims += [(finding.code, finding.evidence) for finding in findings]
    return [Excerpt(place, caption) for caption, places in claims for place in places]
