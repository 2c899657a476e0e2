"""What it says about a package that a build opened one of its files."""

import re

from buildaudit.model.recording import FileKind

RECORD_MARKER = "buildaudit-record-"
RECORD_VERSION = "1"
"""Each line that the recorder prints begins with these two, and ends with ` ;`."""

# The recorder has these too, so they must mean the same to Python and to awk, with no quote or backslash.
FILE_KINDS: tuple[tuple[FileKind, str, str], ...] = (
    # Whatever lists their folder opens these, which is no sign of use.
    (
        "listed",
        r"[.](dist|egg)-info(/|$)|[.]pth$",
        "/usr/lib/python3.13/site-packages/a-1.dist-info/METADATA",
    ),
    ("listed", r"/share/aclocal/", "/usr/share/aclocal/libtool.m4"),
    ("listed", r"/etc/profile[.]d/", "/etc/profile.d/gawk.sh"),
    ("listed", r"/bfd-plugins/", "/usr/lib64/bfd-plugins/liblto_plugin.so"),
    ("listed", r"/specifications/", "/usr/share/gems/specifications/rake-13.gemspec"),
    ("listed", r"/rpm/(.*/)?(macros[.][^/]+|[^/]+[.]attr)$", "/usr/lib/rpm/macros.d/macros.systemd"),
    # A probe opens these whether or not the library is then used.
    ("description", r"[.](pc|cmake)$", "/usr/lib64/pkgconfig/expat.pc"),
    # rpm, ldconfig and every tool load libraries of their own.
    ("library", r"/(lib|ld)[^/]*[.]so([.][0-9.]+)?$", "/usr/lib64/libz.so.1"),
)
"""Each with an example. The first that fits counts, and any other file is `content`."""


def kind_of_file(path: str) -> FileKind:
    return next((kind for kind, pattern, _ in FILE_KINDS if re.search(pattern, path)), "content")
