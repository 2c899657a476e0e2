"""Small logs, each written after a fault that was met in use, and others of their kind."""

import json
import shutil

import pytest

from buildaudit import api
from buildaudit.inputs.load import load_source
from tests.support.cli import ROOT, buildaudit
from tests.support.failures import failed_script, failure_of
from tests.support.logs import codes, parse_named

CASES = ROOT / "tests/data/failure/cases"
EXPECTED = json.loads((CASES / "expected.json").read_bytes())


@pytest.mark.parametrize("name", EXPECTED)
def test_each_case(name):
    expected, place = EXPECTED[name], CASES / name
    if "suspects_include" in expected:
        pair = place / "old", place / "new"
        for package in expected["suspects_include"]:
            assert package in [suspect.name for suspect in api.diff(*pair).suspects]
            assert package in buildaudit("diff", *pair).out
        place = pair[1]
    build = load_source(place).build
    assert build.outcome == expected["outcome"]
    assert build.failure.kind in expected["kinds"]
    first = "".join(piece.text for piece in build.failure.evidence[:1])
    assert any(cause in first for cause in expected["cause"]) if expected["cause"] else not first


def test_a_package_is_not_suggested_for_want_of_a_network():
    assert load_source(CASES / "pip-offline-venv.log").build.failure.suggested_requirements == ()


RETRY = "WARNING: Retrying (Retry()) after connection broken by 'NewConnectionError('<a>: {}')': /simple/b/\n"
NO_NAME = RETRY.format("Failed to establish a new connection: [Errno -2] Name or service not known")
REFUSED = RETRY.format("Failed to establish a new connection: [Errno 111] Connection refused")
NOT_THERE = "ERROR: No matching distribution found for b"


@pytest.mark.parametrize(
    ("output", "kind", "cause"),
    [
        (NO_NAME + NOT_THERE, "network", "Name or service"),
        (REFUSED + NOT_THERE, "network", "Connection refused"),
        (f"{NO_NAME}Successfully installed c-1\n{NOT_THERE}", "dependency", "No matching"),
        (NO_NAME + "ModuleNotFoundError: No module named 'b'", "dependency", "No module"),
        (NO_NAME + "a.c:1:1: error: b", "compile", "a.c"),
        (
            "warning: spurious network error (1 tries remaining): [6] Couldn't resolve host name\n"
            "error: no matching package named `b` found",
            "network",
            "resolve host",
        ),
        (
            "ERROR:  Could not find a valid gem 'b' (>= 0), here is why:\n"
            "  Unable to download data from https://gems.example/ - timed out",
            "network",
            "Unable to download",
        ),
        (
            "Warning: unable to access index for repository https://cran.example/src/contrib:\n"
            "Error in library(b) : there is no package called ‘b’",
            "network",
            "access index",
        ),
        (
            "npm error code EAI_AGAIN\nnpm error request to https://registry.example/b failed, reason: "
            "getaddrinfo EAI_AGAIN registry.example\nnpm error A complete log is elsewhere",
            "network",
            "getaddrinfo",
        ),
        (
            "go: go.work requires go >= 1.25 (running go 1.24.4; GOTOOLCHAIN=local)",
            "compile",
            "requires go",
        ),
        (
            "go: errors parsing go.mod:\n/b/go.mod:3: invalid go version '1.23.2': must match format 1.23\n"
            "/b/go.mod:5: unknown directive: toolchain",
            "compile",
            "invalid go version",
        ),
        (
            "error: failed to parse manifest\n\nCaused by:\n  feature `edition2024` is required",
            "compile",
            "2024",
        ),
        ("reading a\nsporegen: the grammar is invalid\nsee the manual\nbye", "other", "invalid"),
    ],
)
def test_what_stops_a_tool(output, kind, cause):
    failure = failure_of(failed_script("%build", f"+ ./build\n{output}"))
    assert (failure.kind, cause in failure.evidence[0].text) == (kind, True)


