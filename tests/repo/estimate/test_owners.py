"""The clues of the estimate, one by one."""

import random

import pytest

from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.names import plain
from buildaudit.model.build import Build
from buildaudit.repo.estimate.owners import Estimate
from tests.support.models import package


def estimate(listing, *, ordered=True):
    """`listing` has the packages in the order of installation. A star marks those that were asked for."""
    packages = []
    for number, word in enumerate(listing.split()):
        name, _, version = word.lstrip("*").partition("=")
        packages.append(package(f"{name}-{version or f'{number}-1'}", stage="static", direct=word[0] == "*"))
    order = (tuple(each.name for each in packages),) if ordered else ()
    return Estimate(Build(packages=tuple(packages), install_order=order))


def saved_without(found, asked):
    return found.surely(found.brought_only_by(asked))


def owners(found):
    sure = (name for name in found.needs if len(found.askers(name)) == 1 and not found.is_open(name))
    return {name: min(found.askers(name)) for name in sure if found.askers(name) != {name}}


@pytest.mark.parametrize(
    ("part", "asked"),
    [
        ("zip", "zip-devel"),
        ("zip-libs", "zip-devel"),
        ("libzip", "zip-devel"),
        ("libnet9-sdk-13", "libnet9-devel-sdk-13"),
        ("libnet9-headers-sdk-13", "libnet9-devel-sdk-13"),
        ("editor-common", "editor"),
        ("driver-common", "driver-extra-libs"),
        ("cross-cc-13", "cross-cc-13-c++"),
    ],
)
@pytest.mark.parametrize("ordered", [True, False])
def test_names_tell(part, asked, ordered):
    found = estimate(f"{part}=2-1 *{asked}=2-7 *other", ordered=ordered)
    assert owners(found) == {part: asked}
    assert [link.clue for link in found.chains(part)[0].links] == [None, "name"]


def test_a_like_name_of_another_version_tells_nothing():
    assert owners(estimate("zip-data=1-1 *zip=2-1 *other")) == {}


def test_an_equal_version_tells_only_if_it_is_unlikely_to_be_chance():
    assert owners(estimate("libvm=13.3.73-1 *compiler=13.3.73-1 *other")) == {"libvm": "compiler"}
    assert owners(estimate("libvm=1.0-1 *compiler=1.0-1 *other")) == {}
    assert owners(estimate("blas-threads=1.0-1 *blas-devel=1.0-1 *other")) == {"blas-threads": "blas-devel"}


def test_usual_needs_are_followed_where_both_ends_are_installed():
    found = estimate("llvm17-libs clang17-libs *doxygen *other")
    assert owners(found) == {"llvm17-libs": "doxygen", "clang17-libs": "doxygen"}
    assert [link.package for link in found.chains("llvm17-libs")[0].links] == [
        "doxygen",
        "clang17-libs",
        "llvm17-libs",
    ]


def test_what_two_lines_need_is_saved_only_without_both():
    found = estimate("cpp *gcc *gcc-c++ *other")
    assert found.askers("cpp") == {"gcc", "gcc-c++"}
    assert [each.name for each in saved_without(found, {"gcc"})] == []
    assert [each.name for each in saved_without(found, {"gcc", "gcc-c++"})] == ["cpp", "gcc", "gcc-c++"]


def test_an_unexplained_package_casts_doubt_on_what_it_needs():
    assert "python3-libs" in owners(estimate("python3-libs python3 *meson *other"))
    doubted = estimate("python3-libs python3 python3-odd *meson *other")
    assert (doubted.askers("python3-libs"), doubted.is_open("python3-libs")) == ({"meson"}, True)


def test_a_package_that_only_some_need_is_not_given_to_the_compiler():
    assert "glibc-devel" in owners(estimate("glibc-devel *gcc *other"))
    assert "glibc-devel" not in owners(estimate("glibc-devel *gcc *other-devel"))


def test_a_line_that_was_installed_early_is_needed_by_another():
    assert [each.name for each in saved_without(estimate("one two *tool *other"), {"tool"})] == ["tool"]
    assert saved_without(estimate("*tool one two *other"), {"tool"}) == []
    assert saved_without(estimate("*tool one two *other", ordered=False), {"tool"})


def test_but_it_may_be_in_a_loop_with_its_own_part():
    assert owners(estimate("*tool=3-1 tool-data=3-1 one two *other")) == {"tool-data": "tool"}


def test_a_library_before_its_headers_is_no_loop():
    assert saved_without(estimate("kit=3-1 *kit-devel=3-1 one two *other"), {"kit-devel"}) == []


def test_perls_own_modules_go_to_the_whole_of_perl_and_bring_no_compiler():
    assert owners(estimate("perl-libs perl-Encode *perl *perl-Clone"))["perl-Encode"] == "perl"
    found = estimate("perl-libs perl-Encode gcc perl-ExtUtils-CBuilder *perl-Clone *other")
    assert (found.askers("perl-Encode"), found.askers("gcc")) == ({"perl-Clone"}, set())


def test_a_stray_among_the_last_does_not_make_all_before_it_early():
    assert saved_without(estimate("one *a *b *c *d *e stray *f"), {"a"})


def test_nothing_needs_what_was_installed_well_after_it():
    assert owners(estimate("*zip-devel=2-1 one two three zip=2-1 *other")) == {}


def test_a_lone_line_brought_everything():
    assert owners(estimate("one two *tool")) == {"one": "tool", "two": "tool"}
    assert owners(estimate("one two *tool *other")) == {}


ROWS = [
    (needer, needed)
    for table in (KNOWN.needs, KNOWN.may_need, KNOWN.own_modules)
    for needer, row in table.items()
    for needed in row
]


def test_each_row_of_the_tables_can_match():
    for names in ROWS:
        needer, needed = (name.replace("*", mark) for name, mark in zip(names, "ab", strict=True))
        assert (plain(needer), plain(needed)) == (needer, needed)
        found = estimate(f"{needed} *{needer} *other", ordered=False)
        assert needer in found.askers(needed) or (names[0] in KNOWN.may_need and found.is_open(needed))


@pytest.mark.parametrize("seed", range(30))
def test_savings_are_apart_and_grow_with_the_lines_whatever_the_packages(seed):
    dice = random.Random(seed)
    stems = dice.sample(sorted({name.replace("*", "x") for row in ROWS for name in row}), 12)
    names = sorted(
        {stem + ending for stem in stems for ending in dice.sample(["", "-devel", "-libs", "-a"], 3)}
    )
    dice.shuffle(names)
    words = [f"{'*' * (dice.random() < 0.3)}{name}=1.2.3.{dice.randrange(3)}-1" for name in names]
    found = estimate(" ".join(words))
    asked = [name for name in names if name in found.askers(name)]
    each = [saved.name for name in asked for saved in saved_without(found, {name})]
    assert len(each) == len(set(each))
    assert set(each) <= {saved.name for saved in saved_without(found, set(asked))}
    for name in names:
        assert [(chain.links[0].package, chain.links[-1].package) for chain in found.chains(name)] == [
            (asker, name) for asker in sorted(found.askers(name))
        ]
