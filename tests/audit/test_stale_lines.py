"""Kinds of lines that are often stale, each beside the projects in which such a line is needed."""

import pytest

from tests.support import sources
from tests.support.sources import audit_with, holding, line_of, perl_rpm, python_rpm

PERL_MODULES = """
    Sub::Exporter Crypt::Blowfish Plack::Middleware::Deflater ExtUtils::CBuilder ExtUtils::ParseXS
    CPAN::Meta::Check Test::Requires Test::Pod open Test::Harness Test::Vars Perl::Tidy
"""
PYTHON_MODULES = "setuptools wheel packaging sphinx"
MORE = [
    holding("texinfo", "/usr/bin/makeinfo", "/usr/bin/texi2dvi", "/usr/bin/texindex"),
    holding("graphviz", "/usr/bin/dot", "/usr/bin/neato", "/usr/lib64/libgvc.so.6"),
    holding("libxslt", "/usr/bin/xsltproc", "/usr/lib64/libxslt.so.1"),
    holding("doxygen", "/usr/bin/doxygen"),
    holding("xmlto", "/usr/bin/xmlto"),
    holding("asciidoc", "/usr/bin/asciidoc", "/usr/bin/a2x"),
    holding("gettext", "/usr/bin/msgfmt"),
    holding("git-core", "/usr/bin/git"),
    holding("ninja-build", "/usr/bin/ninja"),
    holding("gcc-c++", "/usr/bin/g++", "/usr/bin/c++"),
    holding("autoconf-archive", "/usr/share/aclocal/ax_pthread.m4"),
    holding("yelp-tools", "/usr/bin/yelp-build", "/usr/share/aclocal/yelp.m4"),
    holding("bash-completion", "/usr/share/bash-completion/a", provides=["pkgconfig(bash-completion)"]),
    holding("hunspell-en", "/usr/share/hunspell/en_US.dic"),
    holding("systemd", "/usr/bin/systemctl", "/usr/share/dbus-1/services/a.service"),
    holding("libcap-devel", "/usr/include/sys/capability.h", "/usr/lib64/libcap.so"),
    holding("frob-static", "/usr/lib64/libfrob.a", requires=["frob-devel"]),
    holding("perl-bin", "/usr/bin/prove"),
    holding("frob", "/usr/bin/frobmount"),
    holding("frob-devel", "/usr/include/frob.h", "/usr/lib64/libfrob.so", provides=["pkgconfig(frob)"]),
    python_rpm("pytest-runner", "ptr", "entry_points.txt"),
    *map(python_rpm, PYTHON_MODULES.split()),
    *map(perl_rpm, PERL_MODULES.split()),
]


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    with sources.repo_with(MORE, tmp_path_factory.mktemp("repo")) as repo:
        yield repo


def stale(asked, files, **sections):
    """The last of `asked` is the line in question."""
    return pytest.param(asked.split(), files, sections, True, id=f"stale-{asked.split()[-1]}")


def needed(asked, files, **sections):
    return pytest.param(asked.split(), files, sections, False, id=f"needed-{asked.split()[-1]}")


