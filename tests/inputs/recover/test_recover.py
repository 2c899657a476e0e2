import hashlib

import pytest
from msgspec.structs import replace

from buildaudit.inputs.recover import Recovery
from buildaudit.inputs.recover.archives import ARCHIVES, archives_of
from buildaudit.inputs.remote import hosts
from buildaudit.model.build import Build
from buildaudit.model.package import Package
from buildaudit.model.task import Repo, Task
from tests.support.cli import ROOT
from tests.support.copr import CHROOT
from tests.support.koji import FakeKoji
from tests.support.rpms import Rpm, build_rpms
from tests.support.server import serve_folder

pytestmark = pytest.mark.usefixtures("bindings")
LIBZ = Package("libz", 2, "1.3", "4.el9", "x86_64")
FILE = "libz-1.3-4.el9.x86_64.rpm"
SIGNED = (ROOT / "tests/data/remote" / f"signed-{FILE}").read_bytes()
"""The RPM that the `rpms` fixture builds, after `rpmsign --addsign` with a throwaway key."""


@pytest.fixture(scope="module")
def rpms(tmp_path_factory):
    kinds = {"right": ("4.el9", 2), "other-epoch": ("4.el9", 1), "other-release": ("5.el9", 2)}
    return {
        kind: build_rpms(tmp_path_factory.mktemp(kind), [Rpm("libz", "1.3", release, "x86_64", epoch)])[
            0
        ].read_bytes()
        for kind, (release, epoch) in kinds.items()
    }


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """One folder that stands for every archive."""
    with serve_folder(tmp_path / "archive") as url:
        for name in hosts.DEFAULTS:
            if "ARCHIVE" in name or "VAULT" in name:
                monkeypatch.setenv(name, url)
        yield tmp_path / "archive"


@pytest.fixture
def stream(koji, monkeypatch):
    with FakeKoji().running() as service:
        monkeypatch.setenv("BUILDAUDIT_STREAM_KOJI_URL", service.url)
        yield service


def package(nvr):
    name, version, release = nvr.rsplit("-", 2)
    return Package(name, 0, version, release, "noarch")


def build_on(release_package, **more):
    return Build(packages=(package(release_package), LIBZ), **more)


def keep(koji, unsigned=None, signed=None, volume="DEFAULT"):
    """libz is a subpackage with its own version, so its path cannot be guessed."""
    folder = koji.add_build("zlib-ng", "2.2", "1.el9", volume=volume)
    koji.add_rpm(LIBZ.nvra, 1, keys=["0badc0de", "8483c65d"])
    places = {f"{folder}/x86_64/{FILE}": unsigned, f"{folder}/data/signed/8483c65d/x86_64/{FILE}": signed}
    koji.files |= {path: data for path, data in places.items() if data}


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


@pytest.mark.parametrize("volume", ["DEFAULT", "archive02"])
def test_kojis_signed_copy_comes_first(stream, archive, rpms, tmp_path, volume):
    keep(stream, rpms["right"], SIGNED, volume)
    found = Recovery(build_on("centos-stream-release-9.0-30.el9")).find(LIBZ, tmp_path / "out")
    assert (found.origin, found.signed, found.own_build) == ("CentOS Stream's Koji", True, True)
    assert found.url.endswith(f"/packages/zlib-ng/2.2/1.el9/data/signed/8483c65d/x86_64/{FILE}")
    assert found.sha256 == hashlib.sha256(SIGNED).hexdigest()
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == {found.path: SIGNED}


def test_an_archives_signed_copy_beats_kojis_unsigned_one(koji, stream, archive, rpms, tmp_path):
    keep(koji, rpms["right"])
    recovery = Recovery(build_on("fedora-release-common-41-33"))
    unsigned = recovery.find(LIBZ, tmp_path)
    assert (unsigned.origin, unsigned.signed) == ("Fedora's Koji", False)
    put(archive / "fedora/41/x86_64" / FILE, SIGNED)
    assert recovery.find(LIBZ, tmp_path).origin == "Fedora's updates archive"
    assert recovery.problems == []


def test_another_distributions_build_comes_last_and_says_so(stream, archive, rpms, tmp_path):
    keep(stream, signed=SIGNED)
    recovery = Recovery(build_on("rocky-release-9.3-1.el9"))
    stand_in = recovery.find(LIBZ, tmp_path)
    assert (stand_in.own_build, stand_in.origin) == (
        False,
        "CentOS Stream's Koji (its own build of that version)",
    )
    put(archive / "9.3/AppStream/x86_64/os/Packages/l" / FILE, rpms["right"])
    assert recovery.find(LIBZ, tmp_path).origin == "Rocky's vault"


@pytest.mark.parametrize(
    ("kind", "words"),
    [("other-epoch", "holds libz-1:1.3-4"), ("other-release", "holds libz-2:1.3-5"), ("page", "is no RPM")],
)
def test_a_file_that_is_not_the_package_is_refused(stream, archive, rpms, tmp_path, kind, words):
    keep(stream, rpms.get(kind, b"<html>Moved</html>"))
    recovery = Recovery(build_on("centos-stream-release-9.0-30.el9"))
    assert recovery.find(LIBZ, tmp_path / "out") is None
    assert words in recovery.problems[0]
    assert list((tmp_path / "out").iterdir()) == []


def test_an_unknown_epoch_matches_any(stream, archive, rpms, tmp_path):
    keep(stream, rpms["right"])
    assert Recovery(Build()).find(replace(LIBZ, epoch=None), tmp_path).path == tmp_path / FILE


