import pytest

from buildaudit.knowledge import names
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.model.build import SpecFile
from buildaudit.model.failure import Failure
from tests.support.audits import COMPILES, audit_of, installed, spec_with, verdicts


@pytest.mark.parametrize(
    ("package", "output"),
    [
        ("bison", "+ bison -d a.y"),
        ("ninja-build", "+ /usr/bin/ninja -C build"),
        ("gcc-toolset-13-gcc-c++", "g++ -c a.cc"),
        ("vim-common", "xxd -i blob"),
        ("python3-sphinx", "Running Sphinx v7.1"),
        ("python3-docutils", "+ rst2html a.rst"),
        ("python3.12-PyYAML", "Requirement already satisfied: pyyaml in /x"),
        ("perl-ExtUtils-MakeMaker", "Writing Makefile for App"),
        ("rust-serde_json+default-devel", "   Compiling serde_json v1.0.1"),
        ("golang-x-sys-devel", "cd /usr/share/gocode/src/golang.org/x/sys/unix"),
        ("rubygem-rake", "+ rake test"),
        ("qt6-qtsvg-devel", "g++ -o a /usr/lib64/libQt6Svg.so.6.7.0"),
        ("boost-devel", "g++ -o a -lboost_system"),
        ("gnupg2", "+ /usr/lib/rpm/redhat/gpgverify --keyring=k"),
        ("python3-Cython", "Requirement satisfied: cython>=3"),
        ("ninja-build", "+ cmake -G Ninja ."),
        ("maven-local-openjdk21", "Executing: xmvn --batch-mode verify"),
        ("java-21-openjdk-devel", "[INFO] Compiling 2 source files with javac [debug] to target"),
        ("ImageMagick", "convert icon.svg icon.png"),
        ("automake", "+ autoreconf -fi"),
        ("findutils", "+ find . -name x"),
    ],
)
def test_used(package, output):
    (result,) = audit_of([package], COMPILES + output).requirements
    assert result.verdict == "used"
    assert result.evidence[0].text == output.strip()


@pytest.mark.parametrize(
    ("package", "output"),
    [
        ("glibmm24-devel", "Run-time dependency glibmm-2.4 found: YES 2.66"),
        ("kf6-kconfig-devel", "-- Found KF6Config: TRUE"),
        ("libjpeg-turbo-devel", "checking for jpeglib.h... yes"),
        ("doxygen", "-- Found Doxygen: TRUE"),
        ("libXrandr-devel", "-- Looking for X11/extensions/Xrandr.h - found"),
        ("gtest-devel", "-- Found GTest: /usr/lib64/cmake/GTest/GTestConfig.cmake (found version 1)"),
        ("flex", "checking for flex... /usr/bin/flex"),
        ("python3-pytest-cov", "plugins: cov-5.0.0"),
    ],
)
def test_found_is_not_used(package, output):
    (result,) = audit_of([package], COMPILES + output).requirements
    assert (result.verdict, result.basis, result.evidence[0].text) == ("unknown", "log", output)
    assert "was found, but nothing shows that it was used" in result.reason


@pytest.mark.parametrize(
    ("package", "output", "links"),
    [
        ("flex", "checking for flex... /usr/bin/flex\n+ make\n/usr/bin/flex -o a.c a.l", []),
        ("xz-devel", "checking for lzma_code in -llzma... yes\ngcc -o app -llzma", []),
        ("libqmi-devel", "checking for QMI... yes", ["libqmi-glib.so.5()(64bit)"]),
        ("bash-completion", "Run-time dependency bash-completion found: YES 2.11", []),
    ],
)
def test_found_and_then_used(package, output, links):
    assert verdicts(audit_of([package], COMPILES + output, links=links)) == {package: "used"}


@pytest.mark.parametrize(
    ("package", "output"),
    [
        ("doxygen", "copying docs/doxygen/a.h"),
        ("doxygen", "checking for doxygen... no"),
        ("doxygen", "+ ./autogen.sh"),
        ("doxygen", "+ ./configure --disable-doxygen"),
        ("onnx-devel", "+ cmake -DAPP_ONNX_DIR=onnx\nBuilding CXX object src/onnx/onnx.cc.o"),
        ("libpng-devel", "checking for png_read in -lpng... no"),
        ("gtk2-devel", "gcc -o a -lgtk-3"),
        ("z3-devel", "gcc -o a -lz"),
        ("gcc-c++", "+ CXX=g++"),
        ("python3-requests", ""),
        ("bc", ""),
        ("libpng-devel", "-- Found PNG: FALSE"),
        ("zlib-devel", "-- Found ZLIB: /builddir/build/BUILD/app/z/libz.a"),
        ("freetype-devel", "-- Found freetype, using the bundled copy"),
        ("zlib-devel", "Dependency zlib found: YES 1.3 (overridden)"),
        ("chrpath", "Program aux/chrpath found: YES (/builddir/build/BUILD/app/aux/chrpath)"),
        ("lua-devel", "ar rcs lua/liblua.a lapi.o\ngcc -o app -Llua -llua"),
        ("lua-devel", "gcc -shared -Wl,-soname,liblua.so.5 a.o\ngcc -o app -L. -llua"),
        ("chrpath", "checking for inline... inline\n+ ninja -v\n+ linux32 make"),
    ],
)
def test_no_evidence(package, output):
    assert verdicts(audit_of([package], COMPILES + output)) == {package: "no-evidence"}


