import io
import json
import shutil
import tarfile

import pytest

from buildaudit import http
from buildaudit.inputs.load import load_source
from buildaudit.inputs.local import ORIGIN
from tests.support.cli import ROOT, buildaudit
from tests.support.copr import BAD, CHROOT, GOOD, LAB, Chroot
from tests.support.folders import contents
from tests.support.server import serve_folder
from tests.support.services import note_codes, refusal, show, truth_srpm

SRPM = "truth-1.0-1.src.rpm"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "deep" / "out"


def fetch(reference, out, *options):
    ran = buildaudit("fetch", reference, "--out", out, "--format", "json", *options)
    assert ran.status == 0, ran.err
    return ran.json


def test_a_copr_build_outlives_its_service(copr, out):
    copr.add(42).chroots[CHROOT].files |= {SRPM: truth_srpm(), "truth-1.0-1.x86_64.rpm": b"binary"}
    online = show("copr:42")
    saved = fetch("copr:42", out)
    assert {file["name"]: file["size"] for file in saved["files"]} == {
        name: len(data) for name, data in contents(out).items()
    }
    assert "truth-1.0-1.x86_64.rpm" not in contents(out)
    shutil.rmtree(http.cache_folder())
    copr.seen.clear()
    assert show(out) == online
    source = load_source(str(out))
    assert (source.srpm, source.settings.online, copr.seen) == (out / SRPM, False, [])


@pytest.mark.usefixtures("bindings")
def test_a_koji_build_keeps_its_spec_and_the_hubs_record(koji, out):
    koji.add(100, {"x86_64": GOOD}, scratch=True, srpm=truth_srpm())
    koji.files = {path: data for path, data in koji.files.items() if not path.endswith(".log")}
    assert note_codes(fetch("koji:100", out)) == ["logs-gone"]
    koji.seen.clear()
    build = show(out)
    assert (build["spec"]["name"], len(build["packages"]), koji.seen) == ("truth.spec", 21, [])


def test_a_plain_log_is_saved_without_its_password(out):
    with serve_folder(LAB / BAD) as url:
        fetch(url.replace("://", "://me:secret@") + "/mock_output.log?raw", out)
    assert show(out)["outcome"] == "failure"
    assert "secret" not in (out / ORIGIN).read_text()


def test_it_says_what_it_could_not_save(copr, out):
    copr.add(42)
    assert note_codes(fetch("copr:42", out, "--rpms")) == ["no-srpm", "no-rpms"]
    assert note_codes(fetch("copr:42", out, "--no-srpm")) == []
    assert "Saved 6 files" in buildaudit("fetch", "copr:42", "--out", out).out


def test_nothing_of_the_users_is_replaced_unasked(copr, out):
    copr.add(42)
    fetch("copr:42", out)
    (out / "truth.spec").write_text("my edits")
    before = contents(out)
    assert "would replace truth.spec" in refusal("fetch", "copr:42", "--out", out)
    assert contents(out) == before
    fetch("copr:42", out, "--force")
    assert "BuildRequires" in (out / "truth.spec").read_text()


def test_it_does_not_mix_with_other_files(copr, out):
    copr.add(42)
    out.mkdir(parents=True)
    (out / "root.log").write_text("another build")
    assert "would mix" in refusal("fetch", "copr:42", "--out", out)
    assert "is not a folder" in refusal("fetch", "copr:42", "--out", out / "root.log")
    (out / "truth.spec").mkdir()
    assert "is a folder" in refusal("fetch", "copr:42", "--out", out, "--force")
    assert sorted(path.name for path in out.iterdir()) == ["root.log", "truth.spec"]


def test_a_failed_fetch_creates_nothing(copr, out):
    assert "does not exist" in refusal("fetch", "copr:42", "--out", out)
    assert "is not remote" in refusal("fetch", LAB / GOOD, "--out", out)
    assert not out.parent.exists()


def test_fetching_again_replaces_the_log_of_a_build_that_was_running(copr, out):
    job = copr.add(42)
    job.chroots[CHROOT] = Chroot("running", {"builder-live.log": copr.live_log(job, CHROOT, GOOD)[:4000]})
    assert "running" in note_codes(fetch("copr:42", out))
    (out / "notes.txt").write_text("mine")
    copr.add(42)
    fetch("copr:42", out, "--force")
    assert ("builder-live.log" in contents(out), contents(out)["notes.txt"]) == (False, b"mine")
    assert show(out)["outcome"] == "success"


def test_nothing_is_written_outside_the_folder(copr, out, tmp_path):
    outside = tmp_path / "outside"
    outside.write_text("untouched")
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        link = tarfile.TarInfo("configs/child.cfg")
        link.type, link.linkname = tarfile.SYMTYPE, str(outside)
        tar.addfile(link)
    job = copr.add(42)
    job.chroots[CHROOT].files |= {"configs.tar.gz": archive.getvalue(), "../../a.spec": b"x", "-a.spec": b"x"}
    job.chroots[CHROOT].built = [
        {"name": "../../a", "epoch": 0, "version": "1", "release": "1", "arch": "src"}
    ]
    out.mkdir(parents=True)
    (out / "truth.spec").symlink_to(outside)
    copr.gzip_header_on = (".gz",)
    fetch("copr:42", out, "--force", "--rpms")
    assert contents(out)["configs.tar.gz"] == archive.getvalue()
    assert not any(path.is_symlink() or path.is_dir() or "a.s" in path.name for path in out.iterdir())
    assert sorted(path.name for path in tmp_path.rglob("*") if out not in path.parents) == [
        "deep",
        "out",
        "outside",
    ]
    assert outside.read_text() == "untouched"


@pytest.fixture
def frozen(tmp_path):
    folder = shutil.copytree(LAB / BAD, tmp_path / "fetched")
    shutil.copy(ROOT / "tests/data/formats/origin-1.json", folder / ORIGIN)
    return folder


def test_the_first_format_still_opens(frozen):
    build = show(frozen)
    assert (build["service"], build["task"]["build_id"], build["outcome"]) == ("koji", "102", "failure")
    text = (frozen / ORIGIN).read_text()
    (frozen / ORIGIN).write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert show(frozen) == build


def change_origin(folder, change):
    (folder / ORIGIN).write_text(json.dumps(json.loads((folder / ORIGIN).read_text()) | change))


def test_a_newer_record_is_refused(frozen):
    change_origin(frozen, {"format": 2, "files": 7})
    assert "has format 2" in refusal("show", frozen)


@pytest.mark.parametrize(
    "change",
    [
        {"only_file": "../../secret"},
        {"files": [{"name": "a.src.rpm", "role": "srpm", "urls": ["file:///etc/hostname"]}]},
    ],
)
def test_nothing_is_taken_from_a_tampered_record(frozen, change):
    change_origin(frozen, change)
    build = show(frozen)
    assert f"{ORIGIN} is damaged" in build["notes"].pop(0)["message"]
    assert build == show(LAB / BAD)


def test_what_an_earlier_fetch_left_may_have_been_edited_and_stays(copr, out):
    copr.add(41, package="other")
    copr.add(42)
    fetch("copr:41", out)
    (out / "other.spec").write_text("my edits")
    assert "set-aside" in note_codes(fetch("copr:42", out, "--force"))
    assert (contents(out)["other.spec.~1~"], show(out)["spec"]["name"]) == (b"my edits", "truth.spec")
