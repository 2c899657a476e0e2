"""Koji deletes a build's repo after about a week, and keeps its packages for much longer."""

import shutil

import pytest
from msgspec.structs import replace

from buildaudit.inputs.load import load_source
from buildaudit.model.task import Repo, Task
from buildaudit.rebuild.pinning import pin_packages
from buildaudit.rebuild.plan import Options, make_plan
from buildaudit.rebuild.stock import Stock
from tests.support.cli import buildaudit
from tests.support.copr import BAD, GOOD, LAB
from tests.support.distro import DATA
from tests.support.distro.fixtures import make_srpm
from tests.support.kits import by_hand, installed, note_codes, reproduce, snapshot, spec_text
from tests.support.koji import REPO_ID, FakeKoji
from tests.support.models import build, package
from tests.support.rpms import Rpm, build_rpms, make_repo

TASK, SIDE = 130000040, "lab-build-side-7"
OLD = package("old-1-1", "noarch", repo="build")


def keep(koji, rpm, release="1", **facts):
    folder = koji.add_build("bundle", "1", release)
    koji.add_rpm(rpm.stem, len(koji.builds), **facts)
    koji.files[f"{folder}/{rpm.stem.rpartition('.')[2]}/{rpm.name}"] = rpm.read_bytes()


def built_from(koji, tag, *packages, **facts):
    task = Task(repos=(Repo("build", koji.repo_url(tag)),))
    return build(*packages, service="koji", task=task, **facts)


@pytest.mark.builds
@pytest.mark.parametrize("latest", [SIDE, "lab-build"])
def test_a_failure_to_install_is_reproduced_after_the_repo_has_gone(tmp_path, kit, distro, koji, latest):
    koji.add(TASK, {"x86_64": BAD}, tag=SIDE, scratch=True)
    source = load_source(f"koji:{TASK}")
    today = shutil.copytree(distro.repo(), tmp_path / "today")
    # This one has been superseded since, and is left only under packages/.
    (old,) = today.rglob("sed-*.rpm")
    keep(koji, old)
    old.unlink()
    koji.add_repo(latest, "latest", make_repo(today, [Rpm("sed", "99", arch="x86_64")]))
    srpm = make_srpm(tmp_path, next((LAB / BAD).glob("*.spec")).read_text(), DATA / "truth/truth-1.0")
    ran = reproduce(f"koji:{TASK}", kit, "--run", "--srpm", srpm, "--image", distro.image)
    assert (ran.status, ran.out and ran.json["matches"]) == (0, True), ran.err
    assert len(installed(kit)) == len(source.build.packages)
    assert f"repos/{latest}/latest" in next(
        note["message"] for note in ran.json["notes"] if note["code"] == "koji-repo-deleted"
    )


@pytest.mark.builds
@pytest.mark.both_hosts
@pytest.mark.parametrize(("is_deleted", "version"), [(False, "1"), (True, "2")])
def test_a_kit_outlives_the_repo_by_itself(tmp_path, kit, distro, koji, is_deleted, version):
    for name, number in [(REPO_ID, "1"), ("latest", "2")][is_deleted:]:
        repo = make_repo(tmp_path / number, [Rpm("buildsys-build", number)])
        koji.add_repo(SIDE if name == REPO_ID else "lab-build", name, repo)
    source = snapshot(tmp_path, built_from(koji, SIDE, packages_complete=False))
    ran = reproduce(source, kit, "--image", distro.image)
    assert koji.seen == []
    done = by_hand(kit, "fetch", "buildroot")
    assert (done.returncode, installed(kit)) == (0, [f"buildsys-build-0:{version}-1.noarch"]), done.stdout
    assert "koji-repo-expires" in note_codes(ran)


@pytest.mark.builds
def test_with_no_repo_left_a_package_is_recovered_or_gone(tmp_path, kit, distro, koji):
    keep(koji, *build_rpms(tmp_path / "old", [Rpm("old")]))
    options = ["--until", "buildroot", "--image", distro.image]
    recorded = built_from(koji, SIDE, OLD, package("lost-1-1", "noarch", repo="build"))
    ran = reproduce(snapshot(tmp_path, recorded), kit, *options)
    assert ran.out, ran.err
    assert [pin["status"] for pin in ran.json["pins"]] == ["gone", "exact"]
    assert reproduce(snapshot(tmp_path, built_from(koji, SIDE, OLD)), kit, *options).status == 0
    ran = reproduce(snapshot(tmp_path, built_from(koji, SIDE, OLD, packages_complete=False)), kit, *options)
    assert (ran.status, "Koji has deleted" in ran.err, "--add-repo" in ran.err) == (2, True, True)


@pytest.mark.builds
def test_trials_do_without_the_repo_too(tmp_path, distro, koji):
    koji.add_repo("lab-build", "latest", make_repo(tmp_path / "today", [Rpm("old", "2")]))
    srpm = make_srpm(tmp_path, spec_text())
    source = load_source(str(snapshot(tmp_path, built_from(koji, "lab-build", OLD))))
    plan = make_plan(replace(source, srpm=srpm), Options(image=distro.image, substitute=True))
    stock = Stock(plan, source.build, tmp_path / "kit")
    assert [one.nvra for one in stock.pin_resolved([OLD])] == ["old-2-1.noarch"]
    assert "koji-repo-deleted" in [note.code for note in stock.notes]


def test_a_repo_that_the_user_names_gets_no_stand_in(tmp_path, kit, koji):
    source = snapshot(tmp_path, built_from(koji, SIDE, OLD))
    ran = reproduce(source, kit, "--add-repo", f"build={koji.repo_url('other')}")
    assert ("koji-repo-expires" in note_codes(ran), "latest" in (kit / "dnf.conf").read_text()) == (
        False,
        False,
    )


@pytest.mark.usefixtures("bindings")
def test_the_logs_koji_gives_the_very_draft_that_was_installed(tmp_path, kit, koji):
    drafts = [build_rpms(tmp_path / text, [Rpm("old", files={"/draft": text})])[0] for text in "ab"]
    with FakeKoji().running() as own:
        own.add(TASK, {"x86_64": GOOD}, scratch=True)
        own.buildroots[5000][1].append(OLD.nvra)
        for number, rpm in enumerate(drafts):
            keep(own, rpm, f"1,draft_{number}", draft=True)
        assert (
            buildaudit("fetch", f"{own.url}/taskinfo?taskID={TASK}", "--out", tmp_path / "logs").status == 0
        )
        # Logs that were saved by hand name their Koji only in the address of the repo.
        (tmp_path / "logs/buildaudit-origin.json").unlink()
        source = load_source(str(tmp_path / "logs"))
        (pin,) = pin_packages(make_plan(source), source.build, kit, [OLD])
    assert (kit / "packages" / pin.file).read_bytes() == drafts[0].read_bytes()


def test_another_builders_repo_of_that_shape_is_not_kojis(tmp_path, kit):
    task = Task(repos=(Repo("vendor", "https://vendor.example/repos/el/9/x86_64/"),))
    ran = reproduce(snapshot(tmp_path, build(OLD, service="copr", task=task)), kit)
    assert "koji-repo-expires" not in note_codes(ran)
    assert "latest" not in (kit / "dnf.conf").read_text()
