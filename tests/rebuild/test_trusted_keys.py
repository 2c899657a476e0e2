"""Koji keeps a copy for each key that ever signed a package, and only some are the repo's."""

import shutil
import subprocess

import pytest

from buildaudit.model.task import Repo, Task
from buildaudit.rebuild.keyring import key_ids
from tests.support.kits import reproduce, sign, snapshot
from tests.support.models import build, package
from tests.support.rpms import Rpm, build_rpms, make_repo
from tests.support.server import serve_folder

FILE = "old-1-1.noarch.rpm"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("signed")
    (unsigned,) = build_rpms(folder, [Rpm("old")])
    for signer in ("trusted", "other"):
        sign(folder / signer, shutil.copy(unsigned, folder / f"{signer}.rpm"))
    make_repo(folder / "repo", [Rpm("old", "2")])
    return folder


@pytest.fixture
def recover(tmp_path, kit, distro, koji, files):
    def run(signers, *words):
        folder = koji.add_build("bundle", "1", "1")
        keys = [f"{number:08x}" for number in range(len(signers))]
        koji.add_rpm("old-1-1.noarch", 1, keys)
        for key, signer in zip(keys, signers, strict=True):
            koji.files[f"{folder}/data/signed/{key}/noarch/{FILE}"] = (files / f"{signer}.rpm").read_bytes()
        repo = Repo("base", f"{url}/repo", gpgcheck=True, gpgkeys=(f"{url}/trusted/key.asc",))
        source = snapshot(
            tmp_path, build(package("old-1-1", "noarch", repo="base"), task=Task(repos=(repo,)))
        )
        return reproduce(source, kit, "--until", "buildroot", "--image", distro.image, *words)

    with serve_folder(files) as url:
        yield run


@pytest.mark.builds
@pytest.mark.both_hosts
def test_the_copy_by_a_trusted_key_is_taken(recover, kit, files):
    ran = recover(["other", "trusted"])
    assert (ran.status, ran.out and ran.json["pins"][0]["signature_checked"]) == (0, True), ran.err
    assert (kit / "packages" / FILE).read_bytes() == (files / "trusted.rpm").read_bytes()


@pytest.mark.builds
def test_a_copy_by_another_key_is_as_good_as_unsigned(recover, kit):
    refused = recover(["other"])
    assert (refused.status, (kit / "packages" / FILE).exists()) == (2, False)
    assert "--allow-unsigned" in refused.json["pins"][0]["reason"]
    allowed = recover(["other"], "--allow-unsigned")
    assert (allowed.status, allowed.json["pins"][0]["signature_checked"]) == (0, False), allowed.err


def test_a_key_that_is_a_link_upstream_is_followed(tmp_path, kit, files):
    """GitHub serves a symbolic link as the name that it points to."""
    (tmp_path / "keys/lab").mkdir(parents=True)
    (tmp_path / "keys/lab/RPM-GPG-KEY-link").write_text("RPM-GPG-KEY-real")
    key = shutil.copy(files / "trusted/key.asc", tmp_path / "keys/lab/RPM-GPG-KEY-real")
    link = "file:///usr/share/distribution-gpg-keys/lab/RPM-GPG-KEY-link"
    with serve_folder(tmp_path / "keys") as url:
        task = Task(repos=(Repo("base", url, gpgcheck=True, gpgkeys=(link,)),))
        reproduce(snapshot(tmp_path, build("a-1-1", task=task)), kit)
        lines = (kit / "buildroot.sh").read_text().splitlines()
        moved = [f"key_upstream={url}" if line.startswith("key_upstream=") else line for line in lines]
        assert moved != lines
        (kit / "buildroot.sh").write_text("\n".join(moved))
        subprocess.run(["bash", kit / "buildroot.sh", "keys"], check=True)
    assert [path.read_bytes() for path in (kit / "keys").iterdir()] == [key.read_bytes()]


def test_key_ids_are_those_that_gpg_shows(files):
    armored = [(files / signer / "key.asc").read_bytes() for signer in ("trusted", "other")]
    command = ["gpg", "--homedir", files / "trusted", "--no-autostart", "--with-colons", "--show-keys"]
    rows = subprocess.run(command, input=b"".join(armored), capture_output=True).stdout.decode().splitlines()
    shown = {bytes.fromhex(row.split(":")[4]) for row in rows if row.startswith(("pub", "sub"))}
    assert key_ids(b"".join(armored).replace(b"\n", b"\r\n")) == shown != set()
    for length in range(len(armored[0])):
        assert len(key_ids(armored[0][:length])) <= 1
