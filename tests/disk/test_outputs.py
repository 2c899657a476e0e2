"""What `-o` and `--patch` may replace, and how."""

import errno
import gzip
import json
import os
import resource
import shutil
import stat
import subprocess
import sys

import pytest

from buildaudit import disk
from tests.support.cli import buildaudit
from tests.support.distro import DATA
from tests.support.distro.fixtures import lab_result
from tests.support.folders import contents
from tests.support.kits import COMMAND
from tests.support.needs import need
from tests.support.rpms import Rpm, make_repo

LOG = DATA / "lab/dnf4-rebuild"
SHOW = (*COMMAND, "show", LOG, "--format", "json", "-o")
_opened = []
sys.addaudithook(lambda event, args: _opened and event == "open" and _opened.append(args[:2]))


@pytest.fixture
def desk(tmp_path, monkeypatch, bindings):
    """A packager's folder, which is the working directory."""
    desk = tmp_path / "desk"
    results = lab_result("dnf4-rebuild", desk).rename(desk / "results")
    (results / "build.log.gz").write_bytes(gzip.compress((results / "build.log").read_bytes()))
    (results / "mock_config.log").write_text("config_opts['rpmbuild_networking'] = True\n")
    shutil.copytree(DATA / "lab/without-m4", desk / "fetched")
    shutil.copy(DATA / "formats/origin-1.json", desk / "fetched/buildaudit-origin.json")
    monkeypatch.chdir(desk)
    buildaudit("show", "results", "-o", "old.json")
    (desk / "policy.yaml").write_text(
        "version: 1\nbaseline: old.json\nbudgets:\n  buildroot_growth:\n    packages: 5\n"
    )
    (desk / "patches").mkdir()
    (desk / "patches/fix.patch").write_text("mine")
    make_repo(desk / "repo", [Rpm("gcc")])
    return desk


@pytest.mark.parametrize(
    "command",
    [
        "show results",
        "show fetched",
        "audit results --policy policy.yaml",
        "audit results --repo local=repo",
        "why results gcc",
        "diff old.json fetched",
        "reproduce results --out ../kit --sources patches",
        "prove results --budget 0",
        "survey results fetched old.json --jobs 1",
    ],
)
def test_no_file_that_a_command_opens_can_be_its_output(desk, command):
    _opened.append(("", "w"))
    try:
        assert buildaudit(*command.split()).status == 0
        paths = {
            os.path.realpath(path) for path, mode in _opened if mode == "r" and not isinstance(path, int)
        }
    finally:
        _opened.clear()
    before = contents(desk)
    read = [name for name in before if str(desk / name) in paths]
    read += ["results/truth.spec", "fetched/root.log", "old.json"] * command.startswith("survey")
    assert len(read) >= 3
    for name in read:
        shutil.rmtree(os.environ["XDG_CACHE_HOME"], ignore_errors=True)
        ran = buildaudit(*command.split(), "-o", name)
        assert (ran.status, f"{name} is an input" in ran.err) == (2, True), ran.err
    assert contents(desk) == before


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_nor_can_another_name_of_it(desk, link):
    link("results/truth.spec", "report")
    assert "report is an input" in buildaudit("audit", "results", "-o", "report").err


def test_nor_can_standard_input(desk):
    before = contents(desk)
    with (desk / "old.json").open() as snapshot:
        done = subprocess.run([*COMMAND, "show", "-", "-o", "old.json"], stdin=snapshot, capture_output=True)
    assert (done.returncode, contents(desk)) == (2, before)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("prove results --budget 0 --patch results/truth.spec", "is an input"),
        ("prove results --budget 0 --write -o results/truth.spec", "is an input"),
        ("prove results --budget 0 --patch both -o ./both", "two results"),
        ("prove results --patch absent/trim.patch", "does not exist"),
        ("reproduce results --out patches --force -o patches/reproduce.sh", "this command writes"),
    ],
)
def test_a_clash_is_refused_before_the_work(desk, command, words):
    before = contents(desk)
    ran = buildaudit(*command.split())
    assert (ran.status, words in ran.err, contents(desk)) == (2, True, before), ran.err


