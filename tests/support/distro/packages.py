"""The test distribution's packages: names and versions as the lab logs record them, files from Debian."""

from dataclasses import dataclass, field

RELEASE = "1.lab1"
DECOY_RELEASE = "2.lab1"
SUITE = "bookworm"
DEBIAN_ARCHES = {"x86_64": "amd64", "aarch64": "arm64"}

# Debian's rpm keeps its database in the home folder, where a buildroot would look empty.
DBPATH = "%_dbpath /var/lib/rpm\n"
BOOTSTRAP_DEBS = "dnf dnf-plugins-core createrepo-c rpm"


@dataclass(frozen=True)
class Repackaged:
    name: str
    version: str
    debs: str = ""
    """`{triplet}` is the target in GNU spelling."""
    requires: str = ""
    provides: tuple[str, ...] = ()
    links: dict[str, str] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    folders: str = ""


def devel(name, version, debs, module=None, requires="glibc-devel"):
    return Repackaged(name, version, debs, requires, (f"pkgconfig({module}) = {version}",) if module else ())


PACKAGES = (
    Repackaged(
        "filesystem",
        "1",
        links={"bin": "usr/bin", "sbin": "usr/sbin", "lib": "usr/lib", "lib64": "usr/lib64"},
        texts={
            "etc/passwd": "root:x:0:0:root:/root:/bin/bash\n",
            "etc/group": "root:x:0:\n",
            "etc/os-release": 'ID=lab\nVERSION_ID=1\nNAME="Lab"\n',
        },
        folders="usr/bin usr/sbin usr/lib usr/lib64 usr/share usr/include tmp var/tmp root home",
    ),
    Repackaged("glibc", "2.36", "libc6 libc-bin libgcc-s1 libcrypt1 libselinux1 libpcre2-8-0", "filesystem"),
    Repackaged("zlib", "1.2.13", "zlib1g", "glibc"),
    Repackaged("coreutils", "9.1", "coreutils libacl1 libattr1 libgmp10", "glibc"),
    Repackaged("bash", "5.2.15", "bash libtinfo6", "glibc", ("/bin/sh", "/bin/bash"), {"usr/bin/sh": "bash"}),
    Repackaged("sed", "4.9", "sed", "coreutils"),
    Repackaged(
        "buildtools",
        "3.8",
        "diffutils findutils grep gzip mawk patch tar",
        "coreutils",
        links={"usr/bin/awk": "mawk"},
    ),
    Repackaged(
        "rpm-build",
        "4.18.0",
        "rpm rpm-common rpm2cpio librpm9 librpmbuild9 librpmio9 librpmsign9 libpopt0 liblua5.3-0 "
        "libsqlite3-0 libgcrypt20 libgpg-error0 libbz2-1.0 liblzma5 libzstd1 libelf1 libdw1 libgomp1 "
        "libaudit1 libcap-ng0 libcap2 libfsverity0 libssl3 libdbus-1-3 libsystemd0 liblz4-1 file "
        "libmagic1 libmagic-mgc cpio xz-utils binutils binutils-common binutils-{triplet} libbinutils "
        "libctf0 libctf-nobfd0 libjansson4 libstdc++6",
        "bash coreutils zlib",
        texts={"etc/rpm/macros.dbpath": DBPATH, "etc/rpm/macros.dist": "%dist .lab1\n"},
    ),
    Repackaged("buildsys-build", "1", requires="bash buildtools coreutils rpm-build sed"),
    Repackaged("glibc-devel", "2.36", "libc6-dev linux-libc-dev libcrypt-dev", "glibc"),
    Repackaged(
        "gcc",
        "12.2.0",
        "gcc gcc-12 cpp cpp-12 libgcc-12-dev libcc1-0 libisl23 libmpc3 libmpfr6",
        "glibc-devel rpm-build",
        links={"usr/bin/cc": "gcc"},
    ),
    Repackaged("make", "4.3", "make", "glibc"),
    Repackaged("pkgconf", "1.8.1", "pkgconf pkgconf-bin libpkgconf3", "glibc", ("pkgconfig",)),
    Repackaged("m4", "1.4.19", "m4", "glibc"),
    Repackaged("bc", "1.07.1", "bc libreadline8", "bash"),
    devel("zlib-devel", "1.2.13", "zlib1g-dev", "zlib", "glibc-devel zlib"),
    devel("expat-devel", "2.5.0", "libexpat1-dev libexpat1", "expat"),
    devel("bzip2-devel", "1.0.8", "libbz2-dev"),
    devel("libpng-devel", "1.6.39", "libpng-dev libpng16-16", "libpng", "zlib-devel"),
    devel("minizip-devel", "1.1", "libminizip-dev libminizip1", "minizip", "zlib-devel"),
    devel("xz-devel", "5.4.1", "liblzma-dev", "liblzma"),
    devel("lzo-devel", "2.10", "liblzo2-dev liblzo2-2", "lzo2"),
    devel("libyaml-devel", "0.2.5", "libyaml-dev libyaml-0-2", "yaml-0.1"),
)
