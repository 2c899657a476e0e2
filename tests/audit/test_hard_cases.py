"""Ways of real packages in which a use is easy to miss, or a stale line looks used."""

import pytest

from tests.support import sources
from tests.support.audits import spec_with
from tests.support.sources import SITE, SOURCES, audit_with, holding, line_of, perl_rpm, python_rpm, recording

MORE = [
    holding(
        "gtk3",
        "/usr/bin/gtk-launch",
        "/usr/lib64/libgtk-3.so.0",
        "/usr/lib64/girepository-1.0/Gtk-3.0.typelib",
    ),
    python_rpm("gobject", "gi"),
    holding("dbus-daemon", "/usr/bin/dbus-daemon"),
    holding("autoconf-archive", "/usr/share/aclocal/ax_pthread.m4"),
    holding("yelp-tools", "/usr/bin/yelp-build", "/usr/share/aclocal/yelp.m4"),
    holding(
        "qt6-qttools-devel",
        "/usr/include/qt6/QtHelp/QtHelp",
        "/usr/lib64/libQt6Help.so",
        "/usr/lib64/cmake/Qt6LinguistTools/Qt6LinguistToolsConfig.cmake",
        provides=["cmake(Qt6LinguistTools)"],
    ),
    holding(
        "qt6-qtsvg-devel",
        "/usr/include/qt6/QtSvg/QtSvg",
        "/usr/lib64/libQt6Svg.so",
        provides=["cmake(Qt6Svg)"],
    ),
    holding(
        "kf6-kdoctools-devel",
        "/usr/include/KF6/KDocTools/docbookxslt.h",
        "/usr/lib64/libKF6DocTools.so",
        provides=["cmake(KF6DocTools)"],
    ),
    holding(
        "kf6-kio-devel",
        "/usr/include/KF6/KIO/kio.h",
        "/usr/lib64/libKF6KIOCore.so",
        provides=["cmake(KF6KIO)"],
    ),
    holding(
        "dbus-devel",
        "/usr/include/dbus-1.0/dbus/dbus.h",
        "/usr/lib64/libdbus-1.so",
        provides=["pkgconfig(dbus-1)"],
    ),
    holding("cereal-devel", "/usr/include/cereal/cereal.hpp"),
    holding("big-devel", "/usr/include/big.h", "/usr/lib64/libbig.so"),
    python_rpm("pytest-xdist", "xdist", "entry_points.txt"),
    python_rpm("pytest-timeout", "pytest_timeout", "entry_points.txt"),
    python_rpm("tox"),
    python_rpm("tox-current-env", "tox_current_env", "entry_points.txt"),
    python_rpm("dataclasses"),
    python_rpm("sphinx_rtd_theme"),
    python_rpm("sphinx"),
    python_rpm("openpyxl"),
    python_rpm("pandas"),
    holding("python3-azure-mgmt-compute", f"{SITE}/azure/mgmt/compute/__init__.py"),
    *map(perl_rpm, ("Module::Install", "Module::Install::ReadmeFromPod", "Inline", "Inline::C", "Test::Pod")),
]


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    with sources.repo_with(MORE, tmp_path_factory.mktemp("repo")) as repo:
        yield repo


def case(name, asked, files, **sections):
    """The last of `asked` is the line in question."""
    return pytest.param(asked.split(), files, sections, id=name)


