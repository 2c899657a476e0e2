"""A spec gives an answer or a refusal that names the limit, whatever is in it."""

from random import Random

import pytest

from buildaudit.errors import BuildauditError
from buildaudit.model.build import Build, SpecFile
from buildaudit.spec import limits
from buildaudit.spec.bconds import evaluate_with_bconds
from tests.support.cli import ROOT, buildaudit
from tests.support.needs import need
from tests.support.random_specs import (
    PUMPS,
    check_any,
    damaged_spec,
    disagreement_with_rpm,
    pumped,
    valid_spec,
)
from tests.support.specs import FEDORA, evaluated, in_force, spec_text

BAD = ROOT / "tests/data/bad"


@pytest.mark.parametrize("command", [["audit"], ["why", "gcc"]], ids=lambda words: words[0])
@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("mul.spec", "mul.spec:5: 99999999 * 99999999 is past the limit of 48 bits"),
        ("ifs.spec", "ifs.spec:70: conditionals nest more than 64 deep"),
    ],
)
def test_commands_name_the_limit(command, name, message):
    ran = buildaudit(command[0], BAD / name, *command[1:])
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err


@pytest.mark.parametrize("pump", PUMPS, ids=lambda pump: "".join(pump))
def test_whatever_grows_meets_a_limit(pump):
    evaluated(pumped(pump, 1).replace(" -aaaaaaaaaa", " -a"))
    with pytest.raises(BuildauditError, match=r"demo\.spec:\d+: .*limit"):
        evaluated(pumped(pump, 2500))


def test_what_just_fits_is_evaluated():
    condition = "(" * 64 + "2147483646 + 1" + ")" * 64
    assert in_force(spec_text(f"%if {condition}\n" * 64 + "BuildRequires: a\n" + "%endif\n" * 64)) == ["a"]


def test_arithmetic_that_rpm_skips_is_not_refused():
    body = "%if 1 || 99999 * 99999\nBuildRequires: a\n%else\nBuildRequires: b%[99999 * 99999]\n%endif"
    assert in_force(spec_text(body)) == ["a"]


def test_a_flood_of_requires():
    with pytest.raises(BuildauditError, match="more than 50,000 Requires"):
        evaluated(spec_text(("Requires:" + " a" * 100 + "\n") * 501))


def test_a_limit_behind_a_switch_is_not_silent():
    text = spec_text("%bcond x 0\n%if %{with x}\nBuildRequires: a%[99999999 * 99999999]\n%endif")
    (note,) = evaluate_with_bconds(SpecFile("demo.spec", text), Build(chroot=FEDORA)).notes
    assert note.startswith("The %bcond x went unpriced. With it on: demo.spec:8: ")


def test_instrument_has_the_limit_of_lines(tmp_path):
    (tmp_path / "a.spec").write_text(spec_text("\n" * limits.MAX_LINES))
    assert "limit of 100,000 lines" in buildaudit("instrument", tmp_path / "a.spec").err


def test_every_limit_is_in_the_manual():
    manual = (ROOT / "docs/specs.md").read_text().partition("## Limits")[2]
    numbers = [value for name, value in vars(limits).items() if type(value) is int and "BYTES" not in name]
    assert [number for number in numbers if f" {number:,} " not in manual.replace("\n", " ")] == []


def test_damaged_specs():
    for seed in range(100):
        check_any(damaged_spec(Random(seed)))


def test_random_specs_agree_with_rpm(tmp_path):
    need("rpmspec")
    found = {seed: disagreement_with_rpm(valid_spec(Random(seed)), tmp_path) for seed in range(60)}
    assert {seed: each for seed, each in found.items() if each} == {}
    assert list(found.values()).count(None) < 20


def test_a_size_wraps_around_as_in_rpm():
    assert in_force("%if %[4*1024*1024*1024] == 0\nBuildRequires: gcc\n%endif") == ["gcc"]
