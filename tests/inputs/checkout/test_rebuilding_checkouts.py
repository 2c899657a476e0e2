"""What goes from a checkout into a kit, and real builds of one."""

import os
import subprocess

import pytest

from buildaudit.rebuild.lookaside import lookaside_of_remotes
from tests.support.checkouts import AUTO, TARBALL, TRUTH, add_results, checksum, commit, git, notes
from tests.support.cli import buildaudit
from tests.support.kits import by_hand, reproduce, spec_text
from tests.support.needs import need
from tests.support.server import serve_folder

FEDORA = "https://src.fedoraproject.org/repo/pkgs/rpms/foo"
FEDORA_GIT = "https://src.fedoraproject.org/rpms/foo.git"
STREAM = "https://sources.stream.centos.org/sources/rpms/foo"
STREAM_GIT = "git@gitlab.com:redhat/centos-stream/rpms/foo.git"


@pytest.fixture
def kit(tmp_path):
    return tmp_path / "kit"


def sources_in(kit):
    return {path.name for path in (kit / "sources").iterdir()}


def expanded(kit, query="%{release}"):
    need("rpmspec")
    argv = ["rpmspec", "-q", "--srpm", "-Ddist .x", f"--qf={query}", kit / "sources/truth.spec"]
    return subprocess.check_output(argv, text=True)


@pytest.mark.parametrize("source", [".", "truth.spec"])
def test_only_the_sources_are_taken(checkout, kit, source):
    spec = TRUTH.replace("# (a) used", "Patch1: %{name}-new.patch\n%if 0\nSource9: absent\n%endif")
    spec = spec.replace(TARBALL, "https://example.org/v1.tgz#/truth-%{version}.tar.gz")
    spec = spec.replace("%prep", "%package other\nVersion: 7\n%prep")
    commit(checkout, **{"truth.spec": spec, "tracked.conf": ""})
    for name in ("truth-new.patch", "notes.txt", "truth-0.9.tar.gz", "truth-1.0-1.src.rpm"):
        (checkout / name).touch()
    ran = reproduce(source, kit)
    assert (ran.json["name"], ran.json["chroot"].rpartition("-")[0]) == ("truth", "fedora-rawhide")
    assert sources_in(kit) == {"truth.spec", TARBALL, "truth-new.patch", "tracked.conf"}


def test_an_index_that_libgit2_cannot_read_is_done_without(checkout, kit):
    commit(checkout, **{"tracked.conf": ""})
    git(checkout, "update-index", "--split-index")
    assert reproduce(".", kit).json["chroot"].startswith("fedora-rawhide")
    assert sources_in(kit) == {"truth.spec", TARBALL, "tracked.conf"}


def test_a_source_that_cannot_be_evaluated_takes_the_archives(checkout, kit):
    commit(checkout, sources="", **{"truth.spec": TRUTH.replace(TARBALL, "%{unheard_of_source}")})
    (checkout / "notes.txt").touch()
    reproduce(".", kit)
    assert sources_in(kit) == {"truth.spec", TARBALL}


def test_a_tracked_link_brings_in_no_file_of_this_host(checkout, kit, tmp_path):
    (tmp_path / "private").write_text("private")
    (checkout / "extra").symlink_to(tmp_path / "private")
    commit(checkout)
    (checkout / TARBALL).symlink_to((checkout / TARBALL).rename(tmp_path / TARBALL))
    assert "extra" in notes(reproduce(".", kit))["link-left-out"]
    assert sources_in(kit) == {"truth.spec", TARBALL}


def test_a_changed_tarball_is_taken_with_a_note(checkout, kit):
    (checkout / TARBALL).write_bytes(b"changed")
    assert TARBALL in notes(reproduce(".", kit))["other-checksum"]


def test_what_is_missing_is_named(checkout):
    (checkout / TARBALL).unlink()
    assert f"lacks {TARBALL}, and has no remote" in buildaudit("prove").err
    (checkout / "sources").write_text("SHA512 (../escaped) = 00\n")
    assert "line 1 of sources" in buildaudit("prove").err


@pytest.mark.parametrize("line", ["SHA512 ({name}) = {sum}", "{sum}  {name}"])
def test_the_lookaside_cache_gives_what_is_missing(checkout, kit, tmp_path, line):
    need("curl")
    kind = "sha512" if line.startswith("SHA") else "md5"
    digest = checksum(checkout / TARBALL, kind)
    unused = "\nSHA512 (unused.tar.gz) = 00\n"
    (checkout / "sources").write_text(line.format(name=TARBALL, sum=digest) + unused)
    served = tmp_path / "served/repo/pkgs/rpms/truth" / TARBALL / kind / digest / TARBALL
    served.parent.mkdir(parents=True)
    (checkout / TARBALL).rename(served)
    seen = []
    with serve_folder(tmp_path / "served", seen) as url:
        git(checkout, "remote", "add", "origin", url.replace("//", "//me:secret@") + "/rpms/truth.git")
        ran = reproduce(".", kit)
        assert (buildaudit("audit", ".").status, buildaudit("prove", "--budget", 0).status, seen) == (
            0,
            0,
            [],
        )
        assert by_hand(kit, "sources").returncode == 0
    assert (kit / "sources" / TARBALL).read_bytes() == served.read_bytes()
    assert "secret" not in ran.out + (kit / "reproduce.sh").read_text()
    assert not (checkout / TARBALL).exists()


