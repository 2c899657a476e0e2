import subprocess
import sys
import typing

import pytest

from buildaudit import api
from buildaudit.cli.main import COMMANDS
from tests.support.cli import ROOT, buildaudit
from tests.support.copr import BAD, CHROOT
from tests.support.logs import LAB

EXAMPLE = ROOT / "specs" / "tvm019"
GOOD_LAB, BAD_LAB = LAB / "dnf4-rebuild", LAB / "without-m4"


def printed(*words):
    return buildaudit(*words, "--format", "json").out.encode()


def test_every_command_has_its_function_and_every_name_is_there():
    assert COMMANDS.keys() - {"completion"} <= {*api.__all__}
    assert all(getattr(api, name) for name in api.__all__)
    assert not hasattr(api, "Source")


def test_the_library_gives_what_the_commands_print(tmp_path):
    plan = api.Limits(budget=0, folder=tmp_path / "work")
    planning = ["--budget", "0", "--work", plan.folder]
    for result, words in (
        (api.show(EXAMPLE), ["show", EXAMPLE]),
        (api.audit(EXAMPLE), ["audit", EXAMPLE]),
        (api.why(EXAMPLE, "gcc"), ["why", EXAMPLE, "gcc"]),
        (api.diff(EXAMPLE, EXAMPLE), ["diff", EXAMPLE, EXAMPLE]),
        (api.survey(BAD_LAB), ["survey", BAD_LAB]),
        (api.reproduce(EXAMPLE, tmp_path / "kit"), ["reproduce", EXAMPLE, "--out", tmp_path / "kit"]),
        (api.prove(GOOD_LAB, limits=plan)[0], ["prove", GOOD_LAB, *planning]),
        (api.bisect(GOOD_LAB, BAD_LAB, limits=plan), ["bisect", GOOD_LAB, BAD_LAB, *planning]),
    ):
        assert api.to_json(result) == printed(*words)


def test_a_spec_is_instrumented():
    spec = EXAMPLE / "tvm019.spec"
    assert api.instrument(spec) == buildaudit("instrument", spec).out.encode() != spec.read_bytes()


def test_remote_jobs_report_to_the_caller_and_print_nothing(copr, tmp_path, capfd):
    copr.add(1)
    copr.add(2, {CHROOT: BAD})
    heard = []
    diff = api.diff_last_good("copr:2", progress=heard.append)
    assert (diff.old.build_id, diff.new.build_id) == ("1", "2")
    assert any(each.kind == "message" and "copr:1" in each.text for each in heard)
    fetched = api.fetch("copr:1", tmp_path / "kept", srpm=False)
    assert {file.name for file in fetched.files} == {path.name for path in (tmp_path / "kept").iterdir()}
    assert capfd.readouterr() == ("", "")
    assert api.to_json(diff) == printed("diff", "copr:2", "--last-good")


def test_a_survey_counts_its_builds():
    heard = []
    api.survey([GOOD_LAB, BAD_LAB], jobs=1, progress=heard.append)
    assert [(each.kind, each.done, each.total) for each in heard[-2:]] == [
        ("count", 2, 2),
        ("count-ended", 2, 2),
    ]


def test_the_gate(tmp_path):
    assert api.audit(GOOD_LAB).gate is None
    assert api.audit(GOOD_LAB, fail_on=["duplicate"]).gate.passed
    assert api.audit(GOOD_LAB, fail_on=["in-base"]).gate.tripped
    policy, baseline = tmp_path / "policy.yaml", tmp_path / "base.json"
    policy.write_text("version: 1\nbudgets:\n  buildroot_growth:\n    packages: 0\n")
    baseline.write_bytes(api.to_json(api.show(BAD_LAB)))
    gate = api.audit(GOOD_LAB, policy=policy, baseline=baseline).gate
    assert [(check.result, check.actual) for check in gate.budgets] == [("exceeded", 1)]


def test_settings_apply():
    assert api.show(EXAMPLE, api.Settings(with_options=("docs",))).task.with_options == ("docs",)


def test_a_kit_is_written(tmp_path):
    names = api.write_kit(EXAMPLE, tmp_path)
    assert "reproduce.sh" in names
    assert all((tmp_path / name).is_file() for name in names)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: api.show(EXAMPLE / "absent"), "absent"),
        (lambda: api.show(EXAMPLE / "tvm019.spec"), "holds no build log"),
        (lambda: api.diff(EXAMPLE, EXAMPLE / "tvm019.spec"), "holds no build log"),
        (lambda: api.instrument(GOOD_LAB / "root.log"), "not a spec"),
        (lambda: api.instrument(EXAMPLE / "absent"), "absent"),
        (lambda: api.diff("-", "-"), "only one"),
        (lambda: api.audit(EXAMPLE, api.Settings(with_options=("a",), without_options=("a",))), "both"),
        (lambda: api.audit(EXAMPLE, fail_on=["no_evidence"]), "no severity"),
        (lambda: api.audit(EXAMPLE, policy=EXAMPLE / "absent"), "absent"),
        (lambda: api.write_kit(EXAMPLE, EXAMPLE / "tvm019.spec" / "kit"), "tvm019.spec"),
        (lambda: api.survey(LAB, jobs=0), "at least 1"),
        (lambda: api.prove(GOOD_LAB, limits=api.Limits(budget=-1)), "at least 0"),
        (lambda: api.prove(GOOD_LAB / "root.log", to_edit=True), "no spec file"),
    ],
)
def test_what_a_command_refuses_is_raised(call, words):
    with pytest.raises(api.BuildauditError, match=words):
        call()


def test_showing_a_log_loads_no_other_job():
    program = f"import sys; from buildaudit import api; api.show({str(GOOD_LAB)!r}); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    jobs = {f"buildaudit.{name}" for name in ("audit", "diff", "rebuild", "survey", "render", "http")}
    assert "buildaudit.log" in loaded.split()
    assert not jobs & {*loaded.split()}


def test_one_word_needs_no_list():
    assert api.audit(GOOD_LAB, fail_on="in-base").gate.fail_on == ("in-base",)
    assert api.survey(GOOD_LAB, had="gcc").builds[0].had


def test_the_annotations_can_be_read():
    hints = {name: typing.get_type_hints(getattr(api, name)) for name in api.__all__ if name.islower()}
    assert (hints["audit"]["return"], hints["diff"]["return"]) == (api.Audit, api.Diff)
