"""Each case is one way in which a project uses a package, may use it, or plainly does not."""

import pytest

from buildaudit.rpmfile import read_contents
from tests.support.audits import findings, spec_with
from tests.support.cli import buildaudit
from tests.support.distro.fixtures import lab_result
from tests.support.needs import need, need_bindings
from tests.support.sources import SOURCES, TOP, audit_with, line_of

USED, UNUSED, UNKNOWN = "used", "no-evidence", "unknown"
COMPILES = "+ make\ngcc -c -o src/a.o src/a.c\n"
TINY = "#include <tiny/tiny.hpp>\n"


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        ({"src/a.c": TINY}, USED),
        ({"src/a.c": '#include "b.h"\n', "src/b.h": f"#ifndef B_H\n#define B_H\n{TINY}#endif\n"}, USED),
        ({"src/a.c": "#include <app/b.h>\n", "include/app/b.h.in": TINY}, USED),
        ({"src/a.y": TINY}, USED),
        ({"src/a.c": f"#ifndef _WIN32\n{TINY}#endif\n"}, USED),
        ({"src/a.c": f"#if defined(__APPLE__)\n#elif defined(__linux__)\n{TINY}#endif\n"}, USED),
        ({"src/a.c": f"#ifdef HAVE_TINY\n{TINY}#endif\n"}, UNKNOWN),
        ({"src/a.c": f"#if VERSION > 2\n{TINY}#endif\n"}, UNKNOWN),
        ({"src/a.c": TINY, "third/tiny/tiny.hpp": ""}, UNKNOWN),
        ({"src/a.c": "", "src/b.c": TINY, "Makefile": "b.o:\n\t@$(CC) -c b.c\n"}, UNKNOWN),
        ({"src/a.c": f"/*\n{TINY}*/\n// {TINY}"}, UNUSED),
        ({"src/a.c": f'char *a = "/*";\n#if 0\n{TINY}#endif\n'}, UNUSED),
        ({"src/a.c": f"#ifdef _WIN32\n#ifdef A\n#endif\n{TINY}#endif\n"}, UNUSED),
        ({"src/a.c": "", "src/b.c": TINY, "win32/a.c": TINY}, UNUSED),
        ({"src/a.c": '#include "tiny/tiny.hpp"\n', "src/tiny/tiny.hpp": ""}, UNUSED),
    ],
)
def test_includes(audit_sources, files, verdict):
    line = line_of(audit_sources(["tiny-devel"], files, build=COMPILES), "tiny-devel")
    assert (line.verdict, line.basis) == (verdict, "sources")


def test_evidence_names_the_file_and_its_line(audit_sources):
    (line,) = audit_sources(
        ["tiny-devel"], {"src/a.c": f"\ufeffint a;\r\n{TINY}"}, build=COMPILES
    ).requirements
    assert line.reason == "src/a.c includes tiny/tiny.hpp"
    assert (line.evidence[0].place, line.evidence[0].text) == ("src/a.c:2", TINY.strip())


@pytest.mark.parametrize(
    "output",
    [
        "[ 5%] Building C object src/CMakeFiles/app.dir/a.c.o",
        "[1/2] Compiling C object app.p/src_a.c.o",
        "  CC       src/libapp_la-a.lo",
        f"cc -c {TOP}/src/a.c",
    ],
)
def test_each_build_system_names_what_it_compiles(audit_sources, output):
    files = {"src/a.c": TINY, "src/b.c": "#include <zlib.h>\n", "port/a.c": "#include <zlib.h>\n"}
    audit = audit_sources(["tiny-devel", "zlib-devel"], files, build=f"+ gcc --version\n{output}")
    assert [each.verdict for each in audit.requirements] == [USED, UNUSED]


@pytest.mark.parametrize(
    ("code", "output", "verdict"),
    [
        ("", "", UNUSED),
        ("void *a = dlopen(A);\n", "", UNKNOWN),
        ("", "checking for zlib.h... yes", USED),
        ("", "+ ./configure --with-zlib", USED),
        ("void *a = dlopen(A);\n", "+ ./configure --without-zlib", UNUSED),
    ],
)
def test_a_features_include_of_a_library_that_is_not_linked(audit_sources, code, output, verdict):
    files = {"src/a.c": f"#ifdef HAVE_ZLIB\n#include <zlib.h>\n#endif\n{code}"}
    assert audit_sources(["zlib-devel"], files, build=COMPILES + output).requirements[0].verdict == verdict