@pytest.mark.parametrize(
    ("remotes", "lookaside"),
    [
        (["ssh://me@pkgs.fedoraproject.org/rpms/foo"], FEDORA),
        (["ssh://me@pkgs.fedoraproject.org/forks/me/rpms/foo.git"], FEDORA),
        (["git@example.org:me/foo.git", FEDORA_GIT], FEDORA),
        ([STREAM_GIT], STREAM),
        ([FEDORA_GIT, STREAM_GIT], FEDORA),
        (["git@gitlab.com:me/foo.git", FEDORA_GIT, STREAM_GIT], STREAM),
        (["/srv/git/foo", "file:///srv/git/foo", "../foo"], None),
    ],
)
def test_the_remote_tells_the_cache(remotes, lookaside):
    assert lookaside_of_remotes(remotes) == lookaside


def test_the_release_counts_the_commits_since_the_version_changed(checkout, kit, bindings):
    spec = AUTO.replace("Version: 1.0", "%global major 2\nEpoch: 1\nVersion: %{major}.0")
    commit(checkout, "Update to 2.0", **{"truth.spec": spec})
    commit(checkout, "Rebuild")
    assert "release 2 " in notes(reproduce(".", kit))["autospec"]
    assert expanded(kit) == "2.x"
    assert expanded(kit, "%{changelogname} %{changelogtext}").endswith("> - 1:2.0-2 - Rebuild")
    (checkout / "truth.spec").write_bytes(
        spec.replace("%autorelease", "%autorelease -b 10").encode() + b"#\xe9"
    )
    assert "release 12 " in notes(reproduce(".", kit))["autospec"]
    assert expanded(kit) == "12.x"


def test_uncommitted_changes_are_dated_by_the_spec(checkout, kit, bindings):
    (checkout / "truth.spec").write_text(AUTO)
    os.utime("truth.spec", (4102488000,) * 2)
    reproduce(".", kit)
    assert "* Fri Jan 01 2100" in (kit / "sources/truth.spec").read_text()


def test_a_release_that_may_be_wrong_says_so(checkout, kit, tmp_path, bindings):
    commit(checkout, **{"truth.spec": AUTO})
    git(tmp_path, "clone", "--depth", "1", checkout.as_uri(), "shallow")
    (checkout / TARBALL).rename(tmp_path / "shallow" / TARBALL)
    assert "shallow clone" in notes(reproduce(tmp_path / "shallow", kit))["autospec"]


def test_reading_a_checkout_runs_nothing_of_it(checkout, kit, tmp_path, bindings):
    mark, program = tmp_path / "ran", tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch {mark}\n")
    program.chmod(0o755)
    spec = AUTO.replace(
        "Version: 1.0", f"%global a %({program})\nVersion: 1.%{{lua: os.execute('{program}')}}"
    )
    commit(checkout, f"%({program})", **{"truth.spec": spec, ".gitattributes": "* filter=x diff=x\n"})
    for key in ("core.fsmonitor", "core.pager", "diff.external", "diff.x.textconv", "filter.x.clean"):
        git(checkout, "config", key, str(program))
    for hook in ("post-index-change", "post-checkout", "reference-transaction"):
        (checkout / ".git/hooks" / hook).symlink_to(program)
    (checkout / "truth.spec").write_text(spec + "\n")
    assert buildaudit("audit", ".").status == 0
    assert "could not be read" in notes(reproduce(".", kit))["autospec"]
    assert not mark.exists()


def test_the_results_are_rebuilt_with_the_checkouts_spec(checkout, kit):
    add_results(checkout)
    ran = reproduce(".", kit)
    assert (ran.json["recorded_packages"], ran.json["chroot"]) == (21, "lab-1-x86_64")
    assert ran.json["sources"] == f"the checkout ({TARBALL}), and the spec truth.spec"


@pytest.mark.builds
def test_a_checkout_alone_is_proved_and_its_spec_then_builds(checkout, kit, distro):
    spec = spec_text("truth", f"Source0: {TARBALL}\nBuildRequires: bc", "test -f %{SOURCE0}")
    spec = spec.replace("Release: 1", "Release: %autorelease") + "%changelog\n%autochangelog\n"
    commit(checkout, **{"truth.spec": spec})
    commit(checkout)
    lab = ["--image", distro.image, "--repo", distro.repo()]
    ran = buildaudit("prove", "--write", *lab)
    assert "--write applies" not in ran.out
    assert ran.status == 0, ran.err
    assert (checkout / "truth.spec").read_text() == spec.replace("BuildRequires: bc\n", "")
    ran = buildaudit("reproduce", "--out", kit, "--run", *lab, "--format", "json")
    assert by_hand(kit, "clean").returncode == 0
    assert ran.json["outcome"] == "success", ran.err
    assert all(name.startswith("truth-1-3") for name in ran.json["rpms"])
