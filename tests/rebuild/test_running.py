"""What a running kit does, with real podman: its sandbox, its checks, and being stopped."""

import os
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from msgspec.structs import replace

from buildaudit.errors import BuildauditError
from buildaudit.inputs.load import load_source
from buildaudit.model.task import Repo, Task
from buildaudit.rebuild.script import run_kit
from tests.support.distro import DATA
from tests.support.distro.emulate import HANDLER, emulated
from tests.support.distro.fixtures import make_srpm
from tests.support.kits import COMMAND, by_hand, checks, installed, reproduce, sign, snapshot, spec_text
from tests.support.models import build, package
from tests.support.rpms import Rpm, build_rpms, make_repo
from tests.support.server import serve_folder

pytestmark = pytest.mark.builds
TINY = package("tiny-1-1", "noarch", repo="extra")


@pytest.fixture(scope="module")
def base():
    return load_source(str(DATA / "lab/dnf4-missing-br")).build.packages


def with_spec(folder, recorded, spec):
    return snapshot(folder, recorded), "--srpm", make_srpm(folder, spec)


def run(kit, source, *words):
    return reproduce(source, kit, "--run", *words)


def containers_of(kit):
    """Other tests' containers share the store, so these are told apart by what they mount."""
    listing = subprocess.run(
        ["podman", "ps", "--all", "--format", "{{.Names}}"], capture_output=True, text=True
    )
    described = subprocess.run(["podman", "inspect", *listing.stdout.split()], capture_output=True, text=True)
    return described.stdout.count(f'"Rootfs": "{kit}/')


def wait_for(path):
    deadline = time.monotonic() + 120
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("network", [True, None])
def test_the_build_is_unprivileged_and_has_the_logs_settings(tmp_path, kit, distro, base, network):
    task = Task(
        network=network, with_options=("extra",), without_options=("usual",), macros={"vendor": "A B"}
    )
    with serve_folder(tmp_path) as url:
        script = f"""
            reach=offline; bash -c ': </dev/tcp/127.0.0.1/{url.rpartition(":")[2]}' && reach=online
            touch /usr/bin/x && exit 1
            echo "seen: $(id -un) $reach %{{with extra}} %{{with usual}} %vendor %mine"
            ln -s /etc/passwd %_topdir/RPMS/host.rpm"""
        spec = spec_text(preamble="%bcond_with extra\n%bcond_without usual", build=script)
        ran = run(kit, *with_spec(tmp_path, build(*base, task=task), spec), "-D", "mine C", *distro.options())
    assert ran.status == 0, ran.err
    assert (
        f"\nseen: mockbuild {'online' if network else 'offline'} 1 0 A B C\n"
        in (kit / "results/build.log").read_text()
    )
    assert ran.json["rpms"] == ["demo-1-1.noarch.rpm", "demo-1-1.src.rpm"]


@pytest.mark.both_hosts
def test_dynamic_buildrequires_are_resolved_and_then_pinned(tmp_path, kit, distro, base):
    tools = [
        Rpm("first", files={"/usr/share/first": "second\n"}),
        Rpm("second", files={"/usr/share/second": ""}),
    ]
    repo = make_repo(
        tmp_path / "repo", [*tools, Rpm("static", requires=["sed"]), Rpm("sed", "99", arch="x86_64")]
    )
    generator = "%prep\n%generate_buildrequires\necho first\ncat /usr/share/first || true"
    spec = spec_text(preamble="BuildRequires: static", sections=generator, build="cat /usr/share/second")
    part = build(*(one for one in base if one.name == "sed"), packages_complete=False)
    ran = run(kit, *with_spec(tmp_path, part, spec), *distro.options(extra=repo))
    assert (ran.status, checks(ran)["buildroot"]) == (0, True), ran.err
    first_run = load_source(str(kit / "results")).build
    stages = {one.name: one.stage for one in first_run.packages if one.stage != "base"}
    assert (first_run.outcome, stages) == (
        "success",
        {"first": "dynamic", "second": "dynamic", "static": "static"},
    )

    before = installed(kit)
    make_repo(repo, [Rpm(tool.name, "2") for tool in tools])
    ran = run(tmp_path / "second", kit / "results", *distro.options(extra=repo))
    assert (ran.status, checks(ran)["files"], installed(tmp_path / "second")) == (0, True, before), ran.err
    by_hand(tmp_path / "second", "clean")


