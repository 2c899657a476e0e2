import gzip
import os
import time
from unittest.mock import Mock

import pytest

from buildaudit import http, rpmfile
from buildaudit.inputs import local, remote
from buildaudit.inputs.load import load_source
from buildaudit.inputs.remote import store
from buildaudit.model.settings import Settings
from tests.support.copr import BAD, CHROOT, GOOD, LAB, Chroot, FakeCopr
from tests.support.server import Response, redirect
from tests.support.services import note_codes, refusal, show, truth_srpm, versions
from tests.support.sockets import closed_url

NEXT = "centos-stream+epel-next-8-x86_64"
RPM = {"name": "truth", "epoch": None, "version": "1.0", "release": "1", "arch": "x86_64"}


def files_of(job):
    return job.chroots[CHROOT].files


def make_running(job):
    log = gzip.decompress(files_of(job)["builder-live.log.gz"])
    job.chroots[CHROOT] = Chroot("running", {"builder-live.log": log[: log.index(b"Start: rpmbuild truth")]})


def test_every_form_gives_the_build_that_the_logs_give(copr):
    job = copr.add(42, {NEXT: GOOD}, owner="@team")
    folder = copr.backend + job.path(NEXT)
    local = show(LAB / GOOD)
    for reference in (
        "copr:42",
        f"copr:42/{NEXT}",
        f"{copr.url}/coprs/build/42/",
        f"{copr.url}/coprs/g/team/tools/build/42/",
        f"{copr.url}/backend/get-build-task/42-{NEXT}",
        folder,
        f"{folder}builder-live.log",
        f"{folder}root.log.gz",
    ):
        build = show(reference)
        assert (build["service"], build["chroot"], build["outcome"]) == ("copr", NEXT, "success")
        assert (build["task"]["owner"], build["task"]["build_id"]) == ("@team", "42")
        assert versions(build) == versions(local) != []
        assert build["spec"]["text"] == (LAB / GOOD / "truth.spec").read_text()


def test_a_self_hosted_instance_needs_no_settings():
    with FakeCopr().running() as own:
        own.add(42, {CHROOT: BAD})
        assert show(f"{own.url}/coprs/packager/tools/build/42/")["failure"]["kind"] == "dependency"


def test_several_chroots_are_listed_with_their_states(copr):
    copr.add(42, {CHROOT: GOOD, NEXT: BAD})
    message = refusal("show", "copr:42")
    assert f"{NEXT}  failed" in message
    assert f"give copr:42/{NEXT}" in message
    assert "has no chroot epel-9-x86_64" in refusal("show", "copr:42/epel-9-x86_64")
    assert show("copr:42", "--chroot", NEXT)["outcome"] == "failure"
    assert show("copr:42", "--chroot", CHROOT)["outcome"] == "success"


def test_the_option_overrides_the_chroot_that_the_reference_chose(copr):
    copr.add(42, {"epel-9-x86_64": GOOD})
    assert show("copr:42/epel-9-x86_64", "--chroot", "alma+epel-9-x86_64")["chroot"] == "alma+epel-9-x86_64"


@pytest.mark.parametrize(
    ("state", "words"),
    [("pending", "no log yet"), ("canceled", "before a builder"), ("skipped", "ExcludeArch")],
)
def test_a_null_result_url(copr, state, words):
    copr.add(42).chroots[CHROOT] = Chroot(state, None)
    assert words in refusal("show", "copr:42")


def test_a_source_build_that_has_not_begun(copr):
    copr.add(42, {}).source = Chroot("pending", None)
    assert "no log yet: it is pending" in refusal("show", "copr:42")


@pytest.mark.parametrize("by_folder", [False, True])
def test_a_running_build_is_read_and_never_cached(copr, by_folder):
    job = copr.add(42)
    make_running(job)
    reference = copr.backend + job.path(CHROOT) if by_folder else "copr:42"
    assert show(reference)["outcome"] == "incomplete"
    assert list(http.cache_folder().rglob("*.log*")) == []
    copr.add(42)
    assert show(reference)["outcome"] == "success"


