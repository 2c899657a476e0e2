"""`prove`, from a source to its result."""

import re
import time
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from buildaudit import rpmfile
from buildaudit.audit.result import AuditedRequirement
from buildaudit.audit.run import audit_source
from buildaudit.errors import BuildauditError
from buildaudit.inputs.source import Source
from buildaudit.model import units
from buildaudit.model.build import Build, Note, SpecFile
from buildaudit.model.package import Package
from buildaudit.model.spec import Requirement
from buildaudit.progress import say
from buildaudit.prove.buildroots import Buildroots
from buildaudit.prove.candidates import Scope, Triage, guess_from_log, patience_for
from buildaudit.prove.experiment import Experiment
from buildaudit.prove.patch import Patch
from buildaudit.prove.payload import MAX_COMPARED_BYTES
from buildaudit.prove.result import Proof, ProvedRequirement, Savings
from buildaudit.prove.settle import Edit, Settlement, expected_builds
from buildaudit.rebuild.bench import Bench, open_bench, work_folder
from buildaudit.rebuild.limits import Limits
from buildaudit.rebuild.plan import Options, Plan
from buildaudit.rebuild.stock import Stock, plan_with_sources, require_sources
from buildaudit.rebuild.trials import Order, Trial
from buildaudit.spec import exact
from buildaudit.spec.edit import as_patch, read_exactly, to_bytes
from buildaudit.spec.evaluate import evaluate_spec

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
        baseline = bench.run_one(kit, Order(title="baseline", packages=packages, spec=spec.text, watch=True))
        if baseline is None:
            return forecast, Patch()
        if not baseline.passed:
            bench.forget(baseline)
            raise BuildauditError(
                f"{plan.name} does not build as it is: {baseline.error}",
                f"There is nothing to compare with. The logs are in {baseline.folder}.",
            )
        if not packages and (days := int(time.time() - baseline.saved.started) // _SECONDS_IN_A_DAY):
            age = f"The buildroot was resolved {units.counted(days, 'day')} ago. --fresh takes today's."
            kit.notes.append(Note("old-buildroot", age))
        packages = packages or kit.pin_resolved(baseline.build.packages)
        return _from_baseline(source, bench, kit, baseline, packages, spec, scope)


def _forecast(source: Source, plan: Plan, folder: Path, scope: Scope) -> Proof:
    audited = audit_source(source).requirements if source.has_log or source.build.spec else ()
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
        expected_builds=expected_builds(guess_from_log(audited, scope), patience_for(len(audited), scope)),
        complete=False,
        folder=str(folder),
        notes=plan.notes,
    )


def _from_baseline(
    source: Source,
    bench: Bench,
    kit: Stock,
    baseline: Trial,
    packages: tuple[Package, ...],
    spec: SpecFile,
    scope: Scope,
) -> tuple[Proof, Patch]:
    srpm = rpmfile.read_rpm(baseline.srpms[0])
    readable = SpecFile(spec.name, _readable(spec.text))
    build = replace(
        baseline.build,
        chroot=source.build.chroot,
        arch=kit.plan.arch,
        task=source.build.task,
        packages=packages,
        packages_complete=True,
        spec=readable,
    )
    evaluated = exact.settle(evaluate_spec(readable, build), srpm, "srpm", None).requirements
    requirements = [each for each in evaluated if each.active]
    roots = Buildroots(kit, packages, [each.text for each in requirements], srpm.generated_requires)
    experiment = Experiment(bench, kit, roots, baseline, srpm, spec.text, requirements)
    triage = Triage(
        spec.text,
        requirements,
        roots,
        _audited(source, build),
        experiment.judge.files_read,
        scope,
        traces_cut="traces" in build.cut,
    )
    patience = patience_for(len(requirements), scope)
    expected = expected_builds(triage.candidates, patience)
    say(f"After the baseline: {units.counted(expected, 'build')} in all, unless there are surprises")
    settlement = experiment.settle(triage.candidates, patience)
    edited = experiment.edited(settlement.edit)
    patch = as_patch(spec.name, spec.text, edited)
    saved = roots.pick(experiment.installed(Edit()) - experiment.installed(settlement.edit))
    proof = Proof(
        name=srpm.nevra.name,
        chroot=kit.plan.chroot,
        arch=kit.plan.arch,
        spec=spec.name,
        requirements=tuple(_row(each, triage, settlement, roots) for each in requirements),
        patch=_readable(patch) or None,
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
        folder=str(bench.folder),
        notes=(
            *baseline.build.loss_notes,
            *kit.notes,
            *_switches(kit.plan),
            *_notes(spec.text, len(evaluated) - len(requirements), experiment, settlement, roots),
        ),
    )
    return proof, Patch(to_bytes(patch), to_bytes(spec.text), to_bytes(edited))


