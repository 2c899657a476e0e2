"""The errors that one change to a distribution sets off in many packages, each with an example.

A pattern is tried on the error's words, in which all quotation marks are `'`. Its groups fill the title,
and failures with equal titles are one group. `name` is what the error misses or complains of.
"""

from typing import Literal

from buildaudit.knowledge.facts import table, words
from buildaudit.model.record import Record

SymptomKind = Literal[
    "dependency", "header", "symbol", "module", "api", "diagnostic", "policy", "update", "error", "own"
]

PYTHON = r"python[\d.]*(?:-libs|-devel)?"
C_LIBRARY = r"glibc(?:-devel|-headers.*)?|kernel-headers|libstdc\+\+-devel"
_SETUPTOOLS = r"python[\d.]*-setuptools"
_CMAKE = r"cmake3?"
_RPM = r"rpm(?:-build)?"
_ID = r"(?P<name>[A-Za-z_][\w:]*)"
_OWNER = r"(?:const )?(?:struct |class |union )?(?P<owner>[A-Za-z_][\w:]*)"


class SymptomRule(Record):
    kind: SymptomKind
    pattern: str
    example: str
    title: str = ""
    """The default names what is missing, as suits the kind."""
    tool: str | None = None
    """A pattern of the packages whose update sets it off. For a diagnostic, the default is the compiler."""


_R = SymptomRule

SPECIFIC = (
    _R("header", r"^The header (?P<name>\S+) was not found", "The header a/b.h was not found"),
    _R("module", r"No module named '?(?P<name>\w+(?:\.\w+)*)", "ModuleNotFoundError: No module named 'imp'"),
    _R("module", r"The Python module (?P<name>\S+) was not found", "The Python module imp was not found"),
    _R(
        "api",
        r"module '(?P<owner>[\w.]+)' has no attribute '(?P<name>\w+)'",
        "AttributeError: module 'ast' has no attribute 'Str'",
    ),
    _R(
        "api",
        r"cannot import name '(?P<name>\w+)' from '(?P<owner>[\w.]+)'",
        "ImportError: cannot import name 'Mapping' from 'collections' (/usr/lib64/python3.10/collections)",
    ),
    _R(
        "api",
        r"has no attribute '(?:assert(?:(?:Not)?(?:Almost)?Equals|(?:Not)?RegexpMatches|RaisesRegexp|_"
        r"|DictContainsSubset)|fail(?:If|Unless)\w*)'",
        "AttributeError: 'TestA' object has no attribute 'assertEquals'",
        "unittest lacks its old aliases, such as assertEquals",
        PYTHON,
    ),
    _R(
        "api",
        r"There is no current event loop in thread",
        "RuntimeError: There is no current event loop in thread 'MainThread'.",
        "asyncio does not make an event loop unasked",
        PYTHON,
    ),
    _R(
        "api",
        r"ConfigParser' object has no attribute 'readfp'",
        "AttributeError: 'RawConfigParser' object has no attribute 'readfp'",
        "configparser lacks readfp",
        PYTHON,
    ),
    _R(
        "api",
        r"Can't (?:pickle|get) local object",
        "_pickle.PicklingError: Can't pickle local object <function a.<locals>.b at 0x7f00>",
        "A local object cannot be pickled, as for a process that is not forked",
        PYTHON,
    ),
    _R(
        "api",
        r"invalid command 'test'",
        "error: invalid command 'test'",
        "setup.py has no command test",
        _SETUPTOOLS,
    ),
    _R(
        "policy",
        r"Compatibility with CMake < (?P<version>[\d.]*\d) has been removed",
        "CMake: Compatibility with CMake < 3.5 has been removed from CMake.",
        "CMake dropped compatibility with versions before {version}",
        _CMAKE,
    ),
    _R(
        "policy",
        r"[Pp]olicy '?(?P<policy>CMP\d{4})",
        "CMake: Policy CMP0026 may not be set to OLD behavior",
        "CMake enforces the policy {policy}",
        _CMAKE,
    ),
    _R(
        "policy",
        r"%patchN is obsolete",
        "%patchN is obsolete, use %patch N (or %patch -P N): %patch0 -p1",
        "rpm refuses %patchN",
        _RPM,
    ),
    _R(
        "policy",
        r"^%files lists \S+\.la,",
        "%files lists /usr/lib64/liba.la, which the build did not install",
        "%files lists a libtool archive, which rpm deletes",
        _RPM,
    ),
    _R(
        "dependency",
        r"(?:pkg-config did not find|Meson did not find|Meson: Dependency) '?(?P<name>[\w.+-]*[\w+])",
        "Meson: Dependency 'gtk4' not found, tried pkgconfig and cmake",
        "pkg-config does not find {name}",
    ),
    _R(
        "dependency",
        r"CMake(?:: Could NOT find| did not find (?:a suitable|the required) package) (?P<name>[\w.+-]*\w)",
        "CMake: Could NOT find ZLIB (missing: ZLIB_LIBRARY)",
        "CMake does not find {name}",
    ),
    _R(
        "dependency",
        r"Can't locate (?P<name>\S+)\.pm in @INC|The Perl module (?P<other>\S+)\.pm was not found",
        "Can't locate Test/More.pm in @INC",
        "The Perl module {name}.pm is missing",
    ),
    _R(
        "symbol",
        rf"(?:Undefined reference to|undefined symbol:) {_ID}(?![\w ]*for )",
        "undefined symbol: a_b",
    ),
    _R(
        "symbol",
        rf"(?:implicit declaration of|call to undeclared) function '{_ID}'",
        "call to undeclared function 'a_b'",
    ),
    _R("symbol", rf"'{_ID}' (?:is not a member of|in namespace) '{_OWNER}", "'b' is not a member of 'a'"),
    _R(
        "symbol",
        rf"'{_OWNER}[^']*'(?: {{aka [^}}]*}})? has no member named '{_ID}'",
        "'struct a_t' has no member named 'b'",
    ),
    _R(
        "symbol",
        rf"no (?:member|type) named '{_ID}' in (?:namespace )?'{_OWNER}",
        "no member named 'b' in 'a'",
    ),
    _R(
        "symbol",
        rf"'{_ID}' (?:undeclared|was not declared|has not been declared|does not name a type)",
        "'A_B' undeclared (first use in this function)",
    ),
    _R("symbol", rf"(?:unknown type name|undeclared identifier) '{_ID}'", "unknown type name 'a_t'"),
    _R(
        "symbol",
        rf"(?:too (?:many|few) arguments to function|passing argument \d+ of|conflicting types for"
        rf"|no matching function for call to) '(?:[^'(]* \**)?{_ID}['(]",
        "too few arguments to function 'int a_b(int)'",
    ),
    _R("symbol", rf"'(?:[^'(]* \**)?{_ID}(?:\([^']*)?' is deprecated", "'a_b' is deprecated: Since 3.0"),
)

