import re

import pytest

from buildaudit.audit.codes import CODES
from buildaudit.model.failure import Failure
from tests.support.audits import COMPILES, audit_of, findings, installed, spec_with
from tests.support.cli import ROOT, buildaudit


def said(audit, code):
    return [(finding.subjects, finding.line) for finding in findings(audit, code)]


def test_the_docs_have_one_entry_for_each_code_with_its_severity():
    entries = re.findall(r"(?m)^## `(\S+)`\n\n(\w+)", (ROOT / "docs/findings.md").read_text())
    assert [(code, severity.lower()) for code, severity in entries] == list(CODES.items())


def test_declared_against_installed():
    audit = audit_of(["gcc", "make"], spec=spec_with("gcc", "absent-devel", "bash"))
    assert [each.status for each in audit.requirements] == ["installed", "not-installed", "in-base"]
    assert said(audit, "not-installed") == [(("absent-devel",), 5)]
    assert said(audit, "in-base") == [(("bash",), 6)]
    assert said(audit, "undeclared") == [(("make",), None)]


def test_part_of_a_buildroot_does_not_show_what_is_missing():
    audit = audit_of(["gcc"], spec=spec_with("gcc", "sed"), packages_complete=False)
    assert said(audit, "not-installed") == []


def test_only_the_requirement_that_failed_the_install_is_missing():
    failure = Failure("dependency", None, "", dependencies=("absent >= 2",))
    audit = audit_of([], "", spec=spec_with("gcc", "absent >= 2"), outcome="failure", failure=failure)
    assert [(each.code, each.subjects, each.severity) for each in audit.findings] == [
        ("build-failed", ("dependency",), "error"),
        ("not-installed", ("absent",), "error"),
    ]


def test_a_cut_log_is_no_clean_result():
    assert [each.code for each in audit_of(["gcc"], outcome="incomplete").findings] == ["log-incomplete"]


@pytest.mark.parametrize(
    ("build", "severities", "verdict"),
    [
        ({"name": "other"}, ["error"], "unknown"),
        ({"version": "2"}, ["warning"], "no-evidence"),
        ({"name": "rh-app", "version": "1"}, [], "no-evidence"),
    ],
)
def test_a_spec_that_is_not_the_builds(build, severities, verdict):
    audit = audit_of(["doxygen"], spec=spec_with("doxygen"), **build)
    assert [each.severity for each in findings(audit, "spec-mismatch")] == severities
    assert audit.requirements[0].verdict == verdict


def test_a_condition_that_cannot_be_evaluated_accuses_nothing():
    audit = audit_of(["doxygen"], spec=spec_with("%if %(true)", "doxygen", "absent", "%endif"))
    assert {finding.code for finding in audit.findings} == {"unevaluated"}
    assert {each.verdict for each in audit.requirements} == {"unknown"}


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["xz-devel", "xz-devel >= 5"], [(("xz-devel",), 5)]),
        (["xz-devel", "pkgconfig(liblzma)"], [(("xz-devel",), 4)]),
        (["xz-devel >= 5", "xz-devel < 6"], []),
    ],
)
def test_duplicates(lines, expected):
    assert said(audit_of(["xz-devel"], spec=spec_with(*lines)), "duplicate") == expected


def test_a_used_package_that_only_arrives_through_another_names_the_line_to_add():
    others = [installed(name, direct=False) for name in ("zlib-devel", "xz-devel")]
    (finding,) = findings(audit_of(["gcc"], others=others, links=["libz.so.1()(64bit)"]), "transitive")
    assert finding.message.endswith("Add: BuildRequires: zlib-devel")


@pytest.mark.parametrize(
    ("repo", "arch", "count"),
    [("vendor_aarch64", "noarch", 1), ("vendor_amd64", "noarch", 0), ("vendor_aarch64", "x86_64", 0)],
)
def test_a_repo_of_another_arch(repo, arch, count):
    assert len(findings(audit_of([installed("a", repo=repo, arch=arch)]), "foreign-arch-repo")) == count


@pytest.mark.parametrize(("fields", "count"), [({"release": "2"}, 1), ({}, 0), ({"version": "7"}, 0)])
def test_headers_and_library_of_different_builds(fields, count):
    audit = audit_of(["liba-devel"], others=[installed("liba", direct=False, **fields)])
    assert len(findings(audit, "release-mismatch")) == count


def test_weak_dependencies():
    audit = audit_of(["gcc"], others=[installed("extra", direct=False, weak=True)])
    assert said(audit, "weak-dependency") == [(("extra",), None)]


def test_failed_tests_in_a_successful_build():
    audit = audit_of([], "+ make check\nPASS: a\nFAIL: b", phase="%check")
    assert said(audit, "tests-failed") == [(("b",), None)]


def test_options_that_macros_pass_to_every_project_are_no_finding():
    warning = COMPILES + "Manually-specified variables were not used by the project:\n LIB_SUFFIX\n"
    assert said(audit_of([], warning + "-- Build"), "ignored-option") == []
    assert said(audit_of([], warning + " WITH_X\n-- Build"), "ignored-option") == [(("WITH_X",), None)]


def test_a_compiler_and_make_are_to_be_declared_even_where_the_base_has_them():
    others = [installed(name, "base") for name in ("gcc", "make", "sed")]
    audit = audit_of(["bc"], "+ sed -n 1p a\n+ make\ngcc -o app app.c", others=others)
    assert [finding.subjects for finding in findings(audit, "transitive")] == [("gcc",), ("make",)]


def test_lines_of_the_base_are_not_in_the_default_report():
    source = ROOT / "tests/data/lab/dnf4-rebuild"
    said = "sed is already in the base buildroot"
    for options, is_shown in (((), False), (("--format", "github"), False), (("--all",), True)):
        assert (said in buildaudit("audit", source, *options).out) == is_shown
    assert said in buildaudit("audit", source, "--fail-on", "in-base", "--format", "github").out
