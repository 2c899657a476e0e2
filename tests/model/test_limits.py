"""What is dropped at a limit is named, and nothing is concluded from its absence."""

import json
from typing import get_args

import pytest

from buildaudit.errors import BuildauditError
from buildaudit.inputs.snapshot import read_snapshot
from buildaudit.model.activity import Activity, Command
from buildaudit.model.build import Phase, cut_note
from buildaudit.model.limits import LIMITS, WORDS, Cut
from buildaudit.model.record import to_json
from buildaudit.model.task import Task
from tests.support.audits import activity_of, audit_of, findings, spec_with
from tests.support.cli import ROOT, buildaudit
from tests.support.failures import failed_rpmbuild, failed_script, failure_of, script
from tests.support.logs import Row, call, codes, installed, parse, root_log, table

COMPILES = "+ make\ngcc -O2 -o app app.c\n"
_START = "Mock Version: 6.1\nBuilding target platforms: x86_64\nBuilding for target x86_64\n"
_END = """\
Processing files: app-1-1.x86_64
Requires: libc.so.6()(64bit) libexpat.so.1()(64bit)
Wrote: /builddir/build/RPMS/app-1-1.x86_64.rpm
Child return code was: 0
"""


def lines(form, count, start=0):
    return "".join(form.format(number) + "\n" for number in range(start, start + count))


def succeeded(**sections):
    return _START + "".join(script(f"%{name}", output) for name, output in sections.items()) + _END


@pytest.fixture
def folder(tmp_path):
    def make(log, *requirements, name="app"):
        (path := tmp_path / name).mkdir()
        (path / "build.log").write_text(log)
        asked = "".join(f"BuildRequires: {each}\n" for each in requirements)
        (path / "app.spec").write_text(f"Name: app\nVersion: 1\nRelease: 1\n{asked}%description\n")
        return path

    return make


@pytest.fixture
def limit(monkeypatch):
    return lambda what, value: monkeypatch.setitem(LIMITS, what, value)


def result(*words):
    return buildaudit(*words, "--format", "json").json


def verdicts(source):
    return {each["name"]: each["verdict"] for each in result("audit", source)["requirements"]}


def test_the_compiler_is_seen_behind_150000_probes(folder):
    log = succeeded(build="+ ./configure\n" + lines("checking for x{}... yes", 150_000) + COMPILES)
    assert verdicts(folder(log, "gcc", "expat-devel", "doxygen")) == {
        "gcc": "used",
        "expat-devel": "used",
        "doxygen": "unknown",
    }


def test_every_limit_has_its_words_and_its_row_in_the_manual():
    assert set(get_args(Cut)) == set(LIMITS) == set(WORDS)
    manual = (ROOT / "docs/logs.md").read_text()
    assert [cut for cut, value in LIMITS.items() if f"| `{cut}` | {value:,} " not in manual] == []


FLOODS = {
    "traces": "Compiling crate{} v1.0",
    "probes": "checking for x{}... no",
    "commands": "+ echo {}",
    "tests": "PASS: t{}.sh",
    "warnings": "a.c:{}:1: warning: unused [-Wunused]",
}


@pytest.mark.parametrize("what", FLOODS)
def test_a_list_that_just_fits_is_not_cut(limit, what):
    limit(what, 5)
    # Only commands are listed again when they repeat.
    times = 1 if what == "commands" else 2
    full, over = (activity_of(lines(FLOODS[what], count) * times, phase="%check") for count in (5, 6))
    assert (full.cut, over.cut, len(getattr(over, what))) == ((), (what,), 5)


@pytest.mark.parametrize("what", FLOODS)
def test_each_command_names_the_limit_and_a_snapshot_keeps_it(limit, folder, tmp_path, what):
    limit(what, 7)
    source = folder(succeeded(build=COMPILES, check=lines(FLOODS[what], 9)), "gcc")
    buildaudit("show", source, "--format", "json", "-o", snapshot := tmp_path / "saved.json")
    assert result("show", snapshot) == result("show", source)
    # A survey's workers have the real limits, so they get the snapshot.
    for words in (["show", source], ["audit", snapshot], ["diff", source, snapshot], ["survey", snapshot]):
        assert WORDS[what].format(7) in " ".join(buildaudit(*words).out.split())
        assert WORDS[what].format(7) in json.dumps(result(*words))
    assert f"cut-{what}" in buildaudit("survey", snapshot, "--format", "csv").out


