"""Which release is Rawhide moves twice a year, without a release of ours."""

import os

import pytest

from buildaudit.knowledge.chroots import chroot_of, find_chroot, repos_for
from buildaudit.model.settings import Settings
from buildaudit.model.task import Repo, Task
from tests.support.kits import note_codes, reproduce, snapshot
from tests.support.models import build

RAWHIDE = "fedora-rawhide-x86_64"


def with_mock(host_root, text):
    path = host_root / "etc/mock/templates/fedora-rawhide.tpl"
    path.parent.mkdir(parents=True)
    path.write_bytes(f"config_opts['releasever'] = '{text}'\n".encode(errors="surrogateescape"))
    return path


def with_keys(host_root, number):
    folder = host_root / "usr/share/distribution-gpg-keys/fedora"
    folder.mkdir(parents=True)
    # The next release's key is there long before that release is Rawhide.
    for one in (number, number + 1):
        (folder / f"RPM-GPG-KEY-fedora-{one}-primary").touch()
    (folder / "RPM-GPG-KEY-fedora-rawhide-primary").symlink_to(f"RPM-GPG-KEY-fedora-{number}-primary")


def keys_of(chroot):
    return [sorted(key.split("-")[-2] for key in repo.gpgkeys) for repo in chroot.repos]


@pytest.mark.parametrize("install", [with_mock, with_keys])
def test_the_host_tells_that_a_release_has_branched(host_root, install):
    install(host_root, 61)
    old = chroot_of(build(release="1.fc60", chroot=RAWHIDE))
    assert "repo=fedora-60&" in old.repos[0].metalink
    assert (old.bootstrap_image.rpartition(":")[2], "Fedora 60 stands in" in old.stand_in) == ("60", True)
    new = chroot_of(build(release="1.fc61", chroot=RAWHIDE))
    assert ("repo=rawhide&" in new.repos[0].metalink, new.stand_in, new.doubt) == (True, None, None)
    assert find_chroot(RAWHIDE).fedora == 61


def test_the_newer_of_the_hosts_packages_counts(host_root):
    with_mock(host_root, 60)
    with_keys(host_root, 61)
    assert find_chroot(RAWHIDE).fedora == 61


@pytest.mark.parametrize("knows", ["nothing", "less", "junk", "old news"])
def test_a_kit_says_where_it_is_not_known(tmp_path, host_root, knows):
    if knows != "nothing":
        path = with_mock(host_root, {"less": 59, "junk": "\udcff{{ x }}", "old news": 60}[knows])
        os.utime(path, (0, 0) if knows == "old news" else None)
    ran = reproduce(snapshot(tmp_path, build("a-1-1.fc60", chroot=RAWHIDE)), tmp_path / "kit")
    assert "rawhide-unknown" in note_codes(ran)
    assert "--chroot fedora-60-x86_64" in (tmp_path / "kit/README.md").read_text().replace("\n  ", " ")


def test_the_release_package_outranks_dist_tags():
    made = build("fedora-release-common-44-0.1", "a-1-1.fc43", "b-1-1.fc43", release="1.fc42", chroot=RAWHIDE)
    assert chroot_of(made).fedora == 44


def test_kojis_tag_of_the_release_that_is_rawhide(host_root):
    assert chroot_of(build(chroot="f60-build")).doubt
    with_mock(host_root, 60)
    assert chroot_of(build(chroot="f60-build-side-1")).name == RAWHIDE
    assert chroot_of(build(chroot="f59-build")).name == "fedora-59-x86_64"
    named = chroot_of(build(chroot="fedora-60-x86_64"))
    assert (named.name, named.doubt) == ("fedora-60-x86_64", None)


@pytest.mark.parametrize("number", [43, 60])
def test_rawhides_releasever_is_a_number(number):
    task = Task(repos=(Repo("extra", "https://example.org/fedora-$releasever-$basearch/"),))
    repos = repos_for(build(release=f"1.fc{number}", chroot=RAWHIDE, task=task), Settings())
    assert repos[-1].baseurl == f"https://example.org/fedora-{number}-x86_64/"


def test_the_keys_are_those_that_mock_trusted(host_root):
    with_mock(host_root, 61)
    assert keys_of(find_chroot(RAWHIDE)) == [["60", "61", "62"]]
    assert keys_of(find_chroot(RAWHIDE, 50)) == [["49", "50", "51"]] * 2
    assert keys_of(find_chroot("fedora-50-x86_64")) == [["50"]] * 2
    assert keys_of(find_chroot("fedora-eln-x86_64"))[0] == ["59", "60", "61", "rawhide"]


def test_a_recent_file_does_not_vouch_for_a_release_that_is_due_to_have_branched(host_root):
    with_mock(host_root, 45)
    assert chroot_of(build(chroot="f45-build")).name == "fedora-45-x86_64"
    assert "--chroot fedora-45-x86_64" in chroot_of(build(release="1.fc45", chroot=RAWHIDE)).doubt
