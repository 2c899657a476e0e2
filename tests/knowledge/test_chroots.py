import pytest

from buildaudit.knowledge.chroots import chroot_of, find_chroot, repos_for
from buildaudit.model.settings import Settings
from buildaudit.model.task import Repo, Task
from tests.support.models import build, package


@pytest.mark.parametrize(
    ("name", "dist", "manager", "config", "repos"),
    [
        ("fedora-43-x86_64", ".fc43", "dnf5", "fedora-43-x86_64", "fedora updates"),
        ("fedora-39-s390x", ".fc39", "dnf4", "eol/fedora-39-s390x", "fedora updates"),
        ("fedora-30-i386", ".fc30", "dnf4", "eol/fedora-30-i386", "fedora updates"),
        ("fedora-43-i386", ".fc43", "dnf5", "fedora-43-i386", "local"),
        ("fedora-43-riscv64", ".fc43", "dnf5", "fedora-43-riscv64", "local fedora"),
        ("fedora-rawhide-i686", ".fc45", "dnf5", "fedora-rawhide-i386", "local"),
        ("fedora-rawhide-aarch64", ".fc45", "dnf5", "fedora-rawhide-aarch64", "fedora"),
        (
            "fedora-eln-x86_64",
            ".eln",
            "dnf5",
            "fedora-eln-x86_64",
            "eln-baseos eln-appstream eln-crb eln-extras",
        ),
        (
            "centos-stream-8-x86_64",
            ".el8",
            "dnf4",
            "centos-stream-8-x86_64",
            "baseos appstream powertools extras",
        ),
        (
            "epel-10-aarch64",
            ".el10",
            "dnf4",
            "centos-stream+epel-10-aarch64",
            "baseos appstream crb extras-common epel",
        ),
        ("epel-9-x86_64", ".el9", "dnf4", "alma+epel-9-x86_64", "baseos appstream crb extras epel"),
        ("epel-6-i386", ".el6", "yum", "eol/epel-6-i386", "base updates extras epel"),
        (
            "rocky+epel-8-x86_64",
            ".el8",
            "dnf4",
            "rocky+epel-8-x86_64",
            "baseos appstream powertools extras epel",
        ),
        ("almalinux-10-ppc64le", ".el10", "dnf4", "almalinux-10-ppc64le", "baseos appstream crb extras"),
        ("rocky-9-x86_64-1744210520.020643", ".el9", "dnf4", "rocky-9-x86_64", "baseos appstream crb extras"),
    ],
)
def test_known_chroots(name, dist, manager, config, repos):
    chroot = find_chroot(name)
    assert (chroot.dist, chroot.package_manager, chroot.mock_config) == (dist, manager, config)
    assert [repo.id for repo in chroot.repos] == repos.split()
    assert "$" not in repr(chroot)
    assert all(repo.gpgcheck == bool(repo.gpgkeys) for repo in chroot.repos)


@pytest.mark.parametrize(
    "name", ["", "fedora", "fedora-43", "rocky-7-x86_64", "epel-7-s390x", "lab-1-x86_64"]
)
def test_unknown_chroots(name):
    assert find_chroot(name) is None


def test_fedora_for_riscv_comes_from_its_own_koji():
    chroot = chroot_of(build(release="1.fc42", arch="riscv64"))
    assert (chroot.name, chroot.base_packages) == ("fedora-42-riscv64", ("@build",))
    assert [(repo.baseurl, repo.gpgcheck) for repo in chroot.repos] == [
        ("https://riscv-koji.fedoraproject.org/repos/f42-build/latest/riscv64/", False),
        ("https://riscv-koji.fedoraproject.org/repos-dist/f42/latest/riscv64/", False),
    ]


@pytest.mark.parametrize(
    ("release", "arch"),
    [
        ("fedora-rawhide", "riscv64"),
        ("epel-10", "riscv64"),
        ("fedora-43", "i586"),
        ("almalinux-10", "x86_64_v2"),
    ],
)
def test_a_rare_arch_does_not_get_the_repos_of_the_usual_ones(release, arch):
    assert find_chroot(f"{release}-aarch64") is not None
    assert find_chroot(f"{release}-{arch}") is None