CC = "+ make\ngcc -c -o src/a.o src/a.c\n"
CMAKE = (
    "+ /usr/bin/cmake -S . -B redhat-linux-build -DCMAKE_INSTALL_PREFIX:PATH=/usr\n"
    "-- Build files have been written to: /b\n+ /usr/bin/cmake --build redhat-linux-build -j2 --verbose\n"
    "/usr/bin/g++ -o CMakeFiles/a.dir/src/a.c.o -c src/a.c\n"
)
MESON = (
    "+ /usr/bin/meson setup --auto-features=enabled . redhat-linux-build\nThe Meson build system\n{}\n"
    "+ /usr/bin/meson compile -C redhat-linux-build --verbose\n[1/2] gcc -o a.p/src_a.c.o -c ../src/a.c\n"
)
WHEEL = "+ /usr/bin/python3 -Bs /usr/lib/rpm/redhat/pyproject_wheel.py /b/pyproject-wheeldir\n"
IMPORTS = "+ /usr/bin/python3 -sP /usr/lib/rpm/redhat/import_all_modules.py -f /b/modules"
PY = {"build": WHEEL, "check": "+ /usr/bin/pytest"}
PERL = {"build": "+ perl Makefile.PL INSTALLDIRS=vendor\n+ make", "check": "+ make test\nt/a.t .... ok"}
A = {"src/a.c": ""}
TINY = "#include <tiny/tiny.hpp>\n"
APP = {"setup.py": "", "app/__init__.py": "", "app/cli.py": "import rolling"}
GI = {"app/__init__.py": "import gi\ngi.require_version('Gtk', '3.0')\nfrom gi.repository import Gtk\n"}
QT = A | {"CMakeLists.txt": "find_package(Qt${QT_VERSION_MAJOR} REQUIRED COMPONENTS Widgets LinguistTools)"}
RECONF = "+ autoreconf -fi\n+ ./configure\nchecking for gcc... gcc\n" + CC
DASH_C = (
    f"+ cd /builddir/build/BUILD\n+ rm -rf app-1\n"
    f"+ /usr/lib/rpm/rpmuncompress -x -C app-1 {SOURCES}/app-1.tar.gz\n+ cd app-1\n"
)
PATCH = "--- a/src/a.c\n+++ b/src/a.c\n@@ -1 +1,2 @@\n int a;\n+" + TINY

