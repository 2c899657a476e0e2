"""Real dnf in an empty root: the measure for what buildaudit says of a buildroot."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from tests.support.needs import need

DNF = "dnf5" if shutil.which("dnf5") else "dnf"
_ROW = re.compile(r"^ (\S+) +(\S+) +(\S+) +\S+ +[\d.]+ (?:[kM ]|[KM]iB|  B)$", re.MULTILINE)


def spec_text(requirements):
    lines = ["Name: demo", "Version: 1", "Release: 1", "Summary: A demo", "License: MIT"]
    lines += [f"BuildRequires: {requirement}" for requirement in requirements]
    return "\n".join([*lines, "%description", "A demo.", ""])


class Dnf:
    """Installs `buildsys-build` first, and keeps its transcript in the form of mock's root.log."""

    def __init__(self, folder, repos, *, weak=False):
        need(DNF, "unshare")
        self.folder = Path(folder)
        self.folder.mkdir(exist_ok=True)
        self._log = []
        config = ["[main]", "reposdir=/dev/null", "gpgcheck=0", "best=1", f"install_weak_deps={int(weak)}"]
        config += ["optional_metadata_types=filelists"]  # Debian 12's dnf4 loads them unasked.
        config += [f"[{name}]\nname={name}\nbaseurl={url}" for name, url in repos.items()]
        (self.folder / "dnf.conf").write_text("\n".join(config) + "\n")
        self._install("install", "buildsys-build")

    def would_install(self, requirements):
        """The names of the packages that builddep would add, or None if it cannot."""
        _, output = self._run("builddep", "--assumeno", self._spec(requirements))
        return {row[0] for row in _ROW.findall(output)} if "Transaction Summary" in output else None

    def build(self, requirements):
        """Installs the requirements, and returns a result folder with the log and the spec."""
        self._install("builddep", self._spec(requirements))
        result = self.folder / "result"
        result.mkdir()
        (result / "root.log").write_text("\n".join(self._log) + "\n")
        (result / "demo.spec").write_text(spec_text(requirements))
        return result

    def _spec(self, requirements):
        spec = self.folder / "demo.spec"
        spec.write_text(spec_text(requirements))
        return str(spec)

    def _install(self, *words):
        status, output = self._logged(*words)
        assert status == 0, output

    def _logged(self, *words):
        status, output = self._run("--assumeyes", *words)
        argv = [f"/usr/bin/{DNF}", words[0], "--installroot", "/var/lib/mock/demo/root/", *words[1:]]
        self._log.append(f"DEBUG util.py:557:  Executing command: {argv} with env {{}} and shell False")
        self._log += [f"DEBUG util.py:462:  {line}" for line in output.splitlines()]
        self._log.append(f"DEBUG util.py:610:  Child return code was: {status}")
        return status, output

    def _run(self, *words):
        as_root = [] if os.geteuid() == 0 else ["unshare", "--map-root-user"]
        options = ["-c", self.folder / "dnf.conf", "--installroot", self.folder / "root", "--releasever", "1"]
        done = subprocess.run(
            [*as_root, DNF, *options, "--disableplugin=local", *words, "--allowerasing"],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env={"PATH": os.environ["PATH"], "HOME": str(self.folder), "LC_ALL": "C.UTF-8"},
        )
        return done.returncode, done.stdout
