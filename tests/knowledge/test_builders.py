"""The cues' own examples run in `tests/log/test_rules.py`."""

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
