"""`prove` with an engine that can pin, erase and watch nothing."""

import pytest

from buildaudit.inputs.load import load_source
from buildaudit.model.settings import Settings
from buildaudit.model.task import Repo
from buildaudit.prove.run import prove
from buildaudit.rebuild.engines import ENGINES
from buildaudit.rebuild.limits import Limits
from buildaudit.rebuild.plan import Options
from tests.support.distro.fixtures import make_srpm
from tests.support.rpms import Rpm, make_repo
from tests.support.trials import Farm, demo_spec, tool

pytestmark = pytest.mark.usefixtures("bindings")


@pytest.fixture
def farm(tmp_path, monkeypatch):
    """Offers the RPMs, and returns a function that proves the spec."""
    monkeypatch.setitem(ENGINES, "farm", Farm)

    def offering(spec, *rpms):
        monkeypatch.setattr(Farm, "offered", [Rpm("buildsys-build"), *rpms])
        repo = Repo("os", make_repo(tmp_path / "repo", Farm.offered).as_uri())
        settings = Settings(chroot="lab-1-x86_64", only_repos=(repo,))
        source = load_source(str(make_srpm(tmp_path, spec)), settings)
        return lambda **limits: prove(source, Options(engine="farm"), Limits(**limits))[0]

    return offering


def results(proof):
    return {row.requirement: row.result for row in proof.requirements}


def test_what_needs_no_ability_is_settled_and_the_rest_is_unproven(farm):
    spec = demo_spec("suite", "part", "idle", "plugin", build="suite\nplugin > out.txt || true")
    rpms = [tool("suite", requires=["part"]), tool("part"), tool("idle"), tool("plugin", "echo feature")]
    proof = farm(spec, *rpms)()
    assert results(proof) == {
        "suite": "needed",
        "part": "unproven",
        "idle": "removable",
        "plugin": "changes-output",
    }
    part = proof.requirements[1]
    assert ("cannot erase" in part.reason, part.tried, part.action) == (True, False, "keep")
    assert "no-access-times" in [note.code for note in proof.notes]


def test_a_repo_that_is_updated_between_two_trials_proves_nothing(farm):
    proved = farm(demo_spec("used", "idle", build="used"), tool("used"), tool("idle"))
    assert proved(budget=1).builds == 1
    Farm.offered.append(tool("used", version="2"))
    proof = proved()
    assert (results(proof)["idle"], proof.patch) == ("unproven", None)
    assert "cannot pin packages, and the buildroot differs in used-" in proof.requirements[1].reason


def test_random_bytes_clear_no_line_where_the_opened_files_are_not_known(farm):
    proof = farm(demo_spec("idle", build="head -c 3000 /dev/urandom > out.bin"), tool("idle"))()
    assert results(proof) == {"idle": "unproven"}
    assert "which files the build read is not known" in proof.requirements[0].reason


def test_a_long_spec_is_not_tried_line_by_line(farm):
    names = [f"tool{number}" for number in range(17)]
    proof = farm(demo_spec(*names, build="\n".join(names)), *map(tool, names))()
    tried = [row.result for row in proof.requirements if row.tried]
    assert (tried, proof.patch) == (["needed"] * 3, None)
    assert {row.result for row in proof.requirements if not row.tried} == {"unproven"}
