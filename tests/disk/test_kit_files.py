"""A kit removes only the files that it wrote, and that are unchanged since."""

import hashlib
import json
import shutil

import pytest

from buildaudit.model.build import SpecFile
from buildaudit.model.task import Task
from tests.support.cli import buildaudit
from tests.support.distro import DATA
from tests.support.folders import contents
from tests.support.kills import succeeds
from tests.support.kits import by_hand, snapshot
from tests.support.models import build
from tests.support.needs import need
from tests.support.server import serve_folder
from tests.support.services import truth_srpm

LOG = DATA / "lab/dnf4-rebuild"


@pytest.fixture
def kit(tmp_path):
    (tmp_path / "given").mkdir()
    (tmp_path / "given/first.patch").write_text("first")
    succeeds("reproduce", LOG, "--out", tmp_path / "kit", "--sources", tmp_path / "given")
    return tmp_path / "kit"


@pytest.mark.parametrize("force", [[], ["--force"]])
@pytest.mark.parametrize("sources", ["kit/sources", "given", "copy"])
def test_the_users_patches_stay(tmp_path, kit, sources, force):
    (tmp_path / "linked").write_text("linked")
    (kit / "sources/mine.patch").write_text("mine")
    shutil.copytree(kit / "sources", tmp_path / "copy")
    (kit / "sources/link.patch").symlink_to(tmp_path / "linked")
    succeeds("reproduce", LOG, "--out", kit, "--sources", tmp_path / sources, *force)
    succeeds("reproduce", LOG, "--out", kit, *force)
    assert contents(kit / "sources") == {"mine.patch": b"mine", "link.patch": b"linked"}
    assert (kit / "sources/link.patch").is_symlink()


def test_an_edit_to_one_of_its_own_files_makes_it_the_users(tmp_path, kit):
    (kit / "sources/first.patch").write_text("edited")
    succeeds("reproduce", LOG, "--out", kit, "--sources", kit / "sources")
    ran = buildaudit("reproduce", LOG, "--out", kit, "--sources", tmp_path / "given")
    assert (ran.status, "first.patch is not as buildaudit wrote it" in ran.err) == (2, True)
    succeeds("reproduce", LOG, "--out", kit)
    assert contents(kit / "sources") == {"first.patch": b"edited"}


def test_force_keeps_an_edited_spec(kit):
    (kit / "sources/truth.spec").write_text("edited")
    words = ["reproduce", LOG, "--out", kit, "--sources", kit / "sources"]
    assert f"--spec {kit}/sources/truth.spec" in buildaudit(*words).err
    succeeds(*words, "--force")
    assert (kit / "sources/truth.spec.~1~").read_text() == "edited"


@pytest.mark.parametrize("sources", ["given", "kit/sources"])
def test_a_link_in_place_of_the_folder_of_sources(tmp_path, kit, sources):
    before = contents(kit / "sources")
    shutil.rmtree(kit / "sources")
    (kit / "sources").symlink_to("../given")
    succeeds("reproduce", LOG, "--out", kit, "--sources", tmp_path / sources, "--force")
    assert (contents(kit / "sources"), contents(tmp_path / "given")) == (before, {"first.patch": b"first"})


def test_dist_gits_file_of_sources_is_in_the_way(tmp_path):
    (tmp_path / "sources").write_text("mine")
    ran = buildaudit("reproduce", LOG, "--out", tmp_path, "--spec", LOG / "truth.spec", "--force")
    assert (ran.status, "sources is a file" in ran.err, contents(tmp_path)) == (2, True, {"sources": b"mine"})


def test_a_copy_that_the_run_reads_stays(tmp_path, kit):
    succeeds("reproduce", LOG, "--out", kit, "--sources", LOG)
    succeeds("reproduce", kit / "sources", "--out", kit)
    assert contents(kit / "sources") == contents(LOG)


def test_force_replaces_no_input(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    ran = buildaudit("reproduce", LOG, "--out", tmp_path, "--sources", tmp_path, "--force")
    assert (ran.status, (tmp_path / "README.md").read_text()) == (2, "mine")


def test_a_kit_of_the_first_version_is_renewed_and_keeps_its_sources(tmp_path):
    """That version listed a patch of the user's as its own."""
    kit = shutil.copytree(DATA / "formats/kit-1", tmp_path / "kit")
    assert json.loads((kit / ".kit.json").read_text())["version"] == 1
    for _ in range(2):
        succeeds("reproduce", LOG, "--out", kit)
    assert len((kit / "packages.txt").read_text().split()) == 21
    assert (kit / "sources/mine.patch").read_text() == "mine\n"
    (tmp_path / "mine.patch").write_text("another")
    succeeds("reproduce", LOG, "--out", kit, "--sources", tmp_path)
    assert (kit / "sources/mine.patch.~1~").read_text() == "mine\n"


def test_a_file_that_is_renewed_keeps_its_mode(tmp_path, kit):
    for name, mode in {"packages.txt": 0o600, "reproduce.sh": 0o700}.items():
        (kit / name).chmod(mode)
    succeeds("reproduce", DATA / "lab/without-m4", "--out", kit)
    assert [(kit / name).stat().st_mode & 0o777 for name in ("packages.txt", "reproduce.sh")] == [
        0o600,
        0o700,
    ]


def test_the_script_takes_no_folder_of_the_users_for_its_work(tmp_path, kit):
    (tmp_path / "home/cache").mkdir(parents=True)
    (tmp_path / "home/cache/mine").write_text("mine")
    done = by_hand(kit, "--work", tmp_path / "home", "clean")
    assert (done.returncode, contents(tmp_path / "home")) == (2, {"cache/mine": b"mine"})


def test_the_script_keeps_a_package_that_the_lock_refuses(tmp_path):
    kit = tmp_path / "kit"
    succeeds("reproduce", snapshot(tmp_path, build("a-1-1")), "--out", kit)
    checksum = hashlib.sha256(b"locked").hexdigest()
    (kit / "packages.lock").write_text(f"# buildaudit lock 1\na-0:1-1.x86_64\t{checksum}\tfile:///a\tos\n")
    (kit / "packages").mkdir()
    for text in ("first", "second"):
        (kit / "packages/a-1-1.x86_64.rpm").write_text(text)
        assert "does not have the checksum" in by_hand(kit, "fetch").stdout
    assert sorted(contents(kit / "packages").values()) == [b"first", b"second"]


def test_the_script_keeps_no_page_in_place_of_the_srpm(tmp_path):
    need("curl")
    kit, served = tmp_path / "kit", tmp_path / "truth.src.rpm"
    with serve_folder(tmp_path) as url:
        task = Task(srpm_url=f"{url}/{served.name}")
        succeeds("reproduce", snapshot(tmp_path, build(task=task, spec=SpecFile("a.spec", ""))), "--out", kit)
        served.write_text("<html>Sign in</html>")
        assert "is no RPM" in by_hand(kit, "sources").stdout
        served.write_bytes(truth_srpm())
        assert by_hand(kit, "sources").returncode == 0
    assert list(contents(kit / "downloads").values()) == [truth_srpm()]
