"""The cues' own examples run in `tests/log/test_rules.py`."""

import subprocess
import sys

import pytest

from buildaudit.knowledge.builders import builder_of, is_stamp
from buildaudit.model.task import Task

PAGE = "https://copr.fedorainfracloud.org/coprs/build/7/"


@pytest.mark.parametrize(
    ("service", "label"), [("copr", "COPR"), ("obs", "Open Build Service"), ("dnf", "dnf"), (None, "")]
)
def test_labels(service, label):
    assert builder_of(service).label == label


def test_stamps():
    assert all(map(is_stamp, ["buildtag", "copr_username", "packager", "_host_cpu", "_buildhost"]))
    assert not any(map(is_stamp, ["dist", "vendored_crates", "_with_copr_repos"]))


@pytest.mark.parametrize(
    ("service", "task", "macros"),
    [
        ("copr", Task("7", "@team", url=PAGE), {"buildtag": ".copr7", "vendor": "Fedora Copr - group @team"}),
        ("copr", Task("7", "me", url="https://copr.example/coprs/build/7/"), {"buildtag": ".copr7"}),
        ("copr", Task("%(id)", "me"), {}),
        ("koji", Task("7", "me"), {}),
    ],
)
def test_the_macros_that_a_builder_sets_unseen(service, task, macros):
    assert builder_of(service).implied_macros(task) == macros


WITH_A_NEW_ROW = r"""
import sys
from buildaudit.knowledge.builders import BUILDERS
from buildaudit.knowledge.builders.builder import Builder, Cue

cues = (
    Cue("job", ("farm starts, ",), r"farm starts, version (?P<version>\S+)"),
    Cue("job-package", ("farm adds ",), r"farm adds (?P<nvr>\S+) of (?P<total>\d+)"),
    Cue("job-end", ("farm has ",), r"farm has (?P<result>\w+)"),
)
BUILDERS["farm"] = Builder("The Farm", cues, tool="farmer", clock=r"<(\d+)> ")

from buildaudit.cli.main import main
sys.exit(main(["show", "-"]))
"""


def test_a_new_builder_is_one_row():
    lines = [
        "farm starts, version 3",
        "farm adds bash-5-1 of 2",
        "farm adds gcc-9-1 of 2",
        "",
        "farm has finished",
    ]
    log = "".join(f"<{10 * number}> {line}\n" for number, line in enumerate(lines))
    report = subprocess.check_output([sys.executable, "-c", WITH_A_NEW_ROW], input=log, text=True)
    assert all(words in report for words in ("Succeeded in 40", "The Farm", "farmer 3")), report
    assert "partial" not in report
