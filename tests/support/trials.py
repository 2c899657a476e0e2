"""Small packages to prove and bisect on the test distribution. They need no compiler, so they build fast."""

import contextlib
import itertools
import os
import re
import subprocess
import tempfile
from pathlib import Path

from buildaudit.rebuild.engine import Abilities
from buildaudit.rebuild.trials import Ending
from tests.support.distro import DATA
from tests.support.distro.fixtures import make_srpm
from tests.support.rpms import Rpm
from tests.support.server import Response, serve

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


@contextlib.contextmanager
def changing_world(*words):
    """Yields a command that prints the next word in each build, and then the last. It needs the network."""
    answers = itertools.chain(words, itertools.repeat(words[-1]))
    with serve(lambda _request: Response(next(answers).encode())) as url:
        connect = f"exec 3<>/dev/tcp/127.0.0.1/{url.rpartition(':')[2]}"
        yield f"({connect}; printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&3; tail -n 1 <&3)"


class Farm:
    """An engine like a build service: it can pin, erase and watch nothing, and runs no kit.

    It takes the BuildRequires from `offered`, and puts their programs on the PATH of this host's rpmbuild.
    """

    can = Abilities()
    offered = ()

    def __init__(self, plan, folder):
        pass

    def check(self):
        pass

    def terms(self, sources, spec):
        pass

    def clean_up(self):
        return []

    def take_packages(self):
        pass

    def build(self, order, sources, results, stop):
        assert (order.packages, order.generator_packages, order.hidden, order.watch) == (
            None,
            None,
            (),
            False,
        )
        assert [path.name for path in sources] == ["demo-1-1.src.rpm"]
        installed = self._resolved(["buildsys-build", *re.findall(r"(?m)^BuildRequires: (.+)", order.spec)])
        results.mkdir()
        (results / "installed_pkgs.log").write_text(
            "".join(f"{rpm.file_name.removesuffix('.rpm')} 1798219201 10 installed\n" for rpm in installed)
        )
        with tempfile.TemporaryDirectory() as top:
            for path, text in (each for rpm in installed for each in rpm.files.items()):
                Path(top, Path(path).name).write_text(text)
                Path(top, Path(path).name).chmod(0o755)
            Path(top, "demo.spec").write_text(order.spec)
            folders = [f"-D_topdir {top}", f"-D_rpmdir {results}", f"-D_srcrpmdir {results}"]
            done = subprocess.run(
                ["rpmbuild", "-ba", "--nodeps", *folders, "-D_rpmfilename demo.rpm", f"{top}/demo.spec"],
                env={"PATH": f"{top}:{os.defpath}", "HOME": top},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
        log = done.stdout.replace(top, "/builddir/build")
        (results / "build.log").write_text(
            f"Mock Version: 6.7\n{log}Child return code was: {done.returncode}\n"
        )
        return Ending("failed" if done.returncode else "passed")

    def _resolved(self, names):
        newest = {rpm.name: rpm for rpm in self.offered}
        for name in names:
            names += [each for each in newest[name].requires if each not in names]
        return [newest[name] for name in names]


def result_folder(folder, spec, rpms, failed_in=None, network=False):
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
    if network:
        (folder / "mock_config.log").write_text("config_opts['rpmbuild_networking'] = True\n")
    return folder