NEEDED = [
    # A package with a program also holds data, or a library runs the program.
    case("typelib", "python3-gobject gtk3", GI, build=WHEEL, check=IMPORTS),
    case(
        "g_test_dbus",
        "dbus-daemon",
        {"meson.build": "test('a', a)", "src/a.c": "void f(){g_test_dbus_up(bus);}"},
        build=MESON.format(""),
        check="+ /usr/bin/meson test -C b\n1/1 a OK 0.01s",
    ),
    # Modules that other modules load.
    case(
        "module-install",
        "perl-Module-Install perl-Module-Install-ReadmeFromPod",
        {"Makefile.PL": "use inc::Module::Install;\nreadme_from 'lib/A.pm';\nWriteAll;", "t/a.t": ""},
        **PERL,
    ),
    case(
        "inline-c",
        "perl-Inline perl-Inline-C",
        {"Makefile.PL": "", "t/a.t": "use Inline C => 'int a(){}';"},
        **PERL,
    ),
    case(
        "tox-current-env",
        "python3-tox python3-tox-current-env",
        {"tox.ini": "[testenv]\ncommands = pytest", "tests/test_a.py": ""},
        build=WHEEL,
        check="+ /usr/bin/python3 -m tox --current-env -q --recreate -e py312",
    ),
    case(
        "pandas-excel",
        "python3-pandas python3-openpyxl",
        {"tests/test_a.py": "import pandas\npandas.read_excel(a)"},
        **PY,
    ),
    case(
        "xdist-n8",
        "python3-pytest python3-pytest-xdist",
        {"tests/test_a.py": ""},
        build=WHEEL,
        check="+ /usr/bin/pytest -n8\nplugins: xdist-3.6.1",
    ),
    case(
        "xdist-addopts",
        "python3-pytest python3-pytest-xdist",
        {"tests/test_a.py": ""},
        build=WHEEL,
        check="+ PYTEST_ADDOPTS='-n auto'\n+ /usr/bin/pytest\nplugins: xdist-3.6.1",
    ),
    case(
        "cov-in-tests-ini",
        "python3-pytest python3-pytest-cov",
        {"tests/test_a.py": "", "tests/pytest.ini": "[pytest]\naddopts = --cov app"},
        build=WHEEL,
        check="+ /usr/bin/pytest tests\nplugins: cov-5.0.0",
    ),
    case(
        "namespace",
        "python3-azure-mgmt-compute",
        {"tests/test_a.py": "from azure.mgmt.compute import Client"},
        **PY,
    ),
    case(
        "sphinx-local-ext",
        "python3-sphinx python3-dice",
        {
            "docs/conf.py": "sys.path.append('_ext')\nextensions = ['mine']",
            "docs/_ext/mine.py": "import rolling",
        },
        build="+ sphinx-build docs html",
    ),
    case(
        "sphinx-theme-option",
        "python3-sphinx python3-sphinx_rtd_theme",
        {"docs/conf.py": ""},
        build="+ sphinx-build -D html_theme=sphinx_rtd_theme docs html",
    ),
    case(
        "subdir-setup",
        "python3-dice",
        {"python/setup.py": "import rolling", "README": ""},
        build="+ cd python\n" + WHEEL,
    ),
    case(
        "backport",
        "python3 python3-dice",
        {
            "tests/test_a.py": "try:\n    from pathlib import UnsupportedOperation\nexcept ImportError:\n"
            "    from rolling import UnsupportedOperation"
        },
        **PY,
    ),
    # The build runs the project's own program, and no tests.
    case(
        "help2man",
        "python3-dice",
        APP,
        build=WHEEL + "+ help2man -N /builddir/build/BUILDROOT/app/usr/bin/app",
    ),
    case(
        "completions",
        "python3-dice",
        APP,
        build=WHEEL + "+ /builddir/build/BUILDROOT/app/usr/bin/app --completion bash",
    ),
    case("python-m", "python3-dice", APP, build=WHEEL + "+ python3 -m app.cli --man"),
    case(
        "help2man-perl",
        "perl-Dice-Roll",
        {"bin/app": "#!/usr/bin/perl\nuse Dice::Roll;"},
        build="+ help2man bin/app",
    ),
    case(
        "python-option-value",
        "python3-dice",
        {"gen.py": "import rolling"},
        build="+ python3 -W ignore gen.py",
    ),
    case("perl-option-value", "perl-Dice-Roll", {"gen.pl": "use Dice::Roll;"}, build="+ perl -I lib gen.pl"),
    case(
        "heredoc",
        "python3-dice",
        {"README": ""},
        build="+ python3 -",
        spec=spec_with("python3-dice", "%prep", "%build\npython3 - <<E\nimport rolling\nE"),
    ),
    case(
        "forced-include",
        "tiny-devel",
        A | {"pre.h": TINY},
        build="+ make\ngcc -include pre.h -c -o src/a.o src/a.c",
    ),
    case(
        "strip-components",
        "tiny-devel",
        {"src/a.c": '#include "../ext/x.h"'},
        given={"x.tar.gz": sources.tarball({"x.h": TINY}, top="x-1/")},
        prep=f"+ gzip -dc {SOURCES}/x.tar.gz\n+ tar -C ext --strip-components=1 -xof -",
        build=CC,
    ),
    # Tests that are not found.
    case(
        "test.pl",
        "perl-Dice-Roll",
        {"Makefile.PL": "", "test.pl": "use Dice::Roll;"},
        build=PERL["build"],
        check='+ make test\nPERL_DL_NONLAZY=1 "/usr/bin/perl" "-Iblib/lib" "-Iblib/arch" test.pl\n1..1\nok 1',
    ),
    case(
        "ctest-python",
        "python3-dice",
        A
        | {
            "CMakeLists.txt": "find_package(Python3 REQUIRED)\n"
            "add_test(NAME py COMMAND ${Python3_EXECUTABLE} -m unittest discover tests)",
            "tests/test_a.py": "import rolling",
        },
        build=CMAKE + "-- Found Python3: /usr/bin/python3.12 (found version 3.12)",
        check="+ /usr/bin/ctest --test-dir b\n1/1 Test #1: py .....   Passed    0.01 sec",
    ),
    case(
        "meson-pytest",
        "python3-dice",
        A
        | {
            "meson.build": "pytest = find_program('pytest')\n"
            "test('py', pytest, args: meson.current_source_dir() / 'tests')",
            "tests/test_a.py": "import rolling",
        },
        build=MESON.format("Program pytest found: YES (/usr/bin/pytest)"),
        check="+ /usr/bin/meson test -C b\n1/1 py OK 0.01s",
    ),
    case(
        "meson-computed-name",
        "python3-dice",
        A
        | {
            "meson.build": "foreach t: ['a']\ntest(t, find_program('tests/test_' + t + '.py'))\nendforeach",
            "tests/test_a.py": "#!/usr/bin/python3\nimport rolling",
        },
        build=MESON.format(""),
        check="+ /usr/bin/meson test -C b\n1/1 a OK 0.01s",
    ),
    case(
        "perl-under-make",
        "perl-Dice-Roll",
        A
        | {
            "Makefile": "check:\n\tcd tests && ./run.sh",
            "tests/run.sh": "#!/bin/sh\nfor t in *.pl; do perl $t; done",
            "tests/a.pl": "use Dice::Roll;",
        },
        build=CC,
        check="+ make check",
    ),
    case(
        "regress",
        "acl",
        A
        | {"Makefile": "check:\n\t@for t in regress/*.sh; do sh $$t; done", "regress/a.sh": "setfacl -m a b"},
        build=CC,
        check="+ make check",
    ),
    case(
        "cram",
        "acl",
        {"tests/a.t": "  $ setfacl -m a b\n", "Makefile": "check:\n\tcram tests"} | A,
        build=CC,
        check="+ make check\ncram tests",
    ),
    # CMake and Meson
    case("qt-variable", "qt6-qttools-devel", QT, build=CMAKE),
    case(
        "qt-variable-recorded",
        "qt6-qttools-devel",
        QT,
        build=CMAKE,
        record=recording(
            {"qt6-qttools-devel": "/usr/lib64/cmake/Qt6LinguistTools/Qt6LinguistToolsConfig.cmake"}
        ),
    ),
    case(
        "qt-list",
        "qt6-qtsvg-devel",
        A | {"CMakeLists.txt": "set(PARTS Core Svg)\nfind_package(Qt6 REQUIRED COMPONENTS ${PARTS})"},
        build=CMAKE,
    ),
    case(
        "upper-component",
        "kf6-kio-devel",
        A | {"CMakeLists.txt": "find_package(KF6 REQUIRED COMPONENTS KIO)"},
        build=CMAKE,
    ),
    case(
        "quiet-optional",
        "kf6-kdoctools-devel",
        A
        | {
            "CMakeLists.txt": "find_package(KF6DocTools)\nif(KF6DocTools_FOUND)\nadd_subdirectory(doc)\n"
            "endif()"
        },
        build=CMAKE,
    ),
    case(
        "required-property",
        "qt6-qtsvg-devel",
        A
        | {
            "CMakeLists.txt": "find_package(Qt6Svg)\n"
            "set_package_properties(Qt6Svg PROPERTIES TYPE REQUIRED)\n"
            "feature_summary(WHAT ALL FATAL_ON_MISSING_REQUIRED_PACKAGES)"
        },
        build=CMAKE,
    ),
    case(
        "option-of-a-bundled-copy",
        "zlib-devel",
        A
        | {
            "CMakeLists.txt": 'option(BUILD_TESTS "a" ON)\nif(BUILD_TESTS)\nfind_package(ZLIB REQUIRED)\n'
            "endif()",
            "third/CMakeLists.txt": 'option(BUILD_TESTS "a" OFF)',
        },
        build=CMAKE,
    ),
    case(
        "meson-found",
        "dbus-devel",
        A
        | {
            "meson.build": "d = dependency('dbus-1', required: false)\nif d.found()\n"
            " install_data('a.service', install_dir: d.get_variable('session_bus_services_dir'))\nendif"
        },
        build=MESON.format("Run-time dependency dbus-1 found: YES 1.14"),
    ),
    # C
    case(
        "unity",
        "tiny-devel",
        {"CMakeLists.txt": "", "src/a.c": "", "src/b.cpp": TINY},
        build=CMAKE + "/usr/bin/g++ -o CMakeFiles/b.dir/Unity/unity_0_cxx.cxx.o -c "
        "/b/CMakeFiles/b.dir/Unity/unity_0_cxx.cxx",
    ),
    case(
        "pch",
        "tiny-devel",
        A | {"CMakeLists.txt": "target_precompile_headers(a PRIVATE src/pch.h)", "src/pch.h": TINY},
        build=CMAKE,
    ),
    case(
        "cython-extern",
        "tiny-devel",
        {"setup.py": "", "a.pyx": 'cdef extern from "tiny/tiny.hpp":\n    pass'},
        build=WHEEL + "Cythonizing a.pyx\ngcc -c a.c -o a.o",
    ),
    case(
        "header-of-a-header",
        "big-devel cereal-devel",
        {"src/a.c": "#define BIG_WITH_CEREAL\n#include <big.h>\n"},
        build=CC,
    ),
    # %prep
    case(
        "patch-on-stdin",
        "tiny-devel",
        {"src/a.c": "int a;\n"},
        given={"fix.patch": PATCH},
        prep="+ patch -p1\npatching file src/a.c",
        build=CC,
    ),
    case(
        "sed-theme",
        "python3-sphinx python3-sphinx_rtd_theme",
        {"docs/conf.py": "html_theme = 'furo'"},
        prep="+ sed -i s/furo/sphinx_rtd_theme/ docs/conf.py",
        build="+ sphinx-build docs html",
    ),
    case(
        "autosetup-C",
        "perl-Dice-Roll",
        {"Makefile.PL": "use Dice::Roll;", "t/a.t": ""},
        unpacks=DASH_C,
        **PERL,
    ),
    case(
        "cd-build",
        "python3-dice",
        A | {"CMakeLists.txt": "", "setup.py": "import rolling"},
        build="+ mkdir build\n+ cd build\n+ cmake ..\n+ cd ..\n+ python3 setup.py build",
    ),
    # The record
    case(
        "record-alone-m4",
        "automake autoconf-archive",
        None,
        build=RECONF,
        record=recording({"autoconf-archive": "/usr/share/aclocal/ax_pthread.m4"}),
    ),
    case(
        "record-m4",
        "automake yelp-tools",
        A | {"configure.ac": "YELP_HELP_INIT\n"},
        build=RECONF,
        record=recording({"yelp-tools": "/usr/share/aclocal/yelp.m4"}),
    ),
    case(
        "record-m4-in-m4",
        "automake autoconf-archive",
        A | {"configure.ac": "MY_THREADS\n", "m4/my.m4": "AC_DEFUN([MY_THREADS], [\nAX_PTHREAD\n])"},
        build=RECONF,
        record=recording({"autoconf-archive": "/usr/share/aclocal/ax_pthread.m4"}),
    ),
    case(
        "record-install-requires",
        "python3-dice",
        {"setup.py": "setup(install_requires=['dice'])"},
        build="+ python3 setup.py build",
        check="+ python3 setup.py test",
        record=recording({"python3-dice": f"{SITE}/dice-1.dist-info/METADATA"}),
    ),
]


