import pytest

from buildaudit.model.evidence import Evidence
from buildaudit.render import report as r


@pytest.fixture(scope="session")
def report_saying():
    """Makes a report with the given text in every place that can hold text."""

    def make(text):
        blocks = [
            r.Paragraph(text),
            r.Facts([(text, text)]),
            r.Items([r.Item(text, text)]),
            r.Table([text, "n"], [[text, 1]]),
            r.Excerpt(Evidence(text, 1, 0, text, (text,), (text,)), text),
            r.Code(text),
            r.Treemap(text, [r.Tile(text, 1, group=text)], {"good": text}),
            r.Timeline([r.Bar(text, 0, 0, 1)]),
        ]
        return r.Report(text, text, [r.Section("a", text, blocks), r.Section("b", text, blocks, detail=True)])

    return make
