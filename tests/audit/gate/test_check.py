import pytest
from msgspec.structs import replace

from buildaudit.audit.gate.budgets import check_budget
from buildaudit.audit.gate.check import judge
from buildaudit.audit.gate.policy import Budget, Ignore, Policy
from buildaudit.audit.result import Audit, Finding
from buildaudit.audit.run import audit_source
from buildaudit.inputs.source import Source
from buildaudit.model.build import Build, Phase
from buildaudit.model.package import BuiltRpm, Package
from buildaudit.model.settings import Settings
from buildaudit.render.annotations import annotations
from tests.support.audits import build_of, installed, spec_with


def package(name, stage="static", **sizes):
    return Package(name, 0, "1", "1", "noarch", stage=stage, **sizes)


def build(*packages, **changes):
    return replace(Build(outcome="success", packages=packages, packages_complete=True), **changes)


def checked(name, limit, new, old=None, in_percent=False):
    group, measure = name.split(".")
    scope = group.removesuffix("_growth")
    budget = Budget(scope=scope, measure=measure, growth=scope != group, limit=limit, in_percent=in_percent)
    check = check_budget(budget, Audit(), new, old)
    return check.result, check.actual


BASE = package("base", "base")
A, B = package("a", download_size=100), package("b", "dynamic", download_size=50)


def test_the_limit_itself_is_allowed():
    assert checked("buildroot.packages", 3, build(BASE, A, B)) == ("met", 3)
    assert checked("added.download_size", 150, build(BASE, A, B)) == ("met", 150)
    assert checked("added.download_size", 149, build(BASE, A, B)) == ("exceeded", 150)


def test_a_part_can_exceed_a_budget_and_never_meet_it():
    assert checked("buildroot.download_size", 99, build(BASE, A)) == ("exceeded", 100)
    assert checked("buildroot.download_size", 999, build(BASE, A)) == ("unchecked", None)
    cached = build(A, B, packages_complete=False)
    assert checked("buildroot.packages", 9, cached) == ("unchecked", None)
    assert checked("added.packages", 9, cached) == ("met", 2)


@pytest.mark.parametrize(
    "unclear",
    [Build(), build(BASE, outcome="failure"), build(package("a", None))],
    ids=["no-log", "died", "no-stages"],
)
def test_nothing_seen_is_not_nothing_added(unclear):
    assert checked("added.packages", 9, unclear) == ("unchecked", None)


def test_a_build_that_failed_late_has_its_buildroot():
    assert checked("added.packages", 9, build(A, outcome="failure", phases=(Phase("%build", 1),))) == (
        "met",
        1,
    )


def test_growth():
    old, new = build(BASE, A), build(BASE, A, B)
    assert checked("buildroot_growth.packages", 0, new, old) == ("exceeded", 1)
    assert checked("buildroot_growth.packages", 0, old, new) == ("met", -1)
    assert checked("buildroot_growth.download_size", 50, new, old) == ("met", 50)
    assert checked("added_growth.download_size", 50, new, old, in_percent=True) == ("met", 50)
    assert checked("added_growth.download_size", 49.9, new, old, in_percent=True) == ("exceeded", 50)
    assert checked("added_growth.packages", 500, new, build(BASE), in_percent=True) == ("exceeded", 2)
    assert checked("buildroot_growth.download_size", 50, new, old, in_percent=True) == ("unchecked", None)


@pytest.mark.parametrize("measure", ["download_size", "installed_size"])
def test_download_and_installed_sizes_are_never_compared(measure):
    new = build(package("c", installed_size=10))
    assert checked(f"added_growth.{measure}", 10**9, new, build(A)) == ("unchecked", None)


def test_a_baseline_of_another_chroot():
    new, old = build(A, chroot="fedora-43-x86_64"), build(A, chroot="epel-9-x86_64")
    assert checked("added_growth.packages", 9, new, old) == ("unchecked", None)


def finding(code, severity, *subjects, line=None, message="m"):
    return Finding(code=code, severity=severity, message=message, subjects=subjects, line=line)


AUDIT = Audit(
    findings=(
        finding("no-evidence", "warning", "python3dist(a[b])"),
        finding("shadowed", "error", "x", "y"),
        finding("in-base", "info", "sed"),
    )
)


@pytest.mark.parametrize(
    ("word", "failing"),
    [("info", (0, 1, 2)), ("warning", (0, 1)), ("error", (1,)), ("in-base", (2,)), ("duplicate", ())],
)
def test_fail_on(word, failing):
    gate = judge(AUDIT, Build(), Policy(fail_on=(word,))).gate
    assert (gate.failing, gate.passed) == (failing, not failing)


def test_an_ignore_must_cover_every_subject():
    def ignoring(*pairs):
        ignores = tuple(Ignore(code=code, subject=subject, reason="r") for code, subject in pairs)
        result = judge(AUDIT, Build(), Policy(ignores=ignores))
        return [each.code for each in result.findings], result.gate.unused_ignores

    some = ignoring(("no-evidence", "*(a[b])"), ("shadowed", "x"), ("in-base", "se"))
    assert some == (["shadowed", "in-base"], ("in-base se",))
    assert ignoring(("shadowed", "x"), ("shadowed", "y"), ("in-base", None)) == (["no-evidence"], ())


def test_annotations_stay_one_command_each():
    audit = Audit(findings=(finding("duplicate", "info", line=7, message="100%0A\n::error::x\r\x1b"),))
    assert annotations(audit, "a,b:c%.spec") == (
        "::notice file=a%2Cb%3Ac%25.spec,line=7,title=duplicate::100%250A%0A::error::x\\r\\x1b\n"
    )


def checked_each(scope, limit, asked, **fields):
    build = build_of(asked, **fields)
    budget = Budget(scope=scope, measure="packages", growth=False, limit=limit, in_percent=False)
    return check_budget(budget, audit_source(Source(build, Settings())), build, None).result


def test_lines_that_name_the_same_package_count_together():
    known = {
        "others": [installed("libpng", direct=False)],
        "spec": spec_with("libpng-devel", "pkgconfig(libpng)"),
    }
    assert [checked_each("requirement", limit, ["libpng-devel"], **known) for limit in (1, 2)] == [
        "exceeded",
        "met",
    ]


def test_packages_of_no_known_line_may_hide_an_excess():
    strays = [installed(name, direct=False, version=name) for name in ("x", "y")]
    results = [checked_each("requirement", limit, ["a", "b"], others=strays) for limit in (1, 2)]
    assert results == ["unchecked", "met"]


def test_a_bcond_counts_with_the_side_that_is_in_force():
    spec = spec_with("%bcond lean 0", "%if %{without lean}", "a", "b", "%endif")
    assert [checked_each("feature", limit, ["a", "b"], spec=spec) for limit in (1, 2)] == ["exceeded", "met"]


def test_a_runtime_budget_is_met_only_with_the_spec():
    built = (BuiltRpm("app", 0, "1", "1", "x86_64", ("app = 1-1",), ("a",)),)
    results = [checked_each("runtime", 1, ["a"], built=built, spec=spec) for spec in (None, spec_with("a"))]
    assert results == ["unchecked", "met"]
