"""Small packages to prove and bisect on the test distribution. They need no compiler, so they build fast."""

from tests.support.distro import DATA
from tests.support.distro.fixtures import make_srpm
from tests.support.rpms import Rpm

_SPEC = """\
%global debug_package %{{nil}}
Name: demo
Version: 1
Release: 1
Summary: A package to rebuild
License: MIT
{requirements}

%description
A package to rebuild.
{more}
%build
{build}

%install
mkdir -p %{{buildroot}}/usr/share/demo
echo demo > %{{buildroot}}/usr/share/demo/name
for file in out.*; do [ ! -e $file ] || cp $file %{{buildroot}}/usr/share/demo/; done

%check
{check}

%files
/usr/share/demo
"""
_FAILED = "error: Bad exit status from /var/tmp/rpm-tmp.x ({phase})\nChild return code was: 1\n"
_PASSED = "Wrote: /builddir/build/RPMS/demo-1-1.x86_64.rpm\nChild return code was: 0\n"


def demo_spec(*lines, build="true", check="true", more=""):
    """Each of `lines` is a BuildRequires line. The files `out.*` that `build` writes are packaged."""
    requirements = "\n".join(line if line[0] in "#%" else f"BuildRequires: {line}" for line in lines)
    return _SPEC.format(requirements=requirements, build=build, check=check, more=more)


def tool(name, script="true", **fields):
    return Rpm(name, files={f"/usr/bin/{name}": f"#!/bin/sh\n{script}\n"}, **fields)


def data(name, text="data", **fields):
    return Rpm(name, files={f"/usr/share/{name}/data": f"{text}\n"}, **fields)


def result_folder(folder, spec, rpms, failed_in=None):
    """What mock would leave of a build of `spec` with the lab's base buildroot and `rpms`."""
    folder.mkdir()
    make_srpm(folder, spec)
    recorded = (DATA / "lab/dnf4-rebuild/installed_pkgs.log").read_text().splitlines()
    base = recorded[: 1 + next(n for n, line in enumerate(recorded) if line.startswith("buildsys-build"))]
    added = [f"{rpm.file_name.removesuffix('.rpm')} 1798219201 10 installed" for rpm in rpms]
    (folder / "installed_pkgs.log").write_text("\n".join(base + added) + "\n")
    (folder / "build.log").write_text(
        "Mock Version: 6.7\nBuilding target platforms: x86_64\nBuilding for target x86_64\n"
        f"Executing({failed_in or '%build'}): /bin/sh -e /var/tmp/rpm-tmp.x\n"
        + (_FAILED.format(phase=failed_in) if failed_in else _PASSED)
    )
    return folder
