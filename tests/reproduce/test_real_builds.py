"""Recorded builds, built again by real podman, dnf and rpmbuild."""

import json
import platform
import shlex
import shutil
import subprocess

import pytest

from buildaudit import rpmfile
from buildaudit.inputs.load import load_source
from tests.support.cli import buildaudit
from tests.support.distro import DATA
from tests.support.distro.emulate import emulated
from tests.support.distro.fixtures import lab_result, truth_srpm
from tests.support.kits import COMMAND, TVM_LOG, by_hand, checks, installed, note_codes, reproduce
from tests.support.rpms import Rpm, make_repo

pytestmark = pytest.mark.builds


def recorded(result):
    return sorted(line.split()[0] for line in (result / "installed_pkgs.log").read_text().splitlines())


def repo_without(distro, folder, name, *others):
    shutil.copytree(distro.repo(), folder, ignore=shutil.ignore_patterns(f"{name}-[0-9]*", "repodata"))
    return make_repo(folder, others)


@pytest.mark.both_hosts
def test_a_mock_log_is_rebuilt_with_its_own_packages_although_newer_are_offered(tmp_path, kit, distro):
    result = lab_result("dnf4-rebuild", tmp_path)
    ran = reproduce(result, kit, "--run", *distro.options(decoys=True))
    assert (ran.status, ran.json["outcome"], ran.json["matches"]) == (0, "success", True), ran.err
    assert checks(ran) == {
        "buildroot": True,
        "outcome": True,
        "rpms": True,
        "dependencies": True,
        "files": None,
    }
    assert installed(kit) == recorded(result)
    assert ran.json["rpms"] == ["truth-1.0-1.lab1.src.rpm", "truth-1.0-1.lab1.x86_64.rpm"]
    steps = ["21 exact", "installing 21", "==> %prep", "==> %build", "==> %check"]
    assert sorted(steps, key=ran.err.index) == steps
    shown = buildaudit("show", kit / "results", "--format", "json").json
    assert (shown["name"], shown["outcome"], shown["packages_complete"], shown["notes"]) == (
        "truth",
        "success",
        True,
        [],
    )

    # With the first run's RPM as the original, files are compared too. Its repo is no longer needed.
    shutil.copy(kit / "results/truth-1.0-1.lab1.x86_64.rpm", result)
    (tmp_path / "empty").mkdir()
    again = reproduce(result, kit, "--run", "--image", distro.image, "--repo", f"baseos={tmp_path / 'empty'}")
    assert (again.status, checks(again)["files"]) == (0, True), again.err
    assert (kit / "results.1/truth-1.0-1.lab1.x86_64.rpm").exists()


def test_an_aarch64_log_is_rebuilt_under_emulation(tmp_path, kit, distro):
    result = lab_result("dnf4-aarch64", tmp_path)
    words = ["reproduce", result, "--out", kit, "--run", "--format", "json", *distro.options("aarch64", True)]
    done = subprocess.run(emulated(*COMMAND, *words), capture_output=True, text=True)
    assert (done.returncode, json.loads(done.stdout or "{}").get("matches")) == (0, True), done.stderr
    assert installed(kit) == recorded(result)
    assert rpmfile.read_rpm(kit / "results/truth-1.0-1.lab1.aarch64.rpm").nevra.arch == "aarch64"
    assert ("15 times slower" in done.stderr) == (platform.machine() != "aarch64")


def test_a_recorded_failure_is_reproduced_and_its_buildroot_can_be_entered(tmp_path, kit, distro):
    ran = reproduce(lab_result("without-m4", tmp_path), kit, "--run", *distro.options(decoys=True))
    assert (ran.status, ran.json["outcome"], ran.json["matches"]) == (0, "failure", True), ran.err
    assert "m4 not found" in ran.json["failure"]["summary"]
    typed = "id -un; find build/BUILD -name configure -printf %f"
    shell = subprocess.run(shlex.split(ran.json["shell"]), input=typed, capture_output=True, text=True)
    assert shell.stdout.split() == ["mockbuild", "configure"]


