"""The report of `prove`."""

from buildaudit.model import units
from buildaudit.prove.result import Proof, ProvedRequirement, Result
from buildaudit.render.report import (
    Code,
    Excerpt,
    Facts,
    Item,
    Items,
    Paragraph,
    Report,
    Section,
    Table,
    Tone,
)
from buildaudit.render.views.trials import builds_in_words, notes_section, trials_section

_TONES: dict[Result, Tone] = {
    "removable": "good",
    "replace": "good",
    "redundant": "good",
    "changes-output": "warn",
    "changes-tests": "warn",
    "unproven": "warn",
    "needed": "plain",
}


def prove_report(proof: Proof, *, is_written: bool = False) -> Report:
    rows = sorted(proof.requirements, key=lambda row: list(_TONES).index(row.result))
    going = [row for row in rows if row.action != "keep"]
    staying = [row for row in rows if row.action == "keep" and (row.tried or row.result != "needed")]
    untried = [row for row in rows if row.result == "needed" and not row.tried]
    built = bool(proof.trials)
    return Report(
        title=f"{proof.name}: BuildRequires, by rebuilding",
        answer=_answer(proof, going),
        tone="good" if going else "plain" if proof.complete else "warn",
        sections=[
            Section("go", "Can go", [Items(list(map(_item, going)))]),
            Section("stay", "Stay", [Items(list(map(_item, staying)) if built else [], limit=12)]),
            Section(
                "untried",
                "Kept without a trial (--try-all tries them)",
                [Items(list(map(_item, untried)), limit=5)],
            ),
            Section("varying", "Varies by itself", [_varying(proof)]),
            Section("summary", None, [_facts(proof)]),
            notes_section(proof.notes),
            Section("patch", "Patch", [Code(proof.patch or "")], detail=True),
            Section("differences", "Differences", [_differences(rows)], detail=True),
            Section(
                "evidence",
                "Evidence",
                [Excerpt(each, row.requirement) for row in rows for each in row.evidence],
                detail=True,
            ),
            trials_section(proof.trials, proof.folder),
            Section("resume", None, [Paragraph(_next_step(proof, is_written), "muted")]),
        ],
    )


def _answer(proof: Proof, going: list[ProvedRequirement]) -> str:
    total = len(proof.requirements)
    if not proof.trials:
        return f"Nothing was built. Expect about {proof.expected_builds} builds, and more for surprises."
    unproven = sum(row.result == "unproven" for row in proof.requirements)
    rest = f" {unproven} unproven." if unproven else ""
    if not going:
        return f"None of {total} BuildRequires was shown to be removable.{rest}"
    replaced = sum(row.action == "replace" for row in going)
    removed = len(going) - replaced
    parts = [f"{removed} of {total} BuildRequires can go"] if removed else []
    parts += (
        [f"{replaced}{'' if removed else f' of {total} BuildRequires'} can be replaced"] if replaced else []
    )
    return f"{' and '.join(parts)}, verified together.{rest}"


def _item(row: ProvedRequirement) -> Item:
    return Item(row.result, f"{row.requirement}: {row.reason}", _TONES[row.result])


def _varying(proof: Proof) -> Items:
    words = {"around": "compared apart from what varies", "roughly": "compared only in part"}
    return Items(
        [Item(each.package, f"{each.path}: {words[each.compared]}") for each in proof.varying], limit=3
    )


def _facts(proof: Proof) -> Facts:
    savings = proof.savings
    sizes = f"{units.size(savings.download_size)} to download, {units.size(savings.installed_size)} installed"
    place = proof.chroot if proof.chroot and proof.arch and proof.arch in proof.chroot else None
    place = place or ", ".join(filter(None, (proof.chroot, proof.arch)))
    place = units.listed([place, *proof.also_chroots], 100)
    return Facts(
        [
            ("Saves", f"{units.counted(len(savings.packages), 'package')}, {sizes}" if proof.patch else None),
            ("Proved for", f"{place} only" if proof.trials else None),
            ("Builds", builds_in_words(proof.builds, proof.reused) if proof.trials else None),
        ]
    )


def _differences(rows: list[ProvedRequirement]) -> Table:
    return Table(
        ["Without", "Package", "What", "Change"],
        [
            [row.requirement, each.package, each.subject, each.change]
            for row in rows
            for each in row.differences
        ],
    )


def _next_step(proof: Proof, is_written: bool) -> str:
    if proof.trials and not proof.complete:
        return "The budget ran out. Run it again to go on from here."
    if is_written or not proof.patch:
        return ""
    return "--write applies the patch and --patch FILE saves it, with no more builds."
