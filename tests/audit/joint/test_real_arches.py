"""One source package, built for x86_64 and for aarch64, and audited together."""

import json
import subprocess

import pytest

from tests.support.cli import buildaudit
from tests.support.distro import DATA
from tests.support.distro.emulate import emulated
from tests.support.distro.fixtures import make_srpm
from tests.support.joint import checked
from tests.support.kits import COMMAND, by_hand

pytestmark = pytest.mark.builds

SPEC = """\
%global debug_package %{nil}
%global __os_install_post %{nil}
Name: truth
Version: 1.0
Release: 1%{?dist}
Summary: Links libyaml on one arch
License: MIT
BuildRequires: gcc
BuildRequires: libyaml-devel
BuildRequires: lzo-devel
%description
A test package.
%build
%ifarch aarch64
printf '#include <yaml.h>\\nint main(void) { return !yaml_get_version_string(); }\\n' >app.c
gcc -o app app.c -lyaml
%else
echo 'int main(void) { return 0; }' >app.c
gcc -o app app.c
%endif
%install
install -D app %{buildroot}/usr/bin/app
%files
/usr/bin/app
"""


def test_a_line_used_on_aarch64_alone_is_no_candidate(tmp_path, distro):
    srpm, results = make_srpm(tmp_path, SPEC), []
    for arch, lab in (("x86_64", "dnf4-rebuild"), ("aarch64", "dnf4-aarch64")):
        words = ["reproduce", DATA / "lab" / lab, "--srpm", srpm, "--out", tmp_path / arch, "--run"]
        argv = [*COMMAND, *words, "--format", "json", *distro.options(arch)]
        done = subprocess.run(emulated(*argv) if arch == "aarch64" else argv, capture_output=True, text=True)
        assert json.loads(done.stdout or "{}").get("outcome") == "success", done.stderr
        results.append(tmp_path / arch / "results")
        by_hand(tmp_path / arch, "clean")

    alone = buildaudit("audit", results[0], "--srpm", srpm, "--format", "json").json
    assert [each["verdict"] for each in alone["requirements"]] == ["used", "no-evidence", "no-evidence"]

    repos = distro.repo().as_uri().replace("/x86_64/", "/$basearch/")
    for more in ([], [f"--repo=baseos={repos}"]):
        ran = buildaudit("audit", *results, "--srpm", srpm, *more, "--format", "json")
        joint = checked(json.loads(ran.out))
        _, yaml, lzo = joint["requirements"]
        assert [each["verdict"] for each in (yaml, *yaml["chroots"])] == ["used", "no-evidence", "used"]
        assert [each["subjects"] for each in joint["findings"] if each["code"] == "no-evidence"] == [
            [lzo["name"]]
        ]
        assert all(bool(each["audit"]["metadata"]) == bool(more) for each in joint["builds"])

    (suggestion,) = yaml["suggestions"]
    line = "BuildRequires: libyaml-devel\n"
    (tmp_path / "new.spec").write_text(SPEC.replace(line, f"{suggestion['condition']}\n{line}%endif\n"))
    for arch, is_kept in (("x86_64", False), ("aarch64", True), ("s390x", True)):
        argv = ["rpmspec", "-q", "--buildrequires", "--target", arch, tmp_path / "new.spec"]
        assert ("libyaml-devel" in subprocess.check_output(argv, text=True)) == is_kept
