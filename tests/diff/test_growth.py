from buildaudit import api
from buildaudit.diff.compare import diff_builds
from buildaudit.render.formats import render
from buildaudit.render.views.diff import diff_report
from tests.support.dnf import Dnf
from tests.support.logs import LAB
from tests.support.models import build, package
from tests.support.rpms import Rpm, make_repo


def added(nevr, mib=1):
    return package(nevr.lstrip("*"), stage="static", direct=nevr[0] == "*", download_size=mib << 20)


OLD = [added("*gcc-14-1"), added("cpp-14-1", 10), added("*make-4-1")]


def growth(new, old=OLD):
    found = diff_builds(build(*old), build(*new)).growth
    return [(each.requirements, each.is_new, each.added, each.download_size >> 20) for each in found]


def test_a_new_line_gets_what_came_with_it_also_without_a_clue():
    new = [*OLD, added("*net-devel-9-1"), added("odd-2-1", 600)]
    assert growth(new) == [(("net-devel",), True, ("net-devel", "odd"), 601)]
    text = render(diff_report(diff_builds(build(*OLD), build(*new))), "text")
    assert "The buildroot's download size grew by 601 MiB, probably for net-devel." in text


def test_but_not_among_many_updates():
    new = [
        added("*gcc-14-2"),
        added("cpp-14-2", 10),
        added("*make-4-1"),
        added("*net-9-1"),
        added("odd-2-1", 6),
    ]
    assert growth(new) == [((), False, ("odd",), 6), (("net",), True, ("net",), 1)]


def test_no_total_is_given_where_some_sizes_are_unknown():
    old = [*OLD, package("ed-1-1", stage="base", download_size=9)]
    new = [*OLD, package("ed-2-1", stage="base", installed_size=99), added("*net-9-1", 5)]
    answer = diff_report(diff_builds(build(*old), build(*new))).answer
    assert answer.endswith("The buildroot probably has 5.0 MiB more for net (download size).")


def test_of_two_new_lines_none_is_blamed_without_a_clue():
    new = [*OLD, added("*net-devel-9-1"), added("net-9-1", 5), added("*tool-1-1"), added("odd-2-1", 9)]
    assert growth(new) == [
        ((), False, ("odd",), 9),
        (("net-devel",), True, ("net", "net-devel"), 6),
        (("tool",), True, ("tool",), 1),
    ]


def test_an_update_that_grew_and_a_line_that_went():
    assert growth(
        [added("*gcc-15-1"), added("cpp-15-1", 30), added("*m4-1-1")],
        [*OLD[:2], added("*m4-1-1"), added("*bc-1-1", 2)],
    ) == [
        (("gcc",), False, (), 20),
        (("bc",), False, (), -2),
    ]


def test_the_base_is_no_line_and_equal_builds_do_not_grow():
    (found,) = diff_builds(build(*OLD), build(*OLD, package("ed-1-1", stage="base"))).growth
    assert (found.in_base, found.requirements, found.packages, found.download_size) == (True, (), 1, None)
    assert growth(OLD) == []


def test_real_logs():
    (found,) = api.diff(LAB / "without-libpng-devel", LAB / "dnf4-rebuild").growth
    assert (found.requirements, found.added) == (("libpng-devel",), ("libpng-devel", "zlib-devel"))


def test_metadata_outranks_the_estimate(tmp_path):
    rpms = [Rpm("buildsys-build"), Rpm("a"), Rpm("zip-devel"), Rpm("tool", requires=["zip"]), Rpm("zip")]
    repo = make_repo(tmp_path / "repo", rpms).as_uri()
    old = Dnf(tmp_path / "old", {"os": repo}).build(["a"])
    new = Dnf(tmp_path / "new", {"os": repo}).build(["a", "tool", "zip-devel"])
    for settings, line in (
        (api.Settings(), "zip-devel"),
        (api.Settings(only_repos=(api.Repo("os", repo),)), "tool"),
    ):
        (found,) = (each for each in api.diff(old, new, settings).growth if "zip" in each.added)
        assert (found.requirements, found.estimate) == ((line,), line == "zip-devel")
