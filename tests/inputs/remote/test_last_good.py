import pytest

from buildaudit.errors import BuildauditError
from buildaudit.inputs.load import load_source
from buildaudit.inputs.remote import copr_api, history, last_good
from buildaudit.model.settings import Settings
from tests.support.cli import buildaudit
from tests.support.copr import BAD, CHROOT, GOOD, LAB
from tests.support.koji import FakeKoji

ARM, OTHER = "dnf4-aarch64", "fedora-42-x86_64"


def good_before(reference, **settings):
    return last_good(str(reference), load_source(str(reference), Settings(**settings))).build


def test_copr_takes_the_latest_earlier_success_in_that_chroot(copr, monkeypatch):
    monkeypatch.setattr(copr_api, "PAGE", 2)
    copr.add(1)
    copr.add(2, {CHROOT: GOOD, OTHER: BAD})
    copr.add(3, {CHROOT: BAD, OTHER: GOOD})
    copr.add(4, {OTHER: GOOD})
    copr.add(5, package="another")
    copr.add(6, dirname="tools:pr:1")
    copr.add(7).chroots[CHROOT].state = "skipped"
    copr.add(8, {CHROOT: BAD})
    copr.add(9)
    copr.add(10, {CHROOT: BAD}, dirname="tools:pr:1")
    assert good_before("copr:8").task.build_id == "2"
    assert good_before("copr:8/" + CHROOT, chroot=OTHER).task.build_id == "2"
    assert good_before("copr:10").task.build_id == "9"


def test_a_pruned_success_is_passed_over_and_named(copr):
    first = copr.add(1)
    copr.add(2).chroots[CHROOT].files.clear()
    copr.add(3, {CHROOT: BAD})
    files, first.chroots[CHROOT].files = first.chroots[CHROOT].files, {}
    with pytest.raises(BuildauditError, match=f"pruned: copr:2/{CHROOT}, copr:1/{CHROOT}"):
        good_before("copr:3")
    first.chroots[CHROOT].files = files
    good = good_before("copr:3")
    assert good.task.build_id == "1"
    assert f"copr:2/{CHROOT}" in good.notes[-1].message


def test_a_search_that_stops_among_pruned_successes_says_so(copr, monkeypatch):
    monkeypatch.setattr(history, "MOST_PRUNED", 1)
    copr.add(1)
    copr.add(2).chroots[CHROOT].files.clear()
    copr.add(3, {CHROOT: BAD})
    with pytest.raises(BuildauditError, match="latest successes, up to the limit of 1, have been pruned"):
        good_before("copr:3")


def test_a_package_that_never_built(copr):
    copr.add(1, {CHROOT: BAD})
    with pytest.raises(BuildauditError, match=f"no success of truth in {CHROOT}"):
        good_before("copr:1")


def test_a_local_copr_log_and_its_snapshot_need_online(copr, tmp_path, monkeypatch):
    copr.add(1)
    log, snapshot = tmp_path / "saved.log", tmp_path / "saved.json"
    log.write_bytes(copr.live_log(copr.add(2, {CHROOT: BAD}), CHROOT, BAD))
    buildaudit("show", log, "--format", "json", "-o", snapshot)
    with pytest.raises(BuildauditError) as raised:
        good_before(log)
    assert (raised.value.hint, copr.seen) == ("Add --online.", [])
    monkeypatch.setenv("BUILDAUDIT_COPR_URL", copr.backend)
    assert good_before(log, online=True).task.build_id == "1"
    assert good_before(snapshot, online=True).task.build_id == "1"


def test_an_old_copr_log_is_looked_up_only_if_the_project_matches(copr, tmp_path):
    copr.add(1)
    log = tmp_path / "old.log"
    text = copr.live_log(copr.add(2, {CHROOT: BAD}), CHROOT, BAD)
    log.write_bytes(b"Running: /usr/bin/copr-rpmbuild --build-id 2\n" + text[text.index(b"Version:") :])
    assert good_before(log, online=True).task.build_id == "1"
    copr.add(2, owner="stranger")
    with pytest.raises(BuildauditError, match="belongs to stranger/tools"):
        good_before(log, online=True)


def test_a_mock_log_has_no_history():
    with pytest.raises(BuildauditError, match="no COPR or Koji build"):
        good_before(LAB / BAD, online=True)


def test_koji_takes_the_same_tag_and_arch(koji):
    koji.add(100, {"x86_64": GOOD}, release="1")
    koji.add(110, {"aarch64": ARM, "x86_64": GOOD}, release="2", tag="lab-build-side-77")
    koji.add(120, {"x86_64": GOOD}, release="3", tag="f42-build")
    koji.add(130, {"aarch64": ARM}, release="4")
    koji.add(140, {"x86_64": BAD}, release="5")
    koji.add(150, {"x86_64": BAD}, scratch=True)
    koji.add(160, {"x86_64": GOOD}, release="6")
    assert good_before("koji:150").task.build_id == "113"
    assert good_before("koji:160").task.build_id == "113"


def test_a_new_release_falls_back_on_the_build_that_it_inherits(koji, monkeypatch):
    monkeypatch.setattr("buildaudit.inputs.remote.koji.MOST_BUILDS", 1)
    koji.add(100, {"x86_64": GOOD}, release="1", tag="f43-build")
    koji.add(110, {"x86_64": GOOD}, release="2", tag="epel9-build")
    koji.add(120, {"x86_64": BAD}, release="3", tag="f44-build")
    with pytest.raises(BuildauditError, match=r"no success of truth in f44-build .* the limit of 1"):
        good_before("koji:120")
    koji.tagged["f44-build"] = [1]
    good = good_before("koji:120")
    assert (good.task.build_id, good.notes[-1].code) == ("102", "last-good-other-tag")
    assert "the limit of 1" in good.notes[-1].message


def test_a_local_koji_log_is_found_by_its_buildroot(koji, tmp_path, monkeypatch):
    koji.add(100, {"x86_64": GOOD}, tag="eln-build")
    koji.add(110, {"x86_64": GOOD}, tag="eln-build", release="2")
    with FakeKoji().running() as stream:
        stream.add(200, {"x86_64": GOOD}, tag="c9s-build")
        stream.add(210, {"x86_64": BAD}, tag="c9s-build", release="2")
        log = tmp_path / "root.log"
        log.write_bytes(stream.files["work/tasks/212/212/root.log"])
        monkeypatch.setenv("BUILDAUDIT_STREAM_KOJI_URL", koji.url)
        with pytest.raises(BuildauditError, match="no known Koji has the buildroot c9s-build-5001"):
            good_before(log, online=True)
        monkeypatch.setenv("BUILDAUDIT_STREAM_KOJI_URL", stream.url)
        assert good_before(log, online=True).task.build_id == "202"
