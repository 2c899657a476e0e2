import bz2
import gzip
import io
import json
import lzma
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from xopen import xopen

from buildaudit.disk import spool
from buildaudit.errors import BuildauditError
from buildaudit.inputs import files
from buildaudit.inputs.load import load_source
from buildaudit.model.record import to_json
from buildaudit.model.settings import Settings
from tests.support.cli import buildaudit
from tests.support.logs import CONSOLE, LAB, codes, nevras

DATA = Path(__file__).parents[1] / "data"
LOG = CONSOLE.read_bytes()


def zstd(data):
    packed = io.BytesIO()
    with xopen(packed, "wb", format="zst", threads=0) as stream:
        stream.write(data)
    return packed.getvalue()


COMPRESSORS = [gzip.compress, lzma.compress, bz2.compress, zstd]


def load(path, **settings):
    return load_source(str(path), Settings(**settings))


def saved(folder, data, name=CONSOLE.name):
    (folder / name).write_bytes(data)
    return folder / name


@pytest.fixture
def results(tmp_path):
    return Path(shutil.copytree(LAB / "dnf4-rebuild", tmp_path / "results"))


@pytest.mark.parametrize("compress", [*COMPRESSORS, bytes])
def test_content_decides_and_not_the_suffix(tmp_path, compress):
    assert nevras(load(saved(tmp_path, compress(LOG), "a.log.gz")).build) == nevras(load(CONSOLE).build)


@pytest.mark.parametrize("compress", [gzip.compress, bytes])
def test_standard_input(compress):
    command = [sys.executable, "-m", "buildaudit", "show", "-", "--format", "json"]
    shown = json.loads(subprocess.run(command, input=compress(LOG), capture_output=True, check=True).stdout)
    assert (shown["outcome"], len(shown["packages"])) == ("success", 21)


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_a_truncated_archive(tmp_path, compress):
    with pytest.raises(BuildauditError, match="is a truncated archive"):
        load(saved(tmp_path, compress(LOG)[:-40]))


