"""`bisect` with real podman, rpm and rpmbuild."""

import pytest

from tests.support.cli import buildaudit
from tests.support.distro.fixtures import lab_result
from tests.support.rpms import make_repo
from tests.support.trials import changing_world, data, demo_spec, result_folder

pytestmark = pytest.mark.builds

NONE_BROKEN = "cat /usr/share/part*/data > all\nif grep -q broken all; then exit 1; fi"


def parts(count, version, broken=()):
    return [data(f"part{n}", "broken" if n in broken else "fine", version=version) for n in range(count)]


def names(updates):
    return [update["name"] for update in updates]


@pytest.fixture
def bisected(distro, tmp_path):
    def run(old, new, build, *words, old_build=None, requirements=None):
        requirements = requirements or [rpm.name for rpm in old]
        good = result_folder(tmp_path / "good", demo_spec(*requirements, build=old_build or build), old)
        bad = result_folder(tmp_path / "bad", demo_spec(*requirements, build=build), new, "%build")
        options = distro.options(
            extra=make_repo(tmp_path / "extra", old + [rpm for rpm in new if rpm not in old])
        )
        ran = buildaudit("bisect", good, bad, *options, *words, "--format", "json")
        assert ran.status == (ran.json["cause"] not in ("buildroot", "sources", "both")), ran.err
        return ran.json

    return run


def test_one_culprit_among_32_takes_at_most_8_builds(bisected):
    result = bisected(parts(32, "1"), parts(32, "2", broken=[21]), NONE_BROKEN)
    assert (result["cause"], names(result["culprits"]), result["updates"]) == ("buildroot", ["part21"], 32)
    assert result["summary"] == "Probably broken by part21 1-1 → 2-1."
    assert result["builds"] <= 8


def test_two_updates_that_fail_only_together(bisected):
    build = "test $(cat /usr/share/part*/data | grep -c broken) -lt 2"
    result = bisected(parts(4, "1"), parts(4, "2", broken=[0, 3]), build, "--repeat", 0)
    assert names(result["culprits"]) == ["part0", "part3"]


@pytest.mark.both_hosts
def test_every_trial_buildroot_is_installable(bisected):
    def end(version, *more):
        return [
            data(
                "part0", "broken" if more else "fine", version=version, requires=[f"core = {version}", *more]
            ),
            data("core", version=version),
            data("part1", version=version, requires=[f"engine >= {version}"]),
            data("engine", version=version),
            *map(data, more),
        ]

    result = bisected(
        end("1"), end("2", "fresh"), NONE_BROKEN, "--repeat", 0, requirements=["part0", "part1"]
    )
    assert (names(result["culprits"]), names(result["along_with"])) == (["core", "part0"], ["fresh"])
    assert result["summary"].endswith("which cannot be installed apart.")


def test_a_change_in_the_sources_is_not_blamed_on_an_update(bisected):
    result = bisected(parts(4, "1"), parts(4, "2"), "false", "--repeat", 0, old_build="true")
    assert (result["cause"], result["culprits"], result["builds"]) == ("sources", [], 3)
    assert result["source_changes"] == ["demo.spec differs"]


def test_an_update_that_only_the_new_sources_mind(bisected):
    result = bisected(parts(1, "1"), parts(1, "2", broken=[0]), NONE_BROKEN, "--repeat", 0, old_build="true")
    assert (result["cause"], names(result["culprits"])) == ("both", ["part0"])


def test_a_dropped_requirement_is_the_fault_of_the_spec(distro, tmp_path):
    good, bad = (lab_result(name, tmp_path) for name in ("dnf4-rebuild", "without-m4"))
    ran = buildaudit("bisect", good, bad, *distro.options(decoys=True))
    assert "The spec broke it: it no longer brings in m4." in ran.out
    assert "configure: error: m4 not found" in ran.out


def test_a_failure_that_does_not_come_back(bisected):
    result = bisected(parts(2, "1"), parts(2, "2"), "true")
    assert (result["cause"], result["culprits"]) == ("not-reproduced", [])
    assert "3 of 3 builds" in result["summary"]


def test_a_flaky_failure_gets_no_culprit(distro, tmp_path):
    """Both ends behave as recorded and the search finds a suspect, which then passes."""
    with changing_world("pass", "fail", "fail", "pass") as next_word:
        spec = demo_spec("part0", "part1", check=f"{next_word} | grep -q pass")
        good = result_folder(tmp_path / "good", spec, parts(2, "1"), network=True)
        bad = result_folder(tmp_path / "bad", spec, parts(2, "2"), "%check", network=True)
        options = distro.options(extra=make_repo(tmp_path / "extra", parts(2, "1") + parts(2, "2")))
        ran = buildaudit("bisect", good, bad, *options, "--jobs", 1, "--format", "json")
    assert (ran.status, ran.json["cause"], ran.json["culprits"]) == (1, "flaky", [])


def test_a_flaky_failure_is_not_blamed_on_new_sources(distro, tmp_path):
    with changing_world("pass", "fail", "pass") as next_word:
        spec = demo_spec("part0", check=f"{next_word} | grep -q pass")
        good = result_folder(tmp_path / "good", spec, parts(1, "1"), network=True)
        bad = result_folder(tmp_path / "bad", f"# Rebuilt.\n{spec}", parts(1, "1"), "%check", network=True)
        options = distro.options(extra=make_repo(tmp_path / "extra", parts(1, "1")))
        ran = buildaudit("bisect", good, bad, *options, "--jobs", 1, "--format", "json")
    assert (ran.status, ran.json["cause"]) == (1, "flaky")
