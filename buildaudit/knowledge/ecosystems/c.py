"""The toolchain of C, C++ and Fortran: compilers, linkers, parser generators and GoogleTest."""

from functools import partial

from buildaudit.knowledge.facts import Ecosystem, RunnerLine, Tool, table, words
from buildaudit.knowledge.failure_rules import COMPILE, LINK, REASONS, RESOURCES, TESTS

C_SOURCE = r"\.(?:c|cc|cpp|cxx|C|h|hh|hpp|f|f90|cu|S)\b|\bcc1|\bg(?:cc|\+\+)\b|\bclang"

# The C library and the compilers' own.
TOOLCHAIN_LIBRARIES = words("""
    c m dl rt pthread util resolv nsl anl mvec crypt gcc_s stdc++ gomp atomic gfortran quadmath asan ubsan
    tsan
""")
# The headers of the C library, the kernel and the compilers. Those of C++ have no ending.
_TOOLCHAIN_HEADERS = words("""
    aio alloca argp assert byteswap complex cpio cpuid ctype cxxabi dirent dlfcn elf endian err errno error
    execinfo fcntl features fenv float fnmatch fts ftw getopt glob grp iconv ifaddrs inttypes iso646 langinfo
    libgen libintl limits link locale malloc math memory mntent mqueue netdb obstack omp paths poll printf
    pthread pty pwd regex resolv sched search semaphore setjmp shadow signal spawn stdalign stdarg stdatomic
    stdbool stddef stdint stdio stdio_ext stdlib stdnoreturn string strings syscall sysexits syslog tar termio
    termios tgmath threads time uchar ucontext unistd unwind utime utmp utmpx values wait wchar wctype wordexp
""")
TOOLCHAIN_FOLDERS = words("arpa asm asm-generic bits gnu linux net netinet netpacket scsi sys")
_OTHERS_IN_THOSE = words("sys/acl.h sys/apparmor.h sys/capability.h sys/psx_syscall.h sys/sdt.h")
_FRAMEWORKS = "gtest-devel gmock-devel catch*-devel *cmocka-devel cppunit-devel"


def is_toolchain_header(path: str) -> bool:
    folder, slash, _ = path.partition("/")
    if slash:
        return folder in TOOLCHAIN_FOLDERS and path not in _OTHERS_IN_THOSE
    is_of_cxx = "." not in path and path.islower()
    return is_of_cxx or path.removesuffix(".h") in _TOOLCHAIN_HEADERS or path.endswith("intrin.h")


def is_toolchain_library(soname: str) -> bool:
    name = soname.partition(".so")[0].removeprefix("lib")
    return name in TOOLCHAIN_LIBRARIES or name.startswith(("ld-", "ld64"))


