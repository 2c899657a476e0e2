"""Lines that a build needs in a roundabout way, and that must not be plain candidates."""

import pytest
from msgspec.structs import replace

from buildaudit import api
from buildaudit.audit.run import audit_source
from buildaudit.inputs.source import Source
from buildaudit.model.settings import Settings
from buildaudit.model.task import Repo
from tests.support import sources
from tests.support.audits import spec_with
from tests.support.cli import buildaudit
from tests.support.rpms import make_repo
from tests.support.sources import SITE, holding, line_of, logged, perl_rpm, python_rpm, recording, tarball

STY, FONT = "/usr/share/texlive/texmf-dist/tex/latex/amsmath/amsmath.sty", "/usr/share/fonts/dejavu/a.ttf"
MORE = [
    holding("doxygen-latex", requires=["texlive-latex", "texlive-amsmath"]),
    holding("texlive-latex", "/usr/bin/pdflatex"),
    holding("texlive-amsmath", STY),
    holding("default-fonts", requires=["dejavu-sans-fonts"]),
    holding("dejavu-sans-fonts", FONT),
    holding("frob-devel", "/usr/include/frob.h", "/usr/lib64/libfrob.so", requires=["tiny-devel"]),
    holding("perl", requires=["perl-interpreter", "perl-Dice-Roll"]),
    holding("perl-interpreter", "/usr/bin/perl"),
    *map(perl_rpm, ("Digest", "Digest::SHA", "URI", "URI::ws", "Term::ReadLine", "Term::ReadLine::Gnu")),
    *map(perl_rpm, ("XML::SAX", "XML::SAX::Expat")),
    python_rpm("wheel"),
    python_rpm("gnupg"),
    python_rpm("conv", requires=["dos2unix"]),
    holding("gnupg2", "/usr/bin/gpg", "/usr/bin/gpg-agent"),
    holding("rubygem-rake", "/usr/share/gems/specifications/rake-13.gemspec"),
    holding("docbook-dtds", "/usr/share/sgml/docbook/a.dtd"),
    holding("m4", "/usr/bin/m4"),
    holding("bc", "/usr/bin/bc"),
    holding("flex", "/usr/bin/flex", requires=["m4"]),
    holding("big-fonts", "/usr/share/fonts/b.ttf", requires=["m4", "bc"]),
    holding("dos2unix", "/usr/bin/dos2unix"),
    holding("scdoc", "/usr/bin/scdoc", requires=["dos2unix"]),
    holding("gadget", "/usr/bin/gadget", requires=["gadget-rpm-macros"]),
    holding("gadget-rpm-macros", "/usr/lib/rpm/macros.d/macros.gadget"),
]
PYTEST = {"build": "+ python3 setup.py build", "check": "+ pytest"}
PERL = {"build": "+ perl Makefile.PL\n+ make", "check": "+ make test\nt/a.t .. ok\nAll tests successful."}


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    return make_repo(tmp_path_factory.mktemp("repo"), [*sources.RPMS.values(), *MORE])


@pytest.fixture
def audit(tmp_path, repo, monkeypatch):
    for rpm in MORE:
        monkeypatch.setitem(sources.RPMS, rpm.name, rpm)

    def run(asked, files=None, *, metadata=True, **sections):
        return sources.audit_with(tmp_path, repo if metadata else None, asked, files, **sections)

    return run


def is_safe(line, *needed):
    return line.verdict != "no-evidence" or bool(needed and {*needed} <= {*line.replace_with})


@pytest.mark.parametrize(
    ("line", "needed", "build", "record"),
    [
        (
            "default-fonts",
            "dejavu-sans-fonts",
            "+ dot -Tpng a",
            recording(unseen={"dejavu-sans-fonts": FONT}),
        ),
        ("doxygen-latex", "texlive-amsmath", "+ pdflatex a.tex", None),
        (
            "doxygen-latex",
            "texlive-amsmath",
            "+ pdflatex a.tex",
            recording({"texlive-latex": "/usr/bin/pdflatex"}, {"texlive-amsmath": STY}),
        ),
    ],
)
def test_a_metapackage_is_no_clearer_than_what_it_brings(audit, line, needed, build, record):
    assert is_safe(line_of(audit([line], build=build, record=record), line), needed)