def test_a_finished_build_is_asked_for_once(copr):
    copr.add(42)
    first = show("copr:42")
    copr.seen.clear()
    assert show("copr:42") == first
    assert copr.seen == []


def test_half_a_download_is_not_cached(copr):
    files = files_of(copr.add(42))
    files["root.log.gz"] = Response(files["root.log.gz"], cut_after=100)
    assert "broke off" in refusal("show", "copr:42")
    assert list(http.cache_folder().rglob("*.log*")) == []
    copr.add(42)
    assert show("copr:42")["outcome"] == "success"


def test_entries_that_go_unused_leave_the_cache(copr):
    for build_id in (1, 2, 3):
        copr.add(build_id)
    unused, used = (load_source(f"copr:{build_id}").folder for build_id in (1, 2))
    for folder in (unused, used):
        os.utime(folder, (0, time.time() - (store.UNUSED_DAYS + 1) * 86400))
    load_source("copr:2")
    load_source("copr:3")
    assert (unused.exists(), used.exists()) == (False, True)


def test_a_log_that_is_packed_after_it_was_listed_is_followed_by_redirect(copr):
    files = copr.add(42).chroots[CHROOT].files
    files["builder-live.log"] = redirect("elsewhere.log.gz", 302)
    files["elsewhere.log.gz"] = files.pop("builder-live.log.gz")
    assert show("copr:42")["task"]["with_options"] == ["docs"]


@pytest.mark.parametrize("packed", [True, False])
def test_without_an_index_the_usual_files_are_found_and_cached(copr, tmp_path, packed):
    copr.has_index = False
    files = copr.add(42).chroots[CHROOT].files
    for name in [] if packed else [name for name in files if name.endswith(".gz")]:
        files[name.removesuffix(".gz")] = gzip.decompress(files.pop(name))
    files["truth-1.0-1.src.rpm"] = b"an SRPM"
    saved = remote.fetch("copr:42", tmp_path / "out").files
    assert {file.name for file in saved} == {*files, "buildaudit-origin.json"}
    copr.seen.clear()
    assert (show("copr:42")["task"]["with_options"], copr.seen) == (["docs"], [])


def test_a_build_without_a_source_package_or_epochs_is_read(copr):
    job = copr.add(42)
    job.package = job.version = None
    job.chroots[CHROOT].built = [{"name": "a", "version": "1", "release": "1", "arch": "noarch"}]
    assert show("copr:42")["outcome"] == "success"


@pytest.mark.parametrize("suffixes", [(), (".log.gz",), (".gz",)])
def test_gzip_with_and_without_the_header(copr, suffixes):
    copr.gzip_header_on = suffixes
    copr.add(42)
    assert versions(show("copr:42")) == versions(show(LAB / GOOD))


def test_the_api_knows_a_build_whose_folder_is_gone(copr):
    job = copr.add(42)
    files_of(job).clear()
    message = refusal("show", "copr:42")
    assert "have been pruned" in message
    assert "14 days" in message
    assert any(seen.path.endswith("builder-live.log.gz") for seen in copr.seen), "the redirect ended in a 404"
    assert "pruned, or never existed" in refusal("show", copr.backend + job.path(CHROOT))


def test_logs_without_rpms(copr):
    job = copr.add(42)
    job.chroots[CHROOT].built = [RPM, RPM | {"arch": "src"}]
    job.srpm_url = f"{copr.url}/tmp/upload/truth-1.0-1.src.rpm"
    source = load_source("copr:42")
    assert source.build.outcome == "success"
    assert (remote.srpm_of(source), remote.rpms_of(source, [])) == (None, ())


