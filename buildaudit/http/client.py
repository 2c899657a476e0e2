"""Requests with time-outs and bounded retries, and a plain message for each way in which they fail."""

import contextlib
import itertools
import os
import threading
from collections.abc import Iterator
from urllib.parse import urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter, Retry

from buildaudit import __version__
from buildaudit.http.problems import BotChallenge, BrokeOff, Forbidden, HttpError, NotFound, Unreachable
from buildaudit.http.reply import CHUNK_BYTES, Reply, shown

CONNECT_SECONDS = 10
READ_SECONDS = 60
RETRIES = 3
BACKOFF_SECONDS = 0.5
LONGEST_RETRY_AFTER_SECONDS = 60

_PASSING_TROUBLE = (429, 500, 502, 503, 504)
_CHALLENGE_MARKS = (b"/.within.website/", b"anubis_challenge", b"/cdn-cgi/challenge-platform/h/")
_BY_HAND = "Save the logs with a browser, and give buildaudit the file or its folder."
_per_thread = threading.local()


class _Retry(Retry):
    def increment(self, method=None, url=None, response=None, *rest, **more):  # type: ignore[no-untyped-def]
        # Coming back sooner than asked would be rude, and waiting that long would look like a hang.
        if response and (self.get_retry_after(response) or 0) > LONGEST_RETRY_AFTER_SECONDS:
            raise urllib3.exceptions.MaxRetryError(more["_pool"], url)
        return super().increment(method, url, response, *rest, **more)


@contextlib.contextmanager
def request(url: str, body: bytes | None = None, content_type: str | None = None) -> Iterator[Reply]:
    with _send(url, body, content_type) as response:
        # COPR labels a stored .gz with Content-Encoding. Unpacking it would break its name and its checksum.
        unpack = "Content-Encoding" in response.headers and not _is_gzip_name(response.url)
        chunks = _chunks(response, url, unpack)
        first = next(chunks, b"")
        _check(response, url, first)
        length = response.headers.get("Content-Length", "")
        size = int(length) if length.isdecimal() and not unpack else None
        yield Reply(size, itertools.chain([first], chunks))


def _send(url: str, body: bytes | None, content_type: str | None) -> requests.Response:
    try:
        headers = {"Accept-Encoding": "identity" if _is_gzip_name(url) else "gzip"}
        return _session().request(
            "GET" if body is None else "POST",
            url,
            data=body,
            headers=headers | ({"Content-Type": content_type} if content_type else {}),
            timeout=(CONNECT_SECONDS, READ_SECONDS),
            stream=True,
        )
    except requests.exceptions.SSLError as error:
        raise Unreachable(
            f"no secure connection to {_host(url)}: {_root_cause(error)}",
            "If it has a private certificate authority, name its certificate in REQUESTS_CA_BUNDLE.",
        ) from error
    except (requests.ConnectionError, requests.Timeout) as error:
        # After a redirect, the host that failed is not the one that was asked.
        failed = error.request.url if error.request and error.request.url else url
        raise Unreachable(
            f"cannot reach {_host(failed)}: {_root_cause(error)}",
            "Check the network and any proxy settings. Local files and fetched folders need no network.",
        ) from error
    except (requests.RequestException, urllib3.exceptions.HTTPError, ValueError) as error:
        raise HttpError(f"cannot request {shown(url)}: {shown(str(error))}", "Check the address.") from error


def _session() -> requests.Session:
    # A forked worker must not share its parent's connections.
    if getattr(_per_thread, "pid", None) != os.getpid():
        retry = _Retry(
            total=RETRIES,
            connect=1,
            read=1,
            other=0,
            allowed_methods=("GET", "POST"),
            status_forcelist=_PASSING_TROUBLE,
            backoff_factor=BACKOFF_SECONDS,
            raise_on_status=False,
        )
        session = requests.Session()
        session.headers["User-Agent"] = f"buildaudit/{__version__}"
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        _per_thread.pid, _per_thread.session = os.getpid(), session
    current: requests.Session = _per_thread.session
    return current


def _chunks(response: requests.Response, url: str, unpack: bool) -> Iterator[bytes]:
    try:
        yield from response.raw.stream(CHUNK_BYTES, decode_content=unpack)
    except urllib3.exceptions.HTTPError as error:
        raise BrokeOff(
            f"the download of {shown(url)} broke off: {_root_cause(error)}",
            "Nothing of it was kept. Try again.",
        ) from error


def _check(response: requests.Response, url: str, start: bytes) -> None:
    status = response.status_code
    answer = f"{status} {response.reason or ''}".strip()
    is_page = response.headers.get("Content-Type", "").startswith("text/html")
    problem: HttpError
    if is_page and any(mark in start for mark in _CHALLENGE_MARKS):
        problem = BotChallenge(
            f"{_host(response.url)} answered with a bot challenge, which only a browser can pass", _BY_HAND
        )
    elif status in (404, 410):
        problem = NotFound(f"there is nothing at {shown(url)} ({answer})", "Check the address.")
    elif status in _PASSING_TROUBLE:
        wait = response.headers.get("Retry-After", "")
        problem = Unreachable(
            f"{_host(response.url)} is busy or in trouble: it answered {answer}",
            f"It asks to be left alone for {wait} seconds." if wait.isdecimal() else "Try again later.",
        )
    elif status in (401, 403):
        problem = Forbidden(f"{shown(url)} is not open to anonymous clients ({answer})", _BY_HAND)
    elif status != 200:
        problem = HttpError(f"{shown(url)} answered {answer}", "Check the address.")
    else:
        return
    problem.status, problem.body = status, start
    raise problem


def _is_gzip_name(url: str) -> bool:
    return urlsplit(url).path.endswith((".gz", ".tgz"))


def _host(url: str) -> str:
    return urlsplit(shown(url)).netloc


def _root_cause(error: BaseException) -> str:
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or str(error)
