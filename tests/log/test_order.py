"""The order of installation, from each package manager's progress lines."""

import random

import pytest

from buildaudit import api
from tests.support.dnf import Dnf
from tests.support.logs import LAB, Row, call, collapsed, installed, parse, root_log
from tests.support.rpms import Rpm, make_repo

BUILDDEP = ["/usr/bin/dnf", "builddep", "--installroot", "/var/lib/mock/f-1-x86_64/root/", "a.src.rpm"]


def progress(manager, row, number, count):
    epoch, _, version = row.evr.rpartition(":")
    if manager == "dnf5":
        shown = f"{row.name}-{epoch or 0}:{version}.{row.arch}"[:22]
        return f"[{number}/{count}] Installing {shown} 100% | 1.0 KiB"
    if manager == "yum":
        return f"  Installing : {epoch and f'{epoch}:'}{row.name}-{version}.{row.arch}   {number}/{count}"
    return f"  Installing       : {f'{row.name}-{row.evr}.{row.arch}'[:40]}   {number}/{count}"


def log_of(manager, rows, order):
    lines = [progress(manager, row, number, len(rows)) for number, row in enumerate(order, 1)]
    return root_log(
        call(BUILDDEP, installed(manager, rows).replace("Complete!", "\n".join([*lines, "Complete!"])))
    )


@pytest.mark.parametrize("manager", ["yum", "dnf4", "dnf5"])
@pytest.mark.parametrize("seed", range(10))
def test_any_order_is_read_with_or_without_line_breaks(manager, seed):
    dice = random.Random(seed)
    names = {"-".join(dice.choices(["a", "lib", "13", "c++"], k=dice.randint(1, 4))) for _ in range(12)}
    rows = [Row(f"p{name}", dice.choice(["1.0-1", "2:13-3.fc43"])) for name in sorted(names)]
    order = dice.sample(rows, len(rows))
    log = log_of(manager, rows, order)
    for text in (log, collapsed(log)):
        assert parse(text).install_order == (tuple(row.name for row in order),)


def test_names_that_are_cut_to_the_same_text_each_get_a_place():
    rows = [Row("python3-sphinxcontrib-a"), Row("python3-sphinxcontrib-b"), Row("z")]
    (order,) = parse(log_of("dnf5", rows, [rows[1], rows[2], rows[0]])).install_order
    assert (order[1], len(set(order))) == ("z", 3)


def test_an_order_with_a_gap_is_none():
    rows = [Row("a"), Row("b")]
    assert parse(log_of("dnf4", rows, rows[:1])).install_order == ()


@pytest.mark.parametrize("name", ["dnf4-rebuild", "dnf5-rebuild-verbose"])
def test_a_real_log_has_the_order_of_its_buildrequires_alone(name):
    build = api.show(LAB / name)
    (order,) = build.install_order
    assert sorted(order) == [each.name for each in build.packages if each.stage == "static"]
    assert order.index("zlib-devel") < order.index("libpng-devel")


def test_real_dnf_installs_what_is_needed_first_and_what_nothing_needs_last(tmp_path):
    rpms = [Rpm("buildsys-build"), Rpm("a", requires=["b"]), Rpm("b", requires=["c"]), Rpm("c"), Rpm("d")]
    repo = make_repo(tmp_path / "repo", rpms)
    result = Dnf(tmp_path / "dnf", {"os": repo.as_uri()}).build(["a", "d"])
    ((*first, one, other),) = api.show(result).install_order
    assert (first, {one, other}) == (["c", "b"], {"a", "d"})
