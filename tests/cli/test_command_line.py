import lzma
import os
import random
import re
import shlex
import subprocess
import sys

import pytest

from buildaudit import __version__
from buildaudit.cli.main import COMMANDS, make_parser
from tests.support.cli import ROOT, buildaudit

EXAMPLE = ROOT / "specs" / "tvm019"
PROGRAM = [sys.executable, "-m", "buildaudit"]


def assert_refused(ran):
    assert (ran.status, ran.out) == (2, "")
    assert re.fullmatch(r"buildaudit: .+\n(  hint: .+\n)?", ran.err)


@pytest.mark.parametrize("command", ["show", "audit"])
def test_the_default_output_is_about_one_screen(command):
    lines = buildaudit(command, EXAMPLE).out.splitlines()
    assert 5 < len(lines) <= 38
    assert max(map(len, lines)) <= 80


@pytest.mark.parametrize("content", [None, b"", random.Random(1).randbytes(5000), b"Dear diary,\n"])
@pytest.mark.parametrize("command", ["show", "audit", "diff", "reproduce"])
def test_what_is_no_build_gets_one_message(command, content, tmp_path):
    path = tmp_path / "input.log"
    if content is not None:
        path.write_bytes(content)
    more = {"diff": [EXAMPLE], "reproduce": ["--out", tmp_path / "kit"]}.get(command, [])
    assert_refused(buildaudit(command, path, *more))
    assert not (tmp_path / "kit").exists()


def test_other_programs_logs_are_refused(shared, tmp_path):
    packed = sorted((shared / "not-build-logs").iterdir())
    assert packed
    for path in packed:
        (tmp_path / path.stem).write_bytes(lzma.decompress(path.read_bytes()))
        assert_refused(buildaudit("show", path))
        assert_refused(buildaudit("audit", tmp_path / path.stem))


def test_an_output_that_cannot_be_written_is_named(tmp_path):
    ran = buildaudit("show", EXAMPLE, "-o", tmp_path / "absent" / "out.txt")
    assert_refused(ran)
    assert "out.txt" in ran.err


def test_the_output_never_replaces_an_input(tmp_path):
    log = tmp_path / "build.log"
    log.write_bytes(text := (EXAMPLE / "builder-live.log").read_bytes())
    assert_refused(buildaudit("show", log, "-o", log))
    assert log.read_bytes() == text


def test_an_argument_that_is_no_text_is_named():
    assert_refused(buildaudit("show", EXAMPLE, "--format", "json", "--with", os.fsdecode(b"caf\xe9")))


def test_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    ran = subprocess.run([*PROGRAM, "show", EXAMPLE, "--all"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (ran.returncode, ran.stderr) == (141, b"")


def test_version():
    assert buildaudit("--version").out == f"buildaudit {__version__}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_the_examples_in_each_help_parse(command):
    examples = buildaudit(command, "--help").out.partition("examples:")[2].replace("\\\n", " ")
    lines = re.findall(r"(?m)buildaudit (.+?)(?: [>|#] |$)", examples)
    assert lines
    for line in lines:
        make_parser().parse_args(shlex.split(line))


@pytest.mark.parametrize(("typed", "offered"), [("rep", "reproduce"), ("show --format ma", "markdown")])
def test_bash_completes(typed, offered):
    script = buildaudit("completion", "bash").out
    call = f"COMP_WORDS=(buildaudit {typed}); COMP_CWORD={len(typed.split())}; _shtab_buildaudit"
    ran = subprocess.run(["bash", "-c", f'{script}\n{call}; echo "${{COMPREPLY[@]}}"'], capture_output=True)
    assert ran.stdout.split() == [offered.encode()]


@pytest.mark.parametrize(
    ("name", "more", "start"),
    [
        ("report.html", [], "<!DOCTYPE"),
        ("REPORT.MD", [], "## "),
        ("report.json", [], "{"),
        ("report.csv", [], "tvm019"),
        ("report.html", ["--format", "text"], "tvm019"),
    ],
)
def test_a_files_ending_chooses_the_format(name, more, start, tmp_path):
    buildaudit("show", EXAMPLE, "-o", tmp_path / name, *more)
    assert (tmp_path / name).read_text().lstrip().startswith(start)


def test_a_dash_is_standard_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert buildaudit("show", EXAMPLE, "-o", "-").out.startswith("tvm019")


def test_output_options_that_cannot_work_are_refused_before_the_source_is_read(tmp_path):
    assert "is a folder" in buildaudit("show", "absent", "-o", tmp_path).err
    assert "json has no sections" in buildaudit("show", "absent", "--format", "json", "-s", "task").err


def test_sections_can_be_named_as_the_last_line_lists_them():
    names = buildaudit("audit", EXAMPLE).out.rpartition("--section ")[2]
    assert "heaviest first" in buildaudit("audit", EXAMPLE, "--section", names).out


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("audti x", "Did you mean audit?"),
        ("build.log", "Begin with one of show, "),
        ("--format json show x", "'--format' is not a command"),
        ("show --fromat json x", "'--fromat' was not expected. Did you mean --format?"),
        ("show x y", "'y' was not expected"),
    ],
)
def test_a_typing_error_gets_advice(typed, advice):
    ran = buildaudit(*typed.split())
    assert (ran.status, advice in ran.err) == (2, True)


def test_help_is_a_command_too():
    assert buildaudit("help", "audit").out == buildaudit("audit", "--help").out
