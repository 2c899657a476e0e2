"""The job that reads many builds."""

from collections.abc import Sequence

from msgspec.structs import replace

from buildaudit import api
from buildaudit.api.job import DEFAULTS, Place, check_count, running, words
from buildaudit.model.settings import Settings
from buildaudit.progress import OnProgress


def survey(
    paths: Place | Sequence[Place],
    settings: Settings = DEFAULTS,
    *,
    before: Place | Sequence[Place] | None = None,
    had: Sequence[str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: OnProgress | None = None,
) -> "api.Survey":
    """Read many builds. Its workers import the main module, so call it under `if __name__ == "__main__"`."""
    from buildaudit.render.views.culprit import bug_report
    from buildaudit.survey.run import survey_builds

    check_count("jobs", jobs, 1)
    earlier = () if before is None else words(before)
    with running(progress, settings):
        found = survey_builds(
            words(paths), settings, before=earlier, had=words(had), jobs=jobs, scheduler=scheduler
        )
    rows = {row.source: row for row in found.builds}
    return replace(
        found, culprits=tuple(replace(one, report=bug_report(one, rows)) for one in found.culprits)
    )
