"""Outcomes, stages, phases, and logs that hold several runs."""

import subprocess

import pytest

from buildaudit.errors import BuildauditError
from tests.support.failures import script
from tests.support.logs import CONSOLE, Row, call, codes, collapsed, installed, lab, nevras, parse, root_log
from tests.support.needs import need

GOOD, BAD, UNRESOLVED = lab("dnf4-rebuild"), lab("without-m4"), lab("dnf4-missing-br")


def appended(*folders):
    return {name: b"".join(folder[name] for folder in folders) for name in folders[0]}


def dnf(*words, root="/var/lib/mock/f-1-x86_64/root/"):
    return ["/usr/bin/dnf5", "--installroot", root, *words]


def test_the_last_run_is_read_and_any_other_can_be_chosen():
    logs = appended(GOOD, UNRESOLVED, BAD, GOOD)
    assert "several-runs" in codes(parse(**logs))
    runs = [parse(attempt=number, **logs) for number in (1, 2, 3, None)]
    assert [(run.attempt, run.outcome, len(run.packages)) for run in runs] == [
        (1, "success", 21),
        (2, "failure", 9),
        (3, "failure", 20),
        (4, "success", 21),
    ]
    with pytest.raises(BuildauditError, match="no run 5: the logs hold runs 1 to 4"):
        parse(attempt=5, **logs)


def test_a_run_that_has_only_begun_does_not_inherit_a_success():
    begun = {name: log[: log.index(b"\n") + 1] for name, log in GOOD.items()}
    assert parse(**appended(GOOD, begun)).outcome == "incomplete"


def test_a_shell_opened_after_a_failure_is_no_run():
    shell = {name: log[: log.index(b"\n") + 1] for name, log in GOOD.items()}
    shell["state"] += b"2026-01-01 10:00:00,000 - Start: shell\n2026-01-01 10:05:00,000 - Finish: shell\n"
    build = parse(**appended(BAD, shell))
    assert (build.outcome, build.attempts) == ("failure", 1)


def test_a_list_left_by_an_earlier_run_is_not_believed():
    build = parse(**UNRESOLVED, **lab("dnf4-rebuild", "installed_pkgs"))
    assert len(build.packages) == 9
    assert "stale-list" in codes(build)


def test_saved_output_of_an_earlier_run_is_not_believed():
    assert parse(**BAD, saved=CONSOLE.read_bytes()).outcome == "failure"


def test_files_joined_with_cat_are_one_run():
    build = parse(GOOD["build"] + GOOD["root"] + GOOD["state"])
    assert (build.outcome, build.attempts, nevras(build)) == ("success", 1, nevras(parse(**GOOD)))


@pytest.mark.parametrize(
    ("logs", "outcomes"),
    [
        (GOOD, {"root": "success", "build": "success", "state": "success"}),
        (BAD, {"root": "incomplete", "build": "failure", "state": "incomplete"}),
        (UNRESOLVED, {"root": "failure", "build": "incomplete", "state": "incomplete"}),
    ],
)
def test_each_file_alone_says_only_what_it_knows(logs, outcomes):
    assert {name: parse(log).outcome for name, log in logs.items()} == outcomes


def test_a_console_without_dnf_output_has_only_the_base():
    build = parse(**lab("dnf4-rebuild", "mock_output"))
    assert (build.outcome, len(build.packages), build.packages_complete) == ("success", 9, False)


def test_stages_and_the_bootstrap_are_kept_apart():
    bootstrap = dnf("install", "dnf5", root="/var/lib/mock/f-1-x86_64-bootstrap/root/")
    present = 'Package "bash-1-1.x86_64" is already installed.\n'
    build = parse(
        root_log(
            call(bootstrap, installed("dnf4", [Row("bash", "9-9"), Row("dnf5")])),
            call(dnf("install", "@build"), installed("dnf5", [Row("bash")])),
            call(dnf("builddep", "/a-1-1.src.rpm"), present + installed("dnf5", [Row("gcc")])),
            call(dnf("builddep", "/a-1-1.buildreqs.nosrc.rpm"), installed("dnf5", [Row("pytest")])),
            "DEBUG backend.py:1:  Copying packages to result dir\n",
            call(dnf("install", "/a-1-1.x86_64.rpm"), installed("dnf5", [Row("a")])),
        )
    )
    assert [(one.nvra, one.stage) for one in build.packages] == [
        ("bash-1-1.x86_64", "base"),
        ("gcc-1-1.x86_64", "static"),
        ("pytest-1-1.x86_64", "dynamic"),
    ]
    assert [package.evr for package in build.bootstrap_packages] == ["9-9", "1-1"]
    assert (build.already_installed, build.package_manager, build.packages_complete) == (
        ("bash",),
        "dnf5",
        True,
    )


