"""The report of `bisect`."""

from collections.abc import Sequence

from buildaudit.bisect.result import Bisection, Update
from buildaudit.render.report import Excerpt, Facts, Item, Items, Paragraph, Report, Section, Table
from buildaudit.render.views.trials import builds_in_words, notes_section, trials_section

_ADVICE = {
    "unfinished": "Run it again to go on from here.",
    "not-reproduced": "Look at what a log does not pin: the machine, its kernel, the network and the date.",
    "good-fails": "Something outside its packages has changed, such as the date or the machine.",
}


def bisect_report(result: Bisection) -> Report:
    failure = result.failure
    builds = (
        builds_in_words(result.builds, result.reused) if result.trials else f"about {result.expected_builds}"
    )
    return Report(
        title=f"{result.name}: what broke the build",
        answer=result.summary,
        tone="bad" if result.is_explained else "warn",
        sections=[
            Section("culprits", "Culprits", [_table(result.culprits)]),
            Section("along", "Installed along with that", [_table(result.along_with)]),
            Section("remaining", "Still suspected", [_table(result.remaining)]),
            Section(
                "sources",
                "Changes in the sources",
                [Items([Item("-", change) for change in result.source_changes], limit=6)],
            ),
            Section(
                "failure", "The failure", [Excerpt(each) for each in failure.evidence[:1]] if failure else []
            ),
            Section(
                "summary",
                None,
                [
                    Facts(
                        [
                            ("Chroot", result.chroot),
                            ("Changed packages", str(result.updates)),
                            ("Builds", builds),
                        ]
                    )
                ],
            ),
            notes_section(result.notes),
            trials_section(result.trials, result.folder),
            Section(
                "advice", None, [Paragraph(_ADVICE.get(result.cause, "") if result.trials else "", "muted")]
            ),
        ],
    )


def _table(updates: Sequence[Update]) -> Table:
    rows = [
        [each.name, *(package.evr if package else None for package in (each.old, each.new))]
        for each in updates
    ]
    return Table(["Package", "Good", "Bad"], [list(row) for row in rows], limit=10)
