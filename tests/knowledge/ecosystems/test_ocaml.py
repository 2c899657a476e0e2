"""The output is as OCaml 4.13, dune 2.9, findlib, Alcotest and OUnit print it, with Fedora's paths."""

import json

import pytest

from buildaudit.inputs.snapshot import read_snapshot
from buildaudit.model.build import Build
from buildaudit.model.record import to_json
from tests.support.audits import COMPILES, activity_of, audit_of, spec_with, verdicts
from tests.support.failures import failed_script, failure_of

DUNE = """\
+ dune build --verbose --release
Running[1]: (cd _build/default && /usr/bin/ocamlc.opt -w -40 -g -I /usr/lib64/ocaml/ppx_deriving/runtime \
-I /usr/lib64/ocaml/ounit2 -o .a.eobjs/byte/dune__exe__A.cmo -c -impl a.ml)
Running[2]: (cd _build/default && /usr/bin/ocamlopt.opt -w -40 -g -o a.exe /usr/lib64/ocaml/re/re.cmxa)
"""
ALCOTEST = """\
+ dune runtest --release
Testing `demo'.
  [OK]          io          0   reads.
> [FAIL]        io          1   writes a file.
  [OK]          io          2   x.

FAIL same
1 failure! in 0.000s. 3 tests run.
"""
OUNIT = """\
+ dune runtest --release
..F
==============================================================================
Error: io:1:writes a file.

File "/builddir/build/BUILD/a-1/_build/oUnit-io-vm#02.log", line 2, characters 1-1:
Error: io:1:writes a file (in the log).

not equal
------------------------------------------------------------------------------
Ran: 3 tests in: 0.11 seconds.
FAILED: Cases: 3 Tried: 3 Errors: 0 Failures: 1 Skip:  0 Todo: 0 Timeouts: 0.
"""


def test_dune_shows_the_libraries_that_it_uses():
    used = ["ocaml", "ocaml-dune", "ocaml-re-devel", "ocaml-ppx-deriving-devel", "ocaml-ounit-devel"]
    unseen = ["ocaml-zarith-devel", "ocaml-cppo", "ocaml-rpm-macros", "gcc", "gmp-devel"]
    audit = audit_of([*used, *unseen], DUNE)
    assert verdicts(audit) == dict.fromkeys(used, "used") | dict.fromkeys(unseen, "unknown")
    assert "the OCaml library re was used" in [each.reason for each in audit.requirements]


def test_findlib_names_the_libraries_that_it_uses():
    used = ["ocaml", "ocaml-findlib", "ocaml-re-devel", "ocaml-zarith-devel"]
    audit = audit_of([*used, "m4", "gcc"], "+ make\nocamlfind ocamlopt -package re.pcre,zarith -c a.ml")
    assert verdicts(audit) == dict.fromkeys(used, "used") | {"m4": "unknown", "gcc": "unknown"}


def test_ghcs_packages_are_no_ocaml_libraries():
    assert "ocaml" not in {trace.kind for trace in activity_of("ghc -package base -c A.hs").traces}


def test_a_make_that_hides_the_compiler_accuses_nothing():
    audit = audit_of(["ocaml", "ocaml-findlib", "ocaml-re-devel"], COMPILES, links=["ocaml(Stdlib)"])
    assert verdicts(audit) == {"ocaml": "used", "ocaml-findlib": "unknown", "ocaml-re-devel": "unknown"}


def test_a_binding_is_not_the_program_or_library_that_it_binds():
    audit = audit_of(
        ["ocaml-zip-devel", "ocaml-ssl-devel"], "+ zip -r a.zip a", links=["libssl.so.3()(64bit)"]
    )
    assert set(verdicts(audit).values()) == {"unknown"}


@pytest.mark.parametrize(
    ("requirement", "package"),
    [("ocaml(Re)", "ocaml-re-devel"), ("ocamlfind(re.pcre)", "ocaml-re-devel"), ("dune", "ocaml-dune")],
)
def test_provides_lead_to_their_package(requirement, package):
    (result,) = audit_of([package], DUNE, spec=spec_with(requirement)).requirements
    assert (result.packages, result.verdict) == ((package,), "used")


