"""Runs this machine's rpmbuild with a home, a database and packages of its own."""

import os
import subprocess
import time

from buildaudit.spec.recorder.insert import with_recorder
from tests.support.logs import parse
from tests.support.needs import need

HEAD = "Name: demo\nVersion: 1\nRelease: 1\nSummary: A test\nLicense: MIT\n"
_MACROS = """\
%_topdir {home}/top
%_dbpath {home}/db
%_buildhost host
%_pkgverify_level digest
%use_source_date_epoch_as_buildtime 1
%clamp_mtime_to_source_date_epoch 1
%debug_package %{{nil}}
"""


def instrumented(spec):
    return with_recorder(spec.encode(errors="surrogateescape"), "demo.spec").decode(errors="surrogateescape")


def states(record):
    """For each package, its groups of files in words."""
    assert record.problem is None
    return {
        package.name: [
            f"{state} {files.kind}" for state in ("opened", "unseen") for files in getattr(package, state)
        ]
        for package in record.packages
    }


class Host:
    def __init__(self, home):
        need("rpmbuild", "rpm")
        self.home, self.root = home, home / "root"
        (home / ".rpmmacros").write_text(_MACROS.format(home=home))
        self.epoch = 1_000_000_000

    def run(self, *argv):
        variables = {"PATH": os.environ["PATH"], "HOME": str(self.home), "SOURCE_DATE_EPOCH": str(self.epoch)}
        done = subprocess.run(argv, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        return done.returncode, done.stdout

    def rpmbuild(self, spec, *options, within=()):
        (self.home / "demo.spec").write_bytes(spec.encode(errors="surrogateescape"))
        return self.run(*within, "rpmbuild", *(options or ["-bb"]), "--nodeps", self.home / "demo.spec")

    def take_rpms(self):
        rpms = {path: path.read_bytes() for path in self.home.glob("top/RPMS/*/*.rpm")}
        for path in rpms:
            path.unlink()
        return rpms

    def install(self, **packages):
        """In one transaction. Each package is a list of paths under `root`, or of `link -> target`."""
        spec, script = HEAD.replace("demo", "others") + "%description\n", ""
        for name, paths in packages.items():
            spec += f"%package -n {name}\nSummary: -\nAutoReqProv: no\n%description -n {name}\n"
            spec += f"%files -n {name}\n"
            for path, _, target in (path.partition(" -> ") for path in paths):
                made = f"'%{{buildroot}}{self.root}/{path}'"
                script += f'mkdir -p "$(dirname {made})"\n'
                script += f"ln -s {target} {made}\n" if target else f"echo text >{made}\n"
                spec += f'"{self.root}/{path}"\n'
        status, log = self.rpmbuild(f"{spec}%install\n{script}")
        assert status == 0, log
        status, log = self.run("rpm", "--install", "--nodeps", *self.home.glob("top/RPMS/*/*.rpm"))
        assert status == 0, log
        self.take_rpms()
        # File times move in ticks, and a read in the tick of the installation leaves no mark.
        time.sleep(0.02)

    def record(self, sections, *options, within=()):
        status, log = self.rpmbuild(self.spec(sections), *options, within=within)
        assert status == 0, log
        return parse(log).record

    def spec(self, sections):
        return instrumented(f"%global root {self.root}\n{HEAD}%description\n{sections}\n%files\n")
