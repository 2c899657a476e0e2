"""`prove` with an engine that can pin, erase and watch nothing."""

import itertools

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


def update(tmp_path, rpm):
    Farm.offered.append(rpm)
    make_repo(tmp_path / "repo", [rpm])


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


def test_a_repo_that_is_updated_between_two_trials_brings_a_new_baseline(farm, tmp_path):
    spec = demo_spec("used", "idle", build="used > out.txt")
    proved = farm(spec, tool("used", "echo old"), tool("idle"))
    assert proved(budget=1).builds == 1
    update(tmp_path, tool("used", "echo new", version="2"))
    short = proved(budget=1)
    assert (results(short)["idle"], short.patch, short.complete) == ("unproven", None, False)
    assert "cannot pin packages, and the buildroot differs in used-" in short.requirements[1].reason
    assert [(results(proof)["idle"], proof.builds) for proof in (proved(), proved())] == [
        ("removable", 1),
        ("removable", 0),
    ]


def test_repos_that_never_stand_still_prove_nothing(farm, tmp_path, monkeypatch):
    proved = farm(demo_spec("used", "idle", build="used"), tool("used"), tool("idle"))
    build, versions = Farm.build, itertools.count(2)

    def updating(*arguments):
        update(tmp_path, tool("used", version=str(next(versions))))
        return build(*arguments)

    monkeypatch.setattr(Farm, "build", updating)
    proof = proved()
    assert (results(proof)["idle"], proof.patch, proof.builds) == ("unproven", None, 6)


def test_a_line_that_chooses_a_version_is_no_move_of_the_repos(farm, tmp_path, monkeypatch):
    old, new = tool("used"), tool("used", version="2")
    proved = farm(demo_spec("used", "holder", build="used"), new, old, data("holder"))
    resolved = Farm._resolved

    def choosing(self, names):
        return [new if rpm is old and "holder" not in names else rpm for rpm in resolved(self, names)]

    monkeypatch.setattr(Farm, "_resolved", choosing)
    assert [(results(proof)["holder"], proof.builds) for proof in (proved(), proved())] == [
        ("unproven", 3),
        ("unproven", 0),
    ]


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


def test_a_test_that_is_lost_before_a_nested_rpmbuild_keeps_its_line(farm):
    script = "! command -v xmlopt >/dev/null || echo checking xml; echo Building target platforms: x86_64"
    proof = farm(demo_spec("runner", "xmlopt", check="runner"), tool("runner", script), tool("xmlopt"))()
    assert results(proof)["xmlopt"] == "changes-tests"


def test_a_line_with_another_text_in_the_second_chroot_is_tried_there_too(tmp_path, monkeypatch):
    base = [Rpm("buildsys-build"), tool("helper", version="50"), tool("idle", version="50")]
    offers = {
        "fedora-43-x86_64": [*base, tool("used")],
        "fedora-44-x86_64": [*base, tool("used", "helper", version="2")],
    }

    class Releases(Farm):
        def __init__(self, plan, folder):
            self.offered, self.release = offers[plan.chroot], plan.releasever

        def _resolved(self, names):
            return super()._resolved([name.split()[0] for name in names])

        def build(self, order, *more):
            return super().build(replace(order, spec=f"%global fedora {self.release}\n{order.spec}"), *more)

    monkeypatch.setitem(ENGINES, "farm", Releases)
    first, second = offers
    repos = [make_repo(tmp_path / chroot, rpms) for chroot, rpms in offers.items()]
    spec = demo_spec("used", "helper >= 0%{?fedora}", "idle >= 0%{?fedora}", build="used")
    settings = Settings(chroot=first, only_repos=(Repo("os", repos[0].as_uri()),))
    source = load_source(str(make_srpm(tmp_path, spec)), settings)

    def proved(budget):
        return prove(source, Options(engine="farm"), Limits(budget=budget), Scope(also_chroots=(second,)))[0]

    short = proved(1)
    assert (short.builds, short.complete, short.patch) == (1, False, None)
    assert [row.result for row in proved(None).requirements] == ["needed", "needed", "removable"]