def test_an_entry_has_the_keys_of_its_family_that_it_does_not_set():
    old, new = find_chroot("rocky-8-x86_64"), find_chroot("rocky-10-x86_64")
    assert (old.distribution, old.bootstrap_image) == ("rocky", "quay.io/rockylinux/rockylinux:8")
    assert [repo.id for repo in new.repos] == ["baseos", "appstream", "crb", "extras"]
    assert [repo.id for repo in old.repos] == ["baseos", "appstream", "powertools", "extras"]


def test_addresses_name_the_release_and_the_arch():
    assert (
        find_chroot("fedora-30-armv7hl").repos[1].metalink.endswith("repo=updates-released-f30&arch=armhfp")
    )
    assert find_chroot("alma+epel-10-x86_64").repos[-1].metalink.endswith("repo=epel-z-10&arch=x86_64")


def test_epel_on_rhel_has_a_stand_in():
    chroot = find_chroot("epel-9-x86_64")
    assert (chroot.distribution, chroot.rhel, chroot.fedora, chroot.epel) == ("rhel", 9, None, True)
    assert "AlmaLinux 9 stands in for RHEL 9" in chroot.stand_in
    assert {"rpm-build", "epel-rpm-macros"} <= set(chroot.base_packages)
    assert find_chroot("epel-10-x86_64").stand_in is None


def test_rawhide_is_the_release_that_it_was_at_the_time():
    old = chroot_of(build("a-1-1.fc42", "b-1-1.fc42", "c-1-1.fc43", chroot="fedora-rawhide-x86_64"))
    assert (old.fedora, old.mock_config) == (43, "fedora-43-x86_64")
    assert "Rawhide was Fedora 43" in old.stand_in
    future = chroot_of(build(release="1.fc60", chroot="fedora-rawhide-x86_64"))
    assert (future.fedora, future.mock_config, future.stand_in) == (60, "fedora-rawhide-x86_64", None)


@pytest.mark.parametrize(
    ("made", "name"),
    [
        (build(chroot="f42-build-side-1234"), "fedora-42-x86_64"),
        (build(chroot="epel10.1-build"), "epel-10-x86_64"),
        (build(chroot="epel9-next-build"), "epel-next-9-x86_64"),
        (build(chroot="c10s-build", arch="s390x"), "centos-stream-10-s390x"),
        (build(package("a-1-1", "aarch64"), chroot="eln-build", arch="noarch"), "fedora-eln-aarch64"),
        (build(release="3.fc41"), "fedora-41-x86_64"),
        (build("rocky-release-9.4-1.el9", "epel-rpm-macros-9-1.el9_4", chroot="ours"), "rocky+epel-9-x86_64"),
        (build("bash-5-1.el9"), "rhel-9-x86_64"),
    ],
)
def test_inferred_chroots_say_so(made, name):
    chroot = chroot_of(made)
    assert chroot.name == name
    assert chroot.inferred_from


def test_one_stray_dist_tag_decides_nothing():
    assert chroot_of(build("a-1-1.fc40", "b-1-lp155.1", "c-1-lp155.1")) is None


def test_a_log_cannot_name_a_local_repo():
    named = (
        Repo("copr", "https://example.org/$releasever/${basearch}/$other"),
        Repo("local", "file:///etc"),
        Repo("mixed", "https://example.org/", metalink="file:///etc/hosts"),
    )
    repos = repos_for(build(chroot="fedora-43-x86_64", task=Task(repos=named)), Settings())
    assert [repo.id for repo in repos] == ["fedora", "updates", "copr"]
    assert repos[-1].baseurl == "https://example.org/43/x86_64/$other"


def test_options_replace_and_add_repos():
    made = build(chroot="fedora-43-x86_64", task=Task(repos=(Repo("copr", "https://example.org/"),)))
    mine, updates = Repo("mine", "file:///srv/metalink"), Repo("updates", "file:///srv/updates")
    assert repos_for(made, Settings(only_repos=(mine,), added_repos=(updates,))) == (mine, updates)
    assert repos_for(made, Settings(added_repos=(updates,)))[1] == updates


@pytest.mark.parametrize(
    ("url", "kind"),
    [
        ("https://example.org/metalink?repo=epel-9", "metalink"),
        ("https://example.org/mirrorlist/9/baseos", "mirrorlist"),
        ("https://mirrorlist.example.org/repo/", "baseurl"),
    ],
)
def test_an_option_may_name_a_list_of_mirrors(url, kind):
    assert repos_for(build(), Settings(only_repos=(Repo("r", url),))) == (Repo("r", **{kind: url}),)
