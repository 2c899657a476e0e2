"""What a pasted URL or a short form such as copr:123 points to. Nothing here uses the network."""

import re
from collections.abc import Callable
from urllib.parse import parse_qsl, unquote, urlsplit

from buildaudit.errors import BuildauditError
from buildaudit.http.reply import shown
from buildaudit.inputs.remote import hosts
from buildaudit.inputs.remote.hosts import Koji
from buildaudit.model.record import Record

SOURCE_BUILD = "srpm-builds"
"""What COPR has in place of a chroot for the step that makes the SRPM."""


class CoprBuild(Record):
    frontend: str
    id: int
    chroot: str | None = None

    @property
    def url(self) -> str:
        return f"{self.frontend}/coprs/build/{self.id}/" + (f"#{self.chroot}" if self.chroot else "")

    def __str__(self) -> str:
        if self.frontend != hosts.own_copr():
            return self.url
        return f"copr:{self.id}" + (f"/{self.chroot}" if self.chroot else "")


class CoprFolder(Record):
    """A result folder, which can be read without knowing its frontend."""

    url: str
    owner: str
    project: str
    chroot: str
    id: int
    package: str | None


class CoprProject(Record):
    frontend: str
    owner: str
    dirname: str
    chroot: str | None = None


class KojiTask(Record):
    koji: Koji
    id: int
    arch: str | None = None

    @property
    def url(self) -> str:
        return f"{self.koji.web}/taskinfo?taskID={self.id}"

    def __str__(self) -> str:
        return f"koji:{self.id}" if self.koji == hosts.own_koji() else self.url


class KojiBuild(Record):
    koji: Koji
    id_or_nvr: int | str
    arch: str | None = None


class KojiBuildroot(Record):
    koji: Koji
    id: int


class PlainUrl(Record):
    url: str


Reference = CoprBuild | CoprFolder | CoprProject | KojiTask | KojiBuild | KojiBuildroot | PlainUrl

_ID = r"(?P<id>[0-9]{1,12})"
_CHROOT = r"(?P<chroot>[\w.+]+(?:-[\w.+]+)+)"
_ROOT = r"(?P<root>https?://.+?)"
_PROJECT = r"(?P<group>g/)?(?P<owner>[^/]+)/(?P<project>[^/]+)"
_FILE = r"(?:/[^/]*)?"
_COPR_FORMS = "Use copr:ID or copr:ID/CHROOT, such as copr:1234567/fedora-43-x86_64."
_KOJI_FORMS = "Use koji:TASK, koji:TASK/ARCH or koji:NAME-VERSION-RELEASE/ARCH."


def parse_reference(text: str) -> Reference:
    text = text.strip()
    scheme, _, rest = text.partition(":")
    if scheme.lower() == "copr":
        return _short_copr(rest.strip(" /"))
    if scheme.lower() == "koji":
        return _short_koji(rest.strip(" /"))
    try:
        # zsh escapes a pasted URL, and quotes keep the backslashes.
        parts = urlsplit(re.sub(r"\\(?=[?=&#])", "", text))
    except ValueError as error:
        raise BuildauditError(f"{shown(text)} is no valid URL: {error}", "Check the address.") from error
    place = f"{parts.scheme}://{parts.netloc}{re.sub('/+', '/', parts.path)}".rstrip("/")
    for form, read in _URL_FORMS:
        found = re.fullmatch(form, place, re.ASCII)
        if found and (reference := read(found, dict(parse_qsl(parts.query)) | {"#": parts.fragment})):
            return reference
    return PlainUrl(parts._replace(fragment="").geturl())


def _short_copr(text: str) -> Reference:
    if found := re.fullmatch(rf"{_ID}(?:[/-]{_CHROOT})?", text, re.ASCII):
        return CoprBuild(hosts.own_copr(), int(found["id"]), found["chroot"])
    project = rf"(?P<owner>@?[\w.-]*[a-zA-Z][\w.-]*)/(?P<project>[\w.:+-]+)(?:/{_CHROOT})?"
    if found := re.fullmatch(project, text, re.ASCII):
        return CoprProject(hosts.own_copr(), found["owner"], found["project"], found["chroot"])
    raise BuildauditError(f"copr:{text} names no COPR build", _COPR_FORMS)


