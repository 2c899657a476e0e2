"""What the mock engine asks of mock, and what it makes of the answers.

No package of mock exists for this host. Its stand-in replays what the real one printed for the recorded
builds, and ends with the status that `mockbuild/exception.py` gives that error.
"""

import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from xopen import xopen

from buildaudit.errors import BuildauditError
from buildaudit.inputs.source import Source
from buildaudit.model.settings import Settings
from buildaudit.model.task import Repo
from buildaudit.rebuild.bench import Bench
from buildaudit.rebuild.limits import Limits
from buildaudit.rebuild.plan import Options, make_plan
from buildaudit.rebuild.stock import Stock
from buildaudit.rebuild.trials import Order
from tests.support.distro import DATA
from tests.support.kits import mock_options
from tests.support.models import build
from tests.support.needs import need
from tests.support.rpms import Rpm, make_repo

_STAND_IN = """\
#!{python}
import json, pathlib, shutil, sys, tempfile
here = pathlib.Path(__file__).parent
_, _, config, *words = sys.argv
copy = shutil.copytree(pathlib.Path(config).parent, tempfile.mkdtemp(dir=here), True, dirs_exist_ok=True)
with (here / "calls").open("a") as calls:
    print(json.dumps({{"words": words, "config": config, "copy": str(copy)}}), file=calls)
mode, output, status = json.loads((here / "answer").read_text())
if mode in words:
    print(output)
    sys.exit(status)
"""
_MODES = ("--init", "--shell", "--rebuild", "--scrub")


def recorded(name):
    return (DATA / "lab" / name / "mock_output.log").read_text()


class Mock:
    def __init__(self, folder):
        self.folder = folder
        (folder / "bin").mkdir()
        (folder / "bin/mock").write_text(_STAND_IN.format(python=sys.executable))
        (folder / "bin/mock").chmod(0o755)
        self.answer("--rebuild", recorded("dnf4-rebuild"), 0)

    def stock(self):
        repo = make_repo(self.folder / "repo", [Rpm(name, arch="x86_64") for name in "abc"])
        source = Source(build("a-1-1", "b-1-1", "c-1-1"), Settings(only_repos=(Repo("os", repo.as_uri()),)))
        plan = make_plan(source, Options(engine="mock", sources=DATA / "lab/dnf4-rebuild"))
        self._stock = Stock(plan, source.build, self.folder / "work/kit")
        return self._stock.pin_recorded()

    def answer(self, mode, output, status):
        (self.folder / "bin/answer").write_text(json.dumps([mode, output, status]))

    def build(self, **order):
        shutil.rmtree(self.folder / "work/results", ignore_errors=True)
        results = self.folder / "work/results/latest"
        results.parent.mkdir()
        return self._stock.engine.build(Order(title="", **order), [], results, threading.Event())

    def trial(self, order, **limits):
        return Bench(self.folder / "work", Limits(**limits)).run_one(self._stock, order)

    def script(self, *words):
        return subprocess.run(
            ["bash", self.folder / "work/kit/reproduce.sh", *words], capture_output=True, text=True
        )

    @property
    def calls(self):
        return list(map(json.loads, (self.folder / "bin/calls").read_text().splitlines()))

    @property
    def modes(self):
        return [word for call in self.calls for word in call["words"] if word in _MODES]


@pytest.fixture
def mock(tmp_path, monkeypatch, bindings):
    need("createrepo_c", "rpmkeys")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    return Mock(tmp_path)


def test_a_trial_gets_its_own_buildroot_and_only_its_packages(mock):
    a, b, _ = mock.stock()
    assert mock.build(packages=(a, b), spec="Name: edited\n").status == "passed"
    assert mock.build(packages=None).status == "passed"
    assert mock.modes == ["--rebuild", "--scrub"] * 2
    listed, _, whole, _ = (mock_options(Path(call["copy"])) for call in mock.calls)
    assert listed["chroot_setup_cmd"] == "install a-1-1.x86_64 b-1-1.x86_64"
    assert listed["dnf.conf"].endswith("\nincludepkgs=a-1-1.x86_64 b-1-1.x86_64\n")
    assert f"baseurl={(mock.folder / 'work/kit/packages').as_uri()}" in listed["dnf.conf"]
    assert (listed["dnf5_builddep_opts"], listed["rpmbuild_opts"]) == (["--help"], "2>&1 --nodeps")
    assert (whole["chroot_setup_cmd"].split()[-1], "dnf5_builddep_opts" in whole) == ("c-1-1.x86_64", False)
    assert len({listed["root"], whole["root"], mock_options(mock.folder / "work/kit")["root"]}) == 3
    configs = [call["config"] for call in mock.calls]
    assert configs[0] == configs[1] != configs[2] == configs[3]
    assert sorted(path.name for path in (mock.folder / "work").iterdir()) == ["kit", "results"]