@pytest.mark.parametrize("compress", [gzip.compress, bytes])
def test_the_limit_on_size(tmp_path, monkeypatch, compress):
    path = saved(tmp_path, compress(LOG))
    monkeypatch.setattr(spool, "HELD_BYTES", 1000)
    assert files.read_file(path)[:] == LOG
    monkeypatch.setattr(files, "MAX_BYTES", len(LOG) - 1)
    with pytest.raises(BuildauditError, match="larger than the limit"):
        load(path)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (bytes(range(256)) * 9, "is a binary file"),
        (LOG.decode().encode("utf-16"), "is UTF-16 text"),
        (b"<!DOCTYPE html><title>Not Found</title>", "is a web page"),
        (b"Building for target arm\nRequires: love\nStart: run\nComplete!\n", "is not an RPM build log"),
        (b"\x1f\x8b" + bytes(range(99)), "is a damaged archive"),
        (b'{"schema": 1, "findings": []}', "no snapshot of a build"),
        (b'{"schema": 2, "outcome": "success"}', "Upgrade buildaudit"),
        (b'{"schema": 1, "outcome": "fine", "phases": []}', "not a valid snapshot"),
        (b'{"schema": 1, "outcome": "succ', "not a valid snapshot"),
        (b'{"version": "2.0.0", "buildroot": {"rpms": []}}', "only 1.x is known"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_cause(tmp_path, data, cause):
    ran = buildaudit("show", saved(tmp_path, data))
    assert (ran.status, ran.out) == (2, "")
    assert cause in ran.err


def test_paths_without_a_build(tmp_path):
    with pytest.raises(BuildauditError, match="does not exist"):
        load(tmp_path / "missing.log")
    with pytest.raises(BuildauditError, match="holds no build log") as refusal:
        load(LAB)
    assert "dnf4-aarch64" in refusal.value.hint
    saved(tmp_path, LOG, "one.log"), saved(tmp_path, LOG, "two.log")
    with pytest.raises(BuildauditError, match="logs of different builds"):
        load(tmp_path)


def test_a_result_folder_gives_its_own_files_and_not_those_of_earlier_builds(results):
    for name in ("truth-1.0-1.lab1", "truth-0.9-1.lab1"):
        saved(results, b"", f"{name}.x86_64.rpm"), saved(results, b"", f"{name}.src.rpm")
    saved(results, b"Name: other\n", "other.spec")
    source = load(results)
    assert (source.build.spec.name, source.srpm.name) == ("truth.spec", "truth-1.0-1.lab1.src.rpm")
    assert [path.name for path in source.rpms] == ["truth-1.0-1.lab1.x86_64.rpm"]


def test_an_unreadable_srpm_does_not_hide_the_logs(results):
    (results / "truth.spec").unlink()
    saved(results, b"half a download", "truth-1.0-1.lab1.src.rpm")
    build = load(results).build
    assert (build.outcome, codes(build)) == ("success", ["spec-unread"])


def test_a_list_with_packages_of_format_6_lacks_only_their_sizes(tmp_path):
    lines = b"a-1-1.noarch 1798350855 (none) installed\nb-1-1.noarch 1798350855 5 installed\n"
    build = load(saved(tmp_path, lines, "installed_pkgs.log")).build
    assert [(each.name, each.installed_size) for each in build.packages] == [("a", None), ("b", 5)]


def test_lists_of_a_buildroot_alone():
    lock = load(DATA / "truth" / "buildroot_lock.json").build
    listed = load(LAB / "dnf4-rebuild" / "installed_pkgs.log").build
    assert nevras(lock) == nevras(listed) == nevras(load(CONSOLE).build)
    assert (lock.outcome, lock.packages_complete) == ("incomplete", True)
    assert lock.packages[0].url.endswith("/bash-5.2.15-1.lab1.x86_64.rpm")


def test_a_spec_alone():
    source = load(DATA / "truth" / "truth.spec", chroot="fedora-43-s390x")
    assert (source.has_log, source.build.spec.name, source.build.arch) == (False, "truth.spec", "s390x")


def test_the_user_overrides_the_log(tmp_path):
    path = saved(tmp_path, LOG.replace(b" --rebuild ", b" --with docs --with tests --rebuild ", 1))
    task = load(path, without_options=("docs",), macros={"dist": ".x"}).build.task
    assert (task.with_options, task.without_options, task.macros) == (("tests",), ("docs",), {"dist": ".x"})


@pytest.mark.parametrize(
    "save", [bytes, gzip.compress, lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")]
)
def test_a_snapshot_is_the_build(tmp_path, save):
    build = load(LAB / "without-m4").build
    assert load(saved(tmp_path, save(to_json(build)), "snapshot")).build == build


def test_a_snapshot_of_schema_1_opens():
    build = load(DATA / "formats" / "snapshot-1.json").build
    assert (build.name, build.outcome, build.failure.phase, len(build.packages)) == (
        "truth",
        "failure",
        "%build",
        20,
    )
    assert "BuildRequires" in build.spec.text


@pytest.mark.parametrize("form", ["{}.log.txt", "a-1-{}.log", "{}.txt", "{}_log"])
def test_a_folder_whose_logs_have_other_names(tmp_path, form):
    for name in ("root", "build", "state"):
        shutil.copy(LAB / "without-m4" / f"{name}.log", tmp_path / form.format(name))
    (tmp_path / "README.txt").write_text("The logs of a failed build.")
    build = load(tmp_path).build
    assert (build.failure.kind, len(build.packages)) == ("configure", 20)


def test_a_list_that_mock_failed_to_write_is_named_as_such(tmp_path):
    path = saved(tmp_path, b'error: incorrect format: unknown tag: "pkgid"\n' * 3, "installed_pkgs.log")
    with pytest.raises(BuildauditError, match="could not list the packages"):
        load_source(str(path))
