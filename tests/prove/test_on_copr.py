"""`prove --engine copr` through COPR's own client, against a loopback COPR whose builds podman runs."""

import base64
import io
import os
import pty
import subprocess
import sys
import threading
import traceback

import pytest

from buildaudit import api
from buildaudit.rebuild.engines.copr import client, engine
from buildaudit.rpmfile import spec_in_srpm
from tests.support.cli import ROOT, buildaudit
from tests.support.copr import CHROOT
from tests.support.copr_builders import LOGIN, TOKEN, BuildingCopr, Project
from tests.support.distro.fixtures import lab_result, make_srpm
from tests.support.rpms import make_repo
from tests.support.server import Response, redirect, serve, serve_folder
from tests.support.trials import data, demo_spec, tool

pytestmark = pytest.mark.builds
SECRETS = (TOKEN, base64.b64encode(f"{LOGIN}:{TOKEN}".encode()).decode())


@pytest.fixture
def copr(distro, tmp_path, monkeypatch):
    """Its chroot has the distribution, and the repo `extra` in `tmp_path`."""
    monkeypatch.setattr(client, "seconds_to_wait", lambda _count: 0.1)
    monkeypatch.setenv("HOME", str(tmp_path))
    repos = [distro.repo(), make_repo(tmp_path / "extra", [])]
    with BuildingCopr(tmp_path / "copr", distro.image, {CHROOT: repos}).running() as service:
        (tmp_path / ".config").mkdir()
        (tmp_path / ".config/copr").write_text(service.config())
        service.options = ["--engine", "copr", "--work", tmp_path / "work"]
        service.options += [f"--repo={repo.name}={repo.as_uri()}" for repo in repos]
        yield service


@pytest.fixture
def demo(copr, tmp_path):
    """The words that prove a spec, with `rpms` in the chroot."""

    def words(spec=None, *rpms):
        make_repo(tmp_path / "extra", rpms if spec else [tool("used"), data("idle")])
        srpm = make_srpm(tmp_path, spec or demo_spec("used", "idle", build="used"))
        return ["prove", srpm, "--chroot", CHROOT, *copr.options]

    return words


def proved(*words):
    ran = buildaudit(*words, "--yes", "--format", "json")
    assert ran.status == 0, ran.err
    return ran.json


def refused(*words):
    ran = buildaudit(*words)
    assert (ran.status, ran.out) == (2, "")
    assert not any(secret in ran.err for secret in SECRETS)
    return ran.err


def results(proof):
    return {row["requirement"]: row["result"] for row in proof["requirements"]}


def changes(copr):
    return [request.path for request in copr.seen if request.method != "GET"]


def test_truth_gets_the_advice_of_the_local_engine(copr, tmp_path):
    copr.projects["tools"] = Project({"description": "The user's own."})
    proof = proved("prove", lab_result("dnf4-rebuild", tmp_path), *copr.options)
    assert results(proof) == {
        **dict.fromkeys(["gcc", "make", "pkgconfig(expat)", "xz-devel", "m4"], "needed"),
        **dict.fromkeys(["libyaml-devel", "bzip2-devel", "bc"], "removable"),
        "libpng-devel": "replace",
        "lzo-devel": "changes-output",
        "sed": "redundant",
    }
    assert "+BuildRequires: zlib-devel" in proof["patch"]
    assert (proof["builds"], proof["notes"]) == (len(copr.jobs), [])
    recorded = ["buildaudit instrument" in spec_in_srpm(each["srpm"]).text for each in copr.uploads.values()]
    assert recorded == [True] + [False] * (len(copr.jobs) - 1)

    [(name, project)] = copr.deleted.items()
    assert (project.settings["unlisted_on_hp"], project.settings["delete_after_days"]) == (True, 7)
    assert list(copr.projects) == ["tools"]
    assert not [path for path in changes(copr) if "/tools" in path]
    assert {job.project for job in copr.jobs.values()} == {name}

    for path in (tmp_path / "work").rglob("*"):
        assert path.is_dir() or not any(secret.encode() in path.read_bytes() for secret in SECRETS)
    assert all(
        request.path.startswith("/api_3/") for request in copr.seen if request.headers["Authorization"]
    )

    copr.seen.clear()
    again = buildaudit("prove", tmp_path / "dnf4-rebuild", *copr.options, "--write")
    assert (again.status, copr.seen) == (0, [])
    assert "libyaml-devel" not in (tmp_path / "dnf4-rebuild/truth.spec").read_text()


