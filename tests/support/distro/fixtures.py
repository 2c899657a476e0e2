"""The `distro` fixture, and source packages to build on it."""

import re
import shutil
import tarfile
import tempfile
from pathlib import Path

import pytest

from tests.support.distro import DATA, PROGRAMS, prepare
from tests.support.distro.packages import SUITE
from tests.support.distro.repackage import apt_sources, check
from tests.support.needs import need, need_bindings, unavailable


@pytest.fixture(scope="session")
def distro():
    """The test distribution, with podman pointed at its private store from here on."""
    need(*PROGRAMS)
    need_bindings()
    if not (SUITE and apt_sources()):
        unavailable("the test distribution is made from this machine's Debian, which apt does not read here")
    made = prepare()
    with pytest.MonkeyPatch.context() as patch:
        for name, value in made.environment.items():
            patch.setenv(name, value)
        yield made


def make_srpm(folder, spec, *sources):
    """Pack a spec's text into an SRPM in `folder`. A source that is a folder becomes NAME.tar.gz."""
    name = next(line.split()[1] for line in spec.splitlines() if line.startswith("Name:"))
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch)
        (top / f"{name}.spec").write_text(spec)
        for source in sources:
            if source.is_dir():
                with tarfile.open(top / f"{source.name}.tar.gz", "w:gz") as archive:
                    archive.add(source, source.name)
            else:
                shutil.copy(source, top)
        macros = [f"-D_topdir {top}", f"-D_sourcedir {top}", f"-D_srcrpmdir {folder}", "-Ddist .lab1"]
        output = check("rpmbuild", "-bs", "--nodeps", *macros, top / f"{name}.spec")
    return Path(re.search(r"^Wrote: (.+)", output, re.MULTILINE)[1])


def truth_srpm(folder, spec="truth.spec"):
    return make_srpm(folder, (DATA / "truth" / spec).read_text(), DATA / "truth/truth-1.0")


def lab_result(name, folder):
    """A copy of a recorded result folder, such as `dnf4-rebuild`, with the SRPM that mock leaves there."""
    copy = Path(shutil.copytree(DATA / "lab" / name, folder / name))
    make_srpm(copy, next(copy.glob("*.spec")).read_text(), DATA / "truth/truth-1.0")
    return copy
