"""A survey, from what the user named to its result."""

import contextlib
import functools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from buildaudit import disk
from buildaudit.inputs.local import note_inputs
from buildaudit.inputs.remote import is_remote
from buildaudit.knowledge.failures import cause_of
from buildaudit.model.failure import Failure
from buildaudit.model.settings import Settings
from buildaudit.model.text import printable
from buildaudit.progress import counting
from buildaudit.survey.cluster import dask_pool
from buildaudit.survey.discover import find_builds
from buildaudit.survey.pool import Pool, local_pool, run_all, usable_cores
from buildaudit.survey.query import parse_query
from buildaudit.survey.result import Candidate, CandidateTotal, Cause, Row, Survey
from buildaudit.survey.row import read_row

_DIED = Row(source="", error="the worker that read it died, perhaps for lack of memory")


def survey_builds(
    references: Sequence[str],
    settings: Settings,
    *,
    had: Sequence[str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Survey:
    """`settings.chroot` narrows a COPR project; each build keeps its own chroot."""
    queries = [parse_query(text) for text in had]
    builds = find_builds(references, settings.chroot)
    for name in builds if disk.has_outputs() else ():
        # The workers read them. One that cannot be listed gets its row there.
        with contextlib.suppress(OSError):
            note_inputs(Path(name))
    # A cluster's workers have another working directory.
    names = {name if is_remote(name) else str(Path(name).absolute()): name for name in builds}
    pool: Pool = functools.partial(local_pool, min(jobs or usable_cores(), len(names)))
    if scheduler:
        pool = functools.partial(dask_pool, scheduler)
    job = functools.partial(read_row, settings=replace(settings, chroot=None), queries=queries)
    rows: dict[str, Row] = {}
    with counting("builds", len(names)) as advance:
        for reference, row in run_all(pool, job, list(names)):
            rows[reference] = _named(row or _DIED, reference, names[reference])
            advance(1)
    return summarise([rows[reference] for reference in names], had)


def _named(row: Row, reference: str, name: str) -> Row:
    error = row.error and printable(row.error.replace(reference, name))
    return replace(row, source=printable(name), error=error)


def summarise(rows: Sequence[Row], queries: Sequence[str] = ()) -> Survey:
    counts = Counter(row.outcome or "unreadable" for row in rows)
    return Survey(
        outcomes={name: counts[name] for name in ("success", "failure", "incomplete", "unreadable")},
        causes=_causes(rows),
        no_evidence=_costliest(rows),
        queries=tuple(queries),
        builds=tuple(rows),
    )


def _causes(rows: Sequence[Row]) -> tuple[Cause, ...]:
    groups: dict[tuple[str, ...], dict[str, Failure]] = defaultdict(dict)
    for row in rows:
        if row.failure:
            groups[cause_of(row.failure)][row.source] = row.failure
    causes = []
    for failures in groups.values():
        first = next(iter(failures.values()))
        causes.append(
            Cause(signature=first.signature, kind=first.kind, sources=tuple(failures), example=first)
        )
    return tuple(sorted(causes, key=lambda cause: (-len(cause.sources), cause.signature)))


def _costliest(rows: Sequence[Row]) -> tuple[CandidateTotal, ...]:
    groups: dict[str, dict[str, Candidate]] = defaultdict(dict)
    for row in rows:
        for candidate in row.no_evidence:
            groups[candidate.name][row.source] = candidate
    totals = [
        CandidateTotal(
            name=name,
            sources=tuple(found),
            packages=sum(one.packages for one in found.values()),
            download_size=_sum(one.download_size for one in found.values()),
            installed_size=_sum(one.installed_size for one in found.values()),
            lower_bound=any(one.lower_bound for one in found.values()),
            estimate=any(one.estimate for one in found.values()),
        )
        for name, found in groups.items()
    ]
    every = [candidate for row in rows for candidate in row.no_evidence]
    by_download = sum(bool(one.download_size) - bool(one.installed_size) for one in every) > 0

    def rank(total: CandidateTotal) -> tuple[list[int], int, str]:
        sizes = [-(total.installed_size or 0), -(total.download_size or 0)]
        return sizes[::-1] if by_download else sizes, -len(total.sources), total.name

    return tuple(sorted(totals, key=rank))


def _sum(sizes: Iterable[int | None]) -> int | None:
    known = [size for size in sizes if size is not None]
    return sum(known) if known else None