@pytest.mark.parametrize(
    ("package", "output", "why"),
    [
        *((each.example, "", each.why) for each in KNOWN.traceless),
        ("python3-requests", "+ python3 setup.py build", "modules are loaded"),
        ("libtool", "+ autoreconf -fi", "autoreconf may run it"),
        ("doxygen", "  doxygen:  no", "the output names it"),
        ("doxygen", "+ ./configure --enable-doxygen", "--enable-doxygen asks for it"),
        ("doxygen", "+ cmake -DBUILD_DOCS=ON .", "asks for it"),
        ("help2man", "+ ./configure --enable-man", "asks for it"),
        ("lzip", "+ /usr/lib/rpm/rpmuncompress -x a.tar.lz", "rpmuncompress may run it"),
        ("linuxdoc-tools", "", "names of its programs"),
        ("selinux-policy-devel", "+ make -f /usr/share/selinux/devel/Makefile", "may be another"),
        ("qt5-qttools-devel", "[ 5%] Generating de.qm", "hides some of what it runs"),
        ("git", "", "call it unseen"),
        ("protobuf-compiler", "[ 5%] Generating a.pb.cc", "hides some of what it runs"),
        ("openssl-devel", "+ cargo build", "cargo hides"),
        ("vendor-devtools", "+ genfilelist /x", "may be what holds genfilelist"),
        ("gperf", "  gperf: n/a", "the output names it"),
        ("bison", "+ cp -p bison README.md docs", "the output names it"),
        ("bison", "  CC      src/a.o", "make hides"),
        ("bison", "compiling main.c", "make hides"),
        ("elfutils-libelf-devel", "  MODPOST Module.symvers", "kbuild hides"),
        ("junit", "+ javac A.java", "javac hides"),
        ("graphviz", "-- Found Doxygen: /usr/bin/doxygen", "doxygen may run it"),
        ("kf6-kcrash-devel", "+ cmake .", "CMake finds"),
        ("binutils-devel", "+ cmake -DAPP_BINUTILS_INCDIR=/usr/include .", "points the build to it"),
        ("gawk", "", "call it unseen"),
        ("onnx-devel", "+ cmake -DUSE_ONNX=ON", "USE_ONNX=ON asks for it"),
        ("ragel", "made by ragel and others", "the output names it"),
    ],
)
def test_unknown_where_the_log_could_not_show_use(package, output, why):
    (result,) = audit_of([package], COMPILES + output).requirements
    assert result.verdict == "unknown"
    assert why in result.reason


def test_a_library_of_no_known_package_may_be_any_unknown_ones():
    audit = audit_of(["vendor-sdk-devel", "xz-devel"], links=["libwidget.so.2()(64bit)"])
    assert verdicts(audit) == {"vendor-sdk-devel": "unknown", "xz-devel": "no-evidence"}


def test_a_library_of_no_known_package_is_that_of_one_with_a_like_name():
    audit = audit_of(["qtkeychain-qt6-devel", "vendor-sdk-devel"], links=["libqt6keychain.so.1()(64bit)"])
    assert verdicts(audit) == {"qtkeychain-qt6-devel": "unknown", "vendor-sdk-devel": "no-evidence"}


def test_a_package_that_is_named_after_its_library_holds_no_strangers():
    audit = audit_of(["libnotify-devel"], links=["libwidget.so.2()(64bit)"])
    assert verdicts(audit) == {"libnotify-devel": "no-evidence"}


def test_headers_that_came_without_a_library_leave_no_trace():
    asked = [installed("toml11-devel", version="4.2"), installed("hunspell-devel", version="1.7")]
    audit = audit_of(asked, others=[installed("hunspell", direct=False, version="1.7")])
    assert verdicts(audit) == {"toml11-devel": "unknown", "hunspell-devel": "no-evidence"}


