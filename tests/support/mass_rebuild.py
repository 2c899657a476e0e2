"""The logs of a made-up mass rebuild, before and after."""

from buildaudit.model.settings import Settings
from buildaudit.survey.run import survey_builds
from tests.support.failures import failed_script, script
from tests.support.logs import Row, call, installed, root_log

BASE = dict.fromkeys(("bash", "gcc", "glibc", "rpm-build"), "1")
_DNF = ["/usr/bin/dnf", "--installroot", "/var/lib/mock/f-1-x86_64/root/"]


def compiler(error):
    return "%build", f"+ make\na.c:3:1: error: {error}"


def pytest_says(reason):
    return "%check", f"+ pytest\nE   {reason}\nFAILED tests/test_a.py::test_b - {reason}"


def unresolved(output):
    return "build setup", output


class Rebuild:
    """A failure is its phase and output. An update is a name with its old and new version."""

    def __init__(self, folder):
        self.folder = folder
        self.everywhere = {}

    def add(self, name, failure, updates=None, *, was=None, package=None, version="1"):
        updates = self.everywhere | (updates or {})
        old, new = (BASE | {name: pair[side] for name, pair in updates.items()} for side in (0, 1))
        self.write("before", name, package or name, was, old)
        self.write("after", name, package or name, failure, new, version)
        return self

    def write(self, side, name, package, failure, buildroot, version="1"):
        folder = self.folder / side / name
        folder.mkdir(parents=True)
        phase, output = failure or (None, None)
        is_unmet = phase == "build setup"
        rows = [Row(n, f"{v}-1") for n, v in buildroot.items() if v and (n in BASE or not is_unmet)]
        srpm = f"/builddir/build/SRPMS/{package}-{version}-1.src.rpm"
        calls = [call([*_DNF, "install", "@buildsys-build"], installed("dnf4", rows))]
        calls += [call([*_DNF, "builddep", srpm], output, 1)] if is_unmet else []
        (folder / "root.log").write_text(root_log(*calls))
        log = f"Wrote: {srpm}\n"
        if phase is None:
            log += (
                script("%build", "+ exit 0")
                + f"Wrote: /builddir/build/RPMS/{package}-{version}-1.x86_64.rpm\n"
            )
            log += script("%clean", "+ exit 0")
        elif not is_unmet:
            log += failed_script(phase, output)
        (folder / "build.log").write_text(log)

    def survey(self, *, before=True):
        earlier = [str(self.folder / "before")] * before
        return survey_builds([str(self.folder / "after")], Settings(), before=earlier)
