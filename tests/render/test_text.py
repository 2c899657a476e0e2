import pytest

from buildaudit.errors import BuildauditError
from buildaudit.render.formats import render
from buildaudit.render.report import Paragraph, Report, Section, Table

LONG_NAME = "golang-github-" + "very-" * 20 + "long-devel"
REPORT = Report(
    "title",
    "answer",
    [
        Section("short", "Short", [Table(["name", "n"], [[LONG_NAME, 1234], ["second", 2]], limit=1)]),
        Section("long", "Long", [Paragraph("the detail")], detail=True),
        Section("empty", "Empty", [Table(["name"], [])]),
    ],
)


def test_the_short_form_fits_80_columns_and_says_what_it_left_out():
    text = render(REPORT, "text")
    assert max(map(len, text.splitlines())) <= 80
    assert "1,234" in text
    assert "1 more (--section short)" in text
    assert "--section long" in text
    assert "the detail" not in text
    assert "Empty" not in text


def test_a_section_in_a_pipe_keeps_rows_whole_for_grep():
    text = render(REPORT, "text", sections=["short"])
    assert f"{LONG_NAME}  1,234" in text
    assert "second" in text
    assert "Long" not in text


def test_an_unknown_section_is_refused_with_the_known_ones():
    with pytest.raises(BuildauditError, match="no section 'lng'") as refusal:
        render(REPORT, "text", sections=["lng"])
    assert refusal.value.hint == "It has: short, long"


def test_markup_and_escape_codes_stay_text(report_saying):
    text = render(report_saying("[red]x[/] :smile:\x1b]0;t\x07\x9b\u202e"), "text", everything=True)
    assert "[red]x[/] :smile:\\x1b]0;t\\x07\\x9b\\u202e" in text
    assert not set(text) & set("\x1b\x07\x9b\u202e")


def test_colour_is_for_terminals_that_want_it(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[" in render(REPORT, "text", on_terminal=True)
    assert "\x1b[" not in render(REPORT, "text")
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b[" not in render(REPORT, "text", on_terminal=True)


def test_a_column_with_nothing_in_it_is_left_out():
    table = Table(["name", "unknown", "count"], [["a", None, 0]])
    assert render(Report("t", "a", [Section("s", None, [table])]), "text").split()[2:] == [
        "name",
        "count",
        "a",
        "0",
    ]


def test_a_narrow_terminal_wraps_sentences_before_it_breaks_names(monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    table = Table(["name", "why"], [["perl-ExtUtils-MakeMaker-devel", "nothing in the output shows a use"]])
    text = render(Report("t", "a", [Section("s", None, [table])]), "text", everything=True, on_terminal=True)
    assert "perl-ExtUtils-MakeMaker-devel" in text
