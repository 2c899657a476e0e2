import contextlib
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from buildaudit.errors import BuildauditError
from buildaudit.inputs.remote import hosts, is_remote
from buildaudit.inputs.remote.copr import CoprBuild, CoprFolder, CoprProject
from buildaudit.inputs.remote.koji import KojiRecord, KojiTask
from buildaudit.inputs.remote.koji_hub import Koji, own_koji
from buildaudit.inputs.remote.reference import SERVICES, PlainUrl, parse_reference
from buildaudit.knowledge.builders import BUILDERS
from tests.support.cli import ROOT

# These tests only parse text, so they can use the real addresses.
COPR = "https://copr.fedorainfracloud.org"
RESULTS = "https://download.copr.fedorainfracloud.org/results"
PACKAGES = "https://kojipkgs.fedoraproject.org"
FEDORA = Koji("https://koji.fedoraproject.org/koji", "https://koji.fedoraproject.org/kojihub", PACKAGES)
STREAM = Koji(*(f"https://kojihub.stream.centos.org/koji{part}" for part in ("", "hub", "files")))
OWN = Koji(*(f"https://example.org/koji{part}" for part in ("", "hub", "files")))
NEXT = "centos-stream+epel-next-8-aarch64"
FOLDER = f"{RESULTS}/%40g/p%3Apr%3A3/{NEXT}/00000042-a-b/"
SOURCE_FOLDER = f"{RESULTS}/u/p/srpm-builds/10718870/"

FORMS = {
    "copr:42": CoprBuild(COPR, 42),
    " COPR:42/\n": CoprBuild(COPR, 42),
    f"copr:42/{NEXT}": CoprBuild(COPR, 42, NEXT),
    f"copr:42-{NEXT}": CoprBuild(COPR, 42, NEXT),
    f"{COPR}/coprs/build/42": CoprBuild(COPR, 42),
    f"{COPR}/coprs/u/p/build/42/#results": CoprBuild(COPR, 42),
    f"{COPR}/coprs/g/team/p/build/42/#{NEXT}": CoprBuild(COPR, 42, NEXT),
    "http://example.org:8080/copr/coprs/u/p/build/42/": CoprBuild("http://example.org:8080/copr", 42),
    f"{COPR}/backend/get-build-task/42-{NEXT.replace('+', '%2B')}": CoprBuild(COPR, 42, NEXT),
    f"{COPR}/backend/get-srpm-build-task/42": CoprBuild(COPR, 42, "srpm-builds"),
    FOLDER[:-1]: CoprFolder(FOLDER, "@g", "p", NEXT, 42, "a-b"),
    f"{FOLDER}builder-live.log.gz": CoprFolder(FOLDER, "@g", "p", NEXT, 42, "a-b"),
    SOURCE_FOLDER: CoprFolder(SOURCE_FOLDER, "u", "p", "srpm-builds", 10718870, None),
    "copr:@g/p:pr:3/epel-9-x86_64": CoprProject(COPR, "@g", "p:pr:3", "epel-9-x86_64"),
    f"{COPR}/coprs/u/p/builds/": CoprProject(COPR, "u", "p"),
    f"{COPR}/coprs/g/team/p/": CoprProject(COPR, "@team", "p"),
    f"{COPR}/coprs/g/team/builds/": CoprProject(COPR, "@team", "builds"),
    "koji:42": KojiTask(FEDORA, 42),
    "koji:42/x86_64": KojiTask(FEDORA, 42, "x86_64"),
    "koji:gcc-c++-1^2-3.fc43/s390x": KojiRecord(FEDORA, "build", "gcc-c++-1^2-3.fc43", "s390x"),
    "http://koji.fedoraproject.org/koji/taskinfo?taskID=42": KojiTask(FEDORA, 42),
    f"{FEDORA.web}/taskinfo\\?taskID\\=42": KojiTask(FEDORA, 42),
    f"{FEDORA.web}/getfile?taskID=42&volume=DEFAULT&name=build.log&offset=-4000": KojiTask(FEDORA, 42),
    f"{STREAM.web}/buildinfo?buildID=42": KojiRecord(STREAM, "build", 42),
    f"{OWN.web}/rpmlist?buildrootID=42&type=component": KojiRecord(OWN, "buildroot", 42),
    f"{PACKAGES}//work/tasks/42/130000042/root.log": KojiTask(FEDORA, 130000042),
    f"{OWN.files}/vol/old/work/tasks/42/42/": KojiTask(OWN, 42),
    f"{PACKAGES}//packages/a%2B/1/2.fc43/data/logs/noarch/build.log": KojiRecord(
        FEDORA, "build", "a+-1-2.fc43", "noarch"
    ),
    f"{STREAM.files}/vol/koji02/packages/a/1/2.el9/": KojiRecord(STREAM, "build", "a-1-2.el9"),
    "https://example.org/work/tasks/42/42/build.log": PlainUrl(
        "https://example.org/work/tasks/42/42/build.log"
    ),
    "https://example.org//log?id=1#L4": PlainUrl("https://example.org//log?id=1"),
}