@pytest.mark.both_hosts
def test_scriptlets_run_and_a_set_that_rpm_refuses_is_explained(tmp_path, kit, distro, base):
    spec = spec_text(
        "tiny",
        "Requires(post): bash, coreutils",
        sections="%post\nhead -c 1 /dev/urandom >/dev/null && touch /ran",
    )
    (tmp_path / "tiny.spec").write_text(spec)
    folders = [f"-D_topdir {tmp_path}/top", f"-D_rpmdir {tmp_path}/repo"]
    subprocess.run(
        ["rpmbuild", "-bb", "--quiet", *folders, tmp_path / "tiny.spec"], check=True, capture_output=True
    )
    options = ["--until", "buildroot", *distro.options(extra=make_repo(tmp_path / "repo", []))]
    assert reproduce(snapshot(tmp_path, build(*base, TINY)), kit, *options).status == 0
    assert by_hand(kit, "shell", "--", "ls", "/ran").returncode == 0
    ran = reproduce(snapshot(tmp_path, build(TINY)), kit, *options)
    assert (ran.status, ran.json["outcome"]) == (1, "failure"), ran.err
    assert ("bash" in ran.json["failure"]["summary"], ran.json["failure"]["certainty"]) == (True, "unknown")


@pytest.mark.parametrize("signer", ["its repo", "another", "nobody"])
@pytest.mark.both_hosts
def test_signatures_are_checked_where_the_repo_had_checks(tmp_path, kit, distro, signer):
    rpms = build_rpms(tmp_path / "repo", [Rpm("tiny")])
    key = sign(tmp_path / "own", *rpms[: signer == "its repo"])
    (tmp_path / "unusable").write_text("no key")
    if signer == "another":
        sign(tmp_path / "other", *rpms)
    make_repo(tmp_path / "repo", [])
    with serve_folder(tmp_path) as url:
        repo = Repo(
            "extra", f"{url}/repo", gpgcheck=True, gpgkeys=(f"{url}/own/{key.name}", f"{url}/unusable")
        )
        source = snapshot(tmp_path, build(TINY, task=Task(repos=(repo,))))
        ran = reproduce(source, kit, "--until", "buildroot", "--image", distro.image)
        # Where the log names no repo for a package, the kit goes by the one that has it.
        repos = (repo, Repo("unchecked", f"{url}/absent"))
        source = snapshot(tmp_path, build(replace(TINY, repo=None), task=Task(repos=repos)))
        reproduce(source, tmp_path / "alone", "--image", distro.image)
        alone = by_hand(tmp_path / "alone", "fetch")
    for status, said in [(ran.status, ran.err), (alone.returncode, alone.stdout)]:
        assert (status, "no valid signature" in said) == (
            (0, False) if signer == "its repo" else (2, True)
        ), said


@pytest.mark.parametrize("is_signed", [True, False])
@pytest.mark.both_hosts
def test_a_key_given_for_a_repo_holds_for_what_dnf_adds_too(tmp_path, kit, distro, is_signed):
    rpms = build_rpms(tmp_path / "repo", [Rpm("tiny"), Rpm("buildsys-build")])
    key = sign(tmp_path / "own", *rpms[: 1 + is_signed])
    options = ["--repo", f"extra={make_repo(tmp_path / 'repo', [])}", "--key", f"extra={key}"]
    source = snapshot(tmp_path, build(TINY, packages_complete=False))
    ran = reproduce(source, kit, "--until", "buildroot", "--image", distro.image, *options)
    assert ran.json["pins"][0]["signature_checked"]
    assert (ran.status, len(installed(kit))) == ((0, 2) if is_signed else (1, 0)), ran.err