def test_a_flood_of_commands_leaves_room_for_those_that_matter(limit):
    limit("traces", 5)
    audit = audit_of(["gcc", "mytool", "doxygen"], lines("+ tool{}", 9) + "+ mytool -v\n" + COMPILES)
    assert {each.name: each.verdict for each in audit.requirements} == {
        "gcc": "used",
        "mytool": "used",
        "doxygen": "unknown",
    }
    assert "limit" in audit.unjudged_because


def test_cut_probes_alone_leave_the_verdicts(limit, folder):
    limit("probes", 5)
    log = succeeded(build=lines(FLOODS["probes"], 9) + COMPILES)
    assert verdicts(folder(log, "gcc", "doxygen")) == {"gcc": "used", "doxygen": "no-evidence"}


def test_a_dropped_trace_is_no_finding_and_trips_no_gate(limit, folder):
    output = "checking for lzma... no\n" + lines("ld -lx{}", 9) + "ld -llzma\n" + COMPILES
    source = folder(succeeded(build=output), "xz-devel", "doxygen")
    assert buildaudit("audit", source, "--fail-on", "no-evidence").status == 1
    limit("traces", 5)
    assert buildaudit("audit", source, "--fail-on", "warning").status == 0
    assert findings(audit_of(["xz-devel"], output), "not-found") == []
    assert findings(audit_of(["xz-devel"], "checking for lzma... no\n" + COMPILES), "not-found")


def test_an_ignore_is_not_called_unused_after_a_cut(limit, folder, tmp_path):
    policy = tmp_path / "policy.yaml"
    policy.write_text("version: 1\nignore:\n  - {code: no-evidence, subject: doxygen, reason: docs}\n")
    limit("traces", 5)
    source = folder(succeeded(build=lines(FLOODS["traces"], 9)), "doxygen")
    assert result("audit", source, "--policy", policy)["gate"]["unused_ignores"] == []


def test_tests_behind_the_last_kept_command_may_still_run_a_tool():
    def verdict(**cut):
        activity = Activity(commands=(Command("make", "%build"),), **cut)
        return audit_of(["valgrind"], activity=activity, phases=(Phase("%check", 0),)).requirements[0].verdict

    assert (verdict(), verdict(cut=("commands",))) == ("no-evidence", "unknown")


def test_what_is_listed_is_still_brought_up_to_date(limit):
    for what in ("probes", "tests", "warnings"):
        limit(what, 2)
    output = "".join(lines(FLOODS[what], 4) for what in ("probes", "tests", "warnings"))
    output += "checking for x0... yes\nFAIL: t0.sh\nFAIL: late.sh\n./a.c:0:1: warning: unused [-Wunused]\n"
    activity = activity_of(output, phase="%check")
    assert (activity.probes[0].found, activity.tests[0].result, activity.warnings[0].count) == (
        True,
        "fail",
        2,
    )
    assert activity.test_totals == {"pass": 3, "fail": 2, "skip": 0}


def test_nothing_comes_or_goes_because_lists_were_cut_in_other_places(limit, folder):
    def source(name, order):
        output = "".join(
            f"FAIL: t{n}.sh\nf{n}.c:1:1: warning: unused [-Wunused]\n-- Could NOT find P{n}\n" for n in order
        )
        found = "checking for P0... yes\n"
        log = succeeded(build=COMPILES, check=found + output if name == "old" else output + found)
        return folder(log, name=name)

    for what in ("tests", "warnings", "probes"):
        limit(what, 4)
    diff = result("diff", source("old", range(6)), source("new", [5, 4, 0, 1, 2, 3]))
    assert (diff["tests"], diff["features"], diff["warnings"]) == ([], [], {"added": [], "removed": []})
    assert not diff["differs"]


