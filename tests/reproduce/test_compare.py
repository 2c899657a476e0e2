import pytest
from msgspec.structs import replace

from buildaudit.model.package import BuiltRpm
from buildaudit.reproduce.compare import compare_buildroots, compare_files, compare_outcomes, compare_results
from tests.support.models import build, failed
from tests.support.rpms import Rpm, build_rpms

BROKEN = failed("compile", "a.c: error: x")


@pytest.mark.parametrize(
    ("original", "same"),
    [
        (build("a-1-1", "b-1-1"), True),
        (build("a-1-1", packages_complete=False), True),
        (build("a-1-1"), False),
        (build("a-1-1", "b-1-2"), False),
        (build("a-1:1-1", "b-1-1"), False),
        (build("a-1-1", "c-1-1", packages_complete=False), False),
        (build(packages_complete=False), None),
    ],
)
def test_buildroots(original, same):
    assert compare_buildroots(original, build("a-1-1", "b-1-1")).same is same


@pytest.mark.parametrize(
    ("original", "rebuilt", "same"),
    [
        (build(), build(), True),
        (BROKEN, BROKEN, True),
        (BROKEN, build(), False),
        (build(), BROKEN, False),
        (BROKEN, failed("compile", "b.c: error: y"), False),
        (BROKEN, failed("link", "a.c: error: x"), False),
        (build(outcome="incomplete"), build(), None),
        (BROKEN, build(outcome="failure"), None),
        (replace(BROKEN, failure=replace(BROKEN.failure, missing_log="build.log")), BROKEN, None),
    ],
)
def test_outcomes(original, rebuilt, same):
    assert compare_outcomes(original, rebuilt).same is same


def test_the_originals_error_counts_also_where_another_comes_first():
    first, second = "a.c:1: error: x undeclared", "b.c:2: error: y undeclared"
    original, rebuilt = failed("compile", first), failed("compile", second)
    assert compare_outcomes(original, rebuilt, f"{second}\n{first}\n".encode()).same is True
    assert compare_outcomes(original, rebuilt, f"{second}\n".encode()).same is False


def made(*requires, release="1"):
    return build(built=(BuiltRpm("a", 0, "1", release, "x86_64", ("a = 1",), requires),))


@pytest.mark.parametrize(
    ("original", "same"),
    [
        (made("libz.so.1"), [True, True]),
        (made("libz.so.1", "rpmlib(X) <= 1"), [True, True]),
        (made("libz.so.2"), [True, False]),
        (made("libz.so.1", release="2"), [False, True]),
        (build(built=(BuiltRpm("a", 0, "1", "1", "x86_64"),)), [True, None]),
        (build(), [None]),
    ],
)
def test_results(original, same):
    assert [check.same for check in compare_results(original, made("libz.so.1"))] == same


def test_files(tmp_path):
    old = build_rpms(tmp_path / "old", [Rpm("a", files={"/same": "", "/other": "1", "/lost": ""})])
    new = build_rpms(
        tmp_path / "new", [Rpm("a", requires=["b"], files={"/same": "", "/other": "2", "/new": ""})]
    )
    assert compare_files(old, new).differences == (
        "a: /lost is missing",
        "a: /new is new",
        "a: /other has another digest",
        "a now requires b",
    )
    assert (compare_files(old, old).same, compare_files([], new).same) == (True, None)
