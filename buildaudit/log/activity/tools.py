"""Programs that ran outside the shell's trace: make echoed them, or their output gives them away."""

from collections.abc import Iterable

from buildaudit.log.activity.scan import Reader, Scan, compiled, words_of
from buildaudit.log.transcript import decoded
from buildaudit.model.activity import TraceKind

# Looked for as `name -option` or `name: message`, like the name of each package that was asked for.
ECHOED = words_of(
    "gcc g++ c++ clang clang++ gfortran nvcc rustc ldc2 valac javac ghc ocamlopt ocamlfind nasm yasm swig "
    "bison byacc yacc flex gperf ragel protoc xxd objcopy ld.lld ccache cmake ninja meson pkg-config "
    "autoreconf autoconf automake aclocal libtool libtoolize autopoint intltoolize intltool-merge msgfmt "
    "xsltproc xmlto xmllint asciidoc asciidoctor a2x pandoc doxygen sphinx-build rst2man help2man makeinfo "
    "pod2man pdflatex gtkdoc-scan g-ir-scanner glib-compile-resources gdbus-codegen perl python python2 "
    "python3 ruby openssl git dos2unix gpgv pytest convert magick rsvg-convert ronn rst2html mvn xmvn"
)

# Text that only one program prints.
SIGNATURES: dict[str, tuple[TraceKind, str]] = {
    " cc -": ("command", "cc"),
    "\ncc -": ("command", "cc"),
    "make[1]: ": ("command", "make"),
    "make: Entering": ("command", "make"),
    "-- Build files have been written": ("command", "cmake"),
    "The Meson build system": ("command", "meson"),
    "Found ninja-": ("command", "ninja"),
    "C compiler for the host machine: ": ("command", "cc"),
    "C++ compiler for the host machine: ": ("command", "c++"),
    "Found pkg-config: ": ("command", "pkg-config"),
    "-- Checking for module": ("command", "pkg-config"),
    "checking pkg-config is at least": ("command", "pkg-config"),
    "checking whether the C compiler works... yes": ("command", "cc"),
    " CCLD ": ("command", "cc"),
    " CXXLD ": ("command", "c++"),
    " YACC ": ("command", "yacc"),
    " LEX ": ("command", "lex"),
    "[BISON]": ("command", "bison"),
    "[FLEX]": ("command", "flex"),
    " VALAC ": ("command", "valac"),
    " VAPIGEN ": ("command", "vapigen"),
    " GISCAN ": ("command", "g-ir-scanner"),
    " ITMRG ": ("command", "intltool-merge"),
    "installing './install-sh'": ("command", "automake"),
    "Doxygen version used": ("command", "doxygen"),
    "Generating docs for ": ("command", "doxygen"),
    "Running Sphinx v": ("command", "sphinx-build"),
    "This is pdfTeX": ("command", "pdflatex"),
    "Automatic MOC": ("command", "moc"),
    "Cythonizing ": ("python", "cython"),
    "cythoning ": ("python", "cython"),
    "running egg_info": ("python", "setuptools"),
    "running dist_info": ("python", "setuptools"),
    "running bdist_wheel": ("python", "wheel"),
    "Building wheels for collected packages": ("python", "pip"),
    "Installing collected packages": ("python", "pip"),
    "= test session starts =": ("python", "pytest"),
    "Writing Makefile for ": ("perl", "ExtUtils::MakeMaker"),
    "Creating new 'Build' script": ("perl", "Module::Build"),
    "-MTest::Harness": ("perl", "Test::Harness"),
    " assertions, ": ("ruby", "minitest"),
    " examples, ": ("ruby", "rspec"),
    "[==========] ": ("library", "gtest"),
    "Built target ": ("command", "make"),
    " with javac ": ("command", "javac"),
    "[javac] ": ("command", "javac"),
    "Bytecompiling .py files": ("command", "python3"),
    " MODPOST ": ("hidden", "kbuild"),
    " HOSTCC ": ("hidden", "kbuild"),
    " GEN ": ("hidden", "make"),
    "] Generating ": ("hidden", "the build system"),
}

