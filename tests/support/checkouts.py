"""dist-git checkouts, laid out as fedpkg leaves them."""

import hashlib
import os
import shutil
import subprocess
import tarfile
import time

from tests.support.distro import DATA
from tests.support.needs import need

TRUTH = (DATA / "truth/truth.spec").read_text()
AUTO = TRUTH.replace("1%{?dist}", "%autorelease") + "\n%changelog\n%autochangelog\n"
TARBALL = "truth-1.0.tar.gz"


def git(folder, *words):
    need("git")
    identity = ["-c", "user.name=A Packager", "-c", "user.email=packager@localhost"]
    return subprocess.check_output(
        ["git", "-C", folder, *identity, *words], text=True, stderr=subprocess.PIPE
    )


def commit(folder, message="Change", **files):
    for name, text in files.items():
        (folder / name).write_text(text)
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message", message)


def checksum(path, kind="sha512"):
    return hashlib.new(kind, path.read_bytes()).hexdigest()


def make_checkout(folder, spec=TRUTH, branch="rawhide"):
    """With its tarball, as after `fedpkg sources`."""
    folder.mkdir(parents=True)
    with tarfile.open(folder / TARBALL, "w:gz") as archive:
        archive.add(DATA / "truth/truth-1.0", "truth-1.0")
    git(folder, "init", "--initial-branch", branch)
    listing = f"SHA512 ({TARBALL}) = {checksum(folder / TARBALL)}\n"
    ignored = "/*.tar.gz\n/results*\n"
    commit(folder, "Import", sources=listing, **{"truth.spec": spec, ".gitignore": ignored})
    return folder


def add_results(checkout, place="results_truth/1.0/1.lab1", lab="dnf4-rebuild", later=1, chroot=None):
    """A recorded build's logs, written `later` minutes from now."""
    folder = checkout / place
    shutil.copytree(DATA / "lab" / lab, folder, ignore=shutil.ignore_patterns("*.spec"), dirs_exist_ok=True)
    for log in folder.glob("*.log"):
        if chroot:
            log.write_text(log.read_text().replace("lab-1-x86_64", chroot))
        os.utime(log, (time.time() + 60 * later,) * 2)
    return folder


def notes(ran):
    assert ran.status == 0, ran.err
    found = {}
    for note in ran.json.get("coded_notes", ran.json["notes"]):
        found[note["code"]] = f"{found.get(note['code'], '')}{note['message']}"
    return found
