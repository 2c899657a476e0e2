"""Saved trials, access times, and what `prove` and `bisect` say before any build."""

import os
import shutil

import pytest

from buildaudit.errors import BuildauditError
from buildaudit.model.build import Build
from buildaudit.prove.candidates import may_run_idly
from buildaudit.prove.logs import Log, changed_tests
from buildaudit.prove.patch import Patch
from buildaudit.rebuild.access import Watcher
from buildaudit.rebuild.engines.copr.projects import Project, Ticket, read_kept
from buildaudit.rebuild.trials import load_trial
from tests.support.cli import buildaudit
from tests.support.distro import DATA

LAB = DATA / "lab"


def test_a_trial_of_the_first_format_opens(tmp_path):
    shutil.copy(DATA / "formats/trial-1.json", tmp_path / "trial.json")
    trial = load_trial(tmp_path)
    assert (trial.passed, trial.saved.read_in_check) == (True, ("/usr/bin/bash",))


def test_a_newer_trial_is_refused_and_a_damaged_one_is_built_again(tmp_path):
    (tmp_path / "trial.json").write_text('{"version": 2, "status": []}')
    with pytest.raises(BuildauditError, match="newer buildaudit"):
        load_trial(tmp_path)
    (tmp_path / "trial.json").write_text('{"version": 1, "tit')
    assert load_trial(tmp_path) is None


def test_watching_leaves_alone_what_a_link_points_to(tmp_path):
    root, outside = tmp_path / "root", tmp_path / "outside"
    root.mkdir()
    outside.mkdir()
    for path in (outside / "file", root / "own"):
        path.touch()
        os.utime(path, (1000, 2000))
    (root / "tmp").symlink_to(outside)
    (root / "link").symlink_to(outside / "file")
    Watcher(root).on_section("%check")
    assert [(path.name, path.stat().st_atime) for path in outside.iterdir()] == [("file", 1000)]
    assert ((root / "own").stat().st_atime, (root / "own").stat().st_mtime) == (0, 2000)


def test_a_spec_that_was_edited_meanwhile_is_not_overwritten(tmp_path):
    (spec := tmp_path / "a.spec").write_bytes(b"edited")
    with pytest.raises(BuildauditError, match="was edited while"):
        Patch(b"diff", b"before", b"after", spec).apply()
    assert spec.read_bytes() == b"edited"


@pytest.mark.parametrize(
    ("files", "evidence", "spec", "is_idle"),
    [
        (["/usr/bin/bc"], ["bc --version | head -1"], "", True),
        (["/usr/bin/bc"], ["+ bc"], "if command -v bc; then bc; fi", True),
        (["/usr/bin/bc"], ["+ bc"], "bc <sums\nbc-like || :", False),
        (["/usr/bin/bison", "/usr/share/bison/yacc.c"], ["bison --version"], "", False),
    ],
)
def test_a_program_that_the_build_may_do_without_gets_a_trial(files, evidence, spec, is_idle):
    assert may_run_idly(files, evidence, spec) == is_idle


def test_no_budget_gives_the_forecast():
    ran = buildaudit("prove", LAB / "dnf4-rebuild", "--budget", 0)
    assert (ran.status, "Nothing was built. Expect about" in ran.out) == (0, True)
    ran = buildaudit("bisect", LAB / "dnf4-rebuild", LAB / "without-m4", "--budget", 0, "--format", "json")
    assert (ran.status, ran.json["updates"], ran.json["builds"]) == (0, 1, 0)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["prove", LAB / "dnf4-rebuild"], "the sources of truth are not at hand"),
        (["prove", LAB / "dnf4-rebuild/build.log", "--write"], "--write has no spec file"),
        (["bisect", LAB / "without-m4", LAB / "dnf4-rebuild"], "Give the good build first"),
        (["bisect", LAB / "dnf4-rebuild", LAB / "dnf5-unbreq"], "BAD is a build that passed"),
        (["bisect", LAB / "dnf4-rebuild", LAB / "dnf4-missing-br"], "failed before it had a buildroot"),
        (["bisect", LAB / "dnf4-aarch64", LAB / "without-m4"], "GOOD is for aarch64 and BAD for x86_64"),
        (["bisect", LAB / "dnf4-rebuild/build.log", LAB / "without-m4"], "GOOD lists no packages"),
    ],
)
def test_what_cannot_be_done_is_said_at_once(words, message):
    ran = buildaudit(*words)
    assert ran.status == 2
    assert message in ran.err


def test_the_first_formats_of_what_is_noted_about_copr_open(tmp_path):
    project = read_kept(DATA / "formats/copr-project-1.json", Project)
    assert (project.frontend, str(project)) == ("https://copr.example", "packager/buildaudit-demo-0f1e2d3c")
    assert read_kept(DATA / "formats/copr-ticket-1.json", Ticket).mark == "0123456789ab"
    for text, said in (('{"version": 2}', "newer buildaudit"), ('{"version": 1, "ma', "is damaged")):
        (tmp_path / "copr.json").write_text(text)
        with pytest.raises(BuildauditError, match=said):
            read_kept(tmp_path / "copr.json", Ticket)


def test_a_line_that_slips_past_the_end_of_check_is_no_change():
    def log(*lines):
        text = "\n".join(["Building target platforms: x86_64", "Executing(%check): /bin/sh -e x", *lines])
        return Log(text, Build())

    baseline = log("+ ./run-tests", "all fine", "+ exit 0", "Processing files: demo-1-1.x86_64")
    slipped = log("+ ./run-tests", "Processing files: demo-1-1.x86_64", "all fine", "+ exit 0")
    assert changed_tests([baseline], slipped) == changed_tests([slipped], baseline) == []
    [lost] = changed_tests([baseline], log("+ ./run-tests", "Processing files: demo-1-1.x86_64", "+ exit 0"))
    assert lost.change == "no longer prints `all fine`"