def test_prep_deletes_a_bundled_header_and_applies_a_patch(audit_sources):
    files = {"src/a.c": '#include "zlib.h"\n#include <tiny/tiny.hpp>\n', "src/zlib.h": ""}
    patch = '--- a/src/a.c\n+++ b/src/a.c\n@@ -1,2 +1 @@\n #include "zlib.h"\n-#include <tiny/tiny.hpp>\n'
    prep = f"+ /usr/lib/rpm/rpmuncompress {SOURCES}/fix.patch\n+ /usr/bin/patch -p1\n+ rm src/zlib.h"
    audit = audit_sources(
        ["tiny-devel", "zlib-devel"], files, {"fix.patch": patch}, prep=prep, build=COMPILES
    )
    assert [each.verdict for each in audit.requirements] == [UNUSED, USED]


FOUND = "+ ./configure\nchecking for inflate in -lz... yes\n"


@pytest.mark.parametrize(
    ("files", "output", "verdict"),
    [
        ({"configure.ac": "AC_CHECK_LIB([z], [inflate], [], [AC_MSG_ERROR([no])])"}, FOUND, USED),
        (
            {"configure.ac": "PKG_CHECK_MODULES([Z], [zlib >= 1])"},
            "+ ./configure\nchecking for Z... yes",
            USED,
        ),
        ({"configure.ac": "AC_CHECK_LIB([z], [inflate], [a=1])\n"}, FOUND, UNKNOWN),
        ({"configure.ac": "AC_CHECK_LIB(z, inflate)\ntest $x || AC_MSG_ERROR([no])"}, FOUND, UNKNOWN),
        ({"configure.ac": "AC_CHECK_LIB(z, inflate)", "src/a.c": "#if HAVE_ZLIB\n#endif"}, FOUND, UNKNOWN),
        ({"configure.ac": "AC_CHECK_LIB(z, inflate)"}, FOUND, UNUSED),
        (
            {"configure.ac": "PKG_CHECK_MODULES([Z], [zlib])"},
            "+ ./configure\nchecking for gcc... gcc",
            UNUSED,
        ),
        (
            {"configure.ac": "a=`$PKG_CONFIG --variable=a zlib`"},
            "+ ./configure\nchecking for cc... cc",
            UNKNOWN,
        ),
        ({"configure.ac": "dnl pkg-config zlib"}, "+ ./configure\nchecking for cc... cc", UNUSED),
        (
            {"meson.build": "dependency('zlib')"},
            "+ meson setup b\nRun-time dependency zlib found: YES 1",
            USED,
        ),
        (
            {"meson.build": "dependency('zlib', required: false)"},
            "+ meson a\ndependency zlib found: YES",
            UNUSED,
        ),
        ({"meson.build": "zlib = dependency('zlib', required: get_option('z'))"}, "+ meson setup b", UNUSED),
        ({"CMakeLists.txt": "find_package(ZLIB REQUIRED)"}, "+ cmake .", USED),
        (
            {"CMakeLists.txt": "add_subdirectory(a)", "a/CMakeLists.txt": "FIND_PACKAGE (ZLIB REQUIRED)"},
            "+ cmake .",
            USED,
        ),
        ({"CMakeLists.txt": "if(A)\nfind_package(ZLIB REQUIRED)\nendif()"}, "+ cmake .", UNKNOWN),
        ({"CMakeLists.txt": "if(A)\nfind_package(ZLIB REQUIRED)\nendif()"}, "+ cmake -DA=OFF .", UNUSED),
        (
            {"CMakeLists.txt": 'option(A "a" OFF)\nif(NOT A)\nfind_package(ZLIB REQUIRED)\nendif()'},
            "+ cmake .",
            USED,
        ),
        (
            {"CMakeLists.txt": "if(WIN32)\nfind_package(ZLIB REQUIRED)\nendif()\n# find_package(ZLIB)"},
            "+ cmake .",
            UNUSED,
        ),
        ({"CMakeLists.txt": "find_package(A)\nif(NOT A_zlib_FOUND)\nendif()"}, "+ cmake .", UNKNOWN),
        ({"CMakeLists.txt": "find_package(A REQUIRED COMPONENTS ZLIB)"}, "+ cmake .", UNKNOWN),
        (
            {"CMakeLists.txt": "find_package(ZLIB)\nlink(${ZLIB_LIBRARIES})"},
            "+ cmake .\n-- Found ZLIB",
            UNKNOWN,
        ),
        ({"configure.ac": "AM_PATH_Z", "b.h": "#include <zlib.h>"}, FOUND, UNKNOWN),
        ({"CMakeLists.txt": "set(APP_ZLIB_LIBS a)"}, "+ cmake .", UNUSED),
        ({"CMakeLists.txt": "app_need(ZLIB)"}, "+ cmake .", UNKNOWN),
        ({"CMakeLists.txt": "find_package(ZLIB)"}, "+ cmake .\n-- Found ZLIB: /usr/lib64/libz.so", UNUSED),
        (
            {"CMakeLists.txt": "find_package(ZLIB)\nif(ZLIB_FOUND)\nadd_definitions(-DFAST)\nendif()"},
            "+ cmake .\n-- Found ZLIB: /usr/lib64/libz.so",
            UNKNOWN,
        ),
        ({"Makefile": "A := $(shell pkg-config --modversion zlib)"}, "", UNKNOWN),
    ],
)
def test_what_build_files_ask_for(audit_sources, files, output, verdict):
    audit = audit_sources(["zlib-devel"], {"src/a.c": ""} | files, build=f"{output}\n{COMPILES}")
    assert audit.requirements[0].verdict == verdict


