import gzip
import io
import random
import tarfile
import zipfile

import pytest

from buildaudit.sources import archives, given
from tests.support.sources import SOURCES, TOP, UNPACKS, reading_of, tarball

FILES = {"a.c": "int a;\n", "src/b.py": "import os\n"}


def texts(reading):
    return {
        reading.tree.shown(path): data.decode() for path, data in reading.tree.files.items() if TOP in path
    }


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, text in files.items():
            archive.writestr(f"app-1/{path}", text)
    return packed.getvalue()


@pytest.mark.parametrize(
    "packed", [*(tarball(FILES, mode) for mode in ("", "gz", "xz", "bz2")), zipped(FILES)], ids=len
)
def test_an_archive_is_told_by_its_content_and_nothing_is_written(tmp_path, packed):
    reading, notes = reading_of(tmp_path, {}, {"app-1.tar.gz": packed})
    assert (texts(reading), notes) == (FILES, [])
    assert [path.name for path in tmp_path.iterdir()] == ["app-1.tar.gz"]


def test_no_member_leaves_its_folder(tmp_path):
    reading, _ = reading_of(tmp_path, {"a.c": "", "../../../etc/passwd": "x"})
    assert "/builddir/build/BUILD/etc/passwd" in reading.tree.files


def test_prep_is_followed(tmp_path):
    prep = f"""\
+ tar xf {SOURCES}/more.tar.gz -C src
+ pushd src
+ mv more/c.c d.c
+ popd
+ cp -p {SOURCES}/conftest.py src
+ rm -rf src/b.py
+ tar xf inner.tar.gz
"""
    files = FILES | {"inner.tar.gz": tarball({"e.c": "e"}, top="")}
    more = {"more.tar.gz": tarball({"c.c": "c"}, top="more/"), "conftest.py": "f", "unnamed.tar.gz": "?"}
    reading, notes = reading_of(tmp_path, files, more, prep=prep + "+ rm inner.tar.gz")
    assert (texts(reading), notes) == (
        {"a.c": FILES["a.c"], "src/d.c": "c", "src/conftest.py": "f", "e.c": "e"},
        [],
    )


def test_a_signature_check_and_a_second_round_of_prep_change_nothing(tmp_path):
    unpacks = f"+ gpgverify --data={SOURCES}/app-1.tar.gz\n{UNPACKS}{UNPACKS}"
    assert texts(reading_of(tmp_path, FILES, unpacks=unpacks)[0]) == FILES


@pytest.mark.parametrize(
    ("module", "limit", "value", "words"),
    [
        (archives, "MAX_MEMBERS", 1, "limit of 1 files"),
        (archives, "MAX_UNPACKED_BYTES", 10, "more than the limit of 10 B"),
        (archives, "MAX_FILE_BYTES", 8, "b.py is larger than the limit of 8 B"),
        (archives, "MAX_NESTING", 0, "deeper than the limit of 0"),
        (given, "MAX_PACKED_BYTES", 10, "larger than the limit of 10 B"),
    ],
)
def test_each_limit_is_named_and_clears_nothing(tmp_path, monkeypatch, module, limit, value, words):
    monkeypatch.setattr(module, limit, value)
    reading, (note,) = reading_of(tmp_path, FILES)
    assert words in note.message
    assert reading is None or not reading.is_whole


@pytest.mark.parametrize(
    ("kind", "words"), [(tarfile.REGTYPE, "limit of 2.0 GiB"), (tarfile.XHDTYPE, "too large")]
)
def test_a_header_that_claims_a_huge_size_is_refused_unread(tmp_path, kind, words):
    member = tarfile.TarInfo("app-1/a")
    member.size, member.type = 6 << 30, kind
    _, (note,) = reading_of(tmp_path, {}, {"app-1.tar.gz": gzip.compress(member.tobuf(tarfile.GNU_FORMAT))})
    assert words in note.message


@pytest.mark.parametrize("mode", ["", "gz", "xz"])
def test_a_cut_archive_never_passes_for_a_whole_one(tmp_path, mode):
    seeded = random.Random(mode)
    files = {f"f{number}.c": seeded.randbytes(600).hex() for number in range(8)}
    packed = tarball(files, mode)
    for end in [*range(0, len(packed), 512), *seeded.sample(range(len(packed)), 20)]:
        reading, notes = reading_of(tmp_path, {}, {"app-1.tar.gz": packed[:end]})
        assert texts(reading) == files if reading and reading.is_whole else notes, end