_C23_WORD = "'(?:bool|true|false|nullptr|constexpr|typeof|alignas|alignof|static_assert|thread_local)'"
_FIXED_WIDTH = r"(?:std::)?u?int(?:(?:_least|_fast)?\d+|ptr|max)_t|U?INT\d+_(?:MAX|MIN|C)"
OF_THE_LANGUAGE = rf"std::.*|{_FIXED_WIDTH}|(?:s?size|ptrdiff|time|off|pid)_t|va_list|make_(?:pair|tuple)"
"""Any package may stumble over these names, so two that do share no library."""

DIAGNOSTICS = (
    _R(
        "diagnostic",
        rf"{_C23_WORD} cannot be defined via|cannot use keyword {_C23_WORD}"
        rf"|expected .*(?:identifier|'\(').* before {_C23_WORD}|{_C23_WORD} is a keyword with '-std=c23",
        "'bool' cannot be defined via 'typedef'",
        "A name is a keyword in C23",
    ),
    _R(
        "diagnostic",
        rf"'(?:{_FIXED_WIDTH})' (?:does not name|was not declared|has not been|is not a member|in namespace)"
        r"|is defined in header '<cstdint>'",
        "'uint32_t' does not name a type",
        "<cstdint> is used and not included",
    ),
    _R(
        "diagnostic",
        r"is defined in header '<(?P<header>\w+)>'",
        "note: 'std::sort' is defined in header '<algorithm>'",
        "<{header}> is used and not included",
    ),
    _R(
        "diagnostic",
        r"' (?:is not a member of|in namespace) 'std'",
        "'find_if' is not a member of 'std'",
        "A name is missing from namespace std",
    ),
    _R(
        "diagnostic",
        r"too many arguments to function .*; expected 0, have"
        r"|(?:arguments|argument '\w+') doesn't match prototype"
        r"|conflicting types for '\w+'; have '[^']*\(void\)'"
        r"|note: previous declaration of '\w+' with type '[^']*\(void\)'",
        "too many arguments to function 'a'; expected 0, have 2",
        "Empty parentheses declare no parameters in C23",
    ),
    _R(
        "diagnostic",
        r"\[-W(?:error[=,](?:-W)?)?(?!error\]|deprecated-declarations)(?P<flag>[\w+-]+)=?\d?\]",
        "assignment to 'int' from 'char *' makes integer from pointer without a cast [-Wint-conversion]",
        "Error -W{flag}",
    ),
    _R(
        "diagnostic",
        r"^Multiple definitions of \w+$",
        "Multiple definitions of count",
        "A symbol is defined in several files",
    ),
    _R(
        "diagnostic",
        r"^The compiler crashed: (?P<where>in \w+, at \S+)",
        "The compiler crashed: in expand_expr, at expr.cc:100",
        "The compiler crashes {where}",
    ),
    _R(
        "diagnostic",
        r"(?:Type|Rank) mismatch (?:in|between actual) argument",
        "Type mismatch in argument 'x' at (1); passed INTEGER(4) to REAL(4)",
        "gfortran refuses arguments that do not match",
        r"gcc\d*-gfortran",
    ),
    _R(
        "diagnostic",
        r"non-constant format string in call to",
        "non-constant format string in call to fmt.Errorf",
        "go vet refuses a format string that is not constant",
        r"golang(?:-bin)?",
    ),
    _R(
        "diagnostic",
        r"(?:Source|Target) option [\d.]+ is no longer supported",
        "Source option 6 is no longer supported. Use 8 or later.",
        "The JDK no longer compiles for an old release of Java",
        r"java-.*-devel",
    ),
)

