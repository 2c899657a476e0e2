"""The cache holds only what has been read."""

import shutil

import pytest

from buildaudit import http
from tests.support.cli import buildaudit
from tests.support.copr import CHROOT, GOOD
from tests.support.folders import contents
from tests.support.server import Response
from tests.support.services import note_codes, refusal, show, truth_srpm

PAGE = b"<!-- portal -->\n<!DOCTYPE html><title>Sign in</title>"
JUNK = [PAGE, b'{"error": "Please sign in"}', b"\x1f\x8b broken"]


def cached():
    return list(contents(http.cache_folder()).values())


@pytest.mark.parametrize("junk", JUNK)
@pytest.mark.parametrize("ending", ["builder-live.log.gz", "root.log.gz", ".gz"])
def test_a_log_is_read_once_the_server_has_recovered(copr, tmp_path, junk, ending):
    files = copr.add(42).chroots[CHROOT].files
    good = dict(files)
    files |= {name: Response(junk) for name in good if name.endswith(ending)}
    ran = buildaudit("fetch", "copr:42", "--out", tmp_path / "out", "--format", "json")
    if junk == PAGE:
        assert (ran.status, "is a web page" in ran.err, list(tmp_path.iterdir())) == (2, True, [])
    else:
        assert {"file-unread", "settings-unread", "unreadable"} & set(note_codes(ran.json))
    assert junk not in cached()
    files |= good
    build = show("copr:42")
    assert (build["outcome"], build["task"]["with_options"], build["notes"]) == ("success", ["docs"], [])
    copr.seen.clear()
    assert (show("copr:42"), copr.seen) == (build, [])


def test_a_page_in_place_of_the_spec_costs_only_the_spec(copr):
    files = copr.add(42).chroots[CHROOT].files
    spec, files["truth.spec"] = files["truth.spec"], PAGE
    assert (show("copr:42")["spec"], note_codes(show("copr:42"))) == (None, ["file-unread"])
    files["truth.spec"] = spec
    assert show("copr:42")["spec"]["text"] == spec.decode()


@pytest.mark.usefixtures("bindings")
@pytest.mark.parametrize("damage", [lambda _: PAGE, lambda srpm: srpm[:3000]])
def test_an_srpm_that_cannot_be_read_is_asked_for_again(koji, damage):
    koji.add(100, {"x86_64": GOOD}, scratch=True, srpm=truth_srpm())
    good, bad = dict(koji.files), damage(truth_srpm())
    koji.files |= {name: bad for name in good if name.endswith(".src.rpm")}
    audit = buildaudit("audit", "koji:100", "--repo", "none=/absent", "--format", "json").json
    assert (audit["spec"], "file-unread" in note_codes(audit), bad in cached()) == (None, True, False)
    koji.files |= good
    audit = buildaudit("audit", "koji:100", "--repo", "none=/absent", "--format", "json").json
    assert audit["spec"] == "truth.spec"


@pytest.mark.parametrize("is_spoilt", [True, False])
def test_an_entry_that_was_cached_unread_is_read_before_it_is_trusted(copr, is_spoilt):
    copr.add(42)
    build = show("copr:42")
    (mark,) = http.cache_folder().rglob(".sound")
    mark.unlink()
    if is_spoilt:
        mark.with_name("builder-live.log.gz").write_bytes(PAGE)
    copr.seen.clear()
    assert (show("copr:42"), bool(copr.seen)) == (build, is_spoilt)


def test_such_an_entry_serves_as_far_as_it_can_when_the_build_has_gone(copr):
    copr.add(42)
    show("copr:42")
    (mark,) = http.cache_folder().rglob(".sound")
    mark.unlink()
    mark.with_name("state.log.gz").write_bytes(PAGE)
    copr.jobs.clear()
    assert (show("copr:42")["outcome"], note_codes(show("copr:42"))) == ("success", ["file-unread"])


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("truth.spec", Response(JUNK[1])),
        ("truth.spec", Response()),
        ("truth.spec", Response(status=403)),
        ("state.log.gz", Response(PAGE)),
        ("builder-live.log.gz", Response()),
    ],
)
def test_one_bad_reply_neither_stops_the_command_nor_outlasts_it(copr, name, reply):
    files = copr.add(42).chroots[CHROOT].files
    good, files[name] = files[name], reply
    assert show("copr:42")["outcome"] == "success"
    files[name] = good
    build = show("copr:42")
    assert (build["task"]["with_options"], build["notes"]) == (["docs"], [])
    assert "BuildRequires" in build["spec"]["text"]


def test_a_list_that_mock_itself_failed_to_write_is_no_reason_to_ask_again(copr):
    copr.add(42).chroots[CHROOT].files["installed_pkgs.log"] = (
        b'error: incorrect format: unknown tag: "pkgid"'
    )
    build = show("copr:42")
    copr.seen.clear()
    assert (show("copr:42"), copr.seen) == (build, [])


def test_junk_does_not_take_the_place_of_a_saved_build(copr, tmp_path):
    files = copr.add(42).chroots[CHROOT].files
    buildaudit("fetch", "copr:42", "--out", tmp_path)
    saved = contents(tmp_path)
    shutil.rmtree(http.cache_folder())
    files |= {name: Response(JUNK[1]) for name in files}
    assert buildaudit("fetch", "copr:42", "--out", tmp_path, "--force").status == 0
    assert set(saved.values()) < set(contents(tmp_path).values())


def test_a_mistake_of_the_users_does_not_cost_the_cached_build(copr):
    copr.add(42)
    refusal("show", "copr:42", "--attempt", 9)
    copr.jobs.clear()
    assert show("copr:42")["outcome"] == "success"
