"""The parts of an audit's report that say where the weight is."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from buildaudit.audit.result import Audit, AuditedRequirement, Feature, PackageWeight, Runtime, Verdict
from buildaudit.knowledge.names import is_debug
from buildaudit.model.units import counted, listed, size
from buildaudit.render.report import Block, Cell, Facts, Paragraph, Table, Tile, Tone, Treemap
from buildaudit.render.views.sizes import Sizes, count_cell

if TYPE_CHECKING:
    from buildaudit.audit.joint.result import JointRequirement

VERDICT_TONES: dict[Verdict, Tone] = {"no-evidence": "warn", "unknown": "plain", "used": "good"}
_HEAVIEST = 5
# Of what BuildRequires add.
_NOTABLE_SHARE = 0.02

Rows = list[list[str | int | Cell | None]]
Anchors = Mapping[str, str]
"""For each requirement, the id of its row."""


def verdict_cell(requirement: AuditedRequirement) -> Cell:
    """A line that can only be replaced, or that costs nothing, must not look like one that can go."""
    if requirement.verdict == "no-evidence" and requirement.replace_with:
        return Cell("carrier")
    if requirement.verdict == "no-evidence" and requirement.status == "in-base":
        return Cell("in base")
    return Cell(requirement.verdict, VERDICT_TONES[requirement.verdict])


def line_cell(requirement: "AuditedRequirement | JointRequirement") -> Cell | None:
    return None if requirement.line is None else Cell(str(requirement.line), order=requirement.line)


def heaviest(
    audit: Audit, everyone: Sequence[AuditedRequirement], sizes: Sizes, anchors: Anchors
) -> list[Block]:
    priced = (each for each in everyone if sizes.rank(each.cost) or (each.cost and each.cost.packages))
    lines = sizes.costliest([*priced])[:_HEAVIEST]
    options = {each.option for each in audit.features if each.kind == "option"}
    rows: Rows = [
        [
            Cell(each.requirement, link=anchors[each.requirement]),
            line_cell(each),
            sizes.cell(each.cost) or count_cell(each.cost),
            verdict_cell(each),
            each.switch and (each.switch if each.switch in options else f"%bcond {each.switch}"),
        ]
        for each in lines
    ]
    measure = sizes.name if all(sizes.of(each.cost) is not None for each in lines) else "packages"
    table = Table(["heaviest BuildRequires", "line", measure, "verdict", "switch"], rows)
    packages = [f"{each.name} {size(count)}" for each in audit.packages[:3] if (count := sizes.of(each))]
    return [
        table,
        Facts([("Heaviest", None if lines else ", ".join(packages) or None), *_without_owner(audit, sizes)]),
    ]


def _without_owner(audit: Audit, sizes: Sizes) -> list[tuple[str, str | None]]:
    """The heaviest that several lines share, and that no line is known for. Either can outweigh each line."""
    groups: dict[tuple[str, ...], list[PackageWeight]] = defaultdict(list)
    for package in audit.packages:
        if package.stage in ("static", "dynamic") and not (
            package.requirement or len(package.brought_by) == 1
        ):
            groups[package.brought_by].append(package)
    least = max(1, (sizes.of(audit.added) or 0) * _NOTABLE_SHARE)
    facts: list[tuple[str, str | None]] = []
    for lines, members in sorted(groups.items(), key=lambda group: -sizes.total(group[1]))[:2]:
        if (total := sizes.total(members)) >= least:
            what = f"{size(total)} ({members[0].name}{f' and {len(members) - 1} more' * bool(members[1:])})"
            facts.append(("Shared", f"{what} by {listed(lines, 3)}") if lines else ("No line known", what))
    return facts


def users_cost(audit: Audit, sizes: Sizes) -> str | None:
    runtime = next((each for each in audit.runtime if each.reasons), None)
    if not (runtime and runtime.cost):
        return None
    reasons = listed(each.package for each in runtime.reasons[:2])
    return f"{runtime.name} pulls in {sizes.amount(runtime.cost)}, above all {reasons}"


def runtime_blocks(audit: Audit, sizes: Sizes) -> list[Block]:
    shown = [each for each in audit.runtime if each.cost and not is_debug(each.name)]
    rows: Rows = []
    for each in shown:
        # With nothing priced, a zero would say that it costs nothing.
        cost = each.cost if each.reasons or not each.unpriced else None
        rows.append([each.name, count_cell(cost), sizes.cell(cost), _reasons(each, sizes), _unpriced(each)])
    text = "Counted beyond the base buildroot, and without the build's own RPMs."
    if any(each.generated_only for each in shown):
        text += " A log has only the generated Requires: give --spec for those that are written by hand."
    note = Paragraph(text, "muted")
    table = Table(["RPM", "packages", sizes.name, "heaviest reasons", "not priced"], rows)
    return [note, table] if rows else []


def _reasons(runtime: Runtime, sizes: Sizes) -> str | None:
    return ", ".join(f"{each.package} {sizes.amount(each)}" for each in runtime.reasons) or None


def _unpriced(runtime: Runtime) -> str | None:
    return listed(runtime.unpriced, 6) or None


def features_table(features: Sequence[Feature], sizes: Sizes) -> Table:
    rows: Rows = [
        [
            f"%bcond {each.option}" if each.kind == "bcond" else each.option,
            "on" if each.enabled else Cell("off", "warn" if each.kind == "option" else "plain"),
            sizes.cell(each.cost),
            listed(each.requirements) or None,
            sizes.cell(each.cost_when_off),
            listed(each.requirements_when_off) or None,
        ]
        for each in features
    ]
    columns = ["switch", "is", sizes.name, "decides", f"{sizes.name} when off", "only when off"]
    return Table(columns, rows)


def repos_table(audit: Audit, sizes: Sizes) -> Table:
    whole = sizes.of(audit.added)
    rows: Rows = []
    for repo in audit.repos:
        share = (sizes.of(repo) or 0) / whole if whole else None
        cell = None if share is None else Cell(f"{share:.0%}", order=share)
        rows.append([repo.repo, repo.packages, sizes.cell(repo), cell])
    return Table(["repo", "packages", sizes.name, "share"], rows)


def packages_table(audit: Audit, sizes: Sizes, anchors: Anchors) -> Table:
    rows: Rows = [
        [
            Cell(each.name, anchor=f"package-{number}"),
            sizes.cell(each),
            each.stage,
            _bringers(each, anchors),
            each.repo and _short(each.repo),
        ]
        for number, each in enumerate(audit.packages)
    ]
    owner = "brought by" if audit.metadata else "probably brought by"
    return Table(["package", sizes.name, "stage", owner, "repo"], rows, 20)


def _bringers(package: PackageWeight, anchors: Anchors) -> Cell | None:
    if package.requirement:
        return Cell(package.requirement, link=anchors[package.requirement])
    lines = package.brought_by
    names = lines if lines[1:] else [*lines, "perhaps others"]
    parts = tuple(Cell(name, link=anchors.get(name)) for name in names)
    return Cell(listed(names), "muted", parts=parts) if lines else None


def _short(repo: str) -> str:
    """COPR names an extra repo after its whole address."""
    return repo if len(repo) <= 34 else f"…{repo[-33:]}"


def treemap(audit: Audit, everyone: Sequence[AuditedRequirement], sizes: Sizes, anchors: Anchors) -> Treemap:
    tones = {each.requirement: VERDICT_TONES[each.verdict] for each in everyone}
    # Most of what a carrier brings stays.
    tones |= {each.requirement: "good" for each in everyone if verdict_cell(each).text == "carrier"}
    tiles = []
    for number, package in enumerate(audit.packages):
        rest = (
            "base buildroot"
            if package.stage == "base"
            else "shared"
            if package.brought_by
            else "no line known"
        )
        owner = package.requirement or ""
        tiles.append(
            Tile(
                package.name,
                sizes.of(package) or 0,
                tones.get(owner, "muted"),
                owner or rest,
                anchors.get(owner, f"package-{number}"),
            )
        )
    legend: dict[Tone, str] = {tone: verdict for verdict, tone in VERDICT_TONES.items()}
    legend["muted"] = "base, shared or no line known"
    grade = "" if audit.metadata else ", as estimated"
    return Treemap(f"The buildroot by BuildRequires{grade}, {sizes.name} size", tiles, legend)


def headline(audit: Audit, sizes: Sizes) -> str | None:
    if not audit.packages:
        return None
    whole, added = (sizes.of(each) for each in (audit.buildroot, audit.added))
    count = counted(audit.buildroot.packages, "package")
    subject = "The buildroot" if audit.packages_complete else "The part of the buildroot that is known"
    way = "to download" if sizes.name == "download" else "installed"
    sentence = f"{subject} has {count}" + ("" if whole is None else f", {size(whole)} {way}")
    if audit.added.packages in (0, audit.buildroot.packages):
        return sentence + "."
    share = audit.added.packages if added is None else size(added) + f" {way}" * (whole is None)
    return f"{sentence}. BuildRequires add {share}."
