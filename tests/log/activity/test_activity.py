import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from buildaudit.inputs.load import load_source
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.log.activity import paths, probes, tools
from tests.support.audits import activity_of
from tests.support.cli import ROOT


@pytest.fixture(params=[False, True], ids=["lines", "flat"])
def read(request):
    return lambda output, **options: activity_of(output, flat=request.param, **options)


def traces(activity):
    return {(trace.kind, trace.name) for trace in activity.traces}


def test_commands_end_where_their_output_begins(read):
    activity = read(
        "+ git clone x .\nCloning into '.'...\n++ echo 'a + b'\n+ make -j4\n[ 1%] Building\n+ exit 0"
    )
    assert [each.text for each in activity.commands] == [
        "git clone x .",
        "echo 'a + b'",
        "make -j4",
        "exit 0",
    ]


def test_a_sum_in_a_source_excerpt_or_a_diff_header_is_no_command(read):
    output = "+ make\na.c:1: note: x\n 7 | x = a + doxygen + 1;\n   |  ^\n+++ a.c\t2025-01-02 10:00"
    assert [each.text for each in read(output).commands] == ["make"]


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("/usr/bin/cmake -S . -DA:BOOL=ON '-DB=x y' -D C=1", {"A": "ON", "B": "x y", "C": "1"}),
        ("meson setup --buildtype=plain -Dsub:docs=false", {"--buildtype": "plain", "sub:docs": "false"}),
        ("./configure --prefix=/usr --without-x", {"--prefix": "/usr", "--without-x": ""}),
        ("gcc -DA=1 a.c", {}),
    ],
)
def test_options(read, command, options):
    assert read(f"+ {command}").options == options


def test_flags_and_patches(read):
    assert read("+ CFLAGS='-O2  -g '\n+ export CFLAGS\n+ HOME=/x").flags == {"CFLAGS": "-O2 -g"}
    prep = "Patch #1 (a.patch):\n+ /usr/lib/rpm/rpmuncompress /builddir/build/SOURCES/b.patch\n+ patch -p1"
    assert read(prep, phase="%prep").patches == ("a.patch", "b.patch")


@pytest.mark.parametrize(
    ("line", "probe", "trace"),
    [
        ("checking for lzma.h... yes", ("lzma.h", True), ("header", "lzma.h")),
        ("checking png.h usability... yes", ("png.h", True), ("header", "png.h")),
        ("checking for inflate in -lz... (cached) yes", ("inflate in -lz", True), ("library", "z")),
        ("checking for inflate in -lz... no", ("inflate in -lz", False), None),
        ("checking for m4... /usr/bin/m4", ("m4", True), ("program", "m4")),
        ("checking for GLIB... yes", ("GLIB", True), ("module", "GLIB")),
        ("checking for PCRE2 library ... found", ("PCRE2 library", True), ("module", "PCRE2")),
        ("checking for XML::Parser... ok", ("XML::Parser", True), ("perl", "XML::Parser")),
        ('-- Found ZLIB: TRUE (found version "1.3")', ("ZLIB", True), ("module", "ZLIB")),
        ("--   Found glib-2.0, version 2.80", ("glib-2.0", True), ("pkgconfig", "glib-2.0")),
        ("-- Found X_LIBRARY=X_LIBRARY-NOTFOUND", ("X_LIBRARY", False), None),
        ("-- Could NOT find Doxygen (missing: DOXYGEN_EXECUTABLE)", ("Doxygen", False), None),
        ("--   Package 'gio', required by 'virtual:world', not found", ("gio", False), None),
        ("--   No package 'gio' found", ("gio", False), None),
        ("-- Looking for sqrt in m - found", ("sqrt in m", True), ("library", "m")),
        ("-- The CXX compiler identification is GNU 14.1", ("CXX compiler", True), ("command", "g++")),
        ("Run-time dependency gtk+-3.0 found: YES 3.24", ("gtk+-3.0", True), ("pkgconfig", "gtk+-3.0")),
        ("Run-time dependency gtk4 found: NO (tried pkgconfig)", ("gtk4", False), None),
        ("Program itstool found: YES (/usr/bin/itstool)", ("itstool", True), ("program", "itstool")),
        ('Has header "sys/acl.h" : YES', ("sys/acl.h", True), ("header", "sys")),
    ],
)
def test_probes(read, line, probe, trace):
    activity = read(line)
    assert [(each.name, each.found) for each in activity.probes] == [probe]
    assert [(each.kind, each.name) for each in activity.traces[:1]] == ([trace] if trace else [])


def test_ignored_options(read):
    cmake = "Manually-specified variables were not used by the project:\n\n    A_B\n    C\n\n-- B"
    assert read(cmake).ignored_options == ("A_B", "C")
    configure = "configure: WARNING: unrecognized options: --with-x, --disable-y\nchecking for a... no"
    assert read(configure).ignored_options == ("--with-x", "--disable-y")


