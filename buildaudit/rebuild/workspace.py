"""Runs a kit's script, as a user would. Several workspaces can share one kit, each in its own folder."""

import contextlib
import os
import signal
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from buildaudit import disk, process
from buildaudit.errors import BuildauditError
from buildaudit.model.package import Nevra
from buildaudit.progress import say
from buildaudit.rebuild import safety

OnPhase = Callable[[str], None] | None
_FAILED = 1


class Workspace:
    def __init__(self, kit: Path, folder: Path | None = None) -> None:
        self.kit = kit.absolute()
        self.work = (folder or kit).absolute() / "work"
        self.results = self.work.with_name("results")
        self.root = self.work / "buildroot"
        self.tree = self.work / "builddir"
        """The build's /builddir."""
        self._packages: list[str | Path] = []
        self.failure: str | None = None
        """What the script said of the last buildroot or build that failed."""
        self._running = False
        for part in ("sources", "packages", "keys", "downloads"):
            disk.note_inputs_in(kit / part)

    def prepare(self, on_phase: OnPhase = None) -> None:
        self.run(["--check-only", "buildroot", "build"])
        self.run(["sources", "fetch"], on_phase)

    def make_buildroot(self, packages: Iterable[Nevra] | None = None, on_phase: OnPhase = None) -> bool:
        """Installs exactly `packages` from the kit's downloads, or else what the kit itself would."""
        self._packages = []
        if packages is not None:
            lines = []
            for package in packages:
                safety.check_package(package)
                lines.append(f"{package.nevra}\n")
            self.work.mkdir(parents=True, exist_ok=True)
            (self.work / "packages.txt").write_text("".join(lines))
            self._packages = ["--packages", self.work / "packages.txt"]
        return self.run(["buildroot"], on_phase)

    def build(
        self, spec: Path | None = None, on_phase: OnPhase = None, *, stop_after_generating: bool = False
    ) -> bool:
        """Each call starts from a fresh build tree."""
        options: list[str | Path] = ["--spec", spec.absolute()] if spec else []
        return self.run([*options, *["--requirements"] * stop_after_generating, "build"], on_phase)

    def execute(self, argv: Sequence[str]) -> process.Finished:
        """Runs a command as root in the buildroot."""
        return self._script(["--as-root", "shell", "--", *argv], None)

    def clean(self) -> None:
        self.run(["clean"])

    def stop(self) -> None:
        """Ends the stage that another thread is running."""
        with contextlib.suppress(OSError, ValueError):
            if self._running:
                os.killpg(int((self.work / "pid").read_text()), signal.SIGTERM)

    def run(self, words: Sequence[str | Path], on_phase: OnPhase = None) -> bool:
        """False where the buildroot or the build failed. Raises where the kit itself could not go on."""
        said: dict[str, list[str]] = {"error": [], "hint": [], "failed": [], "other": []}

        def hear(line: str) -> None:
            kind, _, text = line.rstrip("\n").partition(": ")
            if line.startswith("==> "):
                if on_phase:
                    on_phase(line[4:].rstrip("\n"))
            elif kind == "warning":
                say(f"warning: {text}")
            elif kind in said:
                said[kind].append(text)
            else:
                said["other"].append(line.rstrip("\n"))

        status = self._script(words, hear).status
        self.failure = said["failed"][-1] if said["failed"] else None
        if status != 0 and not (status == _FAILED and self.failure):
            details = said["error"][-1:] + said["other"][-8:]
            message = "\n  ".join(details) or f"the kit's script ended with status {status}"
            raise BuildauditError(message, said["hint"][-1] if said["hint"] else None)
        return status == 0

    def _script(self, words: Sequence[str | Path], on_line: Callable[[str], None] | None) -> process.Finished:
        places = ["--work", self.work, "--results", self.results, *self._packages]
        self._running = True
        try:
            return process.run(["bash", self.kit / "reproduce.sh", *places, *words], on_line=on_line)
        finally:
            self._running = False