def test_rpms_in_pulp_are_fetched_from_the_second_host_only_when_needed(copr):
    copr.uses_pulp = True
    job = copr.add(42, {NEXT: GOOD})
    job.chroots[NEXT].built = [RPM, RPM | {"arch": "src"}]
    job.chroots[NEXT].files |= {"truth-1.0-1.src.rpm": b"source", "truth-1.0-1.x86_64.rpm": b"binary"}
    source = load_source("copr:42")
    assert not any(seen.path.endswith(".rpm") for seen in copr.seen)
    assert remote.srpm_of(source).read_bytes() == b"source"
    assert [path.read_bytes() for path in remote.rpms_of(source, [])] == [b"binary"]
    assert copr.pulp.endswith(copr.seen[-1].headers["Host"])


@pytest.mark.parametrize("knows_tasks", [True, False])
def test_a_pulp_project_with_manual_createrepo_has_its_rpms_under_devel(copr, knows_tasks):
    copr.uses_pulp = copr.devel_mode = True
    copr.knows_tasks = knows_tasks
    result = copr.add(42, {NEXT: GOOD}).chroots[NEXT]
    result.built = [RPM, RPM | {"arch": "src"}]
    result.files |= {"truth-1.0-1.src.rpm": b"source", "truth-1.0-1.x86_64.rpm": b"binary"}
    source = load_source("copr:42")
    assert [path.read_bytes() for path in remote.rpms_of(source, [])] == [b"binary"]
    assert remote.srpm_of(source).read_bytes() == b"source"
    # The published repo may have an earlier build's file of the same name.
    first = next(seen.path for seen in copr.seen if seen.path.endswith(".rpm"))
    assert ("-devel/" in first) == knows_tasks


@pytest.mark.usefixtures("bindings")
def test_a_failed_build_takes_the_srpm_of_its_source_build(copr):
    job = copr.add(42, {CHROOT: BAD})
    del files_of(job)["truth.spec"]
    job.source.files["truth-1.0-1.src.rpm"] = truth_srpm()
    job.srpm_url = f"{copr.backend}{job.path('srpm-builds')}truth-1.0-1.src.rpm"
    assert "BuildRequires: gcc" in remote.with_spec(load_source("copr:42")).build.spec.text


def test_a_local_log_gets_its_spec_only_when_online(copr, tmp_path):
    log = tmp_path / "builder-live.log.gz"
    log.write_bytes(files_of(copr.add(42))[log.name])
    assert remote.with_spec(load_source(str(log))).build.spec is None
    assert copr.seen == []
    assert remote.with_spec(load_source(str(log), Settings(online=True))).build.spec.name == "truth.spec"


def test_settings_are_the_logs_and_not_todays(copr):
    copr.todays_settings = {"with_opts": ["new"], "repos": [{"id": "new", "baseurl": copr.url}]}
    copr.add(42)
    task = show("copr:42")["task"]
    assert (task["with_options"], [repo["id"] for repo in task["repos"]]) == (["docs"], ["copr_base"])


@pytest.mark.parametrize("answer", ["200", "null", "404"])
def test_the_task_gives_only_what_was_stored_with_the_build(copr, answer):
    copr.todays_settings = {"with_opts": ["new"]}
    del files_of(copr.add(42))["builder-live.log.gz"]
    copr.disabled_chroots = {CHROOT} if answer == "null" else set()
    copr.knows_tasks = answer != "404"
    task = show("copr:42")["task"]
    assert task["git_commit"] == (f"{42:040x}" if answer == "200" else None)
    assert task["with_options"] == []


def test_a_source_failure_without_chroots_shows_the_source_log(copr):
    job = copr.add(42, {}, package=None, version=None)
    log = copr.live_log(job, "srpm-builds", BAD).partition(b"INFO: mock.py")[0]
    log += b"error: line 3: Unknown tag: Versio: 1\n\nCopr build error: Mock build failed\n"
    job.source = Chroot("failed", {"builder-live.log.gz": gzip.compress(log)})
    build = show("copr:42")
    assert build["outcome"] == "failure"
    assert "source-build" in note_codes(build)
    assert show(f"copr:42/{CHROOT}") == build


