"""`prove`, from a source to its result."""

import re
import time
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from buildaudit.audit.run import audit_requirements
from buildaudit.errors import BuildauditError
from buildaudit.inputs.source import Source
from buildaudit.model import units
from buildaudit.model.build import Note, SpecFile
from buildaudit.progress import say
from buildaudit.prove.candidates import Scope, Triage, guess_from_audit, patience_for
from buildaudit.prove.experiment import Experiment
from buildaudit.prove.patch import Patch
from buildaudit.prove.payload import MAX_COMPARED_BYTES
from buildaudit.prove.result import Proof, ProvedRequirement, Savings
from buildaudit.prove.settle import Edit, Settlement, expected_builds
from buildaudit.rebuild.bench import Bench, open_bench, work_folder
from buildaudit.rebuild.limits import Limits
from buildaudit.rebuild.plan import Options, Plan
from buildaudit.rebuild.stock import Stock, plan_with_sources, readable, require_sources
from buildaudit.rebuild.trials import Order
from buildaudit.spec.edit import as_patch, read_exactly, to_bytes

_SWITCHES = re.compile(r"^\s*%(?:ifn?arch|if\b.*%)|%\{[!?]+_?with(?:out)?_", re.M)
_SECONDS_IN_A_DAY = 24 * 60 * 60


def prove(
    source: Source, options: Options | None = None, limits: Limits | None = None, scope: Scope | None = None
) -> tuple[Proof, Patch]:
    limits, scope = limits or Limits(), scope or Scope()
    plan = plan_with_sources(source, options or Options())
    folder = work_folder(limits, plan)
    forecast = _forecast(source, plan, folder, scope)
    if limits.budget == 0 and not any(folder.glob("trials/*")):
        return forecast, Patch()
    require_sources(plan)
    with open_bench(folder, limits) as bench:
        kit = Stock(plan, source.build, folder / "kit")
        spec = (
            SpecFile(source.spec_path.name, read_exactly(source.spec_path)) if source.spec_path else kit.spec
        )
        took = f", of {units.duration(source.build.seconds)} each" if source.build.seconds else ""
        if forecast.requirements:
            say(f"Expecting about {forecast.expected_builds} builds{took}, and more for surprises")
        packages = kit.pin_recorded()
        order = Order(title="baseline", packages=packages, spec=spec.text, watch=kit.engine.can.watch)
        baseline = bench.run_one(kit, order)
        if baseline is None:
            return forecast, Patch()
        if not baseline.passed:
            baseline.forget()
            raise BuildauditError(
                f"{plan.name} does not build as it is: {baseline.error}",
                f"There is nothing to compare with. The logs are in {baseline.folder}.",
            )
        if not packages and (days := int(time.time() - baseline.saved.started) // _SECONDS_IN_A_DAY):
            age = f"The buildroot was resolved {units.counted(days, 'day')} ago. --fresh takes today's."
            kit.notes.append(Note("old-buildroot", age))
        build = replace(
            baseline.build,
            chroot=source.build.chroot,
            arch=plan.arch,
            task=source.build.task,
            packages=packages or kit.pin_resolved(baseline.build.packages),
            packages_complete=True,
            record=baseline.build.record or source.build.record,
            spec=SpecFile(spec.name, readable(spec.text)),
        )
        built = Source(build, replace(source.settings, srpm=None, sources=None), srpm=baseline.srpms[0])
        experiment = Experiment(bench, kit, baseline, built, spec)
        return _settled(forecast, bench, kit, experiment, Triage(experiment, scope), scope)


def _forecast(source: Source, plan: Plan, folder: Path, scope: Scope) -> Proof:
    audited = audit_requirements(source) if source.has_log or source.build.spec else ()
    return Proof(
        name=plan.name,
        chroot=plan.chroot,
        arch=plan.arch,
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
        expected_builds=expected_builds(guess_from_audit(audited, scope), patience_for(len(audited), scope)),
        complete=False,
        folder=str(folder),
        notes=plan.notes,
    )


def _settled(
    forecast: Proof, bench: Bench, kit: Stock, experiment: Experiment, triage: Triage, scope: Scope
) -> tuple[Proof, Patch]:
    spec, roots, requirements = experiment.spec, experiment.roots, experiment.requirements
    patience = patience_for(len(requirements), scope)
    expected = expected_builds(triage.candidates, patience)
    say(f"After the baseline: {units.counted(expected, 'build')} in all, unless there are surprises")
    settlement = experiment.settle(triage.candidates, patience)
    edited = experiment.edited(settlement.edit)
    patch = as_patch(spec.name, spec.text, edited)
    saved = roots.pick(experiment.installed(Edit()) - experiment.installed(settlement.edit))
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
        notes=(*experiment.build.loss_notes, *kit.notes, *_notes(kit.plan, experiment, settlement)),
    )
    return proof, Patch(to_bytes(patch), to_bytes(spec.text), to_bytes(edited))


def _notes(plan: Plan, experiment: Experiment, settlement: Settlement) -> Iterator[Note]:
    if given := [found for name in plan.macros if (found := re.fullmatch(r"_(with|without)_(.+)", name))]:
        yield Note("switches", f"Every build had {' '.join(f'--{each[1]} {each[2]}' for each in given)}.")
    if inactive := sum(not each.active for each in experiment.written):
        yield Note(
            "inactive", f"Not in force here, and left alone: {units.counted(inactive, 'requirement')}."
        )
    if _SWITCHES.search(experiment.spec.text):
        message = "The spec has conditions. Another arch, release or --with may need what this one does not."
        yield Note("conditions", message)
    if experiment.judge.is_flaky:
        yield Note(
            "flaky", "The unchanged spec failed in one of its builds, so a failed trial may be chance."
        )
    elif settlement.by_chance:
        yield Note("flaky", "Two builds of one trial ended differently, so a line may be kept by chance.")
    if settlement.spared and experiment.read:
        count = units.counted(len(settlement.spared), "line")
        message = f"Kept only because the build opened their files, which may be optional to it: {count}."
        yield Note("untried", message)
    payloads = experiment.judge.payloads
    for path in payloads.too_large:
        limit = units.size(MAX_COMPARED_BYTES)
        message = (
            f"A silent change inside {path} could go unseen: it varies, and is over the limit of {limit}."
        )
        yield Note("cut-payload", message)
    if rough := [path for path in payloads.rough if path not in payloads.too_large]:
        yield Note("rough", f"A silent change inside {rough[0]} could go unseen: it varies too widely.")
    if not experiment.uses.watched:
        why = "No access times were recorded" if experiment.can.watch else "This engine sees no opened files"
        yield Note("no-access-times", f"{why}, so a test that is skipped without a word goes unseen.")
    if strays := [each.name for each in experiment.roots.unexplained if each.stage in ("static", "dynamic")]:
        yield Note("unexplained", f"No requirement explains {', '.join(strays)}; every trial kept them.")