ECOSYSTEM = Ecosystem(
    versions={
        r"^(?:gcc-toolset|devtoolset|llvm-toolset)-[\d.]+-": "gcc-toolset-13-gcc-c++",
        r"(?<=^gcc)\d+|(?<=^clang)\d+|(?<=^llvm)\d+": "clang18",
    },
    providers=table("""
        c++_compiler g++: gcc-c++
        c_compiler: gcc
    """),
    subpackages=table("""
        gcc: cpp libgcc libgcc_s libstdc++ libgomp libatomic libasan libhwasan liblsan libubsan libtsan
        gcc: libquadmath libgfortran libitm
        glibc: libnsl nscd
    """),
    commands=table("""
        binutils: ar as ld ld.bfd nm objcopy objdump ranlib readelf strings strip
        bison byacc: yacc
        clang: clang++
        dejagnu: runtest
        flex: lex
        gcc: cc gcc-ar gcov
        gcc-c++: g++ c++
        gcc-gfortran gcc-fortran: gfortran f95
        lld: ld.lld
    """),
    libraries=table("""
        binutils: bfd opcodes iberty plugin-api
        gcc-c++ libstdc++: stdc++ c++
        gcc-gfortran: gfortran
        glibc: 'libc'
        gtest gmock: gtest gmock -lgtest gtest/ FindGTest
        kernel: linux 'include/linux' 'include/asm'
        libstdc++: 'include/c++'
    """),
    covers=table("""
        clang: libstdc++-devel binutils glibc-devel glibc-headers kernel-headers libxcrypt-devel
        gcc: binutils glibc-devel glibc-headers glibc-headers-x86 kernel-headers libxcrypt-devel cpp
        gcc-c++ gcc-gfortran: gcc libstdc++-devel binutils glibc-devel glibc-headers kernel-headers cpp
    """),
    needs=table("""
        gcc: make libatomic libasan libubsan annobin annobin-plugin-gcc gcc-plugin-annobin
        annobin: llvm-libs
        annobin annobin-plugin-gcc: annobin-docs
        kernel*-devel libgccjit: gcc
        emacs*: libgccjit
        cpp: libmpc isl libisl
        gcc-gfortran: libgfortran libquadmath-devel
        glibc-devel: glibc-headers* kernel-headers libxcrypt-devel
        libstdc++-devel: glibc-devel
        clang: clang-libs gcc-c++ llvm
        clang-libs lld-libs lldb: llvm-libs
        llvm-libs: libedit libz3 z3-libs
    """),
    switched=table(f"test tests testing: {_FRAMEWORKS}"),
    for_testing=words(f"{_FRAMEWORKS} check-devel pkgconfig(check) pkgconfig(cmocka) pkgconfig(gtest)"),
    single_tools=words("bison byacc flex gperf nasm ragel re2c swig yasm"),
    inputs=table("""
        bison yacc: .y .yy .ypp
        flex lex: .l .ll .lpp
    """),
    may_need=table("*-devel: glibc-devel"),
    followers=words("annobin(?!-docs).* gcc-plugin-annobin"),
    tools=(
        Tool(
            "the compiler",
            r"(gcc-toolset-\d+-|devtoolset-\d+-)?(gcc\d*(-c\+\+|-gfortran)?|clang\d*)",
            ("compile",),
            "gcc-c++",
            C_SOURCE,
            45,
        ),
        Tool("the compiler", r"gcc\d*(-c\+\+)?|clang\d*", ("link", "configure"), "gcc", weight=20),
        Tool(
            "the system's headers",
            r"glibc-(devel|headers.*)|kernel-headers|libstdc\+\+-devel",
            ("compile",),
            "glibc-devel",
            C_SOURCE,
            15,
        ),
        Tool("the linker", r"binutils(-gold)?|lld|mold", ("link",), "binutils"),
        Tool(
            "the default build flags",
            r"redhat-rpm-config|annobin.*|gcc-plugin-annobin",
            ("compile", "link", "configure"),
            "redhat-rpm-config",
            weight=12,
        ),
    ),
    toolchain=words(r"""
        (gcc-toolset-\d+-|devtoolset-\d+-|mingw\d+-|ucrt64-)?(gcc\d*(-c\+\+|-gfortran)?|binutils(-gold)?)
        gcc-(gnat|gdc|go|objc) ldc (clang|lld|flang)\d*
        llvm\d*-libs mold glibc(-devel)? libstdc\+\+\d*(-devel)? redhat-rpm-config
    """),
    compilers=words("gcc cc g++ c++ clang clang++ gfortran"),
    runs_silently=table("""
        g++ c++ gfortran clang clang++: gcc
        kbuild: *
    """),
    works_through=table("gcc cc g++ c++: binutils glibc-devel kernel-headers"),
    helpers=words("ar ccache ld.lld mold"),
    echoed=words("""
        gcc g++ c++ clang clang++ gfortran nasm yasm swig bison byacc yacc flex gperf ragel objcopy ld.lld
        ccache
    """),
    traced=words("g++ gcc"),
    signatures={
        ("command", "cc"): [
            " cc -",
            # make leaves a space for each empty variable.
            *(f"\ncc{' ' * spaces}-" for spaces in range(1, 7)),
            "C compiler for the host machine: ",
            "checking whether the C compiler works... yes",
            " CCLD ",
        ],
        ("command", "c++"): ["C++ compiler for the host machine: ", " CXXLD "],
        ("command", "yacc"): [" YACC "],
        ("command", "lex"): [" LEX "],
        ("command", "bison"): ["[BISON]"],
        ("command", "flex"): ["[FLEX]"],
        ("library", "gtest"): ["[==========] "],
        ("hidden", "kbuild"): [" MODPOST ", " HOSTCC "],
    },
    flags=words("CFLAGS CXXFLAGS CPPFLAGS FFLAGS FCFLAGS LDFLAGS CC CXX"),
    runner_lines=(
        RunnerLine(
            "gtest",
            (" OK ] ", " FAILED  ] ", " FAILED ] ", " SKIPPED ] "),
            r"\[\s+(?P<result>[A-Z]+)\s+\] (?P<name>[A-Za-z]\S*\.[^\s,]+)",
            "[       OK ] Io.Read (0 ms)",
            1,
        ),
    ),
    suggestions=table("""
        bison: bison FindBISON
        byacc: yacc
        clang: clang clang++
        flex: flex lex FindFLEX
        gcc: gcc cc
        gcc-c++: g++ c++ cc1plus
        gcc-gfortran: gfortran f951
        gcc-objc: cc1obj
        gperf: gperf
        libatomic: -latomic
        nasm: nasm
        swig: swig FindSWIG
    """),
    suggesters={"compiler": {"C": "gcc", "CXX": "gcc-c++", "Fortran": "gcc-gfortran"}.get},
)