A = {"a.c": ""}
MAKE = "+ make\ngcc -c -o a.o a.c\n"
TERSE = {"build": "+ make\n  CC a.o\n", "links": ["libc.so.6()(64bit)"]}
CONFIGURE = "+ ./configure\nchecking for gcc... gcc\n"
RECONF = "+ autoreconf -fi\n" + CONFIGURE + MAKE
CMAKE = "+ cmake .\n+ cmake --build .\n[100%] Built target a\n"
MESON = "+ meson setup b\nThe Meson build system\n"
WHEEL = "+ python3 -m pip wheel .\n"
PY = {"build": "+ python3 setup.py build", "check": "+ pytest"}
PERL = {"build": "+ perl Makefile.PL\nWriting Makefile for A\n+ make", "check": "+ make test\nt/a.t .. ok"}
INFO = "MAKEINFO = makeinfo\na.info: a.texi\n\t$(MAKEINFO) a.texi\n"
DOXYGEN = "+ doxygen Doxyfile"
NO_DOT = "INPUT = src\nHAVE_DOT = NO\n"
ONLY_XML = "GENERATE_HTML = NO\nGENERATE_LATEX = NO\nGENERATE_XML = YES\n"
SPHINX = "+ sphinx-build docs html"
FLIT = '[build-system]\nrequires = ["flit_core"]\nbuild-backend = "flit_core.buildapi"\n'
SETUP = {"setup.py": "import setuptools", "setup.cfg": "[options]\nsetup_requires = setuptools\n"}
FROB = 'if test "$with_it" = yes; then\nPKG_CHECK_MODULES([EXTRA], [frob])\nfi\n'
XMLTO = {"configure.ac": "AC_PATH_PROG(XMLTO, xmlto, true)"}
FINDS_XMLTO = CONFIGURE + "checking for xmlto... /usr/bin/xmlto\n" + MAKE
PLAIN_CONFIGURE = CONFIGURE + "checking whether build environment is sane... yes\n"
SHIPPED = {
    "configure.ac": "AM_INIT_AUTOMAKE\nAC_PROG_CC\n",
    "configure": "#!/bin/sh\nAUTOMAKE=automake-1.16\n",
    "Makefile.am": "AUTOMAKE_OPTIONS = foreign\nMAINTAINERCLEANFILES = aclocal.m4\nEXTRA_DIST = autogen.sh\n",
    "Makefile.in": "Makefile.in:\n\t@$(AUTOMAKE) --foreign\n",
    "autogen.sh": "#!/bin/sh\naclocal && automake\n",
}
FOR_AUTHORS = """
plan skip_all => 'for authors' unless $ENV{AUTHOR_TESTING};
require Perl::Tidy;
plan skip_all => 'old' if $] < 6;
"""
SKIPPED = PERL | {"check": "+ make test\nt/a.t .. skipped: for authors"}


def perl(test, script=""):
    return {"Makefile.PL": script, "t/a.t": test}


