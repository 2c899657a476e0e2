import hashlib
import shutil

import pytest

from buildaudit.errors import BuildauditError
from buildaudit.inputs.source import Source
from buildaudit.model.settings import Settings
from buildaudit.model.task import Repo, Task
from buildaudit.rebuild.lock import read_lock, write_lock
from buildaudit.rebuild.pinning import pin_packages
from buildaudit.rebuild.plan import Options, make_plan
from tests.support.cli import ROOT
from tests.support.koji import FakeKoji
from tests.support.models import build, package
from tests.support.rpms import Rpm, build_rpms, make_repo
from tests.support.server import serve_folder

FROZEN = ROOT / "tests/data/formats/packages-1.lock"
A, B, OLD = (package(nevr, "noarch", repo="base") for nevr in ("a-1-1", "b-2:1-1", "c-1-1"))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    newer = [Rpm("a", "2"), Rpm("c", "2"), Rpm("c", "3")]
    make_repo(folder / "repo", [Rpm("a"), Rpm("b", epoch=2), *newer])
    build_rpms(folder / "old", [Rpm("c"), Rpm("c", release="1.el9")])
    return folder


@pytest.fixture
def repo(files):
    seen = []
    with serve_folder(files / "repo", seen) as url:
        yield url, seen


def keep_in(koji, files, old=OLD):
    folder = koji.add_build("bundle", "1", "1")
    koji.add_rpm(old.nvra, 1)
    koji.files[f"{folder}/noarch/{old.nvra}.rpm"] = (files / f"old/{old.nvra}.rpm").read_bytes()


def pin(kit, url, *packages, gpgcheck=False, **options):
    recorded = build(*packages, task=Task(repos=(Repo("base", url, gpgcheck=gpgcheck),)))
    return pin_packages(make_plan(Source(recorded), Options(**options)), recorded, kit, packages)


def test_the_recorded_versions_are_fetched_once_and_locked(kit, repo, files):
    url, seen = repo
    pins = pin(kit, url, A, B)
    assert [(one.status, one.found.nevra, one.origin) for one in pins] == [
        ("exact", "a-1-1.noarch", "base"),
        ("exact", "b-2:1-1.noarch", "base"),
    ]
    sha256 = hashlib.sha256((files / "repo/b-1-1.noarch.rpm").read_bytes()).hexdigest()
    assert f"b-2:1-1.noarch\t{sha256}\t{url}/b-1-1.noarch.rpm\tbase\n" in (kit / "packages.lock").read_text()
    seen.clear()
    assert [one.sha256 for one in pin(kit, url, A, B)] == [one.sha256 for one in pins]
    assert seen == []


def test_a_lock_spares_another_kit_the_search_and_mends_a_damaged_file(tmp_path, kit, repo):
    url, seen = repo
    pin(tmp_path / "first", url, A)
    seen.clear()
    pin(kit, url, A, lock=tmp_path / "first/packages.lock")
    (kit / "packages/a-1-1.noarch.rpm").write_text("damaged")
    pin(kit, url, A)
    assert [request.path for request in seen] == ["/a-1-1.noarch.rpm"] * 2
    assert (kit / "packages/a-1-1.noarch.rpm.~1~").read_text() == "damaged"


def test_a_copy_of_the_users_that_differs_from_the_repos_is_set_aside(kit, repo):
    pin(kit, repo[0], B)
    (kit / "packages/a-1-1.noarch.rpm").write_text("my own build")
    pin(kit, repo[0], A)
    assert (kit / "packages/a-1-1.noarch.rpm.~1~").read_text() == "my own build"


def test_another_epoch_is_another_package(kit, repo):
    assert pin(kit, repo[0], package("b-1:1-1", "noarch"))[0].status == "gone"


def test_a_gone_package_is_known_before_anything_is_downloaded(kit, repo, koji):
    pins = pin(kit, repo[0], A, OLD)
    assert [one.status for one in pins] == ["exact", "gone"]
    assert "Fedora's Koji" in pins[1].reason
    assert "base has 2-1" in pins[1].reason
    assert list((kit / "packages").iterdir()) == []


def test_the_nearest_version_stands_in_only_on_request(kit, repo):
    (substitute,) = pin(kit, repo[0], OLD, substitute=True)
    assert (substitute.status, substitute.found.nevra) == ("substituted", "c-2-1.noarch")
    assert pin(kit, repo[0], OLD)[0].status == "gone"


