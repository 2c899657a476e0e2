"""Fixtures that run a service on loopback and make it the default one."""

import functools
import subprocess
import tempfile
from pathlib import Path

import pytest

from buildaudit.http import client
from tests.support.cli import ROOT, buildaudit
from tests.support.copr import FakeCopr
from tests.support.koji import FakeKoji
from tests.support.needs import need


@pytest.fixture
def copr(monkeypatch):
    monkeypatch.setattr(client.Retry, "sleep", lambda *_: None)
    with FakeCopr().running() as service:
        monkeypatch.setenv("BUILDAUDIT_COPR_URL", service.url)
        yield service


@pytest.fixture
def koji(monkeypatch):
    with FakeKoji().running() as service:
        monkeypatch.setenv("BUILDAUDIT_FEDORA_KOJI_URL", service.url)
        yield service


@functools.cache
def truth_srpm():
    need("rpmbuild", "tar")
    truth = ROOT / "tests/data/truth"
    with tempfile.TemporaryDirectory() as top:
        subprocess.run(["tar", "-czf", f"{top}/truth-1.0.tar.gz", "-C", truth, "truth-1.0"], check=True)
        folders = [f"--define={name} {top}" for name in ("_topdir", "_sourcedir", "_srcrpmdir")]
        command = ["rpmbuild", "-bs", "--define=dist %{nil}", *folders, truth / "truth.spec"]
        subprocess.run(command, check=True, capture_output=True)
        return Path(top, "truth-1.0-1.src.rpm").read_bytes()


def show(*words):
    ran = buildaudit("show", *words, "--format", "json")
    assert ran.status == 0, ran.err
    return ran.json


def refusal(*words):
    ran = buildaudit(*words)
    assert (ran.status, ran.out) == (2, "")
    assert "hint:" in ran.err
    return ran.err


def note_codes(build):
    return [note["code"] for note in build["notes"]]


def versions(build):
    return sorted((one["name"], one["version"], one["release"], one["arch"]) for one in build["packages"])
