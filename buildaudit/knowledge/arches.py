"""The arches, and what each tool calls them."""

import re

from buildaudit.model.record import Record


class Arch(Record):
    basearch: str
    """Its name for dnf, and in the name of a chroot."""
    isa: str
    """As in `glibc(x86-64)`."""
    qemu: str
    platform: str
    """Its name in container images."""
    native_hosts: tuple[str, ...]
    spellings: tuple[str, ...] = ()
    """Its other names, in paths and in the addresses of repos."""


ARCHES = {
    "x86_64": Arch("x86_64", "x86-64", "x86_64", "linux/amd64", ("x86_64",), ("x86-64", "amd64")),
    "x86_64_v2": Arch("x86_64", "x86-64", "x86_64", "linux/amd64/v2", ("x86_64",)),
    "i686": Arch("i386", "x86-32", "i386", "linux/386", ("i686", "x86_64")),
    "i586": Arch("i386", "x86-32", "i386", "linux/386", ("i686", "x86_64")),
    "i386": Arch("i386", "x86-32", "i386", "linux/386", ("i686", "x86_64")),
    "aarch64": Arch(
        "aarch64", "aarch-64", "aarch64", "linux/arm64", ("aarch64",), ("arm64", "aarch-64", "sbsa")
    ),
    "armv7hl": Arch("armhfp", "armv7hl-32", "arm", "linux/arm/v7", ("armv7l", "armv8l")),
    "ppc64le": Arch("ppc64le", "ppc-64", "ppc64le", "linux/ppc64le", ("ppc64le",), ("powerpc64le",)),
    "ppc64": Arch("ppc64", "ppc-64", "ppc64", "linux/ppc64", ("ppc64",)),
    "s390x": Arch("s390x", "s390-64", "s390x", "linux/s390x", ("s390x",)),
    "riscv64": Arch("riscv64", "riscv-64", "riscv64", "linux/riscv64", ("riscv64",)),
}
"""Those that can be rebuilt, by rpm's names. The first one of a basearch is what its chroots build."""

MULTILIB = "i686"
"""Its packages can stand beside those of x86_64, under the same names."""
ARCH = (
    rf"(?:noarch|x86_64_v\d|{'|'.join(ARCHES)}|i486|athlon|ppc64p7|ppc|s390|armv\d\w{{0,4}}|armhfp"
    r"|loongarch64|mips\w{0,6}|sparc\w{0,4}|ia64|znver\d|sw_64|e2k\w{0,4})"
)
"""A pattern for every arch that a log may name."""
ISA = rf"\((?:{'|'.join(arch.isa[:-3] for arch in ARCHES.values())}|armv\w+)-\d\d\)"
_BY_SPELLING = {word: arch for name, arch in ARCHES.items() for word in (name, *arch.spellings)}
SPELLING = rf"(?<![a-z\d])(?:{'|'.join(sorted(_BY_SPELLING, key=len, reverse=True))})"
"""A pattern for any name of an arch at the start of a word."""


def is_arch(word: str) -> bool:
    return re.fullmatch(ARCH, word) is not None


def basearch(name: str) -> str:
    return ARCHES[name].basearch if name in ARCHES else name


def family(spelling: str) -> str:
    """The same for the 32-bit and 64-bit arches of one processor."""
    return _BY_SPELLING[spelling].isa[:-3] if spelling in _BY_SPELLING else spelling


def rpm_arch(name: str) -> str:
    """What the chroots with this name build for: i686 for i386."""
    return next((full for full, arch in ARCHES.items() if arch.basearch == name), name)