def judged(tmp_path, repo, asked, files, sections):
    line = line_of(audit_with(tmp_path, repo, asked, files, **sections), asked[-1])
    return line, f"{line.verdict}/{line.basis}: {line.reason}"


@pytest.mark.parametrize(("asked", "files", "sections"), NEEDED)
def test_a_needed_line_is_no_candidate(tmp_path, repo, asked, files, sections):
    line, said = judged(tmp_path, repo, asked, files, sections)
    assert not line.is_candidate, said


STALE = [
    case(
        "timeout-word",
        "python3-pytest python3-pytest-timeout",
        {"tests/test_a.py": "get(url, timeout=1)  # a timeout"},
        build=WHEEL,
        check="+ /usr/bin/pytest\nplugins: timeout-2.3.1",
    ),
    case(
        "cov-removed-by-sed",
        "python3-pytest python3-pytest-cov",
        {"setup.cfg": "[tool:pytest]\naddopts = --cov app", "tests/test_a.py": ""},
        prep="+ sed -i /--cov/d setup.cfg",
        build=WHEEL,
        check="+ /usr/bin/pytest\nplugins: cov-5.0.0",
    ),
    case(
        "mock-removed-by-sed",
        "python3-mock",
        {"tests/test_a.py": "import mock"},
        prep="+ sed -i 's/import mock/from unittest import mock/' tests/test_a.py",
        **PY,
    ),
    case(
        "import-check-excludes",
        "python3-dice",
        {"app/__init__.py": "", "app/extra.py": "import rolling"},
        build=WHEEL,
        check=IMPORTS + " -e app.extra",
    ),
    case(
        "testpaths",
        "python3-dice",
        {
            "pytest.ini": "[pytest]\ntestpaths = tests/unit",
            "tests/unit/test_a.py": "",
            "tests/integration/test_b.py": "import rolling",
        },
        **PY,
    ),
    case(
        "author-test",
        "perl-Test-Pod",
        {
            "Makefile.PL": "",
            "t/a.t": "use Test::More;\nif ($ENV{AUTHOR_TESTING}) { require Test::Pod }\nok 1;",
        },
        **PERL,
    ),
    case(
        "perl-string",
        "perl-Dice-Roll",
        {"Makefile.PL": "", "t/a.t": "diag \"this works with 'Dice::Roll' too\";"},
        **PERL,
    ),
]


