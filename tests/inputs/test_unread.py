"""A file beside the logs that cannot be read costs only what it would have added."""

import gzip
import json
import os
import random
import re
import subprocess

import pytest

from tests.support.cli import buildaudit
from tests.support.distro import DATA
from tests.support.distro.fixtures import lab_result, make_srpm
from tests.support.kits import COMMAND
from tests.support.needs import need

SRPM = "truth-1.0-1.lab1.src.rpm"
CUT_ARCHIVE = gzip.compress(b"Mock Version: 6.7\n" * 99)[:30]


@pytest.fixture
def results(tmp_path, bindings):
    need("rpmbuild")
    return lab_result("dnf4-rebuild", tmp_path)


def audit(*words):
    ran = buildaudit("audit", *words, "--format", "json")
    assert ran.status == 0, ran.err
    return ran.json


def assert_only_a_note_differs(noted, clean, name):
    (note,) = [note for note in noted["notes"] if note not in clean["notes"]]
    assert (note["code"].endswith("-unread"), name in note["message"]) == (True, True), note
    assert noted | {"notes": None} == clean | {"notes": None}


@pytest.mark.parametrize(
    ("name", "data"),
    [
        (SRPM, b""),
        (SRPM, b"half a download"),
        ("truth.spec", b"\0\1\2"),
        ("truth.spec", b"#" * (5 << 20)),
        ("build.log.gz", CUT_ARCHIVE),
        ("build.log", b"<!DOCTYPE html>Sign in"),
        ("root.log", CUT_ARCHIVE),
        ("mock_config.log", b"\xff\xfec\0"),
        ("core.log", b"\x7fELF"),
        ("buildaudit-origin.json", b"{"),
    ],
    ids=lambda value: value if isinstance(value, str) else len(value),
)
def test_a_damaged_file(results, name, data):
    (results / name).unlink(missing_ok=True)
    clean = audit(results)
    (results / name).write_bytes(data)
    assert_only_a_note_differs(audit(results), clean, name)


@pytest.mark.parametrize("name", [SRPM, "truth.spec", "root.log"])
def test_a_file_that_may_not_be_read(results, name):
    need("setpriv")
    (results / name).chmod(0)
    as_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    noted = json.loads(subprocess.check_output([*as_user, *COMMAND, "audit", results, "--format", "json"]))
    (results / name).unlink()
    assert_only_a_note_differs(noted, audit(results), name)


@pytest.mark.parametrize("name", ["truth.spec", "build.log"])
def test_a_link_that_leads_nowhere(results, name):
    (results / name).unlink()
    clean = audit(results)
    (results / name).symlink_to("gone")
    assert_only_a_note_differs(audit(results), clean, name)
    assert name in buildaudit("diff", results, results).out


def test_nothing_is_concluded_from_settings_that_were_lost(results, tmp_path):
    spec, config = results / "truth.spec", results / "mock_config.log"
    switched = "%bcond_with m4\n%if %{with m4}\nBuildRequires: m4\n%else\nBuildRequires: other\n%endif"
    spec.write_text(re.sub(r"BuildRequires: +m4", switched, spec.read_text()))
    config.write_text("config_opts['macros']['%_with_m4'] = '1'\n")
    buildaudit("show", results, "-o", tmp_path / "whole.json")
    gate = ("audit", results, "--fail-on", "undeclared,not-installed")
    config.write_bytes(CUT_ARCHIVE)
    assert buildaudit(*gate).status == 0
    assert buildaudit("diff", tmp_path / "whole.json", results, "--exit-code").status == 0
    config.unlink()
    assert buildaudit(*gate).status == 1


def test_an_srpm_that_is_cut_after_its_spec_is_not_put_in_a_kit(results, tmp_path):
    (tmp_path / "z.tar").write_bytes(random.Random(1).randbytes(500_000))
    spec = "Source9: z.tar\n" + (results / "truth.spec").read_text()
    srpm = make_srpm(results, spec, DATA / "truth/truth-1.0", tmp_path / "z.tar")
    srpm.write_bytes(srpm.read_bytes()[:250_000])
    ran = buildaudit("reproduce", results, "--out", tmp_path / "kit", "--format", "json")
    assert (ran.json["sources"], f"{SRPM} is no RPM, or is damaged" in str(ran.json["notes"])) == (None, True)


def test_a_damaged_srpm_is_noted_once_where_it_was_the_only_spec(results):
    (results / "truth.spec").unlink()
    (results / SRPM).unlink()
    clean = audit(results)
    (results / SRPM).write_bytes(b"half a download")
    assert_only_a_note_differs(audit(results), clean, SRPM)


@pytest.mark.parametrize("command", ["why {} gcc", "reproduce {} --out {}/kit", "prove {} --budget 0"])
def test_the_other_commands_go_on_too(results, command):
    (results / SRPM).write_bytes((results / SRPM).read_bytes()[:-300])
    ran = buildaudit(*(word.format(results) for word in command.split()), "--format", "json")
    assert ran.status == 0, ran.err
    assert [SRPM in note["message"] for note in ran.json["notes"] if note["code"] == "file-unread"] == [True]


@pytest.mark.parametrize("command", ["audit", "reproduce --out {}/kit"])
@pytest.mark.parametrize(
    "named", ["{} --srpm {}/bad.src.rpm --spec {}/truth.spec", "{}/bad.src.rpm --spec {}/truth.spec"]
)
def test_an_srpm_that_the_user_named_is_an_error(results, command, named):
    (results / "bad.src.rpm").write_bytes(b"half a download")
    ran = buildaudit(*(word.format(results) for word in f"{command} {named}".split()))
    assert (ran.status, "bad.src.rpm is no RPM" in ran.err) == (2, True), ran.err


def test_so_is_a_spec_or_a_log(results):
    (results / "truth.spec").write_bytes(b"\0\1\2")
    (results / "build.log.gz").write_bytes(CUT_ARCHIVE)
    assert buildaudit("audit", results, "--spec", results / "truth.spec").status == 2
    assert buildaudit("audit", results / "build.log.gz").status == 2


def test_a_folder_with_no_log_left_is_an_error(tmp_path):
    (tmp_path / "build.log.gz").write_bytes(CUT_ARCHIVE)
    ran = buildaudit("audit", tmp_path)
    assert (ran.status, "build.log.gz is a truncated archive" in ran.err) == (2, True)
