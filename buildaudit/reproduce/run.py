"""Writes a kit, runs it as far as is asked, and checks what came out."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from buildaudit import rpmfile
from buildaudit.errors import BuildauditError
from buildaudit.inputs import remote
from buildaudit.inputs.files import read_file
from buildaudit.inputs.local import load_path
from buildaudit.inputs.source import Source
from buildaudit.inputs.unread import noting_failure, reason_of
from buildaudit.model.build import Note
from buildaudit.model.failure import Failure
from buildaudit.model.settings import Settings
from buildaudit.model.units import counted
from buildaudit.progress import say
from buildaudit.rebuild import safety
from buildaudit.rebuild.kit import save_kit
from buildaudit.rebuild.koji_repos import without_deleted_repos
from buildaudit.rebuild.lock import LOCK_FILE
from buildaudit.rebuild.pin import Pin
from buildaudit.rebuild.pinning import pin_packages
from buildaudit.rebuild.plan import Options, Plan, make_plan
from buildaudit.rebuild.repos import address_of
from buildaudit.rebuild.script import run_kit
from buildaudit.rebuild.trials import Ending
from buildaudit.reproduce import compare
from buildaudit.reproduce.result import Check, Reproduction, Stage, script_in
from buildaudit.spec.read import read_spec_file

_KIT_STAGES: dict[Stage, list[str]] = {
    "download": ["fetch"],
    "buildroot": ["fetch", "buildroot"],
    "build": ["fetch", "buildroot", "build"],
}


def reproduce(
    source: Source, out: Path, options: Options | None = None, until: Stage = "kit", *, force: bool = False
) -> Reproduction:
    """Beyond "kit" this uses the network. A package that is gone stops it at "kit"; `pins` says which."""
    if until != "kit" and any(rpm.resolve().parent == (out / "results").resolve() for rpm in source.rpms):
        raise BuildauditError(
            f"the rebuild would take the place of the original in {out / 'results'}",
            "Give --out another folder.",
        )
    plan = _plan(source, options)
    needs_sources = until in ("download", "build") or (until == "buildroot" and not plan.pinned_only)
    if plan.inputs.description is None and (needs_sources or source.settings.online):
        plan = _plan(remote.with_srpm(source), options)
    files = save_kit(plan, (), out, force=force)
    if until == "kit":
        return _described(plan, out, files)
    stages = _KIT_STAGES[until]
    run_kit(out, "--check-only", *stages)
    plan = without_deleted_repos(plan)
    _announce(plan, needs_sources)
    if needs_sources:
        plan = _with_sources_fetched(plan, source, out)
    pins = pin_packages(plan, source.build, out, on_located=_announce_pins)
    result = replace(_described(plan, out, sorted([*save_kit(plan, pins, out), LOCK_FILE])), pins=pins)
    if not plan.options.substitute and any(pin.status == "gone" for pin in pins):
        return result
    ending = run_kit(out, *stages, phase=_show_phase, section=_show_phase)
    if until == "download":
        return replace(result, reached=until)
    return _checked(replace(result, reached=until), source, out / "results", ending)


def _plan(source: Source, options: Options | None) -> Plan:
    plan = make_plan(source, options)
    return replace(plan, notes=(*plan.notes, *_notes_on_srpm(source)))


def _with_sources_fetched(plan: Plan, source: Source, out: Path) -> Plan:
    """Where dist-git no longer gives them, the build's SRPM may."""
    try:
        run_kit(out, "sources", phase=_show_phase)
    except BuildauditError as error:
        if not (plan.inputs.git_repo and (source := remote.with_srpm(source)).srpm):
            raise
        say(f"warning: {error.message.splitlines()[0]}; taking the build's SRPM instead")
        return without_deleted_repos(_plan(source, plan.options))
    return plan


def _show_phase(phase: str) -> None:
    say(f"==> {phase}")


def _described(plan: Plan, out: Path, files: Sequence[str]) -> Reproduction:
    return Reproduction(
        name=plan.name,
        chroot=plan.chroot,
        arch=plan.arch,
        kit=str(out),
        files=tuple(files),
        engine=plan.options.engine,
        image=plan.engine_image,
        sources=plan.inputs.description,
        network=plan.network,
        repos=plan.repos,
        recorded_packages=len(plan.packages),
        notes=plan.notes,
    )


