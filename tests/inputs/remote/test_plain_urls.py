import gzip

import pytest

from buildaudit import http
from tests.support.cli import buildaudit
from tests.support.copr import BAD, GOOD, LAB
from tests.support.server import Response, not_found, serve, serve_folder
from tests.support.services import refusal, show


@pytest.mark.parametrize("path", ["/raw/abc", "/log?id=1", "/?id=1", "/a%20b%2F..", "/x.log.gz"])
def test_any_log_url(path):
    log = LAB / BAD / "mock_output.log"
    with serve(lambda _request: Response(gzip.compress(log.read_bytes()))) as url:
        assert show(url + path)["failure"]["summary"] == show(log)["failure"]["summary"]
    assert not any(path.is_dir() for path in http.cache_folder("builds").iterdir())


def test_one_of_mocks_logs_brings_the_others():
    with serve_folder(LAB) as url:
        assert show(f"{url}/{GOOD}/build.log")["packages"] == show(LAB / GOOD)["packages"] != []


@pytest.mark.parametrize("other", [Response(status=403), Response(b"<!DOCTYPE html><p>Not here")])
def test_a_server_that_has_only_the_log_that_was_named(other):
    log = Response((LAB / GOOD / "build.log").read_bytes())
    with serve(lambda request: log if request.path == "/build.log" else other) as url:
        assert show(f"{url}/build.log")["outcome"] == "success"


@pytest.mark.parametrize("path", ["/result/", "/result"])
def test_a_folder_with_an_index(path):
    def answer(request):
        if request.path.rstrip("/") == "/result":
            links = "".join(f'<a href="/result/{file.name}">x</a>' for file in (LAB / GOOD).iterdir())
            return Response(f"<html>{links}".encode())
        file = LAB / GOOD / request.path.removeprefix("/result/")
        return Response(file.read_bytes()) if file.is_file() else not_found()

    with serve(answer) as url:
        assert show(url + path) == show(LAB / GOOD)


def test_a_snapshot_or_a_spec_at_a_url(tmp_path):
    buildaudit("show", LAB / GOOD, "--format", "json", "-o", tmp_path / "good.json")
    (tmp_path / "a.spec").write_bytes((LAB / GOOD / "truth.spec").read_bytes())
    with serve_folder(tmp_path) as url:
        assert show(f"{url}/good.json") == show(LAB / GOOD)
        assert f"{url}/a.spec holds no build log" in refusal("show", f"{url}/a.spec")


@pytest.mark.parametrize(
    ("response", "words"),
    [
        (not_found(), "there is no log at"),
        (Response(b"\n<!DOCTYPE html><title>build.log</title>"), "a web page, not a log"),
        (Response(status=403), "not open to anonymous clients"),
    ],
)
@pytest.mark.parametrize("name", ["build.log", "paste"])
def test_each_trouble_has_its_own_message(response, words, name):
    with serve(lambda _request: response) as url:
        assert words in refusal("show", f"{url}/{name}")
