"""Koji, which runs mock and prints nothing of its own."""

from buildaudit.knowledge.builders.builder import Builder

ROOT_NAME = r"(?P<tag>.+)-(?P<buildroot>[0-9]{2,10})-(?P<repo>[0-9]{1,10})"
KOJI = Builder(
    "Koji",
    logs=("mock_output.log",),
    side_logs={"checkout.log": ""},
    root_name=ROOT_NAME,
    makes_own_repos=True,
    # A tag's mock.yum.best is written to the repo's section, where dnf does not read it.
    asks_for_best=False,
    stamps=("vendor", "packager", "distribution", r"_host\w*", "_topdir"),
)