def test_without_metadata_a_metapackage_may_bring_whatever_was_opened(audit):
    record = recording(
        {"perl-interpreter": "/usr/bin/perl", "perl-Dice-Roll": "/usr/share/perl5/Dice/Roll.pm"}
    )
    result = audit(["perl"], metadata=False, build="+ make", record=record)
    assert is_safe(line_of(result, "perl"), "perl-interpreter", "perl-Dice-Roll")


def test_a_generated_requirement_comes_too_late_for_prep(audit, repo):
    build = logged(["scdoc", "python3-conv"], prep="+ dos2unix README\n", spec=spec_with("scdoc"))
    late = tuple(replace(p, stage="dynamic") if p.name == "python3-conv" else p for p in build.packages)
    settings = Settings(only_repos=(Repo("main", repo.as_uri()),))
    assert is_safe(
        line_of(audit_source(Source(replace(build, packages=late), settings)), "scdoc"), "dos2unix"
    )


def test_candidates_can_go_once_an_unknown_carrier_is_replaced(audit):
    result = audit(["flex", "big-fonts"], build="+ m4 a\n+ bc")
    assert "m4" in {name for line in result.requirements for name in line.replace_with}


def test_a_line_that_is_the_condition_of_a_used_one(audit):
    result = audit(["m4", "gadget"], build="+ m4 a", spec=spec_with("(m4 if gadget)", "gadget"))
    assert is_safe(line_of(result, "gadget"), "m4")


@pytest.mark.parametrize(
    "use",
    [
        "%global a %{cmake_gadget}",
        "%global a %{python3_gadgetdir}",
        "%if %{defined gadget_dir}\n%endif",
        "%global a %{lua: print(macros.gadget_dir)}",
    ],
)
def test_macros_that_arrive_through_a_line(audit, use):
    result = audit(["gadget"], {"a": ""}, build="+ make", spec=spec_with("gadget", use))
    assert is_safe(line_of(result, "gadget"), "gadget-rpm-macros")


@pytest.mark.parametrize(
    ("line", "files", "build"),
    [
        (
            "python3-dice",
            {"Makefile": "all:\n\tpython3 tests/convert.py > t.h\n", "tests/convert.py": "import rolling"},
            "+ make\npython3 tests/convert.py > t.h",
        ),
        ("bc", {"Makefile": "all:\n\t@sh tests/smoke.sh\n", "tests/smoke.sh": "echo 1 | bc"}, "+ make"),
        (
            "python3-dice",
            {
                "CMakeLists.txt": "add_custom_target(t ALL COMMAND python3 ${TOP}/test/embed.py)\n",
                "test/embed.py": "import rolling",
            },
            "+ cmake .\n+ cmake --build .\n[100%] Built target t",
        ),
    ],
)
def test_a_script_under_tests_that_the_build_runs(audit, line, files, build):
    assert is_safe(line_of(audit([line], files, build=build), line))


@pytest.mark.parametrize(
    ("line", "loader", "code"),
    [
        ("perl-Digest-SHA", "perl-Digest", "use Digest; Digest->new('SHA-256');"),
        ("perl-URI-ws", "perl-URI", "use URI; is(URI->new('ws://a/')->port, 80);"),
        ("perl-Term-ReadLine-Gnu", "perl-Term-ReadLine", "use Term::ReadLine; Term::ReadLine->new('a');"),
        ("perl-XML-SAX-Expat", "perl-XML-SAX", "use XML::SAX; XML::SAX::ParserFactory->parser;"),
    ],
)
def test_a_perl_module_loads_those_under_its_name(audit, line, loader, code):
    assert is_safe(line_of(audit([line, loader], {"Makefile.PL": "", "t/a.t": code}, **PERL), line))


@pytest.mark.parametrize(
    ("line", "files", "build"),
    [
        ("docbook-dtds", {"Makefile": "all:\n\t@docbook2txt a.sgml\n"}, "+ make"),
        (
            "docbook-style-xsl",
            {"CMakeLists.txt": "find_package(KF6DocTools)\nkdoctools_create_handbook(index.docbook)\n"},
            "+ cmake .\n+ cmake --build .\n[1/1] Generating index.cache.bz2",
        ),
        (
            "docbook-style-xsl",
            {"meson.build": "gnome = import('gnome')\ngnome.gtkdoc('a', main_xml: 'a.xml', install: true)\n"},
            "+ meson setup b\n+ meson install -C b",
        ),
    ],
)
def test_docbook_has_more_readers(audit, line, files, build):
    assert is_safe(line_of(audit([line], files, build=build), line))


