import configparser
import json
import os
import re
import shutil

import pytest

from buildaudit.errors import BuildauditError
from buildaudit.model.build import SpecFile
from buildaudit.model.task import Task
from buildaudit.rebuild.lookaside import lookaside_of
from buildaudit.rebuild.script import run_kit
from tests.support.cli import ROOT, buildaudit
from tests.support.distro import DATA
from tests.support.distro.fixtures import make_srpm, truth_srpm
from tests.support.folders import contents
from tests.support.kits import (
    TVM_LOG,
    by_hand,
    mock_options,
    note_codes,
    reproduce,
    shellcheck,
    snapshot,
    spec_text,
)
from tests.support.models import build, package
from tests.support.rpms import Rpm, build_rpms


def repos_in(text):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(text)
    return {name: dict(parser[name]) for name in parser.sections() if name != "main"}


def test_the_tvm_kit_carries_what_the_log_says(kit):
    ran = reproduce(TVM_LOG, kit)
    assert (ran.status, ran.json["outcome"], ran.json["matches"]) == (0, None, None)
    assert {*ran.json["files"], ".kit.json"} == set(contents(kit))
    nevras = (kit / "packages.txt").read_text().split()
    assert (len(nevras), sum(":" in nevra for nevra in nevras)) == (453, 50)
    options = mock_options(kit)
    assert options["chroot_setup_cmd"].split() == ["install", *nevras]
    assert (options["target_arch"], options["legal_host_arches"]) == ("aarch64", ("aarch64",))
    assert (options["rpmbuild_networking"], options["update_before_build"]) == (True, False)
    macros = [options["macros"][name] for name in ("%copr_username", "%buildtag", "%vendor")]
    assert macros == ["rezso", ".copr10718870", "Fedora Copr - user rezso"]
    repos = repos_in(options["dnf.conf"])
    assert repos["copr_rezso_CUDA"]["baseurl"].endswith("/rezso/CUDA/epel-10-aarch64/")
    assert (repos["baseos"]["gpgcheck"], repos["epel"]["gpgcheck"], repos["copr_base"]["gpgcheck"]) == (
        "1",
        "1",
        "0",
    )
    signed = {nevra.split("-")[0] for nevra in (kit / "signed.txt").read_text().split()}
    assert "bash" in signed
    assert "libcudnn9" not in signed
    assert "d118a836699ab6b48082ee8221727c721343fc99" in (kit / "reproduce.sh").read_text()
    assert "quay.io/centos/centos:stream10" in (kit / "Containerfile").read_text()
    shellcheck(kit)


def test_the_tvm_kit_has_exactly_the_expected_packages(kit, shared):
    expected = json.loads((shared / "tvm019/expected.json").read_text())
    lists = ("base_direct", "base_dependencies", "static_direct", "static_dependencies")
    reproduce(shared / "tvm019/builder-live.log.xz", kit)
    assert (kit / "packages.txt").read_text().split() == sorted(
        nevra for key in lists for nevra in expected[key]
    )


def test_a_kit_is_the_same_anywhere_and_from_a_snapshot(tmp_path):
    buildaudit("show", TVM_LOG, "--format", "json", "-o", tmp_path / "tvm.json")
    reproduce(TVM_LOG, tmp_path / "one")
    reproduce(tmp_path / "tvm.json", tmp_path / "two")
    assert contents(tmp_path / "one") == contents(tmp_path / "two")
    assert not any(os.fsencode(ROOT) in data for data in contents(tmp_path / "one").values())


def test_every_corpus_build_gives_a_kit_that_mock_can_read(tmp_path, shared):
    expected = json.loads((shared / "corpus/expected.json").read_text())
    known = {name: facts["packages"] for name, facts in expected.items() if facts.get("packages")}
    assert len(known) > 20
    for name, packages in known.items():
        ran = reproduce(shared / "corpus" / name, tmp_path / name)
        assert ran.status == 0, (name, ran.err)
        asked = re.sub(r"-\d+:", "-", mock_options(tmp_path / name)["chroot_setup_cmd"]).split()
        assert set(packages) <= set(asked), name


def test_the_text_fits_a_screen(kit):
    lines = buildaudit("reproduce", TVM_LOG, "--out", kit).out.splitlines()
    assert "453 pinned packages" in lines[1]
    assert len(lines) <= 30


def test_with_a_pinned_repo_mock_sees_no_other_version(tmp_path, kit):
    for complete in (True, False):
        source = snapshot(
            tmp_path, build("a-1-1", "b-c-2:1-1", chroot="fedora-43-x86_64", packages_complete=complete)
        )
        reproduce(source, kit)
        (kit / "packages/repodata").mkdir(parents=True, exist_ok=True)
        repos = repos_in(mock_options(kit)["dnf.conf"])
        assert repos.pop("pinned")["baseurl"] == (kit / "packages").as_uri()
        assert [repo["excludepkgs"] for repo in repos.values()] == ([] if complete else ["a b-c", "a b-c"])


