"""The record in logs of every form."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from buildaudit import api
from buildaudit.knowledge.denoise import Denoiser
from buildaudit.model.recording import Files
from tests.support.cli import buildaudit
from tests.support.distro import DATA
from tests.support.logs import CONSOLE, codes, collapsed, lab, parse
from tests.support.recorder import HEAD, instrumented, states

BEGIN = "buildaudit-record-1 begin ;\n"
RECORD = (DATA / "formats/record-1.txt").read_text()
LINES = RECORD.splitlines(keepends=True)
STATES = {
    "bash": ["unseen content"],
    "libstdc++": ["opened listed"],
    "yaml-devel": ["opened content", "unseen library"],
}
FOLDER = {name: text.decode() for name, text in lab("dnf4-rebuild").items()}
FORMS = {
    "as it is": lambda log: log,
    "CRLF": lambda log: log.replace("\n", "\r\n"),
    "stamped": lambda log: re.sub(r"(?m)^(?=.)", "2025-03-01T10:00:00.1234567Z ", log),
    "old mock": lambda log: log.replace("buildaudit-record", "BUILDSTDERR: buildaudit-record"),
    "collapsed": collapsed,
    "flattened": lambda log: collapsed(re.sub(r"<[^>]*>", "", log + "<end>")),
}


def recorded(log=FOLDER["build"], record=RECORD):
    log = re.sub(r"(?m)^(?=.*Executing\(%prep\))", BEGIN, log)
    return re.sub(r"(?m)^(?=.*Checking for unpackaged)", record, log)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("log", [FOLDER["build"], CONSOLE.read_text()], ids=["build.log", "console"])
def test_the_record_is_read(log, form):
    assert states(parse(form(recorded(log))).record) == STATES


@pytest.mark.parametrize("form", [str, collapsed])
def test_nothing_else_reads_it(form):
    def facts(log):
        build = replace(parse(form(log)), record=None)
        places = rb'"(line|offset)": ?\d+|"text": ?".*|"(before|after)": \[(\n +".*)*\s*\]'
        return re.sub(places, b"", api.to_json(build))

    assert facts(recorded()) == facts(FOLDER["build"])


def test_the_evidence_is_where_the_file_has_it():
    log = recorded()
    package = parse(log).record.packages[-1]
    assert package.opened == (Files("content", 4, ("/usr/include/yaml.h", "/usr/bin/m4")),)
    assert log.splitlines()[package.evidence.line - 1] == package.evidence.text == LINES[2].strip()
    assert log.encode()[package.evidence.offset :].startswith(LINES[2].encode())


def test_each_run_has_its_own():
    bare = FOLDER["build"][FOLDER["build"].index("Executing(%prep)") : FOLDER["build"].rindex("Child return")]
    for run in (FOLDER["build"], bare):
        log = recorded(run) + recorded(run, "") + run
        first, second, third = (parse(log, attempt).record for attempt in (1, 2, 3))
        assert (states(first), "does not hold its report" in second.problem, third) == (STATES, True, None)


@settings(max_examples=150)
@given(st.integers(0, len(RECORD)), st.integers(0, len(RECORD)), st.sampled_from([str, collapsed]))
def test_a_record_with_a_hole_never_loses_a_package_silently(one, other, form):
    start, end = sorted((one, other))
    build = parse(form(recorded(record=f"{RECORD[:start]}\nother output\n{RECORD[end:]}")))
    if build.record.problem:
        assert (build.record.packages, codes(build)[-1]) == ((), "nothing-recorded")
    else:
        assert states(build.record) == STATES
    assert build.outcome == "success"


@pytest.mark.parametrize(
    ("record", "words"),
    [
        (RECORD.replace("record-1", "record-2"), "another version"),
        (RECORD.replace("end 900", "end 20"), "lacks 1 of the 21 packages"),
        (RECORD.replace(LINES[3], ""), "only a part"),
        ("buildaudit-record-1 problem no-times ;\n", "noatime"),
        ("buildaudit-record-1 problem new ;\n", "gave up"),
    ],
)
def test_a_problem_leaves_no_packages(record, words):
    found = parse(**FOLDER | {"build": recorded(record=record)}).record
    assert (words in found.problem, found.packages) == (True, ())


def test_a_log_that_quotes_the_spec_has_no_record():
    assert parse(FOLDER["build"].replace("+ make\n", f"+ make\n{instrumented(HEAD)}")).record is None


def test_a_comparison_of_logs_overlooks_it():
    denoise = Denoiser(api.Build(), across_arches=False)
    assert {denoise(line).strip() for line in (BEGIN, *LINES)} == {""}


def test_show_and_snapshots(tmp_path):
    log, snapshot = tmp_path / "build.log", tmp_path / "build.json"
    log.write_text(recorded())
    assert buildaudit("show", log, "--format", "json").json["record"]["until"] == "%files"
    buildaudit("show", log, "-o", snapshot)
    assert api.show(snapshot).record == api.show(log).record
    summary = "opened files of 2 packages, 1 of them only by listing; cannot tell for 1 more"
    assert summary in " ".join(buildaudit("show", snapshot).out.split())
    for form in ("text", "markdown", "html"):
        assert "yaml.h" in buildaudit("show", snapshot, "--section", "record", "--format", form).out