def test_trials_have_the_originals_settings_and_never_each_others_results(copr, tmp_path):
    """The package needs its own older version, which an earlier trial's result would replace."""
    spec = demo_spec("demo", "idle", "%if %{with docs}", "writer", "%endif", build="demo; writer; extra")
    make_repo(tmp_path / "extra", [data("idle"), tool("extra")])
    with serve_folder(make_repo(tmp_path / "own", [tool("demo", version="0.5"), tool("writer")])) as url:
        task = {
            "build_id": 7,
            "chroot": CHROOT,
            "package_name": "demo",
            "repos": [{"id": "copr_base", "baseurl": f"{url}/", "priority": 50}],
            "with_opts": ["docs"],
            "without_opts": ["gui"],
            "buildroot_pkgs": ["extra"],
            "modules": {"toggle": [{"enable": "nodejs:18"}, {"disable": "perl:5.26"}]},
            "enable_net": True,
            "timeout": 7200,
        }
        (log := tmp_path / "builder-live.log").write_text(
            f"You can reproduce this build on your computer by running:\n\nTask:\n{task!r}\n\n"
        )
        srpm = make_srpm(tmp_path, f"%bcond_with docs\n{spec}")
        proof = proved("prove", log, "--srpm", srpm, *copr.options, f"--repo=own={url}")
    assert results(proof) == {"demo": "needed", "idle": "removable", "writer": "needed"}
    assert [trial["title"] for trial in proof["trials"] if "baseline" in trial["title"]] == ["baseline"]
    [project] = copr.deleted.values()
    assert (project.settings["additional_repos"], project.settings["enable_net"]) == (
        [f"{url}/?priority=50"],
        True,
    )
    assert project.chroot_settings[CHROOT]["without_opts"] == ["gui"]
    assert project.chroot_settings[CHROOT]["additional_modules"] == ["nodejs:18", "!perl:5.26"]
    assert {upload["timeout"] for upload in copr.uploads.values()} == {7200}


