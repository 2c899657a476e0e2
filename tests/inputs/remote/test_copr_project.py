"""Which builds a COPR project stands for."""

import pytest

from buildaudit.inputs import remote
from buildaudit.inputs.remote import copr_api
from tests.support.cli import buildaudit
from tests.support.copr import BAD, CHROOT, GOOD, Chroot
from tests.support.server import Response
from tests.support.services import refusal

NEXT = "centos-stream+epel-next-8-x86_64"
PROJECT = "copr:packager/tools"


def test_a_project_is_no_build(copr):
    assert "survey" in refusal("show", f"{copr.url}/coprs/packager/tools/builds/")


def test_a_project_stands_for_the_latest_finished_build_of_each_package(copr, monkeypatch):
    monkeypatch.setattr(copr_api, "PAGE", 2)
    copr.add(1, {CHROOT: GOOD, NEXT: GOOD})
    copr.add(2, {}).source.state = "failed"
    copr.add(3, {CHROOT: BAD})
    copr.add(4, package="other")
    copr.add(5, dirname="tools:pr:1")
    copr.add(6).chroots[CHROOT].state = "running"
    copr.add(7, {}, package="broken").source.state = "failed"
    assert remote.copr_project_builds(PROJECT) == [
        "copr:7/srpm-builds",
        f"copr:4/{CHROOT}",
        f"copr:1/{NEXT}",
        f"copr:3/{CHROOT}",
    ]
    assert remote.copr_project_builds(f"{copr.url}/coprs/packager/tools/", NEXT) == [f"copr:1/{NEXT}"]
    assert remote.copr_project_builds(f"{PROJECT}:pr:1") == [f"copr:5/{CHROOT}"]


@pytest.mark.parametrize("canceled", [False, True])
@pytest.mark.parametrize("other", ["pending", "starting", "running", "canceled"])
def test_a_chroot_that_failed_counts_whatever_the_others_do(copr, other, canceled):
    copr.add(1, {CHROOT: GOOD, NEXT: GOOD})
    job = copr.add(2, {CHROOT: BAD})
    job.chroots[NEXT], job.canceled = Chroot(other, None), canceled
    assert remote.copr_project_builds(PROJECT) == [f"copr:1/{NEXT}", f"copr:2/{CHROOT}"]


def test_behind_a_pending_chroot_each_earlier_build_is_judged_by_that_chroot(copr):
    copr.add(1, {CHROOT: GOOD, NEXT: GOOD})
    copr.add(2, {CHROOT: BAD}).chroots[NEXT] = Chroot("pending", None)
    copr.add(3, {}).chroots |= {name: Chroot("pending", None) for name in (CHROOT, NEXT)}
    assert remote.copr_project_builds(PROJECT) == [f"copr:1/{NEXT}", f"copr:2/{CHROOT}"]


def test_a_disabled_chroot_is_left_out(copr):
    copr.add(1, {CHROOT: GOOD, NEXT: BAD})
    copr.disabled_chroots = {NEXT}
    assert remote.copr_project_builds(PROJECT) == [f"copr:1/{CHROOT}"]
    assert f"It has builds in {CHROOT}." in refusal("survey", f"{PROJECT}/{NEXT}")


def test_a_skipped_chroot_is_no_error_and_hides_its_earlier_builds(copr):
    copr.add(1, {CHROOT: GOOD, NEXT: BAD})
    copr.add(2).chroots[NEXT] = Chroot("skipped", None)
    outcomes = buildaudit("survey", PROJECT, "-j", "1", "--format", "json").json["outcomes"]
    assert outcomes == {"success": 1, "failure": 0, "incomplete": 0, "unreadable": 0}


def test_a_project_at_rest_costs_two_requests(copr):
    for build_id in range(1, 6):
        copr.add(build_id, package=f"p{build_id % 3}")
    assert (len(remote.copr_project_builds(PROJECT)), len(copr.seen)) == (3, 2)


def test_a_folder_that_the_project_lacks(copr):
    copr.add(1)
    assert "Dirname 'tools:pr:9' doesn't exist" in refusal("survey", f"{PROJECT}:pr:9")


@pytest.mark.parametrize(
    "body", [b'{"output": "ok", "packages": [\n{"name": "a"', b'{"packages": [{"name": "a", "chroots": []}]}']
)
def test_a_monitor_that_breaks_off_or_talks_nonsense(copr, body):
    copr.instead = Response(body)
    assert "did not answer as COPR's API does" in refusal("survey", PROJECT)
