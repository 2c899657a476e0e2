"""Package names as rpm, yum and dnf print them."""

import re

from buildaudit.model.package import Package

ARCH = (
    r"(?:noarch|x86_64(?:_v\d)?|aarch64|i[3-6]86|athlon|ppc64(?:le|p7)?|ppc|s390x?|armv\d\w{0,4}|armhfp"
    r"|riscv64|loongarch64|mips\w{0,6}|sparc\w{0,4}|ia64|znver\d|sw_64|e2k\w{0,4})"
)
NVRA = rf"[\w+][\w.+:~^-]{{0,250}}\.{ARCH}"
_ARCH = re.compile(ARCH)


def is_arch(word: str) -> bool:
    return _ARCH.fullmatch(word) is not None


def split_evr(text: str) -> tuple[int | None, str, str]:
    epoch, _, rest = text.rpartition(":")
    version, _, release = rest.partition("-")
    return int(epoch) if epoch.isascii() and epoch.isdigit() and len(epoch) < 11 else None, version, release


def parse_nevra(text: str, *, epoch: int | None = None, has_arch: bool = True) -> Package | None:
    """`name-[epoch:]version-release.arch`, or yum's `epoch:name-...`. `epoch` stands in for a missing one."""
    rest, _, arch = text.rpartition(".") if has_arch else (text, "", None)
    fields = rest.rsplit("-", 2)
    if len(fields) != 3 or not all(fields):
        return None
    before, _, name = fields[0].rpartition(":")
    given, version, release = split_evr(f"{before}:" * bool(before) + f"{fields[1]}-{fields[2]}")
    return Package(name, epoch if given is None else given, version, release, arch)


def parse_file_name(path: str) -> Package | None:
    return parse_nevra(path.rpartition("/")[2].removesuffix(".rpm")) if path.endswith(".rpm") else None
