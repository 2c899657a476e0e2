"""Markup, formulas and escape codes in a log, through each command to each of its formats."""

import contextlib
import csv
import io
import json
import os
import re
import subprocess
import sys
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from buildaudit.model.evidence import Evidence
from buildaudit.prove.result import Difference, Proof, ProvedRequirement, TrialSummary
from buildaudit.render.formats import render
from buildaudit.render.views.prove import prove_report
from tests.support.cli import buildaudit
from tests.support.logs import LAB

# One word, so that it passes for a name. Reading a log drops some escape codes, and not all.
WORD = "=1+1<blink>[link](//a.invalid)[red]|**strong**@all\x1b]0;t\x07\x1bc\x9b2J\u202e"
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")
EDITS = {
    "baseos": "base<blink>[red]|**strong**",
    "libyaml-devel": "lib<blink>[red]",
    "+ umask 022": f"+ {WORD} -D{WORD}={WORD}\n+ curl https://a.invalid/{WORD}",
    "m4 not found": f"{WORD} not found",
}


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    top = tmp_path_factory.mktemp("builds")
    for name in ("dnf4-rebuild", "without-m4"):
        folder = top / f"{name}{WORD.replace('/', '')}"
        folder.mkdir()
        for file in (LAB / name).iterdir():
            text = file.read_text()
            for old, new in EDITS.items():
                text = text.replace(old, new)
            (folder / file.name).write_text(text)
    good, bad = sorted(top.iterdir())
    return {"show": [bad], "audit": [good], "diff": [good, bad], "survey": [top]}


def tags(page):
    found = set()
    parser = HTMLParser()

    def note(tag, attributes):
        is_own_link = tag == "a" and re.fullmatch(
            r"#[a-z]+-\d+(-evidence)?", dict(attributes).get("href", "")
        )
        found.update(() if is_own_link else [tag])

    parser.handle_starttag = note
    parser.feed(page)
    return found


def assert_inert(output, format_name):
    assert not CONTROL.search(output)
    if format_name == "text":
        assert "[red]" in output
        return
    page = MarkdownIt("gfm-like").render(output) if format_name == "markdown" else output
    assert "&lt;blink&gt;" in page
    assert not tags(page) & {"blink", "a", "img"}
    assert "<strong>strong" not in page


@pytest.mark.parametrize("format_name", ["text", "markdown", "html"])
@pytest.mark.parametrize("command", ["show", "audit", "diff", "survey"])
def test_reports(builds, command, format_name):
    assert_inert(buildaudit(command, *builds[command], "--all", "--format", format_name).out, format_name)


@pytest.mark.parametrize("format_name", ["text", "markdown", "html"])
def test_a_proof(format_name):
    """From the result, since a real one takes minutes of builds."""
    row = ProvedRequirement(
        requirement=WORD,
        line=1,
        result="changes-output",
        reason=WORD,
        evidence=(Evidence(WORD, 1, 0, WORD),),
        differences=(Difference(WORD, WORD, WORD),),
    )
    words = dict.fromkeys(["name", "chroot", "arch", "spec", "patch", "folder"], WORD)
    proof = Proof(**words, requirements=(row,), expected_builds=1, trials=(TrialSummary(WORD, WORD, True),))
    assert_inert(render(prove_report(proof), format_name, everything=True), format_name)


@pytest.mark.parametrize(
    ("command", "format_name"),
    [("show", "json"), ("audit", "json"), ("diff", "json"), ("survey", "json"), ("survey", "jsonl")],
)
def test_json_keeps_the_text(builds, command, format_name):
    output = buildaudit(command, *builds[command], "--format", format_name).out
    document = json.loads(output if format_name == "json" else output.splitlines()[-1])
    assert "<blink>" in str(document)


@pytest.mark.parametrize("format_name", ["text", "json"])
def test_a_real_terminal_gets_no_control_character(builds, format_name):
    screen, line = os.openpty()
    argv = [sys.executable, "-m", "buildaudit", "show", *builds["show"], "--format", format_name]
    with subprocess.Popen(argv, stdout=line, env=os.environ | {"NO_COLOR": "1"}):
        os.close(line)
        shown = b""
        # Linux ends a terminal's output with an error.
        with contextlib.suppress(OSError):
            while piece := os.read(screen, 65536):
                shown += piece
    os.close(screen)
    assert b"<blink>" in shown
    assert not CONTROL.search(shown.decode().replace("\r\n", "\n"))


def test_csv(builds):
    output = buildaudit("survey", *builds["survey"], "--format", "csv").out
    cells = [cell for row in csv.reader(io.StringIO(output)) for cell in row]
    assert any("=1+1" in cell for cell in cells)
    assert not [cell for cell in cells if CONTROL.search(cell) or cell.startswith(("=", "+", "-", "@"))]
