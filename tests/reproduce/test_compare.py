import pytest
from msgspec.structs import replace

from buildaudit.inputs.load import load_source
from buildaudit.model.package import BuiltRpm
from buildaudit.rebuild.pin import Pin
from buildaudit.reproduce.compare import (
    compare_buildroots,
    compare_files,
    compare_outcomes,
    compare_results,
    verdict,
)
from buildaudit.reproduce.result import Check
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


def script(output, section="%build"):
    ending = f"error: Bad exit status from /var/tmp/rpm-tmp.a1B2c3 ({section})"
    return f"Executing({section}): /bin/sh -e /var/tmp/rpm-tmp.a1B2c3\n{output}\n{ending}\n"


def unpackaged(*files):
    return "error: Installed (but unpackaged) file(s) found:\n" + "".join(f"   {file}\n" for file in files)


def failing_tests(*names):
    return script("+ pytest\n" + "\n".join(f"FAILED t.py::{name} - assert 0" for name in names), "%check")


def patch(name):
    output = (
        f"+ /usr/bin/patch -p1 -i /builddir/build/SOURCES/{name}\npatching file a.c\nHunk #1 FAILED at 52."
    )
    return script(output + "\n1 out of 1 hunk FAILED -- saving rejects to file a.c.rej", "%prep")


@pytest.mark.parametrize(
    ("original", "rebuilt", "same"),
    [
        (unpackaged("/a", "/b"), unpackaged("/b", "/a"), True),
        (unpackaged("/a"), unpackaged("/b"), False),
        (unpackaged("/a"), unpackaged("/a", "/b"), False),
        (failing_tests("a", "b"), failing_tests("b", "a"), True),
        (failing_tests("a"), failing_tests("a", "b"), False),
        (patch("a.patch"), patch("a.patch"), True),
        (patch("a.patch"), patch("b.patch"), False),
        (script("+ one"), script("+ one"), True),
        (script("+ one"), script("+ other"), False),
        (script("+ one\nGiving up on all of this"), script("+ other\nGiving up on all of this"), False),
        (script("+ one"), script("+ one", "%install"), False),
        (script("a.c:1:1: error: x undeclared"), script("b.c:1:1: error: x undeclared"), False),
        ("Child return code was: 1\n", "Child return code was: 1\n", None),
    ],
)
def test_failures_that_look_alike_are_told_apart(tmp_path, original, rebuilt, same):
    def read(name, text):
        (tmp_path / name).write_text(
            f"Mock Version: 6.0\nBuilding for target x86_64\n{text}RPM build errors:\n"
        )
        return load_source(str(tmp_path / name)).build

    before, after = read("old.log", original), read("new.log", rebuilt)
    assert (before.outcome, after.outcome) == ("failure", "failure")
    assert compare_outcomes(before, after, rebuilt.encode()).same is same


def test_another_version_differs_also_where_the_log_lists_no_rpms():
    assert [check.same for check in compare_results(build(version="1"), build(version="2"))] == [False]


@pytest.mark.parametrize(
    ("same", "matches"),
    [
        ({"buildroot": True}, True),
        ({"buildroot": None, "outcome": True}, True),
        ({"buildroot": True, "outcome": None}, None),
        ({"buildroot": True, "outcome": True, "rpms": None}, True),
        ({"buildroot": None, "outcome": True, "rpms": None}, None),
        ({"buildroot": True, "outcome": True, "rpms": True, "files": False}, False),
    ],
)
def test_the_verdict(same, matches):
    assert verdict([Check(subject, value, "") for subject, value in same.items()]) is matches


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


@pytest.mark.usefixtures("bindings")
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


@pytest.mark.usefixtures("bindings")
def test_an_original_that_cannot_be_read_costs_only_its_own_comparison(tmp_path):
    rpms = build_rpms(tmp_path, [Rpm("a", files={"/a": "a"})])
    (tmp_path / "b.rpm").write_text("half a download")
    check = compare_files([*rpms, tmp_path / "b.rpm"], rpms)
    assert check.same is None
    assert check.summary.startswith("the same digests for 1 file of 1 RPM; b.rpm is no RPM")


def test_another_distributions_build_of_a_recorded_package_is_a_difference():
    original = build("a-1-1")
    [recorded] = original.packages
    pin = Pin(wanted=recorded, status="substituted", found=recorded, origin="stand-in: Rocky")
    check = compare_buildroots(original, original, [pin])
    assert (check.same, check.differences) == (False, ("a-1-1.x86_64 is from stand-in: Rocky",))
