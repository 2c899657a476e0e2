"""A survey, from what the user named to its result."""

import contextlib
import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from buildaudit import disk
from buildaudit.inputs.local import note_inputs
from buildaudit.inputs.remote import is_remote
from buildaudit.model.settings import Settings
from buildaudit.model.text import printable
from buildaudit.progress import counting
from buildaudit.survey.before import comparison, paired
from buildaudit.survey.cluster import dask_pool
from buildaudit.survey.culprits import causes_of, find_culprits
from buildaudit.survey.discover import find_builds, is_project
from buildaudit.survey.pool import Pool, local_pool, run_all, usable_cores
from buildaudit.survey.query import parse_query
from buildaudit.survey.result import Candidate, CandidateTotal, Row, Survey
from buildaudit.survey.row import Reading, read_build
from buildaudit.survey.shelf import Entry, Shelf
from buildaudit.survey.updates import Updates
from buildaudit.survey.waiting import with_waits

_DIED = Reading(Row(source="", error="the worker that read it died, perhaps for lack of memory"))


def survey_builds(
    references: Sequence[str],
    settings: Settings,
    *,
    before: Sequence[str] = (),
    had: Sequence[str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Survey:
    """`settings.chroot` narrows a COPR project; each build keeps its own chroot."""
    queries = [parse_query(text) for text in had]
    # One side may be a folder and the other a project.
    has_project = [any(map(is_project, side)) for side in (references, before)]
    builds = find_builds(references, None if has_project == [False, True] else settings.chroot)
    earlier = find_builds(before, settings.chroot if has_project[1] else None) if before else []
    for name in (*builds, *earlier) if disk.has_outputs() else ():
        # The workers read them. One that cannot be listed gets its row there.
        with contextlib.suppress(OSError):
            note_inputs(Path(name))
    pool: Pool = functools.partial(local_pool, min(jobs or usable_cores(), max(len(builds), len(earlier))))
    if scheduler:
        pool = functools.partial(dask_pool, scheduler)
    job = functools.partial(read_build, settings=replace(settings, chroot=None), queries=queries)
    shelf = Shelf()
    new = _read(pool, job, builds, "builds", functools.partial(shelf.keep, with_buildroot=bool(before)))
    failed = {entry.row.name for entry in new if entry.row.failure}
    job = functools.partial(job, audit=False)
    old = _read(pool, job, earlier, "earlier builds", functools.partial(shelf.keep_earlier, failed=failed))
    new = with_waits(paired(new, old))
    return replace(
        summarise([entry.row for entry in new], had),
        culprits=find_culprits(new, Updates(shelf, new)),
        before=comparison(new, old) if before else None,
    )


def _read(
    pool: Pool,
    job: Callable[[str], Reading],
    builds: Sequence[str],
    label: str,
    keep: Callable[[Reading], Entry],
) -> list[Entry]:
    if not builds:
        return []
    # A cluster's workers have another working directory.
    names = {name if is_remote(name) else str(Path(name).absolute()): name for name in builds}
    entries: dict[str, Entry] = {}
    with counting(label, len(names)) as advance:
        for reference, result in run_all(pool, job, list(names)):
            reading = result or _DIED
            entries[reference] = keep(replace(reading, row=_named(reading.row, reference, names[reference])))
            advance(1)
    # COPR fails every chroot of a build whose import failed, and they all lead to the same logs.
    once: dict[str, Entry] = {}
    for reference in names:
        once.setdefault(entries[reference].source_build or reference, entries[reference])
    return list(once.values())


def _named(row: Row, reference: str, name: str) -> Row:
    error = row.error and printable(row.error.replace(reference, name))
    return replace(row, source=printable(name), error=error)


def summarise(rows: Sequence[Row], queries: Sequence[str] = ()) -> Survey:
    counts = Counter(row.outcome or "unreadable" for row in rows)
    return Survey(
        outcomes={name: counts[name] for name in ("success", "failure", "incomplete", "unreadable")},
        causes=causes_of(rows),
        no_evidence=_costliest(rows),
        queries=tuple(queries),
        builds=tuple(rows),
    )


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
