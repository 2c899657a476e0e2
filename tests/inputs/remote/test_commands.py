"""Each command, end to end, on a build of each service."""

import concurrent.futures
import contextlib
import json
import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from buildaudit import http
from buildaudit.errors import BuildauditError
from buildaudit.inputs.load import load_source
from buildaudit.inputs.remote.copr_api import CoprApi
from tests.support.cli import buildaudit
from tests.support.copr import BAD, CHROOT, GOOD, LAB
from tests.support.server import Response, serve_folder
from tests.support.services import truth_srpm


@pytest.fixture(params=["copr", "koji"])
def good_and_bad(request):
    service = request.getfixturevalue(request.param)
    if request.param == "copr":
        service.add(100).chroots[CHROOT].files["truth-1.0-1.src.rpm"] = truth_srpm()
        service.add(110, {CHROOT: BAD})
    else:
        service.add(100, {"x86_64": GOOD}, srpm=truth_srpm())
        service.add(110, {"x86_64": BAD}, release="2")
    return f"{request.param}:100", f"{request.param}:110"


def result(*words):
    ran = buildaudit(*words, "--format", "json")
    assert ran.status == 0, ran.err
    return ran.json


def verdicts(source):
    return {one["requirement"]: one["verdict"] for one in result("audit", source)["requirements"]}


@pytest.mark.usefixtures("bindings")
def test_audit_finds_the_spec_and_the_sources_by_itself(good_and_bad):
    assert verdicts(good_and_bad[0]).keys() == verdicts(LAB / GOOD).keys()
    lines = {each["name"]: each for each in result("audit", good_and_bad[0])["requirements"]}
    assert (lines["libyaml-devel"]["verdict"], lines["libyaml-devel"]["basis"]) == ("no-evidence", "sources")


def test_diff_finds_the_last_good_build(good_and_bad):
    good, bad = good_and_bad
    found = result("diff", bad, "--last-good")
    assert found["packages"] == result("diff", good, bad)["packages"]
    assert "gcc" in [suspect["name"] for suspect in found["suspects"]]


def test_reproduce_writes_a_kit(good_and_bad, tmp_path):
    files = result("reproduce", good_and_bad[0], "--out", tmp_path)["files"]
    assert "reproduce.sh" in json.dumps(files)
    assert any(b"gcc-12.2.0-1.lab1" in path.read_bytes() for path in tmp_path.iterdir() if path.is_file())


@pytest.mark.usefixtures("bindings")
def test_a_fetched_folder_serves_every_command_offline(good_and_bad, tmp_path, monkeypatch):
    for name, reference in zip(("good", "bad"), good_and_bad, strict=True):
        result("fetch", reference, "--out", tmp_path / name)
    monkeypatch.setattr(http.client, "_send", lambda url, *_: pytest.fail(f"asked for {url}"))
    assert verdicts(tmp_path / "good") == verdicts(LAB / GOOD)
    assert result("diff", tmp_path / "good", tmp_path / "bad")["suspects"]
    assert result("reproduce", tmp_path / "good", "--out", tmp_path / "kit")["files"]
    assert list((tmp_path / "kit").rglob("*.src.rpm"))


def test_readers_at_the_same_time_share_one_download(copr):
    copr.add(42)
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        folders = set(pool.map(lambda _: load_source("copr:42").folder, range(4)))
    assert len(folders) == sum(seen.path.endswith("/root.log.gz") for seen in copr.seen) == 1


def test_what_is_not_cached_is_removed_at_exit(tmp_path):
    with serve_folder(LAB) as url:
        command = [sys.executable, "-m", "buildaudit", "show", f"{url}/{GOOD}/build.log", "--format", "json"]
        subprocess.run(command, env=os.environ | {"TMPDIR": str(tmp_path)}, check=True, capture_output=True)
    assert list(tmp_path.iterdir()) == []


KEYS = st.sampled_from(["id", "state", "ownername", "projectname", "items", "name", "result_url", "error"])
VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(value=VALUES, status=st.sampled_from([200, 404]))
def test_any_reply_is_read_or_refused(copr, value, status):
    copr.instead = Response(json.dumps(value).encode(), status)
    with contextlib.suppress(BuildauditError):
        assert all(isinstance(one.name, str) for one in CoprApi(copr.url).results(1))


def test_survey_takes_a_project_and_single_builds(copr, koji):
    copr.add(1, {CHROOT: BAD})
    copr.add(2)
    copr.add(3, {CHROOT: BAD}, package="broken")
    koji.add(100, {"x86_64": BAD})
    builds = result("survey", "copr:packager/tools", "koji:100")["builds"]
    assert sorted(build["outcome"] for build in builds) == ["failure", "failure", "success"]