def test_warnings_are_grouped_by_flag_and_place_without_the_build_folder(read):
    unused = "/builddir/build/BUILD/app-1.2-build/app-1.2/src/a.c:3:5: warning: unused ‘x’ [-Wunused]\n"
    plain = "../b.c:9:1: warning: odd\n    9 | int\n      | ^\n"
    groups = read(plain + unused * 2 + "configure: warning: no place").warnings
    assert [(each.flag, each.place, each.message, each.count) for each in groups] == [
        ("-Wunused", "src/a.c:3:5", "unused ‘x’", 2),
        (None, "b.c:9:1", "odd", 1),
    ]


@pytest.mark.parametrize(("kind", "source", "example"), paths.PATH_KINDS)
def test_each_kind_of_path(read, kind, source, example):
    assert re.match(source, example)
    assert [trace.kind for trace in read(f"from {example}:1:").traces] == ([kind] if kind else [])


@pytest.mark.parametrize(
    "output",
    [
        "-- Installing: /builddir/build/BUILDROOT/app/usr/include/onnx/a.h",
        "copying src/doxygen/a.h",
        "+ sed -i 's|a| /usr/lib64/libonnx.so|' CMakeLists.txt",
        "mangling shebang in /usr/bin/doxygen from",
    ],
)
def test_the_projects_own_files_and_texts_are_no_traces(read, output):
    assert traces(read(output, requested=["doxygen"])) <= {("command", "sed")}


@pytest.mark.parametrize(
    ("output", "trace"),
    [
        ("ragel2 -G2 lexer.rl", ("command", "ragel2")),
        ("ragel2 lexer.rl", ("command", "ragel2")),
        ("built with ragel2\nand more", ("mention", "ragel2")),
        ("sh: ragel2: command not found", ("mention", "ragel2")),
        ("x86_64-redhat-linux-gcc -c a.c", ("command", "gcc")),
        ("gcc -lpng16 a.o", ("library", "png16")),
        ("perl /usr/share/sgml/x.pl", ("file", "sgml/x.pl")),
        ("+ env A=1 xvfb-run -a pytest", ("command", "pytest")),
        ("+ python3 -m build.main", ("python", "build")),
        ("   Compiling serde_json v1.0.1", ("crate", "serde_json")),
        ("plugins: xdist-3.6.1, cov-5.0", ("python", "pytest-cov")),
        ("pkg-config --cflags libpng", ("pkgconfig", "libpng")),
        ("+ ./autogen.sh", ("hidden", "./autogen.sh")),
        ("ragel2: converting a", ("command", "ragel2")),
        ("ragel2: missing\nnext: yes", ("mention", "ragel2")),
        ("rm -f ragel2 a.o", ("mention", "ragel2")),
        ("  CC      src/a.lo", ("command", "cc")),
        ("+ make\nCC main.o", ("command", "cc")),
        ("-- Using system ZSTD", ("module", "ZSTD")),
        ("  CC [M]  a.o", ("hidden", "make")),
        *((f"x{text}y", trace) for trace, texts in KNOWN.signatures.items() for text in texts),
        *((f"{program} -o a", ("command", program)) for program in sorted(KNOWN.echoed)),
    ],
)
def test_traces(read, output, trace):
    assert trace in traces(read(output, requested=["ragel2"]))


def test_cmakes_feature_summary(read):
    activity = read(
        "-- The following REQUIRED packages have been found:\n\n * ECM (required version >= 6)\n"
        "   Some modules\n * Qt6Qml\n\n"
        "-- The following OPTIONAL packages have not been found:\n\n * KF6Wallet, Passwords\n\n"
        "-- The following features have been enabled:\n\n * Sound"
    )
    assert {each.name: each.found for each in activity.probes} == {
        "ECM": True,
        "Qt6Qml": True,
        "KF6Wallet": False,
    }
    assert traces(activity) == {("module", "ECM"), ("module", "Qt6Qml")}


def test_only_sonames_that_no_result_provides_are_traces(read):
    packaging = (
        "Provides: libown.so.1()(64bit)\nRequires: libown.so.1()(64bit) libz.so.1()(64bit) libm.so.6\n"
    )
    assert traces(read("", packaging=packaging + "Obsoletes: libold.so.1")) == {
        ("soname", "libz.so.1"),
        ("soname", "libm.so.6"),
    }


@pytest.mark.parametrize("form", KNOWN.downloads, ids=lambda form: form.example)
def test_downloads(read, form):
    program, arguments = form.example.split(" ", 1)
    assert program in form.programs
    assert re.match(form.pattern, arguments)
    incidents = read(f"+ {form.example}").incidents
    assert [(each.kind, each.subject) for each in incidents] == [("download", form.example)]


@pytest.mark.parametrize(("marker", "form"), KNOWN.announcements.items())
def test_each_announcement(read, marker, form):
    names = list(form.names(re.match(form.pattern, form.example)[1]))
    assert [each.name for each in read(marker + form.example).traces if each.kind == form.kind] == names


