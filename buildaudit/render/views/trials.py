"""What the reports of `prove` and `bisect` share."""

from collections.abc import Sequence

from buildaudit.model.build import Note
from buildaudit.rebuild.trials import TrialSummary
from buildaudit.render.report import Cell, Item, Items, Paragraph, Section, Table


def builds_in_words(builds: int, reused: int) -> str:
    return f"{builds}, and {reused} saved by an earlier run" if reused else str(builds)


def notes_section(notes: Sequence[Note]) -> Section:
    return Section("notes", None, [Items([Item("note", note.message, "warn") for note in notes], limit=4)])


def trials_section(trials: Sequence[TrialSummary], folder: str) -> Section:
    table = Table(
        ["Trial", "Build", "What"],
        [
            [each.id, Cell("passed", "good") if each.passed else Cell("failed", "bad"), each.title]
            for each in trials
        ],
    )
    where = Paragraph(f"Their logs and RPMs are in {folder}/trials" if trials else "", "muted")
    return Section("trials", "Trials", [table, where], detail=True)
