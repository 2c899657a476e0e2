"""One build, reduced to its row. This is what a worker runs."""

from collections.abc import Sequence

from msgspec.structs import replace

from buildaudit.audit.run import audit_requirements
from buildaudit.errors import BuildauditError
from buildaudit.inputs import remote
from buildaudit.inputs.load import load_source
from buildaudit.inputs.source import Source
from buildaudit.model.failure import Failure
from buildaudit.model.settings import Settings
from buildaudit.survey.query import Query
from buildaudit.survey.result import Candidate, Row

_MOST_LISTED = 20


def read_row(reference: str, settings: Settings, queries: Sequence[Query]) -> Row:
    row = Row(source="")
    try:
        source = load_source(reference, settings)
        row = _facts(source, queries)
        # The spec of a remote build may cost its whole SRPM, and its prices the repos' metadata.
        if settings.online and remote.is_remote(reference):
            source = remote.with_spec(source)
        source = replace(source, settings=replace(source.settings, online=settings.online))
        return replace(row, no_evidence=_candidates(source))
    except BuildauditError as error:
        return replace(row, error=error.message)
    except OSError as error:
        return replace(row, error=f"{error.filename or reference}: {error.strerror or error}")
    except Exception as error:  # Whatever one log sets off, the others are still read.
        return replace(row, error=f"{type(error).__name__}: {error}")


def _facts(source: Source, queries: Sequence[Query]) -> Row:
    build = source.build
    return Row(
        source="",
        name=build.name,
        version=build.version,
        release=build.release,
        chroot=build.chroot,
        outcome=build.outcome,
        seconds=build.seconds,
        failure=_abridged(build.failure) if build.failure else None,
        packages=len(build.packages) or None,
        packages_complete=build.packages_complete,
        had=tuple(p.nevra for p in build.packages if any(query.matches(p) for query in queries)),
        notes=build.loss_notes,
    )


def _abridged(failure: Failure) -> Failure:
    lists = (failure.dependencies, failure.files, failure.tests)
    is_cut_here = max(map(len, lists)) > _MOST_LISTED and "lists" not in failure.cut
    return replace(
        failure,
        evidence=failure.evidence[:1],
        dependencies=failure.dependencies[:_MOST_LISTED],
        files=failure.files[:_MOST_LISTED],
        tests=failure.tests[:_MOST_LISTED],
        cut=(*failure.cut, "lists") if is_cut_here else failure.cut,
    )


def _candidates(source: Source) -> tuple[Candidate, ...]:
    # A requirement that is written twice is still installed once.
    costs = {
        audited.name: audited.cost
        for audited in audit_requirements(source, read_sources=False)
        if audited.is_candidate and audited.cost
    }
    return tuple(
        Candidate(
            name=name,
            packages=cost.packages,
            download_size=cost.download_size,
            installed_size=cost.installed_size,
            lower_bound=cost.lower_bound,
            estimate=cost.estimate,
        )
        for name, cost in costs.items()
    )
