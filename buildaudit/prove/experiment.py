"""Turns the edits that `settle` asks for into builds in one chroot, and repeats the baseline when it must."""

import functools
from collections.abc import Sequence

from msgspec.structs import replace

from buildaudit.inputs.source import Source
from buildaudit.model.build import SpecFile
from buildaudit.model.spec import Requirement
from buildaudit.prove.buildroots import Buildroots
from buildaudit.prove.outcomes import Referee
from buildaudit.prove.settle import Candidate, Edit, Outcome
from buildaudit.prove.uses import beyond_probes, uses_of
from buildaudit.rebuild.bench import Bench
from buildaudit.rebuild.stock import Stock, readable
from buildaudit.rebuild.trials import Order, Trial
from buildaudit.rpmfile import read_rpm
from buildaudit.spec import exact
from buildaudit.spec.edit import edit_requirements
from buildaudit.spec.evaluate import evaluate_spec

_MAX_BASELINES = 5
_NAMES_IN_A_TITLE = 4


class ReposMovedError(Exception):
    """A trial has another version of a package than the baseline."""

    def __init__(self, kit: Stock, trial: Trial, change: str) -> None:
        super().__init__(change)
        self.kit, self.trial = kit, trial


class Experiment:
    def __init__(
        self,
        bench: Bench,
        kit: Stock,
        baseline: Trial,
        source: Source,
        spec: SpecFile,
        *,
        era: int,
        may_renew: bool,
    ) -> None:
        """`source` is the baseline's, with the pinned packages. `spec` has its bytes intact."""
        build = source.build
        self._bench, self.kit, self.can = bench, kit, kit.engine.can
        self._era, self._may_renew = era, may_renew
        self.build, self.spec, self.srpm = build, spec, read_rpm(baseline.srpms[0])
        evaluated = evaluate_spec(SpecFile(spec.name, readable(spec.text)), build)
        self.written = exact.settle(evaluated, self.srpm, "srpm", None).requirements
        self.requirements = [each for each in self.written if each.active]
        texts = [each.text for each in self.requirements]
        self.roots = Buildroots(kit, build.packages, texts, self.srpm.generated_requires)
        self.uses = uses_of(source, baseline.saved, self.roots)
        self._generated = frozenset(self.srpm.generated_requires)
        self._static = frozenset(self.srpm.requires) - self._generated | set(texts)
        self._last_difference = 0.0
        self._cleared: set[Candidate] = set()
        self._baselines = [baseline]
        while (control := bench.saved(kit, self._next_baseline())) and not self._strays(Edit(), control):
            self._baselines.append(control)
        self.judge = Referee(self._baselines, self.roots, self.uses)

    def confirm_differences(self) -> bool:
        """A difference counts only once a later baseline lacks it: the date may have changed meanwhile.

        Returns whether one was built, so that the trials must be judged again.
        """
        last, self._last_difference = self._last_difference, 0.0
        return last > self._baselines[-1].saved.started and self._repeat_baseline(0)

    @property
    def read(self) -> frozenset[str]:
        return frozenset(self.uses.opened)

    @functools.cached_property
    def consumed(self) -> frozenset[str]:
        return frozenset(name for name, files in self.uses.opened.items() if beyond_probes(files))

    def installed(self, edit: Edit) -> frozenset[str]:
        return self.roots.installed(self._asked(edit))

    def brings(self, package: str) -> frozenset[str]:
        return self.roots.brings(package)

    def attempt(self, edit: Edit, spec: str, reserve: int, again: bool) -> Outcome | None:
        """`spec` has the edit."""
        trial = self._bench.run_one(self.kit, self.order(edit, spec, again), reserve)
        outcome = self._judged(edit, trial, again) if trial else None
        # Two runs of random bytes agree here and there, where three hardly do.
        wanted = 3 if self.judge.payloads.rough else 2
        if self._last_difference and len(self._baselines) < wanted and self._repeat_baseline(reserve):
            return self.attempt(edit, spec, reserve, again)
        return outcome

    def share_of(self, edit: Edit, planner: "Experiment") -> Edit:
        """What an edit of the planner's chroot comes to here, where a macro may give a line another text."""

        def twin(candidate: Candidate) -> Candidate:
            places = {(each.line, each.column) for each in planner.lines_of(candidate)}
            texts = tuple(each.text for each in self.requirements if (each.line, each.column) in places)
            return Candidate(texts, frozenset().union(*map(self.roots.providers, texts)) - self.roots.base)

        twins = {each: here for each in edit.dropped if (here := twin(each)).requirements}
        stand_ins = frozenset((twins[owner], name) for owner, name in edit.stand_ins if owner in twins)
        share = Edit(frozenset(twins.values()), stand_ins)
        packages = {name for each in share.dropped for name in each.packages}
        return replace(share, hidden=self.installed(share) & packages)

    def lines_of(self, candidate: Candidate) -> list[Requirement]:
        return [each for each in self.requirements if each.text in candidate.requirements]

    def edited(self, edit: Edit) -> str:
        changes: dict[Requirement, Sequence[str]] = {}
        for candidate in edit.dropped:
            first, *twins = sorted(self.lines_of(candidate), key=lambda each: each.condition is not None)
            changes |= {first: edit.stand_ins_for(candidate), **dict.fromkeys(twins, ())}
        return edit_requirements(self.spec.text, changes)

    def _asked(self, edit: Edit) -> frozenset[str]:
        dropped = {text for candidate in edit.dropped for text in candidate.requirements}
        return self._static - dropped | {name for _, name in edit.stand_ins}

    def _judged(self, edit: Edit, trial: Trial, again: bool) -> Outcome:
        missing = frozenset(self.roots.packages) - self.installed(edit) | edit.hidden
        if odd := self._strays(edit, trial):
            self._notice_move(trial)
            reason = f"this engine cannot pin packages, and the buildroot differs in {min(odd)}"
            if trial.saved.status == "uninstallable":
                reason = f"its trial says nothing: {trial.saved.reason}"
            return Outcome("unproven", reason, trial=trial.id)
        outcome = self.judge.judge(trial, missing, self._asked(edit) | self._generated, edit.hidden)
        if outcome.kind == "same":
            self._cleared |= edit.dropped
        elif trial.passed and not again:
            self._last_difference = max(self._last_difference, trial.saved.finished)
        return outcome

    def _strays(self, edit: Edit, trial: Trial) -> set[str]:
        """The packages that the trial has or lacks against the plan, as when a repo was updated meanwhile."""
        if self.can.pin:
            return set()
        # The copy that stands in for a package here may be another version than the engine had.
        had = self._versions(self._baselines[0])
        planned = {
            had.get((each.name, each.arch), each.nvra) for each in self.roots.pick(self.installed(edit))
        }
        return planned ^ {each.nvra for each in trial.build.packages}

    def _notice_move(self, trial: Trial) -> None:
        had = self._versions(self._baselines[0])
        for key, nvra in sorted(self._versions(trial).items(), key=str):
            if self._may_renew and had.get(key, nvra) != nvra:
                raise ReposMovedError(self.kit, trial, f"{had[key]} is now {nvra}")

    @staticmethod
    def _versions(trial: Trial) -> dict[tuple[str, str | None], str]:
        return {(each.name, each.arch): each.nvra for each in trial.build.packages}

    def order(self, edit: Edit, spec: str, again: bool = False) -> Order:
        """A trial from before the baseline was renewed still counts, if it has the right packages."""
        order = self._order(edit, spec, again)
        for era in range(self._era):
            trial = self._bench.saved(self.kit, earlier := replace(order, era=era))
            if trial and not self._strays(edit, trial):
                return earlier
        return order

    def _order(self, edit: Edit, spec: str, again: bool = False) -> Order:
        installed = self.installed(edit)
        # mock runs the generator before it installs what the generator asks for.
        early = self.roots.installed(self._asked(edit), False)
        comes_too_late = (self.roots.installed(self._static, False) - early) & installed - edit.hidden
        return Order(
            title=_title(edit, self._cleared) + ", again" * again,
            repeat=int(again),
            packages=self.roots.pick(installed) if self.can.pin else None,
            era=self._era,
            spec=spec,
            hidden=self.roots.pick(edit.hidden),
            generator_packages=self.roots.pick(early) if comes_too_late and self.can.pin else None,
        )

    def _next_baseline(self) -> Order:
        order = self._order(Edit(), self.edited(Edit()))
        return replace(order, title="baseline again", repeat=len(self._baselines))

    def _repeat_baseline(self, reserve: int) -> bool:
        if len(self._baselines) >= _MAX_BASELINES:
            return False
        control = self._bench.run_one(self.kit, self._next_baseline(), reserve)
        if control is None:
            return False
        # What another buildroot changes must not pass for something that varies by itself.
        if self._strays(Edit(), control):
            self._notice_move(control)
            return False
        self._baselines.append(control)
        self.judge = Referee(self._baselines, self.roots, self.uses)
        return True


def _title(edit: Edit, cleared: set[Candidate]) -> str:
    """Names what is new about the trial."""
    new = {owner for owner, _ in edit.stand_ins} | edit.dropped - cleared
    names = sorted(candidate.requirements[0] for candidate in new or edit.dropped)[:_NAMES_IN_A_TITLE]
    rest = len(edit.dropped) - len(names)
    stand_ins = sorted(name for _, name in edit.stand_ins)
    return (
        f"without {', '.join(names)}"
        + (f" and {rest} more" if rest else "")
        + (f", with {', '.join(stand_ins)}" if stand_ins else "")
        + (" (erased by force)" if edit.hidden else "")
    )
