"""Where the services are. An environment variable moves each of them."""

import os
import re
from urllib.parse import urlsplit

from buildaudit.errors import BuildauditError
from buildaudit.model.record import Record

DEFAULTS = {
    "BUILDAUDIT_COPR_URL": "https://copr.fedorainfracloud.org",
    "BUILDAUDIT_FEDORA_KOJI_URL": "https://koji.fedoraproject.org/koji",
    "BUILDAUDIT_STREAM_KOJI_URL": "https://kojihub.stream.centos.org/koji",
    "BUILDAUDIT_FEDORA_UPDATES_ARCHIVE_URL": "https://fedoraproject-updates-archive.fedoraproject.org",
    "BUILDAUDIT_FEDORA_ARCHIVE_URL": "https://dl.fedoraproject.org/pub/archive",
    "BUILDAUDIT_CENTOS_VAULT_URL": "https://vault.centos.org",
    "BUILDAUDIT_ROCKY_VAULT_URL": "https://dl.rockylinux.org/vault/rocky",
    "BUILDAUDIT_ALMA_VAULT_URL": "https://repo.almalinux.org/vault",
}
_FILE_ROOTS = {"koji.fedoraproject.org": "https://kojipkgs.fedoraproject.org"}


class Koji(Record):
    web: str
    hub: str
    files: str


def address(variable: str) -> str:
    return _configured(variable) or DEFAULTS[variable]


def own_copr() -> str:
    """The instance that `copr:ID` means."""
    return address("BUILDAUDIT_COPR_URL")


def own_koji() -> Koji:
    """The instance that `koji:TASK` means."""
    web = _configured("BUILDAUDIT_KOJI_URL")
    usual = _usual_layout(web) if web else fedora_koji()
    return Koji(
        usual.web,
        _configured("BUILDAUDIT_KOJI_HUB_URL") or usual.hub,
        _configured("BUILDAUDIT_KOJI_FILES_URL") or usual.files,
    )


def fedora_koji() -> Koji:
    return _usual_layout(address("BUILDAUDIT_FEDORA_KOJI_URL"))


def stream_koji() -> Koji:
    return _usual_layout(address("BUILDAUDIT_STREAM_KOJI_URL"))


def known_kojis() -> list[Koji]:
    return list(dict.fromkeys([own_koji(), fedora_koji(), stream_koji()]))


def koji_with_pages_at(web: str) -> Koji:
    return next((koji for koji in known_kojis() if _same(koji.web, web)), None) or _usual_layout(web)


def koji_with_files_at(files: str) -> Koji | None:
    known = next((koji for koji in known_kojis() if _same(koji.files, files)), None)
    if known is None and files.endswith("/kojifiles"):
        return _usual_layout(files.removesuffix("files"))
    return known


def _usual_layout(web: str) -> Koji:
    """Koji installs its pages, hub and files side by side as /koji, /kojihub and /kojifiles."""
    root = web.rpartition("/")[0] if urlsplit(web).path else web
    return Koji(
        f"{root}/koji" if web in (root, f"{root}/kojihub") else web, f"{root}/kojihub", _file_root(root)
    )


def _file_root(root: str) -> str:
    return _FILE_ROOTS.get(urlsplit(root).netloc, f"{root}/kojifiles")


def _same(one: str, other: str) -> bool:
    """Old links have http where the host now has https."""
    return one.partition("://")[2] == other.partition("://")[2]


def _configured(variable: str) -> str | None:
    value = os.environ.get(variable, "").strip().rstrip("/")
    if value and not re.fullmatch(r"https?://([\w.:@%-]+|\[[0-9a-f:]+\](:\d+)?)(/\S*)?", value, re.ASCII):
        raise BuildauditError(f"{variable} is no URL: {value}", "Begin it with https://.")
    return value or None