CASES = [
    # A recipe that make would print.
    stale("texinfo", {"Makefile": INFO, "a.texi": ""}, build=MAKE),
    needed("texinfo", {"Makefile": INFO}, build=MAKE + "makeinfo a.texi"),
    needed("texinfo", {"Makefile": INFO}, build=MAKE + "makeinfo manual\n"),
    needed("texinfo", {"Makefile": INFO}, build="+ make -s"),
    needed("texinfo", {"Makefile": INFO + "b:\n\t@$(MAKEINFO) b.texi\n"}, build=MAKE),
    needed("texinfo", {"Makefile": INFO + "include b.mk\n", "b.mk": "b:\n\t@$(MAKEINFO) b\n"}, build=MAKE),
    needed("texinfo", {"Makefile": INFO + "b:\n\ttexindex b.cp\n"}, build=MAKE + "texindex b.cp"),
    stale("xmlto", {"Makefile.am": "a.1:\n\t$(AM_V_GEN) xmlto man a.xml\n"}, build=MAKE),
    needed("xmlto", {"Makefile.am": "a.1:\n\t$(AM_V_GEN) xmlto man a.xml\n"}, build=MAKE + "  GEN  a.1"),
    stale("xmlto", XMLTO | {"Makefile.am": "a.1:\n\t$(XMLTO) man a.xml\n"}, build=FINDS_XMLTO),
    needed("xmlto", XMLTO | {"Makefile.am": "a.1:\n\t@$(XMLTO) man a.xml\n"}, build=FINDS_XMLTO),
    stale("asciidoc", {"Makefile": "doc:\n\ta2x -f manpage a.txt\n"}, build=MAKE),
    needed("asciidoc", {"Makefile": "doc:\n\t(a2x -f manpage a.txt)\n"}, build=MAKE + "(a2x -f manpage a)"),
    needed("asciidoc", {"Makefile": "doc:\n\techo $(shell cd a && a2x a.txt)\n"}, build=MAKE),
    needed("gettext", {"po/de.po": ""}, build=MAKE),
    # A tool that comes with a library, or with services.
    stale("libxslt", A, build=MAKE, check="+ make check"),
    needed("libxslt", {"tests/test_a.py": "CDLL('libxslt.so.1')"}, **PY),
    needed("libxslt", {"Makefile": "a:\n\t@xsltproc a.xsl\n"}, build=MAKE),
    stale("graphviz", A, build=MAKE, check="+ make check"),
    needed("graphviz", {"tests/test_a.py": "import pygraphviz"}, **PY),
    needed("graphviz", {"tests/a.sh": "neato a"}, build=MAKE, check="+ make check"),
    stale("systemd", A | {"configure.ac": ""}, build=RECONF),
    needed("systemd", A, build=MAKE, check="+ make check"),
    needed("systemd", {"Makefile": "A = $(shell systemctl --version)"}, build=MAKE),
    stale("frob-devel frob", A, build=MESON + "Run-time dependency frob found: YES 1\ngcc a.o -lfrob"),
    # What one tool runs for another.
    stale("doxygen", {"Makefile": "docs:\n\tdoxygen Doxyfile\n"}, build=MAKE),
    needed("doxygen", {"Makefile": "all:\n\t@doxygen Doxyfile >/dev/null\n"}, build=MAKE),
    needed("doxygen", {"docs.sh": "doxygen >log 2>&1"}, build="+ sh docs.sh\n"),
    stale("graphviz", {"Doxyfile": NO_DOT}, build=DOXYGEN),
    stale("graphviz", {"Doxyfile": ONLY_XML}, build=DOXYGEN),
    needed("graphviz", {"Doxyfile": "INPUT = src\n# HAVE_DOT = NO\n"}, build=DOXYGEN),
    needed("graphviz", {"Doxyfile.in": "INPUT = src\nHAVE_DOT = @DOT_FOUND@\n"}, build=DOXYGEN),
    needed("graphviz", {"Doxyfile": NO_DOT, "b/Doxyfile": "INPUT = b\n"}, build=DOXYGEN),
    needed("graphviz", {"Doxyfile": NO_DOT}, prep="+ sed -i /HAVE_DOT/s/NO/YES/ Doxyfile\n", build=DOXYGEN),
    needed("graphviz", {"Doxyfile": NO_DOT, "CMakeLists.txt": "doxygen_add_docs(a)"}, build=CMAKE + DOXYGEN),
    needed("graphviz", {"Doxyfile": ONLY_XML, "a.sh": "echo GENERATE_HTML=YES | doxygen -"}, build=DOXYGEN),
    stale("graphviz", {"docs/conf.py": "extensions = ['sphinx.ext.autodoc']"}, build=SPHINX),
    needed("graphviz", {"docs/conf.py": "extensions = ['sphinx.ext.inheritance_diagram']"}, build=SPHINX),
    needed("graphviz", {"docs/conf.py": "extensions = ['sphinx_automodapi.automodapi']"}, build=SPHINX),
    stale("ninja-build", {"CMakeLists.txt": ""}, build=CMAKE),
    needed("ninja-build", {"CMakeLists.txt": ""}, build="+ cmake -GNinja .\n+ cmake --build .\n+ make -C a"),
    needed("ninja-build", {"CMakeLists.txt": "ExternalProject_Add(a CMAKE_GENERATOR Ninja)"}, build=CMAKE),
    stale("gcc-c++", A, **TERSE),
    stale("gcc-c++", A, prep="+ CXX=g++\n+ export CXX\n", **TERSE),
    needed("gcc-c++", A | {"b.cc": ""}, **TERSE),
    needed("gcc-c++", A | {"Makefile": "b:\n\t@$(CXX) -x c++ a.h\n"}, **TERSE),
    needed("doxygen graphviz", {"Doxyfile": "INPUT = a", "Makefile": "a:\n\t@doxygen >log\n"}, build=MAKE),
    stale("doxygen graphviz", {"Doxyfile": NO_DOT, "Makefile": "a:\n\t@doxygen >log\n"}, build=MAKE),
    stale("doxygen graphviz", {"Doxyfile": "INPUT = a", "Makefile": "docs:\n\tdoxygen\n"}, build=MAKE),
    needed("xmlto libxslt", {"docs.sh": "xmlto man a.xml 2>/dev/null"}, build="+ sh docs.sh\n"),
    needed("perl-Test-Harness", {"Makefile": "test:\n\tprove a.t\n"}, check="+ make test\nprove a.t\n"),
    needed("perl-bin perl-Test-Harness", {"Makefile": "test:\n\t@prove >log\n"}, check="+ make test"),
    stale("perl-bin perl-Test-Harness", {"Makefile": "test:\n\tprove a.t\n"}, build=MAKE),
    # The autotools, where the tarball has their output.
    stale("automake", A | SHIPPED, build=PLAIN_CONFIGURE + MAKE),
    needed("automake", A | SHIPPED, build=PLAIN_CONFIGURE + "+ make\nsh /b/missing automake-1.16 --gnu"),
    needed("automake", A | SHIPPED, build=RECONF),
    # git outside a repository.
    stale("git-core", {"Makefile": "V = $(shell git describe || cat VERSION)"}, build=MAKE),
    needed("git-core", {"Makefile": "V = $(shell git describe)", ".git/HEAD": "ref"}, build=MAKE),
    needed("git-core", {"Makefile": "a:\n\t@git apply a.diff\n"}, build=MAKE),
    needed("git-core", {"Makefile": "ifeq ($(shell which git),)\n$(error no)\nendif"}, build=MAKE),
    # Data that is asked for by name.
    stale("autoconf-archive", {"configure.ac": "AX_PTHREAD"}, build=CONFIGURE + MAKE),
    stale("autoconf-archive", {"configure.ac": "AX_A", "m4/a.m4": "AC_DEFUN([AX_A], [])"}, build=RECONF),
    needed("autoconf-archive", {"configure.ac": "AS_IF(test $a, AX_PTHREAD)"}, build=RECONF),
    needed("autoconf-archive", {"configure.ac": "AX_PTHREAD"}, build=CONFIGURE + "sh /b/missing aclocal"),
    stale("yelp-tools", {"configure.ac": "CF_A", "aclocal.m4": "AC_DEFUN([CF_A], [])"}, build=RECONF),
    needed(
        "yelp-tools",
        {"configure.ac": "YELP_A", "aclocal.m4": "# generated automatically by aclocal\nAC_DEFUN([YELP_A])"},
        build=RECONF,
    ),
    stale("bash-completion", A, build=MAKE),
    needed("bash-completion", {"Makefile": "D = $(shell pkg-config --libs bash-completion)"}, build=MAKE),
    needed("bash-completion", {"CMakeLists.txt": "find_package(bash-completion QUIET)"}, build=CMAKE),
    needed("bash-completion", {"tests/a.sh": "_init_completion"}, build=MAKE, check="+ make check"),
    stale("hunspell-en", perl("") | {"xt/spell.t": "use Test::Spelling;"}, **PERL),
    needed("hunspell-en", perl("use Test::Spelling;"), **PERL),
    needed("hunspell-en", {"tests/test_a.py": "import enchant"}, **PY),
    stale("docbook-style-xsl", {"meson.build": ""}, build=MESON),
    needed("docbook-style-xsl", {"meson.build": "custom_target(command: ['xsltproc'])"}, build=MESON),
    needed("docbook-style-xsl", {"Makefile": "a:\n\txsltproc a.xsl\n"}, build="+ make -s"),
    # Libraries.
    stale("frob-devel", A | {"configure.ac": FROB}, build=CONFIGURE + MAKE),
    needed("frob-devel", A | {"configure.ac": FROB}, build="+ ./configure -q\n" + MAKE),
    needed("frob-devel", A | {"configure.ac": FROB}, build=CONFIGURE + "+ ./configure -q\n" + MAKE),
    needed("frob-devel", A | {"configure.ac": FROB}, build=CONFIGURE + "checking for EXTRA... yes\n" + MAKE),
    stale("libcap-devel", {"CMakeLists.txt": "check_include_file(sys/types.h A)"}, build=CMAKE),
    needed("libcap-devel", {"CMakeLists.txt": "check_include_file(sys/capability.h A)"}, build=CMAKE),
    stale("zlib-devel", {"CMakeLists.txt": "add_link_options(-Wl,-z,relro)"}, build=CMAKE),
    needed("zlib-devel", {"CMakeLists.txt": "target_link_libraries(a z)"}, build=CMAKE),
    # Perl.
    stale("perl-Sub-Exporter", perl("use Exporter; our @ISA = 'Exporter';"), **PERL),
    needed("perl-Sub-Exporter", perl('eval "require Sub::$_" for qw(Exporter);'), **PERL),
    needed("perl-Crypt-Blowfish", perl("use Vault; Vault->new(cipher => 'Blowfish');"), **PERL),
    needed("perl-Plack-Middleware-Deflater", perl("use Plack::Builder; enable qw(Deflater);"), **PERL),
    stale("perl-open", perl("open my $file, '<', $0;"), **PERL),
    needed("perl-open", perl("use open ':std';"), **PERL),
    stale("perl-ExtUtils-CBuilder", perl(""), **PERL),
    needed("perl-ExtUtils-CBuilder", perl("", "use inc::Module::Install; can_xs;"), **PERL),
    needed("perl-ExtUtils-ParseXS", perl(""), **PERL),
    stale("perl-CPAN-Meta-Check", perl(""), **PERL),
    stale("perl-Test-Requires", perl("", "WriteMakefile(TEST_REQUIRES => {});"), **PERL),
    stale("perl-Dice-Roll", perl("", "test_requires 'Dice::Roll';"), build=PERL["build"]),
    needed("perl-Dice-Roll", perl("", "test_requires 'Dice::Roll';"), **PERL),
    stale(
        "perl-Dice-Roll", {"Build.PL": "", "lib/A.pm": "use Dice::Roll;"}, build="+ perl Build.PL\n+ ./Build"
    ),
    needed(
        "perl-Dice-Roll", {"Build.PL": "", "A.pm.PL": "use Dice::Roll;"}, build="+ perl Build.PL\n+ ./Build"
    ),
    stale("perl-Test-Pod", perl("", "PREREQ_PM => {'Test::Pod' => 0}"), **PERL),
    needed("perl-Test-Pod", perl("", "PREREQ_FATAL => 1, PREREQ_PM => {'Test::Pod' => 0}"), **PERL),
    needed("perl-Test-Pod", perl("use Test::CheckDeps;", "PREREQ_PM => {'Test::Pod' => 0}"), **PERL),
    needed("perl-Test-Pod", perl("use Test::Distribution;"), **PERL),
    stale("perl-Test-Vars", perl("", "TEST_REQUIRES => {'Test::Vars' => 0}"), **PERL),
    stale("perl-Perl-Tidy", perl("", "recommends => {'Perl::Tidy' => 0}"), **PERL),
    needed("perl-Perl-Tidy", perl("use Test::Perl::Critic;"), **PERL),
    stale("perl-Perl-Tidy", perl(FOR_AUTHORS), **SKIPPED),
    needed("perl-Perl-Tidy", perl(FOR_AUTHORS.replace("require", "use")), **SKIPPED),
    needed("perl-Perl-Tidy", perl(FOR_AUTHORS.replace("unless $ENV{AUTHOR", "if $ENV{NO")), **SKIPPED),
    needed("perl-Perl-Tidy", perl(FOR_AUTHORS), check="+ make test AUTHOR_TESTING=1\nt/a.t .. skipped: old"),
    # Python.
    stale("python3-setuptools", SETUP | {"pyproject.toml": FLIT}, build=WHEEL),
    stale("python3-wheel", SETUP | {"pyproject.toml": FLIT}, build=WHEEL),
    needed("python3-setuptools", SETUP | {"pyproject.toml": FLIT}, build=WHEEL + "+ python3 setup.py build"),
    needed("python3-setuptools", SETUP | {"pyproject.toml": "[tool.black]"}, build=WHEEL),
    needed(
        "python3-dice",
        {"pyproject.toml": FLIT.replace("flit_core", "hatchling"), "hatch_build.py": "import rolling"},
        build=WHEEL,
    ),
    needed(
        "python3-dice",
        {"pyproject.toml": '[tool.poetry]\nbuild = "make.py"\n', "make.py": "import rolling"},
        build=WHEEL,
    ),
    stale(
        "python3-packaging", {"tox.ini": "[tox]\nenvlist = packaging\n[testenv:lint]\ndeps = packaging"}, **PY
    ),
    needed("python3-packaging", {"tox.ini": "[tox]\nenvlist = py\n[testenv]\ndeps = packaging"}, **PY),
    stale("python3-pytest-cov", {"tox.ini": "[testenv]\ndeps = pytest-cov"}, **PY),
    needed(
        "python3-pytest-cov",
        {"tox.ini": "[testenv]\ndeps = pytest-cov\ncommands = pytest --cov a"},
        build=WHEEL,
        check="+ python3 -m tox --current-env",
    ),
    stale("python3-pytest-runner", {"setup.py": ""}, **PY),
    needed("python3-pytest-runner", {"setup.py": "setup(setup_requires=['pytest-runner'])"}, **PY),
    needed("python3-pytest-runner", {"setup.py": ""}, check="+ python3 setup.py pytest"),
]