def test_a_test_that_both_cut_lists_have_is_compared(limit, folder):
    limit("tests", 4)
    passing = lines(FLOODS["tests"], 9)
    old = folder(succeeded(check=passing), name="old")
    new = folder(succeeded(check=passing.replace("PASS: t1", "FAIL: t1")), name="new")
    assert result("diff", old, new)["tests"] == [{"name": "t1.sh", "old": "pass", "new": "fail"}]


@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize("form", ["-DX{}=long-value", "'-DX{}=long value'"])
def test_a_cut_command_gives_only_whole_options(limit, flat, form):
    output = "+ cmake " + " ".join(form.format(number) for number in range(9))
    whole = activity_of(output, flat=flat)
    for length in range(60, 90):
        limit("arguments", length)
        activity = activity_of(output, flat=flat)
        assert (whole.cut, activity.cut) == ((), ("arguments",))
        assert activity.options and activity.options.items() < whole.options.items()


def test_a_long_list_of_files_is_no_loss(limit):
    limit("arguments", 60)
    assert activity_of("+ rm " + "a.o " * 50).cut == ()


def test_cut_options_and_patches_are_no_change_and_no_accusation(limit, folder):
    def source(name, order):
        options = " ".join(f"-DX{n}=1" for n in order)
        patches = " ".join(f"/b/SOURCES/{n}.patch" for n in order)
        build = f"+ cmake {options} -DLZMA_DIR=/usr\n{COMPILES}"
        return folder(succeeded(prep=f"+ git am {patches}", build=build), "libfoo-devel", name=name)

    old, new = source("old", range(20)), source("new", range(19, -1, -1))
    assert verdicts(new) == {"libfoo-devel": "no-evidence"}
    limit("arguments", 80)
    assert not result("diff", old, new)["differs"]
    assert verdicts(new) == {"libfoo-devel": "unknown"}


def test_a_download_is_seen_behind_many_options():
    command = "+ curl " + "-H X-Padding:1 " * 200 + "https://example.org/a.tar"
    assert [each.kind for each in activity_of(command).incidents] == ["download"]


def test_long_messages_of_cmake_are_read_to_their_end():
    output = "-- The following OPTIONAL packages have been found:\n" + lines(" * Package{}", 3000)
    output += "CMake Warning:\n  Manually-specified variables were not used by the project:\n"
    activity = activity_of(output + lines("    OPTION_{}", 1000) + "-- Done")
    assert (len(activity.probes), len(activity.ignored_options), activity.cut) == (3000, 1000, ())


COPR = "Version: 1.8\nPID: 1\nLogging PID: 2\nTask:\n{'build_id': 7, 'with_opts': ['docs']}\n"
MOCK = (
    "INFO: mock.py version 6.1 starting (python version = 3.13), args: mock --with docs --rebuild a.src.rpm\n"
)


@pytest.mark.parametrize(
    ("what", "head", "config"),
    [
        ("copr-task", COPR, None),
        ("mock-arguments", MOCK, None),
        ("mock-config", "", "# Koji's own config\nconfig_opts['macros']['%_with_docs'] = '1'\n"),
    ],
    ids=["copr", "arguments", "config"],
)
def test_settings_that_were_cut_have_not_changed(limit, folder, tmp_path, what, head, config):
    source = folder(succeeded(build=COMPILES), "doxygen")
    (source / "mock_output.log").write_text(head + "Start: run\nFinish: run\n")
    if config:
        (source / "mock_config.log").write_text(config)
    buildaudit("show", source, "--format", "json", "-o", whole := tmp_path / "whole.json")
    assert "docs" in json.dumps(result("show", whole)["task"])
    limit(what, 30)
    assert result("show", source)["notes"][0] == {"code": f"cut-{what}", "message": WORDS[what].format(30)}
    assert result("diff", whole, source)["settings"] == result("diff", source, whole)["settings"] == []
    assert (verdicts(whole), verdicts(source)) == ({"doxygen": "no-evidence"}, {"doxygen": "unknown"})


