"""Which results, spec and chroot the commands take from a checkout."""

import os
import shutil
import time

import pytest

from buildaudit import api
from buildaudit.knowledge.chroots import find_chroot
from buildaudit.knowledge.chroots.branches import BRANCHES, chroot_of_branch
from tests.support.checkouts import AUTO, TARBALL, TRUTH, add_results, commit, git, notes
from tests.support.cli import buildaudit
from tests.support.distro import DATA
from tests.support.distro.fixtures import make_srpm, truth_srpm
from tests.support.needs import need

HOST = os.uname().machine


def run(*words):
    return buildaudit(*words, "--format", "json")


def verdicts(ran):
    return [(row["requirement"], row["verdict"], row["basis"]) for row in ran.json["requirements"]]


def test_an_audit_is_the_same_as_with_every_path_spelled_out(checkout):
    results = add_results(checkout)
    ran = run("audit", ".")
    assert verdicts(ran) == verdicts(run("audit", results, "--spec", "truth.spec", "--sources", "."))
    assert "sources" in {basis for _, _, basis in verdicts(ran)}
    said = notes(ran)
    assert said["checkout"] == "Took the results in results_truth/1.0/1.lab1, and the spec truth.spec."
    assert (TARBALL in said["checkout-sources"], "spec-edited" in said) == (True, False)


def test_a_spec_from_elsewhere_is_audited_with_the_checkouts_sources(checkout, tmp_path):
    add_results(checkout)
    ran = run("audit", "--spec", shutil.copy("truth.spec", tmp_path))
    assert verdicts(ran) == verdicts(run("audit"))
    assert "Took the sources in the checkout" in notes(ran)["checkout-sources"]


def test_an_audit_says_that_the_tarball_is_missing(checkout):
    add_results(checkout)
    (checkout / TARBALL).unlink()
    assert f"lacks {TARBALL}" in notes(run("audit", "."))["checkout-sources"]


@pytest.mark.parametrize("source", [[], ["."], ["results_truth"], ["results_truth/1.0"]])
def test_the_newest_results_are_taken_whatever_their_version(checkout, source):
    add_results(checkout, "results_truth/1.0/9.lab1", later=1)
    add_results(checkout, "results_truth/1.0/2.lab1", "without-m4", later=2)
    add_results(checkout, "results_other/1.0/1.lab1", later=3)
    (checkout / "results_truth/1.0/10.lab1").mkdir()
    ran = run("show", *source)
    assert "results_truth/1.0/2.lab1, the newest of 2" in notes(ran)["checkout"]
    assert (ran.json["outcome"], ran.json["spec"]["text"]) == ("failure", TRUTH)


@pytest.mark.parametrize("place", ["results/mock_truth/1.0/1.lab1", "results_renamed/1.0/1", "results", "."])
def test_other_layouts(checkout, place):
    add_results(checkout, place)
    assert api.show(checkout).outcome == "success"


def test_a_stray_log_is_no_result(checkout):
    (checkout / "upstream.log").write_text("hello\n")
    assert "log-left-out" in notes(run("audit", "."))


def test_older_results_do_not_pass_for_unreadable_ones(checkout):
    add_results(checkout, later=-1)
    (broken := checkout / "results_truth/1.0/2.lab1").mkdir()
    (broken / "build.log").write_text("hello\n")
    ran = run("show")
    assert (ran.status, "2.lab1" in ran.err) == (2, True)


def test_the_chroot_chooses_among_the_results(checkout):
    add_results(checkout, "results_truth/1.0/1.el9", later=1, chroot="alma+epel-9-x86_64")
    add_results(checkout, "results_truth/1.0/1.fc42", later=2, chroot="fedora-42-x86_64")
    assert "fedora-42-x86_64, and the branch rawhide" in notes(run("show"))["other-chroot"]
    assert "1.0/1.el9" in notes(run("show", "--chroot", "epel-9-x86_64"))["checkout"]
    ran = run("audit", ".", "--chroot", "fedora-41-x86_64")
    assert ("None of the results" in notes(ran)["other-chroot"], ran.json["outcome"]) == (True, None)


def test_a_chroots_own_results_come_before_similar_ones(checkout):
    names = ["lab-1", "epel-next-9", "rocky+epel-9", "alma+epel-9", "fedora-42"]
    for later, name in enumerate(names):
        add_results(checkout, f"results_truth/1.0/{name}", later=later, chroot=f"{name}-x86_64")

    def taken(name):
        said = notes(run("show", "--chroot", f"{name}-x86_64"))
        return said["checkout"].split("/")[2].split(",")[0], "other-chroot" in said

    assert [taken(name) for name in names] == [(name, False) for name in names]
    assert taken("epel-9") == ("alma+epel-9", True)
    assert taken("centos-stream+epel-next-9") == ("epel-next-9", True)
    assert "results of 1" in run("diff", "--chroot", "rocky+epel-9-x86_64").err