@pytest.mark.parametrize(("asked", "files", "sections", "is_stale"), CASES)
def test_only_a_stale_line_is_a_candidate(tmp_path, repo, asked, files, sections, is_stale):
    line = line_of(audit_with(tmp_path, repo, asked, files, **sections), asked[-1])
    assert line.is_candidate == is_stale, f"{line.verdict}/{line.basis}: {line.reason}"


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("texinfo", {"Makefile": "a:\n\t@texi2dvi a.texi\n"}),
        ("graphviz", {"Makefile": "a:\n\t@neato a\n"}),
        ("libxslt", {"tests/test_a.py": "CDLL('libxslt.so.1')"}),
    ],
)
def test_a_tool_is_kept_without_its_file_list(tmp_path, name, files):
    result = audit_with(tmp_path, None, [name], files, build=MAKE, check="+ pytest")
    assert not line_of(result, name).is_candidate


@pytest.mark.parametrize(
    ("link", "links", "is_used"), [("", ["libfrob.so.1()(64bit)"], False), ("gcc -static -lfrob", [], True)]
)
def test_a_shared_link_is_no_use_of_the_static_library(tmp_path, repo, link, links, is_used):
    audit = audit_with(tmp_path, repo, ["frob-static"], A, build=MAKE + link, links=links)
    line = line_of(audit, "frob-static")
    assert (line.verdict == "used", line.is_candidate) == (is_used, False), line.reason


def test_a_harness_that_make_runs_verbosely_uses_what_the_tests_load(tmp_path, repo):
    files = {"Makefile": "test:\n\tprove -v test/a.t\n", "test/a.t": "use Dice::Roll;"}
    check = "+ make test\nprove -v test/a.t\ntest/a.t .. \n1..1\nok 1\nok\nAll tests successful.\n"
    audit = audit_with(tmp_path, repo, ["perl-Test-Harness", "perl-Dice-Roll"], files, check=check)
    assert [line.verdict for line in audit.requirements] == ["used", "used"]


def test_a_compiler_is_seen_before_an_empty_variable(tmp_path, repo):
    audit = audit_with(tmp_path, repo, ["gcc"], A, build="+ make\ncc   -c -o a.o a.c\n")
    assert line_of(audit, "gcc").verdict == "used"
