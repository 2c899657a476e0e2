"""Packages of both formats, signed or not and compressed in any way, with whichever rpm is installed."""

import hashlib
import shutil
import subprocess

import pytest

from buildaudit import rpmfile
from buildaudit.errors import BuildauditError
from buildaudit.model.task import Repo, Task
from buildaudit.prove.payload import Payload
from buildaudit.reproduce.compare import compare_files
from tests.support.cli import buildaudit
from tests.support.distro import DATA
from tests.support.distro.fixtures import distro  # noqa: F401
from tests.support.kits import reproduce, sign, snapshot
from tests.support.models import build, package
from tests.support.needs import need
from tests.support.rpms import Rpm, build_rpms, make_repo
from tests.support.server import serve_folder

pytestmark = pytest.mark.usefixtures("bindings")
RPM6 = DATA / "rpm6"
BINARY, SRPM = "tiny-1-1.noarch.rpm", "tiny-1-1.src.rpm"
IS_RPM_6 = bool(shutil.which("rpm")) and b"RPMFORMAT" in subprocess.check_output(["rpm", "--querytags"])


def make(folder, form=4, payload="w9.gzdio"):
    need("rpmbuild")
    macros = dict.fromkeys(["_topdir", "_rpmdir", "_srcrpmdir"], folder)
    macros |= dict.fromkeys(["_source_payload", "_binary_payload"], payload)
    macros |= {"_rpmformat": form, "_rpmfilename": BINARY}
    defines = [f"-D{name} {value}" for name, value in macros.items()]
    subprocess.run(["rpmbuild", "-ba", *defines, RPM6 / "tiny.spec"], check=True, capture_output=True)
    return folder


def assert_is_read(folder, *, signed):
    assert rpmfile.spec_in_srpm(folder / SRPM).text == (RPM6 / "tiny.spec").read_text()
    assert rpmfile.read_contents(folder / BINARY, ["/tiny"]) == {"/tiny": b"tiny\n"}
    headers = [rpmfile.read_rpm(folder / name) for name in (BINARY, SRPM)]
    assert [(each.nevra.arch, each.signed) for each in headers] == [("noarch", signed), ("src", signed)]
    assert buildaudit("audit", folder / SRPM, "--format", "json").json["name"] == "tiny"


@pytest.mark.parametrize("form", [4, 6] if IS_RPM_6 else [4])
@pytest.mark.parametrize("payload", ["w9.gzdio", "w9.bzdio", "w2.xzdio", "w2.lzdio", "w3.zstdio", "w.ufdio"])
def test_what_this_rpm_makes(tmp_path, form, payload):
    assert_is_read(make(tmp_path, form, payload), signed=False)


@pytest.mark.parametrize("form", [4, 6] if IS_RPM_6 else [4])
def test_what_it_signs_with_a_key_that_is_not_imported(tmp_path, form):
    sign(tmp_path / "key", make(tmp_path, form) / BINARY, tmp_path / SRPM)
    assert_is_read(tmp_path, signed=True)


@pytest.mark.parametrize("kind", ["signed", "sha3"])
def test_what_rpm_6_made(kind):
    assert_is_read(RPM6 / kind, signed=kind == "signed")


def test_digests_that_this_rpm_does_not_know_are_never_called_the_same():
    rpms = [RPM6 / "sha3" / BINARY]
    check = compare_files(rpms, rpms)
    if IS_RPM_6:
        assert check.same
        assert Payload(rpms).files["tiny", "/tiny"].digest == hashlib.sha3_256(b"tiny\n").hexdigest()
    else:
        assert (check.same, "is too old for tiny" in check.summary) == (None, True)
        with pytest.raises(BuildauditError, match="too old"):
            Payload(rpms)


def with_unknown_compression(data):
    """The header's digests stand in the signature, as text."""
    start = data.index(b"\x8e\xad\xe8\x01", 100)
    entries, size = (int.from_bytes(data[start + at : start + at + 4]) for at in (8, 12))
    header = data[start : start + 16 + 16 * entries + size]
    changed = header.replace(b"\0zstd\0", b"\0next\0")
    for digest in (hashlib.sha1, hashlib.sha256):
        data = data.replace(digest(header).hexdigest().encode(), digest(changed).hexdigest().encode())
    return data.replace(header, changed)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (with_unknown_compression, "it does not know its compression, next"),
        (lambda data: data[:4] + b"\5" + data[5:96] + b"another layout", "it does not know its format"),
    ],
)
def test_a_package_from_a_later_rpm_is_not_called_damaged(tmp_path, change, words):
    srpm = make(tmp_path, payload="w3.zstdio") / SRPM
    srpm.write_bytes(change(srpm.read_bytes()))
    ran = buildaudit("audit", srpm)
    assert (ran.status, "is too old" in ran.err, words in ran.err) == (2, True, True), ran.err


def install(tmp_path, image, **checks):
    with serve_folder(make_repo(tmp_path / "repo", [])) as url:
        keys = (f"{url}/key.asc",) * bool(checks)
        task = Task(repos=(Repo("extra", url, gpgkeys=keys, **checks),))
        source = snapshot(tmp_path, build(package("tiny-1-1", "noarch", repo="extra"), task=task))
        return reproduce(source, tmp_path / "kit", "--until", "buildroot", "--image", image)


@pytest.mark.builds
@pytest.mark.both_hosts
@pytest.mark.parametrize(("kind", "checks"), [("signed", {}), ("signed", {"gpgcheck": True}), ("sha3", {})])
def test_a_kit_installs_format_6_or_says_that_its_rpm_is_too_old(tmp_path, distro, kind, checks):  # noqa: F811
    shutil.copytree(RPM6 / kind, tmp_path / "repo")
    shutil.copy(RPM6 / "key.asc", tmp_path / "repo")
    ran = install(tmp_path, distro.image, **checks)
    if IS_RPM_6 or (kind == "signed" and not checks):
        assert (ran.status, (tmp_path / "kit/work/buildroot/tiny").exists()) == (0, True), ran.err
    else:
        assert (ran.status, "is too old" in ran.err) == (2, True), ran.err


@pytest.mark.builds
@pytest.mark.both_hosts
def test_a_kit_names_the_feature_that_its_rpm_lacks(tmp_path, distro):  # noqa: F811
    build_rpms(tmp_path / "repo", [Rpm("tiny", requires=["rpmlib(Later) <= 7.0-1"])])
    ran = install(tmp_path, distro.image)
    assert (ran.status, "is too old: it lacks rpmlib(Later)" in ran.err) == (2, True), ran.err
