"""Runs trials: several at a time, within a budget, and none that is already saved."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextvars import copy_context
from pathlib import Path

from msgspec.structs import asdict, replace

from buildaudit import disk, http
from buildaudit.errors import BuildauditError
from buildaudit.model import units
from buildaudit.model.record import to_json
from buildaudit.progress import say
from buildaudit.rebuild.limits import Limits
from buildaudit.rebuild.plan import Plan
from buildaudit.rebuild.safety import digest
from buildaudit.rebuild.stock import Stock
from buildaudit.rebuild.trials import RECORD, Order, Saved, Trial, TrialSummary, load_trial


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
        self._stopping = threading.Event()
        self.builds = 0
        self.ran_out = False
        self.before_building: Callable[[], None] = lambda: None
        """Called once, if anything is to be built."""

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
            if not self.builds:
                self.before_building()
            self._run_together({name: wanted[name] for name in allowed})
        return [self._trials.get(_name(kit, order)) for kit, order in orders]

    def _run_together(self, orders: dict[str, tuple[Stock, Order]]) -> None:
        # Each build uses every core at times, and waits for the disk at others.
        local_jobs = min(4, max(2, (os.cpu_count() or 1) // 4))
        jobs = self._limits.jobs or next(iter(orders.values()))[0].engine.can.jobs or local_jobs
        with ThreadPoolExecutor(jobs) as pool:
            futures = [pool.submit(copy_context().run, self._build, name, orders[name]) for name in orders]
            try:
                for future in as_completed(futures):
                    self._report(future.result())
            except BaseException:
                self._stopping.set()
                pool.shutdown(cancel_futures=True)
                raise
        self._trials |= {trial.id: trial for trial in (future.result() for future in futures)}

    def _report(self, trial: Trial) -> None:
        self.builds += 1
        took = units.duration(trial.saved.finished - trial.saved.started)
        say(f"build {self.builds}, {trial.saved.title}: {trial.saved.status} after {took}")
        if trial.is_machines_fault:
            trial.forget()

    def _build(self, name: str, wanted: tuple[Stock, Order]) -> Trial:
        kit, order = wanted
        order = replace(order, title=order.title + kit.label)
        if order.spec and (expansion := kit.plan.inputs.expansion):
            order = replace(order, spec=expansion.applied(order.spec))
        # A saved trial stays until this one has ended, and a broken one leaves its logs here.
        unfinished = self.folder / "unfinished" / name
        results, started = unfinished / "results", time.time()
        disk.remove_folder(results)
        unfinished.mkdir(parents=True, exist_ok=True)
        ending = kit.engine.build(order, kit.source_files, results, self._stopping)
        # A build that was told to stop has not failed.
        if ending.status != "passed" and self._stopping.is_set():
            raise BuildauditError("interrupted")
        saved = Saved(**asdict(ending), title=order.title, started=started, finished=time.time())
        disk.put_files(results, {RECORD: to_json(saved)})
        disk.remove_folder(place := self._place(name))
        place.parent.mkdir(exist_ok=True)
        results.rename(place)
        disk.remove_folder(unfinished)
        return Trial(place, saved)

    def _place(self, name: str) -> Path:
        return self.folder / "trials" / name


def _name(kit: Stock, order: Order) -> str:
    """A digest of all that goes into the build, so that a saved trial is never taken for another."""
    packages = [
        each if each is None else sorted(kit.checksum(package) for package in each)
        for each in (order.packages, order.hidden, order.generator_packages)
    ]
    repos = kit.resolves_from if order.packages is None else None
    # podman goes unnamed, so that the trials from before there were other engines are still found.
    engine = () if kit.plan.options.engine == "podman" else (kit.plan.options.engine,)
    parts = (kit.identity, repos, packages, order.spec, order.repeat, order.watch, *engine)
    is_pinned_once = kit.engine.can.pin and not order.era
    moving = () if is_pinned_once else (kit.plan.chroot, kit.plan.additions, order.era)
    return digest(ascii((*parts, *moving)))
