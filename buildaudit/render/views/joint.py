"""An audit of several chroots, for people."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from buildaudit.audit.joint.result import JointAudit, JointRequirement, Suggestion
from buildaudit.audit.result import Audit, AuditedRequirement, Finding
from buildaudit.model.build import Note
from buildaudit.model.units import counted, listed
from buildaudit.render.report import (
    Block,
    Cell,
    Code,
    Excerpt,
    Item,
    Items,
    Paragraph,
    Report,
    Section,
    Table,
    Tone,
)
from buildaudit.render.views.audit import finding_item
from buildaudit.render.views.chroot_table import Anchors, chroot_table, word_of
from buildaudit.render.views.gate import with_gate
from buildaudit.render.views.sizes import Sizes, count_cell
from buildaudit.render.views.weight import line_cell


def joint_report(joint: JointAudit, *, narrow: bool) -> Report:
    chroots = [each.chroot for each in joint.builds]
    flat = flattened(joint)
    sizes = Sizes([package for each in joint.builds if each.audit for package in each.audit.packages])
    findings = [each for each in flat.findings if each.code not in ("no-evidence", "in-base")]
    in_base = [each for each in flat.findings if each.code == "in-base"]
    anchors = {id(each): f"requirement-{number}" for number, each in enumerate(joint.requirements, 1)}
    sections = [
        Section("requirements", None, chroot_table(joint.requirements, chroots, anchors, narrow=narrow)),
        Section("conditions", "Needed only in some chroots", _conditions(joint)),
        Section("findings", "Findings", [Items([*map(finding_item, findings)], limit=5)]),
        Section("notes", None, [Paragraph(note.message, "muted") for note in flat.notes]),
        Section("candidates", "What each candidate costs, at most", [_candidates(joint, sizes)], detail=True),
        Section("reasons", "Reasons", [_reasons(joint, anchors)], detail=True),
        Section("base", "Already in the base buildroot", [Items([*map(finding_item, in_base)])], detail=True),
        Section("builds", "The builds", [_builds(joint, sizes)], detail=True),
        Section("evidence", "Evidence", _evidence(joint, anchors), detail=True),
    ]
    where = listed(chroots) if len(chroots) < 3 else f"{len(chroots)} chroots"
    words = {word_of(each) for each in joint.requirements}
    is_clean = "used" in words and not joint.unjudged_because
    tone: Tone = "warn" if words & {"no-evidence", "partly used"} else "good" if is_clean else "plain"
    title = f"Audit of {joint.name or joint.spec or 'a package'} for {where}"
    return with_gate(Report(title, _answer(joint), sections, tone), flat)


def flattened(joint: JointAudit, *, with_conditions: bool = False) -> Audit:
    """Its findings, notes and gate as those of one build, with the chroots in their words."""

    def placed(message: str, chroots: Sequence[str]) -> str:
        return f"In {_where(joint, chroots)}: {message}" if 0 < len(chroots) < len(joint.builds) else message

    findings: list[Finding] = [
        replace(each, message=placed(each.message, each.chroots)) for each in joint.findings
    ]
    for line in joint.requirements if with_conditions else ():
        for each in line.suggestions:
            message = (
                f"{_split(joint, [(line, each)])} Put it under `{each.condition}`. {_unseen(line, each)}"
            )
            findings.append(Finding(code="condition", severity="info", message=message, line=line.line))
    notes = tuple(Note(each.code, placed(each.message, each.chroots)) for each in joint.notes)
    return Audit(spec=joint.spec, findings=tuple(findings), notes=notes, gate=joint.gate)


def _where(joint: JointAudit, chroots: Sequence[str]) -> str:
    others = [each.chroot for each in joint.builds if each.chroot not in chroots]
    if not others:
        return "all"
    return f"all but {listed(others)}" if len(others) < 3 < len(chroots) else listed(chroots, 3)


def _answer(joint: JointAudit) -> str:
    counts = Counter(map(word_of, joint.requirements))
    total, candidates = len(joint.requirements), counts["no-evidence"]
    if not total:
        return "The spec declares no BuildRequires." if joint.spec else "No BuildRequires are known."
    words = {
        "used": "used",
        "partly used": "used only in some",
        "carrier": "only bringing others",
        "in base": "unused in the base",
        "unknown": "unknown",
        "ignored": "ignored",
    }
    others = ", ".join(f"{counts[key]} {word}" for key, word in words.items() if counts[key])
    if why := joint.unjudged_because:
        return f"{why[0].upper()}{why[1:]}, so no line is a candidate.\n{total} BuildRequires: {others}."
    if not candidates:
        return f"No candidates for removal among {total} BuildRequires ({others})."
    answer = f"{candidates} of {total} BuildRequires {'shows' if candidates == 1 else 'show'} no evidence"
    answer += " of use in any of these chroots" + (f" ({others})." if others else ".")
    return (
        f"{answer}\nNext, confirm {counted(candidates, 'candidate')} with `buildaudit prove --also-chroot`."
    )


def _conditions(joint: JointAudit) -> list[Block]:
    alike: dict[object, list[tuple[JointRequirement, Suggestion]]] = defaultdict(list)
    without = []
    for line in joint.requirements:
        for each in line.suggestions:
            carrier = line.replace_with and line
            alike[replace(each, requirement=""), line.condition, carrier].append((line, each))
        if why := line.no_suggestion_because:
            without.append(Item(line.requirement, f"No conditional is suggested: {why}."))
    blocks: list[Block] = []
    for pairs in alike.values():
        line, first = pairs[0]
        inside = f" Inside the present `{line.condition}`, write:" if line.condition else ""
        tags = "".join(f"BuildRequires: {each.requirement}\n" for _, each in pairs)
        narrow = f"If you build for no other chroots, `{first.narrow_condition}` does the same."
        blocks += [
            Paragraph(_split(joint, pairs) + inside),
            Code(f"{first.condition}\n{tags}%endif"),
            Paragraph(f"{_unseen(line, first)} {narrow}", "muted"),
        ]
    return [*blocks, Items(without, limit=5)]


def _split(joint: JointAudit, pairs: Sequence[tuple[JointRequirement, Suggestion]]) -> str:
    line, first = pairs[0]
    if line.replace_with:
        names, where = listed(each.requirement for _, each in pairs), _where(joint, first.chroots)
        return f"Replace {line.requirement} (line {line.line}) by {names} only in {where}."
    names = listed(f"{each.requirement} (line {each.line})" for each, _ in pairs)
    verb = "shows" if len(pairs) == 1 else "show"
    return f"{names} {verb} no evidence of use in {_where(joint, first.spared)}."


def _unseen(line: JointRequirement, suggestion: Suggestion) -> str:
    others = "Other arches and releases" if suggestion.reaches_unseen else "Chroots that were not audited"
    fate = "get it, and may not have that package" if line.replace_with else "keep it"
    reach = " The named ones lose it in all their chroots, audited or not." * suggestion.reaches_unseen
    return f"{others} {fate}.{reach}"


def _audited(joint: JointAudit, line: JointRequirement) -> list[tuple[str, AuditedRequirement]]:
    return [
        (cell.chroot, build.audit.requirements[cell.index])
        for build, cell in zip(joint.builds, line.chroots, strict=True)
        if build.audit and cell.index is not None
    ]


def _candidates(joint: JointAudit, sizes: Sizes) -> Table:
    costs = [
        (each, sizes.costliest([audited for _, audited in _audited(joint, each)])[0].cost)
        for each in joint.requirements
        if each.is_candidate
    ]
    rows = [
        [each.requirement, line_cell(each), count_cell(cost), sizes.cell(cost), each.condition]
        for each, cost in sorted(costs, key=lambda pair: -sizes.rank(pair[1]))
    ]
    return Table(["no evidence of use", "line", "packages", sizes.name, "condition"], rows)


def _reasons(joint: JointAudit, anchors: Anchors) -> Table:
    rows = []
    for each in joint.requirements:
        alike = defaultdict(list)
        for cell in each.chroots:
            alike[word_of(cell), cell.reason].append(cell.chroot)
        anchor, quoted = anchors[id(each)], [chroot for chroot, _ in _quoted(joint, each)]
        rows += [
            [
                Cell(each.requirement, anchor=None if later else anchor),
                line_cell(each),
                _where(joint, chroots),
                word,
                Cell(reason, link=f"{anchor}-evidence" if {*quoted} & {*chroots} else None),
            ]
            for later, ((word, reason), chroots) in enumerate(alike.items())
        ]
    return Table(["requirement", "line", "in", "verdict", "why"], rows)


def _builds(joint: JointAudit, sizes: Sizes) -> Table:
    rows = [
        [each.chroot, audit.outcome, audit.added.packages, sizes.cell(audit.added), each.source]
        if (audit := each.audit)
        else [each.chroot, "not read", None, None, each.source]
        for each in joint.builds
    ]
    return Table(["chroot", "outcome", "packages added", sizes.name, "source"], rows)


def _quoted(joint: JointAudit, line: JointRequirement) -> list[tuple[str, AuditedRequirement]]:
    """One chroot that decides the verdict, since the evidence of the others mostly repeats it."""
    deciding = [pair for pair in _audited(joint, line) if pair[1].verdict == line.verdict]
    return [(chroot, audited) for chroot, audited in deciding if audited.evidence][:1]


def _evidence(joint: JointAudit, anchors: Anchors) -> list[Block]:
    blocks: list[Block] = []
    for each in joint.requirements:
        for chroot, audited in _quoted(joint, each):
            caption = f"{each.requirement} ({audited.verdict} in {chroot})"
            blocks += [
                Excerpt(place, caption, None if later else f"{anchors[id(each)]}-evidence")
                for later, place in enumerate(audited.evidence)
            ]
    for finding in joint.findings:
        if finding.code not in ("no-evidence", "carrier"):
            blocks += [
                Excerpt(place, f"{finding.code} in {finding.chroots[0]}") for place in finding.evidence
            ]
    return blocks
