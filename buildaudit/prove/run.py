"""`prove`, from a source to its result."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec.structs import replace

from buildaudit.audit.run import audit_requirements
from buildaudit.errors import BuildauditError
from buildaudit.inputs.checkout.jobs import for_proof
from buildaudit.inputs.source import Source
from buildaudit.model import units
from buildaudit.model.build import Note, SpecFile
from buildaudit.progress import say
from buildaudit.prove.baselines import Baseline
from buildaudit.prove.candidates import Scope, Triage, guess_from_audit, patience_for
from buildaudit.prove.chroots import Together, in_chroot
from buildaudit.prove.experiment import Experiment, ReposMovedError
from buildaudit.prove.patch import Patch
from buildaudit.prove.payload import MAX_COMPARED_BYTES
from buildaudit.prove.result import Proof, ProvedRequirement, Savings
from buildaudit.prove.settle import Edit, Settlement, expected_builds
from buildaudit.rebuild.bench import Bench, open_bench, work_folder
from buildaudit.rebuild.engines import engine_named
from buildaudit.rebuild.limits import Limits
from buildaudit.rebuild.plan import Options, Plan, make_plan
from buildaudit.rebuild.stock import Stock, plan_with_sources, readable, require_sources
from buildaudit.spec.edit import as_patch, read_exactly, to_bytes

_SWITCHES = re.compile(r"^\s*%(?:ifn?arch|if\b.*%)|%\{[!?]+_?with(?:out)?_", re.M)
Consent = Callable[[str], bool]


def prove(
    source: Source,
    options: Options | None = None,
    limits: Limits | None = None,
    scope: Scope | None = None,
    consent: Consent | None = None,
) -> tuple[Proof, Patch]:
    limits, scope = limits or Limits(), scope or Scope()
    source = for_proof(source)
    plan = plan_with_sources(source, options or Options())
    if source.checkout and plan.inputs.description:
        taken = Note("checkout-sources", f"Took the sources from {plan.inputs.description}.")
        count = len(source.checkout.notes)
        plan = replace(plan, notes=(*plan.notes[:count], taken, *plan.notes[count:]))
    folder = work_folder(limits, plan)
    others = [in_chroot(source, name) for name in dict.fromkeys(scope.also_chroots) if name != plan.chroot]
    plans = [plan, *(replace(make_plan(each, plan.options), inputs=plan.inputs) for each in others)]
    forecast = _forecast(source, plans, folder, scope)
    if limits.budget == 0 and not any(folder.glob("trials/*")):
        return forecast, Patch()
    require_sources(plan)
    # The report comes only after the builds, which is late to learn that they were of something else.
    for note in plan.notes if source.checkout else ():
        say(f"note: {note.message}")
    with open_bench(folder, limits) as bench:
        kit = Stock(plan, source.build, folder / "kit")
        path = source.spec_path
        spec = SpecFile(path.name, read_exactly(path)) if path else kit.spec
        if not forecast.requirements:
            build = replace(source.build, spec=SpecFile(spec.name, readable(spec.text)))
            forecast = _forecast(replace(source, build=build), plans, folder, scope)
        baselines = [Baseline(bench, kit, source, spec)]
        for other, its_plan in zip(others, plans[1:], strict=True):
            stock = Stock(its_plan, other.build, folder / f"kit-{its_plan.chroot}", f", in {its_plan.chroot}")
            baselines.append(Baseline(bench, stock, other, spec))
        kits = [each.kit for each in baselines]
        bench.before_building = lambda: _announce(kits, spec, forecast.expected_builds, limits, consent)
        if not all(bench.run([(each.kit, each.order) for each in baselines])):
            ran = bench.summaries()
            return replace(forecast, builds=bench.builds, reused=bench.reused, trials=ran), Patch()
        proof, patch = _with_renewals(forecast, bench, baselines, scope)
        if proof.complete:
            proof = replace(proof, notes=(*proof.notes, *_cleaned_up(kit)))
        return proof, patch


def cancel(source: Source, options: Options, limits: Limits) -> list[str]:
    plan = make_plan(for_proof(source), options)
    return engine_named(options.engine)(plan, work_folder(limits, plan) / "kit").clean_up()


def _announce(
    kits: list[Stock], spec: SpecFile, builds: int, limits: Limits, consent: Consent | None
) -> None:
    seconds = kits[0].plan.original_seconds
    took = f", of {units.duration(seconds)} each" if seconds else ""
    bound = "and more for surprises" if limits.budget is None else f"with a budget of {limits.budget}"
    expecting = f"Expecting about {units.counted(builds, 'build')}{took}, {bound}"
    terms, *_ = [kit.engine.terms(kit.source_files, spec.text) for kit in kits]
    if terms is None:
        say(expecting)
    elif not (consent and consent(f"{expecting}.\n{terms}")):
        raise BuildauditError(
            "nothing was uploaded, since that was not agreed to", "--yes agrees beforehand."
        )


def _with_renewals(
    forecast: Proof, bench: Bench, baselines: list[Baseline], scope: Scope
) -> tuple[Proof, Patch]:
    while True:
        try:
            return _settled(forecast, bench, [each.experiment() for each in baselines], scope)
        except ReposMovedError as moved:
            next(each for each in baselines if each.kit is moved.kit).renew(moved)


def _cleaned_up(kit: Stock) -> Iterator[Note]:
    try:
        kit.engine.clean_up()
    except BuildauditError as error:
        yield Note("not-cleaned-up", f"The temporary project is still there: {error.message}.")


def _forecast(source: Source, plans: list[Plan], folder: Path, scope: Scope) -> Proof:
    plan, *others = plans
    audited = audit_requirements(source) if source.has_log or source.build.spec else ()
    return Proof(
        name=plan.name,
        chroot=plan.chroot,
        arch=plan.arch,
        also_chroots=tuple(str(each.chroot) for each in others),
        spec=source.build.spec.name if source.build.spec else f"{plan.name}.spec",
        requirements=tuple(
            ProvedRequirement(
                requirement=each.requirement,
                line=each.line,
                packages=each.packages,
                result="unproven",
                reason="nothing was built",
            )
            for each in audited
        ),
        expected_builds=len(plans)
        * expected_builds(guess_from_audit(audited, scope), patience_for(len(audited), scope)),
        complete=False,
        folder=str(folder),
        notes=plan.notes,
    )


def _settled(
    forecast: Proof, bench: Bench, experiments: list[Experiment], scope: Scope
) -> tuple[Proof, Patch]:
    experiment, *others = experiments
    kit, triage = experiment.kit, Triage(experiment, scope)
    spec, roots, requirements = experiment.spec, experiment.roots, experiment.requirements
    patience = patience_for(len(requirements), scope)
    expected = len(experiments) * expected_builds(triage.candidates, patience)
    say(f"After the baseline: {units.counted(expected, 'build')} in all, unless there are surprises")
    settlement = Together(bench, experiments).settle(triage.candidates, patience)
    edited = experiment.edited(settlement.edit)
    patch = as_patch(spec.name, spec.text, edited)
    saved = roots.pick(experiment.installed(Edit()) - experiment.installed(settlement.edit))
    notes = [*experiment.build.loss_notes, *kit.notes, *_notes(experiment, settlement)]
    elsewhere = [
        Note(note.code, f"In {each.kit.plan.chroot}: {note.message}")
        for each in others
        for note in (*each.build.loss_notes, *each.kit.notes, *_doubts(each))
        if note not in notes and note.code not in ("partial-buildroot", "no-sources")
    ]
    proof = replace(
        forecast,
        name=experiment.srpm.nevra.name,
        spec=spec.name,
        requirements=tuple(triage.row(each, settlement) for each in requirements),
        patch=readable(patch) or None,
        verified_by=settlement.verified_by,
        savings=Savings(
            packages=tuple(roots.labels[each] for each in saved),
            download_size=sum(kit.file(each).stat().st_size for each in saved),
            installed_size=sum(map(roots.headers.installed_size, saved)),
        ),
        varying=experiment.judge.payloads.varying,
        builds=bench.builds,
        reused=bench.reused,
        expected_builds=expected,
        complete=not bench.ran_out,
        trials=bench.summaries(),
        notes=tuple(dict.fromkeys([*notes, *elsewhere])),
    )
    return proof, Patch(to_bytes(patch), to_bytes(spec.text), to_bytes(edited))


def _notes(experiment: Experiment, settlement: Settlement) -> Iterator[Note]:
    plan = experiment.kit.plan
    if given := [f"--{kind} {name}" for kind in ("with", "without") for name in plan.switches(kind)]:
        yield Note("switches", f"Every build had {' '.join(given)}.")
    if inactive := sum(not each.active for each in experiment.written):
        yield Note(
            "inactive", f"Not in force here, and left alone: {units.counted(inactive, 'requirement')}."
        )
    if _SWITCHES.search(experiment.spec.text):
        message = "The spec has conditions. Another arch, release or --with may need what this one does not."
        yield Note("conditions", message)
    if settlement.by_chance and not experiment.judge.is_flaky:
        yield Note("flaky", "Two builds of one trial ended differently, so a line may be kept by chance.")
    if settlement.spared and experiment.read:
        count = units.counted(len(settlement.spared), "line")
        message = f"Kept only because the build opened their files, which may be optional to it: {count}."
        yield Note("untried", message)
    yield from _doubts(experiment)


def _doubts(experiment: Experiment) -> Iterator[Note]:
    if experiment.judge.is_flaky:
        yield Note(
            "flaky", "The unchanged spec failed in one of its builds, so a failed trial may be chance."
        )
    payloads = experiment.judge.payloads
    for path in payloads.too_large:
        limit = units.size(MAX_COMPARED_BYTES)
        message = (
            f"A silent change inside {path} could go unseen: it varies, and is over the limit of {limit}."
        )
        yield Note("cut-payload", message)
    if rough := [path for path in payloads.rough if path not in payloads.too_large]:
        yield Note("rough", f"A silent change inside {rough[0]} could go unseen: it varies too widely.")
    record = experiment.build.record
    if not (experiment.uses.watched or (experiment.can.record and record and not record.problem)):
        sees = experiment.can.watch or experiment.can.record
        why = "No access times were recorded" if sees else "This engine sees no opened files"
        yield Note("no-access-times", f"{why}, so a test that is skipped without a word goes unseen.")
    if strays := [each.name for each in experiment.roots.unexplained if each.stage in ("static", "dynamic")]:
        yield Note("unexplained", f"No requirement explains {', '.join(strays)}; every trial kept them.")