def test_a_spec_is_not_held_against_a_build_whose_settings_were_cut():
    def found(task):
        return {each.code for each in audit_of(["gcc"], spec=spec_with("clang"), task=task).findings}

    assert (found(Task()), found(Task(cut=("copr-task",)))) == ({"undeclared", "not-installed"}, set())


def test_a_root_with_too_many_versions_of_a_package_is_refused():
    rows = [Row("bash"), *(Row("a", f"{n}-1", "i686") for n in range(17)), Row("a")]
    upgrade = table("dnf4", {"Upgrading": [Row("a", "2-1")]}, ["Upgrade  1 Package"])
    dnf = "['/usr/bin/dnf', '--installroot', '/var/lib/mock/f-1-x86_64/root', 'install', 'a']"
    log = root_log(
        call(dnf, installed("dnf4", rows)), call(dnf, upgrade + "Running transaction\nComplete!\n")
    )
    with pytest.raises(BuildauditError, match="more than 16 versions of a"):
        parse(root=log)


def test_errors_that_were_passed_over_make_a_count_a_lower_bound(limit):
    log = failed_script("%check", lines("FAIL: t{}.sh", 30))
    assert (failure_of(log).summary, failure_of(log).cut) == ("Failing: t0.sh and 29 more", ())
    limit("errors", 5)
    assert failure_of(log).summary == "Failing: t0.sh and at least 9 more"
    assert "cut-errors" in codes(parse(log))


@pytest.mark.parametrize(
    ("count", "words", "cut"), [(10, "and 4 more", []), (11, "at least 4 more", ["lists"])]
)
def test_a_failures_list(limit, folder, count, words, cut):
    limit("lists", 10)
    output = "error: Installed (but unpackaged) file(s) found:\n" + lines("   /usr/bin/a{}", count)
    source = folder(
        failed_rpmbuild(script("%install", "+ exit 0") + "Processing files: a-1-1.x86_64\n" + output)
    )
    assert words in buildaudit("show", source).out
    assert result("show", source)["failure"]["cut"] == cut


def test_a_row_of_a_survey_says_that_it_has_the_start_of_a_list(folder):
    (row,) = result("survey", folder(failed_script("%check", lines("FAIL: t{}.sh", 21))))["builds"]
    assert (len(row["failure"]["tests"]), row["failure"]["cut"]) == (20, ["lists"])


def test_the_failing_command_is_found_behind_a_long_diff():
    output = "+ make\na.c:1:1: error: survived\n+ :\n+ diff -u a b\n" + lines("- old\n+ new {}", 6000)
    assert failure_of(failed_script("%build", output)).summary.startswith("`diff -u a b` failed")


def test_the_failed_script_is_found_before_many_names_of_scripts():
    log = failed_script("%build", "+ make\na.c:1:1: error: no") + lines("removed /var/tmp/rpm-tmp.x{}", 2500)
    assert failure_of(log + script("%build", "+ exit 0")).kind == "compile"


def test_every_missing_module_is_suggested():
    output = "+ make\n" + lines("Can't locate A/M{}.pm in @INC (you may need to install the A module)", 25)
    assert len(failure_of(failed_script("%build", output)).suggested_requirements) == 25


@pytest.mark.parametrize(
    ("marked", "traces", "cut"), [(False, 19_999, ()), (False, 20_000, ("traces",)), (True, 20_000, ())]
)
def test_an_unmarked_snapshot_shows_its_cut_by_its_lengths(marked, traces, cut):
    snapshot = json.loads(to_json(parse(succeeded(build=COMPILES))))
    snapshot["activity"]["traces"] = snapshot["activity"]["traces"][:1] * traces
    if not marked:
        del snapshot["activity"]["cut"], snapshot["task"]["cut"]
    data = json.dumps(snapshot).encode()
    build = read_snapshot("old.json", data)
    assert (build.cut, build.loss_notes) == (cut, tuple(map(cut_note, cut)))