@pytest.mark.parametrize("command", ["audit results", "survey results --jobs 1"])
def test_an_earlier_report_beside_the_logs_is_replaced(desk, command):
    for _ in range(2):
        assert buildaudit(*command.split(), "-o", "results/report.json").status == 0


@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_the_mode_and_the_links_stay(tmp_path, link):
    file = name = tmp_path / "old.json"
    file.write_text(" " * 1_000_000 + "old")
    file.chmod(0o640)
    if link:
        link(file, name := tmp_path / "link.json")
    if os.geteuid() == 0:
        os.chown(file, 1234, 1234)
    before = file.stat()
    assert buildaudit("show", LOG, "-o", name).status == 0
    assert (json.loads(file.read_text())["name"], name.samefile(file)) == ("truth", True)
    assert (file.stat().st_mode, file.stat().st_uid) == (before.st_mode, before.st_uid)
    assert set(tmp_path.iterdir()) == {file, name}


def test_a_new_file_gets_the_usual_mode(tmp_path):
    subprocess.run([*SHOW, tmp_path / "new.json"], umask=0o027, check=True)
    assert stat.S_IMODE((tmp_path / "new.json").stat().st_mode) == 0o640


@pytest.mark.parametrize("names", ["", "ln old.json link.json"])
def test_a_full_disk_leaves_the_earlier_file(tmp_path, names):
    need("unshare")
    script = f"""
        mount -t tmpfs -o size=16k tmpfs "$0" && cd "$0" && echo earlier >old.json || exit
        {names}
        cat /dev/zero >filler 2>/dev/null
        "$@"
        echo $? $(cat old.json) $(ls -A | grep -v link)"""
    argv = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, tmp_path, *SHOW, "old.json"]
    done = subprocess.run(argv, capture_output=True, text=True)
    assert done.stdout == "2 earlier filler old.json\n", done.stderr
    assert "cannot write old.json: No space left on device" in done.stderr


def test_a_file_that_cannot_be_put_back_survives_as_a_copy(tmp_path, monkeypatch):
    """As on a file system that needs new space for every write, and has just lost it to another program."""

    def half_written(target, _data):
        target.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "old.json").write_text("earlier")
    os.link(tmp_path / "old.json", tmp_path / "link.json")
    monkeypatch.setattr(disk.write, "_fill", half_written)
    ran = buildaudit("show", LOG, "-o", tmp_path / "old.json")
    (copy,) = tmp_path.glob("*.before")
    assert (ran.status, str(copy) in ran.err, copy.read_text()) == (2, True, "earlier")


def test_a_kit_that_does_not_fit_leaves_the_earlier_one(tmp_path):
    buildaudit("reproduce", DATA / "lab/without-m4", "--out", tmp_path)
    before = contents(tmp_path)
    done = subprocess.run(
        [*COMMAND, "reproduce", LOG, "--out", tmp_path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "cannot write" in done.stderr, contents(tmp_path)) == (2, True, before)


def test_standard_output_by_name(tmp_path):
    piped = subprocess.check_output([*SHOW, "/dev/stdout"])
    assert json.loads(piped)["name"] == "truth"
    with (tmp_path / "all").open("ab", buffering=0) as file:
        file.write(b"before\n")
        subprocess.run([*SHOW, "/dev/stdout"], stdout=file, check=True)
        file.write(b"after\n")
    assert (tmp_path / "all").read_bytes() == b"before\n" + piped + b"after\n"


def test_a_named_pipe_stays_one(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with subprocess.Popen([*SHOW, tmp_path / "pipe"]):
        assert json.loads((tmp_path / "pipe").read_text())["name"] == "truth"
    assert (tmp_path / "pipe").is_fifo()


@pytest.mark.parametrize("output", ["-", "/dev/stdout", "/dev/full"])
@pytest.mark.parametrize("form", ["text", "json"])
def test_a_full_stream_is_one_message(output, form):
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        done = subprocess.run(
            [*SHOW, output, "--format", form], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert (done.returncode, done.stderr.count("No space left")) == (2, 1), done.stderr
