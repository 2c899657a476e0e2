"""The engines that build on this machine, through the kit's script."""

import contextlib
import functools
import shutil
import tempfile
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from buildaudit.errors import BuildauditError
from buildaudit.model.package import Package
from buildaudit.rebuild.access import Watcher, pausing_before_check
from buildaudit.rebuild.assertions import counting_assertions
from buildaudit.rebuild.engine import Abilities
from buildaudit.rebuild.plan import Plan
from buildaudit.rebuild.script import run_kit
from buildaudit.rebuild.trials import Ending, Order
from buildaudit.spec.edit import to_bytes

_RUNNING = "running-"


class _KitEngine:
    """Each build has a folder of its own beside the kit. Its suffix tells whose buildroot it holds."""

    can: Abilities
    _suffix = ""

    def __init__(self, plan: Plan, folder: Path) -> None:
        self._name, self._kit = plan.name, folder

    def check(self) -> None:
        run_kit(self._kit, "--check-only", "buildroot", "build")
        # A run that was killed outright leaves whole buildroots behind.
        for scratch in self._kit.parent.glob(f"{_RUNNING}*"):
            if scratch.suffix == self._suffix and (scratch / "work/lock").exists():
                self._discard(scratch)

    def terms(self, sources: Sequence[Path], spec: str) -> None:
        pass

    def clean_up(self) -> list[str]:
        return []

    def take_packages(self) -> None:
        run_kit(self._kit, "fetch")

    def build(self, order: Order, sources: Sequence[Path], results: Path, stop: threading.Event) -> Ending:
        scratch = Path(tempfile.mkdtemp(self._suffix, _RUNNING, self._kit.parent))
        options: list[str | Path] = ["--results", results]
        try:
            if order.spec is not None:
                spec = scratch / f"{self._name}.spec"
                # Not part of the order, so that trials which were saved without it are still found.
                text = counting_assertions(order.spec) if self.can.watch else order.spec
                spec.write_bytes(to_bytes(pausing_before_check(text) if order.watch else text))
                options += ["--spec", spec]
            run = functools.partial(run_kit, self._kit, *options, work=scratch / "work", stop=stop)
            return _carry_out(order, run, scratch)
        finally:
            self._discard(scratch)

    def _discard(self, scratch: Path) -> None:
        with contextlib.suppress(BuildauditError):
            run_kit(self._kit, "clean", work=scratch / "work")
            shutil.rmtree(scratch, ignore_errors=True)


class Podman(_KitEngine):
    can = Abilities(pin=True, erase=True, watch=True)


class Mock(_KitEngine):
    # Its buildroot belongs to root, so the user cannot reset the access times there.
    can = Abilities(pin=True, erase=True)
    _suffix = ".mock"


def _carry_out(order: Order, run: Callable[..., Ending], scratch: Path) -> Ending:
    if order.generator_packages is not None:
        listed = _packages_option(order.generator_packages, scratch)
        if (ending := run(*listed, "--requirements", "buildroot", "build")).status != "passed":
            return ending
    options = _packages_option(order.packages, scratch)
    options += [word for package in order.hidden for word in ("--erase", package.nvra)]
    if not order.watch:
        return run(*options, "buildroot", "build")
    if (ending := run(*options, "buildroot")).status != "passed":
        return ending
    watcher = Watcher(scratch / "work/buildroot")
    return watcher.completed(run(*options, "build", section=watcher.on_section))


def _packages_option(packages: Sequence[Package] | None, scratch: Path) -> list[str | Path]:
    if packages is None:
        return []
    (scratch / "packages.txt").write_text("".join(f"{package.nevra}\n" for package in packages))
    return ["--packages", scratch / "packages.txt"]
