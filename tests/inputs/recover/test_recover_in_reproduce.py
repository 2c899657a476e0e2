"""An old package's way from Koji into a kit, through the command line."""

import hashlib

import pytest

from tests.support.distro.fixtures import distro, make_srpm  # noqa: F401
from tests.support.kits import reproduce, snapshot, spec_text
from tests.support.models import build, package
from tests.support.rpms import Rpm, build_rpms, make_repo

pytestmark = pytest.mark.builds
FILE = "old-1-1.noarch.rpm"


def test_a_recovered_package_is_locked_and_never_searched_for_again(tmp_path, distro, koji):  # noqa: F811
    rpm = build_rpms(tmp_path / "old", [Rpm("old")])[0].read_bytes()
    path = f"{koji.add_build('bundle', '7', '1')}/noarch/{FILE}"
    koji.add_rpm(FILE.removesuffix(".rpm"), 1)
    koji.files[path] = rpm
    make_repo(tmp_path / "today", [Rpm("old", "2")])
    source = snapshot(tmp_path, build(package("old-1-1", "noarch", repo="today")))
    srpm = make_srpm(tmp_path, spec_text())

    def download(kit, *words):
        koji.seen.clear()
        options = distro.options(today=tmp_path / "today")
        ran = reproduce(source, tmp_path / kit, "--srpm", srpm, "--until", "download", *options, *words)
        assert ran.status == 0, ran.err
        assert [(pin["status"], pin["origin"]) for pin in ran.json["pins"]] == [("exact", "Fedora's Koji")]
        assert (tmp_path / kit / "packages" / FILE).read_bytes() == rpm
        return [request.path for request in koji.seen]

    assert "/kojihub" in download("first")
    lock = tmp_path / "first/packages.lock"
    assert f"{hashlib.sha256(rpm).hexdigest()}\t{koji.root}/kojifiles/{path}" in lock.read_text()
    assert download("first") == []
    assert download("second", "--lock", lock) == [f"/kojifiles/{path}"]