def test_a_module_starts_gpg(audit):
    result = audit(["gnupg2", "python3-gnupg"], {"tests/test_a.py": "import gnupg\ngnupg.GPG()"}, **PYTEST)
    assert is_safe(line_of(result, "gnupg2"))


@pytest.mark.parametrize(
    ("line", "path", "files", "sections"),
    [
        (
            "python3-dice",
            f"{SITE}/dice-1.dist-info/METADATA",
            {
                "setup.py": 'from setuptools import setup\nsetup(install_requires=["dice"])',
                "tests/test_a.py": 'import pkg_resources\npkg_resources.require("app")',
            },
            PYTEST,
        ),
        ("python3-wheel", f"{SITE}/wheel-1.dist-info/METADATA", None, {"build": "+ python3 -m build -n"}),
        (
            "rubygem-rake",
            "/usr/share/gems/specifications/rake-13.gemspec",
            {"Gemfile": 'gem "rake"'},
            {"check": "+ bundle exec rspec"},
        ),
    ],
)
def test_a_resolver_needs_only_the_metadata(audit, line, path, files, sections):
    assert is_safe(line_of(audit([line], files, **sections, record=recording({line: path})), line))


@pytest.mark.parametrize(
    ("line", "files", "build"),
    [
        ("bc", None, "+ command -v bc"),
        ("tiny-devel", {"a.cpp": "#if __has_include(<tiny/tiny.hpp>)\n#define X\n#endif"}, "+ g++ -c a.cpp"),
    ],
)
def test_the_record_does_not_outweigh_a_test_for_a_file(audit, line, files, build):
    assert is_safe(line_of(audit([line], files, build=build, record=recording()), line))


def test_other_sources_under_the_right_name_clear_nothing(tmp_path, shared):
    (tmp_path / "eyed3_0.9.7.orig.tar.gz").write_bytes(tarball({"a.c": "int a;"}, top="htop-3.2.2/"))
    settings = api.Settings(sources=tmp_path, only_repos=(api.Repo("lab", (shared / "projects").as_uri()),))
    assert is_safe(line_of(api.audit(shared / "projects/python-eyed3", settings), "python3-deprecation"))


def test_a_file_name_starts_no_line_of_the_report(tmp_path, shared):
    files = {"tests/test_a\n::error::forged.py": "import mock", "setup.py": ""}
    (tmp_path / "eyed3_0.9.7.orig.tar.gz").write_bytes(tarball(files, top="eyeD3-0.9.7/"))
    out = buildaudit("audit", shared / "projects/python-eyed3", "--sources", tmp_path, "-a").out
    assert "forged" in out
    assert "\n::error::" not in out


@pytest.mark.parametrize(
    "rpms",
    [
        [holding("flex", "/usr/bin/flex", version="2"), holding("m4", "/usr/bin/m4", version="2")],
        [holding("flex", "/usr/bin/flex")],
    ],
)
def test_inexact_metadata_hides_no_carrier(audit, tmp_path, rpms):
    other = make_repo(tmp_path / "repo", [sources.RPMS["bash"], *rpms])
    assert is_safe(line_of(sources.audit_with(tmp_path, other, ["flex"], None, build="+ m4 a"), "flex"), "m4")


def test_another_versions_file_list_clears_nothing(tmp_path):
    other = make_repo(tmp_path / "repo", [sources.RPMS["bash"], python_rpm("dice", "other", version="2")])
    files = {"tests/test_a.py": "import rolling"}
    assert is_safe(
        line_of(sources.audit_with(tmp_path, other, ["python3-dice"], files, **PYTEST), "python3-dice")
    )


@pytest.mark.parametrize(
    ("requires", "verdict"),
    [('"flit_core"', "no-evidence"), ('"hatchling", "setuptools"', "unknown"), ('"pbr"', "unknown")],
)
def test_pip_needs_wheel_unless_the_back_end_does_without(audit, requires, verdict):
    files = {"pyproject.toml": f"[build-system]\nrequires = [{requires}]\n"}
    result = audit(["python3-wheel"], files, build="+ python3 -m pip wheel .")
    assert line_of(result, "python3-wheel").verdict == verdict
