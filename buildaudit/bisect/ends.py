"""The two builds that `bisect` starts from, and confirming that each ends here as it did there."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from buildaudit.bisect.hunt import Conclusion
from buildaudit.errors import BuildauditError
from buildaudit.knowledge.builders import is_stamp
from buildaudit.knowledge.failures import Likeness, likeness
from buildaudit.model.build import Build, SpecFile
from buildaudit.model.package import Package
from buildaudit.rebuild.bench import Bench
from buildaudit.rebuild.plan import Plan
from buildaudit.rebuild.stock import Stock, readable
from buildaudit.rebuild.trials import Order, Trial
from buildaudit.spec.evaluate import evaluate_spec

_TRIES = 3


class End:
    def __init__(self, label: str, plan: Plan, recorded: Build, folder: Path) -> None:
        self.label = label
        self.recorded = recorded
        self.kit = Stock(plan, recorded, folder / f"kit-{label}")
        self.packages: tuple[Package, ...] | None = None

    def order(self, repeat: int = 0) -> tuple[Stock, Order]:
        title = f"the {self.label} end" + " again" * bool(repeat)
        watch = self.label == "bad" and self.kit.engine.can.watch
        return self.kit, Order(title=title, packages=self.packages, repeat=repeat, watch=watch)

    def buildroot(self, trial: Trial) -> tuple[Package, ...]:
        return self.packages or self.kit.pin_resolved(trial.build.packages)

    def likeness(self, trial: Trial) -> Likeness:
        """Of the trial's failure to the recorded one."""
        here, there = trial.build.failure, self.recorded.failure
        return likeness(there, here) if here and there else Likeness.OTHER_KIND

    def requirements(self) -> set[str]:
        spec = SpecFile(self.kit.spec.name, readable(self.kit.spec.text))
        return {each.text for each in evaluate_spec(spec, self.recorded).requirements if each.active}


def check_recorded(good: Build, bad: Build) -> None:
    if good.outcome == "failure":
        hint = "Give the good build first." if bad.outcome == "success" else "Give a build that passed."
        raise BuildauditError("GOOD is a failed build", hint)
    if bad.outcome == "success":
        raise BuildauditError(
            "BAD is a build that passed", "To compare two good builds, use `buildaudit diff`."
        )
    if bad.failure and bad.failure.kind in ("dependency", "repository"):
        raise BuildauditError(
            f"BAD failed before it had a buildroot: {bad.failure.summary}",
            "There is nothing to bisect. `buildaudit diff` shows what changed.",
        )
    if good.arch and bad.arch and good.arch != bad.arch:
        raise BuildauditError(
            f"GOOD is for {good.arch} and BAD for {bad.arch}", "Give two builds for one arch."
        )
    for label, build in (("GOOD", good), ("BAD", bad)):
        if not build.packages:
            raise BuildauditError(
                f"{label} lists no packages", "Give its whole result folder, with root.log."
            )


def source_changes(good: Stock, bad: Stock) -> Iterator[str]:
    for name in sorted(good.sources.keys() | bad.sources.keys()):
        if good.sources.get(name) != bad.sources.get(name):
            change = "is new" if name not in good.sources else "differs" if name in bad.sources else "is gone"
            yield f"{name} {change}"
    for name in sorted(good.plan.macros.keys() | bad.plan.macros.keys()):
        if good.plan.macros.get(name) != bad.plan.macros.get(name) and not is_stamp(name):
            yield f"the macro %{name} differs"
    if good.plan.network != bad.plan.network:
        yield f"the network is {'on' if bad.plan.network else 'off'} during the build"


def confirm(bench: Bench, good: End, bad: End) -> tuple[Trial, Trial] | Conclusion:
    """The trials of both ends, or else why there is no point in going on."""
    passing, failing = bench.run([good.order(), bad.order()])
    if passing is None or failing is None:
        return Conclusion("unfinished", "The budget ran out before both ends were confirmed.")
    for end, trial in ((good, passing), (bad, failing)):
        if trial.saved.status == "uninstallable":
            trial.forget()
            raise BuildauditError(
                f"the {end.label} buildroot cannot be installed", f"See {trial.folder}/root.log."
            )
        if trial.is_machines_fault and end.likeness(trial) < Likeness.SAME_KIND:
            raise unfinished(trial)
    if not passing.passed:
        summary = f"The good build does not pass here: {passing.error}"
        return _retried(bench, good, passing, Conclusion("good-fails", summary))
    if failing.passed:
        summary = "The failure cannot be reproduced: the bad build passes here."
        return _retried(bench, bad, failing, Conclusion("not-reproduced", summary))
    here, there = failing.build.failure, bad.recorded.failure
    if here and there and bad.likeness(failing) == Likeness.OTHER_SECTION:
        summary = (
            f"The failure cannot be reproduced: it was in {there.phase}, and here it is in {here.phase}."
        )
        return Conclusion("not-reproduced", summary)
    return passing, failing


def unfinished(trial: Trial) -> BuildauditError:
    return BuildauditError(
        f"a trial could not finish: {trial.error}", "Mend that and run it again to resume."
    )


def _retried(bench: Bench, end: End, first: Trial, conclusion: Conclusion) -> Conclusion:
    again = [trial for trial in bench.run([end.order(repeat) for repeat in range(1, _TRIES)]) if trial]
    if any(trial.passed != first.passed for trial in again):
        return Conclusion(
            "flaky", f"The build is flaky: the {end.label} end both passed and failed, with nothing changed."
        )
    return replace(
        conclusion, summary=f"{conclusion.summary.rstrip('.')} ({1 + len(again)} of {1 + len(again)} builds)."
    )
