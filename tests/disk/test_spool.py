"""What went to a temporary file reads as the same bytes do in memory."""

import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from buildaudit.disk.spool import Mapped, Spool, matches_in
from buildaudit.errors import BuildauditError
from tests.support.mangling import in_pieces

texts = st.lists(st.sampled_from([b"a", b"ab", b" ", b"\n", b"b" * 1500]), min_size=1, max_size=20).map(
    b"".join
)


def spooled(data):
    spool = Spool(share=0)
    spool.write(data)
    return spool.finish()


@given(texts, st.integers(1, 700), st.integers(0, 9000), st.integers(0, 9000))
def test_it_reads_as_bytes_do(data, piece, start, end):
    with in_pieces(piece):
        mapped = spooled(data)
        assert isinstance(mapped, Mapped)
        assert mapped[start:end] == data[start:end]
        assert mapped.count(b"\n", start, end) == data.count(b"\n", start, end)
        for literal in (b"a", b"ab ", b"bba"):
            assert mapped.find(literal, start, end) == data.find(literal, start, end)
            assert mapped.rfind(literal, start, end) == data.rfind(literal, start, end)
        for source in (rb"\S+", rb"(?<!\S)a(?!\S)", rb"b{3}\Z", rb"ab*"):
            for last in (end, sys.maxsize):
                ours, theirs = (matches_in(each, re.compile(source), start, last) for each in (mapped, data))
                assert [found.span() for found in ours] == [found.span() for found in theirs]


def test_a_full_disk_is_named(monkeypatch):
    monkeypatch.setattr("tempfile.TemporaryFile", lambda dir: open("/dev/full", "wb"))  # noqa: PTH123, SIM115
    with pytest.raises(BuildauditError, match="No space left") as refusal:
        spooled(b"text")
    assert "TMPDIR" in refusal.value.hint
