"""The recorder under this machine's own rpmbuild."""

import shutil
import subprocess

import pytest

from buildaudit.knowledge.opened import FILE_KINDS, kind_of_file
from tests.support.logs import collapsed, parse
from tests.support.needs import need, unavailable
from tests.support.recorder import HEAD, Host, instrumented, states

BODY = HEAD + "%description\nText.\n"
INSTALL = "%install\nmkdir -p %{buildroot}/opt\nls -A . >%{buildroot}/opt/seen\n"
INSTALL += "touch -d @1 %{buildroot}/opt/seen\n"
FILES = "%files\n/opt/seen\n"
CHANGELOG = "%changelog\n* Mon Jan 08 2001 A <a@example.org> - 1-1\n- First"
SPECS = {
    "no scripts": BODY + "%files\n",
    "noarch": "BuildArch: noarch\n" + BODY + INSTALL + FILES + CHANGELOG,
    "early exits": BODY + "%prep\nexit 0\n%build\nexec true\n" + INSTALL + "%check\ncd /; exit 0\n" + FILES,
    "a strict shell": BODY + INSTALL + FILES + "%check\nset -u; trap : EXIT; PATH=/absent; exec 2>&-",
    "in a condition": BODY + INSTALL + FILES + f"%if 0\n%check\nfalse\n{CHANGELOG}\n%endif\n",
    "a scriptlet last": BODY + INSTALL + FILES + "%post -p /sbin/ldconfig\n%preun\necho gone\n",
    "the description last": HEAD + "%files\n%description\nText.",
    "CRLF": (BODY + "%files\n" + CHANGELOG + "\n").replace("\n", "\r\n"),
    "Latin-1": "# Andr\udce9\n" + BODY + "%files\n",
    "no check of files": "%global __check_files %{nil}\n" + BODY + INSTALL + "%files\n",
}


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path)


@pytest.mark.parametrize("spec", SPECS.values(), ids=SPECS)
def test_the_rpms_are_the_same_bytes_and_the_log_reads_the_same(host, spec):
    host.install(tool=["data"])
    status, plain = host.rpmbuild(spec)
    assert status == 0, plain
    rpms = host.take_rpms()
    status, log = host.rpmbuild(instrumented(instrumented(spec)))
    assert (status, host.take_rpms(), len(rpms)) == (0, rpms, 1), log
    before, after = parse(plain), parse(log)
    assert (states(after.record), after.notes) == ({}, before.notes)
    assert (after.activity.commands, after.built) == (before.activity.commands, before.built)
    assert not list(host.home.glob("top/.buildaudit*"))


def test_each_way_of_touching_a_file(host):
    host.install(
        read=["share/a long name<1>", "include/a.h", "bin/tool", "share/z", "share/unread"],
        tested=["tested"],
        idle=["idle/file"],
        early=["early"],
        parsed=["parsed"],
        link=["link -> target"],
        target=["target"],
        looked=["looked -> tested"],
        one=["shared"],
        two=["shared"],
        generator=["generator"],
        brp=["brp"],
    )
    (host.root / "early").read_text()
    record = host.record(
        """%global text %(cat %{root}/parsed; sleep 0.02)
%global __os_install_post cat %{root}/brp
%global _use_internal_dependency_generator 0
%global __find_requires /bin/sh -c "cat - %{root}/generator >/dev/null"
%install
cd %{root}; cat share/a* share/z include/* bin/* early link shared
test -e tested; test -e looked; ls idle
install -D /dev/null %{buildroot}/file
%package sub
Summary: -
%description sub
%files sub
/file"""
    )
    assert states(record) == {
        **dict.fromkeys(("read", "link", "target", "generator", "brp"), ["opened content"]),  # noqa: RUF024
        **dict.fromkeys(("early", "parsed", "one", "two"), ["unseen content"]),  # noqa: RUF024
        "looked": ["opened listed"],
    }
    ((files,),) = (package.opened for package in record.packages if package.name == "read")
    telling = tuple(f"{host.root}/{path}" for path in ("bin/tool", "include/a.h", "share/z"))
    assert (files.count, files.examples) == (4, telling)


