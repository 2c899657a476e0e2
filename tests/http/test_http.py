import gzip
import hashlib
import pickle
import threading
import time

import pytest

from buildaudit import __version__, http
from buildaudit.http import client
from tests.support.server import Response, redirect, serve, serve_folder

CHALLENGE = b'<html><script id="anubis_challenge"></script><img src="/.within.website/x/a.webp"></html>'
HTML = {"Content-Type": "text/html; charset=utf-8"}


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr(time, "sleep", asked.append)
    return asked


def in_turn(*responses):
    waiting = list(responses)
    return lambda _request: waiting.pop(0) if len(waiting) > 1 else waiting[0]


def test_it_gives_its_own_name(tmp_path):
    (tmp_path / "a b").write_bytes(b"text")
    seen = []
    with serve_folder(tmp_path, seen) as url:
        assert http.get(f"{url}/a%20b") == b"text"
    assert seen[0].headers["User-Agent"] == f"buildaudit/{__version__}"


def test_file_urls_work_alike(tmp_path):
    (tmp_path / "a b").write_bytes(b"text")
    assert http.get((tmp_path / "a b").as_uri()) == b"text"
    with pytest.raises(http.NotFound):
        http.get((tmp_path / "absent").as_uri())


def test_a_server_cannot_redirect_to_a_local_file(tmp_path):
    (tmp_path / "private").write_text("private")
    with (
        serve(in_turn(redirect((tmp_path / "private").as_uri()))) as url,
        pytest.raises(http.HttpError, match="cannot request"),
    ):
        http.get(url)


def test_a_redirect_loop_ends():
    with serve(in_turn(redirect("/"))) as url, pytest.raises(http.HttpError, match="redirects"):
        http.get(url)


@pytest.mark.parametrize("headers", [{}, {"Content-Encoding": "gzip"}])
def test_a_gz_file_keeps_its_checksum_with_or_without_the_header(tmp_path, headers):
    packed = gzip.compress(b"<metadata/>")
    with serve(in_turn(Response(packed, headers=headers))) as url:
        digest = http.download(
            f"{url}/primary.xml.gz", tmp_path / "new/file", f"sha512:{hashlib.sha512(packed).hexdigest()}"
        )
    assert (tmp_path / "new/file").read_bytes() == packed
    assert digest == hashlib.sha256(packed).hexdigest()


def test_gzip_for_the_journey_is_undone():
    with serve(in_turn(Response(gzip.compress(b"{}"), headers={"Content-Encoding": "gzip"}))) as url:
        assert http.get(f"{url}/api") == b"{}"


@pytest.mark.parametrize(
    ("response", "options", "problem"),
    [
        (Response(b"x" * 100, cut_after=50), {}, http.Unreachable),
        (Response(b"other"), {"checksum": "sha256:" + "0" * 64}, http.WrongChecksum),
        (Response(b"other"), {"checksum": "crc:1"}, http.HttpError),
        (Response(b"other"), {"checksum": "sha256:"}, http.HttpError),
        (Response(b"x" * 101), {"limit": 100}, http.TooLarge),
        (
            Response(gzip.compress(bytes(1 << 22)), headers={"Content-Encoding": "gzip"}),
            {"limit": 1 << 20},
            http.TooLarge,
        ),
        (Response(CHALLENGE, headers=HTML), {}, http.BotChallenge),
        (Response(CHALLENGE, 403, HTML), {}, http.BotChallenge),
        (Response(b"part", 206), {}, http.HttpError),
        (Response(status=410), {}, http.NotFound),
    ],
)
def test_a_failed_download_leaves_the_old_file_and_nothing_else(tmp_path, response, options, problem):
    target = tmp_path / "file"
    target.write_text("old")
    with serve(in_turn(response)) as url, pytest.raises(problem):
        http.download(f"{url}/file", target, **options)
    assert list(tmp_path.iterdir()) == [target]
    assert target.read_text() == "old"


def test_a_download_that_breaks_off_is_tried_again(tmp_path):
    with serve(in_turn(Response(b"whole", cut_after=2), Response(b"whole"))) as url:
        http.download(url, tmp_path / "file")
    assert (tmp_path / "file").read_bytes() == b"whole"


def test_a_log_that_mentions_a_challenge_is_not_one():
    with serve(in_turn(Response(CHALLENGE, headers={"Content-Type": "text/plain"}))) as url:
        assert http.get(url) == CHALLENGE


def test_it_waits_as_long_as_retry_after_says(waits):
    with serve(in_turn(Response(status=429, headers={"Retry-After": "7"}), Response(b"ok"))) as url:
        assert http.post(url, b"call", "text/xml") == b"ok"
    assert waits == [7]


def test_it_gives_up_at_once_when_asked_to_wait_for_long(waits):
    seen = []
    with (
        serve(in_turn(Response(status=503, headers={"Retry-After": "3600"})), seen) as url,
        pytest.raises(http.Unreachable) as raised,
    ):
        http.get(url)
    assert (len(seen), waits) == (1, [])
    assert "3600 seconds" in raised.value.hint


def test_retries_are_bounded():
    seen = []
    with serve(in_turn(Response(status=504)), seen) as url, pytest.raises(http.Unreachable, match="504"):
        http.get(url)
    assert len(seen) == 1 + client.RETRIES


def test_a_silent_server_times_out(monkeypatch):
    monkeypatch.setattr(client, "READ_SECONDS", 0.05)
    done = threading.Event()
    with serve(lambda _request: done.wait(5) and Response()) as url:
        with pytest.raises(http.Unreachable, match="timed out"):
            http.get(url)
        done.set()


def test_messages_hide_passwords_and_cross_processes():
    with serve(in_turn(Response(b"why", 404))) as url, pytest.raises(http.NotFound) as raised:
        http.get(url.replace("://", "://me:secret@"))
    copy = pickle.loads(pickle.dumps(raised.value))
    assert "secret" not in copy.message
    assert (copy.status, copy.body) == (404, b"why")


@pytest.mark.parametrize("url", ["", "http://", "http://[", "gopher://127.0.0.1/", "http://127.0.0.1:99999/"])
def test_a_malformed_address_gets_a_message(url):
    with pytest.raises(http.HttpError, match="cannot request"):
        http.get(url)
