"""dnf must solve as it did for the original, or a failure vanishes on rebuilding."""

import subprocess

import pytest

from buildaudit.inputs.load import load_source
from buildaudit.model.task import Task
from tests.support.distro import DATA
from tests.support.distro.fixtures import make_srpm
from tests.support.kits import installed, mock_options, note_codes, reproduce, shellcheck, snapshot, spec_text
from tests.support.models import build, failed, package
from tests.support.rpms import Rpm, make_repo

COPR_LOG = """You can reproduce this build on your computer by running:
Task:
{{'build_id': 7, 'chroot': 'lab-1-x86_64', 'package_name': 'demo', 'modules': {modules!r}}}
"""
STREAM = """---
document: modulemd
version: 2
data:
  name: tools
  stream: "{number}"
  version: 1
  context: abcdef01
  arch: x86_64
  summary: Tools
  description: Tools
  license: {{module: [MIT]}}
  artifacts: {{rpms: ["tool-0:{number}-1.noarch"]}}
...
"""


@pytest.fixture(scope="module")
def base():
    return load_source(str(DATA / "lab/dnf4-missing-br")).build.packages


def resolve(tmp_path, kit, distro, recorded, repo, needs):
    srpm = make_srpm(tmp_path, spec_text(preamble=f"BuildRequires: {needs}"))
    options = ["--until", "buildroot", "--srpm", srpm, *distro.options(extra=repo)]
    return reproduce(snapshot(tmp_path, recorded), kit, *options)


def copr_task(tmp_path, modules):
    (tmp_path / "builder-live.log").write_text(COPR_LOG.format(modules=modules))
    return load_source(str(tmp_path / "builder-live.log")).build.task


@pytest.mark.builds
@pytest.mark.both_hosts
def test_a_newest_version_that_cannot_be_installed_still_fails(tmp_path, kit, distro, base):
    repo = make_repo(tmp_path / "repo", [Rpm("tool"), Rpm("tool", "2", requires=["absent"])])
    ran = resolve(tmp_path, kit, distro, failed("dependency", "absent", *base), repo, "tool")
    assert ran.json["outcome"] == "failure", ran.err
    assert "nothing provides absent" in (kit / "results/root.log").read_text()


@pytest.mark.builds
@pytest.mark.both_hosts
def test_a_pin_that_holds_back_the_newest_version_makes_no_new_failure(tmp_path, kit, distro, base):
    rpms = [one for v in "12" for one in (Rpm("lib", v), Rpm("lib-devel", v, requires=[f"lib = {v}"]))]
    recorded = build(*base, package("lib-1-1", "noarch"), packages_complete=False)
    ran = resolve(tmp_path, kit, distro, recorded, make_repo(tmp_path / "repo", rpms), "lib-devel")
    assert (ran.status, "lib-devel-0:1-1.noarch" in installed(kit)) == (0, True), ran.err
    assert "older versions" in ran.err


@pytest.mark.parametrize(("service", "lines"), [("copr", ["best=1"]), ("mock", ["best=1"]), ("koji", [])])
def test_both_engines_ask_for_the_best_where_the_builder_did(tmp_path, kit, service, lines):
    reproduce(snapshot(tmp_path, build("a-1-1", chroot="fedora-43-x86_64", service=service)), kit)
    for conf in ((kit / "dnf.conf").read_text(), mock_options(kit)["dnf.conf"]):
        assert [line for line in conf.split() if line.startswith("best")] == lines
        assert "module_platform_id=platform:f43" in conf.split()


@pytest.mark.builds
@pytest.mark.both_hosts
@pytest.mark.parametrize(
    ("toggles", "tool"),
    [([{"enable": "tools:2"}], "2"), ([{"disable": "tools:3"}], "1"), ([{"enable": "tools:9"}], None)],
)
def test_the_tasks_module_streams_choose_the_packages(tmp_path, kit, distro, base, toggles, tool):
    repo = make_repo(tmp_path / "repo", [Rpm("tool", number) for number in "123"])
    default = '---\ndocument: modulemd-defaults\nversion: 1\ndata: {module: tools, stream: "3"}\n...\n'
    (tmp_path / "modules.yaml").write_text(STREAM.format(number=2) + STREAM.format(number=3) + default)
    subprocess.run(["modifyrepo_c", tmp_path / "modules.yaml", repo / "repodata"], check=True)
    recorded = failed("dependency", "absent", *base, task=copr_task(tmp_path, {"toggle": toggles}))
    ran = resolve(tmp_path, kit, distro, recorded, repo, "tool")
    assert (ran.json["outcome"] == "failure") is (tool is None), ran.err
    assert [one for one in installed(kit) if one.startswith("tool-")] == [f"tool-0:{tool}-1.noarch"] * bool(
        tool
    )