def test_a_cached_root_is_partial_unless_rpm_lists_it():
    builddep = call(dnf("builddep", "/a-1-1.src.rpm"), installed("dnf5", [Row("gcc")]))
    build = parse(root_log(builddep))
    assert not build.packages_complete
    assert "cached-root" in codes(build)
    listed = parse(root_log(call(["/bin/rpm", "-qa"], "bash-1-1.x86_64\ngpg-pubkey-1-2"), builddep))
    assert listed.packages_complete
    assert [(one.name, one.stage, one.epoch) for one in listed.packages] == [
        ("bash", "base", None),
        ("gcc", "static", 0),
    ]


def test_a_quiet_package_manager_leaves_the_set_partial():
    base = call(dnf("install", "@build"), installed("dnf5", [Row("bash")]))
    assert not parse(root_log(base, call(dnf("builddep", "/a-1-1.src.rpm")))).packages_complete


def test_exit_11_asks_for_another_round():
    asking = (
        "Mock Version: 6.7\nExecuting command: ['rpmbuild -br a.spec']\nerror: Failed build dependencies:\n"
    )
    asking += "Wrote: /builddir/build/SRPMS/a-1-1.buildreqs.nosrc.rpm\nChild return code was: 11\n"
    assert parse(asking).outcome == "incomplete"
    build = parse(asking + "Executing command: ['rpmbuild -ba a.spec']\nChild return code was: 0\n")
    assert (build.outcome, build.built) == ("success", ())


def test_what_the_host_and_the_tests_install_is_not_in_the_buildroot():
    log = CONSOLE.read_text()
    noisy = log.replace("zlib 1.2.13\n", installed("dnf4", [Row("from-a-test")]))
    assert noisy != log
    assert nevras(parse(installed("dnf4", [Row("mock")]) + noisy)) == nevras(parse(log))


@pytest.mark.parametrize(
    "line",
    ["Executing command: ['ls']", "Executing command: dnf install a", "Start: run all", "Task: {'id': 1}"],
)
def test_a_package_that_talks_like_mock_does_not_change_the_outcome(line):
    noisy = GOOD["build"].replace(b"zlib 1.2.13\n", f"{line}\n".encode())
    assert noisy != GOOD["build"]
    build = parse(noisy)
    assert (build.outcome, build.service, build.attempts) == ("success", "mock", 1)


def test_phases_have_the_durations_that_the_log_gives_and_no_others():
    phases = {phase.name: phase for phase in parse(**lab("dnf5-rebuild-verbose")).phases}
    rpmbuild = phases["rpmbuild truth-1.0-1.lab1.src.rpm"]
    assert (rpmbuild.seconds, rpmbuild.start_seconds, rpmbuild.depth) == (0.18, 5.759, 1)
    assert (phases["%build"].seconds, phases["%build"].depth) == (None, 2)
    timed = {phase.name: phase.seconds for phase in parse(CONSOLE.read_bytes()).phases if phase.seconds}
    assert timed == {"SRPM to RPMs": 5}


def test_an_obs_log():
    lines = [
        (0, 'h1 started "build a.spec" at Thu Feb 29 14:33:19 UTC 2024.'),
        (1, "Building a for project 'home:x' repository 'standard' arch 'x86_64' srcmd5 '0f'"),
        (2, "[1/2] preinstalled bash-5.2-1.1"),
        (3, "[2/2] cumulate libyaml-0-2-0.2.5-2.7"),
        (4, "Executing(%prep): /usr/bin/bash -e /var/tmp/rpm-tmp.a"),
        (6, "Executing(%build): /usr/bin/bash -e /var/tmp/rpm-tmp.b"),
        (60, "error: Bad exit status from /var/tmp/rpm-tmp.b (%build)"),
        (61, 'h1 failed "build a.spec" at Thu Feb 29 14:34:20 UTC 2024.'),
    ]
    build = parse("".join(f"[{second:5}s] {line}\n" for second, line in lines))
    assert (build.service, build.name, build.outcome, build.seconds) == ("obs", "a", "failure", 61)
    assert (nevras(build), build.packages_complete) == (["bash-5.2-1.1", "libyaml-0-2-0.2.5-2.7"], True)
    assert (build.phases[0].name, build.phases[0].seconds) == ("%prep", 2)


def test_a_translated_rpmbuild():
    build = parse(
        "执行(%build): /bin/sh -e /var/tmp/rpm-tmp.a\n处理文件：a-1-1.x86_64\nProvides: a = 3:1-1\n"
        "Requires: (b >= 1 or c) d < 2\n写道:/builddir/build/RPMS/a-1-1.x86_64.rpm\n"
    )
    (rpm,) = build.built
    assert (build.outcome, rpm.nevra, rpm.requires) == (
        "success",
        "a-3:1-1.x86_64",
        ("(b >= 1 or c)", "d < 2"),
    )


