from buildaudit.diff.compare import diff_builds
from buildaudit.diff.result import Change, DependencyChange, SlowerPhase
from buildaudit.model import activity as a
from buildaudit.model.build import Phase, SpecFile
from buildaudit.model.evidence import Evidence
from buildaudit.model.package import BuiltRpm
from buildaudit.model.task import Repo, Task
from tests.support.models import SECTIONS, build, failed


def doing(**facts):
    return build(activity=a.Activity(**facts))


def warning(place, flag="-Wshadow"):
    return a.WarningGroup(flag, place, "message", 1)


def made(*requires, version="1", arch="x86_64"):
    rpm = BuiltRpm("demo", 0, version, "1", arch, (f"demo = {version}-1",), requires)
    return build(built=(rpm,), arch=arch)


def test_temporary_names_job_counts_and_build_ids_are_no_differences():
    def run(number):
        options = {"TMP": f"/tmp/x{number}", "JOBS": f"-j{number}", "SRC": f"/b{number}/BUILD/demo/src"}
        task = Task(build_id=str(number), macros={"buildtag": f".copr{number}"})
        return build(activity=a.Activity(options=options), task=task, seconds=number)

    assert not diff_builds(run(1), run(2)).differs


def test_options_flags_switches_and_repos():
    old = build(
        activity=a.Activity(options={"A": "ON"}, flags={"CFLAGS": "-g -O2"}),
        task=Task(repos=(Repo("r", "https://a.example"),)),
    )
    new = build(
        activity=a.Activity(options={"A": "OFF"}, flags={"CFLAGS": "-O3 -g"}),
        task=Task(repos=(Repo("r", "https://b.example"),), without_options=("docs",)),
    )
    diff = diff_builds(old, new)
    assert diff.options == (Change("A", "ON", "OFF"),)
    assert diff.flags == (Change("CFLAGS", "-O2", "-O3"),)
    assert diff.settings == (Change("bcond docs", None, "without"),)
    assert diff.repos == (Change("r", "https://a.example", "https://b.example"),)


def test_a_warning_that_moved_is_not_new():
    old = doing(warnings=(warning("a.c:1:1"), warning("b.c:1:1")))
    new = doing(warnings=(warning("b.c:1:1"), warning("b.c:7:1"), warning("a.c:9:1")))
    diff = diff_builds(old, new)
    assert (diff.warnings.added, diff.warnings.removed) == ((warning("b.c:7:1"),), ())


def test_a_build_that_died_early_lost_no_warning_option_or_section():
    diff = diff_builds(doing(warnings=(warning("a.c:1:1"),), options={"A": "1"}), failed("configure", "x"))
    assert diff.warnings.removed == diff.options == diff.phases.removed == ()


def test_lost_features_and_broken_tests():
    def run(good):
        probe = a.Probe("cmake", "ZLIB", good, None, Evidence("build.log", 1, 0, "ZLIB"))
        return doing(probes=(probe,), tests=(a.TestResult("t", "pass" if good else "fail"),))

    diff = diff_builds(run(True), run(False))
    assert [(feature.name, feature.found) for feature in diff.features] == [("ZLIB", False)]
    assert diff.tests == (Change("t", "pass", "fail"),)


def test_a_new_soname_is_one_change_and_the_packages_own_version_is_none():
    old = made("libicu.so.74()(64bit)", "demo-libs = 1-1")
    new = made("libicu.so.76()(64bit)", "demo-libs = 2-1", version="2")
    results = diff_builds(old, new).results
    assert results.sonames == (
        DependencyChange("demo", "requires", "libicu.so.74()(64bit)", "libicu.so.76()(64bit)"),
    )
    assert results.dependencies == ()


def test_each_archs_own_loader_and_symbol_versions_are_no_differences():
    intel = made("ld-linux-x86-64.so.2()(64bit)", "libc.so.6(GLIBC_2.2.5)(64bit)", "a(x86-64)")
    arm = made("libc.so.6(GLIBC_2.17)(64bit)", "a(aarch-64)", arch="aarch64")
    results = diff_builds(intel, arm).results
    assert results.sonames == results.dependencies == ()


def test_a_dropped_section_and_a_much_slower_phase():
    old = build(
        phases=(
            Phase("rpmbuild a-1-1.src.rpm", 0, 100),
            Phase("chroot init", 0, 2),
            *SECTIONS,
            Phase("%check", 1),
        )
    )
    new = build(phases=(Phase("rpmbuild a-2-1.src.rpm", 0, 300), Phase("chroot init", 0, 9), *SECTIONS))
    phases = diff_builds(old, new).phases
    assert phases.removed == ("%check",)
    assert phases.slower == (SlowerPhase("rpmbuild", 100, 300),)


def test_a_slow_mirror_is_no_slower_build():
    def run(seconds):
        return build(phases=(Phase("yum install", 0, seconds), Phase("rpmbuild", 0, 5)), seconds=seconds + 5)

    assert diff_builds(run(40), run(400)).phases.slower == ()


def test_a_soname_that_holds_the_packages_version_changes_with_it():
    def run(version):
        provides = (f"libdemo-{version}.so()(64bit)", f"demo-r{version}")
        return build(built=(BuiltRpm("demo", 0, version, "1", "x86_64", provides),), version=version)

    results = diff_builds(run("1.2"), run("1.3")).results
    assert ([change.new for change in results.sonames], results.dependencies) == (
        ["libdemo-1.3.so()(64bit)"],
        (),
    )


def test_the_order_of_a_repeated_tests_results_is_no_difference():
    runs = (a.TestResult("t", "pass"), a.TestResult("t", "fail"))
    assert diff_builds(doing(tests=runs), doing(tests=runs[::-1])).tests == ()


def spec_changes(old, new, **facts):
    builds = (
        build(spec=SpecFile("a.spec", old), version="1", release="1"),
        build(spec=SpecFile("a.spec", new), version="1", **({"release": "1"} | facts)),
    )
    return [(change.old, change.new) for change in diff_builds(*builds).source_changes]


def test_a_release_bump_is_one_change():
    assert spec_changes("Release: 1\n", "Release: 2\r\n%changelog\r\n- Rebuilt", release="2") == [("1", "2")]


def test_a_spec_line_that_moves_is_a_change():
    assert spec_changes("%files\n/a\n%files b\n", "%files\n%files b\n/a\n") == [("/a", None), (None, "/a")]
    assert spec_changes("%build\ncd a\nmake\n", "%build\nmake\ncd a\n") == [("cd a", "make")]


def test_totals_are_numbers_and_null_where_they_are_not_known():
    diff = diff_builds(doing(test_totals={"pass": 3}), doing(test_totals={"pass": 2, "skip": 1}))
    assert (diff.old.test_totals, diff.new.test_totals) == ({"pass": 3}, {"pass": 2, "skip": 1})
    assert diff.tests == (Change("all tests", "3 pass", "2 pass, 1 skip"),)
    diff = diff_builds(doing(), doing(test_totals={"pass": 3}, cut=("tests",)))
    assert (diff.old.test_totals, diff.new.test_totals, diff.tests) == (None, None, ())


def test_every_note_has_a_code():
    diff = diff_builds(build(name="one", arch="aarch64"), build(name="other", outcome="incomplete"))
    assert {"other-package", "other-arch", "no-ending"} <= {note.code for note in diff.coded_notes}
    assert diff.notes == tuple(note.message for note in diff.coded_notes)
