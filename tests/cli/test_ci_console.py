"""Nothing that a stranger wrote is a command to a CI system, wherever it is printed."""

import html
import json
import re
import subprocess
import sys

import pytest

from buildaudit.cli.console import disarmed, may_hold_a_command
from tests.support.cli import ROOT, buildaudit
from tests.support.specs import spec_text

WORKFLOW = ROOT / "tests/data/bad/workflow.log"
COMMANDS = [
    "::error title=forged::text",
    "\t\xa0\u3000::stop-commands::x",
    "see ##[error]text",
    "see ##vso[task.complete result=Failed]",
    "see ##teamcity[buildProblem description='x']",
    "see section_start:1:name",
]


def obeyed(output):
    signs = ("##[", "##vso[", "##teamcity[", "section_start:1")
    lines = re.split("[\r\n]", output)
    return [line for line in lines if line.lstrip().startswith("::") or any(sign in line for sign in signs)]


@pytest.fixture
def log(tmp_path):
    folder = tmp_path / "##[error]\n::error::name"
    folder.mkdir()
    text = WORKFLOW.read_text().replace("::error title=forged::text of a stranger", "\n".join(COMMANDS[:2]))
    (folder / "build.log").write_text(text.replace("No such file or directory", " ".join(COMMANDS), 1))
    return folder / "build.log"


def test_the_line_is_still_shown():
    assert "  \\::error title=forged::text of a stranger\n" in buildaudit("show", WORKFLOW).out


@pytest.mark.parametrize("format_name", ["text", "markdown", "html", "json"])
@pytest.mark.parametrize("command", ["show", "audit", "diff"])
def test_reports(log, command, format_name):
    ran = buildaudit(command, *[WORKFLOW] * (command == "diff"), log, "--all", "--format", format_name)
    assert (ran.status, obeyed(ran.out + ran.err)) == (0, [])


@pytest.mark.parametrize("format_name", ["text", "csv", "jsonl"])
def test_a_survey(log, format_name):
    ran = buildaudit("survey", log.parent.parent, "-j", "1", "--all", "--format", format_name)
    assert "forged" in ran.out
    assert obeyed(ran.out + ran.err) == []


def test_a_line_that_wrapping_begins(tmp_path):
    text = WORKFLOW.read_text().replace("No such file or directory", "No such file " + "::error::x " * 20)
    (tmp_path / "build.log").write_text(text)
    shown = buildaudit("show", tmp_path / "build.log").out
    assert "\\::error::x" in shown
    assert obeyed(shown) == []


@pytest.mark.parametrize("words", [["show", "{}"], ["show", "a", "{}"], ["show", "a", "--attempt", "{}"]])
def test_messages(words):
    ran = buildaudit(*(word.format("\n".join(["no", *COMMANDS])) for word in words))
    assert "forged" in ran.err
    assert obeyed(ran.err) == []


def test_a_crash():
    program = "import buildaudit.api as a; a.show = lambda *_: {}['##[error]x']; import buildaudit.__main__"
    ran = subprocess.run([sys.executable, "-c", program, "show", "x"], capture_output=True, text=True)
    assert "KeyError" in ran.stderr
    assert (ran.returncode, obeyed(ran.stderr)) == (1, [])


@pytest.mark.parametrize("text", [*COMMANDS, "\\##[a", "###[[", "a\u2028::b", "a\r::b::"])
def test_json_and_html_keep_their_values(text):
    plain = json.dumps(text, ensure_ascii=False)
    document = disarmed(plain, "json")
    assert document == plain or may_hold_a_command(plain.encode(), "json")
    page = disarmed(html.escape(text), "html")
    assert (json.loads(document), html.unescape(page)) == (text, text)
    assert obeyed(f"{document}\n{page}") == []


def test_other_text_is_left_alone():
    text = "std::vector<a::b> x##y[0]\n## Title [1]\n: :\nsection_start: x"
    assert disarmed(text) == text


def test_our_annotations_stay_commands(tmp_path):
    (tmp_path / "a.spec").write_text(spec_text("BuildRequires: a%(echo '##vso[task.complete]')"))
    lines = buildaudit("audit", tmp_path / "a.spec", "--format", "github").out.splitlines()
    assert all(re.match("::(?:notice|warning|error) ", line) for line in lines)
    assert any("##vso\\[task" in line for line in lines)


def test_a_spec_keeps_its_bytes_or_is_not_printed(tmp_path):
    (tmp_path / "a.spec").write_text(spec_text("") + "::error::x\n")
    argv = [sys.executable, "-m", "buildaudit", "instrument", tmp_path / "a.spec"]
    piped = subprocess.run(argv, capture_output=True, text=True)
    assert (piped.returncode, piped.stdout) == (2, "")
    assert "line 9 of the spec" in piped.stderr
    with (tmp_path / "b.spec").open("w") as file:
        subprocess.run(argv, stdout=file, check=True)
    assert "\n::error::x\n" in (tmp_path / "b.spec").read_text()
