"""One chroot's baseline. An engine that cannot pin needs another when the repos have moved."""

import time

from msgspec.structs import replace

from buildaudit.errors import BuildauditError
from buildaudit.inputs.source import Source
from buildaudit.model import units
from buildaudit.model.build import Note, SpecFile
from buildaudit.progress import say
from buildaudit.prove.experiment import Experiment, ReposMovedError
from buildaudit.rebuild.bench import Bench
from buildaudit.rebuild.stock import Stock, readable
from buildaudit.rebuild.trials import Order, Trial

MAX_RENEWALS = 2
_SECONDS_IN_A_DAY = 24 * 60 * 60


class Baseline:
    def __init__(self, bench: Bench, kit: Stock, source: Source, spec: SpecFile) -> None:
        self.kit, self._bench, self._source, self._spec = kit, bench, source, spec
        can = kit.engine.can
        self._first = Order(
            title="baseline", packages=kit.pin_recorded(), spec=spec.text, watch=can.watch or can.record
        )
        self._renewals_left = MAX_RENEWALS
        self._era = self._last_era = 0
        while bench.saved(kit, self._order(self._last_era + 1)):
            self._advance()

    @property
    def order(self) -> Order:
        return self._order(self._era)

    def experiment(self) -> Experiment:
        """Once `order` has been built."""
        source, kit, spec, trial = self._source, self.kit, self._spec, self._passed(self._era)
        packages = self._first.packages
        if not packages and (days := int(time.time() - trial.saved.started) // _SECONDS_IN_A_DAY):
            age = f"The buildroot was resolved {units.counted(days, 'day')} ago. --fresh takes today's."
            kit.notes.append(Note("old-buildroot", age))
        build = replace(
            trial.build,
            chroot=source.build.chroot,
            arch=kit.plan.arch,
            task=source.build.task,
            packages=packages or kit.pin_resolved(trial.build.packages),
            packages_complete=True,
            record=trial.build.record or source.build.record,
            spec=SpecFile(spec.name, readable(spec.text)),
        )
        built = Source(build, replace(source.settings, srpm=None, sources=None), srpm=trial.srpms[0])
        may_renew = self._renewals_left > 0
        return Experiment(self._bench, kit, trial, built, spec, era=self._era, may_renew=may_renew)

    def renew(self, moved: ReposMovedError) -> None:
        """If a later baseline has the old packages all the same, the edit chose the others."""
        era, last = self._era, self._bench.saved(self.kit, self._order(self._last_era))
        if self._last_era == era or (last and last.saved.started < moved.trial.saved.started):
            say(f"The repos have moved: {moved}. The baseline is built again")
            if self._bench.run_one(self.kit, self._order(self._last_era + 1)):
                self._advance()
        self._renewals_left = self._renewals_left - 1 if self._era > era else 0

    def _advance(self) -> None:
        self._last_era += 1
        before = self._bench.saved(self.kit, self.order)
        if not before or _versions(self._passed(self._last_era)) != _versions(before):
            self._era = self._last_era

    def _order(self, era: int) -> Order:
        return replace(self._first, title="baseline with newer packages", era=era) if era else self._first

    def _passed(self, era: int) -> Trial:
        trial, plan = self._bench.saved(self.kit, self._order(era)), self.kit.plan
        assert trial
        if not trial.passed:
            trial.forget()
            where = f" in {plan.chroot}" if plan.chroot else ""
            raise BuildauditError(
                f"{plan.name} does not build as it is{where}: {trial.error}",
                f"There is nothing to compare with. The logs are in {trial.folder}.",
            )
        return trial


def _versions(trial: Trial) -> set[str]:
    return {package.nvra for package in trial.build.packages}