def test_odd_names_survive_flattening(host):
    host.install(odd=["a <b> ;é"], idle=["idle"])
    _, log = host.rpmbuild(host.spec("%build\ncat %{root}/a*"))
    assert parse(collapsed(log)).record.packages[0].opened[0].examples == (f"{host.root}/a??b?????",)


def test_awk_and_python_agree_on_the_kinds(host):
    paths = {f"p{index}": example for index, (_, _, example) in enumerate(FILE_KINDS)}
    host.install(idle=["idle"], **{name: [path[1:]] for name, path in paths.items()})
    found = states(host.record("%build\nfind %{root}/*/ -type f -exec cat {} +"))
    assert found == {name: [f"opened {kind_of_file(path)}"] for name, path in paths.items()}
    assert [kind_of_file(example) for _, _, example in FILE_KINDS] == [kind for kind, _, _ in FILE_KINDS]


def test_earlier_runs_of_the_same_build_count_and_an_earlier_build_does_not(host):
    host.install(prep=["prep"], generate=["generate"], idle=["idle", "share/doc/idle"])
    sections = "%prep\ncat %{root}/prep\n%generate_buildrequires\ncat %{root}/generate\n"
    sections += "%check\ncat %{root}/late"
    assert host.rpmbuild(host.spec(sections), "-br", "--noclean")[0] in (0, 11)
    host.install(late=["late"], scriptlet=["scriptlet"])
    (host.root / "scriptlet").read_text()
    assert states(host.record(sections, "-ba", "--noprep", "--noclean")) == {
        **{name: ["opened content"] for name in ("prep", "generate", "late")},
        "scriptlet": ["unseen content"],
    }
    again = states(host.record(sections, "-bb", "--nocheck"))
    assert again["prep"] == again["generate"] == again["late"] == ["unseen content"]


def test_a_declarative_build(host):
    host.install(used=["used"], idle=["idle"])
    macros = "".join(
        f"%define buildsystem_demo_{step}() cat {host.root}/used\n"
        for step in ("prep", "conf", "build", "install")
    )
    status, log = host.rpmbuild(instrumented(f"{macros}BuildSystem: demo\n{BODY}%files\n"))
    if b"version 4.1" in host.run("rpm", "--version")[1]:
        # BuildSystem came with rpm 4.20, and the recorder must not hide that.
        assert (status, b"Unknown tag: BuildSystem" in log) == (1, True)
    else:
        assert (status, states(parse(log).record)) == (0, {"used": ["opened content"]}), log


def test_a_failed_build_still_fails_and_says_that_it_has_no_record(host):
    status, log = host.rpmbuild(host.spec("%build\nfalse"))
    build = parse(log)
    assert (status, build.failure.phase, build.record.packages) == (1, "%build", ())
    assert "the build ended before" in build.notes[-1].message


def test_an_empty_database(host):
    assert "cannot read its database" in host.record("%build").problem


def test_a_top_folder_that_takes_no_stamp(host):
    host.install(idle=["idle"])
    (host.home / "top/.buildaudit-demo.end").mkdir()
    assert "could not write" in host.record("%build").problem


@pytest.fixture
def mounting():
    """The start of a command line that runs a script in a mount namespace, and then the rest."""
    need("unshare")
    start = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    if subprocess.run([*start, "true"], check=False).returncode:
        unavailable("no user namespace can be made")
    return lambda script: [*start, f'{script}; exec "$@"', "-"]


@pytest.mark.parametrize(("folder", "words"), [("", "the buildroot keeps no"), ("old", "a part of the")])
def test_files_that_keep_no_access_times(host, mounting, folder, words):
    host.install(old=["old/used", "old/idle"])
    # Transactions are told apart by their second, which rpm takes from here.
    host.epoch += 1
    host.install(new=["new/used", "new/idle"])
    frozen = host.root / folder
    within = mounting(f"mount --bind {frozen} {frozen}; mount -o remount,bind,ro {frozen}")
    record = host.record("%build\ncat %{root}/*/used", within=within)
    assert (record.problem.startswith(words), record.packages) == (True, ())


def test_a_missing_tool(host, mounting):
    host.install(idle=["idle"])
    within = mounting(f"mount --bind /dev/null {shutil.which('awk')}")
    assert host.record("%build", within=within).problem == "the buildroot has no awk"