@pytest.mark.usefixtures("bindings")
def test_an_old_package_is_recovered_and_locked(kit, repo, koji, files):
    keep_in(koji, files)
    (found,) = pin(kit, repo[0], OLD)
    assert (found.status, found.origin) == ("exact", "Fedora's Koji")
    koji.seen.clear()
    assert pin(kit, repo[0], OLD)[0].url == found.url
    assert koji.seen == []


@pytest.mark.usefixtures("bindings")
def test_an_unsigned_copy_of_a_signed_package_needs_consent(kit, repo, koji, files):
    keep_in(koji, files)
    (refused,) = pin(kit, repo[0], OLD, gpgcheck=True)
    assert (refused.status, "--allow-unsigned" in refused.reason) == ("gone", True)
    pins = pin(kit, repo[0], A, OLD, gpgcheck=True, allow_unsigned=True)
    assert [(one.status, one.signature_checked) for one in pins] == [("exact", True), ("exact", False)]
    assert pin(kit, repo[0], OLD, gpgcheck=True)[0].signature_checked


def test_another_distributions_build_is_never_exact(kit, repo, files, monkeypatch):
    old = package("c-1-1.el9", "noarch")
    with FakeKoji().running() as stream:
        monkeypatch.setenv("BUILDAUDIT_STREAM_KOJI_URL", stream.url)
        keep_in(stream, files, old)
        recorded = build(old, "redhat-release-9-1.el9")
        settings = Settings(only_repos=(Repo("base", repo[0]),))
        for substitute, status in [
            (False, "gone"),
            (True, "substituted"),
            (True, "substituted"),
            (False, "gone"),
        ]:
            plan = make_plan(Source(recorded, settings), Options(substitute=substitute))
            assert pin_packages(plan, recorded, kit, [old])[0].status == status


def test_a_package_is_not_called_gone_while_its_repo_cannot_be_read(kit, repo):
    with pytest.raises(BuildauditError, match=r"cannot look for a-1-1\.noarch in the repo base"):
        pin(kit, f"{repo[0]}/absent", A)


def test_a_copy_put_there_by_hand_is_used(kit, repo, files):
    pin(kit, repo[0], OLD)
    shutil.copy(files / f"old/{OLD.nvra}.rpm", kit / "packages")
    assert pin(kit, repo[0], OLD)[0].status == "exact"


def test_a_rebuild_under_the_same_name_is_refused(tmp_path, kit, repo):
    lock = tmp_path / "other.lock"
    lock.write_text(f"# buildaudit lock 1\na-0:1-1.noarch\t{'0' * 64}\t{repo[0]}/a-1-1.noarch.rpm\tbase\n")
    with pytest.raises(BuildauditError, match="does not have the checksum in the lock"):
        pin(kit, repo[0], A, lock=lock)
    assert list((kit / "packages").iterdir()) == []


def test_a_lock_cannot_bring_in_a_file_of_this_host(tmp_path, kit, repo, files):
    private = files / f"old/{OLD.nvra}.rpm"
    sha256 = hashlib.sha256(private.read_bytes()).hexdigest()
    lock = tmp_path / "other.lock"
    lock.write_text(f"# buildaudit lock 1\nc-0:1-1.noarch\t{sha256}\t{private.as_uri()}\tbase\n")
    assert pin(kit, repo[0], OLD, lock=lock)[0].status == "gone"


@pytest.mark.parametrize(
    "saved", [lambda data: data, lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")]
)
def test_a_lock_of_version_1_still_opens(tmp_path, saved):
    (tmp_path / "saved").write_bytes(saved(FROZEN.read_bytes()))
    entries = read_lock(tmp_path / "saved")
    assert [(entry.package.nevra, entry.origin) for entry in entries] == [
        ("bash-5.2.15-1.lab1.x86_64", "baseos"),
        ("libstdc++-devel-2:14.1~rc1-3.el10_1.aarch64", "CentOS Stream's Koji"),
    ]
    write_lock(tmp_path / "again", entries)
    assert read_lock(tmp_path / "again") == entries


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "is no lock"),
        ('{"version": "1.1.0"}', "is no lock"),
        ("# buildaudit lock 2\n", "too new"),
        ("# buildaudit lock 1\n\na-0:1-1.noarch 00 x\n", "line 3"),
        (
            f"# buildaudit lock 1\n../a-0:1-1.noarch\t{'0' * 64}\thttp://a.example/a\tbase\n",
            "cannot go into a kit",
        ),
    ],
)
def test_a_bad_lock_is_refused(tmp_path, text, words):
    (tmp_path / "lock").write_text(text)
    with pytest.raises(BuildauditError, match=words):
        read_lock(tmp_path / "lock")