def test_packages_are_erased_between_making_the_buildroot_and_building_in_it(mock):
    packages = mock.stock()
    assert mock.build(packages=packages, hidden=packages[1:]).status == "passed"
    assert mock.modes == ["--init", "--shell", "--rebuild", "--scrub"]
    _, erasing, building, _ = (call["words"] for call in mock.calls)
    assert " ".join(erasing).startswith("--shell -- rpm --erase --nodeps")
    assert (erasing[-2:], "--no-clean" in building) == (["b-1-1.x86_64", "c-1-1.x86_64"], True)
    assert sorted(path.name for path in (mock.folder / "work").iterdir()) == ["kit", "results"]
    mock.answer("--shell", "", 1)
    assert mock.build(packages=packages, hidden=packages[1:]).status == "uninstallable"


def test_the_generator_runs_first_in_the_smaller_buildroot(mock):
    packages = mock.stock()
    assert mock.build(packages=packages, generator_packages=packages[:1]).status == "passed"
    early, full, _ = mock.calls
    assert ("--short-circuit" in early["words"], "--short-circuit" in full["words"]) == (True, False)
    assert mock_options(Path(early["copy"]))["chroot_setup_cmd"] == "install a-1-1.x86_64"


def test_a_failed_build_a_failed_install_and_a_broken_mock_are_told_apart(mock):
    packages = mock.stock()
    for result, status, ending in [
        ("without-m4", 1, "failed"),
        ("dnf4-missing-br", 30, "uninstallable"),
        ("dnf5-missing-br", 30, "uninstallable"),
    ]:
        mock.answer("--rebuild", recorded(result), status)
        assert mock.build(packages=packages).status == ending
    mock.answer("--rebuild", "ERROR: Must be member of 'mock' group to run mock! (users)", 1)
    with pytest.raises(BuildauditError, match="Must be member") as raised:
        mock.build(packages=packages)
    assert Path(raised.value.hint.split()[-1].rstrip(".")).is_file()


def test_mock_clears_its_own_leftovers_and_not_podmans(mock):
    for name in ("running-a.mock", "running-b"):
        (mock.folder / "work" / name / "work").mkdir(parents=True)
        (mock.folder / "work" / name / "work/lock").touch()
    mock.stock()
    assert (mock.modes, [path.name for path in mock.folder.glob("work/running-*")]) == (
        ["--scrub"],
        ["running-b"],
    )


def test_a_fresh_trial_replaces_the_saved_one_only_at_its_end_and_nothing_beside_it(mock):
    order = Order(title="", packages=(packages := mock.stock()), hidden=packages[:1])
    saved = mock.trial(order)
    copy = shutil.copytree(saved.folder, saved.folder.with_suffix(".bak"))
    mock.answer("--rebuild", "ERROR: Must be member of 'mock' group to run mock! (users)", 1)
    with pytest.raises(BuildauditError) as raised:
        mock.trial(order, fresh=True)
    assert Path(raised.value.hint.split()[-1].rstrip(".")).is_file()
    assert mock.trial(order, budget=0).saved == saved.saved
    mock.answer("--rebuild", recorded("dnf4-rebuild"), 0)
    assert mock.trial(order, fresh=True).saved.started > saved.saved.started
    assert sorted(saved.folder.parent.iterdir()) == [saved.folder, copy]
    assert not any((mock.folder / "work/unfinished").iterdir())


def test_a_bootstrap_that_cannot_be_made_says_nothing_about_the_trial(mock):
    packages = mock.stock()
    failed = "ERROR: Command failed: \n # {}/usr/bin/dnf-3 --installroot /var/lib/mock/{}/root/ install a"
    mock.answer("--rebuild", failed.format("", "lab-bootstrap"), 30)
    with pytest.raises(BuildauditError, match="status 30"):
        mock.build(packages=packages)
    mock.answer("--rebuild", failed.format("systemd-nspawn -D /var/lib/mock/lab-bootstrap/root ", "lab"), 30)
    assert mock.build(packages=packages).status == "uninstallable"


def test_a_list_of_packages_is_exact_or_refused_and_leaves_the_shared_repo_whole(mock):
    mock.stock()
    (listed := mock.folder / "list").write_text("a-1-1.x86_64\n")
    assert "--erase needs --packages" in mock.script("--erase", "b", "buildroot").stderr
    shutil.rmtree(mock.folder / "work/kit/packages/repodata")
    assert "Run the stage fetch" in mock.script("--packages", listed, "build").stderr
    assert mock.script("--packages", listed, "fetch").returncode == 0
    (primary,) = mock.folder.glob("work/kit/packages/repodata/*primary.xml*")
    with xopen(primary) as text:
        assert 'packages="3"' in text.read()
