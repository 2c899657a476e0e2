"""`prove` with an engine that can pin, erase and watch nothing."""

import pytest
from msgspec.structs import replace

from buildaudit.inputs.load import load_source
from buildaudit.model.recording import Files, RecordedPackage, Recording
from buildaudit.model.settings import Settings
from buildaudit.model.task import Repo
from buildaudit.prove.candidates import Scope
from buildaudit.prove.run import prove
from buildaudit.rebuild.engines import ENGINES
from buildaudit.rebuild.limits import Limits
from buildaudit.rebuild.plan import Options
from tests.support.distro.fixtures import make_srpm
from tests.support.rpms import Rpm, make_repo
from tests.support.trials import Farm, data, demo_spec, tool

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

        def proved(try_all=False, record=None, **limits):
            recorded = replace(source, build=replace(source.build, record=record))
            return prove(recorded, Options(engine="farm"), Limits(**limits), Scope(try_all=try_all))[0]

        return proved

    return offering


def results(proof):
    return {row.requirement: row.result for row in proof.requirements}


def test_what_needs_no_ability_is_settled_and_the_rest_is_unproven(farm):
    spec = demo_spec("suite", "part", "idle", "plugin", build="suite\nplugin > out.txt || true")
    rpms = [tool("suite", requires=["part"]), tool("part"), tool("idle"), tool("plugin", "echo feature")]
    proof = farm(spec, *rpms)(try_all=True)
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


def test_what_the_audit_shows_in_use_gets_no_trial(farm):
    names = [f"tool{number}" for number in range(5)]
    proof = farm(demo_spec(*names, build="\n".join(names)), *map(tool, names))()
    assert {(row.result, row.tried) for row in proof.requirements} == {("needed", False)}
    assert (proof.builds, proof.patch) == (1, None)


def test_the_record_in_the_log_keeps_a_line_that_the_tests_may_load_without_a_word(farm):
    record = Recording((RecordedPackage("plugin", (Files("content", 1, ("/usr/share/plugin/data",)),)),))
    proof = farm(demo_spec("plugin", "idle"), data("plugin"), data("idle"))(try_all=True, record=record)
    assert results(proof) == {"plugin": "unproven", "idle": "removable"}