@pytest.mark.parametrize("place", ["results_truth/1.0/1.lab1", "results", "."])
def test_another_packages_results_are_not_held_against_the_spec(checkout, place):
    git(checkout, "mv", "truth.spec", "other.spec")
    commit(checkout, **{"other.spec": TRUTH.replace("Name: truth", "Name: other")})
    add_results(checkout, place)
    ran = run("audit")
    assert (ran.json["name"], ran.json["outcome"]) == ("other", None)
    assert "Results of truth were left out" in notes(ran)["log-left-out"]
    assert "Results of truth were left out" in run("show").err
    (checkout / "other.spec").write_text(TRUTH)
    assert run("audit").json["outcome"] == "success"


def test_another_packages_results_keep_to_themselves(checkout):
    for log in add_results(checkout, "results_other/1.0/1.lab1").glob("*.log"):
        log.write_text(log.read_text().replace("truth", "other"))
    shown = run("show", "results_other").json
    assert (shown["name"], shown["spec"]) == ("other", None)
    add_results(checkout, "results")
    assert "results of 1" in run("diff").err


def test_a_file_saved_among_old_results_does_not_make_them_new(checkout):
    add_results(checkout, "results_truth/1.0/2.lab1", later=-1)
    (add_results(checkout, later=-2) / "rpmlint.log").touch()
    assert "2.lab1" in notes(run("show"))["checkout"]


def test_a_broken_spec_does_not_hide_the_results(checkout):
    (checkout / "truth.spec").unlink()
    (checkout / "other.spec").write_text("")
    add_results(checkout)
    assert run("show").json["outcome"] == "success"


def test_another_version_is_an_edit_whatever_the_times(checkout):
    add_results(checkout)
    (checkout / "truth.spec").write_text(TRUTH.replace("Version: 1.0", "Version: 2.0"))
    assert "was edited since" in notes(run("audit"))["spec-edited"]


def test_the_srpm_tells_whether_the_spec_was_edited(checkout, bindings):
    need("rpmbuild")
    preamble = "## START: Set by rpmautospec\n%define autorelease 1\n## END: Set by rpmautospec\n\n"
    built = preamble + AUTO.replace("%autochangelog", "* Mon Jan 08 2024 A <a@localhost>\n- One")
    make_srpm(add_results(checkout, later=-5), built, checkout / TARBALL)
    (checkout / "truth.spec").write_text(AUTO)
    assert "spec-edited" not in notes(run("audit", "."))
    (checkout / "truth.spec").write_text(AUTO.replace("BuildRequires: bc\n", "BuildRequires: bison\n"))
    ran = run("audit", ".")
    assert "was edited since" in notes(ran)["spec-edited"]
    assert ("bison", "unknown", None) in verdicts(ran)


def test_without_an_srpm_the_times_tell_and_a_proof_drops_the_buildroot(checkout):
    add_results(checkout)
    assert "partial-buildroot" not in notes(run("prove", "--budget", 0))
    os.utime("truth.spec", (time.time() + 600,) * 2)
    ran = run("prove", "--budget", 0)
    assert {"spec-edited", "new-buildroot", "partial-buildroot"} <= notes(ran).keys()
    assert ran.json["chroot"] == "lab-1-x86_64"


def test_a_proof_leaves_out_the_results_of_another_branchs_spec(checkout):
    add_results(checkout, chroot="fedora-42-x86_64")
    assert run("prove", "--budget", 0).json["chroot"] == "fedora-42-x86_64"
    os.utime("truth.spec", (time.time() + 600,) * 2)
    assert run("prove", "--budget", 0).json["chroot"] == f"fedora-rawhide-{HOST}"


def test_one_of_several_specs_is_not_guessed(checkout, tmp_path):
    shutil.copy("truth.spec", "other.spec")
    assert run("audit", ".").json["spec"] == "truth.spec"
    renamed = checkout.rename(tmp_path / "renamed")
    assert "Name one with --spec" in run("audit", renamed).err
    add_results(renamed)
    assert run("audit", renamed).json["spec"] == "truth.spec"


def test_diff_compares_the_last_two_results(checkout):
    assert "results of none" in run("diff").err
    add_results(checkout, "results_truth/1.0/1.lab1", "dnf4-missing-br", later=1)
    assert "results of 1" in run("diff").err
    add_results(checkout, "results_truth/1.0/2.lab1", later=2)
    add_results(checkout, "results_truth/1.0/3.lab1", "without-m4", later=3)
    ran = run("diff")
    assert (ran.json["old"]["outcome"], ran.json["new"]["outcome"]) == ("success", "failure")
    assert "2.lab1 as the old, and results_truth/1.0/3.lab1 as the new" in notes(ran)["checkout"]


def test_diff_compares_the_last_two_runs_of_the_only_results(checkout):
    for log in add_results(checkout).glob("*.log"):
        earlier = "" if log.name == "installed_pkgs.log" else log.read_text()
        log.write_text(earlier + (DATA / "lab/without-m4" / log.name).read_text())
    ran = run("diff")
    assert "(run 1 of 2) as the old" in notes(ran)["checkout"]
    assert (ran.json["old"]["outcome"], ran.json["new"]["outcome"]) == ("success", "failure")