def test_the_kit_alone_follows_its_lock_and_checks_each_file(tmp_path, kit, distro):
    make_repo(tmp_path / "repo", [Rpm("tiny"), Rpm("other")])
    seen, file = [], kit / "packages/tiny-1-1.noarch.rpm"
    with serve_folder(tmp_path / "repo", seen) as url:
        options = ["--until", "buildroot", "--image", distro.image, "--repo", f"extra={url}"]
        assert reproduce(snapshot(tmp_path, build(TINY)), kit, *options).status == 0
        seen.clear()
        file.write_bytes((tmp_path / "repo/other-1-1.noarch.rpm").read_bytes())
        assert "does not have the checksum" in by_hand(kit, "fetch").stdout
        assert by_hand(kit, "fetch").returncode == 0
    assert [request.path for request in seen] == ["/tiny-1-1.noarch.rpm"]
    (kit / "packages.lock").unlink()
    file.write_bytes((tmp_path / "repo/other-1-1.noarch.rpm").read_bytes())
    assert "is not the package that its name says" in by_hand(kit, "fetch").stdout


@pytest.mark.both_hosts
def test_the_containerfile_makes_the_same_buildroot(tmp_path, kit, distro):
    repo = make_repo(
        tmp_path / "repo", [Rpm("tiny", files={"/one": ""}), Rpm("tiny", "2", files={"/two": ""})]
    )
    with serve_folder(repo) as url:
        reproduce(snapshot(tmp_path, build(TINY)), kit, "--image", distro.image, "--repo", f"extra={url}")
        argv = ["podman", "build", "--quiet", "--pull=never", "--network=host", "--layers=false", kit]
        done = subprocess.run(argv, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    image = done.stdout.split()[-1]
    try:
        container = subprocess.check_output(["podman", "create", image], text=True).strip()
        archive = subprocess.check_output(["podman", "export", container])
    finally:
        subprocess.run(["podman", "rmi", "--force", image], capture_output=True)
    listing = subprocess.check_output(
        ["tar", "--list", "--verbose", "--numeric-owner"], input=archive
    ).decode()
    owners = {line.split()[-1]: line.split()[1] for line in listing.splitlines()}
    assert (owners["one"], owners["builddir/.rpmmacros"], "two" in owners) == ("0/0", "1000/135", False)


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_no_container_or_mount(tmp_path, kit, distro, base, interruption):
    source = with_spec(tmp_path, build(*base), spec_text(build="touch ~/started; sleep 600"))
    argv = [*COMMAND, "reproduce", *source, "--out", kit, "--run", *distro.options()]
    with subprocess.Popen(argv, stderr=subprocess.PIPE, text=True) as child:
        wait_for(kit / "work/builddir/started")
        assert containers_of(kit) == 1
        assert "another run is using" in by_hand(kit, "clean").stdout
        child.send_signal(interruption)
        assert child.communicate(timeout=60)[1].endswith("interrupted\n")
    assert containers_of(kit) == 0
    assert str(tmp_path) not in Path("/proc/self/mountinfo").read_text()


@pytest.mark.both_hosts
@pytest.mark.parametrize("with_script", [False, True])
def test_the_run_after_a_kill_works(tmp_path, kit, distro, base, with_script):
    source = with_spec(tmp_path, build(*base), spec_text(build="touch ~/started; sleep %{?nap}%{!?nap:0}"))
    argv = [*COMMAND, "reproduce", *source, "--out", kit, "--run", "-D", "nap 600", *distro.options()]
    with subprocess.Popen(argv, stderr=subprocess.DEVNULL) as child:
        wait_for(kit / "work/builddir/started")
        script = int((kit / "work/pid").read_text())
        child.send_signal(signal.SIGSTOP)
        if with_script:
            os.killpg(script, signal.SIGKILL)
        child.kill()
    ran = run(kit, *source, *distro.options())
    assert (ran.status, containers_of(kit)) == (0, 0), ran.err


def test_a_run_can_be_stopped_from_another_thread(tmp_path, kit, distro, base):
    source, *srpm = with_spec(tmp_path, build(*base), spec_text(build="touch ~/started; sleep 600"))
    assert reproduce(source, kit, *srpm, "--until", "download", *distro.options()).status == 0
    work, stop = kit / "trial", threading.Event()
    assert run_kit(kit, "buildroot", work=work).status == "passed"
    assert by_hand(kit, "--work", work, "--as-root", "shell", "--", "id", "-u").stdout == "0\n"
    with ThreadPoolExecutor() as pool:
        building = pool.submit(run_kit, kit, "build", work=work, stop=stop)
        wait_for(work / "builddir/started")
        stop.set()
        with pytest.raises(BuildauditError):
            building.result()
    assert containers_of(kit) == 0
    run_kit(kit, "clean", work=work)


def test_the_originals_time_limit_holds(tmp_path, kit, distro, base):
    recorded = build(*base, task=Task(timeout_seconds=2))
    ran = run(kit, *with_spec(tmp_path, recorded, spec_text(build="sleep 600")), *distro.options())
    assert (ran.status, ran.json["failure"]["kind"]) == (1, "timeout"), ran.err


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        ({"packages": (replace(TINY, installed_size=1 << 55),)}, "MiB free"),
        ({}, "--srpm"),
    ],
)
def test_what_is_lacking_is_named_before_anything_is_fetched(tmp_path, kit, distro, facts, words):
    seen = []
    with serve_folder(tmp_path, seen) as url:
        source = snapshot(tmp_path, replace(build(TINY), **facts))
        ran = run(kit, source, "--image", distro.image, "--repo", f"extra={url}")
    assert (ran.status, words in ran.err, seen) == (2, True, []), ran.err


