"""After a kill at any step, the user's files are whole, and the next run works."""

import shutil

import pytest

from buildaudit import http
from buildaudit.prove.patch import Patch
from tests.support.copr import CHROOT
from tests.support.distro import DATA
from tests.support.folders import contents
from tests.support.kills import kills, succeeds
from tests.support.services import truth_srpm


def visible(folder):
    return {name: data for name, data in contents(folder).items() if not name.startswith(".buildaudit-")}


def assert_each_is_old_or_new(folder, old, new):
    for name, data in visible(folder).items():
        assert name == ".kit.json" or data in (old.get(name), new.get(name)), name
    assert old.keys() & new.keys() <= visible(folder).keys()


def restorer(folder, *caches):
    """A function that puts the folder back as it is now."""
    copy = shutil.copytree(folder, folder.with_name("copy"))

    def restore():
        for each in (folder, *caches):
            shutil.rmtree(each, ignore_errors=True)
        shutil.copytree(copy, folder)

    return restore


@pytest.mark.parametrize("earlier", [False, True])
def test_fetch(copr, tmp_path, earlier):
    out = tmp_path / "out"
    out.mkdir()
    words = ["fetch", "copr:42", "--out", out, *["--force"] * earlier]
    for number, package in [(41, "other"), (42, "truth")]:
        files = copr.add(number, package=package).chroots[CHROOT].files
        del files["root.log.gz"], files["state.log.gz"], files["build.log.gz"]
    files["truth-1.0-1.src.rpm"] = truth_srpm()
    if earlier:
        succeeds("fetch", "copr:41", "--out", out)
        (out / "other.spec").write_text("my edits")
    restore, old = restorer(out, *[http.cache_folder()] * (not earlier)), contents(out)
    succeeds(*words)
    new = contents(out)
    for _ in kills(lambda: succeeds(*words), restore):
        assert_each_is_old_or_new(out, old, new)
        assert (b"my edits" in contents(out).values()) is earlier
        succeeds(*words)
        assert contents(out) == new


@pytest.mark.parametrize("earlier", [False, True])
def test_reproduce(tmp_path, earlier):
    kit = tmp_path / "kit"
    kit.mkdir()

    def write(log):
        succeeds("reproduce", DATA / "lab" / log, "--out", kit, "--format", "json")

    if earlier:
        (tmp_path / "first.patch").write_text("first")
        succeeds("reproduce", DATA / "lab/without-m4", "--out", kit, "--sources", tmp_path)
        (kit / "sources/mine.patch").write_text("mine")
    restore, old = restorer(kit), contents(kit)
    write("dnf4-aarch64")
    other = contents(kit)
    write("dnf4-rebuild")
    new = contents(kit)
    for _ in kills(lambda: write("dnf4-rebuild"), restore):
        assert_each_is_old_or_new(kit, old, new)
        # Even a run with other input knows the killed one's files for the kit's own.
        write("dnf4-aarch64")
        assert contents(kit) == other


@pytest.mark.parametrize("name", ["foo.spec", "link.spec"])
def test_editing_the_spec(tmp_path, name):
    folder = tmp_path / "checkout"
    folder.mkdir()
    (folder / "link.spec").symlink_to("foo.spec")
    patch = Patch(b"diff", b"BuildRequires: gcc bc\n" * 1000, b"BuildRequires: gcc\n" * 1000, folder / name)
    spec = folder / "foo.spec"
    for _ in kills(patch.apply, lambda: spec.write_bytes(patch.before)):
        assert spec.read_bytes() in (patch.before, patch.after)
        spec.write_bytes(patch.before)
        patch.apply()
        assert contents(folder) == {"foo.spec": patch.after, "link.spec": patch.after}
