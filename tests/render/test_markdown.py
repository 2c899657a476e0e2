import re

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from buildaudit.render.formats import render
from buildaudit.render.report import Paragraph, Report, Section, Table

PIECES = [
    *"\\`*_[]()<>|~&#!$-+=.: \n",
    *["```", "<img src=x>", "[a](b)", "@someone", "https://example.org", "1.", "word", "</details>", "&lt;"],
]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).filter(str.strip)
parser = MarkdownIt("gfm-like")


def structure(markdown):
    html = parser.render(markdown).replace("<code>", "").replace("</code>", "")
    return re.findall(r"</?(\w+)", html)


@given(texts)
def test_no_text_changes_the_structure(report_saying, text):
    assert structure(render(report_saying(text), "markdown")) == structure(
        render(report_saying("plain"), "markdown")
    )


@given(texts)
def test_a_paragraph_reads_back_as_it_was(text):
    markdown = render(Report("t", "a", [Section("s", None, [Paragraph(text)])]), "markdown")
    paragraph = [token for token in parser.parse(markdown) if token.type == "inline"][-1]
    assert "".join(child.content for child in paragraph.children) == " ".join(text.split())


def test_mentions_and_references_notify_nobody(report_saying):
    assert "`@group/project` fixes `#12`" in render(report_saying("@group/project fixes #12"), "markdown")


def test_long_tables_are_cut_unless_everything_is_asked_for():
    report = Report("t", "a", [Section("s", None, [Table(["n"], [[n] for n in range(100)])])])
    assert "70 more" in render(report, "markdown")
    assert "| 99 |" in render(report, "markdown", everything=True)