@pytest.mark.parametrize(
    ("mode", "tail", "outcome", "built"),
    [
        ("-ba", "%build\ntrue", "success", ["noarch", "src"]),
        ("-bs", "%build\ntrue", "success", ["src"]),
        ("-bb", "%build\nfalse", "failure", []),
        ("-bb", "%generate_buildrequires\necho no-such-package", "failure", []),
        ("-bb", "%files x", "failure", []),
    ],
)
def test_real_rpmbuild(tmp_path, mode, tail, outcome, built):
    need("rpmbuild")
    spec = tmp_path / "a.spec"
    preamble = "Name: a\nVersion: 1\nRelease: 1\nSummary: a\nLicense: MIT\nBuildArch: noarch\n"
    spec.write_text(f"{preamble}%description\na\n%files\n{tail}\n")
    command = ["rpmbuild", mode, "-D", f"_topdir {tmp_path}", "-D", f"_dbpath {tmp_path}/db", spec]
    build = parse(subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout)
    assert (build.service, build.outcome, [rpm.arch for rpm in build.built]) == ("rpmbuild", outcome, built)


def rpmbuild_output(*steps):
    lines = {
        "files": "Processing files: {}-1-1.noarch",
        "wrote": "Checking for unpackaged file(s): /rpm/check-files /b\nWrote: /RPMS/{}-1-1.noarch.rpm",
        "fails": "error: Bad exit status from /var/tmp/rpm-tmp.a ({})",
    }
    words = (step.partition(" ") for step in steps)
    return "".join(lines[word].format(rest) + "\n" if rest else script(word, "") for word, _, rest in words)


@pytest.mark.parametrize(
    "inner", [("%prep", "%build", "files i", "wrote i", "%clean"), ("%prep", "%build", "fails %build")]
)
@pytest.mark.parametrize(
    ("ending", "outcome", "built"),
    [(("files a", "wrote a"), "success", ["a"]), (("fails %check",), "failure", [])],
)
def test_an_rpmbuild_inside_check_is_no_part_of_the_build(inner, ending, outcome, built):
    build = parse(rpmbuild_output("%prep", "%check", *inner, *inner, *ending))
    assert (build.outcome, build.attempts, [rpm.name for rpm in build.built]) == (outcome, 1, built)
    assert [phase.name for phase in build.phases] == ["%prep", "%check"]


def test_a_new_try_after_an_interrupted_one_is_not_nested():
    build = parse(rpmbuild_output("%prep", "%check", "%prep", "%check", "files a", "wrote a"))
    assert (build.outcome, [rpm.name for rpm in build.built]) == ("success", ["a"])


def test_a_failure_inside_check_is_not_blamed_for_a_later_one():
    log = rpmbuild_output("%build", "%check", "%prep", "%build", "fails %build", "files a")
    assert parse(log + "error: File not found: /b/BUILDROOT/a/usr/a\n").failure.kind == "files-missing"


def test_a_list_of_the_base_outlasts_the_root_cache_when_its_table_is_cut():
    base = installed("dnf4", [Row("bash"), Row("glibc"), Row("sed")]).partition(" bash")[2].partition("\n")[2]
    listed = "INFO: Installed packages:\nINFO: bash-1-1.x86_64\nglibc-1-1.x86_64\nsed-1-1.x86_64\n"
    log = f"{base}Finish: dnf install\nFinish: chroot init\n{listed}Start: buildsrpm\n"
    log += "Start: unpacking root cache\nStart: build setup for a-1-1.src.rpm\n"
    build = parse(log + installed("dnf4", [Row("gcc")]) + script("%build", ""))
    assert ([one.name for one in build.packages], build.packages_complete) == (
        ["bash", "gcc", "glibc", "sed"],
        True,
    )


def test_a_root_log_cut_while_mock_lists_the_root_is_partial():
    base = call(dnf("install", "@build"), installed("dnf5", [Row("bash")]))
    builddep = call(dnf("builddep", "/a-1-1.src.rpm"), installed("dnf5", [Row("gcc")]))
    query = call(["/bin/rpm", "-qa"], "bash-1-1.x86_64").partition("Child")[0]
    assert not parse(root_log(base, builddep, query)).packages_complete