def test_another_failure_is_a_mismatch(tmp_path, kit, distro):
    result = lab_result("without-m4", tmp_path)
    (tmp_path / "edited.spec").write_text(
        (result / "truth.spec").read_text().replace("./configure", "nosuchtool")
    )
    ran = reproduce(result, kit, "--run", "--spec", tmp_path / "edited.spec", *distro.options())
    assert (ran.status, checks(ran)) == (1, {"buildroot": True, "outcome": False}), ran.err
    assert "nosuchtool" in ran.json["failure"]["summary"]


@pytest.mark.both_hosts
def test_a_failure_to_install_buildrequires_is_reproduced(tmp_path, kit, distro):
    ran = reproduce(lab_result("dnf5-missing-br", tmp_path), kit, "--run", *distro.options())
    assert (ran.status, ran.json["matches"], ran.json["failure"]["kind"]) == (0, True, "dependency"), ran.err
    assert note_codes(ran) == ["partial-buildroot"]


def test_an_srpm_alone_is_built_and_compared_with_nothing(tmp_path, kit, distro):
    ran = reproduce(truth_srpm(tmp_path), kit, "--run", *distro.options())
    assert (ran.status, ran.json["outcome"], ran.json["matches"], checks(ran)) == (0, "success", None, {}), (
        ran.err
    )
    assert installed(kit) == recorded(DATA / "lab/dnf4-rebuild")


@pytest.mark.both_hosts
def test_a_package_that_has_gone_stops_the_run_unless_a_substitute_is_wanted(tmp_path, kit, distro):
    result = lab_result("dnf4-rebuild", tmp_path)
    repo = repo_without(
        distro, tmp_path / "repo", "bc", Rpm("bc", "2", arch="x86_64", requires=["new"]), Rpm("new")
    )
    options = ["--until", "buildroot", "--image", distro.image, "--repo", f"today={repo}"]
    ran = reproduce(result, kit, *options)
    assert (ran.status, ran.json["outcome"], (kit / "work/buildroot").exists()) == (2, None, False)
    assert [pin["wanted"]["name"] for pin in ran.json["pins"] if pin["status"] == "gone"] == ["bc"]
    assert "bc-1.07.1-1.lab1.x86_64 is gone" in ran.err
    alone = by_hand(kit)
    assert (alone.returncode, "gone: bc-1.07.1-1.lab1.x86_64\n" in alone.stdout) == (2, True), alone.stdout

    ran = reproduce(result, kit, *options, "--substitute")
    assert (ran.status, ran.json["matches"]) == (1, False), ran.err
    assert ran.json["checks"][0]["differences"] == [
        "bc-1.07.1-1.lab1.x86_64 became bc-2-1.x86_64",
        "new-1-1.noarch is new",
    ]
    assert ran.err.index("substituted: bc-") < ran.err.index("installing")


def test_the_tvm_kit_gets_exactly_its_453_packages_among_newer_ones(tmp_path, kit, distro):
    packages = load_source(str(TVM_LOG)).build.packages
    stand_ins = [
        Rpm(one.name, one.version, release, one.arch, one.epoch)
        for one in packages
        for release in (one.release, f"{one.release}.1")
    ]
    options = ["--image", distro.image, "--repo", f"all={make_repo(tmp_path / 'repo', stand_ins)}"]

    def nevras():
        return sorted(nevra.replace("-0:", "-") for nevra in installed(kit))

    reproduce(TVM_LOG, kit, *options)
    alone = by_hand(kit, "fetch", "buildroot")
    assert alone.returncode == 0, alone.stdout
    assert (len(nevras()), nevras()) == (453, sorted(one.nevra for one in packages))
    shutil.rmtree(kit / "packages")
    ran = reproduce(TVM_LOG, kit, "--until", "buildroot", *options)
    assert (ran.status, ran.json["outcome"], checks(ran)) == (0, "incomplete", {"buildroot": True}), ran.err
    assert nevras() == sorted(one.nevra for one in packages)