_killed = partial(RESOURCES.fatal, says="{program} was killed, most likely for lack of memory")

FAILURES = [
    _killed(
        r"<<Killed signal terminated program>> (?P<program>\S+)",
        "g++: fatal error: Killed signal terminated program cc1plus",
    ),
    _killed(
        r"<<Killed (program>> (?P<program>[^\s)]+)\)",
        "g++: internal compiler error: Killed (program cc1plus)",
    ),
    _killed(
        "(?P<program>{word}) <<terminated with signal 9>>",
        "collect2: fatal error: ld terminated with signal 9 [Killed]",
    ),
    RESOURCES.fatal(
        "<<unable to execute command: Killed>>",
        "clang++: error: unable to execute command: Killed",
        says="The compiler or linker was killed, most likely for lack of memory",
    ),
    RESOURCES.likely(
        "<<std::bad_alloc>>(?={q})", "terminate called after throwing an instance of 'std::bad_alloc'"
    ),
    TESTS.test(r"\[ <<FAILED>> \] (?P<test>[A-Za-z_][^\s,]*)", "[  FAILED  ] Parser.Empty (0 ms)"),
    # Several C++ runners write a failed check as a compiler writes an error.
    TESTS.test(
        r'\(\d+\): (?:fatal )?<<error: in ">>(?P<test>[^"\n]+)": (?P<why>{rest})',
        'a.cpp(12): error: in "a/parses": check b == 4 has failed [3 != 4]',
    ),
    TESTS.test(
        r"<<error: Failure in >>(?P<test>TEST\(\w+, \w+\)|\w+(?=:))(?:: (?P<why>{rest}))?",
        "a.cpp:12: error: Failure in TEST(Parser, Empty)",
    ),
    TESTS.test(
        r"(?<!\S)In (?P<test>\w+<<::test>>\w*):{nl}\S+:\d+: Error: (?P<why>{rest})",
        "In Parser::testEmpty:\na.h:12: Error: Expected (b == 4), found (3 != 4)",
    ),
    TESTS.test(
        r"<<TEST CASE: >>\s*(?P<test>\S{gap}){nl}\S+:\d+: (?:FATAL )?ERROR: (?P<why>{rest})",
        "TEST CASE:  parses\n\na.cpp:12: ERROR: CHECK( b == 4 ) is NOT correct!",
    ),
    TESTS.test(r"\d<<) test: >>(?P<test>\S+) \([FE]\)", "1) test: ParserTest::testEmpty (F) line: 12 a.cpp"),
    REASONS.detail(
        r"{word}:\d+<<: Failure>>{nl}(?P<what>{rest})",
        "a_test.cc:9: Failure\nExpected equality of these values:",
    ),
    LINK.fatal(
        r"<<undefined reference to>> {q}(?P<symbol>[^'\n]{1,200}?){q}",
        "/usr/bin/ld: a.o: in function `main':\na.c:(.text+0x5): undefined reference to `b'",
        says="Undefined reference to {symbol}",
    ),
    LINK.fatal(
        r"<<undefined reference to symbol>> '(?P<symbol>[^'\s]+)'",
        "/usr/bin/ld: a.o: undefined reference to symbol 'cos@@GLIBC_2.2.5'",
        says="Undefined reference to {symbol}",
    ),
    LINK.fatal(
        r"<<error: undefined >>(?:hidden )?symbol: (?P<symbol>[^\s(]+(?:\([^)\n]{0,200}\))?)",
        "ld.lld: error: undefined symbol: b",
        says="Undefined reference to {symbol}",
    ),
    LINK.fatal(
        r"<<multiple definition of>> {q}(?P<symbol>[^'\n]{1,200}?){q}",
        "/usr/bin/ld: b.o:(.bss+0x0): multiple definition of `count'; a.o: first defined here",
        says="Multiple definitions of {symbol}",
    ),
    LINK.fatal(
        "<<cannot find -l>>(?P<library>{name})",
        "/usr/bin/ld: cannot find -lz: No such file or directory",
        says="The linker did not find the library {library}",
    ),
    LINK.fatal(
        "<<unable to find library -l>>(?P<library>{name})",
        "ld.lld: error: unable to find library -lz",
        says="The linker did not find the library {library}",
    ),
    LINK.fatal(
        r"(?P<what><<relocation >>R_\w+ against {gap}can ?not be used{rest})",
        "/usr/bin/ld: a.o: relocation R_X86_64_32 against `.rodata' can not be used when making a PIE "
        "object; recompile with -fPIE",
    ),
    LINK.fatal(
        "<<relocation truncated to fit>>{rest}",
        "a.c:(.text+0x1): relocation truncated to fit: R_X86_64_PC32 against `.bss'",
    ),
    LINK.fatal(
        r"(?:\bld\.\w+|\bld|mold): (?:fatal )?<<error: >>(?P<what>{rest})",
        "/usr/bin/ld: error: a has a LOAD segment with RWX permissions",
    ),
    LINK.likely(
        r"\S*<<bin/ld>>(?:\.\w+)?: (?!warning|skipping|NOTE|\S+ (?:in function|warning)|{gap}:\n)"
        "(?P<what>{rest})",
        "/usr/bin/ld: unrecognized option '-specs=a'",
    ),
    COMPILE.harmless(
        r"(?:<<conftest.>>\w+):\d+(?::\d+)?: {rest}",
        "conftest.c:9:10: fatal error: ac_nonexistent.h: No such file or directory",
    ),
    COMPILE.harmless(
        r"<<CMakeFiles/CMake>>(?:Tmp|Scratch)/\S+: {rest}",
        "/b/CMakeFiles/CMakeScratch/TryCompile-a/src.c:2:3: error: unknown type name 'a'",
    ),
    COMPILE.fatal(
        r"{place}: (?:fatal )?<<error: >>(?P<header>[^\s:]+): No such file or directory",
        "a.c:1:10: fatal error: zlib.h: No such file or directory",
        says="The header {header} was not found",
    ),
    COMPILE.fatal(
        r"{place}: fatal <<error: >>'(?P<header>[^\s']+)' file not found",
        "a.c:1:10: fatal error: 'zlib.h' file not found",
        says="The header {header} was not found",
    ),
    COMPILE.fatal(
        "<<cannot execute>> {q}(?P<command>cc1plus|cc1obj|f951){q}{rest}",
        "gcc: fatal error: cannot execute 'cc1plus': execvp: No such file or directory",
    ),
    COMPILE.fatal(
        "<<internal compiler error:>> (?P<what>{rest})",
        "a.c:9:1: internal compiler error: in expand_expr, at expr.cc:100",
        says="The compiler crashed: {what}",
    ),
    COMPILE.fatal(
        r"<<{standard input}:>>\d+: Error: (?P<what>{rest})",
        "{standard input}:12: Error: unrecognized opcode: `pause'",
        says="The assembler: {what}",
    ),
    COMPILE.fatal(
        "{bol}(?:Fatal )?Error: (?P<what>{gap}<< at (1)>>{rest})",
        "Error: Type mismatch in argument 'x' at (1); passed INTEGER(4) to REAL(4)",
    ),
    COMPILE.stop(
        r"(?:collect2|clang\S*): <<error: >>(?:ld returned|linker command failed){rest}",
        "collect2: error: ld returned 1 exit status",
        kind="link",
    ),
    COMPILE.fatal(
        r"(?<![\w.])(?:cc1\w*|lto1|f951|g?cc|[gc]\+\+|clang(?:\+\+)?(?:-\d+)?|gfortran): "
        "(?:fatal )?<<error: >>(?P<what>{rest})",
        "gcc: error: unrecognized command-line option ‘-m64’",
    ),
    COMPILE.fatal("<<ERROR: modpost:>> (?P<what>{rest})", 'ERROR: modpost: "a_b" [c.ko] undefined!'),
]
