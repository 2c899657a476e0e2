import tomllib

import msgspec
import pytest

from benchmarks.corpus import explains
from buildaudit.inputs.load import load_source
from buildaudit.log.clean import clean
from buildaudit.log.parse import parse_logs
from tests.support.cli import ROOT
from tests.support.failures import failed_rpmbuild, failed_script, failure_of, script

SCRIPTS = tomllib.loads((ROOT / "tests/data/failure/scripts.toml").read_text())
LAB = ROOT / "tests/data/lab"
both_forms = pytest.mark.parametrize("lines", [True, False], ids=["lines", "collapsed"])


@both_forms
@pytest.mark.parametrize("name", SCRIPTS)
def test_failed_scripts(name, lines):
    expected = dict(SCRIPTS[name])
    failure = failure_of(failed_script(expected["phase"], expected.pop("output")), lines=lines)
    assert expected.pop("cause") in failure.evidence[0].text
    fields = msgspec.json.decode(msgspec.json.encode(failure))
    assert {key: fields[key] for key in expected} == expected


def after_install(output):
    harmless = "+ make install\nmv: cannot stat 'a': No such file or directory\nerror: survived\n+ exit 0"
    return failed_rpmbuild(f"{script('%install', harmless)}Processing files: a-1-1.x86_64\n{output}\n")


@both_forms
@pytest.mark.parametrize(
    ("output", "kind", "files"),
    [
        ("error: File not found: /b/BUILD/a-1-build/BUILDROOT/usr/bin/a", "files-missing", ("/usr/bin/a",)),
        (
            "Fehler: Datei nicht gefunden: /b/BUILDROOT/a-1-1.x86_64/usr/bin/a",
            "files-missing",
            ("/usr/bin/a",),
        ),
        ("error: Installed (but unpackaged) file(s) found:\n   /a\n   /b", "files-unpackaged", ("/a", "/b")),
        (
            "warning: Installed (but unpackaged) file(s) found:\n   /a\n"
            "error: Arch dependent binaries in noarch package\n"
            "RPM build errors:\n    Installed (but unpackaged) file(s) found:\n   /a",
            "spec",
            (),
        ),
        ("error: something new", "other", ()),
    ],
)
def test_packing(output, kind, files, lines):
    failure = failure_of(after_install(output), lines=lines)
    assert (failure.kind, failure.phase, failure.files) == (kind, "%files", files)


def test_evidence_has_its_line_and_context():
    log = failed_script("%build", "+ make\ngcc -c a.c\na.c:1:1: error: no\n    1 | x")
    piece = failure_of(log).evidence[0]
    assert log.splitlines()[piece.line - 1] == piece.text == "a.c:1:1: error: no"
    assert (piece.before[-1], piece.after[0]) == ("gcc -c a.c", "    1 | x")


def test_output_that_lags_behind_the_exit_status():
    log = failed_script("%prep", "+ /usr/bin/patch -p1").replace(
        "\nRPM build", "Hunk #1 FAILED at 5.\nRPM build"
    )
    assert failure_of(log).evidence[0].text == "Hunk #1 FAILED at 5."


@both_forms
def test_output_that_overtakes_its_trace(lines):
    log = failed_script("%build", "configure: error: m4 not found\n+ cd a-1\n+ ./configure")
    log = log.replace("error: Bad", "error: \nRPM build warnings:\nRPM build errors:\nBad")
    assert failure_of(log, lines=lines).summary == "configure: error: m4 not found"


@both_forms
def test_a_masked_error_is_not_taken_for_a_silent_commands(lines):
    log = failed_script("%build", "+ ./configure\nconfigure: error: m4 not found\n+ :\n+ ./quiet")
    assert failure_of(log, lines=lines).summary.startswith("`./quiet` failed")


def test_an_error_far_from_the_end_is_only_probable():
    log = failed_script("%build", "+ ./build\nsh: git: command not found\n" + "working\n" * 400)
    assert failure_of(log).summary == "Probably: The command git was not found"


def test_a_script_that_never_ended():
    failure = failure_of(failed_rpmbuild(script("%build", "+ make\ncc1: out of memory allocating 8 bytes")))
    assert (failure.kind, failure.phase) == ("out-of-memory", "%build")


def test_the_signature_ignores_places_and_keeps_the_cause():
    def signature(place, name):
        return failure_of(failed_script("%build", f"+ make\n{place}: error: ‘{name}’ undeclared")).signature

    assert signature("/builddir/build/BUILD/a-1/a.c:1:2", "x") == signature("src/b.c:90:7", "x")
    assert signature("a.c:1:2", "x") != signature("a.c:1:2", "y")


def test_build_log_is_named_when_only_the_console_is_given():
    assert load_source(str(LAB / "without-m4/mock_output.log")).build.failure.missing_log == "build.log"


def test_no_log_of_mocks_is_asked_for_where_mock_did_not_run():
    lines = ['w1 started "build a.spec" at Tue Jun 10 11:39:44 UTC 2025.', *["working"] * 5]
    log = "".join(f"[    1s] {line}\n" for line in [*lines, lines[0].replace("started", "failed")])
    failure = failure_of(log)
    assert (failure.kind, failure.missing_log) == ("other", None)


def test_root_log_is_named_when_mock_fails_before_the_build():
    log = "INFO: Start(a-1-1.src.rpm)  Config(f)\n"
    log += "ERROR: Exception(a-1-1.src.rpm) Config(f) 0 minutes 9 seconds\n"
    assert failure_of(log, name="mock_output.log").missing_log == "root.log"


@both_forms
def test_a_download_that_was_retried_is_not_the_cause(lines):
    attempt = "Error: Failed to download metadata for repo 'lab': Cannot download repomd.xml\n"
    log = (LAB / "dnf5-missing-br/root.log").read_text()
    log = log.replace("Repositories loaded.", attempt + "DEBUG util.py:460:  Repositories loaded.")
    failure = failure_of(log, name="root.log", lines=lines)
    assert (failure.kind, failure.dependencies) == ("dependency", ("cuda-nvcc-12-9", "gcc >= 14"))


def test_an_installed_package_is_not_suggested():
    def suggested(header):
        files = {path.name: path.read_bytes() for path in (LAB / "without-libpng-devel").glob("*.log")}
        logs = [clean(name, data.replace(b"zlib.h", header)) for name, data in files.items()]
        return parse_logs(logs).failure.suggested_requirements

    assert suggested(b"zlib.h") == ("zlib-devel",)
    assert suggested(b"bzlib.h") == ()


def test_the_corpus(shared):
    labels = msgspec.json.decode((shared / "corpus/expected.json").read_bytes())
    failed = {name: label for name, label in labels.items() if label["outcome"] == "failure"}
    builds = {name: load_source(str(shared / "corpus" / name)).build for name in failed}
    wrong = [name for name, label in failed.items() if not explains(builds[name], label)]
    assert len(failed) - len(wrong) >= 33, wrong
