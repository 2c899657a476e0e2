"""A proof for several chroots. The first plans the trials, and an edit must pass in all."""

from collections.abc import Sequence

from msgspec.structs import replace

from buildaudit.inputs.source import Source
from buildaudit.log.identity import chroot_arch
from buildaudit.model.build import Build
from buildaudit.model.task import Repo
from buildaudit.prove.experiment import Experiment
from buildaudit.prove.settle import Candidate, Edit, Outcome, Settlement, not_erasable, settle
from buildaudit.rebuild.bench import Bench


def in_chroot(source: Source, chroot: str) -> Source:
    """The same package and options, with nothing of the recorded buildroot."""
    build, settings = source.build, source.settings

    def moved(repos: Sequence[Repo]) -> tuple[Repo, ...]:
        old, new = f"/{build.chroot}", f"/{chroot}"
        return tuple(replace(repo, baseurl=repo.baseurl and repo.baseurl.replace(old, new)) for repo in repos)

    # Only COPR's own are a project's. The others that a log names are those of its chroot.
    repos = moved(build.task.repos) if build.service == "copr" else ()
    task = replace(build.task, repos=repos, macros=settings.macros, mock_config=None, bootstrap_image=None)
    return replace(
        source,
        checkout=source.checkout and replace(source.checkout, notes=()),
        build=Build(name=build.name, chroot=chroot, arch=chroot_arch(chroot), task=task, spec=build.spec),
        settings=replace(
            settings,
            chroot=chroot,
            only_repos=moved(settings.only_repos),
            added_repos=moved(settings.added_repos),
        ),
    )


class Together:
    """The `World` of the planner."""

    def __init__(self, bench: Bench, experiments: Sequence[Experiment]) -> None:
        self._bench, self._experiments = bench, experiments
        self._first, *self._others = experiments
        self.can, self.read, self.consumed = self._first.can, self._first.read, self._first.consumed
        self.installed, self.brings = self._first.installed, self._first.brings

    def settle(self, candidates: Sequence[Candidate], patience: int) -> Settlement:
        while True:
            settlement = settle(candidates, self, patience)
            if not sum(each.confirm_differences() for each in self._experiments):
                return settlement

    def attempt(self, edits: Sequence[Edit], *, reserve: int, again: bool = False) -> list[Outcome | None]:
        reserve *= len(self._experiments)
        shares = {edit: self._shares(edit) for edit in edits}
        refused = {
            edit: _placed(not_erasable(share.hidden), experiment)
            for edit in edits
            for experiment, share, _ in shares[edit][1:]
            if share.hidden
        }
        wanted = [share for edit in edits if edit not in refused for share in shares[edit]]
        self._bench.run([(each.kit, each.order(edit, spec, again)) for each, edit, spec in wanted], reserve)
        return [refused.get(edit) or self._outcome(shares[edit], reserve, again) for edit in edits]

    def _shares(self, edit: Edit) -> list[tuple[Experiment, Edit, str]]:
        spec = self._first.edited(edit)
        others = [(each, each.share_of(edit, self._first), spec) for each in self._others]
        return [(self._first, edit, spec), *others]

    def _outcome(
        self, shares: list[tuple[Experiment, Edit, str]], reserve: int, again: bool
    ) -> Outcome | None:
        outcomes = []
        for experiment, edit, spec in shares:
            outcome = experiment.attempt(edit, spec, reserve, again)
            if outcome and outcome.kind != "same" and experiment is not self._first:
                outcome = _placed(outcome, experiment)
            outcomes.append(outcome)
        if against := [each for each in outcomes if each and each.kind != "same"]:
            return min(against, key=lambda each: each.kind == "unproven")
        return outcomes[0] if all(outcomes) else None


def _placed(outcome: Outcome, experiment: Experiment) -> Outcome:
    return replace(outcome, reason=f"in {experiment.kit.plan.chroot}: {outcome.reason}")
