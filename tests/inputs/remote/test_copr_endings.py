"""The ways in which COPR ends a build that the builder's log does not tell of."""

import gzip

import pytest

from buildaudit import http
from buildaudit.inputs import remote
from tests.support.cli import buildaudit
from tests.support.copr import BAD, CHROOT, GOOD, Chroot
from tests.support.copr_logs import BACKEND_ERROR, NO_SUCCESS, backend_log, import_log
from tests.support.server import Response
from tests.support.services import note_codes, refusal, show

OTHER = "lab-2-x86_64"
TIMEOUT = f"{BACKEND_ERROR}Build timeouted"
HOSTS = f"{BACKEND_ERROR}Three host tried without success: {{'192.0.2.1', '192.0.2.2', '192.0.2.3'}}"
RETRY = "Re-try request for task on 'ResallocHost, ticket_id=1': Builder wasn't ready, trying a new one"
WAIT = "Giving up waiting for {} repository, please try to manually regenerate the DNF repository"
UNEXPECTED = "Unexpected exception (in /usr/lib/python3/copr_backend/frontend.py:79)"
NOT_FETCHED = (
    "copr_dist_git.exceptions.FileDownloadException: Failed to fetch: a.src.rpm with HTTP status: 404"
)
NOT_UPLOADED = "pyrpkg.errors.UploadError: the lookaside cache is full"


@pytest.fixture(params=["service", "result folder", "local folder"])
def read(request, copr, tmp_path):
    """Shows a failed chroot with these logs, by each way in which a user comes to them."""

    def read(backend, live=None):
        logs = {"backend.log.gz": backend} | ({} if live is None else {"builder-live.log.gz": live})
        files = {name: gzip.compress(log) for name, log in logs.items()}
        job = copr.add(42)
        job.chroots[CHROOT] = Chroot("failed", files)
        for name, content in files.items():
            (tmp_path / name).write_bytes(content)
        places = {"service": "copr:42", "result folder": copr.backend + job.path(CHROOT)}
        return show(places.get(request.param, tmp_path))

    return read


@pytest.fixture
def live(copr):
    job = copr.add(42)
    good = copr.live_log(job, CHROOT, GOOD)
    cut = good[: good.rindex(b"Executing(%install)")]
    killed = cut + b"\nCopr build error: Build failed\n"
    return {"good": good, "bad": copr.live_log(job, CHROOT, BAD), "cut": cut, "killed": killed}


@pytest.mark.parametrize(
    ("ending", "kind", "words"),
    [
        (WAIT.format("copr_base"), "repository", "Giving up waiting for copr_base repository"),
        (WAIT.format("copr_coprdir"), "repository", "Giving up waiting for copr_coprdir repository"),
        (HOSTS, "other", "Three host tried without success"),
        (
            f"{BACKEND_ERROR}Can't write to build.info: [Errno 5] I/O error",
            "other",
            "Can't write to build.info",
        ),
        (f"{BACKEND_ERROR}Can't start copr-rpmbuild,\nout:\nerr:\nKilled", "other", "err: Killed"),
        (UNEXPECTED, "other", UNEXPECTED),
    ],
)
def test_the_backend_gives_up_before_a_builder_has_logged(read, ending, kind, words):
    build = read(backend_log(ending, before=["VM allocation failed, trying to allocate new VM"]))
    failure = build["failure"]
    assert (build["service"], failure["kind"], failure["certainty"]) == ("copr", kind, "sure")
    assert failure["summary"].startswith("COPR reports a failure: ")
    assert words in failure["summary"]
    assert (failure["evidence"][0]["file"], failure["evidence"][0]["line"]) == ("backend.log.gz", 3)
    assert (build["packages_complete"], "no-logs" in note_codes(build)) == (False, True)


@pytest.mark.parametrize("log", ["cut", "killed"])
def test_the_backend_stops_a_build_that_ran_out_of_time(read, live, log):
    failure = read(backend_log(TIMEOUT), live[log])["failure"]
    assert (failure["kind"], failure["phase"], failure["certainty"]) == ("timeout", "%build", "sure")


@pytest.mark.parametrize("log", [b"", b"ssh: connect to host 192.0.2.3 port 22: Connection timed out\n"])
def test_exhausted_builders_leave_a_live_log_without_a_build(read, log):
    assert "Builder wasn't ready" in read(backend_log(HOSTS, before=[RETRY] * 3), log)["failure"]["summary"]


