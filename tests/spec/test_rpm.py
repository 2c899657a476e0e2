import hashlib
import importlib.machinery
import stat
import subprocess
import sys

import pytest

from buildaudit import rpmfile
from buildaudit.errors import BuildauditError
from buildaudit.model.build import Build, SpecFile
from buildaudit.model.package import BuiltRpm
from buildaudit.model.settings import Settings
from buildaudit.model.task import Task
from buildaudit.spec.read import spec_of
from tests.support.cli import buildaudit
from tests.support.needs import need, need_bindings
from tests.support.specs import FEDORA, spec_text

SPEC = """\
Name: demo
Version: 1
Release: 1
Summary: Demo
License: MIT
BuildArch: noarch
Requires: bash >= 4
Recommends: extra
BuildRequires: plain
BuildRequires: versioned >= %(echo 7)
%if %(echo 0)
BuildRequires: off
%else
BuildRequires: on
%endif
%{lua:print("BuildRequires: from-lua")}
%description
Demo.
%install
mkdir -p %{buildroot}/opt
echo hello > %{buildroot}/opt/file
ln %{buildroot}/opt/file %{buildroot}/opt/hard
ln -s file %{buildroot}/opt/soft
%post
echo posted
%triggerin -- other
echo triggered
%files
%attr(0750,root,root) /opt/file
%attr(0750,root,root) /opt/hard
/opt/soft
"""
EXACT = [
    ("plain", 9, True),
    ("versioned >= 7", 10, True),
    ("off", 12, False),
    ("on", 14, True),
    ("from-lua", None, True),
]


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    need("rpmbuild")
    need_bindings()
    top = tmp_path_factory.mktemp("rpmbuild")
    (top / "demo.spec").write_text(SPEC)
    command = ["rpmbuild", "-ba", "--nodeps", "-D", f"_topdir {top}", top / "demo.spec"]
    subprocess.run(command, check=True, capture_output=True)
    return top


@pytest.fixture
def srpm(top):
    return top / "SRPMS/demo-1-1.src.rpm"


@pytest.fixture
def binary(top):
    return top / "RPMS/noarch/demo-1-1.noarch.rpm"


def summary(spec):
    return [(each.text, each.line, each.active) for each in spec.requirements]


def test_header(binary):
    package = rpmfile.read_rpm(binary)
    assert (package.nevra.nevra, package.source_rpm, package.signed) == (
        "demo-1-1.noarch",
        "demo-1-1.src.rpm",
        False,
    )
    assert package.provides == ("demo = 1-1",)
    assert set(package.requires) == {"/bin/sh", "bash >= 4"}
    assert package.other_dependencies == {"recommends": ("extra",)}
    assert package.scriptlets == {
        "postin": "/bin/sh\necho posted",
        "triggerin 1": "/bin/sh -- other\necho triggered",
    }
    file, _, soft = package.files
    assert (file.digest, file.mode) == (hashlib.sha256(b"hello\n").hexdigest(), stat.S_IFREG | 0o750)
    assert (soft.digest, soft.link) == (None, "file")


def test_contents(binary):
    wanted = {"/opt/file", "/opt/hard", "/opt/soft"}
    assert rpmfile.read_contents(binary, wanted) == {"/opt/file": b"hello\n", "/opt/hard": b"hello\n"}


def test_an_srpm_alone_gives_its_exact_list(srpm):
    spec = spec_of(Build(), srpm)
    assert (spec.origin, spec.file, spec.complete) == ("srpm", "demo.spec", True)
    assert summary(spec) == EXACT


def test_the_list_counts_only_for_the_build_that_made_it(srpm):
    own = Build(chroot=FEDORA, arch="x86_64", built=(BuiltRpm("demo", None, "1", "1", "src"),))
    assert spec_of(own, srpm).origin == "srpm"
    assert spec_of(own, srpm, Settings(with_options=("x",))).origin == "text"
    assert spec_of(Build(chroot=FEDORA), srpm).origin == "text"
    assert spec_of(Build(spec=SpecFile("demo.spec", SPEC + "\n")), srpm).origin == "text"