@pytest.mark.parametrize(
    ("output", "cause", "tests"),
    [
        (
            "  1) Error:\nMoss::when dry#test_0002_curls up:\nNoMethodError: undefined method 'curl'\n"
            "    test/a_test.rb:9\n\n2 runs, 1 assertions, 0 failures, 1 errors, 0 skips",
            "NoMethodError",
            ("Moss::when dry#test_0002_curls up",),
        ),
        ("Failure: test_curl(TC_Moss)\n1 tests, 1 failures", "test_curl", ("test_curl(TC_Moss)",)),
        (
            "test_a passed\n== Tests result: FAILURE ==\n2 tests failed:\n    test_b test_c\n\nTook 3 s",
            "test_b",
            (),
        ),
        ("error handling ... ok\nspores ... FAILED\nstems ... ok\n2 passed, 1 failed\nbye", "spores", ()),
        ("1 test altered the environment:\n    test_b\n\nResult: ENV CHANGED", "test_b", ()),
        ("Failures:\n- spores\n- stems\n3 run", "spores", ()),
        ("spores: FAILED\nerror: provoked by a test\nstems: ok", "spores", ()),
        ("suite a: 0 failures\n  ✓ fails well\n  ✗ spreads\nTotal: 1 failed", "spreads", ()),
        ("[1/2] test_a passed\n[2/2/1] test_b failed (1 failure)\nResult: FAILURE", "test_b", ()),
    ],
)
def test_test_runners(output, cause, tests):
    failure = failure_of(failed_script("%check", f"+ ./run-tests\n{output}"))
    assert (failure.kind, failure.tests) == ("test", tests)
    assert cause in failure.evidence[0].text
    assert failure.certainty == ("sure" if tests else "probable")


def test_a_guess_has_the_same_signature_in_a_slower_run():
    log = (CASES / "unknown-regrtest.log").read_text()
    assert failure_of(log).signature == failure_of(log.replace("45", "51").replace("1.02", "3.5")).signature


@pytest.mark.parametrize(
    ("output", "kind", "cause"),
    [
        (">>> [RPM] failed to exec scriptlet interpreter /bin/sh: Exec format error", "other", "Exec format"),
        (
            'Failed to read package header, cannot open file "/a.rpm": Permission denied',
            "repository",
            "header",
        ),
        (
            "Transaction failed: Rpm transaction failed.\n  - package a-1-1.src does not verify: no digest",
            "repository",
            "no digest",
        ),
        (
            "Transaction failed: Failed to obtain rpm transaction lock. Another transaction is in progress.",
            "other",
            "lock",
        ),
        ("error: /c/a-1-1.noarch.rpm: Header SHA256 digest: BAD (Expected 0a != 1b)", "repository", "digest"),
        ("Failed to download packages\n Librepo error: Cannot download a-1-1.rpm", "repository", "a-1-1.rpm"),
        (
            "ERROR: The --forcearch feature requires the qemu-s390x-static file to be installed",
            "other",
            "qemu",
        ),
        ("The frobnicator could not be wound up\nGoodbye", "other", "frobnicator"),
    ],
)
def test_a_transaction_that_fails(output, kind, cause):
    lines = (CASES / "dnf5-bad-header-console.log").read_text().splitlines()
    log = "\n".join(output if "package header" in line else line for line in lines)
    failure = failure_of(log, name="mock_output.log")
    assert (failure.kind, failure.missing_log, cause in failure.evidence[0].text) == (kind, None, True)


