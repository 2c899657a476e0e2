"""The step between COPR's source build and its chroots, which puts the SRPM into dist-git."""

import contextlib
import html
import re
from collections.abc import Iterator

from msgspec.structs import replace

from buildaudit import http
from buildaudit.http.reply import shown
from buildaudit.inputs.origin import Origin, RemoteFile
from buildaudit.inputs.remote.copr_api import SOURCE_BUILD, CoprApi, Job
from buildaudit.knowledge.builders.copr_endings import NOT_IMPORTED
from buildaudit.log.refusal import is_web_page
from buildaudit.model.build import Note, unread_note

_NO_CHROOT = "the SRPM was made, and the project has no chroot for this package"
_NO_LOG = Note("no-import-log", "The log of the import was not found. COPR keeps it for a few weeks.")


def with_import(origin: Origin, api: CoprApi, job: Job) -> Origin:
    """For a source that failed. The API has one state for the source build and the import."""
    # The SRPM gets its address in the build's own folder only once it is made.
    if f"/{SOURCE_BUILD}/{job.id:08d}/" not in (job.source.url or ""):
        return origin
    if not job.chroots:
        return replace(origin, reason=_NO_CHROOT)
    origin, note = replace(origin, reason=NOT_IMPORTED), _NO_LOG
    # It is on another host, whose trouble must not cost the other logs. So it is tried here first.
    for url in _addresses(api, job):
        try:
            if not is_web_page(http.get(url)):
                return replace(origin, files=(*origin.files, RemoteFile("import.log", "log", (url,))))
            note = unread_note(f"{shown(url)} is a web page, not the file")
        except http.NotFound:
            continue
        except http.HttpError as error:
            note = unread_note(error.message)
    return replace(origin, notes=(*origin.notes, note))


def _addresses(api: CoprApi, job: Job) -> Iterator[str]:
    """The API has none. The build's page links to the log for 14 days, and dist-git keeps it for 30."""
    linked = None
    with contextlib.suppress(http.HttpError):
        page = http.get(f"{api.frontend}/coprs/build/{job.id}/").decode(errors="replace")
        # The page also links to addresses that the submitter gave.
        linked = re.search(rf'href="(https?://[^"\s]{{1,2000}}/{job.id}\.log)">import\.log<', page)
    if linked:
        yield html.unescape(linked[1])
        return
    repos = (api.stored_settings(job.id, chroot).git_repo for chroot in job.chroots)
    if host := re.match(r"https?://[^/]+", next(filter(None, repos), "")):
        yield f"{host[0]}/per-task-logs/{job.id}.log"
