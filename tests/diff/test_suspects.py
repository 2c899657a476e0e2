import re

import pytest
from msgspec.structs import replace

from buildaudit.diff.compare import diff_builds
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.mentions import mention_of
from buildaudit.model.activity import Activity, Probe
from buildaudit.model.build import SpecFile
from buildaudit.model.evidence import Evidence
from buildaudit.render.views.diff import diff_report
from tests.support.models import build, failed, package

INNOCENT = ["file", "make", "setup", "curl", "python3-six", "libxml2-devel", "cmake", "rust", "demo"]


@pytest.mark.parametrize(
    ("culprit", "kind", "error"),
    [
        ("libpng-devel", "compile", "a.c:3:1: error: implicit declaration of function ‘png_check_sig’"),
        ("boost-devel", "compile", "/usr/include/boost/asio.hpp:9:2: error: no such file"),
        ("gcc", "compile", "demo.c:3:1: error: ‘bool’ cannot be defined via ‘typedef’"),
        ("zlib-ng-compat-devel", "link", "/usr/bin/ld: cannot find -lz: No such file or directory"),
        ("openssl-devel", "link", "a.c:(.text+0x9): undefined reference to `EVP_idea_cbc'"),
        ("python3-numpy", "test", "E   AttributeError: module 'numpy' has no attribute 'float'"),
        ("perl-Try-Tiny", "test", "Can't locate Try/Tiny.pm in @INC"),
        ("meson", "configure", "meson.build:1:0: ERROR: Unknown options"),
    ],
)
def test_a_small_update_tied_to_the_error_outranks_large_ones(culprit, kind, error):
    def buildroot(version, others):
        direct = [package(f"{name}-{others}-1", stage="static", direct=True) for name in INNOCENT]
        return [package(f"{culprit}-{version}-1", stage="static", direct=False), *direct]

    diff = diff_builds(build(*buildroot("1.0.0", 1)), failed(kind, error, *buildroot("1.0.1", 2)))
    assert diff.suspects[0].name == culprit


@pytest.mark.parametrize(
    ("name", "text"), [("file", "No such file"), ("part1", "part12.h"), ("tar", "target"), ("libX11", "x1")]
)
def test_a_word_that_only_resembles_a_name_is_no_mention(name, text):
    assert mention_of(name, text) is None


def test_metadata_names_the_owner_of_the_file_in_the_error():
    class Metadata:
        def starts(self, package):
            return []

        owner = staticmethod({"/usr/include/odd.h": package("z-1-2")}.get)
        distance = staticmethod({"z": 2}.get)
        source_name = staticmethod({}.get)

    new = failed("compile", "/usr/include/odd.h:1:1: error: x", "gcc-2-1", "z-1-2")
    first = diff_builds(build("gcc-1-1", "z-1-1"), new, Metadata()).suspects[0]
    assert first.name == "z"
    assert "owns /usr/include/odd.h" in first.reason
    assert "2 steps from a BuildRequires" in first.reason


def test_a_flag_that_the_error_names_outranks_the_compiler():
    old = build("gcc-1-1", activity=Activity(flags={"CFLAGS": "-O2"}))
    error = "a.c:1:1: error: format not a string literal [-Werror=format-security]"
    new = failed(
        "compile", error, "gcc-2-1", activity=Activity(flags={"CFLAGS": "-O2 -Werror=format-security"})
    )
    assert [suspect.name for suspect in diff_builds(old, new).suspects] == ["flags", "gcc"]


def test_a_new_version_is_the_first_suspect_when_a_patch_fails():
    new = failed("patch", "Hunk #1 FAILED", "patch-2-1", version="2")
    assert diff_builds(build("patch-1-1", version="1"), new).suspects[0].name == "sources"


def test_a_mass_rebuild_leaves_the_one_real_update():
    old, new = ([f"p{n}-1-1.fc{release}" for n in range(200)] for release in (40, 41))
    diff = diff_builds(build("a-1-1", *old), build("a-2-1", *new))
    assert [suspect.name for suspect in diff.suspects] == ["a"]


def test_a_shared_failure_is_blamed_on_no_change():
    diff = diff_builds(
        failed("compile", "png.h: bad", "libpng-1-1"), failed("compile", "png.h: bad", "libpng-2-1")
    )
    assert not diff.failure_changed
    assert "error" not in diff.suspects[0].reason


@pytest.mark.parametrize("tool", KNOWN.tools, ids=lambda tool: tool.example)
def test_each_tool_rule_matches_its_example(tool):
    assert re.fullmatch(tool.packages, tool.example)


def test_an_unresolved_dependency_points_at_what_satisfied_it_before():
    old = build(
        *(package(f"{name}-5-1", stage="static", direct=True) for name in ("gcc", "rubygem-minitest"))
    )
    new = failed("dependency", "No Package found", phases=())
    new = replace(new, failure=replace(new.failure, dependencies=("rubygem(minitest) >= 5",)))
    assert [suspect.name for suspect in diff_builds(old, new).suspects] == ["rubygem-minitest"]


def names(diff):
    return [suspect.name for suspect in diff.suspects]


def direct(nevr, **facts):
    return package(nevr, stage="static", direct=True, **facts)


