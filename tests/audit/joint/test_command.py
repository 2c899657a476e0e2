import json
import subprocess
import sys

import pytest

from buildaudit import api
from tests.support.cli import buildaudit
from tests.support.copr import BAD, GOOD, LAB, Chroot
from tests.support.joint import ARM, X86, build_in, checked, saved
from tests.support.specs import spec_text

LABS = {"lab-1-x86_64": "dnf4-rebuild", "lab-1-aarch64": "dnf4-aarch64"}


@pytest.fixture
def pair(tmp_path):
    return saved(tmp_path, build_in(X86), build_in(ARM, "bison"))


@pytest.fixture
def policy(tmp_path):
    def write(text):
        (tmp_path / "policy.yaml").write_text(f"version: 1\n{text}\n")
        return "--policy", tmp_path / "policy.yaml"

    return write


def result(*words, status=0):
    ran = buildaudit("audit", *words, "--format", "json")
    assert ran.status == status, ran.err
    return checked(json.loads(ran.out))


def unused(joint):
    return [each["subjects"][0] for each in joint["findings"] if each["code"] == "no-evidence"]


def test_the_library_gives_what_the_command_prints(pair):
    assert api.to_json(api.audit_chroots(pair)).decode() == buildaudit("audit", *pair, "--format", "json").out


@pytest.mark.parametrize(
    ("format_name", "words"),
    [
        ("text", "bison           6  partly used  no-evidence  used"),
        ("markdown", "| bison | 6 | partly used | no-evidence | used |"),
        ("html", '<th scope="col">aarch64</th>'),
    ],
)
def test_each_format_has_the_table_and_the_conditional(pair, format_name, words):
    out = buildaudit("audit", *pair, "--all", "--format", format_name).out
    assert words in out
    assert "%ifnarch x86_64\nBuildRequires: bison\n%endif" in out
    assert "audited or not" in " ".join(out.split())


@pytest.mark.parametrize("releases", [5, 7])
def test_many_chroots_fit_80_columns_with_no_verdict_cut(tmp_path, releases):
    long = "perl-" + "Very-" * 12 + "Long"
    fields = {"asked": ["bison", long], "spec": f"BuildRequires: bison {long}"}
    chroots = [
        f"fedora-{44 - n}-{arch}"
        for n in range(releases)
        for arch in ("aarch64", "ppc64le", "s390x", "x86_64")
    ]
    paths = saved(tmp_path, *(build_in(each, "bison" * ("s390x" in each), **fields) for each in chroots))
    lines = buildaudit("audit", *paths).out.splitlines()
    assert max(map(len, lines)) <= 80
    marks = "".join(line.partition("partly used")[2] for line in lines if line.startswith("bison  "))
    assert marks.replace(" ", "") == "--+-" * releases
    assert "abcd  fedora-44: aarch64, ppc64le, s390x, x86_64" in lines or releases > 5


def test_the_gate_takes_only_the_joint_candidates(pair, policy):
    assert unused(result(*pair, "--fail-on", "no-evidence", status=1)) == ["flex"]
    ignoring = policy("fail_on: no-evidence\nignore:\n- {code: no-evidence, subject: flex, reason: Needed.}")
    assert buildaudit("audit", pair[0], *ignoring).status == 1
    joint = result(*pair, *ignoring)
    assert [each["ignored"] for each in joint["requirements"]] == [False, True]
    assert (len(joint["gate"]["ignored"]), joint["gate"]["unused_ignores"]) == (1, [])


def test_a_budget_holds_for_each_chroot(tmp_path, policy):
    paths = saved(tmp_path, build_in(X86), build_in(ARM, asked=["bison", "flex", "gperf"]))
    assert result(*paths, *policy("budgets: {added: {packages: 3}}"))["gate"]["passed"]
    (check,) = result(*paths, *policy("budgets: {added: {packages: 2}}"), status=1)["gate"]["budgets"]
    assert (check["actual"], check["message"]) == (3, f"3 packages in {ARM}")
    growth = policy("baseline: 0.json\nbudgets: {added_growth: {packages: 0}}")
    assert "the only chroot with a baseline" in result(*paths, *growth)["gate"]["budgets"][0]["message"]


