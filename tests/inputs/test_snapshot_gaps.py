"""What a snapshot lacks is not known, and is never taken for "none"."""

import json

import pytest
from msgspec.structs import fields, replace

from buildaudit import api
from buildaudit.knowledge.failures import hedged
from buildaudit.model.activity import COLLECTIONS, Activity
from buildaudit.model.limits import LIMITS
from tests.support.cli import ROOT
from tests.support.failures import failed_rpmbuild, failed_script
from tests.support.logs import LAB, codes, lab, parse

EXAMPLE = ROOT / "specs" / "tvm019"
FORMATS = ROOT / "tests" / "data" / "formats"


@pytest.fixture
def without(tmp_path):
    def save(build, *paths):
        snapshot = json.loads(api.to_json(build))
        for path in paths:
            outer, _, key = path.rpartition(".")
            del (snapshot[outer] if outer else snapshot)[key]
        (tmp_path / "old.json").write_text(json.dumps(snapshot))
        return tmp_path / "old.json"

    return save


def accused(audit):
    return [each.name for each in audit.requirements if each.verdict == "no-evidence"]


def test_every_collection_has_a_state():
    assert [*COLLECTIONS, "languages", "cut", "states"] == [field.name for field in fields(Activity)]


def test_the_three_states_differ(monkeypatch):
    log = failed_script("%build", "+ make\n+ gcc app.c")
    whole = parse(log).activity
    assert (whole.patches, whole.states["patches"]) == ((), "complete")
    unseen = parse(**lab("dnf4-rebuild", "root")).activity
    assert (unseen.patches, unseen.states["patches"]) == ((), "not-collected")
    monkeypatch.setitem(LIMITS, "traces", 1)
    assert parse(log).activity.states == whole.states | {"traces": "cut"}


@pytest.mark.parametrize("name", ["traces", "commands", "options", "probes", "unbreq"])
def test_nothing_is_accused_where_a_kind_of_evidence_was_not_collected(without, tmp_path, name):
    build = api.show(EXAMPLE)
    assert accused(api.audit(without(build)))
    snapshot = without(build, f"activity.{name}")
    again = tmp_path / "again.json"
    again.write_bytes(api.to_json(api.show(snapshot)))
    for source in (snapshot, again):
        assert api.show(source).activity.states[name] == "not-collected"
        audit = api.audit(source)
        assert not accused(audit)
        assert audit.unjudged_because
        assert [
            f"activity.{name}" in note.message for note in audit.notes if note.code == "not-collected"
        ] == [True]


def test_what_no_verdict_rests_on_may_be_lacking(without):
    assert accused(api.audit(without(api.show(EXAMPLE), "activity.warnings"))) == accused(api.audit(EXAMPLE))


@pytest.mark.parametrize(
    "path", ["packages", "task", "task.repos", "activity", *(f"activity.{n}" for n in COLLECTIONS)]
)
def test_what_one_snapshot_lacks_is_no_difference(without, path):
    snapshot = without(api.show(EXAMPLE), path)
    for diff in (api.diff(snapshot, EXAMPLE), api.diff(EXAMPLE, snapshot)):
        assert not diff.differs
        is_compared = path not in ("activity.reported_options", "activity.compiled")
        assert (
            bool({"not-collected", "settings-unread"} & {note.code for note in diff.coded_notes})
            == is_compared
        )


def test_a_snapshot_of_the_first_release_lacks_nothing_that_a_verdict_rests_on():
    build = api.show(FORMATS / "snapshot-1.json")
    assert [name for name, state in build.activity.states.items() if state != "complete"] == [
        "reported_options",
        "compiled",
    ]
    assert not {"not-collected", "settings-unread"} & {*codes(build)}


def test_an_old_snapshot_tells_how_certain_its_failure_is(without):
    sure, unknown = api.show(LAB / "without-m4"), parse(failed_rpmbuild(""))
    builds = [sure, replace(sure, failure=hedged(sure.failure)), unknown]
    assert [build.failure.certainty for build in builds] == ["sure", "probable", "unknown"]
    for build in builds:
        assert api.show(without(build, "failure.certainty")).failure == build.failure