@pytest.mark.parametrize(
    ("files", "sections", "verdict"),
    [
        ({"t/a.sh": "if setfacl -m a b; then :; fi"}, {"check": "+ make check\nPASS: a.sh"}, USED),
        ({"t/a.sh": ". ./lib.sh", "t/lib.sh": "setfacl a"}, {"check": "+ make check"}, UNKNOWN),
        ({"gen.sh": "a=$(setfacl b)"}, {"build": "+ ./gen.sh"}, USED),
        ({}, {"build": "+ find . -exec setfacl -b '{}' +"}, USED),
        ({"Makefile": "all:\n\t@setfacl a"}, {"build": "+ make"}, UNKNOWN),
        ({"Makefile": "all:\n\t./gen", "gen": "#!/bin/sh\nsetfacl a"}, {"build": "+ make"}, UNKNOWN),
        ({"a.c": 'execlp("setfacl");'}, {"build": "+ gcc -o a a.c", "check": "+ ./a"}, UNKNOWN),
        ({"a.c": 'execlp("setfacl");'}, {"build": "+ gcc -o a a.c"}, UNUSED),
        ({"t/a.sh": "setfacl a"}, {"build": "+ make"}, UNUSED),
        ({"Makefile": "check:\n\tsh t/test-a.sh", "t/test-a.sh": "setfacl a"}, {"build": "+ make"}, UNUSED),
        ({"Makefile": "all:\n\tsh t/gen.sh", "t/gen.sh": "setfacl a"}, {"build": "+ make"}, UNKNOWN),
        ({"t/a.sh": "# setfacl a"}, {"check": "+ make check\nPASS: a.sh"}, UNUSED),
        (
            {"Makefile": "EXTRA_DIST = gen\nrelease:\n\tsetfacl a", "gen": "#!/bin/sh\nsetfacl"},
            {"build": "+ make"},
            UNUSED,
        ),
        ({"a.pro": "system(setfacl)"}, {"build": "+ qmake", "check": "+ make check"}, UNKNOWN),
    ],
)
def test_programs(audit_sources, files, sections, verdict):
    assert audit_sources(["acl"], {"README": ""} | files, **sections).requirements[0].verdict == verdict


@pytest.mark.parametrize(
    ("configure", "verdict", "replacement"),
    [("LT_INIT\n", USED, ()), ("AC_PROG_CC\n", UNUSED, ("automake",))],
)
def test_libtool_is_used_by_its_macro_and_else_only_brings_the_rest(
    audit_sources, configure, verdict, replacement
):
    (line,) = audit_sources(["libtool"], {"configure.ac": configure}, build="+ autoreconf -fi").requirements
    assert (line.verdict, line.replace_with) == (verdict, replacement)


@pytest.mark.parametrize(
    ("makefile", "output", "verdict"),
    [
        ("a.c: a.y\n\tbison a.y", "", UNUSED),
        ("a.c: a.y\n\tbison a.y", "checking for bison... bison -y", UNUSED),
        ("a.c: a.y\n\t@echo a; \\\n\tbison a.y", "", UNKNOWN),
        ("YACC = bison\na.c: a.y\n\t@$(YACC) a.y", "", UNKNOWN),
        ("a.c: a.y\n\tbison a.y", "  CC       a.o", UNKNOWN),
    ],
)
def test_a_recipe_that_make_would_have_printed_did_not_run(audit_sources, makefile, output, verdict):
    audit = audit_sources(["bison"], {"Makefile": makefile, "a.y": ""}, build=COMPILES + output)
    assert audit.requirements[0].verdict == verdict


