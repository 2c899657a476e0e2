"""One build, reduced to its row. This is what a worker runs."""

from collections.abc import Sequence

from msgspec.structs import replace

from buildaudit.audit.run import audit_requirements
from buildaudit.errors import BuildauditError
from buildaudit.inputs import remote
from buildaudit.inputs.ending import SOURCE_BUILD_NOTE
from buildaudit.inputs.load import load_source
from buildaudit.inputs.source import Source
from buildaudit.knowledge.symptoms import Symptoms, symptoms_of
from buildaudit.knowledge.unmet import Unmet, bare_name, unmet_of
from buildaudit.log.excerpts import EXCERPT
from buildaudit.model.build import Build
from buildaudit.model.failure import Failure
from buildaudit.model.record import Record
from buildaudit.model.settings import Settings
from buildaudit.survey.query import Query
from buildaudit.survey.result import Candidate, Row

_MOST_LISTED = 20


class Reading(Record):
    """A row, and what only the comparison of builds needs."""

    row: Row
    arch: str | None = None
    buildroot: tuple[tuple[str, str], ...] = ()
    """Each name, with its version and release. Not every log has epochs."""
    made: tuple[tuple[str, str], ...] = ()
    """The same of its RPMs."""
    provides: tuple[str, ...] = ()
    symptoms: Symptoms | None = None
    unmet: tuple[Unmet, ...] = ()
    source_build: str | None = None
    """Equal for the chroots that one failed source build or import stopped."""


def read_build(
    reference: str, settings: Settings, queries: Sequence[Query], *, audit: bool = True
) -> Reading:
    reading = Reading(Row(source=""))
    try:
        source = load_source(reference, settings)
        if source.folder is None and any(note.code == EXCERPT for note in source.build.notes):
            return Reading(Row(source="", error="it is only an excerpt, not the log of a build"))
        reading = _reading(source.build, _facts(source, queries))
        if not audit:
            return reading
        # The spec of a remote build may cost its whole SRPM, and its prices the repos' metadata.
        if settings.online and remote.is_remote(reference):
            source = remote.with_spec(source)
        source = replace(source, settings=replace(source.settings, online=settings.online))
        return replace(reading, row=replace(reading.row, no_evidence=_candidates(source)))
    except BuildauditError as error:
        message = error.message
    except OSError as error:
        message = f"{error.filename or reference}: {error.strerror or error}"
    except Exception as error:  # Whatever one log sets off, the others are still read.
        message = f"{type(error).__name__}: {error}"
    return replace(reading, row=replace(reading.row, error=message))


def _reading(build: Build, row: Row) -> Reading:
    task, rpms = build.task, [rpm for rpm in build.built if not rpm.is_source]
    is_source = build.failure and task.build_id and any(n.code == SOURCE_BUILD_NOTE for n in build.notes)
    # The build's own arch comes last, so that it counts and not a multilib copy.
    packages = sorted(build.packages, key=lambda package: package.arch == build.arch)
    return Reading(
        row,
        arch=build.arch,
        buildroot=tuple({one.name: f"{one.version}-{one.release}" for one in packages}.items()),
        made=tuple((rpm.name, f"{rpm.version}-{rpm.release}") for rpm in rpms),
        provides=tuple({bare_name(name) for rpm in rpms for name in (rpm.name, *rpm.provides)}),
        symptoms=symptoms_of(build.failure) if build.failure else None,
        unmet=tuple(unmet_of(build.failure)[:_MOST_LISTED]) if build.failure else (),
        source_build=f"{task.owner}/{task.project}/{task.build_id}" if is_source else None,
    )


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
