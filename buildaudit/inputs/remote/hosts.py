"""Where the services are. An environment variable moves each of them."""

import os
import re

from buildaudit.errors import BuildauditError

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


def address(variable: str) -> str:
    return configured(variable) or DEFAULTS[variable]


def configured(variable: str) -> str | None:
    value = os.environ.get(variable, "").strip().rstrip("/")
    if value and not re.fullmatch(r"https?://([\w.:@%-]+|\[[0-9a-f:]+\](:\d+)?)(/\S*)?", value, re.ASCII):
        raise BuildauditError(f"{variable} is no URL: {value}", "Begin it with https://.")
    return value or None
