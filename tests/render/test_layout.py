from random import Random

import pytest
from rich.cells import cell_len

from buildaudit.render.layout import clipped, wrapped


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("", [""]),
        ("one two three", ["one two", "three"]),
        ("a abcdefghijk b", ["a", "abcdefghij", "k b"]),
        ("漢字漢字漢字", ["漢字漢字漢", "字"]),
        ("  a\n\nb\tc", ["  a", "", "b       c"]),
    ],
)
def test_wrapping(text, lines):
    assert wrapped(text, 10) == lines


def test_clipping():
    assert clipped("abcdef\nabcde  \n漢字漢", 5) == ["abcd…", "abcde", "漢字…"]


def test_wrapping_loses_nothing_and_fits():
    random = Random(0)
    for _ in range(300):
        text = "".join(random.choices(["a", "word", " ", "\t", "\n", "漢", "x" * 30], k=20))
        lines = wrapped(text, width := random.randrange(2, 40))
        assert "".join("".join(lines).split()) == "".join(text.split())
        assert max(map(cell_len, lines)) <= width