@pytest.fixture
def default_hosts(monkeypatch):
    for name in hosts.DEFAULTS:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(("text", "expected"), FORMS.items())
def test_every_form(default_hosts, text, expected):
    assert is_remote(text)
    assert parse_reference(text) == expected


@pytest.mark.parametrize(
    "text", ["copr:", "copr:x", "copr:1/../..", "koji:", "koji:1/a/b", "http://[", f"{OWN.web}/taskinfo"]
)
def test_a_malformed_reference_gets_a_hint(text):
    with pytest.raises(BuildauditError) as raised:
        parse_reference(text)
    assert raised.value.hint


def test_a_koji_with_its_own_layout(monkeypatch):
    own = Koji("https://web.example.org/brew", "https://hub.example.org/rpc", "https://example.org/root")
    monkeypatch.setenv("BUILDAUDIT_KOJI_URL", f"{own.web}/")
    monkeypatch.setenv("BUILDAUDIT_KOJI_HUB_URL", own.hub)
    monkeypatch.setenv("BUILDAUDIT_KOJI_FILES_URL", own.files)
    for text in ("koji:7", f"{own.web}/taskinfo?taskID=7", f"{own.files}/work/tasks/7/7/root.log"):
        assert parse_reference(text) == KojiTask(own, 7)


@pytest.mark.parametrize("value", ["https://example.org", OWN.web, OWN.hub])
def test_any_address_of_a_usual_koji_will_do(monkeypatch, value):
    monkeypatch.setenv("BUILDAUDIT_KOJI_URL", value)
    assert own_koji() == OWN


@pytest.mark.parametrize("value", ["copr.example.org", "https://["])
def test_a_host_that_is_no_url_is_named(monkeypatch, value):
    monkeypatch.setenv("BUILDAUDIT_COPR_URL", value)
    with pytest.raises(BuildauditError, match="BUILDAUDIT_COPR_URL"):
        parse_reference("copr:1")


@given(st.sampled_from(list(FORMS)), st.integers(0, 120), st.text(max_size=8))
def test_a_damaged_reference_is_read_or_refused(text, place, noise):
    with contextlib.suppress(BuildauditError):
        reference = parse_reference(text[:place] + noise + text[place + 1 :])
        if isinstance(reference, KojiTask) and reference.arch is None:
            assert parse_reference(str(reference)) == reference


def test_each_service_is_a_builder():
    assert set(SERVICES) <= set(BUILDERS)


def test_the_names_in_the_cache_stay_since_an_entry_may_be_the_last_copy():
    assert CoprBuild(COPR, 42).lookup(NEXT)[0] == f"CoprBuild(frontend='{COPR}', id=42, chroot='{NEXT}') None"
    koji = f"Koji(web='{OWN.web}', hub='{OWN.hub}', files='{OWN.files}')"
    assert KojiTask(OWN, 42).lookup("s390x")[0] == f"KojiTask(koji={koji}, id=42, arch=None) s390x"


def test_the_manual_gives_each_default_host():
    manual = (ROOT / "docs/remote.md").read_text().splitlines()
    for name, url in hosts.DEFAULTS.items():
        assert any(f"`{name}`" in line and f"`{url}`" in line for line in manual)


def test_a_local_path_loads_no_client():
    code = "import sys; from buildaudit.inputs import remote; print(remote.is_remote('a.log'), *sys.modules)"
    answer, *modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert (answer, [name for name in modules if ".remote." in name]) == ("False", [])
    assert not any(map(is_remote, ["notes:a.log", "http:a.log", "ftp://example.org/a.log"]))
