import json
from collections import Counter

import pytest

from benchmarks.grades import score
from buildaudit import api
from tests.support.cli import ROOT, buildaudit

EXAMPLE = ROOT / "specs/tvm019"
LAB = ROOT / "tests/data/lab"


def audit(*words):
    ran = buildaudit("audit", *words, "--format", "json")
    assert ran.status == 0, ran.err
    return ran.json


def verdicts(result):
    return {each["requirement"]: each["verdict"] for each in result["requirements"]}


def messages(result):
    return [(each["code"], each["message"]) for each in result["findings"]]


def test_the_full_tvm_log_has_the_labelled_verdicts_and_the_abridged_one_the_same(shared):
    expected = json.loads((shared / "tvm019/expected.json").read_text())
    full = audit(shared / "tvm019/builder-live.log.xz")
    allowed = {
        "verdict_used": {"used"},
        "verdict_used_or_unknown": {"used", "unknown"},
        "verdict_no_evidence": {"no-evidence"},
        "verdict_not_used": {"no-evidence", "unknown"},
    }
    found = verdicts(full)
    assert [name for key in allowed for name in expected[key] if found[name] not in allowed[key]] == []
    lines = {each["name"]: each for each in full["requirements"]}
    assert (found["ocl-icd-devel"], lines["ocl-icd-devel"]["replace_with"]) == ("unknown", ["opencl-headers"])
    assert found["gtest-devel"] == "unknown"
    assert lines["llvm-devel"]["strong"] and lines["libcudnn9-devel-cuda-13"]["strong"]
    abridged = audit(EXAMPLE)
    assert (verdicts(abridged), abridged["packages"]) == (found, full["packages"])
    assert sorted(messages(abridged)) == sorted(messages(full))


def test_the_full_tvm_logs_warnings(shared):
    activity = buildaudit("show", shared / "tvm019/builder-live.log.xz", "--format", "json").json["activity"]
    groups = activity["warnings"]
    assert (sum(each["count"] for each in groups), len({each["place"] for each in groups})) == (4466, 1790)
    assert sum(each["count"] for each in groups if each["flag"] == "-Wdangling-reference") == 4390


def test_what_an_audit_notices_in_the_example():
    result = audit(EXAMPLE)
    found = [
        (each["code"], *each["subjects"]) for each in result["findings"] if each["code"] != "no-evidence"
    ]
    assert found == [
        ("network-in-build", "%prep"),
        ("foreign-arch-repo", *(f"cuda-toolkit-{version}config-common" for version in ("13-3-", "13-", ""))),
        ("release-mismatch", "libcublas-devel-13-3"),
        ("release-mismatch", "libcurand-devel-13-3"),
        ("not-found", "cuda-nvtx-13-3"),
        ("masked-failure", "mv"),
        (
            "ignored-option",
            "CMAKE_CUDA_PROPAGATE_HOST_FLAGS",
            "NNPACK_CLOG_CONTRIB_LIB",
            "USE_MICRO",
            "USE_MICRO_STANDALONE_RUNTIME",
        ),
        ("untested", "gtest-devel"),
        ("switched-off", "cuda-nvtx-13-3"),
        ("split", "tvm019", "tvm019-runtime"),
        ("transitive", "make"),
    ]
    heaviest = result["repos"][0]
    assert heaviest["packages"] == 21
    assert round(100 * heaviest["download_size"] / result["added"]["download_size"]) == 79


def test_evidence_is_at_its_offset():
    log = (EXAMPLE / "builder-live.log").read_bytes()
    result = audit(EXAMPLE)
    for each in (*result["requirements"], *result["findings"]):
        assert each["evidence"] or each.get("verdict") != "used"
        for evidence in each["evidence"]:
            assert log[evidence["offset"] :].lstrip().startswith(evidence["text"].encode())


@pytest.mark.parametrize("source", [EXAMPLE, LAB / "dnf5-unbreq"], ids=["tvm", "unbreq"])
def test_a_snapshot_gives_the_same_audit(source, tmp_path):
    buildaudit("show", source, "--format", "json", "-o", tmp_path / "snapshot.json")
    assert audit(tmp_path / "snapshot.json") == audit(source)