@pytest.mark.parametrize(
    ("innocent", "error"),
    [
        ("cpp", "src/main.cpp:3:1: error: expected ‘;’"),
        ("libpng", "a.c:3:1: error: bad resource icon.png"),
        ("curl", "/builddir/build/BUILD/demo-1/net/curl/a.c:3:1: error: expected ‘;’"),
    ],
)
def test_the_projects_own_file_names_do_not_outrank_the_compiler(innocent, error):
    diff = diff_builds(
        build(f"{innocent}-1-1", "gcc-14.1.0-1"),
        failed("compile", error, f"{innocent}-1.1-1", "gcc-14.1.1-2"),
    )
    assert names(diff)[0] == "gcc"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("python3-protobuf", "No module named 'google.protobuf'"),
        ("qt6-qtbase-devel", "/usr/include/qt6/QtCore/qstring.h"),
        ("libavcodec-free-devel", "undefined reference to `avcodec_close'"),
        ("libboost_headers1_88_0-devel", "not a member of boost::process"),
    ],
)
def test_a_name_is_known_without_its_family_or_variant(name, text):
    assert mention_of(name, text)


def test_a_command_line_beside_the_error_accuses_nothing():
    new = failed("compile", "a.c:1:1: error: x", "libunwind-2-1")
    evidence = replace(new.failure.evidence[0], before=("gcc -O2 -g -funwind-tables -lunwind -c a.c",))
    new = replace(new, failure=replace(new.failure, evidence=(evidence,)))
    assert not diff_builds(build("libunwind-1-1"), new).suspects[0].tied


def test_a_missing_header_points_at_what_left_and_not_at_the_compiler():
    old = build(direct("gcc-14-1"), package("odd-devel-1-1", stage="static"), "tzdata-1-1")
    new = failed("compile", "a.c:1:10: fatal error: other.h: No such file or directory", direct("gcc-14.1-1"))
    assert names(diff_builds(old, new))[0] == names(diff_builds(new, old))[0] == "odd-devel"


def test_a_failed_patch_of_new_sources_is_not_blamed_on_unrelated_updates():
    new = failed("patch", "Hunk #1 FAILED", "libassuan-2-1", "go-srpm-macros-2-1", version="2")
    assert names(diff_builds(build("libassuan-1-1", "go-srpm-macros-1-1", version="1"), new)) == ["sources"]


def test_the_solver_accuses_the_package_that_needs_and_not_the_namespace():
    old = build(direct("perl-5-1"), direct("perl-Foo-1-1"), direct("bar-1-1"), "bash-1-1")
    error = "nothing provides perl(Foo) needed by bar-2-1.noarch"
    new = failed("dependency", error, package("bash-2-1", stage="base"), phases=())
    new = replace(new, failure=replace(new.failure, dependencies=("perl(Foo)",)))
    assert names(diff_builds(old, new)) == ["perl-Foo", "bar"]


@pytest.mark.parametrize("repo", ["updates-testing", "copr_base"])
def test_a_move_to_another_repo_is_not_lost_among_updates(repo):
    def buildroot(version, moved_to):
        others = [package(f"p{n}-1.0.{version}-1", repo="fedora") for n in range(200)]
        return [package("moved-1-1", repo=moved_to), *others]

    diff = diff_builds(build(*buildroot(1, "fedora")), failed("test", "x", *buildroot(2, repo)))
    assert names(diff)[0] == "moved"


def test_a_failure_on_one_arch_alone_points_at_the_arch():
    new = failed("test", "x", package("a-2-1", "s390x", stage="static", direct=True), arch="s390x")
    assert diff_builds(build("a-1-1"), new).suspects[0].reason == "arch x86_64 → s390x"


def test_an_ordinary_word_in_a_changed_spec_line_is_not_named_in_the_error():
    old = build(spec=SpecFile("a.spec", "%install\n"))
    new = failed("install", "make install: error", spec=SpecFile("a.spec", "%install\ninstall -d error\n"))
    assert not diff_builds(old, new).suspects[0].tied


def test_a_lost_feature_points_at_its_package():
    def run(found, *packages):
        probe = Probe("autoconf", "pam_start in -lpam", found, None, Evidence("build.log", 1, 0, "x"))
        return build(*packages, activity=Activity(probes=(probe,)))

    diff = diff_builds(run(True, "pam-devel-1.0.0-1", "a-1-1"), run(False, "pam-devel-1.0.1-1", "a-2-1"))
    assert [(suspect.name, suspect.tied) for suspect in diff.suspects] == [("pam-devel", True), ("a", False)]


@pytest.mark.parametrize("tool", ["gcc-c++", "clang", "binutils", "glibc", "rust"])
def test_a_rebuilt_toolchain_is_named_however_much_else_changed(tool):
    def buildroot(release):
        others = [package(f"moss{letter}-{release}-1", stage="static", direct=True) for letter in "abcdef"]
        return [package(f"{tool}-1-{release}"), package(f"bystander-1-{release}"), *others]

    diff = diff_builds(build(*buildroot(1)), failed("test", "FAIL: frond", *buildroot(2)))
    assert [(suspect.name, suspect.toolchain, suspect.tied) for suspect in diff.suspects[6:]] == [
        (tool, True, False)
    ]
    assert f"The toolchain changed too: {tool}." in repr(diff_report(diff))
