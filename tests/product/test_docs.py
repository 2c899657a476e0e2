"""The manual against the product."""

import re
import shlex

import pytest

from tests.support.cli import ROOT, buildaudit

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), *sorted(ROOT.glob("specs/*/README.md"))]
# Those that need nothing but the project's own files.
TRANSCRIPTS = [
    pytest.param(command, output, id=f"{page.name}: {command}")
    for page in PAGES
    for command, output in re.findall(r"(?m)^\$ buildaudit (.+)\n((?:(?!\$ |```).*\n)+)", page.read_text())
    if re.match(r"(show|audit|why|diff|survey) (specs|tests)/", command) and "--repo" not in command
]


@pytest.mark.parametrize(("command", "output"), TRANSCRIPTS)
def test_the_output_shown_is_real(command, output, monkeypatch):
    monkeypatch.chdir(ROOT)
    printed = buildaudit(*shlex.split(command)).out
    if output.endswith("\n…\n"):
        output = output.removesuffix("…\n")
        printed = printed[: len(output)]
    assert printed == output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.+)", path.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


def test_the_library_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    (example,) = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/json.md").read_text())
    exec(example)
    assert "doxygen" in capsys.readouterr().out
