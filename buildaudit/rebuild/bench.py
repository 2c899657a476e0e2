"""Runs trials: several at a time, within a budget, and none that is already saved."""

import contextlib
import hashlib
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed, wait
from contextvars import copy_context
from pathlib import Path
from typing import Literal

from buildaudit import disk, http
from buildaudit.errors import BuildauditError
from buildaudit.model import units
from buildaudit.progress import say
from buildaudit.rebuild.access import Watcher, pausing_before_check
from buildaudit.rebuild.limits import Limits
from buildaudit.rebuild.plan import Plan
from buildaudit.rebuild.stock import Stock
from buildaudit.rebuild.trials import RECORD, Order, Saved, Trial, TrialSummary, load_trial, save_trial
from buildaudit.rebuild.workspace import Workspace
from buildaudit.spec.edit import to_bytes

_RUNNING = "running-"
_ERASE = ("rpm", "--erase", "--nodeps", "--noscripts", "--notriggers")


def work_folder(limits: Limits, plan: Plan) -> Path:
    if limits.folder:
        return limits.folder.absolute()
    # Two repos can each have a package of their own under one NEVRA.
    return http.cache_folder("trials", f"{plan.name}-{http.cache_key(ascii((plan.arch, plan.repos)))[:8]}")


@contextlib.contextmanager
def open_bench(folder: Path, limits: Limits) -> Iterator["Bench"]:
    (folder / "trials").mkdir(parents=True, exist_ok=True)
    disk.note_inputs_in(folder / "trials")
    with http.locked(folder / "trials"):
        yield Bench(folder, limits)


class Bench:
    def __init__(self, folder: Path, limits: Limits) -> None:
        self.folder = folder
        self._limits = limits
        self._trials: dict[str, Trial] = {}
        self._workspaces: set[Workspace] = set()
        self._stopping = threading.Event()
        self.builds = 0
        self.ran_out = False

    @property
    def reused(self) -> int:
        return len(self._trials) - self.builds

    def summaries(self) -> tuple[TrialSummary, ...]:
        return tuple(TrialSummary(each.id, each.saved.title, each.passed) for each in self._trials.values())

    def saved(self, kit: Stock, order: Order) -> Trial | None:
        name = _name(kit, order)
        if name not in self._trials and not self._limits.fresh and (trial := load_trial(self._place(name))):
            self._trials[name] = trial
        return self._trials.get(name)

    def run_one(self, kit: Stock, order: Order, reserve: int = 0) -> Trial | None:
        return self.run([(kit, order)], reserve)[0]

    def run(self, orders: Sequence[tuple[Stock, Order]], reserve: int = 0) -> list[Trial | None]:
        """None stands for a trial that would leave less than `reserve` of the budget."""
        wanted = {_name(kit, order): (kit, order) for kit, order in orders if not self.saved(kit, order)}
        budget = self._limits.budget
        allowed = list(wanted)[: None if budget is None else max(0, budget - self.builds - reserve)]
        self.ran_out |= len(allowed) < len(wanted)
        if allowed:
            self._clear_leftovers(wanted[allowed[0]][0])
            self._run_together({name: wanted[name] for name in allowed})
        return [self._trials.get(_name(kit, order)) for kit, order in orders]

    def forget(self, trial: Trial) -> None:
        """The next run builds it again. Its logs stay until then."""
        (trial.folder / RECORD).unlink(missing_ok=True)

    def _run_together(self, orders: dict[str, tuple[Stock, Order]]) -> None:
        # Each build uses every core at times, and waits for the disk at others.
        jobs = self._limits.jobs or min(4, max(2, (os.cpu_count() or 1) // 4))
        with ThreadPoolExecutor(jobs) as pool:
            futures = [
                pool.submit(copy_context().run, self._build, name, kit, order)
                for name, (kit, order) in orders.items()
            ]
            try:
                for future in as_completed(futures):
                    self._report(future.result())
            except BaseException:
                self._stopping.set()
                pool.shutdown(wait=False, cancel_futures=True)
                while wait([each for each in futures if not each.cancelled()], timeout=0.1).not_done:
                    for workspace in list(self._workspaces):
                        workspace.stop()
                raise
        self._trials |= {name: future.result() for name, future in zip(orders, futures, strict=True)}

    def _report(self, trial: Trial) -> None:
        self.builds += 1
        took = units.duration(trial.saved.finished - trial.saved.started)
        say(f"build {self.builds}, {trial.saved.title}: {trial.saved.status} after {took}")
        if trial.is_machines_fault:
            self.forget(trial)

    def _build(self, name: str, kit: Stock, order: Order) -> Trial:
        scratch = Path(tempfile.mkdtemp(prefix=_RUNNING, dir=self.folder))
        workspace = Workspace(kit.folder, scratch)
        self._workspaces.add(workspace)
        try:
            saved = self._carry_out(kit, order, workspace, scratch)
            disk.remove_folder(self._place(name))
            return save_trial(workspace.results.rename(self._place(name)), saved)
        finally:
            self._workspaces.remove(workspace)
            _discard(workspace, scratch)

    def _carry_out(self, kit: Stock, order: Order, workspace: Workspace, scratch: Path) -> Saved:
        started = time.time()

        def ended(
            status: Literal["passed", "failed", "uninstallable"], watcher: Watcher | None = None
        ) -> Saved:
            # A build that was told to stop has not failed.
            if status != "passed" and self._stopping.is_set():
                raise BuildauditError("interrupted")
            read, in_check = watcher.finish() if watcher else ((), ())
            return Saved(
                title=order.title,
                status=status,
                started=started,
                finished=time.time(),
                read=tuple(sorted(read)),
                read_in_check=tuple(sorted(in_check)),
            )

        spec = None
        if order.spec is not None:
            spec = scratch / f"{kit.plan.name}.spec"
            spec.write_bytes(to_bytes(pausing_before_check(order.spec) if order.watch else order.spec))
        if order.generator_packages is not None:
            if not workspace.make_buildroot(order.generator_packages):
                return ended("uninstallable")
            if not workspace.build(spec, stop_after_generating=True):
                return ended("failed")
        if not workspace.make_buildroot(order.packages):
            return ended("uninstallable")
        if order.hidden and workspace.execute([*_ERASE, *(each.nvra for each in order.hidden)]).status:
            return ended("uninstallable")
        watcher = Watcher(workspace.root) if order.watch else None
        passed = workspace.build(spec, watcher.on_phase if watcher else None)
        return ended("passed" if passed else "failed", watcher)

    def _clear_leftovers(self, kit: Stock) -> None:
        """A run that was killed outright leaves whole buildroots behind."""
        for scratch in self.folder.glob(f"{_RUNNING}*"):
            if (scratch / "work/lock").exists():
                _discard(Workspace(kit.folder, scratch), scratch)

    def _place(self, name: str) -> Path:
        return self.folder / "trials" / name


def _discard(workspace: Workspace, scratch: Path) -> None:
    with contextlib.suppress(BuildauditError):
        workspace.clean()
        shutil.rmtree(scratch, ignore_errors=True)


def _name(kit: Stock, order: Order) -> str:
    """A digest of all that goes into the build, so that a saved trial is never taken for another."""
    packages = [
        each if each is None else sorted(kit.checksum(package) for package in each)
        for each in (order.packages, order.hidden, order.generator_packages)
    ]
    repos = kit.resolves_from if order.packages is None else None
    parts = (kit.identity, repos, packages, order.spec, order.repeat, order.watch)
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]
