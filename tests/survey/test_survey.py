import csv
import functools
import gzip
import io
import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from distributed import LocalCluster

from buildaudit import api
from buildaudit.errors import BuildauditError
from buildaudit.model.package import Nevra
from buildaudit.model.record import to_json
from buildaudit.model.settings import Settings
from buildaudit.render.formats import render
from buildaudit.render.rows import to_csv, to_json_lines
from buildaudit.render.views.survey import survey_report
from buildaudit.survey import cluster
from buildaudit.survey.discover import find_builds
from buildaudit.survey.pool import local_pool, run_all
from buildaudit.survey.query import parse_query
from buildaudit.survey.result import Candidate, Row
from buildaudit.survey.row import read_build
from buildaudit.survey.run import summarise, survey_builds
from tests.support.cli import ROOT, buildaudit
from tests.support.copr import CHROOT, FakeCopr
from tests.support.failures import failed_script
from tests.support.workers import shout_or_die

LAB = ROOT / "tests/data/lab"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    for lab in ("dnf4-missing-br", "dnf5-missing-br", "dnf5-unbreq", "without-m4"):
        shutil.copytree(LAB / lab, folder / "chroot" / lab)
    (folder / "cut.log.gz").write_bytes(gzip.compress(b"Mock Version: 6.1\n" * 999)[:40])
    return folder


@pytest.fixture(scope="module")
def survey(results):
    return api.survey(results, had=["m4 >= 1.4"], jobs=2)


def test_failures_are_grouped_across_package_managers(survey):
    assert survey.outcomes == {"success": 1, "failure": 3, "incomplete": 0, "unreadable": 1}
    assert [(cause.kind, len(cause.sources)) for cause in survey.causes] == [
        ("dependency", 2),
        ("configure", 1),
    ]


def test_a_bad_log_costs_its_own_row(survey):
    (bad,) = (row for row in survey.builds if row.error)
    assert bad.source.endswith("cut.log.gz")
    assert "truncated" in bad.error


def test_builds_that_had_a_package(survey):
    assert [row.had for row in survey.builds if row.had] == [("m4-1.4.19-1.lab1.x86_64",)]


def test_candidates_are_ranked_by_cost(survey):
    sizes = [total.installed_size for total in survey.no_evidence]
    assert "libyaml-devel" in [total.name for total in survey.no_evidence]
    assert sizes == sorted(sizes, reverse=True)


def test_download_and_installed_sizes_are_never_added():
    def row(source, **size):
        return Row(
            source=source, no_evidence=(Candidate(name="a", lower_bound=False, estimate=False, **size),)
        )

    rows = [row("1", download_size=1), row("2", download_size=2), row("3", installed_size=40)]
    (total,) = summarise(rows).no_evidence
    assert (total.download_size, total.installed_size, total.sources) == (3, 40, ("1", "2", "3"))


def test_the_report_leads_with_the_answer(survey):
    text = render(survey_report(survey), "text", sections=[], everything=False, on_terminal=False)
    assert text.startswith("Survey of 5 builds\n1 succeeded, 3 failed, 1 unreadable.")
    assert "Nothing provides cuda-nvcc-12-9" in text


def test_exports_have_a_row_for_each_build(survey):
    sources = [row.source for row in survey.builds]
    assert [json.loads(line)["source"] for line in to_json_lines(survey).splitlines()] == sources
    assert [row["source"] for row in csv.DictReader(io.StringIO(to_csv(survey).decode()))] == sources


@pytest.mark.parametrize("text", ["=1+1", "+ make", "-x", "@SUM(A1)", "\t=1", "\r=1", " =1"])
def test_a_cell_is_never_a_formula(text):
    (row,) = csv.DictReader(io.StringIO(to_csv(summarise([Row(source=text, error="a,\n\x1b[2J")])).decode()))
    assert row["source"][0] in "'\\"
    assert row["error"] == "a,\n\\x1b[2J"


def test_a_row_does_not_grow_with_the_log(tmp_path):
    def size(tests):
        log = tmp_path / "build.log"
        log.write_text(failed_script("%check", "".join(f"FAIL: t{n:05}.sh\n" for n in range(tests))))
        return len(to_json(read_build(str(log), Settings(), [])))

    assert size(20_000) < size(2000) + 50