def test_the_gate_does_not_pass_over_an_unreadable_build(tmp_path, policy):
    paths = saved(tmp_path, build_in(X86), b"no log")
    assert result(*paths)["gate"] is None
    assert not result(*paths, "--fail-on", "no-evidence", status=2)["gate"]["passed"]
    gate = result(*paths, *policy("budgets: {added: {packages: 9}}"), status=2)["gate"]
    assert gate["budgets"][0]["result"] == "unchecked"


def test_annotations(pair, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    (spec := tmp_path / "demo.spec").write_text(spec_text("BuildRequires: bison\nBuildRequires: flex"))
    ran = buildaudit("audit", *pair, "--spec", spec, "--fail-on", "no-evidence", "--format", "github")
    error, notice = ran.out.splitlines()[:2]
    assert ran.status == 1
    assert error.startswith("::error file=demo.spec,line=7,title=no-evidence::")
    assert notice.startswith("::notice file=demo.spec,line=6,title=condition::")
    assert "`%25ifnarch x86_64`" in notice


def test_a_copr_build_stands_for_its_chroots(copr):
    copr.add(1, LABS).chroots["lab-1-s390x"] = Chroot("skipped", None)
    for source in ("copr:1", f"{copr.url}/coprs/build/1/"):
        joint = result(source)
        assert [each["chroot"] for each in joint["builds"]] == sorted(LABS)
        assert unused(joint) == ["libyaml-devel", "bzip2-devel"]
        assert joint["notes"][0]["code"] == "chroot-skipped"
    for one in (["copr:1/lab-1-x86_64"], ["copr:1", "--chroot", "lab-1-x86_64"]):
        assert "builds" not in buildaudit("audit", *one, "--format", "json").json
    assert buildaudit("audit", "copr:1", "--chroot", "lab-2-x86_64").status == 2


@pytest.mark.parametrize("state", ["pending", "pruned", "not imported"])
def test_a_copr_chroot_without_logs_leaves_no_candidate(copr, state):
    job = copr.add(1, LABS)
    if state == "not imported":
        copr.fail_import(job, b"Error: no space left\n", ["lab-1-aarch64"])
    else:
        job.chroots["lab-1-aarch64"] = Chroot("pending", None) if state == "pending" else Chroot("failed", {})
    joint = result("copr:1")
    assert unused(joint) == []
    assert joint["unjudged_because"].endswith(" in lab-1-aarch64")


def test_a_koji_task_stands_for_its_arches(koji):
    koji.add(100, {"x86_64": "dnf4-rebuild", "aarch64": "dnf4-aarch64"})
    koji.add(110, {"x86_64": GOOD, "aarch64": BAD}, release="2")
    for source in ("koji:100", "koji:truth-1.0-1"):
        joint = result(source, "--spec", LAB / "dnf4-rebuild/truth.spec")
        assert [each["chroot"] for each in joint["builds"]] == ["lab-build-aarch64", "lab-build-x86_64"]
        assert unused(joint) == ["libyaml-devel", "bzip2-devel"]
    assert unused(result("koji:110", "--fail-on", "error", status=1)) == []


def test_without_a_source_it_takes_this_folder(monkeypatch):
    monkeypatch.chdir(LAB / GOOD)
    assert buildaudit("audit").out == buildaudit("audit", ".").out != ""


def test_one_build_loads_none_of_this():
    program = (
        f"import sys, buildaudit.cli.main as m; m.main(['audit', {str(LAB / GOOD)!r}]); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"buildaudit.audit.joint", "buildaudit.render.views.joint"}.isdisjoint(loaded)