@pytest.mark.parametrize(("branch", "chroot"), [row[2] for row in BRANCHES])
def test_each_branch_has_a_known_chroot(branch, chroot):
    assert chroot_of_branch(branch, "x86_64") == f"{chroot}-x86_64"
    assert find_chroot(f"{chroot}-x86_64")


def test_the_chroot_follows_the_branch(checkout, tmp_path):
    assert api.audit(".").chroot == f"fedora-rawhide-{HOST}"
    git(checkout, "branch", "epel9")
    git(checkout, "switch", "--create", "f42", "--track", "epel9")
    assert api.audit(".").chroot == f"epel-9-{HOST}"
    git(checkout, "worktree", "add", "-b", "f43", tmp_path / "worktree")
    assert api.audit(tmp_path / "worktree").chroot == f"fedora-43-{HOST}"
    assert api.audit(".", api.Settings(chroot="fedora-41-aarch64")).chroot == "fedora-41-aarch64"


def test_a_chroot_is_not_guessed(checkout):
    def reason():
        ran = run("audit", ".")
        assert ran.json["chroot"] is None
        return notes(ran)["checkout"]

    git(checkout, "switch", "--create", "f43-fix")
    assert "f43-fix names no known release" in reason()
    git(checkout, "switch", "--detach")
    assert "detached" in reason()
    git(checkout, "switch", "--create", "main")
    (checkout / "sources").unlink()
    commit(checkout)
    assert "main names no known release" in reason()
    (checkout / ".git/HEAD").write_text("damaged")
    assert "cannot be read" in reason()


def test_an_srpm_serves_as_the_spec(tmp_path, bindings):
    need("rpmbuild")
    srpm, log = truth_srpm(tmp_path), DATA / "lab/dnf4-rebuild/build.log"
    assert verdicts(run("audit", log, "--spec", srpm)) == verdicts(run("audit", log, "--srpm", srpm))
    assert (
        run("reproduce", log, "--spec", srpm, "--out", tmp_path / "kit").json["sources"].startswith(srpm.name)
    )
    assert "no spec file to edit" in run("prove", log, "--spec", srpm, "--write").err


def test_a_repo_needs_no_id(checkout, tmp_path):
    folders = [tmp_path / "a/repo", tmp_path / "b=c/repo"]
    for folder in folders:
        folder.mkdir(parents=True)
    given = ["--repo", "../a/repo", "--repo", folders[1], "--add-repo", "http://127.0.0.1/x/?a=b"]
    repos = run("reproduce", "--out", tmp_path / "kit", *given).json["repos"]
    assert {repo["id"]: repo["baseurl"] for repo in repos} == {
        "given-repo": folders[0].as_uri(),
        "given-repo-2": folders[1].as_uri(),
        "given-x": "http://127.0.0.1/x/?a=b",
    }
    assert "is no folder" in run("audit", ".", "--repo", "absent").err


def add_local_log(checkout, release, lab, later):
    log = checkout / f".build-1.0-{release}.log"
    shutil.copyfile(DATA / "lab" / lab / "build.log", log)
    os.utime(log, (time.time() + 60 * later,) * 2)


def test_the_newest_logs_of_fedpkg_local_are_taken(checkout):
    add_local_log(checkout, 9, "dnf4-missing-br", later=1)
    add_local_log(checkout, 3, "dnf4-rebuild", later=2)
    add_local_log(checkout, 2, "without-m4", later=3)
    ran = run("show")
    assert ".build-1.0-2.log is the newest" in notes(ran)["log-left-out"]
    assert "m4 not found" in ran.json["failure"]["summary"]
    ran = run("diff")
    assert ".build-1.0-3.log as the old, and .build-1.0-2.log as the new" in notes(ran)["checkout"]
    assert (ran.json["old"]["outcome"], ran.json["new"]["outcome"]) == ("success", "failure")


@pytest.mark.parametrize(("later", "is_told"), [(1, False), (3, True)])
def test_mocks_results_come_first_and_a_newer_local_build_is_named(checkout, later, is_told):
    add_results(checkout, later=2)
    add_local_log(checkout, 1, "without-m4", later)
    ran = run("show")
    assert (ran.json["outcome"], "log-left-out" in notes(ran)) == ("success", is_told)


@pytest.mark.parametrize("command", ["show", "audit", "diff"])
def test_no_report_replaces_a_file_of_the_package(checkout, command):
    spec = TRUTH.replace("Source0:", "Patch0: %{name}-fix.patch\nSource0:")
    commit(checkout, **{"truth.spec": spec, "truth-fix.patch": "mine", "report.txt": "old"})
    for release in (1, 2, 3):
        add_results(checkout, f"results_truth/1.0/{release}", later=release)
    for name in ("truth.spec", "sources", TARBALL, "truth-fix.patch", "results_truth/1.0/1/build.log"):
        before = (checkout / name).read_bytes()
        ran = buildaudit(command, "-o", name)
        assert (ran.status, "would be overwritten" in ran.err) == (2, True), name
        assert (checkout / name).read_bytes() == before
    assert buildaudit(command, "-o", "report.txt").status == 0
    assert "truth" in (checkout / "report.txt").read_text()
