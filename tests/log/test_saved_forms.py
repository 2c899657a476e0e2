"""The same log, as people save it, gives the same facts."""

import pytest
from hypothesis import given
from hypothesis import settings as limits
from hypothesis import strategies as st
from msgspec.structs import replace

from buildaudit.errors import BuildauditError
from buildaudit.log.clean import clean
from buildaudit.model.activity import Activity
from buildaudit.model.record import to_json
from tests.support.logs import CONSOLE, collapsed, lab, nevras, parse


def each_line(before, after=b""):
    return lambda log: b"".join(before + line + after + b"\n" for line in log.splitlines())


stamped = each_line(b"2025-03-01T10:00:00.1234567Z ")
FORMS = {
    "crlf": each_line(b"", b"\r"),
    "no-break spaces": lambda data: data.replace(b" ", "\N{NO-BREAK SPACE}".encode()),
    "cr": lambda log: log.replace(b"\n", b"\r"),
    "bom": lambda log: b"\xef\xbb\xbf" + log,
    "colour": each_line(b"\x1b[1;32m", b"\x1b(B\x1b[m"),
    "progress": each_line(b" 10% [#  ]\r 90% [## ]\r"),
    "stamped": stamped,
    "jenkins": each_line(b"[10:00:00] "),
    "indented": each_line(b"    "),
    "note": lambda log: b"Hi, this fails for me \xff\xfe:\n\n" + log,
    "collapsed": collapsed,
    "stamped and collapsed": lambda log: collapsed(stamped(log)),
    "collapsed under a note": lambda log: b"See:\n\n" + collapsed(log),
}


def facts(build):
    return replace(build, activity=Activity(), failure=build.failure and build.failure.kind)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "logs",
    [lab("dnf4-rebuild"), lab("dnf5-missing-br"), lab("dnf5-rebuild-verbose", "mock_output")],
    ids=["dnf4 folder", "failed folder", "console"],
)
def test_same_facts(logs, form):
    assert facts(parse(**{name: FORMS[form](log) for name, log in logs.items()})) == facts(parse(**logs))


@pytest.mark.parametrize("form", sorted(set(FORMS) - {"indented"}))
def test_evidence_points_into_the_file_as_it_was_given(form):
    saved = FORMS[form](lab("dnf5-missing-br", "root")["root"])
    transcript = clean("root.log", saved)
    evidence = transcript.evidence(transcript.find(b"No match for argument"))
    words = FORMS[form](b"No match for argument") if form == "no-break spaces" else b"No match for argument"
    assert saved[evidence.offset :].startswith(words)
    if evidence.line is not None:
        lines = saved.split(b"\r" if form == "cr" else b"\n")
        assert words in lines[evidence.line - 1]
    assert (evidence.line is None) == ("collapsed" in form)


LOG = CONSOLE.read_bytes()
WHOLE = parse(LOG)


@limits(max_examples=120)
@given(st.integers(0, len(LOG)), st.booleans())
def test_a_log_cut_short_is_no_success_and_invents_nothing(length, flat):
    head = LOG[:length]
    try:
        build = parse(collapsed(head) if flat else head)
    except BuildauditError:
        assert length < 100
        return
    assert build.outcome == "incomplete" or (build.outcome == "success" and b"INFO: Done(" in head)
    assert set(nevras(build)) <= set(nevras(WHOLE))
    assert not build.packages_complete or nevras(build) == nevras(WHOLE)


@limits(max_examples=80)
@given(st.integers(0, LOG.count(b"\n", 0, LOG.index(b"INFO: Done("))))
def test_a_log_without_its_head_reports_what_it_holds(dropped):
    build = parse(b"".join(LOG.splitlines(keepends=True)[dropped:]))
    assert build.outcome == "success"
    assert set(nevras(build)) <= set(nevras(WHOLE))
    assert not build.packages_complete or nevras(build) == nevras(WHOLE)


@limits(max_examples=60)
@given(st.lists(st.tuples(st.integers(0, LOG.count(b"\n")), st.binary(max_size=30)), max_size=8))
def test_lines_of_noise_change_nothing(insertions):
    lines = LOG.splitlines()
    listing = range(lines.index(b"INFO: Installed packages:"), lines.index(b"INFO: Installed packages:") + 12)
    for place, noise in sorted(insertions, reverse=True):
        if place not in listing:
            lines.insert(place, b"noise " + noise)
    build = parse(b"\n".join(lines))
    assert (build.outcome, nevras(build)) == ("success", nevras(WHOLE))
    assert to_json(build)