def test_a_tool_that_also_holds_modules_may_still_be_run_by_another(audit_sources):
    audit = audit_sources(["graphviz"], {"README": ""}, build="+ doxygen")
    assert (audit.requirements[0].verdict, audit.requirements[0].basis) == (UNKNOWN, "log")


@pytest.mark.parametrize(
    ("recipe", "output", "verdict"),
    [
        ("xsltproc a", "", UNUSED),
        ("@xsltproc a", "", UNKNOWN),
        ("a", "xmlto --skip-validation man a.xml", UNKNOWN),
    ],
)
def test_data_is_unused_if_nothing_ran_that_reads_it(audit_sources, recipe, output, verdict):
    audit = audit_sources(["docbook-style-xsl"], {"Makefile": f"doc:\n\t{recipe}"}, build=COMPILES + output)
    assert audit.requirements[0].verdict == verdict


def test_a_build_that_compiles_nothing_includes_nothing(audit_sources):
    output = "+ cmake .\n-- The CXX compiler identification is GNU 14"
    files = {"CMakeLists.txt": "", "app/a.hpp": TINY, "examples/a.cpp": TINY}
    assert audit_sources(["tiny-devel"], files, build=output).requirements[0].verdict == UNUSED


PYTEST = {"build": "+ python3 setup.py build", "check": "+ pytest"}


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        ({"setup.py": "import rolling"}, USED),
        ({"setup.py": "setup(setup_requires=['dice>=1'])"}, USED),
        (
            {
                "tests/test_a.py": "from app import core",
                "app/__init__.py": "",
                "app/core.py": "from .b import c",
                "app/b.py": "import os, rolling.fast as r",
            },
            USED,
        ),
        ({"tests/test_a.py": "try:\n    import rolling\nexcept ImportError:\n    rolling = None"}, USED),
        ({"tests/test_a.py": "def test_a():\n    pytest.importorskip('rolling')"}, USED),
        ({"tests/test_a.py": "if sys.version_info >= (3, 12):\n    import rolling"}, USED),
        ({"tests/test_a.py": "print 'Python 2'\nfrom rolling import (\n    a,\n)"}, USED),
        ({"tests/test_a.py": "", "app/__init__.py": "", "app/plugin.py": "import rolling"}, UNKNOWN),
        ({"tests/test_a.py": "import app", "app.py": "def a():\n    import rolling"}, UNKNOWN),
        ({"tests/test_a.py": "load('rolling.fast')"}, UNKNOWN),
        (
            {"tests/test_a.py": "try:\n    from typing import A\nexcept ImportError:\n    import rolling"},
            UNKNOWN,
        ),
        ({"tests/test_a.py": "import doctest", "README.rst": ">>> import rolling"}, UNKNOWN),
        ({"tests/test_a.py": "", "requirements-test.txt": "dice>=1"}, UNKNOWN),
        ({"tests/test_a.py": '"""\nimport rolling\n"""\n# import rolling'}, UNUSED),
        (
            {"tests/test_a.py": "try:\n from unittest import mock\nexcept ImportError:\n import rolling"},
            UNUSED,
        ),
        ({"tests/test_a.py": "if sys.version_info[0] < 3:\n    import rolling\nelse:\n    pass"}, UNUSED),
        ({"tests/test_a.py": "if t.TYPE_CHECKING: import rolling"}, UNUSED),
        (
            {"tests/test_a.py": "if __name__ == '__main__':\n    import rolling"},
            UNUSED,
        ),
        (
            {"tests/test_a.py": "", "docs/conf.py": "import rolling", "examples/a.py": "import rolling"},
            UNUSED,
        ),
    ],
)
def test_pythons_imports(audit_sources, files, verdict):
    audit = audit_sources(["python3", "python3-dice"], {"setup.py": ""} | files, **PYTEST)
    assert line_of(audit, "python3-dice").verdict == verdict


@pytest.mark.parametrize(
    "check",
    [
        None,
        "+ rm tests/test_a.py\n+ pytest",
        "+ python3 -m pytest --ignore tests/test_a.py",
        "+ desktop-file-validate a",
    ],
)
def test_tests_that_did_not_run_use_nothing(audit_sources, check):
    files = {"setup.py": "", "tests/test_a.py": "import rolling", "tests/test_b.py": ""}
    assert (
        audit_sources(["python3-dice"], files, **PYTEST | {"check": check}).requirements[0].verdict == UNUSED
    )


