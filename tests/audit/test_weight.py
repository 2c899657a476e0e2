"""Where the weight is, without metadata."""

import json
import lzma

import pytest

from buildaudit import api
from buildaudit.model.settings import Settings
from buildaudit.model.task import Repo
from buildaudit.render.views.audit import audit_report
from tests.support.audits import audit_of, installed, spec_with
from tests.support.cli import ROOT, buildaudit
from tests.support.rpms import Rpm, make_repo

EXAMPLE = ROOT / "specs/tvm019"
MIB = 1 << 20


@pytest.mark.parametrize("name", ["tvm", "zork"])
def test_the_whole_tvm_log_under_any_name(shared, tmp_path, name):
    log = lzma.decompress((shared / "tvm019/builder-live.log.xz").read_bytes())
    path = tmp_path / "builder-live.log"
    path.write_bytes(log.replace(b"tvm", name.encode()).replace(b"TVM", name.upper().encode()))
    expected = json.loads((shared / "tvm019/weight.json").read_text().replace("tvm", name))
    audit = api.audit(path)

    owners = {each.name: each.requirement for each in audit.packages}
    assert {package: owners[package] for package in expected["brought_by"]} == expected["brought_by"]
    features = {each.option: (each.requirements, each.enabled) for each in audit.features}
    for option, line in expected["features"].items():
        assert features[option] == ((line,), option != "USE_NVTX")
    pulled_in = {each.name: {*each.cost.names} for each in audit.runtime}
    for rpm, packages in expected["runtime"].items():
        assert pulled_in[rpm] >= {*packages}
        assert not [package for package in pulled_in[rpm] if "-devel" in package]

    (cost,) = (each.cost for each in audit.requirements if each.name == "libcudnn9-devel-cuda-13")
    assert (cost.estimate, cost.download_size // MIB, cost.named.download_size) == (True, 619, 10 << 10)
    assert (
        sum(each.download_size for each in audit.packages if each.requirement)
        > 0.85 * audit.added.download_size
    )
    screen = "\n".join(buildaudit("audit", path).out.splitlines()[:24])
    for words in (
        "1.9 GiB",
        "libcudnn9-devel",
        "USE_CUDNN",
        "libcublas-devel",
        "USE_CUBLAS",
        "doxygen",
        "Next,",
    ):
        assert words in screen


def test_why_answers_from_the_estimate_and_says_so():
    text = " ".join(buildaudit("why", EXAMPLE, "libcudnn9-cuda-13").out.split())
    assert "probably comes with libcudnn9-devel-cuda-13 (line 57). This is an estimate from the log." in text
    why = api.why(EXAMPLE, "llvm-libs")
    assert (why.estimate, why.exact) == (True, False)
    assert {chain.requirement for chain in why.chains} == {"llvm-devel", "libglvnd-devel"}
    assert "the log has no clue" in " ".join(buildaudit("why", EXAMPLE, "npth").out.split())


def test_a_package_that_two_lines_name_is_shared():
    spec = spec_with("pkgconfig(zip)", "zip-devel", "other")
    audit = audit_of(["zip-devel", "other"], others=[installed("zip", direct=False)], spec=spec)
    (library,) = (each for each in audit.packages if each.name == "zip")
    assert (library.requirement, library.brought_by) == (None, ("pkgconfig(zip)", "zip-devel"))
    assert [each.cost.packages for each in audit.requirements] == [0, 0, 1]


def test_where_the_base_is_not_known_only_the_named_package_counts():
    packages = [installed(name, None, None) for name in ("zip-devel", "zip")]
    (line,) = audit_of([], others=packages, spec=spec_with("zip-devel")).requirements
    assert (line.cost.names, line.cost.lower_bound, line.cost.estimate) == (("zip-devel",), True, False)


@pytest.mark.parametrize("is_listed", [True, False])
def test_metadata_outranks_the_estimate_which_fills_its_gaps(tmp_path, is_listed):
    rpms = [
        Rpm("bash"),
        Rpm("tool", requires=["zip"] * is_listed),
        *[Rpm("zip-devel"), Rpm("zip")] * is_listed,
    ]
    settings = Settings(only_repos=(Repo("main", make_repo(tmp_path, rpms).as_uri()),))
    audit = audit_of(["zip-devel", "tool"], others=[installed("zip", direct=False)], settings=settings)
    (library,) = (each for each in audit.packages if each.name == "zip")
    assert library.requirement == ("tool" if is_listed else "zip-devel")
    assert [each.cost.estimate for each in audit.requirements] == [not is_listed] * 2


def test_a_snapshot_without_the_order_and_the_reported_options_says_so(tmp_path):
    snapshot = json.loads(api.to_json(api.show(EXAMPLE)))
    del snapshot["install_order"], snapshot["activity"]["reported_options"], snapshot["activity"]["states"]
    (tmp_path / "old.json").write_text(json.dumps(snapshot))
    audit = api.audit(tmp_path / "old.json")
    for result in (audit, api.why(tmp_path / "old.json", "llvm")):
        (note,) = (note.message for note in result.notes if note.code == "older-snapshot")
        assert "install_order and activity.reported_options" in note
    assert audit.packages[0] == api.audit(EXAMPLE).packages[0]
    assert [each.verdict for each in audit.requirements] == [
        each.verdict for each in api.audit(EXAMPLE).requirements
    ]


def test_a_heavy_line_that_another_may_need_shows_a_range():
    others = [installed(name, direct=False, download_size=30 << 20) for name in ("kit", "one", "two")]
    audit = audit_of(
        ["kit-devel", "small"], others=others, install_order=(("kit", "kit-devel", "one", "two", "small"),)
    )
    cost = audit.requirements[0].cost
    assert (cost.packages, cost.up_to.packages) == (0, 2)
    table = audit_report(audit).sections[0].blocks[0]
    assert [(row[0].text, row[2].text) for row in table.rows] == [
        ("kit-devel", "~ 0 B to 30 MiB"),
        ("small", "~ 1.0 KiB"),
    ]
