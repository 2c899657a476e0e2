"""`bisect`, from two sources to its result."""

import functools
from collections.abc import Iterator

from msgspec.structs import replace

from buildaudit.bisect.ends import End, check_recorded, confirm, source_changes, unfinished
from buildaudit.bisect.hunt import USUAL_BUILDS, Conclusion, Hunt, checks_for, repeated
from buildaudit.bisect.narrow import Changes, Verdict
from buildaudit.bisect.result import Bisection, Update
from buildaudit.bisect.updates import Updates
from buildaudit.diff.compare import diff_builds
from buildaudit.errors import BuildauditError
from buildaudit.inputs.source import Source
from buildaudit.knowledge.failures import Likeness, likeness
from buildaudit.model import units
from buildaudit.model.build import Note
from buildaudit.model.package import Package
from buildaudit.progress import say
from buildaudit.rebuild.bench import Bench, open_bench, work_folder
from buildaudit.rebuild.engines import engine_named
from buildaudit.rebuild.limits import Limits
from buildaudit.rebuild.plan import Options
from buildaudit.rebuild.stock import plan_with_sources, require_sources
from buildaudit.rebuild.trials import Order, Trial

# So many points of a suspect's score double the suspicion.
_DOUBLING = 12
_NAMED_FILE_POINTS = 60
_UNREAD_POINTS = -36
_NAMES_IN_A_TITLE = 3


def bisect(
    good: Source,
    bad: Source,
    options: Options | None = None,
    limits: Limits | None = None,
    repeats: int | None = None,
) -> Bisection:
    check_recorded(good.build, bad.build)
    options, limits = options or Options(), limits or Limits()
    if not engine_named(options.engine).can.pin:
        raise BuildauditError(
            f"the engine {options.engine} cannot pin packages, so it cannot mix two buildroots",
            "Choose another with --engine. `buildaudit diff` ranks the suspects with no build.",
        )
    good_plan, bad_plan = (plan_with_sources(source, options) for source in (good, bad))
    notes = []
    if not (good_plan.inputs.description and bad_plan.inputs.description):
        inputs = bad_plan.inputs if bad_plan.inputs.description else good_plan.inputs
        good_plan, bad_plan = replace(good_plan, inputs=inputs), replace(bad_plan, inputs=inputs)
        notes.append(Note("one-source", "Only one end's sources are at hand, so both are built from those."))
    changed = diff_builds(good.build, bad.build).packages
    count = len(changed.added) + len(changed.removed) + len(changed.changed)
    result = Bisection(
        name=bad_plan.name,
        chroot=bad_plan.chroot,
        arch=bad_plan.arch,
        cause="unfinished",
        summary="Nothing was built.",
        updates=count,
        builds=0,
        reused=0,
        expected_builds=3 + max(count - 1, 0).bit_length(),
        trials=(),
        folder=str(folder := work_folder(limits, bad_plan)),
    )
    if limits.budget == 0 and not any(folder.glob("trials/*")):
        return result
    require_sources(bad_plan)
    say(f"{units.counted(count, 'package')} changed. Expecting about {result.expected_builds} builds")
    with open_bench(folder, limits) as bench:
        old, new = End("good", good_plan, good.build, folder), End("bad", bad_plan, bad.build, folder)
        new.packages = new.kit.pin_recorded()
        old.kit.borrow_files(new.kit)
        old.packages = old.kit.pin_recorded()
        result = replace(result, source_changes=tuple(source_changes(old.kit, new.kit)))
        ends = confirm(bench, old, new)
        if isinstance(ends, Conclusion):
            result = replace(result, cause=ends.cause, summary=ends.summary)
        else:
            result = _Between(bench, old, new, *ends).explain(result, repeats)
        notes += [note for note in old.kit.notes + new.kit.notes if note.code != "no-sources"]
        return replace(
            result,
            builds=bench.builds,
            reused=bench.reused,
            trials=bench.summaries(),
            notes=tuple(dict.fromkeys([*result.notes, *notes])),
        )


