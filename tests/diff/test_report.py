from msgspec.structs import replace

from buildaudit.diff.compare import diff_builds
from buildaudit.model.activity import Activity, Probe
from buildaudit.model.build import Note
from buildaudit.model.evidence import Evidence
from buildaudit.render.views.diff import diff_report
from tests.support.cli import ROOT, buildaudit
from tests.support.models import build, failed, package

LAB = ROOT / "tests/data/lab"


def test_packages_that_a_build_never_reached_are_not_called_removed():
    text = buildaudit("diff", LAB / "dnf4-rebuild", LAB / "dnf4-missing-br", "--all").out
    assert ("removed" in text, "not reached" in text, "stopped before" in text) == (False, True, True)


def test_a_run_that_made_only_the_srpm_gained_no_buildrequires():
    old = build(package("bash-1-1", stage="base"), notes=(Note("srpm-only", ""),), phases=())
    diff = diff_builds(old, build(*old.packages, package("gcc-1-1", stage="static")))
    assert (diff.suspects, diff.packages.unreached) == ((), ("gcc",))
    assert "only the SRPM" in diff.notes[0]


def test_a_bare_list_of_packages_is_not_taken_for_a_build_that_stopped():
    old, new = (build(name, outcome="incomplete", phases=()) for name in ("a-1-1", "b-1-1"))
    assert [group.kind for group in diff_builds(old, new).groups] == ["removed", "added"]


def test_a_cached_root_that_already_has_a_package_has_not_lost_it():
    gcc, perl = (package(name, stage="static") for name in ("gcc-1-1", "perl-1-1"))
    new = build(gcc, packages_complete=False, notes=(Note("cached-root", ""),), already_installed=("perl",))
    assert diff_builds(build(gcc, perl), new).packages.removed == ()


def test_a_lost_feature_is_the_answer_even_though_both_succeeded():
    def run(found):
        probe = Probe("cmake", "ZLIB", found, None, Evidence("build.log", 1, 0, "ZLIB"))
        return build(activity=Activity(probes=(probe,)))

    assert diff_report(diff_builds(run(True), run(False))).answer == "Both succeeded. No longer found: ZLIB."


def test_suspects_that_nothing_ties_to_the_error_are_called_so():
    def first_block(error):
        report = diff_report(diff_builds(build("zstd-1-1"), failed("test", error, "zstd-2-1")))
        return str(report.sections[0].blocks[0])

    assert "points at none" in first_block("assertion failed")
    assert "points at none" not in first_block("zstd: bad frame")


def test_one_failure_is_the_same_without_line_breaks_and_on_another_arch():
    lined = failed("link", "/usr/lib64/x86_64/a.o: bad")
    flat = failed("link", "/usr/lib64/x86_64/a.o: bad make: leaving")
    assert diff_builds(lined, flat).failure_changed
    evidence = (replace(flat.failure.evidence[0], line=None),)
    assert not diff_builds(lined, replace(flat, failure=replace(flat.failure, evidence=evidence))).differs
    assert not diff_builds(lined, failed("link", "/usr/lib64/s390x/a.o: bad", arch="s390x")).failure_changed


def test_a_log_without_an_ending_is_no_repair():
    assert not diff_builds(failed("link", "x"), build(outcome="incomplete")).failure_changed


def test_opensuses_library_packages_of_one_source_share_a_line():
    old, new = (
        build(*(f"{name}-{version}-1" for name in ("libboost_atomic1_88_0", "libboost_thread-devel")))
        for version in (1, 2)
    )
    assert len(diff_builds(old, new).groups) == 1