@pytest.mark.parametrize("where", ["mock_config.log", "root.log"])
def test_kojis_and_mocks_module_commands_reach_mock(tmp_path, kit, where):
    commands = [("disable", "perl"), ("enable", "ruby:3.1, nodejs:18"), ("install", "php:8.1/devel")]
    log = "Mock Version: 6.7\n"
    # The bootstrap has streams of its own, and mock repeats a command that fails.
    ran = [("a-bootstrap", "enable", "python36"), *(("a", *one) for one in (commands[0], *commands))]
    for root, action, modules in ran:
        argv = ["/usr/bin/dnf", "--installroot", f"/var/lib/mock/{root}/root/", "-y", "module", action]
        argv += [*modules.split(", "), "--setopt=tsflags=nocontexts"]
        log += f"DEBUG util.py:1:  Executing command: {argv} with env {{}}\n" * (where == "root.log")
        log += "DEBUG util.py:2:  Child return code was: 0\n"
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/root.log").write_text(log)
    if where == "mock_config.log":
        (tmp_path / "logs" / where).write_text(f"config_opts['module_setup_commands'] = {commands}\n")
    assert reproduce(tmp_path / "logs", kit).status == 0
    assert mock_options(kit)["module_setup_commands"] == commands
    shellcheck(kit)


def test_mock_needs_no_stream_for_a_whole_buildroot_that_was_fetched(tmp_path, kit):
    task = copr_task(tmp_path, {"toggle": [{"enable": "tools:2"}]})
    reproduce(snapshot(tmp_path, build("a-1-1", task=task)), kit)
    assert mock_options(kit)["module_setup_commands"] == [("enable", "tools:2")]
    (kit / "packages/repodata").mkdir(parents=True)
    assert mock_options(kit)["module_setup_commands"] == []


@pytest.mark.parametrize(
    "toggle", [{"enable": "a:1 --PWNED"}, {"enable": "{{PWNED}}"}, {"enable": "-PWNED"}, {"PWNED": "a:1"}]
)
def test_a_stream_that_is_no_name_is_left_out_and_told_of(tmp_path, kit, toggle):
    task = copr_task(tmp_path, {"toggle": [toggle, {"enable": "tools:2"}]})
    ran = reproduce(snapshot(tmp_path, build("a-1-1", task=task)), kit)
    assert "module-left-out" in note_codes(ran)
    assert mock_options(kit)["module_setup_commands"] == [("enable", "tools:2")]
    assert not any("PWNED" in (kit / name).read_text() for name in ran.json["files"])


@pytest.mark.parametrize("modules", [None, 7, [], {"toggle": 7}, {"toggle": [7, {}, {"enable": None}]}])
def test_an_odd_task_has_no_streams(tmp_path, modules):
    assert copr_task(tmp_path, modules).modules == ()


def test_a_snapshot_from_before_streams_were_read_says_so_where_it_had_any(tmp_path, kit):
    for release, noted in [("1.module+el8.9+1+a", True), ("1.el8", False)]:
        path = snapshot(tmp_path, build(f"a-1-{release}", task=Task()))
        path.write_text(path.read_text().replace('"modules": []', '"other": []'))
        assert ("settings-unread" in note_codes(reproduce(path, kit))) is noted


@pytest.mark.parametrize(("chroot", "is_kept"), [("alma+epel-8-x86_64", True), ("fedora-43-x86_64", False)])
def test_streams_stay_with_their_release(tmp_path, kit, chroot, is_kept):
    task = copr_task(tmp_path, {"toggle": [{"enable": "tools:2"}]})
    ran = reproduce(
        snapshot(tmp_path, build("a-1-1", chroot="epel-8-x86_64", task=task)), kit, "--chroot", chroot
    )
    assert ("tools:2" in (kit / "buildroot.sh").read_text()) == is_kept
    assert ("module-left-out" in note_codes(ran)) != is_kept