@pytest.mark.parametrize("start", [b"main.c:2:10", b"EXCEPTION: ["])
def test_a_pasted_ending_says_that_the_first_error_may_be_missing(start):
    log = lab("without-libpng-devel")["build"] + b"EXCEPTION: [Error('Command failed: rpmbuild -bb')]\n"
    build = parse(log[log.index(start) :])
    assert (build.outcome, build.failure.missing_log) == ("failure", None)
    assert "first error may be missing" in build.notes[0].message


def test_a_log_under_another_name_is_not_asked_for_again():
    log = root_log(call(dnf("builddep", "/a-1-1.src.rpm"), "words that no rule knows", code=1))
    assert parse(log).failure.missing_log is None


def test_the_states_of_mock_before_2012_end_where_the_next_begins():
    states = [("00", "init"), ("10", "setup"), ("40", "build")]
    build = parse("".join(f"2011-01-30 09:48:{at},000 - State Changed: {name}\n" for at, name in states))
    assert [(one.name, one.depth, one.seconds) for one in build.phases] == [
        ("init", 0, 10),
        ("setup", 0, 30),
        ("build", 0, None),
    ]


def obs_job(recipe, output="", ending='h finished "build {}" at Mon\n'):
    return f'h started "build {recipe}" at Mon\n{output}{ending.format(recipe)}'


def test_a_job_that_obs_killed_has_no_closing_line():
    killed = "Job seems to be stuck here, killed. (after 5400 seconds of inactivity)\n"
    failure = parse(obs_job("a.spec", script("%check", "+ make check"), killed)).failure
    assert (failure.kind, failure.phase) == ("timeout", "%check")


def test_obs_signing_jobs_are_no_runs():
    assert parse((obs_job("a.spec") + obs_job("pesign-repackage.spec")) * 2).attempts == 2


@pytest.mark.parametrize(
    ("complaint", "kind"),
    [
        ("E: a no-return-in-nonvoid-function a.c:3", "compile"),
        ("file /a from install of a-1-1.noarch conflicts with file from package b-1-1.noarch", "dependency"),
        ("words that no rule knows", "other"),
    ],
)
def test_obs_can_reject_what_rpmbuild_made(complaint, kind):
    output = rpmbuild_output("%install", "files a", "wrote a", "rmbuild") + f"+ exit 0\n{complaint}\n"
    failure = parse(obs_job("a.spec", output, 'h failed "build {}" at Mon\n')).failure
    assert (failure.kind, failure.phase, failure.evidence[0].text) == (kind, "post-build checks", complaint)


@pytest.mark.parametrize(
    ("opening", "report"),
    [
        ("実行中(%build):", "エラー: {} の不正な終了ステータス (%build)"),
        ("실행 중(%build):", "오류: {}의 잘못된 종료 상황 (%build)"),
        ("Esecuzione(%build) in corso:", "errore: Stato d'uscita errato da {} (%build)"),
        ("正在执行(%build)：", "错误：{} (%build) 退出状态不好"),
    ],
)
def test_a_translated_report_of_a_failed_script(opening, report):
    name = "/var/tmp/rpm-tmp.a1B2c3"
    gap = "" if opening.endswith("：") else " "
    log = f"{opening}{gap}/bin/sh -e {name}\n+ make\na.c:1:1: error: b\n{report.format(name)}\n"
    for build in (parse(log), parse(collapsed(log))):
        assert (build.failure.kind, build.failure.phase, len(build.phases)) == ("compile", "%build", 1)


def test_a_translated_error_fails_the_build_only_after_the_scripts():
    opening = "Ausführung(%install): /bin/sh -e /var/tmp/rpm-tmp.a\n"
    error = "Fehler: Datei nicht gefunden: /b/BUILDROOT/a-1-1.x86_64/usr/a\n"
    assert parse(f"{opening}+ exit 0\n{error}").failure.files == ("/usr/a",)
    assert parse(f"{opening}{error}+ exit 0\n").outcome == "incomplete"


def test_the_root_that_made_the_srpm_is_not_taken_for_another_chroots():
    srpm = root_log(call(dnf("install", "@build"), installed("dnf5", [Row("bash")])))
    rebuild = root_log(call(dnf("builddep", "/a-1-1.src.rpm"), installed("dnf5", [Row("gcc")])))
    assert nevras(parse(srpm + rebuild)) == ["bash-1-1.x86_64", "gcc-1-1.x86_64"]
    build = parse(srpm + rebuild.replace("f-1-", "f-2-"))
    assert (nevras(build), build.packages_complete) == (["gcc-1-1.x86_64"], False)


def test_a_copr_log_from_before_the_reproduce_hint_is_a_run_of_its_own():
    task = "Task:\n{'build_id': %d}\n"
    log = task % 1 + "You can reproduce this build on your computer\n" + task % 2
    assert [parse(log, attempt).task.build_id for attempt in (1, 2)] == ["1", "2"]
