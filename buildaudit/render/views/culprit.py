"""A survey's culprit in words, and as a bug report."""

from collections.abc import Mapping, Sequence

from buildaudit.model.units import counted, listed
from buildaudit.render.markdown import as_markdown
from buildaudit.render.report import Block, Excerpt, Paragraph, Report, Section, Table
from buildaudit.survey.result import Culprit, Row, Update

# These keep a report within what trackers take.
_MOST_BUILDS = 50
_MOST_EXAMPLES = 3
_MOST_CHARACTERS = 160
_BASES = {
    "named": "the error points at it",
    "tool": "such errors come from it",
    "exclusive": "no build that succeeded has it",
}


def update_words(update: Update, *, short: bool = False) -> str:
    """The short form has releases only where nothing else differs."""
    old, new = update.old, update.new
    if not (old and new):
        return f"the new {update.name}" if new else f"the loss of {update.name} {old}"
    if short and len(versions := [*dict.fromkeys(side.rpartition("-")[0] for side in (old, new))]) == 2:
        old, new = versions
    return f"{update.name} {old} → {new}"


def blame_words(culprit: Culprit) -> str | None:
    if culprit.update and culprit.update.basis:
        return f"Broke with {update_words(culprit.update)}: {_BASES[culprit.update.basis]}"
    if culprit.suspects:
        return f"No update stands out; it may be {' or '.join(one.name for one in culprit.suspects)}"
    return None


def bug_report(culprit: Culprit, rows: Mapping[str, Row]) -> str:
    own, waiting = ([rows[source] for source in part] for part in (culprit.sources, culprit.waiting))
    packages = dict.fromkeys(row.name or row.source for row in own)
    answer = f"{counted(len(own), 'build')} failed: {listed(packages)}."
    if waiting:
        answer += f" {counted(len(waiting), 'other build')} cannot start until these are mended."
    examples: list[Block] = [
        Excerpt(piece, _label(rows[cause.sources[0]]))
        for cause in culprit.causes[:_MOST_EXAMPLES]
        for piece in cause.example.evidence
    ]
    sections = [
        Section("update", "Update", _update(culprit)),
        Section("errors", "Errors", examples),
        Section("builds", "Builds", _table(own)),
        Section("waiting", "Waiting for them", _table(waiting)),
    ]
    return as_markdown(Report(culprit.title, answer, sections), everything=True)


def _update(culprit: Culprit) -> list[Block]:
    if not (words := blame_words(culprit)):
        return []
    if update := culprit.update:
        words += f". It reached {update.broken:,} of these builds, and {update.passing:,} that succeeded"
    return [Paragraph(f"{words}. No rebuild has confirmed this.")]


def _table(rows: Sequence[Row]) -> list[Block]:
    cells = [
        [_label(row), row.chroot, row.source, row.failure.summary[:_MOST_CHARACTERS] if row.failure else None]
        for row in rows[:_MOST_BUILDS]
    ]
    rest = [Paragraph(f"… and {len(rows) - len(cells):,} more.")] if len(rows) > len(cells) else []
    return [Table(["package", "chroot", "build", "error"], cells), *rest] if rows else []


def _label(row: Row) -> str:
    return "-".join(filter(None, (row.name, row.version, row.release))) if row.name else row.source
