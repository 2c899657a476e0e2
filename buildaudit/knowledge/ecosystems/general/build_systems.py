"""make, ninja, the autotools, CMake, Meson and pkg-config."""

from functools import partial

from buildaudit.knowledge.facts import Announcement, Ecosystem, RunnerLine, Tool, table, words
from buildaudit.knowledge.failure_rules import CONFIGURE, DRIVERS, NETWORK, RESOURCES, TESTS


def _pkgconfig(text: str) -> str:
    name, *version = text.split()
    return " ".join([f"pkgconfig({name})", *version])


ECOSYSTEM = Ecosystem(
    providers=table("""
        ninja: ninja-build
        pkgconfig pkg-config: pkgconf-pkg-config
    """),
    subpackages=table("pkgconf: libpkgconf"),
    commands=table("""
        autoconf: autoreconf autoheader autom4te
        automake: aclocal
        intltool: intltool*
        libtool: libtoolize
        cmake: ctest cpack
        make: gmake
        ninja-build: ninja
        pkgconfig pkgconf pkgconf-pkg-config: pkg-config pkgconf
    """),
    covers=table("""
        automake: autoconf
        libtool: autoconf automake
        meson: ninja-build
    """),
    needs=table("""
        autoconf: m4 perl-interpreter
        bison flex: m4
        libtool: gcc
        make: guile*
        intltool: automake gettext-devel
        cmake: make cmake-rpm-macros
        meson: python3 python3-setuptools
    """),
    found_silently=("cmake(",),
    tools=(
        Tool("the build tool", r"cmake3?(-rpm-macros)?", ("configure", "install"), "cmake", r"(?i)cmake"),
        Tool("the build tool", r"meson|ninja-build", ("configure", "install"), "meson", r"(?i)meson"),
        Tool(
            "the build tool",
            r"autoconf|automake|libtool|m4",
            ("configure",),
            "autoconf",
            r"configure|\.m4|\.am",
        ),
        Tool("the build tool", "make", ("compile", "install", "other"), "make", "No rule|missing separator"),
    ),
    runs_silently=table("""
        autoreconf autoconf: autoconf automake libtoolize autopoint intltoolize gtkdocize m4 perl
        cmake: make ninja
        meson: ninja python3
        bazel scons waf: *
    """),
    works_through=table("autoreconf: automake m4"),
    m4_macros=table("""
        autoconf-archive: AX_
        intltool: IT_PROG_INTLTOOL AC_PROG_INTLTOOL
        libtool: LT_INIT LT_PREREQ AC_PROG_LIBTOOL AM_PROG_LIBTOOL
        pkgconf-m4: PKG_
    """),
    single_tools=words("autoconf automake cmake intltool libtool m4 make meson ninja-build"),
    loud=words("cmake meson"),
    helpers=words("pkg-config m4"),
    echoed=words("""
        cmake ninja meson pkg-config autoreconf autoconf automake aclocal libtool libtoolize autopoint
        autoheader intltoolize intltool-merge
    """),
    traced=words("autoreconf"),
    signatures={
        ("command", "make"): ["make[1]: ", "make: Entering", "Built target "],
        ("command", "cmake"): ["-- Build files have been written"],
        ("command", "meson"): ["The Meson build system"],
        ("command", "ninja"): ["Found ninja-"],
        ("command", "pkg-config"): [
            "Found pkg-config: ",
            "-- Checking for module",
            "checking pkg-config is at least",
        ],
        ("command", "intltool-merge"): [" ITMRG "],
        # After a patch, make runs them again through automake's `missing`.
        ("command", "automake"): [
            "installing './install-sh'",
            *(f"/missing{quote} {tool}" for quote in ("", "'") for tool in ("aclocal", "automake")),
        ],
        ("command", "autoconf"): ["/missing autoconf", "/missing' autoconf"],
        ("hidden", "make"): [" GEN "],
        ("hidden", "the build system"): ["] Generating "],
    },
    announcements={
        "-- Using system ": Announcement("module", r"([\w+.-]+)", "ZSTD"),
        "pkg-config --": Announcement(
            "pkgconfig",
            r"(?:[\w=-]+ --)*(?:cflags|libs|modversion|variable=\w+) (\w[\w+.-]*)",
            "cflags --libs expat",
        ),
    },
    test_programs=words("ctest"),
    test_arguments=words("check test"),
    runner_lines=(
        RunnerLine(
            "automake",
            ("PASS: ", "FAIL: ", "SKIP: ", "XFAIL: ", "XPASS: "),
            r"(?<!# )(?<!--- )(?P<result>[A-Z]+): (?!\d+\s)(?:\S+ :: )?(?P<name>\S+)(?!\S)(?! \([\w.]+\))",
            "PASS: test-qcdm",
        ),
        RunnerLine(
            "automake",
            ("# TOTAL: ",),
            r"# TOTAL:\s+\d+(?P<labelled>(?:\s+# [A-Z]+:\s+\d+)+)",
            "# TOTAL: 3\n# PASS:  2\n# SKIP:  0\n# FAIL:  1",
        ),
        RunnerLine(
            "automake",
            ("Total Discovered Tests: ",),
            r"[^:]+: \d+(?P<labelled>(?:\s+[A-Z][A-Za-z ]+:\s+\d+ \([\d.]+%\))+)",
            "Total Discovered Tests: 3\n  Passed: 2 (66.67%)\n  Failed: 1 (33.33%)",
        ),
        RunnerLine(
            "ctest",
            ("Test ",),
            r"Test\s+#\d+: (?P<name>\S+) \.*\s*\**"
            "(?P<result>Passed|Failed|Skipped|Not Run|Timeout|Exception)",
            "1/3 Test  #1: parser ...........   Passed    0.01 sec",
        ),
        RunnerLine(
            "meson",
            (" OK ", " FAIL ", " SKIP ", " TIMEOUT ", " ERROR ", " EXPECTEDFAIL "),
            r"(?P<name>\S+)\s+(?P<result>[A-Z]+)\s+\d+\.\d+ ?s\b",
            "1/2 demo:unit / parser        OK              0.01s",
            1,
        ),
        RunnerLine(
            "meson",
            ("Ok: ",),
            r"(?P<labelled>Ok:\s+\d+(?:\s+[A-Z][A-Za-z ]+:\s+\d+(?!\S))+)",
            "Ok:    2\nExpected Fail: 0\nFail:  1",
        ),
    ),
    macros=table("""
        cmake cmake-rpm-macros: %cmake %__cmake %ctest
        meson: %meson
        ninja-build: %ninja_
    """),
    suggestions=table("""
        autoconf: autoconf autoreconf autoheader
        automake: automake aclocal
        cmake: cmake ctest
        intltool: intltool intltoolize
        libtool: libtool libtoolize
        m4: m4
        make: make gmake
        meson: meson
        ninja-build: ninja
        pkgconfig: pkg-config FindPkgConfig
    """),
    suggesters={"cmake": "cmake({})".format, "pkgconfig": _pkgconfig},
)