@pytest.mark.parametrize(
    "output",
    [
        "+ git clone ../local copy",
        "+ curl http://localhost:8000/",
        "+ echo git clone https://example.org/a",
        "+ npm install --offline",
        "+ mv a b\n+ :",
        "+ mv a b\nmv: cannot stat 'a'\n+ exit 1",
    ],
)
def test_no_incident(read, output):
    assert read(output).incidents == ()


def test_a_masked_failure(read):
    (incident,) = read("+ mv a b\nmv: cannot stat 'a': No such file or directory\n+ true").incidents
    assert (incident.kind, incident.subject) == ("masked-failure", "mv a b")
    assert incident.evidence.text == "mv: cannot stat 'a': No such file or directory"


RESULTS = [form for form in KNOWN.runner_lines if "<name>" in form.pattern]
SUMMARIES = [form for form in KNOWN.runner_lines if form not in RESULTS]


@pytest.mark.parametrize("form", RESULTS, ids=lambda form: form.example)
def test_each_runners_result(read, form):
    (test,) = read(form.example, phase="%check").tests
    assert test.name in form.example
    assert test.result == ("fail" if "FAILED" in form.example else "pass")


@pytest.mark.parametrize("form", SUMMARIES, ids=lambda form: form.example)
def test_each_runners_summary(read, form):
    activity = read(form.example, phase="%check")
    assert (activity.test_totals, activity.tests) == ({"pass": 2, "fail": 1, "skip": 0}, ())


def test_a_summary_takes_the_place_of_counting(read):
    output = "PASS: a\nSKIP: b\nFAIL: c\nFAIL: c\n# TOTAL: 4\n# PASS:  2\n# SKIP:  1\n# FAIL:  1\n"
    activity = read(output + "1/1 Test #1: d ....***Skipped 0.1 sec", phase="%check")
    assert [(test.name, test.result) for test in activity.tests] == [
        ("a", "pass"),
        ("b", "skip"),
        ("c", "fail"),
        ("d", "skip"),
    ]
    assert activity.test_totals == {"pass": 2, "fail": 1, "skip": 2}


def test_tests_count_outside_check_only_after_a_test_command(read):
    assert read("+ make\nPASS: a").tests == ()
    assert len(read("+ make check\nPASS: a").tests) == 1


def test_unbreq():
    accesses = load_source(str(ROOT / "tests/data/lab/dnf5-unbreq")).build.activity.unbreq
    said = {access.requirement: access.path for access in accesses}
    assert (said["gcc"], said["libyaml-devel"], len(said)) == ("/usr/bin/cc", None, 11)


PIECES = [
    *probes.rules(),
    *tools.rules([]),
    *(form.example for form in KNOWN.runner_lines),
    *[
        "+ ",
        "\n+ ",
        "'",
        " ",
        "\n",
        "...",
        "/usr/include/",
        " /usr/",
        ":1: warning: ",
        "[-W",
        "=",
        "\\",
        "true",
    ],
    *["git ", "env ", "cmake -D", "for ", "é", "Requires: ", "-l", "python3 -m"],
]


@given(st.lists(st.sampled_from(PIECES[-60:]) | st.sampled_from(PIECES), max_size=30), st.booleans())
def test_any_mix_of_markers_is_read_and_its_evidence_is_in_the_log(pieces, flat):
    output = "".join(pieces)
    activity = activity_of(output, phase="%check", flat=flat)
    words = " ".join(f"Executing(%check): sh {output} Processing files: app-1-1.x86_64".split())
    for each in (*activity.traces, *activity.probes, *activity.incidents):
        assert " ".join(each.evidence.text.replace("\ufffd", "").split()) in words


@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize("row", ["   + YAJL ....found", "   + YAJL.......found", "+ YAJL ....found"])
def test_a_row_of_a_summary_is_no_command(row, flat):
    activity = activity_of(f"+ cd ..\n{row}\n+ make", flat=flat)
    assert [command.text.split()[0] for command in activity.commands] == ["cd", "make"]


def test_a_list_that_is_indented_further_than_the_trace_is_no_trace():
    activity = activity_of("+ ./configure\n  + Lua 5.4\n  + make install")
    assert [command.text for command in activity.commands] == ["./configure", "make install"]


@pytest.mark.parametrize("flat", [False, True])
def test_compiled_files(flat):
    output = "+ make\ngcc -c src/a.c -o a.o\n  CXX  lib_b.lo\ncopying c.c -> build/c.c\nd.c:1: warning: e"
    assert activity_of(output, flat=flat).compiled == ("src/a", "a", "lib_b")


def test_a_sum_of_times_is_no_command():
    activity = activity_of(
        "+ make test\nFiles=1, 0 wallclock secs ( 0.03 sys + 0.24 cusr = 0.40 CPU)", flat=True
    )
    assert [trace.name for trace in activity.traces] == ["make"]