def test_a_failure_for_which_no_log_gives_a_reason_is_of_unknown_cause(copr):
    job = copr.add(42)
    make_running(job)
    job.chroots[CHROOT].state = "failed"
    failure = show("copr:42")["failure"]
    assert (failure["summary"], failure["certainty"]) == ("COPR reports a failure", "unknown")


def test_specs_beyond_the_limit_are_noted_also_from_the_cache(copr):
    files = files_of(copr.add(42))
    files |= {f"z{number}.spec": files["truth.spec"] for number in range(9)}
    first = load_source("copr:42")
    assert [note.code for note in first.build.loss_notes] == ["cut-specs"]
    assert len(list(first.folder.glob("*.spec"))) == 8
    copr.seen.clear()
    assert (load_source("copr:42"), copr.seen) == (first, [])


def test_a_service_that_cannot_be_asked_is_noted_once(copr, tmp_path):
    log = tmp_path / "builder-live.log.gz"
    log.write_bytes(files_of(copr.add(42))[log.name])
    copr.jobs.clear()
    source = remote.with_srpm(remote.with_spec(load_source(str(log), Settings(online=True))))
    (note,) = source.build.loss_notes
    assert (note.code, "Build 42 does not exist" in note.message) == ("service-unread", True)


def test_a_page_in_place_of_an_rpm_is_noted(copr):
    files_of(copr.add(42))["truth-1.0-1.x86_64.rpm"] = b"<!DOCTYPE html>Sign in"
    notes = []
    assert remote.rpms_of(load_source("copr:42"), notes) == ()
    assert [note.code for note in notes] == ["rpms-unread"]


@pytest.mark.parametrize(
    "settings",
    [Settings(), Settings(chroot="x86_64", without_options=("docs",), spec=LAB / BAD / "truth.spec")],
)
def test_a_new_build_is_parsed_once_and_equals_its_cached_copy(copr, monkeypatch, settings):
    copr.add(42)
    monkeypatch.setattr(local, "parse_logs", parse := Mock(wraps=local.parse_logs))
    first = load_source(f"copr:42/{CHROOT}", settings)
    assert (parse.call_count, first.spec_path.is_file()) == (1, True)
    assert load_source(f"copr:42/{CHROOT}", settings) == first


@pytest.mark.usefixtures("bindings")
def test_a_cached_rpm_is_read_to_its_end_once(copr, monkeypatch):
    files = files_of(copr.add(42))
    files["truth-1.0-1.src.rpm"] = truth_srpm()
    monkeypatch.setattr(rpmfile, "check_payload", check := Mock(wraps=rpmfile.check_payload))
    source = load_source("copr:42")
    path = remote.srpm_of(source)
    assert (remote.srpm_of(source), check.call_count) == (path, 1)
    path.unlink()
    files["truth-1.0-1.src.rpm"] = truth_srpm()[:3000]
    assert (remote.srpm_of(source) != path, path.exists()) == (True, False), "a new download is checked anew"


@pytest.mark.parametrize(
    ("response", "words"),
    [
        (None, "says: Build 42 does not exist."),
        (Response(b'<script id="anubis_challenge">', headers={"Content-Type": "text/html"}), "bot challenge"),
        (Response(b"<html>Log in</html>"), "did not answer as COPR's API does"),
        (Response(b'{"id": "42"}'), "did not answer as COPR's API does"),
        (Response(b'{"state": "\xff"}'), "did not answer as COPR's API does"),
        (Response(b"<html>", 404), "has no COPR API"),
        (Response(b'{"error": "The API request timeouted"}', 504), "busy or in trouble"),
    ],
)
def test_each_trouble_has_its_own_message(copr, response, words):
    copr.instead = response
    assert words in refusal("show", "copr:42")


def test_no_network():
    assert f"cannot reach {closed_url().removeprefix('http://')}: Connection refused" in refusal(
        "show", "copr:1"
    )


def test_a_result_url_cannot_name_a_local_folder(copr):
    copr.add(42)
    copr.backend = LAB.as_uri()
    assert "result_url" in refusal("show", "copr:42")