# Text that names what was used, and the pattern of that name after it.
ANNOUNCED: dict[str, tuple[TraceKind, str]] = {
    "Compiling ": ("crate", r"([\w-]+) v\d"),
    "Requirement satisfied: ": ("python", r"([\w.-]+)"),
    "Requirement already satisfied: ": ("python", r"([\w.-]+)"),
    "-- Using system ": ("module", r"([\w+.-]+)"),
    "pkg-config --": ("pkgconfig", r"(?:[\w=-]+ --)*(?:cflags|libs|modversion|variable=\w+) (\w[\w+.-]*)"),
}

_PYTEST_PLUGINS = r"plugins: ((?:[\w.-]+-\d[\w.]*(?:, )?)+)"
_LEADS = (b"-linux-", b"-linux-gnu-", b"INFO:root:")
# An option, a file or a report of work. A configure step's summary also has the form `name: word`.
_AS_COMMAND = (
    r"\s+(?:--?[A-Za-z]|[\w./-]*\w\.[a-z]\w{0,5}(?!\S))"
    r"|: (?:[a-z]+: |(?!(?i:missing|using|nothing))[A-Za-z]+ing\s|Signature |Good |no work )"
)
# After these, a name is that of one of the project's files or targets.
_NAMES_FILES = r"(?<!\S)(?:(?:\S*/)?(?:cp|mv|rm|ln|cat|touch|diff)(?: +-\S+)*|target|#include) +$"
# A step of a make that does not echo its commands.
_TERSE_STEP = r"(?:CC\s+(?:\[M\]\s+)?\S+\.l?o|compiling \S+\.c)(?!\S)"


def rules(requested: Iterable[str]) -> dict[str, Reader]:
    names = [name for name in requested if len(name) > 1 and not name.endswith(("-devel", "-dev"))]
    return {
        **{name + end: _named for name in (*ECHOED, *names) for end in " \n:"},
        **dict.fromkeys(SIGNATURES, _signature),
        **dict.fromkeys(ANNOUNCED, _announced),
        **dict.fromkeys((" CC ", " compiling ", "\ncompiling "), _terse_step),
        "plugins: ": _pytest_plugins,
    }


def _named(scan: Scan, marker: str, at: int) -> int | None:
    name = marker[:-1]
    end = at + len(name)
    if ("command", name) not in scan.traces and (
        scan.starts_word(at) or scan.log[max(0, at - 16) : at].endswith(_LEADS)
    ):
        scan.trace("command" if _ran(scan, at, end) else "mention", name, at, min(end + 80, scan.span.end))
    return scan.hand_on(end)


def _ran(scan: Scan, at: int, end: int) -> bool:
    return bool(scan.match(_AS_COMMAND, end)) and not scan.log.search(
        compiled(_NAMES_FILES), max(0, at - 40), at
    )


def _terse_step(scan: Scan, marker: str, at: int) -> None:
    if found := scan.match(_TERSE_STEP, at + 1):
        scan.trace("command", "cc", at + 1, found.end())
        scan.trace("hidden", "make", at + 1, found.end())


def _signature(scan: Scan, marker: str, at: int) -> None:
    start = at + marker[0].isspace()
    scan.trace(*SIGNATURES[marker], start, at + len(marker) + 40)


def _announced(scan: Scan, marker: str, at: int) -> None:
    kind, source = ANNOUNCED[marker]
    if found := scan.match(source, at + len(marker)):
        scan.trace(kind, decoded(found[1]), at, found.end())


def _pytest_plugins(scan: Scan, marker: str, at: int) -> None:
    if found := scan.match(_PYTEST_PLUGINS, at):
        for plugin in decoded(found[1]).split(", "):
            scan.trace("python", "pytest-" + plugin.rpartition("-")[0], at, found.end())
