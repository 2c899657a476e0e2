"""Which packages do the work of which step, so that a failure there points at them."""

import re

from buildaudit.model.failure import Failure, FailureKind
from buildaudit.model.record import Record


class Tool(Record):
    role: str
    packages: str
    kinds: tuple[FailureKind, ...]
    example: str
    sign: str = ""
    """What the error must hold for the tool to be involved."""
    weight: int = 35


_C_SOURCE = r"\.(?:c|cc|cpp|cxx|C|h|hh|hpp|f|f90|cu|S)\b|\bcc1|\bg(?:cc|\+\+)\b|\bclang"

TOOLS = (
    Tool(
        "the compiler",
        r"(gcc-toolset-\d+-|devtoolset-\d+-)?(gcc\d*(-c\+\+|-gfortran)?|clang\d*)|cuda-nvcc.*",
        ("compile",),
        "gcc-c++",
        _C_SOURCE,
        45,
    ),
    Tool("the compiler", r"gcc\d*(-c\+\+)?|clang\d*", ("link", "configure"), "gcc", weight=20),
    Tool("the compiler", r"rust", ("compile", "link"), "rust", r"\.rs\b|error\[E\d|cargo|rustc", 45),
    Tool("the compiler", r"golang(-bin)?", ("compile", "link", "test"), "golang", r"\.go\b", 45),
    Tool("the compiler", r"java-.*-devel|maven", ("compile", "test"), "maven", r"\.java\b|\[ERROR\]", 45),
    Tool("the compiler", r"ghc(-compiler)?|ocaml|vala", ("compile",), "vala", r"\.(hs|ml|vala)\b", 45),
    Tool(
        "the system's headers",
        r"glibc-(devel|headers.*)|kernel-headers|libstdc\+\+-devel",
        ("compile",),
        "glibc-devel",
        _C_SOURCE,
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
    Tool("the build tool", r"cmake3?(-rpm-macros)?", ("configure", "install"), "cmake", r"(?i)cmake"),
    Tool("the build tool", r"meson|ninja-build", ("configure", "install"), "meson", r"(?i)meson"),
    Tool(
        "the build tool", r"autoconf|automake|libtool|m4", ("configure",), "autoconf", r"configure|\.m4|\.am"
    ),
    Tool("the build tool", r"make", ("compile", "install", "other"), "make", r"No rule|missing separator"),
    Tool(
        "the interpreter",
        r"python[\d.]*(-libs|-devel)?",
        ("configure", "compile", "test", "install", "other"),
        "python3",
        r"\.py\b|Python\.h|\bPy[A-Z_]|[a-z]Error\b",
        25,
    ),
    Tool(
        "the build tool",
        r"python[\d.]*-(setuptools|pip|wheel|hatchling|flit-core|poetry-core|Cython|cython)|pyproject-rpm-macros",
        ("configure", "compile", "install", "files-missing", "files-unpackaged", "other"),
        "python3-setuptools",
        r"\.pyx?\b|site-packages|pyproject|[a-z]Error\b",
        25,
    ),
    Tool(
        "the test runner",
        r"python[\d.]*-pytest|perl-Test-(Simple|Harness)|rubygem-rspec",
        ("test",),
        "python3-pytest",
        weight=20,
    ),
    Tool("the tool that applies patches", r"patch|git(-core)?", ("patch",), "patch", weight=20),
    Tool(
        "part of rpmbuild",
        r"rpm(-build)?|redhat-rpm-config|debugedit",
        ("spec", "prep", "install", "files-missing", "files-unpackaged"),
        "rpm-build",
        weight=20,
    ),
    Tool(
        "a set of macros",
        r".*-rpm-macros",
        ("spec", "prep", "install", "files-missing", "files-unpackaged"),
        "systemd-rpm-macros",
        weight=12,
    ),
)


def tool_of(package: str, failure: Failure, error_text: str) -> Tool | None:
    for tool in TOOLS:
        if (
            failure.kind in tool.kinds
            and re.fullmatch(tool.packages, package)
            and re.search(tool.sign, error_text)
        ):
            return tool
    return None