def test_the_build_systems_requirements_count_where_a_wheel_is_built(audit_sources):
    files = {"pyproject.toml": '[build-system]\nrequires = ["dice>=1"]\n'}
    audit = audit_sources(["python3-dice"], files, build="+ python3 -m pip wheel .")
    assert audit.requirements[0].reason == "pyproject.toml requires dice"


@pytest.mark.parametrize(
    ("settings", "verdict"), [("[tool:pytest]\naddopts = --cov app", USED), ("", UNUSED)]
)
def test_a_test_runners_plugins(audit_sources, settings, verdict):
    files = {"setup.cfg": settings, "tests/test_a.py": ""}
    audit = audit_sources(
        ["python3-pytest-cov", "python3-pytest-odd"], files, check="+ pytest\nplugins: cov-1, odd-1"
    )
    assert [each.verdict for each in audit.requirements] == [verdict, UNKNOWN]


def test_a_package_that_guidelines_name_is_not_advised_away(audit_sources):
    spec = spec_with("python3", "python3-devel", "%global a %{python3_sitelib}")
    audit = audit_sources(["python3", "python3-devel"], {"setup.py": ""}, build=PYTEST["build"], spec=spec)
    line = line_of(audit, "python3-devel")
    assert (line.verdict, line.replace_with, line.is_candidate) == (UNUSED, ("python3-rpm-macros",), False)
    assert (audit.findings, "keep it" in line.reason) == ((), True)


def _perl(result="ok"):
    return {"build": "+ perl Makefile.PL", "check": f"+ make test\nt/a.t .... {result}"}


@pytest.mark.parametrize(
    ("files", "result", "verdict"),
    [
        ({"Makefile.PL": "use Dice::Roll 1.0;"}, "ok", USED),
        ({"t/a.t": "use App;", "lib/App.pm": "package App; use parent qw(Exporter Dice::Roll);"}, "ok", USED),
        ({"t/a.t": 'eval "use Dice::Roll; 1" or plan skip_all => 1;'}, "ok", USED),
        ({"t/a.t": "skip unless eval { +require Dice::Roll };"}, "ok", USED),
        ({"t/a.t": "use Test::Needs 'Dice::Roll';"}, "ok", USED),
        ({"t/a.t": "use Dice::Roll;\nplan skip_all => 1;"}, "skipped", USED),
        ({"t/a.t": "require Dice::Roll;\nplan skip_all => 1;"}, "skipped", USED),
        ({"t/a.t": "system $^X, '-MDice::Roll';"}, "ok", USED),
        ({"t/a.t": "use App;", "lib/App.pm": "sub a { eval { require Dice::Roll } }"}, "ok", UNKNOWN),
        ({"t/a.t": "use Test::Requires 'Dice::Roll';\nplan skip_all => 1;"}, "skipped", UNUSED),
        ({"t/a.t": "load($_) for qw(Dice::Roll);"}, "ok", UNKNOWN),
        ({"t/a.t": "", "lib/App/Plugin.pm": "use Dice::Roll;"}, "ok", UNKNOWN),
        ({"t/a.t": "", "Makefile.PL": "PREREQ_PM => {'Dice::Roll' => 0}"}, "ok", UNKNOWN),
        (
            {"t/a.t": "# use Dice::Roll;\n\n=pod\n\nuse Dice::Roll;\n\n=cut\n__END__\nuse Dice::Roll;"},
            "ok",
            UNUSED,
        ),
        ({"t/a.t": "BEGIN { unless ($ENV{AUTHOR}) { exit } }\nuse Dice::Roll;"}, "skipped", UNUSED),
        ({"t/a.t": 'plan skip_all => 1 unless $ENV{AUTHOR};\neval "use Dice::Roll";'}, "skipped", UNUSED),
        ({"t/a.t": "", "xt/b.t": "use Dice::Roll;"}, "ok", UNUSED),
    ],
)
def test_perls_modules(audit_sources, files, result, verdict):
    audit = audit_sources(
        ["perl-Dice-Roll"], {"Makefile.PL": ""} | files, **_perl(result), spec=spec_with("perl(Dice::Roll)")
    )
    assert audit.requirements[0].verdict == verdict


def test_a_module_that_another_loads_by_a_short_name(audit_sources):
    files = {"Makefile.PL": "", "t/a.t": "use DBI; DBI->connect($a);"}
    assert (
        audit_sources(["perl-DBD-SQLite"], files, **_perl()).requirements[0].reason
        == "DBI may load it unasked"
    )


