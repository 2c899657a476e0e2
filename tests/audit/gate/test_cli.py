import shutil
from pathlib import Path

import pytest

from tests.support.cli import ROOT, buildaudit

LAB = Path(__file__).parents[2] / "data/lab"
BUILD = LAB / "dnf4-rebuild"


@pytest.fixture
def policy(tmp_path):
    def write(text):
        (tmp_path / "policy.yaml").write_text(f"version: 1\n{text}\n")
        return tmp_path / "policy.yaml"

    return write


def test_findings_fail_only_on_request():
    assert buildaudit("audit", BUILD).status == 0
    assert buildaudit("audit", BUILD, "--fail-on", "duplicate").status == 0
    ran = buildaudit("audit", BUILD, "--fail-on", "duplicate,in-base")
    assert ran.status == 1
    assert "The gate failed: 1 finding" in ran.out


def test_a_misspelt_trigger():
    ran = buildaudit("audit", BUILD, "--fail-on", "no_evidence")
    assert ran.status == 2
    assert "Did you mean `no-evidence`?" in ran.err


def test_an_ignore_keeps_its_reason(policy):
    path = policy("fail_on: in-base\nignore:\n- {code: in-base, subject: sed, reason: Called directly.}")
    ran = buildaudit("audit", BUILD, "--policy", path, "--format", "json")
    assert ran.status == 0
    assert [each["reason"] for each in ran.json["gate"]["ignored"]] == ["Called directly."]
    assert "in-base" not in [each["code"] for each in ran.json["findings"]]


def test_an_ignored_requirement_is_no_candidate(policy):
    path = policy("ignore:\n- {code: no-evidence, subject: libpng-devel, reason: It brings zlib-devel.}")
    text = buildaudit("audit", BUILD, "--policy", path, "--section", "candidates").out
    assert "2 of 11 BuildRequires show no evidence of use (4 used, 4 unknown, 1 ignored)" in text
    assert "libpng-devel" not in text


def test_a_failed_build_is_an_error():
    assert buildaudit("audit", BUILD, "--fail-on", "error").status == 0
    assert buildaudit("audit", LAB / "without-m4", "--fail-on", "error").status == 1


def test_growth_over_a_snapshot_beside_the_policy(policy, tmp_path):
    buildaudit("show", LAB / "without-m4", "--format", "json", "-o", tmp_path / "base.json")
    for limit, status in ((0, 1), (1, 0)):
        path = policy(f"baseline: base.json\nbudgets:\n  added_growth: {{packages: {limit}}}")
        ran = buildaudit("audit", BUILD, "--policy", path, "--format", "json")
        assert (ran.status, ran.json["gate"]["budgets"][0]["actual"]) == (status, 1)


def test_growth_needs_a_baseline_and_a_baseline_a_budget(policy):
    ran = buildaudit("audit", BUILD, "--policy", policy("budgets:\n  added_growth: {packages: 1}"))
    assert (ran.status, "has no baseline" in ran.err) == (2, True)
    ran = buildaudit("audit", BUILD, "--baseline", BUILD)
    assert (ran.status, "no growth budget" in ran.err) == (2, True)


def test_a_budget_that_cannot_be_checked_does_not_pass(policy):
    path = policy("budgets:\n  added: {download_size: 1 GB}")
    ran = buildaudit("audit", LAB / "dnf5-unbreq", "--policy", path, "--format", "json")
    assert (ran.status, ran.json["gate"]["passed"]) == (2, False)
    assert "added.download_size cannot be checked: the build gives no download size" in ran.err


def test_annotations_name_the_spec_in_the_repository(tmp_path, monkeypatch):
    (tmp_path / "rpm").mkdir()
    spec = shutil.copy(BUILD / "truth.spec", tmp_path / "rpm")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    ran = buildaudit("audit", BUILD, "--spec", spec, "--fail-on", "in-base", "--format", "github")
    assert ran.status == 1
    assert "::error file=rpm/truth.spec,line=27,title=in-base::sed " in ran.out
    assert "::warning file=rpm/truth.spec,line=13,title=no-evidence::" in ran.out


@pytest.mark.parametrize(
    ("group", "limit", "status", "subject"),
    [
        ("requirement", "500 MiB", 1, "libcudnn9-devel-cuda-13"),
        ("requirement", "700 MiB", 0, "libcudnn9-devel-cuda-13"),
        ("feature", "1 GiB", 1, "USE_CUDA=ON"),
        ("runtime", "1 GiB", 1, "tvm019"),
    ],
)
def test_budgets_work_on_estimates(policy, group, limit, status, subject):
    path = policy(f"budgets: {{{group}: {{download_size: {limit}}}}}")
    ran = buildaudit("audit", ROOT / "specs/tvm019", "--policy", path, "--format", "json")
    (check,) = ran.json["gate"]["budgets"]
    assert (ran.status, check["estimate"]) == (status, True)
    assert check["message"].startswith("about ")
    assert subject in check["message"]


@pytest.mark.parametrize(
    ("source", "budget"),
    [
        (ROOT / "specs/tvm019", "requirement: {installed_size: 9 GiB}"),
        (BUILD / "build.log", "requirement: {packages: 99}"),
        (BUILD / "root.log", "feature: {packages: 99}"),
        (LAB / "without-m4", "runtime: {packages: 99}"),
        (BUILD / "build.log", "runtime: {packages: 99}"),
        (ROOT / "specs/tvm019", "runtime: {download_size: 2 GiB}"),
        (ROOT / "specs/tvm019/tvm019.spec", "feature: {packages: 99}"),
    ],
)
def test_a_budget_for_each_does_not_pass_for_lack_of_costs(policy, source, budget):
    ran = buildaudit("audit", source, "--policy", policy(f"budgets: {{{budget}}}"))
    assert (ran.status, "cannot be checked" in ran.err) == (2, True)
