"""Puts the comparison of two builds together."""

from collections.abc import Iterator, Sequence

from buildaudit.diff.activity import ActivityComparison, test_totals
from buildaudit.diff.built import diff_built
from buildaudit.diff.groups import group_packages
from buildaudit.diff.growth import growth
from buildaudit.diff.input_suspects import input_suspects
from buildaudit.diff.inputs import diff_repos, diff_settings, diff_source_package, known_changes
from buildaudit.diff.packages import across_arches, diff_packages, made_only_the_srpm, stopped_before
from buildaudit.diff.result import Diff, FeatureChange, PackageDiff, ResultDiff, Side, Suspect
from buildaudit.diff.suspects import Loss, Metadata, PackageRanking
from buildaudit.knowledge.denoise import Denoiser
from buildaudit.knowledge.failures import Likeness, is_unseen, likeness
from buildaudit.model.build import Build, Note
from buildaudit.model.units import counted


def diff_builds(
    old: Build, new: Build, graph: Metadata | None = None, metadata_notes: Sequence[Note] = ()
) -> Diff:
    packages = diff_packages(old, new)
    groups = group_packages(packages, graph.source_name if graph else lambda _name: None)
    sources, settings, repos = diff_source_package(old, new), diff_settings(old, new), diff_repos(old, new)
    activity = ActivityComparison(old, new)
    patches, options, flags = activity.patches(), activity.options(), activity.flags()
    features, tests = activity.features(), activity.tests()
    warnings, phases = activity.warnings(), activity.phases()
    tools, results = known_changes(old.tools, new.tools), diff_built(old, new)

    failure_changed = _failure_changed(old, new)
    # A failure that both builds share is explained by none of their differences.
    failed = (new if new.failure else old) if failure_changed else None
    suspects = [
        *input_suspects(
            failed or Build(),
            sources=sources,
            patches=patches,
            flags=flags,
            options=options,
            settings=settings + repos,
        ),
        *PackageRanking(old, new, failed, graph, _losses(features, results)).suspects(packages, groups),
    ]
    differences = (
        *(old.outcome != new.outcome, failure_changed, groups, sources, settings, repos, tools),
        *(patches, options, flags, features, tests, warnings.added, warnings.removed),
        *(phases.added, phases.removed, results != ResultDiff()),
    )
    notes = (*_notes(old, new, packages), *(Note(n.code, f"Metadata: {n.message}") for n in metadata_notes))
    return Diff(
        old=_side(old),
        new=_side(new),
        differs=any(differences),
        failure_changed=failure_changed,
        suspects=tuple(
            sorted(_plausible(suspects, failed), key=lambda suspect: (-suspect.score, suspect.name))
        ),
        packages=packages,
        groups=groups,
        growth=growth(old, new, packages, graph.starts if graph else None),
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
        coded_notes=notes,
        notes=tuple(note.message for note in notes),
    )


def _plausible(suspects: list[Suspect], failed: Build | None) -> list[Suspect]:
    """Some steps hardly depend on the buildroot, so a package needs more against it than having changed."""
    kind = failed.failure.kind if failed and failed.failure else None
    explained = kind in ("patch", "prep") and any(suspect.tied for suspect in suspects)
    if explained or kind in ("dependency", "repository", "source", "disk-full"):
        return [suspect for suspect in suspects if suspect.tied or not suspect.packages]
    return suspects


def _losses(features: tuple[FeatureChange, ...], results: ResultDiff) -> list[Loss]:
    lost = [Loss(one.name, f"configure no longer finds {one.name}") for one in features if not one.found]
    sonames = (
        change.old.partition("(")[0] for change in results.sonames if change.old and change.kind == "requires"
    )
    return lost + [Loss(name, f"the results no longer link to {name}") for name in dict.fromkeys(sonames)]


def _failure_changed(old: Build, new: Build) -> bool:
    if not (old.failure and new.failure):
        # A log without an ending shows no repair.
        return bool(new.failure or (old.failure and new.outcome == "success"))
    foreign = across_arches(old, new)
    clean = Denoiser(old, across_arches=foreign), Denoiser(new, across_arches=foreign)
    unseen = is_unseen(old.failure) or is_unseen(new.failure)
    return likeness(old.failure, new.failure, clean) < (
        Likeness.OTHER_KIND if unseen else Likeness.SAME_ERROR
    )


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
        test_totals=test_totals(build),
    )


def _notes(old: Build, new: Build, packages: PackageDiff) -> Iterator[Note]:
    if old.name and new.name and old.name != new.name:
        yield Note("other-package", f"These are builds of different packages, {old.name} and {new.name}.")
    if across_arches(old, new):
        yield Note(
            "other-arch",
            "The arches differ, so packages are matched by name and arch-specific flags are left out.",
        )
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
            yield Note("partial-buildroot", f"The {label} source lists {listed}{rest}.")
        if made_only_the_srpm(build):
            yield Note(
                "srpm-only", f"The {label} run made only the SRPM, so only its base buildroot is compared."
            )
        elif unreached := sum(stopped_before(build, package) for package in lacking):
            yield Note(
                "stopped-early",
                f"The {label} build stopped before it could install {unreached} of the other's packages.",
            )
        if old.failure and new.failure and build.failure and is_unseen(build.failure):
            yield Note(
                "cause-unseen", f"The {label} logs lack the cause, so the failures may or may not differ."
            )
        if build.outcome == "incomplete":
            yield Note("no-ending", f"The {label} log has no ending; what it does not reach is not compared.")
        for note in build.loss_notes:
            yield Note(note.code, f"In the {label} build: {note.message}")
