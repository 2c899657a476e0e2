import json
import lzma

import pytest

from tests.support.cli import ROOT, buildaudit

PAIRS = [
    ("koji-shim-15-el7", "koji-shim-15-el8"),
    ("koji-shim-15.4-f32", "koji-shim-15.4-f33"),
    ("koji-shim-15-el8", "koji-shim-15.8-el9"),
    ("mock-nginx-1.30.3-el8", "mock-nginx-1.30.4-el8"),
    ("mock-gshogi-a", "mock-gshogi-b"),
    ("mock-gshogi-b", "mock-gshogi-c"),
    ("mock-gshogi-c", "mock-gshogi-d"),
    ("copr2016-example-f23-ok", "copr2016-example-f23-fail"),
    ("copr2016-motionpaint-1.3-a", "copr2016-motionpaint-1.3-b"),
    ("copr2016-motionpaint-1.4", "copr2016-motionpaint-1.5"),
    ("copr2015-log4r-f20", "copr2015-log4r-f21"),
    ("mock-clear-modemmanager-round1", "mock-clear-modemmanager-ok"),
]
EXAMPLE = ROOT / "specs" / "tvm019" / "builder-live.log"


def nvras(packages):
    return {"{name}-{version}-{release}.{arch}".format(**package) for package in packages}


@pytest.fixture(params=["abridged", "full"])
def tvm_log(request):
    if request.param == "abridged":
        return EXAMPLE.read_bytes()
    return lzma.decompress((request.getfixturevalue("shared") / "tvm019/builder-live.log.xz").read_bytes())


def test_a_log_and_its_snapshot_do_not_differ(tvm_log, tmp_path):
    log, snapshot = tmp_path / "a.log", tmp_path / "a.json"
    log.write_bytes(tvm_log)
    buildaudit("show", log, "--format", "json", "-o", snapshot)
    for other in (log, snapshot):
        ran = buildaudit("diff", log, other, "--exit-code")
        assert (ran.status, ran.out.splitlines()[1]) == (0, "No differences.")


def test_one_version_changed_throughout_is_the_one_difference(tvm_log, tmp_path):
    old, new = tmp_path / "old.log", tmp_path / "new.log"
    old.write_bytes(tvm_log)
    (sed,) = [p for p in buildaudit("show", old, "--format", "json").json["packages"] if p["name"] == "sed"]
    new.write_bytes(tvm_log.replace(f"{sed['version']}-{sed['release']}".encode(), b"4.10-1.el10"))
    ran = buildaudit("diff", old, new, "--format", "json", "--exit-code")
    diff = ran.json
    assert ran.status == 1
    assert [(c["name"], c["new"]["version"]) for c in diff["packages"].pop("changed")] == [("sed", "4.10")]
    assert diff["packages"].pop("unchanged") == 452
    filled = {key for key, value in diff.items() if (any(value.values()) if type(value) is dict else value)}
    assert filled == {"schema", "old", "new", "differs", "suspects", "groups"}


@pytest.mark.parametrize(("old", "new"), PAIRS)
def test_package_changes_equal_the_recorded_buildroots(shared, old, new):
    corpus = shared / "corpus"
    expected = json.loads((corpus / "expected.json").read_text())
    before, after = (
        set(
            expected[name].get("packages")
            or nvras(buildaudit("show", corpus / name, "--format=json").json["packages"])
        )
        for name in (old, new)
    )
    found = buildaudit("diff", corpus / old, corpus / new, "--format", "json").json["packages"]
    changed = found["changed"]
    assert nvras(found["removed"] + found["seen_only_in_old"] + [c["old"] for c in changed]) == before - after
    assert nvras(found["added"] + found["seen_only_in_new"] + [c["new"] for c in changed]) == after - before


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("mock-gshogi-c", "mock-gshogi-d"),
        ("copr2016-motionpaint-1.3-a", "copr2016-motionpaint-1.3-b"),
        ("copr2016-example-f23-ok", "copr2016-example-f23-cached"),
    ],
)
def test_rebuilds_of_one_version_show_no_noise(shared, old, new):
    assert buildaudit("diff", shared / "corpus" / old, shared / "corpus" / new, "--exit-code").status == 0


@pytest.mark.parametrize("words", [[EXAMPLE], [EXAMPLE, EXAMPLE, "--last-good"], ["-", "-"]])
def test_the_wrong_number_of_builds_is_refused(words):
    ran = buildaudit("diff", *words)
    assert (ran.status, ran.out) == (2, "")
    assert ran.err.startswith("buildaudit: ")