def test_options_and_macros_reach_both_engines(tmp_path, kit):
    task = Task(
        with_options=("x-y",), without_options=("check",), macros={"vendor": "Fedora Copr - group @a"}
    )
    reproduce(snapshot(tmp_path, build("a-1-1", task=task)), kit, "--define", "flags %(echo 'mine')")
    macros = mock_options(kit)["macros"]
    assert macros["%_with_x_y"] == "--with-x_y"
    assert macros["%_without_check"] == "--without-check"
    assert (macros["%vendor"], macros["%flags"]) == ("Fedora Copr - group @a", "%(echo 'mine')")
    assert (kit / "macros").read_text().splitlines() == [f"{name} {value}" for name, value in macros.items()]
    assert mock_options(kit)["rpmbuild_networking"] is False


@pytest.mark.parametrize(
    ("facts", "options", "code"),
    [
        ({"chroot": "epel-9-x86_64"}, [], "stand-in"),
        ({"packages_complete": False}, [], "partial-buildroot"),
        ({"chroot": "private-1-x86_64"}, [], "unknown-chroot"),
        ({}, [], "no-sources"),
        ({"chroot": "fedora-43-x86_64"}, ["--repo", "mirror=http://127.0.0.1:9"], "signatures-off"),
        ({"chroot": "fedora-43-x86_64", "task": Task(bootstrap_image="a.example/b")}, [], "other-image"),
    ],
)
def test_what_limits_a_kit_is_stated(tmp_path, kit, facts, options, code):
    ran = reproduce(snapshot(tmp_path, build("a-1-1", **facts)), kit, *options)
    message = next(note["message"] for note in ran.json["notes"] if note["code"] == code)
    assert message in " ".join((kit / "README.md").read_text().split())


def test_a_whole_stock_build_has_no_notes(kit):
    assert note_codes(reproduce(TVM_LOG, kit)) == []


@pytest.mark.parametrize(
    ("repo", "seen", "folder"),
    [
        ("https://git.example/git/@group/ML/a", (), "https://git.example/repo/pkgs/@group/ML/a"),
        ("https://src.fedoraproject.org/rpms/a.git", (), "https://src.fedoraproject.org/repo/pkgs/rpms/a"),
        (
            "https://gitlab.com/redhat/centos-stream/rpms/a.git",
            (),
            "https://sources.stream.centos.org/sources/rpms/a",
        ),
        ("https://git.example/forks/b/rpms/a.git", (), "https://git.example/repo/pkgs/rpms/a"),
        ("https://git.example/a", ("https://b.example/x/a.tar/md5/0f/a.tar",), "https://b.example/x"),
    ],
)
def test_the_lookaside_cache_of_a_dist_git(repo, seen, folder):
    assert lookaside_of(repo, Task(lookaside_urls=seen)) == folder


def test_a_folder_of_the_users_is_refused(kit):
    kit.mkdir()
    (kit / "README.md").write_text("mine")
    ran = reproduce(TVM_LOG, kit)
    assert (ran.status, contents(kit)) == (2, {"README.md": b"mine"})
    assert "--force" in ran.err
    assert reproduce(TVM_LOG, kit, "--force").status == 0


def test_an_edited_kit_is_kept_whole(tmp_path, kit):
    reproduce(snapshot(tmp_path, build("a-1-1")), kit)
    (kit / "notes.txt").write_text("mine")
    assert reproduce(snapshot(tmp_path, build("a-2-1")), kit).status == 0
    assert (kit / "packages.txt").read_text() == "a-2-1.x86_64\n"
    (kit / "packages.txt").write_text("a-3-1.x86_64\n")
    before = contents(kit)
    ran = reproduce(TVM_LOG, kit)
    assert (ran.status, contents(kit)) == (2, before)
    assert "packages.txt" in ran.err
    assert reproduce(TVM_LOG, kit, "--force").status == 0
    assert (kit / "notes.txt").read_text() == "mine"


def test_nothing_outside_the_kit_is_written_or_removed(tmp_path, kit):
    outside = tmp_path / "outside"
    outside.write_text("")
    reproduce(TVM_LOG, kit)
    (kit / "macros").unlink()
    (kit / "macros").symlink_to(outside)
    manifest = json.loads((kit / ".kit.json").read_text())
    empty = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
    manifest["files"] |= {"../outside": empty, str(outside): empty}
    (kit / ".kit.json").write_text(json.dumps(manifest))
    assert reproduce(TVM_LOG, kit).status == 2
    assert reproduce(TVM_LOG, kit, "--force").status == 0
    assert outside.read_text() == ""


def test_sources_that_are_no_longer_given_leave_the_kit(tmp_path, kit):
    source = snapshot(tmp_path, build("a-1-1", spec=SpecFile("../a.spec", "Name: a\n")))
    (tmp_path / "given").mkdir()
    (tmp_path / "given/fix.patch").write_text("")
    reproduce(source, kit, "--sources", tmp_path / "given")
    assert set(contents(kit / "sources")) == {"fix.patch", "package.spec"}
    reproduce(source, kit)
    assert contents(kit / "sources") == {}


