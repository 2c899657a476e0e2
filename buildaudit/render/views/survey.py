"""The report of `survey`."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from buildaudit.model.units import counted, duration, listed
from buildaudit.render.report import (
    Block,
    Cell,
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
    size_cell,
)
from buildaudit.render.views.culprit import blame_words, update_words
from buildaudit.survey.result import Cause, Comparison, Culprit, Row, Survey

_OUTCOMES: dict[str, tuple[str, Tone]] = {
    "success": ("succeeded", "good"),
    "failure": ("failed", "bad"),
    "incomplete": ("incomplete", "warn"),
    "unreadable": ("unreadable", "warn"),
}
_MOST_NAMED = 3


def survey_report(survey: Survey) -> Report:
    labels = {row.source: row.name or row.source for row in survey.builds}
    errors = [
        Item("Error", row.error if row.source in row.error else f"{row.source}: {row.error}", "warn")
        for row in survey.builds
        if row.error
    ]
    errors += [
        Item("Note", f"{row.source}: {note.message}", "warn") for row in survey.builds for note in row.notes
    ]
    sections = [
        Section("had", f"Builds that had {' or '.join(survey.queries)}", _had(survey)),
        Section("culprits", "Culprits, by the builds that one fix would mend", [_culprits(survey.culprits)]),
        Section("before", "Since the earlier builds", _changes(survey.before, labels)),
        Section("causes", "Failures by cause", _causes(survey.causes, labels)),
        Section("no-evidence", "BuildRequires with no evidence of use", _candidates(survey)),
        Section("errors", "Not read in full", [Items(errors, limit=2)]),
        Section("groups", "The builds of each culprit", _groups(survey), detail=True),
        Section("reports", "Bug reports", [Code(one.report) for one in survey.culprits], detail=True),
        Section("evidence", "An example of each cause", _examples(survey.causes), detail=True),
        Section("builds", "Builds", [_builds(survey.builds)], detail=True),
    ]
    counts = {outcome: count for outcome, count in survey.outcomes.items() if count}
    answer = ", ".join(f"{count:,} {_OUTCOMES[outcome][0]}" for outcome, count in counts.items()) + "."
    if survey.outcomes["failure"] > 1 and survey.culprits:
        answer += f" The failures have {counted(len(survey.culprits), 'culprit')}."
    if waiting := sum(bool(row.waits_for) for row in survey.builds):
        answer += f" {waiting:,} of them only {'waits' if waiting == 1 else 'wait'} for another build."
    tone: Tone = "bad" if "failure" in counts else "good" if set(counts) == {"success"} else "warn"
    return Report(f"Survey of {counted(len(survey.builds), 'build')}", answer, sections, tone)


def _had(survey: Survey) -> list[Block]:
    if not survey.queries:
        return []
    having = [row for row in survey.builds if row.had]
    unsure = sum(not row.had and not row.packages_complete for row in survey.builds)
    failed = sum(row.outcome == "failure" for row in having)
    text = f"{counted(len(having), 'build')}, of which {failed:,} failed." if having else "None is known."
    if unsure:
        text += f" For {unsure:,} more, the logs do not give the whole buildroot."
    rows: list[list[str | int | Cell | None]] = [
        [row.source, _outcome(row), " ".join(row.had)] for row in having
    ]
    return [Paragraph(text), Table(["build", "outcome", "had"], rows, limit=10)]


def _culprits(culprits: Sequence[Culprit]) -> Table:
    rows: list[list[str | int | Cell | None]] = [
        [one.mends, Cell(one.title, link=f"culprit-{number}"), _update(one)]
        for number, one in enumerate(culprits, 1)
    ]
    return Table(["builds", "culprit", "update"], rows, limit=8)


def _update(culprit: Culprit) -> Cell | None:
    if culprit.update:
        return Cell(update_words(culprit.update, short=True), holds=culprit.update.packages)
    names = tuple(one.name for one in culprit.suspects)
    return Cell(f"perhaps {names[0]}{', …' * (len(names) > 1)}", "muted", holds=names) if names else None


def _changes(before: Comparison | None, labels: dict[str, str]) -> list[Block]:
    if before is None:
        return []
    lists: list[tuple[str, tuple[str, ...], Tone]] = [
        ("newly broken", before.newly_broken, "bad"),
        ("mended", before.mended, "good"),
        ("still broken", before.still_broken, "warn"),
        ("not compared", before.not_compared, "muted"),
        ("not rebuilt", before.not_rebuilt, "muted"),
        ("unreadable before", before.unreadable, "warn"),
    ]
    items = [
        Item(f"{len(sources):,} {words}", listed(dict.fromkeys(labels.get(s, s) for s in sources)), tone)
        for words, sources, tone in lists
        if sources
    ]
    return [Items(items) if items else Paragraph("No outcome changed.", "good")]


def _groups(survey: Survey) -> list[Block]:
    by_source = {row.source: row for row in survey.builds}
    blocks: list[Block] = []
    for number, culprit in enumerate(survey.culprits, 1):
        members = [source for cause in culprit.causes for source in cause.sources] + [*culprit.waiting]
        rows: list[list[str | int | Cell | None]] = [
            [
                Cell(row.source, anchor=None if later else f"culprit-{number}"),
                row.name,
                row.chroot,
                _change(row),
                _trouble(row, by_source),
            ]
            for later, row in enumerate(map(by_source.__getitem__, members))
        ]
        words = "".join(f"{part}. " for part in (culprit.title.rstrip("."), blame_words(culprit)) if part)
        blocks += [
            Paragraph(f"{number}: {words}".rstrip(), "bad"),
            Table(["build", "package", "chroot", "change", "error"], rows),
        ]
    return blocks


def _trouble(row: Row, by_source: dict[str, Row]) -> Cell | None:
    if row.waits_for:
        return Cell(f"Waits for {listed(by_source[one].name or one for one in row.waits_for)}", "muted")
    return Cell(row.failure.summary) if row.failure else None


def _change(row: Row) -> str | None:
    return row.change and row.change.replace("-", " ")


def _causes(causes: Sequence[Cause], labels: dict[str, str]) -> list[Block]:
    kinds: Counter[str] = Counter()
    items = []
    for cause in causes:
        kinds[cause.kind] += len(cause.sources)
        names = list(dict.fromkeys(labels[source] for source in cause.sources))
        more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
        text = f"{cause.example.summary} ({', '.join(names[:_MOST_NAMED])}{more})"
        if cause.example.suggested_requirements:
            text += f". Try adding {', '.join(cause.example.suggested_requirements)}"
        items.append(Item(f"{len(cause.sources):,} {cause.kind}", text, "bad"))
    tally = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
    return [Items(items, limit=3), Facts([("By kind", tally if len(causes) > len(kinds) else None)])]


def _candidates(survey: Survey) -> list[Block]:
    """dnf5 gives installed sizes and dnf4 download sizes, so each has a ranking of its own."""
    if not survey.no_evidence:
        return []
    sizes: dict[str, dict[str, list[int | None]]] = defaultdict(lambda: defaultdict(list))
    for candidate in (candidate for row in survey.builds for candidate in row.no_evidence):
        known = {"installed": candidate.installed_size, "download": candidate.download_size}
        measure = next((measure for measure, size in known.items() if size is not None), "size")
        sizes[measure][candidate.name].append(known.get(measure))
    partly = {total.name for total in survey.no_evidence if total.lower_bound}
    guessed = {total.name for total in survey.no_evidence if total.estimate}
    tables: list[Block] = []
    for measure, by_name in sorted(sizes.items()):
        totals = Counter({name: sum(filter(None, found)) for name, found in by_name.items()})
        rows: list[list[str | int | Cell | None]] = [
            [
                name,
                len(by_name[name]),
                size_cell(total or None, at_least=name in partly, about=name in guessed),
            ]
            for name, total in totals.most_common()
        ]
        tables.append(Table(["requirement", "builds", f"{measure}, in all"], rows, limit=6 // len(sizes)))
    advice = "These are candidates: only `buildaudit prove` shows that one can go."
    return [*tables, Paragraph(advice, "muted")]


def _examples(causes: Sequence[Cause]) -> list[Block]:
    return [
        Excerpt(piece, f"{cause.sources[0]} ({counted(len(cause.sources), 'build')})")
        for cause in causes
        for piece in cause.example.evidence
    ]


def _builds(rows: Sequence[Row]) -> Table:
    return Table(
        ["build", "package", "chroot", "outcome", "change", "took", "cause"],
        [
            [
                row.source,
                row.name,
                row.chroot,
                _outcome(row),
                _change(row),
                None if row.seconds is None else Cell(duration(row.seconds), order=row.seconds),
                row.failure.signature if row.failure else row.error,
            ]
            for row in rows
        ],
    )


def _outcome(row: Row) -> Cell:
    return Cell(*_OUTCOMES[row.outcome or "unreadable"])
