"""Koji, which runs mock and prints nothing of its own."""

import re

from buildaudit.knowledge.builders.builder import Builder, SideLog

ROOT_NAME = r"(?P<tag>.+)-(?P<buildroot>[0-9]{2,10})-(?P<repo>[0-9]{1,10})"
REPO_URL = r"(?P<files>https?://.+)/repos/(?P<tag>[^/]+)/[0-9]+/(?P<arch>[^/]+)/?"
KOJI = Builder(
    "Koji",
    logs=("mock_output.log",),
    side_logs=(SideLog("checkout.log"),),
    root_name=ROOT_NAME,
    makes_own_repos=True,
    # A tag's mock.yum.best is written to the repo's section, where dnf does not read it.
    asks_for_best=False,
    stamps=("vendor", "packager", "distribution", r"_host\w*", "_topdir"),
)


def main_tag(tag: str) -> str:
    """The tag that a side tag was made from."""
    return re.sub(r"-side-[0-9]+.*", "", tag)


def later_repos(url: str) -> tuple[str, ...]:
    """For a numbered repo, the latest ones of its tag and, since side tags go too, of the main tag."""
    if not (found := re.fullmatch(REPO_URL, url)):
        return ()
    tags = dict.fromkeys([found["tag"], main_tag(found["tag"])])
    return tuple(f"{found['files']}/repos/{tag}/latest/{found['arch']}" for tag in tags)