@pytest.mark.both_hosts
def test_a_kill_loses_no_build_and_a_moved_repo_brings_a_new_baseline(copr, demo, tmp_path):
    words, killed = demo(), threading.Event()

    def before_build(job):
        if job.id == 2:
            copr.wait_for(killed)
            make_repo(tmp_path / "extra", [tool("used", version="2")])

    copr.before_build = before_build
    command = [sys.executable, "-m", "buildaudit", *map(str, words), "--yes"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as running:
        next(line for line in running.stderr if line.startswith("without idle: http"))
        running.kill()
    killed.set()

    ran = buildaudit(*words, "--yes", "--format", "json")
    assert "The repos have moved: used-1-1.noarch is now used-2-1.noarch" in ran.err
    assert results(ran.json) == {"used": "needed", "idle": "removable"}
    titles = [trial["title"] for trial in ran.json["trials"]]
    assert (titles, len(copr.jobs)) == (["baseline", "without idle", "baseline with newer packages"], 3)


def test_trouble_on_the_way_uploads_nothing_twice(copr, demo, tmp_path, monkeypatch):
    """Every other reply is lost behind a 5xx, also those to the calls that change something."""
    words, seen = demo(), set()

    def spoil(request, response):
        if request.path in seen:
            seen.remove(request.path)
            return response
        seen.add(request.path)
        return Response(b"<html>Bad Gateway</html>", 502)

    copr.spoil = lambda request, response: (
        response
        if request.path.endswith(("/list", "/project")) or "/edit/" in request.path
        else spoil(request, response)
    )
    assert results(proved(*words))["idle"] == "removable"
    assert (len(copr.jobs), len(copr.deleted), copr.projects) == (2, 1, {})


def test_a_long_outage_ends_the_run_and_cancel_cleans_up(copr, demo, monkeypatch):
    words = demo()
    monkeypatch.setattr(engine, "ATTEMPTS_WHILE_WAITING", 3)
    copr.before_build = lambda _job: copr.wait_for(threading.Event())
    down = Response(b'{"message": "Internal Server Error"}', 500)
    copr.spoil = lambda request, response: down if request.path == "/api_3/build/1" else response
    for more in ([], [], ["--fresh"]):
        assert "No build is lost" in refused(*words, "--yes", *more)
    assert [job.state for job in copr.jobs.values()] == ["pending"]

    [name] = copr.projects
    assert f"Deleted packager/{name}" in buildaudit(*words, "--cancel").err
    assert (copr.jobs[1].state, copr.projects) == ("canceled", {})
    assert "no project on COPR" in buildaudit(*words, "--cancel").err


def test_a_connection_that_never_answers_is_given_up(copr, demo, monkeypatch):
    monkeypatch.setattr(client, "SILENT_SECONDS", 0.2)
    copr.spoil = lambda _request, response: copr.wait_for(threading.Event()) or response
    assert "has not answered" in refused(*demo(), "--yes")


def test_ctrl_c_says_that_the_build_goes_on(copr, demo):
    copr.before_build = lambda _job: copr.wait_for(threading.Event())
    command = [sys.executable, "-m", "buildaudit", *map(str, demo()), "--yes"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as running:
        next(line for line in running.stderr if line.startswith("baseline: http"))
        running.terminate()
        assert "/coprs/build/1/ goes on. Run again" in running.stderr.read()
    assert (running.returncode, copr.jobs[1].state) == (130, "pending")


@pytest.mark.parametrize(
    ("state", "said"),
    [("failed", "not in the package's"), ("canceled", "canceled"), ("skipped", "rules out")],
)
def test_a_build_that_copr_itself_ends_is_no_verdict_and_is_built_anew(copr, demo, state, said):
    words = demo()
    copr.before_build = lambda job: setattr(job.source, "state", state)
    for count in (1, 2):
        error = refused(*words, "--yes")
        assert (f"/coprs/build/{count}/" in error, said in error, len(copr.jobs)) == (True, True, count)


def test_an_upload_that_outlasts_its_reply_is_not_repeated(copr, demo, monkeypatch):
    answer, waiting = copr._answer, []

    def slowly(request):
        if request.path.endswith("/upload"):
            waiting.extend([request, None, None])
            return Response(b"<html>Gateway Timeout</html>", 504)
        if waiting and (upload := waiting.pop()):
            answer(upload)
        return answer(request)

    monkeypatch.setattr(copr, "_answer", slowly)
    copr.before_build = copr.cancel
    assert "/coprs/build/1/ was canceled" in refused(*demo(), "--yes")
    assert changes(copr).count("/api_3/build/create/upload") == 1


def test_the_budget_holds_and_the_project_stays_for_the_next_run(copr, demo):
    words = demo()
    # Pulp has the RPMs, and no redirect leads there.
    copr.uses_pulp, copr.redirects_to_pulp = True, False
    assert (proved(*words, "--budget", 0)["builds"], copr.seen) == (0, [])
    proof = proved(*words, "--budget", 1)
    assert (proof["complete"], proof["patch"], len(copr.jobs), len(copr.projects)) == (False, None, 1, 1)


def test_nothing_is_uploaded_without_consent(copr, demo, tmp_path, monkeypatch):
    (folder := tmp_path / "checkout").mkdir()
    for name in ("demo.spec", "fix.patch", ".env", "build.log", "sources"):
        (folder / name).write_text(demo_spec("idle", build="cat build.log; python3 -c os.environ"))
    words = ["prove", folder / "demo.spec", "--sources", folder, "--chroot", CHROOT, *copr.options]
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n"))
    error = refused(*words, "--budget", 5)
    for said in (
        "builds, with a budget of 5",
        "shared service",
        "the spec and fix.patch (",
        "Anyone",
    ):
        assert said in error
    with pytest.raises(api.BuildauditError, match="not agreed"):
        api.prove(demo()[1], api.Settings(chroot=CHROOT), options=api.Options(engine="copr"))
    assert changes(copr) == []


@pytest.mark.parametrize(("answer", "uploads"), [("\n", 0), ("no\n", 0), ("Y\n", 1)])
def test_a_terminal_is_asked(copr, demo, monkeypatch, answer, uploads):
    copr.before_build = copr.cancel
    keyboard, terminal = pty.openpty()
    with os.fdopen(keyboard, "w") as typing, os.fdopen(terminal) as reading:
        print(answer, end="", file=typing, flush=True)
        monkeypatch.setattr(sys, "stdin", reading)
        assert "Go on? [y/N]" in refused(*demo())
    assert len(copr.jobs) == uploads


@pytest.mark.parametrize(
    ("config", "said"),
    [
        (None, "there is no ~/.config/copr"),
        (lambda text: text.partition("packager\n")[2], "not readable"),
        (lambda text: text.replace("token = ", ""), "not readable"),
        (lambda text: text.replace(TOKEN, f"%{TOKEN}"), "not readable"),
        (lambda text: text.replace("encrypted = false", ""), "https"),
        (lambda text: text.replace("login =", "name ="), "lacks the login"),
        (lambda text: text.replace(TOKEN, f"{TOKEN}x"), "Login invalid/expired"),
    ],
)
def test_a_faulty_login_is_named_and_its_token_is_not(copr, demo, tmp_path, config, said):
    path = tmp_path / ".config/copr"
    path.write_text(config(copr.config())) if config else path.unlink()
    assert said in refused(*demo(), "--yes")
    with pytest.raises(api.BuildauditError) as raised:
        api.prove(demo()[1], api.Settings(chroot=CHROOT), options=api.Options(engine="copr"))
    assert TOKEN not in "".join(traceback.format_exception(raised.value))
    assert changes(copr) == []


def test_the_token_follows_no_redirect_and_is_not_repeated(copr, demo):
    elsewhere, echo = [], Response(f'{{"error": "bad {TOKEN}"}}'.encode(), 400)
    with serve(lambda _request: echo, elsewhere) as url:
        copr.spoil = lambda request, response: redirect(url, 307) if "auth" in request.path else response
        assert "refuses: bad ***" in refused(*demo(), "--yes")
    assert [request.headers["Authorization"] for request in elsewhere] == [None]


@pytest.mark.parametrize("body", [b"null", b"[1]", b'{"items": 3}', b"<html>Are you a bot?</html>", b"\xff"])
def test_a_reply_that_is_not_coprs_gives_a_plain_error(copr, demo, body):
    copr.spoil = lambda _request, _response: Response(body)
    assert copr.url in refused(*demo(), "--yes")


@pytest.mark.parametrize(
    ("more", "said"),
    [
        (["--define", "flavour lite"], "cannot define the macro flavour"),
        (["--add-repo", f"mine={ROOT}"], "cannot use the repo mine"),
        (["--add-repo", "mine=http://me:secret@127.0.0.1:9/"], "has a login"),
        (["--also-chroot", "lab-2-x86_64"], "has no chroot lab-2-x86_64"),
    ],
)
def test_what_copr_cannot_do_is_refused_before_any_upload(copr, demo, more, said):
    assert said in refused(*demo(), "--yes", *more)
    assert changes(copr) == []


def test_a_line_goes_only_if_it_can_in_every_chroot(copr, demo, distro, tmp_path):
    """In the second chroot, `used` is an older version that runs `helper`."""
    other = "lab-2-x86_64"
    rpms = [tool("helper"), data("idle")]
    words = demo(demo_spec("used", "helper", "idle", build="used"), tool("used", version="2"), *rpms)
    (tmp_path / CHROOT).symlink_to("extra")
    copr.chroots[other] = [distro.repo(), make_repo(tmp_path / other, [tool("used", "helper"), *rpms])]
    proof = proved(*words, f"--repo=extra=file://{tmp_path / CHROOT}", "--also-chroot", other)
    assert results(proof) == {"used": "needed", "helper": "needed", "idle": "removable"}
    assert proof["requirements"][1]["reason"].startswith(f"in {other}: ")
    assert (proof["also_chroots"], proof["builds"], len(copr.deleted)) == ([other], len(copr.jobs), 2)
