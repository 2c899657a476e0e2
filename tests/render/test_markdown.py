import re

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from buildaudit.render.formats import render
from buildaudit.render.report import Code, Paragraph, Report, Section, Table

PIECES = [
    *"\\`*_[]()<>|~&#!$-+=.: \n",
    *["```", "<img src=x>", "[a](b)", "@someone", "https://example.org", "1.", "word", "</details>", "&lt;"],
    " `<b> @a|`",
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
    read = "".join(child.content for child in paragraph.children)
    assert read.replace("`", "") == " ".join(text.split()).replace("`", "")


def test_mentions_and_references_notify_nobody(report_saying):
    assert "`@group/project` fixes `#12`" in render(report_saying("@group/project fixes #12"), "markdown")


def test_long_tables_are_cut_unless_everything_is_asked_for():
    report = Report("t", "a", [Section("s", None, [Table(["n"], [[n] for n in range(100)])])])
    assert "70 more" in render(report, "markdown")
    assert "| 99 |" in render(report, "markdown", everything=True)


def test_a_quoted_command_is_code_and_other_backticks_stay():
    def paragraph(text):
        return parser.render(render(Report("t", "a", [Section("s", None, [Paragraph(text)])]), "markdown"))

    assert "Run <code>git clone *</code>." in paragraph("Run `git clone *`.")
    assert "to `a' and `b' in x=`pwd`" in paragraph("to `a' and `b' in x=`pwd`")


def test_a_page_fits_a_comment_and_code_is_cut_only_for_that():
    def page(lines):
        return render(Report("t", "a", [Section("s", None, [Code("+ make\n" * lines)])]), "markdown")

    assert page(100).count("+ make") == 100
    assert len(page(20_000)) < 65_535
    assert "more, which `--all` shows" in page(20_000)