def test_a_missing_engine_is_named(tmp_path, kit, monkeypatch):
    reproduce(TVM_LOG, kit)
    (tmp_path / "bin").mkdir()
    for program in ("dirname", "mkdir", "chmod", "flock", "rm"):
        (tmp_path / "bin" / program).symlink_to(f"/usr/bin/{program}")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    for engine in ("podman", "mock"):
        done = by_hand(kit, "--engine", engine)
        assert (done.returncode, done.stdout.splitlines()[0]) == (2, f"error: {engine} is not installed")


@pytest.mark.parametrize("words", [["--engine", "docker"], ["bulid"], ["--srpm"]])
def test_the_script_refuses_bad_arguments(kit, words):
    reproduce(TVM_LOG, kit)
    done = by_hand(kit, *words)
    assert done.returncode == 2
    assert words[-1] in done.stdout


def test_with_a_status_file_the_script_reports_there_and_prints_no_sentence(tmp_path, kit):
    reproduce(snapshot(tmp_path, build("a-1-1")), kit)
    (kit / "packages.lock").write_text("# buildaudit lock 9\n")
    done = by_hand(kit, "--status", tmp_path / "status", "fetch")
    records = dict(line.split("\t") for line in (tmp_path / "status").read_text().splitlines())
    assert (done.returncode, done.stdout, list(records)) == (2, "", ["phase", "error", "hint"])
    assert f"error: {records['error']}\nhint: {records['hint']}\n" in by_hand(kit, "fetch").stdout


@pytest.mark.parametrize("status", [1, 2])
def test_no_sentence_makes_a_broken_kit_pass_for_a_failed_build(tmp_path, status):
    (tmp_path / "reproduce.sh").write_text(f"echo 'failed: the build failed'; exit {status}")
    with pytest.raises(BuildauditError, match=f"ended with status {status}"):
        run_kit(tmp_path, "build")


def test_packages_without_an_arch_or_an_epoch_are_listed_as_recorded(tmp_path, kit):
    reproduce(snapshot(tmp_path, build(package("a-1~rc^2-1+b", arch=None))), kit)
    assert (kit / "packages.txt").read_text() == "a-1~rc^2-1+b\n"


@pytest.mark.parametrize(
    ("facts", "dist"),
    [
        ({"release": "3.lab1"}, ".lab1"),
        ({"release": "3.rc1"}, None),
        ({"release": "3.lab1", "task": Task(macros={"dist": ".given"})}, ".given"),
        ({"release": "3.lab1", "chroot": "fedora-43-x86_64"}, None),
    ],
)
def test_an_unknown_chroot_gets_the_dist_tag_that_its_releases_show(tmp_path, kit, facts, dist):
    reproduce(snapshot(tmp_path, build("a-1-1.lab1", **facts)), kit)
    assert mock_options(kit)["macros"].get("%dist") == dist


def test_the_builders_folders_are_not_the_rebuilds(tmp_path, kit):
    task = Task(macros={"_sourcedir": "/home/a", "_rpmdir": "/etc"})
    reproduce(snapshot(tmp_path, build("a-1-1", task=task)), kit)
    assert set(mock_options(kit)["macros"]) == {"%_rpmfilename", "%_topdir"}


def test_podman_gets_an_image_with_dnf_for_a_chroot_of_yums(tmp_path, kit):
    ran = reproduce(snapshot(tmp_path, build("a-1-1", chroot="epel-7-x86_64")), kit)
    assert ran.json["image"].endswith("almalinux:8")
    for name in ("reproduce.sh", "Containerfile"):
        assert ran.json["image"] in (kit / name).read_text()
    assert mock_options(kit)["bootstrap_image"].endswith("centos:7")


@pytest.mark.usefixtures("bindings")
def test_an_srpm_of_another_version_is_noted(tmp_path, kit):
    srpm = make_srpm(tmp_path, spec_text())
    for version, noted in [("1", False), ("2", True)]:
        ran = reproduce(snapshot(tmp_path, build("a-1-1", version=version)), kit, "--srpm", srpm)
        assert ("other-version" in note_codes(ran)) is noted


@pytest.mark.parametrize(("result", "noted"), [("dnf4-rebuild", False), ("without-m4", True)])
@pytest.mark.usefixtures("bindings")
def test_an_srpm_with_another_spec_than_the_logs_is_noted(tmp_path, kit, result, noted):
    ran = reproduce(DATA / "lab" / result, kit, "--srpm", truth_srpm(tmp_path))
    assert ("other-spec" in note_codes(ran)) is noted


def test_a_rebuild_is_never_compared_with_itself(tmp_path, kit):
    reproduce(snapshot(tmp_path, build("a-1-1")), kit)
    results = shutil.copytree(DATA / "lab/dnf4-rebuild", kit / "results")
    (rpm,) = build_rpms(tmp_path / "rpms", [Rpm("truth", "1.0", "1.lab1", "x86_64")])
    shutil.copy(rpm, results)
    ran = reproduce(results, kit, "--run", "--image", "localhost/none", "--repo", f"none={tmp_path}")
    assert (ran.status, "take the place of the original" in ran.err) == (2, True), ran.err
