"""A log, or a folder of mock's results, on any web server."""

import contextlib
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote, urlsplit

from buildaudit import http
from buildaudit.errors import BuildauditError
from buildaudit.http.reply import shown
from buildaudit.inputs.origin import Origin, RemoteFile, is_file_name
from buildaudit.inputs.remote.files import MOCK_LOGS, WrongFile, bring, files_in, is_page, names_in
from buildaudit.model.build import Note


def bring_url(url: str, folder: Path) -> Origin:
    parts = urlsplit(url)
    name = unquote(parts.path.rpartition("/")[2])
    named = RemoteFile(name if is_file_name(name) else "download.log", "log", (url,))
    path = bring(named, folder, may_be_page=True)
    if path is None:
        raise http.NotFound(f"there is no log at {shown(url)}", "Check the address.")
    if is_page(path):
        return _from_index(url, path)
    log = name.removesuffix(".gz")
    if log not in MOCK_LOGS or parts.query:
        return Origin(url=url, files=(named,), only_file=named.name)
    # Each of mock's logs tells a part: root.log has the packages, and build.log the failure.
    others = [other + name.removeprefix(log) for other in MOCK_LOGS if other != log]
    return Origin(url=url, files=(named, *_at_hand(files_in(url.rpartition("/")[0] + "/", others), folder)))


def _from_index(url: str, page: Path) -> Origin:
    notes: list[Note] = []
    with page.open("rb") as file:
        names = [] if urlsplit(url).query else names_in(file.read(1 << 20), notes)
    page.unlink()
    files = tuple(_at_hand(files_in(url.rstrip("/") + "/", names), page.parent))
    if not any(file.role == "log" for file in files):
        raise BuildauditError(
            f"{shown(url)} is a web page, not a log",
            "Give the link to the raw log, or a COPR or Koji build's own page.",
        )
    return Origin(url=url, files=files, notes=tuple(notes))


def _at_hand(files: Iterable[RemoteFile], folder: Path) -> Iterable[RemoteFile]:
    """Servers refuse a guessed name in many ways: with 404, with 403, or with a page."""
    for file in files:
        if file.role in ("srpm", "rpm"):
            yield file
            continue
        with contextlib.suppress(http.Forbidden, WrongFile):
            if bring(file, folder):
                yield file