def test_a_build_log_alone_cannot_tell_which_cxx_packages_are_only_headers():
    spec = spec_with("toml11-devel", "libpng-devel", "sed")
    audit = audit_of([], "+ g++ -o a a.cc", spec=spec, packages=(), packages_complete=False)
    assert verdicts(audit) == {"toml11-devel": "unknown", "libpng-devel": "no-evidence", "sed": "unknown"}


def test_the_cxx_compiler_needs_the_c_one():
    assert verdicts(audit_of(["gcc", "gcc-c++"], "+ g++ -o a a.cc")) == {"gcc": "unknown", "gcc-c++": "used"}


def test_a_make_that_compiles_in_silence_may_run_anything():
    assert verdicts(audit_of(["bison"], "+ make")) == {"bison": "unknown"}


def test_tests_may_run_a_tool_unseen():
    assert verdicts(audit_of(["bc"], "+ make check", phase="%check")) == {"bc": "unknown"}


@pytest.mark.parametrize("outcome", ["failure", "incomplete"])
def test_a_build_that_did_not_finish_accuses_nothing(outcome):
    audit = audit_of(["gcc", "doxygen"], outcome=outcome)
    assert (verdicts(audit), audit.savings) == ({"gcc": "used", "doxygen": "unknown"}, None)


def test_without_the_builds_output_nothing_is_judged():
    assert verdicts(audit_of(["doxygen"], "")) == {"doxygen": "unknown"}


def test_a_compiler_that_only_brings_the_one_that_ran_is_a_carrier():
    audit = audit_of(["gcc-c++"], others=[installed("gcc", direct=False)])
    (line,) = audit.requirements
    assert (line.verdict, line.replace_with, line.is_candidate) == ("no-evidence", ("gcc",), False)
    assert ([finding.code for finding in audit.findings], audit.savings) == (["carrier"], None)


def test_a_line_whose_option_is_on_may_be_there_for_the_headers_that_it_brings():
    output = COMPILES + "+ cmake -DUSE_OPENCL=ON"
    others = [installed(name, direct=False) for name in ("ocl-icd", "opencl-headers")]
    (line,) = audit_of(["ocl-icd-devel"], output, others=others).requirements
    assert (line.verdict, line.replace_with) == ("unknown", ("opencl-headers",))


def test_without_metadata_any_library_may_be_what_brings_a_used_one():
    others = [installed("expat-devel", direct=False)]
    audit = audit_of(["libnotify-devel", "bc"], others=others, links=["libexpat.so.1()(64bit)"])
    assert verdicts(audit) == {"libnotify-devel": "unknown", "bc": "no-evidence"}
    assert "it may be what brings expat-devel" in audit.requirements[1].reason


def test_an_unclaimed_command_casts_doubt_only_on_what_could_hold_it():
    asked = ["bc", "chrpath", "vendor-devtools", "widget-cli"]
    assert [*verdicts(audit_of(asked, COMPILES + "+ genfilelist /x")).values()] == [
        *["no-evidence"] * 2,
        *["unknown"] * 2,
    ]
    found = verdicts(audit_of(["frobnicator", "widget"], COMPILES + "+ widgetize /x"))
    assert found == {"frobnicator": "no-evidence", "widget": "unknown"}


def test_a_folder_that_many_packages_share_is_evidence_for_none():
    asked = ["perl-A", "perl-B", "perl-C", "perl-macros", "perl"]
    audit = audit_of(asked, "+ install -d /usr/share/perl/5.40\ngcc -I/usr/share/perl/5.40 a.c")
    assert [each.evidence for each in audit.requirements] == [()] * 5


def test_libintl_is_glibcs():
    audit = audit_of(["gettext-devel"], COMPILES + "checking for libintl.h... yes")
    assert [(each.verdict, each.evidence) for each in audit.requirements] == [("unknown", ())]


def test_perl_core_is_no_module_and_is_today_called_perl():
    audit = audit_of(["perl"], "+ perl Configure", spec=spec_with("perl-core"))
    assert [(each.status, each.packages, each.verdict) for each in audit.requirements] == [
        ("installed", ("perl",), "used")
    ]
    assert (audit.undeclared, names.module_of("perl-core")) == ((), None)


@pytest.mark.parametrize(
    ("kind", "verdict"),
    [("files-missing", "no-evidence"), ("files-unpackaged", "no-evidence"), ("test", "unknown")],
)
def test_a_build_that_failed_only_in_files_has_shown_its_uses(kind, verdict):
    audit = audit_of(["doxygen"], outcome="failure", failure=Failure(kind, None, "It failed"))
    assert verdicts(audit) == {"doxygen": verdict}


def test_a_check_that_only_validates_files_runs_no_tools_unseen():
    audit = audit_of(["bc"], "+ cd /x\n+ desktop-file-validate a.desktop", phase="%check")
    assert verdicts(audit) == {"bc": "no-evidence"}