class _Between:
    """Trials build the bad end's sources. They start from the good buildroot, with what those sources add."""

    def __init__(self, bench: Bench, good: End, bad: End, passing: Trial, failing: Trial) -> None:
        self._bench, self._good, self._bad, self._failing = bench, good, bad, failing
        old, new = good.buildroot(passing), bad.buildroot(failing)
        bad.kit.adopt(good.kit)
        self._updates = Updates(bad.kit, old, new, bad.requirements())
        self._forced = self._updates.complete(frozenset())
        self._failure = failing.build.failure
        # Wording that has not even held from the log to its rebuild cannot tell failures apart.
        self._is_as_logged = bad.likeness(failing) >= Likeness.SAME_ERROR
        self._other_failures: list[str] = []

    def explain(self, result: Bisection, repeats: int | None) -> Bisection:
        conclusion = self._find(bool(result.source_changes), repeats)
        culprits = self._updates.pick(conclusion.culprits)
        along = self._complete(conclusion.culprits) - conclusion.culprits
        summary = conclusion.summary or _summary(culprits, conclusion)
        if conclusion.may_be_chance:
            summary = f"Probably {summary[0].lower()}{summary[1:]}"
        return replace(
            result,
            cause=conclusion.cause,
            summary=summary,
            culprits=culprits,
            along_with=self._updates.pick(self._forced if conclusion.cause == "sources" else along),
            remaining=self._updates.pick(conclusion.remaining),
            updates=len(self._updates.by_name),
            failure=self._failure,
            notes=(*conclusion.notes, *self._notes()),
        )

    def _find(self, sources_differ: bool, repeats: int | None) -> Conclusion:
        crossed = sources_differ or bool(self._forced)
        weights = self._weights()
        if not (weights or crossed):
            return Conclusion("flaky", "The build is flaky: both ends have the same sources and packages.")
        verdict = "bad" if not weights else self._test(frozenset(), 0) if crossed else "good"
        if verdict in ("over-budget", "uninstallable"):
            return Conclusion("unfinished", "The new sources could not be tried in the old buildroot.")
        if verdict != "good":
            return self._blame_sources(verdict, repeats)
        conclusion = Hunt(weights, self._complete, self._test, 2 + crossed).find(self._failure, repeats)
        if conclusion.cause != "buildroot" or not sources_differ:
            return conclusion
        if conclusion.culprits <= self._updates.no_longer_asked_for(self._good.requirements()):
            names = ", ".join(sorted(conclusion.culprits))
            return replace(
                conclusion, cause="sources", summary=f"The spec broke it: it no longer brings in {names}."
            )
        self._good.kit.adopt(self._bad.kit)
        order = Order(title="the old sources with the culprit", packages=self._buildroot(conclusion.culprits))
        trial = self._bench.run_one(self._good.kit, order)
        return replace(conclusion, cause="both") if trial and trial.passed else conclusion

    def _blame_sources(self, verdict: Verdict, repeats: int | None) -> Conclusion:
        def old_sources(repeat: int) -> Verdict:
            trial = self._bench.run_one(*self._good.order(repeat))
            return self._verdict(trial) if trial else "over-budget"

        more = ", with the packages that they newly ask for" if self._forced else ""
        summary = f"The sources broke it: they fail in the good buildroot too{more}."
        if verdict == "other-failure":
            summary = "The new sources fail in the good buildroot too, though in another way."
        checks = checks_for(self._failure, repeats, USUAL_BUILDS - 3, is_suspect=True)
        new_sources = functools.partial(self._test, frozenset())
        return repeated(Conclusion("sources", summary), self._failure, checks, new_sources, old_sources)

    def _weights(self) -> dict[str, float]:
        updates, headers = self._updates.by_name, self._updates.headers
        rebuilt = replace(self._bad.recorded, failure=self._bad.recorded.failure or self._failure)
        suspects = diff_builds(self._good.recorded, rebuilt).suspects
        scores = {name: each.score + (name == each.name) for each in suspects for name in each.packages}
        error = "\n".join(each.text for each in self._failure.evidence[:3]) if self._failure else ""
        packages = {name: package for name, each in updates.items() if (package := each.new or each.old)}
        named = headers.with_file_named_in(error, packages.values())
        read = headers.by_owner(self._failing.saved.read)

        def points(update: Update, package: Package) -> int:
            unread = bool(read and update.new and update.new not in read)
            return (
                max(scores.get(package.name, 0), _NAMED_FILE_POINTS * (package in named))
                + _UNREAD_POINTS * unread
            )

        return {
            name: 2 ** (points(updates[name], package) / _DOUBLING)
            for name, package in packages.items()
            if name not in self._forced
        }

    def _complete(self, changes: Changes) -> Changes:
        return self._updates.complete(changes | self._forced) - self._forced

    def _buildroot(self, changes: Changes) -> tuple[Package, ...]:
        return self._updates.buildroot(self._complete(changes) | self._forced)

    def _test(self, changes: Changes, repeat: int) -> Verdict:
        names = (
            ", ".join(sorted(changes)) if len(changes) <= _NAMES_IN_A_TITLE else f"{len(changes)} packages"
        )
        title = f"changing {names}" if changes else "in the good buildroot"
        order = Order(
            title=title + ", again" * bool(repeat), packages=self._buildroot(changes), repeat=repeat
        )
        trial = self._bench.run_one(self._bad.kit, order)
        return self._verdict(trial) if trial else "over-budget"

    def _verdict(self, trial: Trial) -> Verdict:
        if trial.passed:
            return "good"
        if trial.saved.status == "uninstallable":
            return "uninstallable"
        found, wanted = trial.build.failure, self._failure
        enough = Likeness.SAME_ERROR if self._is_as_logged else Likeness.SAME_KIND
        if likeness(wanted, found) >= enough if found and wanted else found is wanted:
            return "bad"
        if trial.is_machines_fault:
            raise unfinished(trial)
        self._other_failures.append(trial.error)
        return "other-failure"

    def _notes(self) -> Iterator[Note]:
        if self._other_failures:
            count = units.counted(len(self._other_failures), "trial")
            yield Note("other-failure", f"{count} failed in another way: {self._other_failures[0]}")
        if self._bad.recorded.failure and self._failure and not self._is_as_logged:
            yield Note("other-words", f"The log had another error: {self._bad.recorded.failure.summary}")


def _summary(culprits: tuple[Update, ...], conclusion: Conclusion) -> str:
    changes = [
        f"{each.name} {each.old.evr} → {each.new.evr}"
        if each.old and each.new
        else f"the {'loss' if each.old else 'arrival'} of {each.name}"
        for each in culprits[:_NAMES_IN_A_TITLE]
    ]
    changes += [f"{len(culprits) - len(changes)} more"] if len(culprits) > len(changes) else []
    company = ", but only with the new sources" if conclusion.cause == "both" else ""
    how = " together" if conclusion.together else ", which cannot be installed apart" * (len(culprits) > 1)
    return f"Broken by {' and '.join(changes)}{how}{company}."