def _short_koji(text: str) -> Reference:
    found = re.fullmatch(rf"(?:{_ID}|(?P<nvr>[^/\s]+(?:-[^/\s-]+){{2}}))(?:/(?P<arch>\w+))?", text, re.ASCII)
    if not found:
        raise BuildauditError(f"koji:{text} names no Koji task", _KOJI_FORMS)
    if found["nvr"]:
        return KojiBuild(hosts.own_koji(), found["nvr"], found["arch"])
    return KojiTask(hosts.own_koji(), int(found["id"]), found["arch"])


def _copr_page(found: re.Match[str], query: dict[str, str]) -> Reference:
    chroot = re.fullmatch(_CHROOT, unquote(query["#"]), re.ASCII)
    return CoprBuild(found["root"], int(found["id"]), chroot[0] if chroot else None)


def _copr_task(found: re.Match[str], _query: dict[str, str]) -> Reference:
    return CoprBuild(found["root"], int(found["id"]), unquote(found["chroot"] or SOURCE_BUILD))


def _copr_project(found: re.Match[str], _query: dict[str, str]) -> Reference | None:
    owner = ("@" if found["group"] else "") + unquote(found["owner"])
    return None if owner == "build" else CoprProject(found["root"], owner, unquote(found["project"]))


def _copr_folder(found: re.Match[str], _query: dict[str, str]) -> Reference:
    return CoprFolder(
        url=f"{found['folder']}/",
        owner=unquote(found["owner"]),
        project=unquote(found["project"]).partition(":")[0],
        chroot=unquote(found["chroot"]),
        id=int(found["id"]),
        package=unquote(found["package"]) if found["package"] else None,
    )


def _koji_page(found: re.Match[str], query: dict[str, str]) -> Reference:
    koji, page = hosts.koji_with_pages_at(found["root"]), found["page"]
    key = {"buildinfo": "buildID", "buildrootinfo": "buildrootID", "rpmlist": "buildrootID"}.get(
        page, "taskID"
    )
    if not re.fullmatch(_ID, query.get(key, "")):
        raise BuildauditError(
            f"{shown(found[0])} lacks a number for {key}", "Paste the whole address, in quotes."
        )
    number = int(query[key])
    if key == "taskID":
        return KojiTask(koji, number)
    return KojiBuild(koji, number) if key == "buildID" else KojiBuildroot(koji, number)


def _koji_task_file(found: re.Match[str], _query: dict[str, str]) -> Reference | None:
    koji = hosts.koji_with_files_at(found["root"])
    return KojiTask(koji, int(found["id"])) if koji else None


def _koji_build_file(found: re.Match[str], _query: dict[str, str]) -> Reference | None:
    koji = hosts.koji_with_files_at(found["root"])
    return KojiBuild(koji, unquote(found["nvr"]).replace("/", "-"), found["arch"]) if koji else None


_URL_FORMS: tuple[tuple[str, Callable[[re.Match[str], dict[str, str]], Reference | None]], ...] = (
    (rf"{_ROOT}/coprs/(?:{_PROJECT}/)?build/{_ID}", _copr_page),
    (rf"{_ROOT}/backend/get-(?:srpm-)?build-task/{_ID}(?:-(?P<chroot>[^/]+))?", _copr_task),
    (rf"{_ROOT}/coprs/{_PROJECT}(?:/(?:builds|packages|monitor))?", _copr_project),
    (
        rf"(?P<folder>{_ROOT}/results/(?P<owner>[^/]+)/(?P<project>[^/]+)/(?P<chroot>[^/]+)"
        rf"/(?P<id>[0-9]{{8,12}})(?:-(?P<package>[^/]+))?){_FILE}",
        _copr_folder,
    ),
    (rf"{_ROOT}/(?P<page>taskinfo|getfile|watchlogs|buildinfo|buildrootinfo|rpmlist)", _koji_page),
    (rf"{_ROOT}(?:/vol/[^/]+)?/work/tasks/[0-9]+/{_ID}{_FILE}", _koji_task_file),
    (
        rf"{_ROOT}(?:/vol/[^/]+)?/packages/(?P<nvr>[^/]+/[^/]+/[^/]+)"
        rf"(?:/data/logs(?:/(?P<arch>\w+){_FILE})?)?",
        _koji_build_file,
    ),
)
