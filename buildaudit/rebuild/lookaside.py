"""Where a dist-git repository keeps its tarballs."""

import re
from collections.abc import Sequence

from buildaudit.model.task import Task
from buildaudit.rebuild import safety

# A dist-git address, and the folder of its lookaside cache.
_KNOWN = (
    (
        r"https://gitlab\.com/redhat/centos-stream/(rpms/[^/]+?)(?:\.git)?/?",
        r"https://sources.stream.centos.org/sources/\1",
    ),
    (
        r"https://(?:src|pkgs)\.fedoraproject\.org/(?:forks/[^/]+/)?(rpms/[^/]+?)(?:\.git)?/?",
        r"https://src.fedoraproject.org/repo/pkgs/\1",
    ),
)
# The last is a guess that fits any address.
LOOKASIDES = (
    *_KNOWN,
    (r"(https?://[^/]+)/forks/[^/]+/(rpms/[^/]+?)(?:\.git)?", r"\1/repo/pkgs/\2"),
    (r"(https?://[^/]+)/(?:git/)?(.+?)(?:\.git)?/?", r"\1/repo/pkgs/\2"),
)
_FILE_IN_LOOKASIDE = re.compile(r"(.+)/([^/]+)/(?:md5|sha\d+)/[0-9a-f]+/\2")
_REMOTES = (
    (r"(https?://)(?:[^/]*@)?(.+)", r"\1\2"),
    (r"(?:ssh|git)://(?:[^/]*@)?([^/:]+)(?::\d+)?/(.+)", r"https://\1/\2"),
    (r"(?:[^/]*@)?([^/:]+):(?!//)/?(.+)", r"https://\1/\2"),
)


def lookaside_of(repo: str, task: Task) -> str | None:
    """Where the log shows a download from the cache, that settles it."""
    for url in task.lookaside_urls:
        if found := _FILE_IN_LOOKASIDE.fullmatch(safety.web_address(url) or ""):
            return found[1]
    return _rewritten(repo, LOOKASIDES)


def lookaside_of_remotes(remotes: Sequence[str]) -> str | None:
    """A known dist-git comes before a fork elsewhere. The user's name and password are dropped."""
    addresses = [url for remote in remotes if (url := safety.web_address(_rewritten(remote, _REMOTES)))]
    # A checkout can have both Fedora's and CentOS Stream's, and a fork is on the host of its original.
    hosts = [url.split("/")[2] for url in addresses]
    addresses.sort(key=lambda url: hosts.index(url.split("/")[2]))
    found = (_rewritten(url, rules) for rules in (_KNOWN, LOOKASIDES) for url in addresses)
    return next(filter(None, found), None)


def _rewritten(address: str, rules: Sequence[tuple[str, str]]) -> str | None:
    for pattern, template in rules:
        if found := re.fullmatch(pattern, address):
            return found.expand(template)
    return None