@pytest.mark.usefixtures("top")
def test_rpm_evaluates_on_request(capfd):
    spec = spec_of(Build(chroot=FEDORA, spec=SpecFile("demo.spec", SPEC)), use_rpm=True)
    assert (spec.origin, summary(spec)) == ("rpm", EXACT)
    assert capfd.readouterr() == ("", "")


@pytest.mark.usefixtures("top")
def test_rpm_is_told_the_chroot_and_forgets_it():
    body = "%bcond x 0\nBuildRequires: a%(echo %{?rhel}%{?fedora}%{with x})%{_isa} %{py3_dist B.c}"
    file = SpecFile("demo.spec", spec_text(body))
    builds = [
        Build(chroot="epel-9-aarch64", spec=file, task=Task(with_options=("x",))),
        Build(chroot=FEDORA, spec=file),
    ]
    texts = [[each.text for each in spec_of(build, use_rpm=True).requirements] for build in builds]
    assert texts == [["a91(aarch-64)", "python3dist(b-c)"], ["a430(x86-64)", "python3dist(b-c)"]]


@pytest.mark.usefixtures("top")
def test_rpm_runs_no_macro_of_a_log(tmp_path):
    task = Task(macros={"a": f"%(touch {tmp_path}/ran)", "b": "2", "c": "%(echo 3)"})
    build = Build(task=task, spec=SpecFile("demo.spec", spec_text("BuildRequires: x%{?a}%{b}%{c}")))
    spec = spec_of(build, settings=Settings(macros={"c": "%(echo 3)"}), use_rpm=True)
    assert [each.text for each in spec.requirements if each.active] == ["x23"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.usefixtures("top")
def test_rpm_finds_an_include_beside_the_spec(tmp_path):
    (tmp_path / "deps.inc").write_text("BuildRequires: included\n")
    build = Build(spec=SpecFile("demo.spec", spec_text("Source1: deps.inc\n%include %{SOURCE1}")))
    spec = spec_of(build, settings=Settings(spec=tmp_path / "demo.spec"), use_rpm=True)
    assert summary(spec) == [("included", None, True)]
    (tmp_path / "demo.spec").write_text(build.spec.text)
    ran = buildaudit("audit", tmp_path / "demo.spec", "--eval-with-rpm", "--format", "json")
    assert [each["name"] for each in ran.json["requirements"]] == ["included"]


@pytest.mark.usefixtures("top")
def test_rpms_complaint_is_passed_on():
    with pytest.raises(BuildauditError, match=r"rpm cannot evaluate demo\.spec.*Unknown tag: Colour"):
        spec_of(Build(spec=SpecFile("demo.spec", spec_text("Colour: red"))), use_rpm=True)


@pytest.mark.parametrize("keep", [0, 50, 5000, -200])
def test_a_file_cut_short(srpm, tmp_path, keep):
    (tmp_path / "cut.rpm").write_bytes(srpm.read_bytes()[:keep])
    with pytest.raises(BuildauditError, match=r"cut\.rpm"):
        rpmfile.spec_in_srpm(tmp_path / "cut.rpm")


def test_a_binary_rpm_has_no_spec(binary):
    with pytest.raises(BuildauditError, match="is a binary RPM"):
        rpmfile.spec_in_srpm(binary)


def test_without_bindings(srpm, monkeypatch):
    monkeypatch.setitem(sys.modules, "rpm", None)
    with pytest.raises(BuildauditError) as raised:
        spec_of(Build(), srpm)
    assert "python3-rpm" in raised.value.hint
    assert spec_of(Build(spec=SpecFile("demo.spec", SPEC)), srpm).origin == "text"


def test_bindings_that_were_built_for_another_python_are_refused(srpm, monkeypatch):
    monkeypatch.setattr(importlib.machinery, "EXTENSION_SUFFIXES", [".cpython-399-x86_64-linux-gnu.so"])
    with pytest.raises(BuildauditError, match="built for another Python"):
        rpmfile.read_rpm(srpm)
    assert spec_of(Build(spec=SpecFile("demo.spec", SPEC)), srpm).origin == "text"
