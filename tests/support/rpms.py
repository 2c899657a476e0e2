"""Tiny real RPMs and repos, made by rpmbuild and createrepo_c. Hundreds take about a second."""

import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.needs import need

_DEPENDENCY_TAGS = ("requires", "provides", "recommends", "supplements", "conflicts", "obsoletes")


@dataclass
class Rpm:
    name: str
    version: str = "1"
    release: str = "1"
    arch: str = "noarch"
    epoch: int = 0
    requires: tuple = ()
    provides: tuple = ()
    recommends: tuple = ()
    supplements: tuple = ()
    conflicts: tuple = ()
    obsoletes: tuple = ()
    files: dict = field(default_factory=dict)
    """Absolute paths and their text. A text that starts with `#!` is executable."""
    source: str = "bundle"
    """The source package's name. Each source costs a run of rpmbuild."""

    @property
    def file_name(self):
        return f"{self.name}-{self.version}-{self.release}.{self.arch}.rpm"


def build_rpms(folder, rpms):
    """Writes each RPM straight into `folder`, and returns their paths in order."""
    need("rpmbuild")
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for batch in _batches(rpms):
        _build(folder, batch)
    return [folder / rpm.file_name for rpm in rpms]


def make_repo(folder, rpms, *createrepo_options):
    """Adds the RPMs to `folder` and indexes all that it then holds."""
    need("createrepo_c")
    build_rpms(folder, rpms)
    _run("createrepo_c", "--no-database", *createrepo_options, folder)
    return Path(folder)


def _batches(rpms):
    """One spec has one source name and one target arch, and holds each package name once."""
    groups = defaultdict(list)
    for rpm in rpms:
        batches = groups[rpm.source, rpm.arch]
        batch = next((batch for batch in batches if rpm.name not in batch), None)
        if batch is None:
            batches.append(batch := {})
        batch[rpm.name] = rpm
    return [list(batch.values()) for batches in groups.values() for batch in batches]


def _build(folder, batch):
    first = batch[0]
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch)
        (top / "tree").mkdir()
        main = next((rpm for rpm in batch if rpm.name == first.source), None)
        header = main or Rpm(first.source, first.version, first.release)
        lines = [f"Name: {header.name}", "License: MIT", *_preamble(header)]
        for rpm in batch:
            if rpm is not main:
                lines += [f"%package -n {rpm.name}", *_preamble(rpm, f" -n {rpm.name}")]
        lines += ["%install", f"cp -a {top}/tree/. %{{buildroot}}"]
        for rpm in batch:
            lines += [f"%files -n {rpm.name}", *(f'"{path}"' for path in rpm.files)]
            for path, text in rpm.files.items():
                target = top / "tree" / path.lstrip("/")
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_text(text)
                target.chmod(0o755 if text.startswith("#!") else 0o644)
        (top / "batch.spec").write_text("\n".join(lines) + "\n")
        macros = {
            "_topdir": top,
            "_rpmdir": folder.resolve(),
            "_rpmfilename": "%%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm",
            "_binary_payload": "w1.gzdio",
            "__os_install_post": "%{nil}",
            "debug_package": "%{nil}",
        }
        defines = [f"--define={name} {value}" for name, value in macros.items()]
        _run("rpmbuild", "-bb", "--nodeps", "--quiet", "--target", first.arch, *defines, top / "batch.spec")


def _preamble(rpm, selector=""):
    lines = [
        f"Version: {rpm.version}",
        f"Release: {rpm.release}",
        "Summary: A test package",
        "AutoReqProv: no",
    ]
    if rpm.epoch or selector:
        lines.append(f"Epoch: {rpm.epoch}")
    lines += [f"{tag.title()}: {value}" for tag in _DEPENDENCY_TAGS for value in getattr(rpm, tag)]
    return [*lines, f"%description{selector}", "A test package."]


def _run(*argv):
    done = subprocess.run(argv, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