def _audited(source: Source, baseline: Build) -> tuple[AuditedRequirement, ...]:
    return audit_source(Source(baseline, source.settings)).requirements


def _row(
    requirement: Requirement, triage: Triage, settlement: Settlement, roots: Buildroots
) -> ProvedRequirement:
    if requirement.text in triage.untried:
        return triage.row(requirement, *triage.untried[requirement.text])
    candidate = next(each for each in triage.candidates if requirement.text in each.requirements)
    edit = settlement.edit
    if candidate in edit.dropped:
        stand_ins = edit.stand_ins_for(candidate)
        brought = {name for package in candidate.packages for name in roots.brings(package)}
        if stand_ins:
            row = triage.row(
                requirement, "replace", f"the build needs only {', '.join(stand_ins)}, which it brings"
            )
        elif not candidate.packages:
            row = triage.row(requirement, "redundant", "the base buildroot has it")
        elif shared := sorted(brought & {name for _, name in edit.stand_ins}):
            row = triage.row(
                requirement, "removable", f"same result without it, as long as {shared[0]} stays"
            )
        else:
            row = triage.row(requirement, "removable", "same result and tests without it")
        action = "replace" if stand_ins else "remove"
        return replace(row, action=action, replace_with=stand_ins, tried=True, trial=settlement.verified_by)
    if (outcome := settlement.refused.get(candidate)) and outcome.kind != "same":
        gone = sorted(outcome.blamed & {name for each in edit.dropped for name in each.packages})
        company = f" (with {', '.join(gone)} gone too)" if gone else ""
        row = triage.row(requirement, outcome.kind, outcome.reason + company)
        return replace(
            row, tried=True, evidence=outcome.evidence, differences=outcome.differences, trial=outcome.trial
        )
    if candidate in settlement.spared:
        return triage.row(requirement, *triage.spared(candidate))
    if not candidate.packages:
        return triage.row(
            requirement, "redundant", "the base buildroot has it; kept, since no build verified that"
        )
    return triage.row(requirement, "unproven", "it was not settled by the builds that ran")


def _notes(
    spec: str, inactive: int, experiment: Experiment, settlement: Settlement, roots: Buildroots
) -> Iterator[Note]:
    if inactive:
        yield Note(
            "inactive", f"Not in force here, and left alone: {units.counted(inactive, 'requirement')}."
        )
    if _SWITCHES.search(spec):
        message = "The spec has conditions. Another arch, release or --with may need what this one does not."
        yield Note("conditions", message)
    if experiment.judge.is_flaky:
        yield Note(
            "flaky", "The unchanged spec failed in one of its builds, so a failed trial may be chance."
        )
    elif settlement.by_chance:
        yield Note("flaky", "Two builds of one trial ended differently, so a line may be kept by chance.")
    if settlement.spared:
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
    if not experiment.read:
        message = "No access times were recorded, so a test that is skipped without a word goes unseen."
        yield Note("no-access-times", message)
    if strays := [each.name for each in roots.unexplained if each.stage in ("static", "dynamic")]:
        yield Note("unexplained", f"No requirement explains {', '.join(strays)}; every trial kept them.")


def _switches(plan: Plan) -> Iterator[Note]:
    given = [found for name in plan.macros if (found := re.fullmatch(r"_(with|without)_(.+)", name))]
    if given:
        yield Note("switches", f"Every build had {' '.join(f'--{each[1]} {each[2]}' for each in given)}.")


def _readable(text: str) -> str:
    return to_bytes(text).decode(errors="replace")
