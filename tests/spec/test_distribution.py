"""The macros that a spec starts with."""

import re

import pytest

from buildaudit.knowledge.arches import ARCHES, is_arch
from buildaudit.model.build import Build
from buildaudit.spec.distribution import expander_for


def expanded(text, **build):
    expander = expander_for(Build(**build))
    return expander.doubts.shown(expander.expand(text))


@pytest.mark.parametrize("name", ARCHES)
def test_each_arch_has_the_isa_of_the_table_of_arches(name):
    isa = ARCHES[name].isa
    lib = "lib64" if isa.endswith("-64") else "lib"
    assert expanded("%{_isa} %{_lib}", arch=name) == f"({isa}) {lib}"


@pytest.mark.parametrize(
    ("macro", "isa"),
    [
        ("x86_64", "x86-64"),
        ("ix86", "x86-32"),
        ("arm64", "aarch-64"),
        ("arm32", "armv7hl-32"),
        ("power64", "ppc-64"),
        ("riscv64", "riscv-64"),
    ],
)
def test_a_family_macro_lists_the_tables_arches_of_that_isa(macro, isa):
    listed = expanded(f"%{{{macro}}}", chroot="fedora-43-x86_64").split()
    assert ARCHES.keys() & listed == {name for name, arch in ARCHES.items() if arch.isa == isa}


def test_the_arches_of_languages_are_known_arches():
    expander = expander_for(Build(chroot="fedora-43-x86_64"))
    lists = [name for name in expander.table.names() if name.endswith("_arches")]
    words = {word for name in lists for word in re.findall(r"\w+", expander.expand(f"%{{{name}}}"))}
    assert "riscv64" in words
    assert [word for word in words if not is_arch(word)] == []


@pytest.mark.parametrize(
    ("chroot", "defined"),
    [
        ("fedora-43-x86_64", ""),
        ("fedora-eln-x86_64", "eln=1"),
        ("epel-9-x86_64", ""),
        ("centos-7-x86_64", "centos=7"),
        ("epel-10-x86_64", "centos=10"),
        ("almalinux-9-x86_64", "centos=9 almalinux=9"),
        ("rocky+epel-8-x86_64", "centos=8 rocky=8"),
    ],
)
def test_a_distribution_names_itself(chroot, defined):
    text = " ".join(f"%{{?{name}:{name}=%{name}}}" for name in ("eln", "centos", "almalinux", "rocky"))
    assert expanded(text, chroot=chroot).split() == defined.split()