@pytest.mark.parametrize(("asked", "files", "sections"), STALE)
def test_a_stale_line_is_not_used(tmp_path, repo, asked, files, sections):
    line, said = judged(tmp_path, repo, asked, files, sections)
    assert line.verdict != "used", said


PLAIN = [
    case(
        "sphinx-theme",
        "python3-sphinx python3-sphinx_rtd_theme",
        {"docs/conf.py": "extensions = ['sphinx_rtd_theme']\nhtml_theme = 'sphinx_rtd_theme'"},
        build="+ sphinx-build docs html",
    ),
    case(
        "deselect",
        "python3-dice",
        {"tests/test_a.py": "import rolling", "tests/test_b.py": ""},
        build=WHEEL,
        check="+ /usr/bin/pytest --deselect tests/test_b.py::test_net",
    ),
    case(
        "src-of-cd-build",
        "zlib-devel",
        A | {"CMakeLists.txt": "find_package(ZLIB REQUIRED)"},
        build="+ mkdir build\n+ cd build\n+ cmake ..\n" + CC,
    ),
]


@pytest.mark.parametrize(("asked", "files", "sections"), PLAIN)
def test_a_plain_use_is_used(tmp_path, repo, asked, files, sections):
    line, said = judged(tmp_path, repo, asked, files, sections)
    assert line.verdict == "used", said


def test_a_backport_on_an_old_python(tmp_path, repo, monkeypatch):
    monkeypatch.setitem(sources.RPMS, "python3", holding("python3", "/usr/bin/python3", version="3.6"))
    line, said = judged(
        tmp_path, repo, ["python3", "python3-dataclasses"], {"tests/test_a.py": "import dataclasses"}, PY
    )
    assert not line.is_candidate, said