def test_exhausted_builders_are_one_cause_whichever_they_were(tmp_path):
    for name, ending in {"a": HOSTS, "b": HOSTS.replace("192.0", "198.51")}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "backend.log").write_bytes(backend_log(ending, before=[RETRY]))
    (cause,) = buildaudit("survey", tmp_path, "-j", "1", "--format", "json").json["causes"]
    assert len(cause["sources"]) == 2


@pytest.mark.parametrize(
    ("judged", "ending", "words"),
    [
        (f"{BACKEND_ERROR}createrepo failed", None, "createrepo failed"),
        (f"{BACKEND_ERROR}results.json file not found in resultdir", None, "results.json"),
        ("Pulp uploads of  ['a.rpm'] failed.", None, "Pulp uploads"),
        ("Rpm sign failed", "Copr GPG signing problems: Rpm sign failed", "Rpm sign failed"),
        ("Failed to create key-pair for user: packager", UNEXPECTED, "key-pair"),
        (None, HOSTS, "Three host"),
    ],
)
def test_the_rpms_were_built_and_copr_then_failed(read, live, judged, ending, words):
    build = read(backend_log(ending, judged=judged), live["good"])
    assert (build["outcome"], build["failure"]["phase"]) == ("failure", "post-build checks")
    assert words in build["failure"]["summary"]
    assert words in build["failure"]["evidence"][0]["text"]
    assert (note_codes(build).count("service-disagrees"), build["packages_complete"]) == (1, True)


def test_a_failure_of_the_build_itself_keeps_its_cause(read, live):
    build = read(backend_log(judged=NO_SUCCESS, before=[RETRY]), live["bad"])
    assert build["failure"]["kind"] == "dependency"
    assert not any("service" in code for code in note_codes(build))


def test_a_cause_in_the_log_outlives_the_loss_of_the_builder(read, live):
    build = read(backend_log(HOSTS), live["bad"])
    assert build["failure"]["kind"] == "dependency"
    assert any("Three host" in note["message"] for note in build["notes"])


def test_an_error_that_the_backend_survived_is_no_cause(read, live):
    failure = read(backend_log(judged=NO_SUCCESS, before=[RETRY]), live["cut"])["failure"]
    assert (failure["summary"], failure["certainty"]) == ("COPR reports a failure", "unknown")


@pytest.mark.parametrize("log", [None, "cut", "killed", "good"])
@pytest.mark.parametrize(
    "ending", ["Build was canceled", f"{BACKEND_ERROR}Frontend forbade to start the job 42"]
)
def test_a_canceled_build_is_no_failure_though_its_chroot_says_so(read, live, ending, log):
    build = read(backend_log(ending), live.get(log))
    assert (build["outcome"], build["failure"], "canceled" in note_codes(build)) == ("incomplete", None, True)


def test_a_chroot_that_was_waiting_when_the_build_was_canceled_never_starts(copr):
    job = copr.add(42)
    job.chroots[CHROOT], job.canceled = Chroot("pending", None), True
    assert "ended as canceled" in refusal("show", "copr:42")
    copr.make_srpm(job, "importing")
    build = show("copr:42")
    assert (build["outcome"], "canceled" in note_codes(build)) == ("incomplete", True)


@pytest.mark.parametrize(
    "backend",
    [
        backend_log(before=[RETRY]),
        backend_log(before=[RETRY]).partition(b"Finished")[0],
        b"\xff\0Worker failed build",
    ],
    ids=["succeeded", "unfinished", "junk"],
)
def test_a_backend_log_without_a_failure_changes_nothing(tmp_path, live, backend):
    (tmp_path / "builder-live.log").write_bytes(live["good"])
    alone = show(tmp_path)
    (tmp_path / "backend.log").write_bytes(backend)
    assert show(tmp_path) == alone


def test_the_backends_log_is_known_by_its_content(tmp_path, live):
    (tmp_path / "saved.txt").write_bytes(backend_log(TIMEOUT))
    assert show(tmp_path / "saved.txt")["failure"]["kind"] == "timeout"
    (tmp_path / "saved.txt").write_bytes(backend_log(judged=NO_SUCCESS))
    assert show(tmp_path / "saved.txt")["failure"]["missing_log"] == "builder-live.log"
    quoted = live["good"].replace(b"Executing(%install)", backend_log(TIMEOUT) + b"Executing(%install)")
    (tmp_path / "saved.txt").write_bytes(quoted)
    assert show(tmp_path / "saved.txt")["outcome"] == "success"


def test_the_services_state_outranks_a_log_that_ends_in_success(copr):
    copr.add(42).chroots[CHROOT].state = "failed"
    build = show("copr:42")
    assert (build["outcome"], build["failure"]["certainty"]) == ("failure", "unknown")
    assert "service-disagrees" in note_codes(build)


