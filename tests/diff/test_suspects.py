import re

import pytest
from msgspec.structs import replace

from buildaudit.diff.compare import diff_builds
from buildaudit.diff.names import mention_of
from buildaudit.diff.toolchain import TOOLS
from buildaudit.model.activity import Activity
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


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool.example)
def test_each_tool_rule_matches_its_example(tool):
    assert re.fullmatch(tool.packages, tool.example)


def test_an_unresolved_dependency_points_at_what_satisfied_it_before():
    old = build(
        *(package(f"{name}-5-1", stage="static", direct=True) for name in ("gcc", "rubygem-minitest"))
    )
    new = failed("dependency", "No Package found", phases=())
    new = replace(new, failure=replace(new.failure, dependencies=("rubygem(minitest) >= 5",)))
    assert [suspect.name for suspect in diff_builds(old, new).suspects] == ["rubygem-minitest"]