@pytest.mark.parametrize(
    ("line", "verdicts"), [("%global a b", [UNUSED, UNUSED]), ("%global a %{_wdir}", [UNUSED, UNKNOWN])]
)
def test_macros_of_unknown_origin_keep_what_may_define_them(audit_sources, line, verdicts):
    asked = ["systemd-rpm-macros", "widget"]
    audit = audit_sources(asked, {"README": ""}, build="+ make", spec=spec_with(*asked, line))
    assert [each.verdict for each in audit.requirements] == verdicts


@pytest.mark.parametrize(
    ("sections", "why"),
    [
        ({"prep": "+ git clone https://example.org/a.git"}, "%prep downloads more"),
        ({"prep": f"+ tar xf {SOURCES}/more.tar.gz"}, "lacks more.tar.gz"),
    ],
)
def test_a_part_of_the_sources_shows_uses_and_clears_nothing(audit_sources, sections, why):
    files = {"setup.py": "import rolling"}
    audit = audit_sources(["python3-dice", "python3-pytest-odd"], files, build=PYTEST["build"], **sections)
    assert [each.verdict for each in audit.requirements] == [USED, UNKNOWN]
    assert why in next(note.message for note in audit.notes if note.code == "sources-partial")


@pytest.mark.parametrize(("code", "verdict"), [("import yaml", UNUSED), ("import yaml, rolling", UNKNOWN)])
def test_without_metadata_an_import_of_no_known_package_may_be_any(tmp_path, code, verdict):
    audit = audit_with(
        tmp_path, None, ["python3-dice", "python3-pyyaml"], {"setup.py": code}, build=PYTEST["build"]
    )
    assert [each.verdict for each in audit.requirements] == [verdict, USED]


def test_findings_on_a_bundled_copy_and_on_tests_that_never_ran(audit_sources):
    files = {"third_party/zlib/inflate.c": "", "src/zlib/glue.c": ""}
    for path, expected in (("third_party/zlib/inflate.c", ["zlib-devel"]), ("src/zlib/glue.c", [])):
        audit = audit_sources(["zlib-devel", "python3-pytest"], files, build=f"+ gcc -c {path}")
        assert [name for each in findings(audit, "bundled") for name in each.subjects] == expected
        assert [each.subjects for each in findings(audit, "untested")] == [("python3-pytest",)]
    assert findings(audit_sources(["python3-pytest"], files, check="+ ./run-tests"), "untested") == []


def test_the_srpm_a_folder_and_a_checkout_give_the_same_verdicts(tmp_path):
    need("rpmbuild")
    need_bindings()
    results = lab_result("dnf4-rebuild", tmp_path)
    with_srpm = buildaudit("audit", results, "--format", "json").json["requirements"]
    assert {each["name"]: each["basis"] for each in with_srpm}["libyaml-devel"] == "sources"
    srpm = next(results.glob("*.src.rpm")).rename(tmp_path / "truth.src.rpm")
    (checkout := tmp_path / "checkout").mkdir()
    for name, data in read_contents(srpm, ["truth.spec", "truth-1.0.tar.gz"]).items():
        (checkout / name).write_bytes(data)
    for options in (["--sources", checkout], ["--spec", checkout / "truth.spec"], ["--srpm", srpm]):
        assert buildaudit("audit", results, *options, "--format", "json").json["requirements"] == with_srpm
    (cut := tmp_path / "cut.src.rpm").write_bytes(srpm.read_bytes()[:-200])
    assert "is damaged" in buildaudit("audit", results, "--srpm", cut).err
    assert "is no folder" in buildaudit("audit", results, "--sources", srpm).err
    note = buildaudit("audit", results, "--sources", results).out
    assert "The sources were not read: dnf4-rebuild lacks truth-1.0.tar.gz (it" in note


def test_a_line_of_the_base_that_a_makefile_names_has_that_as_its_evidence(audit_sources):
    audit = audit_sources([], {"Makefile": "A := $(shell bash a)"}, build="+ make", spec=spec_with("bash"))
    assert [(each.verdict, each.reason) for each in audit.requirements] == [
        (UNKNOWN, "Makefile may run bash")
    ]


def test_a_longer_name_does_not_make_a_test_module_a_plugin(audit_sources):
    files = {"Makefile.PL": "", "t/a.t": "use Test::Pod;"}
    assert audit_sources(["perl-Test-Pod-Coverage"], files, **_perl()).requirements[0].verdict == UNUSED