_meson_error = partial(CONFIGURE.fatal, says="Meson: {what}")
_cmake_error = partial(CONFIGURE.fatal, says="CMake: {what}")
_no_module = partial(CONFIGURE.likely, says="pkg-config did not find {pkgconfig}")

FAILURES = [
    RESOURCES.likely(
        r"<<*** [>>{gap}\] (?:Killed|Error 137)",
        "make[2]: *** [Makefile:9: big.o] Killed",
        says="A step of make's was killed, most likely for lack of memory",
        last=True,
    ),
    NETWORK.fatal(
        r"<<CMake Error>> at \S+ \(message\):{nl}"
        "(?P<what>Each download failed|Failed to clone repository|error: downloading){rest}",
        "CMake Error at download-a.cmake:170 (message):\n  Each download failed!",
        last=True,
    ),
    NETWORK.likely(
        r"(?P<what><<could not get >>\S+?);? is the internet available\?",
        "meson.build:9:6: ERROR: could not get https://example.org/a.tar.gz; is the internet available?",
    ),
    TESTS.test(r"<<FAIL: >>(?P<test>[^\s:]+ :: \S+)", "FAIL: LLVM :: CodeGen/a.ll (12 of 900)"),
    TESTS.test(r"{bol}<<FAIL: >>\s*(?P<test>(?!\d+(?!\S))[\w./]\S*)", "FAIL: tests/parse.sh", common=True),
    TESTS.test(r"{bol}<<XPASS: >>\s*(?P<test>(?!\d+(?!\S))[\w./]\S*)", "XPASS: tests/known-bug.sh"),
    TESTS.test(
        r"{bol}<<ERROR: >>(?P<test>\S+) - (?:exited with status|missing test plan|too few tests){rest}",
        "ERROR: tests/a - exited with status 139",
    ),
    TESTS.test(
        r"(?:FAIL|ERROR) (?P<test>\S+) <<(exit status: >>\d+\)", "ERROR tests/parse.sh (exit status: 99)"
    ),
    TESTS.test(
        r"{bol}<<UNRESOLVED: >>(?P<test>[^\s:]+ :: \S+|\S+)",
        "UNRESOLVED: gcc.dg/a.c compilation failed to produce executable",
        common=True,
    ),
    TESTS.test(
        r"\d+: (?P<test>\S{gap}) <<FAILED (>>\S+\.at:\d+\)", " 12: long names      FAILED (names.at:20)"
    ),
    TESTS.test(
        r"Test #\d+: (?P<test>\S+) \.*<<***>>(?P<why>Failed|Exception: \w+|Timeout|Not Run)(?! \(Disabled)",
        "3/9 Test #3: parse ......***Failed    0.01 sec",
    ),
    TESTS.test(
        r"Test #\d+: (?P<test>\S+) \.*\w+ <<aborted***>>",
        "3/9 Test #3: parse ......Subprocess aborted***Exception:   0.01 sec",
    ),
    TESTS.test(
        r"<<The following tests FAILED:>>{nl}\d+ - (?P<test>\S+)",
        "The following tests FAILED:\n\t  3 - parse (Failed)",
    ),
    TESTS.test(
        r"(?<![\d/])\d+/\d+ {mesonid} <<FAIL>> [\d.]+ ?s",
        " 3/9 a:unit / parse     FAIL     0.01s   exit status 1",
    ),
    TESTS.test(
        r"(?<![\d/])\d+/\d+ {mesonid} <<ERROR>> [\d.]+ ?s",
        " 3/9 parse     ERROR     0.01s   killed by signal 6 SIGABRT",
    ),
    TESTS.test(
        r"(?<![\d/])\d+/\d+ {mesonid} (?P<why><<UNEXPECTEDPASS>>) [\d.]+ ?s",
        "2/4 a / known bug UNEXPECTEDPASS 0.01s",
    ),
    TESTS.test(
        r"(?<![\d/])\d+/\d+ {mesonid} (?P<why><<TIMEOUT>>) [\d.]+ ?s", " 3/9 parse     TIMEOUT     30.01s"
    ),
    CONFIGURE.recovery("<<config.status: creating>>", "config.status: creating Makefile"),
    CONFIGURE.recovery("<<-- Build files have been written to>>", "-- Build files have been written to: /b"),
    CONFIGURE.recovery("<<Build targets in project:>>", "Build targets in project: 4"),
    CONFIGURE.recovery("<<is buildable: NO (disabling)>>", "Subproject  a is buildable: NO (disabling)"),
    CONFIGURE.fatal(
        r"<<configure: error: >>(?P<what>Package requirements \({gap}\) were not met)",
        "configure: error: Package requirements (glib-2.0 >= 2.40) were not met:",
    ),
    CONFIGURE.fatal(
        "<<configure: error: >>(?P<what>no acceptable (?P<compiler>C) compiler found){rest}",
        "configure: error: no acceptable C compiler found in $PATH",
    ),
    CONFIGURE.harmless(r"<<configure: error: in>> \S+:", "configure: error: in `/builddir/build/BUILD/a-1':"),
    CONFIGURE.fatal(
        r'<<configure: error: >>(?P<what>(?:[^\s:]+ ){0,5}?[<"]?(?P<header>{name}\.h)\b{rest})',
        "configure: error: cannot find zlib.h, install the development files",
    ),
    CONFIGURE.fatal(
        "<<configure: error: >>"
        "(?P<what>(?P<tool>{name}) (?:is required|(?:was )?not found|is missing){rest})",
        "configure: error: flex is required",
    ),
    CONFIGURE.fatal(
        "<<configure: error:>>{nl}(?P<what>{rest})", "configure: error: C compiler cannot create executables"
    ),
    CONFIGURE.fatal(
        r"{word}\.(?:ac|in|am|m4):\d+: <<error: >>(?P<what>{rest})",
        "configure.ac:12: error: possibly undefined macro: AC_PROG_LIBTOOL",
    ),
    CONFIGURE.likely(
        r"<<configure: line>> \d+: (?P<what>syntax error{rest})",
        "./configure: line 40: syntax error near unexpected token `A,'",
    ),
    _no_module(
        r"(?:No package|Package) '(?P<pkgconfig>{name})'(?:, required by '\S+',)?(?: not)?<< found>>",
        "Package 'glib-2.0', required by 'virtual:world', not found",
    ),
    _no_module(
        "Package (?P<pkgconfig>{name}) <<was not found in the pkg-config search path>>",
        "Package gtk4 was not found in the pkg-config search path.",
    ),
    _no_module(
        r"<<Package dependency requirement>> '(?P<pkgconfig>[^'\n]+)' could not be satisfied",
        "Package dependency requirement 'gtk4 >= 4.18' could not be satisfied.",
    ),
    _cmake_error(
        r"<<CMake Error>>{cmakeplace}(?P<what>Could NOT find (?P<finder>[\w+-]+){paragraph})",
        "CMake Error at /usr/share/cmake/Modules/FindPackageHandleStandardArgs.cmake:233 (message):\n"
        "  Could NOT find ZLIB (missing: ZLIB_LIBRARY ZLIB_INCLUDE_DIR)",
    ),
    CONFIGURE.fatal(
        "<<CMake Error>>{cmakeplace}(?:By not providing{far})?(?P<what>Could{nl}not{nl}find{nl}a{nl}"
        '(?:package{nl})?configuration{nl}file{nl}(?:provided{nl}by|for{nl}package){nl}"(?P<cmake>{name})")',
        "CMake Error at CMakeLists.txt:9 (find_package):\n"
        '  Could not find a package configuration file provided by "Qt6Svg" with any',
        says="CMake did not find a suitable package {cmake}",
    ),
    CONFIGURE.fatal(
        "<<CMake Error>>{cmakeplace}"
        "(?P<what>The following required packages were not found:{nl}- (?P<pkgconfig>{name}))",
        "CMake Error at FindPkgConfig.cmake:645 (message):\n"
        "  The following required packages were not found:\n\n   - libusb-1.0",
        says="pkg-config did not find {pkgconfig}",
    ),
    _cmake_error(
        r"<<CMake Error>>{cmakeplace}(?P<what>No CMAKE_(?P<compiler>\w+)_COMPILER could be found)",
        "CMake Error at CMakeLists.txt:2 (project):\n  No CMAKE_CXX_COMPILER could be found.",
    ),
    CONFIGURE.fatal(
        r"<<REQUIRED packages have not been found:>>{nl}\* "
        r"(?P<what>(?P<cmake>(?:KF|Qt)\d\w+)|(?P<finder>[\w+-]+))",
        "-- The following REQUIRED packages have not been found:\n\n * KF6Svg (required version >= 6.1)",
        says="CMake did not find the required package {what}",
    ),
    CONFIGURE.fatal(
        r"<<they are set to NOTFOUND.>>{far}CMake files:{nl}(?P<what>\S+)",
        "CMake Error: The following variables are used in this project, but they are set to NOTFOUND.\n"
        "Please set them or make sure they are set and tested correctly in the CMake files:\nFOO_LIB",
        says="CMake found nothing for the variable {what}",
    ),
    _cmake_error(
        r"<<CMake Error>> at \S*cmake_install\.cmake:\d+ \(\w+\):{nl}(?P<what>{paragraph})",
        'CMake Error at b/cmake_install.cmake:46 (file):\n  file INSTALL cannot find "b/a": No\n'
        "  such file or directory.",
        kind="install",
    ),
    _cmake_error(
        "<<CMake Error>>{cmakeplace}(?P<what>{paragraph})",
        "CMake Error at CMakeLists.txt:1 (cmake_minimum_required):\n"
        "  Compatibility with CMake < 3.5 has been removed from CMake.",
    ),
    CONFIGURE.fatal(
        r"<<fallback subproject for the dependency>> (?P<pkgconfig>{name}){nl}\S+ ERROR: "
        "(?P<what>Automatic wrap-based{rest})",
        "Looking for a fallback subproject for the dependency zix-0\n\n"
        "meson.build:9:6: ERROR: Automatic wrap-based subproject downloading is disabled",
        says="Meson did not find {pkgconfig}, and may not download it",
    ),
    _meson_error(
        "<<ERROR: >>(?P<what>{gap}Invalid version(?: of dependency)?, need {q}{name}{q}{rest})",
        "meson.build:9:6: ERROR: Invalid version of dependency, need 'gtk4' ['>= 4.18'] found '4.14.5'.",
    ),
    _meson_error(
        "<<ERROR: >>(?P<what>Dependency (?:lookup for )?{q}?(?P<pkgconfig>{name}){q}? (?:not found"
        "|with method|is required but not found){rest})",
        'meson.build:9:6: ERROR: Dependency "gtk4" not found, tried pkgconfig and cmake',
        fetches=True,
    ),
    _meson_error(
        r"<<ERROR: >>(?P<what>Program '(?P<command>{name})[^'\n]*' not found{rest})",
        "meson.build:9:6: ERROR: Program 'msgfmt' not found or not executable",
    ),
    _meson_error(
        r"<<ERROR: >>(?P<what>C\S* (?:shared or static library '(?P<library>{name})'"
        "|header '(?P<header>{name})') not (?:found|usable))",
        "meson.build:9:6: ERROR: C shared or static library 'z' not found",
    ),
    CONFIGURE.fatal(
        r"<<ERROR: >>(?P<what>Unknown compiler\(s\): \[\['(?P<command>{name})'){rest}",
        "meson.build:1:0: ERROR: Unknown compiler(s): [['c++'], ['g++']]",
        says="The command {command} was not found",
    ),
    _meson_error(
        r"<<ERROR: >>(?P<what>\S+ is missing modules: (?P<module>[\w.]+){rest})",
        "meson.build:2:17: ERROR: python3 is missing modules: jinja2",
    ),
    _meson_error(
        r"{word}(?:\.build|\.txt|\.options):\d+:\d+: <<ERROR: >>(?P<what>{rest})",
        'meson.build:1:0: ERROR: Unknown options: "docs"',
    ),
    DRIVERS.recovery(r"Error \d+ <<(ignored)>>", "make[1]: [Makefile:9: clean] Error 1 (ignored)"),
    DRIVERS.fatal(
        "<<*** No rule to make target>> {rest}", "make: *** No rule to make target 'install'.  Stop."
    ),
    DRIVERS.fatal(
        "<<*** No targets specified and no makefile found>>",
        "make: *** No targets specified and no makefile found.  Stop.",
    ),
    DRIVERS.fatal(r"{word}:\d+: <<*** >>{gap}Stop\.", "Makefile:12: *** missing separator.  Stop."),
    DRIVERS.fatal(
        "<<ninja: error:>> {rest}",
        "ninja: error: 'a.h', needed by 'b.o', missing and no known rule to make it",
    ),
    DRIVERS.stop(
        r"make(?:\[\d+\])?: <<*** [>>{gap}\] (?:Error \d+|\w+)",
        "make[2]: *** [Makefile:9: a.o] Error 1",
        kind="compile",
    ),
    DRIVERS.start(
        r"{bol}<<FAILED: >>(?:\[code=\d+\] )?\S+", "FAILED: src/a.p/a.c.o", kind="compile", common=True
    ),
    DRIVERS.stop("<<ninja: build stopped>>", "ninja: build stopped: subcommand failed.", kind="compile"),
    DRIVERS.harmless(r"# (?:<<ERROR: >>)\s*\d+", "# ERROR: 0"),
]
