import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from buildaudit.diff.compare import diff_builds
from buildaudit.diff.packages import diff_packages
from buildaudit.model.build import Note
from tests.support.models import build, failed, package


@pytest.mark.parametrize(
    ("old", "new", "direction", "step"),
    [
        ("1.9-1", "1.10-1", "upgrade", "minor"),
        ("2.0-1", "2.0~rc1-1", "downgrade", "patch"),
        ("9-1", "1:1-1", "upgrade", "major"),
        ("1.0-1.fc40", "1.0-1.fc41", "upgrade", "dist"),
        ("1.0-1.el9", "1.0-1.el9_4", "upgrade", "dist"),
        ("1.0-1.el9_4.1", "1.0-1.el9_4.2", "upgrade", "release"),
        ("1.0-10.fc41", "1.0-9.fc41", "downgrade", "release"),
    ],
)
def test_versions_are_in_rpms_order(old, new, direction, step):
    (change,) = diff_packages(build(f"a-{old}"), build(f"a-{new}")).changed
    assert (change.direction, change.step) == (direction, step)


def test_an_epoch_that_the_source_dropped_is_no_change():
    assert not diff_builds(build("make-1:4.4-1"), build(replace(package("make-4.4-1"), epoch=None))).differs


def test_across_arches_packages_match_by_name():
    arm = build(package("a-1-1", "aarch64", repo="arm"), package("b-2-1", "aarch64"), arch="aarch64")
    found = diff_packages(build(package("a-1-1", repo="x86"), "b-1-1"), arm)
    assert [change.name for change in found.changed] == ["b"]
    assert found.added == found.removed == found.moved == ()


def test_a_multilib_copy_is_a_package_of_its_own():
    found = diff_packages(build(package("glibc-1-1", "i686"), "glibc-1-1"), build("glibc-2-1"))
    assert [package.arch for package in found.removed] == ["i686"]
    assert [change.old.arch for change in found.changed] == ["x86_64"]


def test_a_repo_with_another_name_at_another_service_is_no_move():
    fedora = build(package("a-1-1", repo="fedora"), package("b-1-1", repo="fedora"))
    assert not diff_packages(fedora, build(package("a-1-1", repo="build"))).moved
    copr = build(package("a-1-1", repo="fedora"), package("b-1-1", repo="copr_base"))
    assert [change.name for change in diff_packages(fedora, copr).moved] == ["b"]


def test_a_cached_root_removes_no_base_package():
    gcc = package("gcc-1-1", stage="static")
    whole = build(package("bash-1-1", stage="base"), package("bc-1-1", stage="static"), gcc)
    cached = build(gcc, packages_complete=False, notes=(Note("cached-root", ""),))
    found = diff_packages(whole, cached)
    assert [package.name for package in found.removed] == ["bc"]
    assert [package.name for package in found.seen_only_in_old] == ["bash"]
    assert [package.name for package in diff_packages(cached, whole).added] == ["bc"]
    assert diff_packages(whole, build(gcc, packages_complete=False)).removed == ()


def test_what_a_failed_install_never_reached_is_no_suspect():
    bash = package("bash-1-1", stage="base")
    diff = diff_builds(
        build(bash, package("gcc-1-1", stage="static")), failed("dependency", "No match: x", bash, phases=())
    )
    assert diff.suspects == ()
    assert "stopped before" in diff.notes[0]


def test_subpackages_fold_into_one_line_and_strangers_do_not():
    names = ["cpp", "gcc", "gcc-c++", "libstdc++-devel", "libxml2", "python3-libxml2", "python3-six"]
    diff = diff_builds(build(*(f"{name}-1-1" for name in names)), build(*(f"{name}-2-1" for name in names)))
    assert {group.name: len(group.packages) for group in diff.groups} == {
        "gcc": 4,
        "libxml2": 2,
        "python3-six": 1,
    }


buildroots = st.lists(
    st.builds(
        package, st.from_regex(r"[abc]-[12]-[12]", fullmatch=True), st.sampled_from(["x86_64", "i686"])
    ),
    unique=True,
)


@given(buildroots, buildroots)
def test_applying_the_diff_gives_the_new_buildroot(old, new):
    found = diff_packages(build(*old), build(*new))
    leaving = {*found.removed, *(change.old for change in found.changed)}
    arriving = {*found.added, *(change.new for change in found.changed)}
    assert (leaving, arriving) == (set(old) - set(new), set(new) - set(old))