@pytest.mark.parametrize(
    ("text", "matches"),
    [
        ("gcc", True),
        ("gcc-c++", False),
        ("g*", True),
        ("gcc-15.1.1", True),
        ("gcc-15.1.1-2.fc42.x86_64", True),
        ("gcc-1:15.1.1-2.fc42", True),
        ("gcc-15.1", False),
        ("gcc = 15.1.1", True),
        ("gcc>=9", True),
        ("gcc > 15.1.1", False),
        ("gcc < 15.1.1-10", True),
        ("gcc < 2:1", True),
    ],
)
def test_queries(text, matches):
    assert parse_query(text).matches(Nevra("gcc", 1, "15.1.1", "2.fc42", "x86_64")) is matches


def test_each_build_is_found_once(tmp_path):
    files = (
        "a/build.log a/prev_build_backup/build.log a/extra/other.log b.log b.log.gz notes.txt results.json"
    )
    for name in files.split():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("{}")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "snapshot.json").write_text(buildaudit("show", LAB / "without-m4", "--format", "json").out)
    found = find_builds([str(tmp_path), str(tmp_path / "a")], None)
    assert [os.path.relpath(path, tmp_path) for path in found] == ["b.log.gz", "snapshot.json", "a"]


def test_a_link_that_leads_nowhere_costs_at_most_its_own_row(tmp_path):
    shutil.copytree(LAB / "without-m4", tmp_path / "good")
    (tmp_path / "empty").mkdir()
    (tmp_path / "loop.log").symlink_to("loop.log")
    (tmp_path / "pruned.log").symlink_to("gone")
    # `stat` fails on this as on a link into a locked folder, which root could enter.
    (tmp_path / "odd").symlink_to("x" * 300)
    os.mkfifo(tmp_path / "pipe.log")
    rows = survey_builds([str(tmp_path)], Settings(), jobs=1).builds
    assert [(Path(row.source).name, row.outcome) for row in rows] == [
        ("loop.log", None),
        ("pruned.log", None),
        ("good", "failure"),
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["absent"], "does not exist"),
        (["."], "no build is in"),
        ([".", "--had", "gcc >"], "does not name a package"),
        ([".", "--chroot", "epel-9-x86_64"], "narrows a COPR project"),
        ([os.devnull], "is no file or folder"),
        ([".", "-j", "0"], "whole number"),
    ],
)
def test_refusals(words, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ran = buildaudit("survey", *words)
    assert ran.status == 2
    assert message in ran.err


def test_a_copr_project(monkeypatch):
    with FakeCopr().running() as copr:
        monkeypatch.setenv("BUILDAUDIT_COPR_URL", copr.url)
        copr.add(1, {CHROOT: "without-m4"}, package="one")
        copr.add(2, package="one")
        copr.add(3, {CHROOT: "without-m4"}, package="two")
        ran = buildaudit("survey", "copr:packager/tools", "-j", "1", "--format", "jsonl")
    assert [json.loads(line)["outcome"] for line in ran.out.splitlines()] == ["success", "failure"]


def test_a_worker_that_dies_costs_one_item():
    results = run_all(functools.partial(local_pool, 2), shout_or_die, ["a", "die", "b", "c"])
    assert sorted(results) == [("a", "A"), ("b", "B"), ("c", "C"), ("die", None)]


def test_workers_end_when_their_parent_is_killed():
    script = """
import os
from buildaudit.survey.pool import local_pool
with local_pool(1) as (executor, _):
    print(executor.submit(abs, -7).result(), flush=True)
    os.kill(os.getpid(), 9)
"""
    # The output is closed only once the worker, which shares it, has gone too.
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60).stdout == b"7\n"


@pytest.fixture(scope="module")
def scheduler():
    with LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"allowed_failures": 0, "dashboard": False},
        silence_logs=50,
    ) as local:
        yield local.scheduler_address


def test_a_dask_cluster_gives_the_same_result_and_survives_a_death(scheduler, results, survey):
    ran = buildaudit("survey", results, "--had", "m4 >= 1.4", "--scheduler", scheduler, "--format", "json")
    assert ran.out == to_json(survey).decode()
    done = run_all(functools.partial(cluster.dask_pool, scheduler), shout_or_die, ["die", "a"])
    assert sorted(done) == [("a", "A"), ("die", None)]


def test_no_scheduler(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(BuildauditError, match="no Dask scheduler"), cluster.dask_pool(address):
            pass
