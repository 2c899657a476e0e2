"""The recorder in a real buildroot, as an unprivileged user under podman."""

import subprocess

import pytest
from msgspec.structs import replace

from buildaudit import api
from buildaudit.audit.run import audit_requirements
from buildaudit.inputs.source import Source
from tests.support.distro.fixtures import lab_result
from tests.support.kits import by_hand, checks, reproduce
from tests.support.logs import parse
from tests.support.recorder import states

pytestmark = [pytest.mark.builds, pytest.mark.both_hosts]


def test_a_build_records_what_it_opened(tmp_path, kit, distro):
    result = lab_result("dnf4-rebuild", tmp_path)
    spec = tmp_path / "truth.spec"
    spec.write_bytes(api.instrument(result / "truth.spec"))
    ran = reproduce(result, kit, "--run", "--spec", spec, *distro.options())
    assert (ran.status, checks(ran)["rpms"], checks(ran)["dependencies"]) == (0, True, True), ran.err
    found = states(api.show(kit / "results").record)
    used = {name for name, groups in found.items() if "opened content" in groups}
    assert {"gcc", "make", "expat-devel", "xz-devel", "zlib-devel", "bc"} <= used
    # The last two are only tested for, which reads nothing.
    assert not {"libyaml-devel", "bzip2-devel", "libpng-devel", "lzo-devel", "m4"} & found.keys()
    recorded = replace(api.show(result), record=api.show(kit / "results").record)
    source = Source(recorded, api.Settings(), srpm=next(result.glob("*.src.rpm")))
    lines = {each.name: (each.verdict, each.basis, each.replace_with) for each in audit_requirements(source)}
    assert lines["libyaml-devel"] == lines["bzip2-devel"] == ("no-evidence", "record", ())
    assert lines["libpng-devel"] == ("no-evidence", "record", ("zlib-devel",))
    assert {lines[name][0] for name in ("lzo-devel", "m4", "bc")} == {"unknown"}

    # In the same root again, with the database where this rpm does not look for it.
    script = "echo '%_dbpath /builddir/none' >>~/.rpmmacros"
    log = by_hand(kit, "shell", "--", "bash", "-c", f"{script}; ./rpmbuild.sh -bb").stdout
    again = states(parse(log).record)
    assert (again["xz-devel"][0], "libyaml-devel" in again) == ("unseen content", False)

    # The same files as a layer under an overlay, as in a container image.
    podman = ["podman", "run", "--rm", "--network=none", f"--volume={kit}/work/builddir:/builddir"]
    podman += ["--env=HOME=/builddir", "--rootfs", f"{kit}/work/buildroot:O", "/builddir/rpmbuild.sh", "-bb"]
    done = subprocess.run(podman, capture_output=True)
    assert (done.returncode, "keeps no access times" in parse(done.stdout).record.problem) == (0, True)