@pytest.mark.parametrize(
    ("check", "output", "cause"),
    [
        (
            "50-check-installtest",
            "sh: b: command not found\npostinstall script of a-1-1.rpm failed",
            "postinstall",
        ),
        (
            "50-check-invalid-requires",
            'dependency check for a.rpm:\n"/b" is not allowed as Requires.',
            "allowed",
        ),
        (
            "50-check-permissions",
            "ERROR: chkstat --level secure modified package a\nPlease add it",
            "chkstat",
        ),
        ("50-check-filelist", "a-1-1.rpm: directories not owned by a package:\n - /usr/share/a", "not owned"),
        ("99-check-remove-rpms", "error: %preun(a-1-1.noarch) scriptlet failed, exit status 1", "%preun"),
        ("60-check-of-tomorrow", "... looking\na.rpm is too green", "too green"),
        ("99-check-remove-rpms", "RPMLINT report:\na.noarch: E: b (Badness: 10000) /usr/c", "Badness"),
    ],
)
def test_the_last_of_obs_checks_is_the_one_that_failed(check, output, cause):
    lines = [line.partition("] ")[2] for line in (CASES / "obs-twice-a.log").read_text().splitlines()]
    lines[7:10] = [
        "error: %post(a-1-1.noarch) scriptlet failed",
        f"... running {check}",
        *output.splitlines(),
    ]
    lines.insert(5, "Executing(%clean): /bin/bash -e /var/tmp/rpm-tmp.a\n[   40s] + exit 0")
    failure = failure_of("".join(f"[   40s] {line}\n" for line in lines))
    assert (failure.phase, cause in failure.evidence[0].text) == ("post-build checks", True)


def test_standard_output_alone_can_hold_the_cause():
    log = (CASES / "stdout-only-a.log").read_text()
    assert codes(parse_named(log))[0] == "stdout-only"
    build = parse_named(log.replace("%build", "%check").replace("make[1]", "FAIL: frond\nmake[1]"))
    assert (build.failure.tests, codes(build)[0]) == (("frond",), "stdout-only")


@pytest.mark.parametrize("head", ["", "Executing(%build): /bin/sh -e /var/tmp/rpm-tmp.a\n[...]\n"])
def test_a_paste_without_the_trace_is_not_taken_for_standard_output(head):
    build = parse_named(
        f"{head}/var/tmp/rpm-tmp.a: line 3: cmake: command not found\n\n"
        "RPM build errors:\n    Bad exit status from /var/tmp/rpm-tmp.a (%build)\n"
    )
    assert (build.failure.kind, "stdout-only" in codes(build)) == ("dependency", False)


def test_pips_own_lines_are_enough_to_show_a_missing_network():
    assert parse_named(f"{NO_NAME}{NOT_THERE}\n").failure.kind == "network"


@pytest.mark.parametrize(
    "cause", ["Running grow ... FAILED (3 ms)", "FAILED: emits a warning on overflow", "[2/3] grow: MISMATCH"]
)
def test_a_verdict_counts_whatever_else_its_line_says(cause):
    failure = failure_of(failed_script("%check", f"+ ./t\nopen: cannot read (good)\n{cause}\nDone\nbye\n"))
    assert failure.evidence[0].text == cause


@pytest.mark.parametrize(
    ("error", "verdict", "cause"),
    [
        ("Createrepo failed", "Finished build: id=42 failed=True timeout=18000", "Createrepo failed"),
        (
            'Unexpected exception\nTraceback (most recent call last):\n  File "a.py", line 2, in upload\n'
            "    raise RuntimeError(words)\nRuntimeError: Pulp upload failed",
            "Worker failed build, took 9",
            "Pulp upload failed",
        ),
    ],
)
def test_other_endings_of_coprs_backend(tmp_path, error, verdict, cause):
    shutil.copy(CASES / "backend-failed-createrepo/builder-live.log", tmp_path)
    record = "[2026-11-03 10:02:00,100][{:>6}][PID:7] {}\n".format
    (tmp_path / "backend.log").write_text(record("ERROR", error) + record("INFO", verdict))
    failure = load_source(tmp_path).build.failure
    assert (cause in failure.summary, cause in failure.evidence[0].text) == (True, True)


C23 = """\
moss.h:3:17: error: expected identifier before 'true'
    3 | #define YES true
      |             ^~~~
moss.c:9:8: note: in expansion of macro 'YES'
    9 | enum { YES };
      |        ^~~
moss.h:3:17: note: 'true' is a keyword with '-std=c23' onwards
    3 | #define YES true
moss.c:12:1: warning: another matter
moss.c:12:1: note: of that matter
"""


def test_a_compilers_error_keeps_its_own_notes():
    after = failure_of(failed_script("%build", f"+ make\n{C23}")).evidence[0].after
    assert list(after) == C23.splitlines()[1:7]
