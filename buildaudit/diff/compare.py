"""Puts the comparison of two builds together."""

from collections.abc import Iterator

from buildaudit.diff.activity import ActivityComparison
from buildaudit.diff.built import diff_built
from buildaudit.diff.groups import group_packages
from buildaudit.diff.input_suspects import input_suspects
from buildaudit.diff.inputs import diff_repos, diff_settings, diff_source_package, known_changes
from buildaudit.diff.packages import across_arches, diff_packages, stopped_before
from buildaudit.diff.result import Diff, PackageDiff, ResultDiff, Side
from buildaudit.diff.suspects import Metadata, PackageRanking
from buildaudit.model.build import Build
from buildaudit.model.units import counted


def diff_builds(old: Build, new: Build, graph: Metadata | None = None) -> Diff:
    packages = diff_packages(old, new)
    groups = group_packages(packages, graph.source_name if graph else lambda _name: None)
    sources, settings, repos = diff_source_package(old, new), diff_settings(old, new), diff_repos(old, new)
    activity = ActivityComparison(old, new)
    patches, options, flags = activity.patches(), activity.options(), activity.flags()
    features, tests = activity.features(), activity.tests()
    warnings, phases = activity.warnings(), activity.phases()
    tools, results = known_changes(old.tools, new.tools), diff_built(old, new)

    failure_changed = _cause(old) != _cause(new)
    # A failure that both builds share is explained by none of their differences.
    failed = (new if new.failure else old) if failure_changed else None
    suspects = [
        *input_suspects(
            failed.failure if failed else None,
            sources=sources,
            patches=patches,
            flags=flags,
            options=options,
            settings=settings + repos,
        ),
        *PackageRanking(old, new, failed, graph).suspects(packages, groups),
    ]
    differences = (
        *(old.outcome != new.outcome, failure_changed, groups, sources, settings, repos, tools),
        *(patches, options, flags, features, tests, warnings.added, warnings.removed),
        *(phases.added, phases.removed, results != ResultDiff()),
    )
    return Diff(
        old=_side(old),
        new=_side(new),
        differs=any(differences),
        failure_changed=failure_changed,
        suspects=tuple(sorted(suspects, key=lambda suspect: (-suspect.score, suspect.name))),
        packages=packages,
        groups=groups,
        source_changes=sources,
        patches=patches,
        settings=settings,
        repos=repos,
        tools=tools,
        options=options,
        flags=flags,
        features=features,
        tests=tests,
        warnings=warnings,
        phases=phases,
        results=results,
        notes=tuple(_notes(old, new, packages)),
    )


def _cause(build: Build) -> tuple[str, str] | None:
    return (build.failure.kind, build.failure.signature or build.failure.summary) if build.failure else None


def _side(build: Build) -> Side:
    return Side(
        name=build.name,
        version=build.version,
        release=build.release,
        chroot=build.chroot,
        arch=build.arch,
        build_id=build.task.build_id,
        outcome=build.outcome,
        failure=build.failure,
    )


def _notes(old: Build, new: Build, packages: PackageDiff) -> Iterator[str]:
    if old.name and new.name and old.name != new.name:
        yield f"These are builds of different packages, {old.name} and {new.name}."
    if across_arches(old, new):
        yield "The arches differ, so packages are matched by name and arch-specific flags are left out."
    for label, build, lacking, uncertain in (
        ("old", old, packages.added, packages.seen_only_in_new),
        ("new", new, packages.removed, packages.seen_only_in_old),
    ):
        if not build.packages_complete:
            listed = "only part of its buildroot" if build.packages else "no packages"
            rest = (
                f", so {counted(len(uncertain), 'package')} of the other cannot be compared"
                if uncertain
                else ""
            )
            yield f"The {label} source lists {listed}{rest}."
        if unreached := sum(stopped_before(build, package) for package in lacking):
            yield f"The {label} build stopped before it could install {unreached} of the other's packages."
        if build.outcome == "incomplete":
            yield f"The {label} log has no ending; what it does not reach is not compared."