def test_the_specs_macros_are_a_use():
    spec = spec_with("systemd-rpm-macros", "%global unit %{_unitdir}/a.service")
    (line,) = audit_of(["systemd-rpm-macros"], spec=spec).requirements
    assert (line.verdict, line.reason, line.evidence[0].place) == (
        "used",
        "the spec uses %_unitdir",
        "app.spec:5",
    )


def test_only_the_compiler_and_a_library_linked_beyond_doubt_are_strong():
    asked = ["gcc", "make", "xz-devel", "vulkan-headers", "vulkan-loader-devel", "llvm-devel"]
    links = ["liblzma.so.5()(64bit)", "libvulkan.so.1()(64bit)", "libLLVM.so.22.1()(64bit)"]
    audit = audit_of(asked, links=links, others=[installed("llvm-static", direct=False)])
    assert set(verdicts(audit).values()) == {"used"}
    strong = [each.name for each in audit.requirements if each.strong]
    assert strong == ["gcc", "llvm-devel", "vulkan-loader-devel", "xz-devel"]


@pytest.mark.parametrize(
    ("requirement", "package"),
    [
        ("pkgconfig(expat) >= 2", "expat-devel"),
        ("pkgconfig(gtk+-3.0)", "gtk3-devel"),
        ("cmake(Qt6Svg)", "qt6-qtsvg-devel"),
        ("python3dist(ruamel-yaml)", "python3-ruamel.yaml"),
        ("perl(File::Find)", "perl-File-Find"),
        ("/usr/bin/xsltproc", "libxslt"),
        ("zlib-devel", "zlib-ng-compat-devel"),
        ("expat-devel(x86-64)", "expat-devel"),
        ("(absent or bison)", "bison"),
        ("(bison if bash)", "bison"),
    ],
)
def test_providers_by_name(requirement, package):
    audit = audit_of([package], spec=spec_with(requirement))
    assert [(each.status, each.packages) for each in audit.requirements] == [("installed", (package,))]
    assert audit.undeclared == ()


def test_an_unmatched_virtual_name_is_unknown_and_may_be_any_leftovers():
    audit = audit_of(["vendor-sdk-devel"], spec=spec_with("pkgconfig(widget)"))
    assert [(each.status, each.verdict) for each in audit.requirements] == [("unknown", "unknown")]
    assert audit.findings == audit.undeclared == ()


def test_generated_requirements_are_apart_and_never_candidates():
    audit = audit_of(["gcc", installed("doxygen", "dynamic")], spec=spec_with("gcc"))
    assert verdicts(audit) == {"gcc": "used"}
    assert [(each.name, each.verdict) for each in audit.generated] == [("doxygen", "unknown")]


def test_costs_without_metadata_are_marked():
    audit = audit_of(["gcc", "doxygen", "xz-devel"])
    assert (audit.savings.names, audit.savings.download_size) == (("doxygen", "xz-devel"), 2000)
    assert audit.savings.installed_size is None
    assert all(each.cost.lower_bound for each in audit.requirements)


def test_each_known_command_and_library_is_evidence_for_its_package():
    for package, commands in KNOWN.commands.items():
        audit = audit_of([package], f"+ {commands[0].replace('*', 'x')} -v")
        assert verdicts(audit) == {package: "used"}
    for package in KNOWN.libraries:
        for library in names.known_libraries(f"{package}-devel"):
            audit = audit_of([f"{package}-devel"], links=[f"lib{library.replace('*', 'x')}.so.1()(64bit)"])
            assert verdicts(audit) == {f"{package}-devel": "used"}


def test_a_log_that_does_not_tell_what_was_asked_for_gives_no_requirements():
    audit = audit_of([installed("doxygen", direct=None)], already_installed=("bash",))
    assert (audit.requirements, [note.code for note in audit.notes]) == ((), ["no-spec"])


@pytest.mark.parametrize(
    ("section", "why"),
    [
        ("%check\nmake test\n", "the build skipped %check"),
        ("%check\n# None.\n%if 0\nmake test\n%endif\n", None),
    ],
)
def test_a_build_that_skipped_its_tests_accuses_nothing(section, why):
    spec = SpecFile("app.spec", f"{spec_with('gtest-devel').text}{section}%files\n")
    assert audit_of(["gtest-devel"], spec=spec).unjudged_because == why


def test_a_quiet_doxygen_is_known_by_its_warnings():
    output = "a.h:7: warning: Member size (variable) of struct box is not documented."
    assert verdicts(audit_of(["doxygen"], COMPILES + output)) == {"doxygen": "used"}