@pytest.mark.parametrize("lines", [True, False])
@pytest.mark.parametrize(
    ("output", "kind", "suggested"),
    [
        (
            'File "dune", line 1:\nError: Library "ppx_deriving.show" not found.',
            "dependency",
            "ocaml-ppx-deriving-devel",
        ),
        ("ocamlfind: Package `ounit2' not found", "dependency", "ocaml-ounit-devel"),
        ("ocamlfind: Package `compiler-libs.common' not found", "dependency", "ocaml-compiler-libs"),
        ("ocamlfind: Package `unix' not found", "dependency", None),
        (
            'File "dune", line 1:\nError: Program menhir not found in the tree or in PATH',
            "dependency",
            "ocaml-menhir",
        ),
        ("/bin/sh: line 1: ocamlfind: command not found", "dependency", "ocaml-findlib"),
        ("Error: Version 3.17 of the dune language is not supported.", "configure", None),
        ('File "a.ml", line 1, characters 14-17:\nError: This expression has type string', "compile", None),
        (
            'File "a.ml", line 1:\nError: No implementations provided for the following modules:\n  Re',
            "link",
            None,
        ),
        (
            '/usr/bin/ld: cannot find -lgmp\nFile "caml_startup", line 1:\nError: Error during linking',
            "link",
            "gmp-devel",
        ),
    ],
)
def test_failures(output, kind, suggested, lines):
    failure = failure_of(failed_script("%build", f"+ dune build --release\n{output}"), lines=lines)
    assert (failure.kind, failure.certainty) == (kind, "sure")
    assert failure.suggested_requirements == ((suggested,) if suggested else ())


def test_dunes_macros_come_with_dune():
    output = "+ %dune_build\n/var/tmp/rpm-tmp.a1B2c3: line 31: fg: no job control"
    assert failure_of(failed_script("%build", output)).suggested_requirements == ("ocaml-dune",)


@pytest.mark.parametrize("lines", [True, False])
@pytest.mark.parametrize(
    ("output", "test"), [(ALCOTEST, "io 1 writes a file"), (OUNIT, "io:1:writes a file")]
)
def test_a_failed_test(output, test, lines):
    assert failure_of(failed_script("%check", output), lines=lines).tests == (test,)
    assert activity_of(output, flat=not lines).test_totals == {"pass": 2, "fail": 1, "skip": 0}


@pytest.mark.parametrize(
    ("summary", "passed", "skipped"),
    [
        ("Test Successful in 0.000s. 1 test run.", 1, 0),
        ("Ran: 1 tests in: 0.10 seconds.\nOK", 1, 0),
        ("Ran: 3 tests in: 0.11 seconds.\nOK: Cases: 3 Skip: 1", 2, 1),
    ],
)
def test_tests_that_pass(summary, passed, skipped):
    assert activity_of(summary, phase="%check").test_totals == {"pass": passed, "fail": 0, "skip": skipped}


def test_a_snapshot_keeps_its_traces_and_an_older_one_does_not_judge_a_build_of_ocaml():
    activity = activity_of("+ make\ngcc -c stubs.c\nocamlopt -o app app.ml /usr/lib64/ocaml/re/re.cmxa")
    snapshot = json.loads(to_json(Build(activity=activity)))
    assert read_snapshot("new.json", json.dumps(snapshot).encode()).activity == activity
    del snapshot["activity"]["languages"]
    snapshot["activity"]["traces"] = [
        each for each in snapshot["activity"]["traces"] if "ocaml" not in str(each)
    ]
    older = read_snapshot("old.json", json.dumps(snapshot).encode()).activity
    assert set(verdicts(audit_of(["ocaml", "doxygen"], activity=older)).values()) == {"unknown"}
    assert verdicts(audit_of(["doxygen"], activity=older)) == {"doxygen": "no-evidence"}


@pytest.mark.parametrize(
    "line",
    ["ocaml ./generate.ml", "ocamllex a.mll", "ocamlmklib -o a a.o", "  OCAMLC   a.cmo", "  OCAMLOPT a.cmx"],
)
def test_the_compiler_is_seen_in_a_build_of_c(line):
    assert verdicts(audit_of(["ocaml"], f"{COMPILES}\n{line}")) == {"ocaml": "used"}


def test_other_tools_with_the_same_words_are_not_ocamls():
    assert verdicts(audit_of(["doxygen"], "+ make\ng++ -I dune -c a.cc")) == {"doxygen": "no-evidence"}
    ginkgo = "+ go test\n  [FAIL] HTTP 404 handler [It] says so.\n--- FAIL: TestAPI (0.01s)"
    assert failure_of(failed_script("%check", ginkgo)).tests == ("TestAPI",)