@pytest.mark.parametrize("folder", ["dnf4-rebuild", "dnf4-aarch64", "dnf5-rebuild-verbose", "dnf5-unbreq"])
def test_nothing_that_rebuilds_showed_to_matter_is_a_candidate(folder):
    found = verdicts(audit(LAB / folder))
    needed = ["gcc", "make", "pkgconfig(expat)", "xz-devel"]
    assert {found[name] for name in needed} == {"used"}
    # configure only looks for these, and a log cannot tell that from what it does with bc.
    assert "no-evidence" not in (found["lzo-devel"], found["m4"])
    assert found["libyaml-devel"] == "no-evidence"
    assert found["bzip2-devel"] != "used"


def test_the_text_says_when_there_is_no_spec_and_fits_the_terminal():
    text = buildaudit("audit", EXAMPLE / "builder-live.log").out
    assert "\n10 of 34 BuildRequires show no evidence of use" in text
    assert max(map(len, text.splitlines())) <= 80
    assert "No spec" in buildaudit("audit", LAB / "dnf4-rebuild/root.log").out


def test_without_the_builds_output_the_answer_is_not_that_all_is_well():
    answer = buildaudit("audit", LAB / "dnf4-rebuild/root.log").out.splitlines()[:24]
    assert "The build's own output is not in the logs, so nothing shows what is unused." in answer


# Model-labelled from the logs: what each plainly shows in use, and what it rightly leaves as candidates.
CORPUS = {
    "copr-example-f30": ("gcc", ""),
    "copr2015-log4r-f21": ("rubygem-minitest rubygems-devel", ""),
    "copr2016-motionpaint-1.3-a": ("python3-devel", ""),
    "koji-shim-15-el7": ("git gnu-efi-devel pesign", ""),
    "koji-shim-15-el8": ("git gnu-efi-devel elfutils-libelf-devel pesign", ""),
    "koji-shim-15.4-f32": ("gcc make git dos2unix elfutils-libelf-devel pesign", ""),
    "mock-cardano-result": (
        "autoconf gcc git gmp-devel libffi-devel libtool make systemd-devel zlib-devel",
        "ncurses-devel",
    ),
    "mock-clear-modemmanager-ok": ("glib-dev libgudev-dev libmbim-dev libqmi-dev", ""),
    "mock-ghcup-f34": ("curl", ""),
    "mock-gshogi-b": ("gcc desktop-file-utils python3-devel", ""),
    "mock-libsodium-f34": ("autoconf gcc git libtool make", ""),
    "mock-monit-el7": ("gcc make openssl-devel pam-devel", ""),
    "mock-nethserver-ssp": ("nethserver-devtools", ""),
    "mock-nginx-1.30.3-el8": ("libzstd-devel modsecurity pcre2-devel perl zlib-devel", "openssl-devel"),
    "mock-onedrive-f42-console": ("dbus-devel ldc libcurl-devel sqlite-devel", ""),
    "mock-ruby193-el6": (
        "db4-devel gdbm-devel libyaml-devel ncurses-devel readline-devel",
        "",
    ),
    "mock-vmod-drupal7-el7": ("autoconf automake libtool python-docutils", ""),
    "mock-vmod-dynamic-el7-b": ("autoconf automake gcc libtool varnish-devel", ""),
    "mock-vodka-f42-appended": ("gcc-c++ tree", ""),
    "mock-zstd-f43": ("execstack gcc gcc-c++ lz4-devel make xz-devel zlib-ng-compat-devel", "gtest-devel"),
}


@pytest.mark.parametrize("name", CORPUS)
def test_corpus_verdicts(shared, name):
    used, candidates = (set(names.split()) for names in CORPUS[name])
    found = verdicts(audit(shared / "corpus" / name))
    assert {package for package in used if found[package] != "used"} == set()
    assert {package for package, verdict in found.items() if verdict == "no-evidence"} == candidates


def test_the_log_alone_gives_no_harmful_advice_on_the_measured_projects(shared):
    settings = api.Settings(only_repos=(api.Repo("lab", (shared / "projects").as_uri()),))
    counts = Counter()
    for truth in (shared / "projects").glob("*/truth.json"):
        counts += score(api.audit(truth.parent, settings), json.loads(truth.read_text())["lines"])
    assert (counts["lines"], counts["harmful"], counts["named"]) == (76, 0, 1)