@pytest.mark.parametrize("known_by", ["page", "task"])
def test_a_failed_import_has_its_reason_in_a_log_of_its_own(copr, tmp_path, known_by):
    copr.fail_import(copr.add(42), import_log(42, NOT_FETCHED))
    if known_by == "page":
        copr.import_logs_at = "/elsewhere"
    copr.has_pages = known_by == "page"
    build = show("copr:42")
    failure = build["failure"]
    assert (build["outcome"], failure["kind"], failure["phase"]) == ("failure", "source", "srpm")
    assert "dist-git" in failure["summary"]
    assert "HTTP status: 404" in failure["summary"]
    assert failure["evidence"][0]["file"] == "import.log"
    remote.fetch("copr:42", tmp_path / "out")
    assert show(tmp_path / "out")["failure"] == show(f"copr:42/{CHROOT}")["failure"] == failure


def test_the_submitters_address_is_not_taken_for_the_import_log(copr):
    job = copr.fail_import(copr.add(42), import_log(42, branches={"f1": NOT_UPLOADED}))
    job.submitted_url = f"{copr.pulp}/a.src.rpm?/42.log"
    assert "lookaside cache is full" in show("copr:42")["failure"]["summary"]
    assert not any(request.path == "/a.src.rpm" for request in copr.seen)


def test_an_import_that_failed_for_one_branch_fails_only_its_chroots(copr):
    log = import_log(42, branches={"f1": NOT_UPLOADED, "f2": None})
    copr.fail_import(copr.add(42, {CHROOT: GOOD, OTHER: GOOD}), log, [CHROOT])
    assert "lookaside cache is full" in show(f"copr:42/{CHROOT}")["failure"]["summary"]
    assert show(f"copr:42/{OTHER}")["outcome"] == "success"


@pytest.mark.parametrize(
    ("log", "code"),
    [
        (None, "no-import-log"),
        (Response(b"", 503), "file-unread"),
        (Response(b"<html>Sign in</html>"), "file-unread"),
        (Response(b'<script id="anubis_challenge">', headers={"Content-Type": "text/html"}), "file-unread"),
        (b"Downloading a.src.rpm\n\xff", "service-disagrees"),
    ],
)
def test_a_failed_import_is_a_failure_without_its_log_too(copr, log, code):
    copr.fail_import(copr.add(42), log)
    build = show("copr:42")
    failure = build["failure"]
    assert (build["outcome"], failure["kind"], failure["certainty"]) == ("failure", "source", "unknown")
    assert ("dist-git" in failure["summary"], code in note_codes(build)) == (True, True)
    assert bool(list(http.cache_folder().rglob("*.log*"))) == (code != "file-unread")


def test_an_srpm_for_which_the_project_has_no_chroot_is_never_imported(copr):
    copr.make_srpm(copr.add(42, {}), "failed")
    assert "no chroot" in show("copr:42")["failure"]["summary"]


def test_the_import_log_is_not_sought_for_a_source_build_that_failed(copr):
    job = copr.fail_import(copr.add(42), None)
    job.srpm_url = None
    job.source.files["backend.log.gz"] = gzip.compress(
        backend_log(judged=f"{BACKEND_ERROR}results.json file")
    )
    assert "results.json" in show("copr:42")["failure"]["summary"]
    assert not any(seen.path.endswith("/42.log") for seen in copr.seen)


@pytest.mark.parametrize(
    "log",
    [import_log(42, branches={"f1": None}), import_log(42, NOT_FETCHED).partition(b"sending")[0]],
    ids=["imported", "another program's"],
)
def test_an_import_log_without_a_failed_import_changes_nothing(tmp_path, live, log):
    (tmp_path / "builder-live.log").write_bytes(live["good"])
    (tmp_path / "import.log").write_bytes(log)
    assert show(tmp_path)["outcome"] == "success"


def test_a_folder_that_is_piped_in_whole_keeps_the_builders_cause(tmp_path, live):
    (tmp_path / "all.txt").write_bytes(backend_log(judged=NO_SUCCESS) + live["bad"])
    assert show(tmp_path / "all.txt")["failure"]["kind"] == "dependency"
    (tmp_path / "all.txt").write_bytes(backend_log(judged=f"{BACKEND_ERROR}createrepo failed") + live["good"])
    build = show(tmp_path / "all.txt")
    assert (build["outcome"], build["packages_complete"]) == ("failure", True)