def _notes_on_srpm(source: Source) -> list[Note]:
    build, given = source.build, source.settings.srpm
    if not (given and source.has_log and rpmfile.has_bindings()):
        return []
    try:
        srpm = rpmfile.read_rpm(given).nevra
    except rpmfile.UnreadableRpmError as error:
        return [Note("srpm-unchecked", f"The SRPM was not compared with the log: {reason_of(error, given)}.")]
    if build.version and (srpm.name, srpm.version) != (build.name, build.version):
        now, was = (safety.slug(f"{one.name}-{one.version}") for one in (srpm, build))
        return [Note("other-version", f"The SRPM is of {now}, and the log of {was}.")]
    beside = source.folder and source.folder / f"{safety.slug(srpm.name)}.spec"
    # Without --spec, the build has the spec of the SRPM that was given.
    if source.settings.spec or not (build.spec and beside and beside.is_file()):
        return []
    notes: list[Note] = []
    with noting_failure(beside, notes):
        if build.spec.text.split() != read_spec_file(beside).text.split():
            message = "The SRPM's spec is built, and it differs from the one beside the log; see --spec."
            notes.append(Note("other-spec", message))
    return notes


def _announce(plan: Plan, with_sources: bool) -> None:
    lines = [f"Rebuilding {plan.name} for {plan.arch} with {plan.options.engine}"]
    lines += [f"  image    {plan.engine_image}"] if plan.image else []
    lines += [f"  sources  {plan.inputs.description}"] if with_sources and plan.inputs.description else []
    lines += [f"  repo     {address_of(repo)}" for repo in plan.repos]
    lines += [f"  network  {'on' if plan.network else 'off'} during the build"]
    say("\n".join(lines + [f"note: {note.message}" for note in plan.notes]))


def _announce_pins(pins: Sequence[Pin]) -> None:
    counts = Counter(pin.status for pin in pins)
    words = ", ".join(f"{counts[status]} {status}" for status in ("exact", "substituted", "gone"))
    say(f"==> {counted(len(pins), 'recorded package')}: {words}")
    for pin in pins:
        if pin.status != "exact":
            say(
                f"  {pin.status}: {pin.wanted.nevra}"
                + (f" by {pin.found.evr} ({pin.origin})" if pin.found else "")
            )


def _checked(result: Reproduction, source: Source, folder: Path, ending: Ending) -> Reproduction:
    try:
        rebuilt = load_path(folder, Settings())
    except BuildauditError as error:
        raise BuildauditError(f"the rebuild left no readable log: {error}", f"Look in {folder}.") from error
    failed = ending.status != "passed"
    outcome = "failure" if failed else "success" if result.reached == "build" else "incomplete"
    unexplained = Failure("other", None, ending.reason, certainty="unknown")
    failure = (rebuilt.build.failure or unexplained) if failed else None
    build = replace(rebuilt.build, outcome=outcome, failure=failure)
    notes = list(result.notes)
    rebuilt = replace(rebuilt, build=build)
    checks = list(_checks(source, rebuilt, result.pins, folder, notes)) if source.has_log else []
    return replace(
        result,
        notes=tuple(notes),
        outcome=outcome,
        original_outcome=source.build.outcome if source.has_log else None,
        failure=failure,
        matches=compare.verdict(checks),
        checks=tuple(checks),
        results=str(folder),
        rpms=tuple(sorted(path.name for path in folder.glob("*.rpm"))),
        shell=f"{shlex.quote(script_in(result.kit))} shell",
    )


def _checks(
    original: Source, rebuilt: Source, pins: Sequence[Pin], folder: Path, notes: list[Note]
) -> Iterator[Check]:
    before, after = original.build, rebuilt.build
    yield compare.compare_buildroots(before, after, pins)
    if after.outcome != "incomplete":
        log = folder / "build.log"
        yield compare.compare_outcomes(
            before, after, read_file(log) if after.failure and log.exists() else b""
        )
    if before.outcome == after.outcome == "success":
        yield from compare.compare_results(before, after)
        yield compare.compare_files(remote.rpms_of(original, notes), rebuilt.rpms)
