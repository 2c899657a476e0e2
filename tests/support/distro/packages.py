"""The test distribution's packages: names and versions as the lab logs record them, files from Debian."""

import platform
from dataclasses import dataclass, field

RELEASE = "1.lab1"
DECOY_RELEASE = "2.lab1"
SUITE = platform.freedesktop_os_release().get("VERSION_CODENAME", "") if platform.system() == "Linux" else ""
DEBIAN_ARCHES = {"x86_64": "amd64", "aarch64": "arm64"}

# Debian 12's rpm keeps its database in the home folder, where a buildroot would look empty.
RPM_SETTINGS = "%_dbpath /var/lib/rpm\n"
HAS_DNF5 = SUITE != "bookworm"
if HAS_DNF5:
    RPM_SETTINGS += "%_rpmformat 4\n%_pkgverify_level all\n"  # As in Fedora.
BOOTSTRAP_DEBS = "rpm passwd " + ("dnf5" if HAS_DNF5 else "dnf dnf-plugins-core")


@dataclass(frozen=True)
class Repackaged:
    name: str
    version: str
    debs: str = ""
    """They bring the libraries that they depend on, unless an earlier package has those."""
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
    Repackaged("glibc", "2.36", "libc6 libc-bin libcrypt1 libselinux1", "filesystem"),
    Repackaged("zlib", "1.2.13", "zlib1g", "glibc"),
    Repackaged("coreutils", "9.1", "coreutils", "glibc"),
    Repackaged("bash", "5.2.15", "bash", "glibc", ("/bin/sh", "/bin/bash"), {"usr/bin/sh": "bash"}),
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
        "rpm rpm-common rpm2cpio file cpio xz-utils binutils" + " elfutils" * HAS_DNF5,
        "bash coreutils zlib",
        texts={"etc/rpm/macros.lab": RPM_SETTINGS, "etc/rpm/macros.dist": "%dist .lab1\n"},
    ),
    Repackaged("buildsys-build", "1", requires="bash buildtools coreutils rpm-build sed"),
    Repackaged("glibc-devel", "2.36", "libc6-dev linux-libc-dev libcrypt-dev", "glibc"),
    Repackaged(
        "gcc",
        "12.2.0",
        "gcc",
        "glibc-devel rpm-build",
        links={"usr/bin/cc": "gcc"},
    ),
    Repackaged("make", "4.3", "make", "glibc"),
    Repackaged("pkgconf", "1.8.1", "pkgconf pkgconf-bin", "glibc", ("pkgconfig",)),
    Repackaged("m4", "1.4.19", "m4", "glibc"),
    Repackaged("bc", "1.07.1", "bc", "bash"),
    devel("zlib-devel", "1.2.13", "zlib1g-dev", "zlib", "glibc-devel zlib"),
    devel("expat-devel", "2.5.0", "libexpat1-dev", "expat"),
    devel("bzip2-devel", "1.0.8", "libbz2-dev"),
    devel("libpng-devel", "1.6.39", "libpng-dev", "libpng", "zlib-devel"),
    devel("minizip-devel", "1.1", "libminizip-dev", "minizip", "zlib-devel"),
    devel("xz-devel", "5.4.1", "liblzma-dev", "liblzma"),
    devel("lzo-devel", "2.10", "liblzo2-dev", "lzo2"),
    devel("libyaml-devel", "0.2.5", "libyaml-dev", "yaml-0.1"),
)