def test_a_foreign_arch_without_emulation_is_refused(tmp_path, kit, distro):
    """The private binfmt_misc knows aarch64 alone, whatever the host has."""
    reproduce(snapshot(tmp_path, build(TINY, arch="s390x")), kit, *distro.options())
    done = subprocess.run(emulated(kit / "reproduce.sh"), capture_output=True, text=True)
    assert (done.returncode, "Install qemu-user-static" in done.stderr) == (2, True), done.stderr


def test_a_binfmt_entry_is_known_by_its_interpreter_and_not_its_name(tmp_path, kit, distro):
    reproduce(snapshot(tmp_path, build(TINY, arch="aarch64")), kit, *distro.options())
    rename = (
        "cd /proc/sys/fs/binfmt_misc && echo -1 >qemu-aarch64"
        f' && sed s/^:qemu-aarch64:/:arm64:/ {HANDLER} >register && exec "$@"'
    )
    argv = emulated("sh", "-c", rename, "sh", kit / "reproduce.sh", "--check-only", "buildroot")
    done = subprocess.run(argv, capture_output=True, text=True)
    assert (done.returncode, "no binfmt entry" in done.stderr) == (0, False), done.stderr


def test_an_images_own_rpm_settings_do_not_thin_out_the_buildroot(tmp_path, kit, distro, base):
    """Also for what dnf adds in a later container."""
    translated = spec_text("tiny").replace("%files\n", "%files\n%lang(de) ")
    (tmp_path / "tiny.spec").write_text(translated)
    folders = [f"-D_topdir {tmp_path}/top", f"-D_rpmdir {tmp_path}/repo"]
    subprocess.run(["rpmbuild", "-bb", *folders, tmp_path / "tiny.spec"], check=True, capture_output=True)
    setting = "echo '%_install_langs en_US' >/etc/rpm/macros.image-language-conf"
    (tmp_path / "Containerfile").write_text(f"FROM {distro.image}\nRUN {setting}\n")
    argv = ["podman", "build", "--quiet", "--pull=never", "--network=host", "--layers=false", tmp_path]
    image = subprocess.check_output(argv, text=True).split()[-1]
    source = with_spec(
        tmp_path, build(*base, packages_complete=False), spec_text(preamble="BuildRequires: tiny")
    )
    options = distro.options(extra=make_repo(tmp_path / "repo", []))
    try:
        ran = reproduce(source[0], kit, *source[1:], "--until", "buildroot", *options, "--image", image)
    finally:
        subprocess.run(["podman", "rmi", image], capture_output=True)
    assert (ran.status, (kit / "work/buildroot/usr/share/tiny/result").exists()) == (0, True), ran.err