SAYING_NOTHING = {
    r"\*\*\* \[|exit (?:status|code)|ld returned|subcommand failed|errors occurred": "*** [all] Error 2",
    r"^\++ |Leaving directory": "+ ./build",
}
"""These name the program that stopped, which need not be at fault."""

COMMONPLACE = {
    r"^(?:expected|invalid|cannot (?:convert|bind)|could not convert|no match|static assertion|#error)": (
        "expected ';' before 'int'"
    ),
    r"undeclared|not declared|not been declared|has no member|not a member|not name a type|unknown type": (
        "'i' undeclared"
    ),
    r"arguments to function|conflicting types|redefinition of|incomplete type|incompatible type": (
        "too few arguments to function 'f'"
    ),
    r"cannot find symbol|mismatched types|^undefined: \w+$|^Undefined reference": "cannot find symbol",
    r"Segmentation fault|Aborted|Illegal instruction|core dumped|\*\*\* ": "Segmentation fault (core dumped)",
    r"^(?:\w+\.)*(?:Assertion|Key|Index|Timeout|FileNotFound)Error|'NoneType' object|^assert ": "KeyError: 1",
    r"No such file or directory|does not exist|No rule to make|No targets specified": "cd: a does not exist",
    r"^RecursionError|^SyntaxError: invalid syntax|'(?:str|bytes|int|float|list|tuple|dict)' object": (
        "TypeError: 'int' object is not iterable"
    ),
    r"^no (?:member|type) named|is ambiguous$|type annotations needed": "no member named 'a' in 'b'",
    r"cannot create executables|found no test to run": "C compiler cannot create executables",
    r"(?i)^\W*(?:\w+\W+){0,3}(?:fail(?:ed|ures?)?|errors?)\W*\d*$": "2 tests failed",
}
"""Errors that unrelated faults put in the same words."""

OWN_HEADERS = words("config.h version.h common.h util.h utils.h types.h parser.h y.tab.h main.h defs.h")
OWN_MODULES = words("conftest lib src test testing tests util utils version _version")
PYTHON_HEADERS = words("Python.h longintrepr.h eval.h pytime.h token.h node.h graminit.h")

REMOVED_TOGETHER = table("""
    ast.Num/Str/Bytes: ast.Num ast.Str ast.Bytes ast.NameConstant ast.Ellipsis
    collections.Mapping/Iterable/…: collections.Mapping collections.MutableMapping collections.Iterable
    collections.Mapping/Iterable/…: collections.Callable collections.Sequence collections.MutableSet
    numpy.int/float/…: numpy.int numpy.float numpy.bool numpy.object numpy.str numpy.complex
""")

# Old code calls these without their headers. Those without an underscore are too plain to be shared anyway.
C_FUNCTIONS = words("""
    aligned_alloc canonicalize_file_name clock_gettime ctime_r explicit_bzero get_current_dir_name getopt_long
    getpwnam_r getpwuid_r gmtime_r inet_addr inet_aton inet_ntoa inet_ntop inet_pton localtime_r
    open_memstream posix_fallocate posix_memalign posix_openpt pthread_create pthread_setname_np rand_r
    sched_getaffinity sched_setaffinity sched_yield secure_getenv strerror_r strtok_r
""")
DROPPED_FROM_C_LIBRARY = words("""
    __malloc_hook __free_hook _sys_siglist pthread_yield stime sys_errlist sys_nerr sys_siglist
""")
