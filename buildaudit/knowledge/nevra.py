"""Package names as rpm, yum and dnf print them."""

from buildaudit.knowledge.arches import ARCH
from buildaudit.model.package import Nevra, Package

NVRA = rf"[\w+][\w.+:~^-]{{0,250}}\.{ARCH}"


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


def spellings(package: Nevra) -> set[str]:
    """The ways in which a user may name it, as for dnf."""
    epochs = [""] if package.epoch is None else ["", f"{package.epoch}:"]
    versions = {f"{package.name}-{epoch}{package.version}" for epoch in epochs}
    releases = {f"{each}-{package.release}" for each in versions}
    return {
        package.name,
        *versions,
        *releases,
        *(f"{each}.{package.arch}" for each in (package.name, *releases)),
    }