def test_an_external_rpm_has_no_file_in_koji(koji, stream, tmp_path):
    koji.add_rpm(LIBZ.nvra, None)
    recovery = Recovery(Build())
    assert (recovery.find(LIBZ, tmp_path), recovery.problems) == (None, [])
    assert {seen.path for seen in koji.seen} == {"/kojihub"}
    assert recovery.places(LIBZ) == ["Fedora's Koji", "CentOS Stream's Koji"]


def test_a_host_that_is_down_is_reported_once_and_the_search_goes_on(koji, rpms, tmp_path):
    keep(koji, rpms["right"])
    recovery = Recovery(Build())
    assert recovery.find(LIBZ, tmp_path).origin == "Fedora's Koji"
    assert recovery.find(replace(LIBZ, name="absent"), tmp_path) is None
    assert [problem.partition(": cannot reach")[0] for problem in recovery.problems] == [
        "CentOS Stream's Koji"
    ]


@pytest.mark.parametrize("pulp", [False, True])
def test_copr_gives_the_newest_build_that_came_before(copr, koji, rpms, tmp_path, pulp):
    copr.uses_pulp = pulp
    keep(koji, signed=SIGNED)
    for build_id in (1, 2, 4):
        job = copr.add(build_id, owner="@team", package="compression", version="2:1.3-4.fc43")
        job.chroots[CHROOT].files[FILE] = rpms["right"]
    repo = Repo("copr_base", f"{copr.backend}/results/@team/tools/lab-1-$basearch/")
    recovery = Recovery(Build(service="copr", chroot=CHROOT, task=Task(build_id="3", repos=(repo,))))
    found = recovery.find(replace(LIBZ, repo="copr_base"), tmp_path)
    assert found.origin == "COPR project @team/tools"
    assert found.url == f"{copr.backend}/results/@team/tools/{CHROOT}/00000002-compression/{FILE}"
    assert koji.seen == []


@pytest.mark.parametrize(("limit", "what"), [("MOST_BUILDS", "builds"), ("MOST_FOLDERS", "likely builds")])
def test_a_search_of_copr_that_stops_at_a_limit_says_so(copr, rpms, tmp_path, monkeypatch, limit, what):
    monkeypatch.setattr(f"buildaudit.inputs.remote.copr_repos.{limit}", 1)
    copr.add(1, package="libz", version="1.3-4").chroots[CHROOT].files[FILE] = rpms["right"]
    owner = copr.add(2, package="libz", version="1.3-4").owner
    repo = Repo("copr_base", f"{copr.backend}/results/{owner}/tools/lab-1-$basearch/")
    recovery = Recovery(Build(service="copr", chroot=CHROOT, task=Task(build_id="3", repos=(repo,))))
    assert recovery.find(replace(LIBZ, repo="copr_base"), tmp_path) is None
    assert recovery.problems == [f"COPR project {owner}/tools: the search stopped at the limit of 1 {what}"]


def test_signing_keys_that_were_not_tried_are_told_of(stream, archive, rpms, tmp_path, monkeypatch):
    monkeypatch.setattr("buildaudit.inputs.remote.koji.MOST_KEYS", 1)
    keep(stream, rpms["right"], SIGNED)
    recovery = Recovery(build_on("centos-stream-release-9.0-30.el9"))
    assert not recovery.find(LIBZ, tmp_path / "out").signed
    assert recovery.problems == ["CentOS Stream's Koji: the search stopped at the limit of 1 signing keys"]


def test_a_vendors_flat_repo_keeps_old_files(koji, stream, tmp_path):
    put(tmp_path / "repo" / FILE, SIGNED)
    with serve_folder(tmp_path / "repo") as url:
        recovery = Recovery(Build(task=Task(repos=(Repo("vendor", url),))))
        assert recovery.find(replace(LIBZ, repo="vendor"), tmp_path / "out").origin == "the repo vendor"


def test_a_recorded_address_is_used_only_on_the_web(koji, stream, tmp_path):
    put(tmp_path / "repo" / FILE, SIGNED)
    assert Recovery(Build()).find(replace(LIBZ, url=(tmp_path / "repo" / FILE).as_uri()), tmp_path) is None
    with serve_folder(tmp_path / "repo") as url:
        assert Recovery(Build()).find(replace(LIBZ, url=f"{url}/{FILE}"), tmp_path).signed


def test_a_name_cannot_leave_the_folder(koji, tmp_path):
    assert Recovery(Build()).find(replace(LIBZ, name="../libz"), tmp_path / "out") is None
    assert (koji.seen, list(tmp_path.iterdir())) == ([], [])


@pytest.mark.parametrize("known", ARCHIVES, ids=lambda known: known.example[0])
def test_each_archives_example(known):
    release, folder = known.example
    (place,) = (one for one in archives_of(build_on(release), "x86_64") if one.name == known.name)
    url = next(place.urls(replace(LIBZ, name="zlib")))
    assert url == f"{hosts.address(known.variable)}/{folder}/zlib-1.3-4.el9.x86_64.rpm"


def test_the_file_roots_index_names_the_keys_where_the_hub_does_not(stream, archive, rpms, tmp_path):
    keep(stream, unsigned=rpms["right"], signed=SIGNED)
    stream.refused = {"queryRPMSigs"}
    stream.files["packages/zlib-ng/2.2/1.el9/data/signed/"] = b'<a href="../">up</a><a href="8483c65d/">x</a>'
    assert Recovery(build_on("centos-stream-release-9.0-1.el9")).find(LIBZ, tmp_path / "out").signed
