"""Finding, checking and caching metadata, against real repos on loopback."""

import gzip
import hashlib
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from xopen import xopen

from buildaudit.model.build import Build
from buildaudit.model.package import Nevra
from buildaudit.model.task import Repo
from buildaudit.repo import store
from buildaudit.repo.catalog import open_catalog
from tests.support.models import package
from tests.support.rpms import Rpm, make_repo
from tests.support.server import Response, serve, serve_folder

TOOL = Nevra("tool", 0, "1.9", "1", "noarch")
OPEN_IN_ANOTHER_PROCESS = """
import sys
from buildaudit.model.build import Build
from buildaudit.model.task import Repo
from buildaudit.repo.catalog import open_catalog
sys.exit(open_catalog(Build(), [Repo("os", sys.argv[1])]).failed or None)
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    rpms = [Rpm("tool", "1.9"), Rpm("tool", "1.10"), Rpm("tool", "0.5", epoch=1)]
    return make_repo(tmp_path_factory.mktemp("repo"), rpms)


@pytest.fixture
def repo(original, tmp_path):
    return Path(shutil.copytree(original, tmp_path / "www/repo"))


def catalog_of(baseurl=None, **address):
    return open_catalog(Build(arch="x86_64"), [Repo("os", baseurl, **address)])


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def replace_primary(repo, change=lambda xml: xml, suffix=".gz", href=None):
    """Packs the list of packages anew, and gives repomd.xml its name and checksum."""
    (old,) = repo.glob("repodata/*primary.xml.*")
    new = repo / f"repodata/packages.xml{suffix}"
    with xopen(old, "rb", threads=0) as packed, xopen(new, "wb", threads=0) as file:
        file.write(change(packed.read()))
    repomd = repo / "repodata/repomd.xml"
    text = repomd.read_text().replace(f"repodata/{old.name}", href or f"repodata/{new.name}")
    repomd.write_text(text.replace(sha256(old), sha256(new)))
    return new


def metalink(digest, *urls):
    mirrors = "".join(f'<url preference="{rank}">{url}/repodata/repomd.xml</url>' for url, rank in urls)
    return f"""<?xml version="1.0"?><metalink xmlns="http://www.metalinker.org/"><files><file>
        <verification><hash type="sha256">{digest}</hash></verification>
        <resources>{mirrors}</resources></file></files></metalink>"""


def test_a_package_is_found_with_its_address_and_checksum(repo):
    with serve_folder(repo) as url:
        catalog = catalog_of(url)
    listing = catalog.find(TOOL)
    file = repo / "tool-1.9-1.noarch.rpm"
    assert (listing.urls, listing.checksum) == ((f"{url}/{file.name}",), f"sha256:{sha256(file)}")
    assert listing.package.download_size == file.stat().st_size
    assert [each.package.evr for each in catalog.versions(TOOL)] == ["1.9-1", "1.10-1", "1:0.5-1"]
    assert catalog.find(Nevra("tool", None, "0.5", "1", None)).package.epoch == 1
    assert catalog.find(Nevra("tool", 0, "0.5", "1", "noarch")) is None
    assert catalog.nearest(package("tool-1.9-2")).package.evr == "1.10-1"
    assert catalog.nearest(package("tool-2:1-1")).package.evr == "1:0.5-1"


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".xz", ".zst"])
def test_every_usual_compression(repo, suffix):
    replace_primary(repo, suffix=suffix)
    assert catalog_of(repo.as_uri()).find(TOOL)


def test_a_metalink_passes_over_mirrors_that_are_gone_or_behind(repo):
    behind = Path(shutil.copytree(repo, repo.with_name("behind")))
    replace_primary(behind)
    with serve_folder(repo.parent) as url:
        mirrors = [(f"{url}/repo", 50), (f"{url}/behind", 90), (f"{url}/gone", 99), (repo.as_uri(), 100)]
        (repo.parent / "metalink").write_text(metalink(sha256(repo / "repodata/repomd.xml"), *mirrors))
        urls = catalog_of(metalink=f"{url}/metalink").find(TOOL).urls
        assert [each.split("/")[3] for each in urls] == ["repo", "gone", "behind"]
        (repo.parent / "metalink").write_text(metalink("0" * 64, mirrors[0]))
        assert "checksum that the metalink gives" in catalog_of(metalink=f"{url}/metalink").failed["os"]


def test_a_mirror_list_has_variables_and_comments_and_no_local_mirrors(repo):
    repo = repo.rename(repo.with_name("x86_64"))
    with serve_folder(repo.parent) as url:
        (repo.parent / "list").write_text(f"# near you\r\n{repo.as_uri()}\r\n{url}/$basearch/\r\n")
        assert catalog_of(mirrorlist=f"{url}/list").find(TOOL).urls == (f"{url}/x86_64/{TOOL.nvra}.rpm",)
        (repo.parent / "list").write_text(repo.as_uri())
        assert "names no http or https mirror" in catalog_of(mirrorlist=f"{url}/list").failed["os"]


def test_a_server_cannot_point_at_local_metadata(repo):
    replace_primary(repo, href=(repo / "repodata/packages.xml.gz").as_uri())
    with serve_folder(repo) as url:
        assert "no http or https address" in catalog_of(url).failed["os"]


def test_a_server_cannot_point_at_local_packages(repo):
    base = f'<location xml:base="{repo.as_uri()}"'.encode()
    replace_primary(repo, lambda xml: xml.replace(b"<location", base))
    with serve_folder(repo) as url:
        assert catalog_of(url).find(TOOL).urls == ()
    assert catalog_of(repo.as_uri()).find(TOOL).urls == (f"{repo.as_uri()}/{TOOL.nvra}.rpm",)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda repo: replace_primary(repo).write_bytes(b"other"), "has sha256"),
        (lambda repo: replace_primary(repo, lambda xml: xml[:-200]), "its metadata is damaged"),
        (lambda repo: replace_primary(repo, lambda xml: gzip.compress(xml)[:-99], ""), "cannot be unpacked"),
        (lambda repo: (repo / "repodata/repomd.xml").write_text("<html><p>Sign in</html>"), "not valid XML"),
        (lambda repo: (repo / "repodata/repomd.xml").write_text("<repomd/>"), "lists no packages"),
        (lambda repo: shutil.rmtree(repo / "repodata"), "there is no file"),
    ],
)
def test_a_broken_repo_is_said_and_adds_nothing(repo, damage, cause):
    damage(repo)
    catalog = catalog_of(repo.as_uri())
    assert cause in catalog.failed["os"]
    assert [note.code for note in catalog.notes] == ["repo-failed"]
    assert catalog.versions(TOOL) == []


def test_metadata_that_unpacks_past_the_limit_is_refused(repo, monkeypatch):
    monkeypatch.setattr(store, "LARGEST_UNPACKED", 100)
    assert "unpacks to more than 100 B" in catalog_of(repo.as_uri()).failed["os"]


def cached(pattern):
    return list(Path(os.environ["XDG_CACHE_HOME"]).glob(f"buildaudit/repos/*/{pattern}"))


def test_the_cache_is_used_renewed_and_mended(repo):
    seen = []
    with serve_folder(repo, seen) as url:
        catalog_of(url)
        seen.clear()
        assert catalog_of(url).find(TOOL)
        assert [request.path for request in seen] == ["/repodata/repomd.xml"]
        make_repo(repo, [Rpm("tool", "3")])
        assert len(catalog_of(url).versions(TOOL)) == 4
        (kept,) = cached("primary-*")
        kept.write_bytes(kept.read_bytes()[:100])
        assert len(catalog_of(url).versions(TOOL)) == 4
    away = catalog_of(url)
    assert away.find(TOOL)
    assert [note.code for note in away.notes] == ["repo-stale"]


def test_a_killed_download_leaves_nothing_in_the_way(repo):
    asked, killed = threading.Event(), threading.Event()

    def answer(request):
        if "primary" in request.path and not killed.is_set():
            asked.set()
            killed.wait(60)
        return Response((repo / request.path.lstrip("/")).read_bytes())

    with (
        serve(answer) as url,
        subprocess.Popen([sys.executable, "-c", OPEN_IN_ANOTHER_PROCESS, url]) as child,
    ):
        assert asked.wait(60)
        child.kill()
        child.wait()
        killed.set()
        assert cached(".buildaudit-scratch-*")
        assert catalog_of(url).find(TOOL)
    assert not cached(".buildaudit-scratch-*")


def test_two_processes_download_once(repo):
    seen, both_here = [], threading.Barrier(2)

    def answer(request):
        if request.path.endswith("repomd.xml"):
            both_here.wait(60)
        return Response((repo / request.path.lstrip("/")).read_bytes())

    with serve(answer, seen) as url:
        children = [subprocess.Popen([sys.executable, "-c", OPEN_IN_ANOTHER_PROCESS, url]) for _ in range(2)]
        assert [child.wait() for child in children] == [0, 0]
    assert sum("primary" in request.path for request in seen) == 1
