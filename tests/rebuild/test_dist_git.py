"""Sources from a dist-git and a lookaside cache on loopback."""

import hashlib
import subprocess
import tarfile

import pytest
from msgspec.structs import replace

from buildaudit.inputs.load import load_source
from buildaudit.model.task import Task
from tests.support.copr import FakeCopr
from tests.support.distro import DATA
from tests.support.distro.fixtures import truth_srpm
from tests.support.kits import by_hand, reproduce, snapshot
from tests.support.models import build
from tests.support.needs import need
from tests.support.server import serve_folder


class DistGit:
    def __init__(self, folder, url, seen):
        self.folder, self.url, self.seen = folder, url, seen
        self.tree = folder / "tree"
        self.tree.mkdir(parents=True)
        self._git("init", "--separate-git-dir", folder / "git/user/project/truth")

    def commit(self, **files):
        for name, text in files.items():
            (self.tree / name).write_text(text)
        self._git("add", "--all")
        self._git("-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "--message", "Import")
        self._git("update-server-info")
        return Task(git_repo=f"{self.url}/git/user/project/truth", git_commit=self._git("rev-parse", "HEAD"))

    def upload(self, name, data, kind="sha512"):
        checksum = hashlib.new(kind, data).hexdigest()
        self.uploaded = self.folder / "repo/pkgs/user/project/truth" / name / kind / checksum / name
        self.uploaded.parent.mkdir(parents=True)
        self.uploaded.write_bytes(data)
        return f"{checksum}  {name}\n" if kind == "md5" else f"{kind.upper()} ({name}) = {checksum}\n"

    def _git(self, *words):
        return subprocess.check_output(
            ["git", "-C", self.tree, *words], text=True, stderr=subprocess.PIPE
        ).strip()


@pytest.fixture
def dist_git(tmp_path):
    need("git", "curl")
    (tmp_path / "served/git/user/project").mkdir(parents=True)
    seen = []
    with serve_folder(tmp_path / "served", seen) as url:
        yield DistGit(tmp_path / "served", url, seen)


def fetch(tmp_path, kit, task):
    reproduce(snapshot(tmp_path, build(task=task)), kit)
    return by_hand(kit, "sources")


@pytest.mark.builds
def test_the_recorded_commit_is_built(tmp_path, kit, distro, dist_git):
    with tarfile.open(tmp_path / "tar", "w:gz") as archive:
        archive.add(DATA / "truth/truth-1.0", "truth-1.0")
    line = dist_git.upload("truth-1.0.tar.gz", (tmp_path / "tar").read_bytes())
    task = dist_git.commit(sources=line, **{"truth.spec": (DATA / "truth/truth.spec").read_text()})
    dist_git.commit(**{"truth.spec": "A later commit, which does not build"})
    recorded = replace(load_source(str(DATA / "lab/dnf4-rebuild")).build, task=task)
    ran = reproduce(snapshot(tmp_path, recorded), kit, "--run", *distro.options())
    assert (ran.status, ran.json["matches"]) == (0, True), ran.err
    assert task.git_repo in ran.err


@pytest.mark.builds
def test_the_srpm_serves_where_dist_git_has_gone(tmp_path, kit, distro, dist_git):
    with FakeCopr().running() as copr:
        job = copr.add(7, {"fedora-43-x86_64": "dnf4-rebuild"})
        srpm = truth_srpm(tmp_path)
        job.chroots["fedora-43-x86_64"].files[srpm.name] = srpm.read_bytes()
        url = f"{copr.url}/backend/get-build-task/7-fedora-43-x86_64"
        task = Task("7", url=url, git_repo=f"{dist_git.url}/gone", git_commit="0" * 40)
        recorded = build(service="copr", chroot="fedora-43-x86_64", task=task)
        ran = reproduce(snapshot(tmp_path, recorded), kit, "--until", "download", *distro.options())
    assert (ran.status, "cannot clone" in ran.err) == (0, True), ran.err
    assert ran.json["sources"] == srpm.name


def test_both_forms_of_line_are_fetched_and_only_once(tmp_path, kit, dist_git):
    lines = dist_git.upload("a b#1.tar", b"a") + "\n" + dist_git.upload("old.tar", b"b", "md5")
    task = dist_git.commit(sources=lines.replace("\n", "\r\n").rstrip())
    done = fetch(tmp_path, kit, task)
    assert done.returncode == 0, done.stdout
    folder = kit / "downloads" / task.git_commit
    assert [(folder / name).read_bytes() for name in ("a b#1.tar", "old.tar")] == [b"a", b"b"]
    dist_git.seen.clear()
    assert (by_hand(kit, "sources").returncode, dist_git.seen) == (0, [])


def test_a_file_with_another_checksum_is_refused(tmp_path, kit, dist_git):
    task = dist_git.commit(sources=dist_git.upload("a.tar", b"a"))
    dist_git.uploaded.write_bytes(b"changed")
    done = fetch(tmp_path, kit, task)
    assert (done.returncode, "does not have the recorded sha512" in done.stdout) == (2, True)
    assert list(kit.rglob("a.tar*")) == []


def test_a_download_that_the_user_changed_is_set_aside(tmp_path, kit, dist_git):
    task = dist_git.commit(sources=dist_git.upload("a.tar", b"a"))
    fetch(tmp_path, kit, task)
    (kit / "downloads" / task.git_commit / "a.tar").write_bytes(b"changed")
    assert by_hand(kit, "sources").returncode == 0
    assert sorted(path.read_bytes() for path in kit.rglob("a.tar*")) == [b"a", b"changed"]


@pytest.mark.parametrize("name", ["../../escaped", "/etc/passwd", "-o", ".."])
def test_a_name_that_is_a_path_or_an_option_is_refused(tmp_path, kit, dist_git, name):
    done = fetch(tmp_path, kit, dist_git.commit(sources=f"SHA512 ({name}) = 00\n"))
    assert (done.returncode, "no checksum and file name" in done.stdout) == (2, True)


def test_a_link_cannot_bring_in_a_file_of_this_host(tmp_path, kit, dist_git):
    (dist_git.tree / "a.spec").symlink_to("/etc/passwd")
    task = dist_git.commit()
    assert fetch(tmp_path, kit, task).returncode == 0
    assert (kit / "downloads" / task.git_commit / "a.spec").read_text() == "/etc/passwd"


def test_a_commit_that_is_not_there_is_named(tmp_path, kit, dist_git):
    done = fetch(tmp_path, kit, replace(dist_git.commit(sources=""), git_commit="0" * 40))
    assert (done.returncode, "has no commit" in done.stdout) == (2, True)


def test_the_builds_srpm_is_fetched(tmp_path, kit, dist_git):
    srpm = truth_srpm(dist_git.folder)
    assert fetch(tmp_path, kit, Task(srpm_url=f"{dist_git.url}/{srpm.name}")).returncode == 0
    assert [path.read_bytes() for path in kit.rglob("*.src.rpm")] == [srpm.read_bytes()]


@pytest.mark.parametrize(("head", "warned"), [("", True), ("## START: Set by rpmautospec\n", False)])
def test_an_autorelease_that_is_not_expanded_is_warned_of(tmp_path, kit, dist_git, head, warned):
    fetch(tmp_path, kit, dist_git.commit(**{"demo.spec": f"{head}Release: %autorelease\n"}))
    assert ("%autorelease" in by_hand(kit, "build").stdout) is warned
