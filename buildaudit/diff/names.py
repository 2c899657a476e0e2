"""What a package's name tells without metadata: its source, and the words that errors use for it."""

import re

_ECOSYSTEM = re.compile(r"(?:python[\d.]*|perl|rubygem|rust|golang|ghc|nodejs|php|lua|ocaml|R|mingw\d+)-(.+)")
_ROLE = re.compile(r"(?:-(?:devel|dev|libs?|static|headers|common|core|utils|tools|bin|data|compat))+$")
_FAMILY = re.compile(r"^(?:qt\d|kf\d|mesa|xorg-x11)-|-(?:free|turbo|cpp)$|(?<=^libboost)_.*")
_LONGEST_ENDING = len("cmake")

# Sources whose subpackages do not share their name.
_SUBPACKAGES = {
    "gcc": "cpp libgcc libgcc_s libstdc++ libgomp libatomic libasan libhwasan liblsan libubsan libtsan "
    "libquadmath libgfortran libitm",
    "util-linux": "libblkid libmount libuuid libsmartcols libfdisk liblastlog2",
    "e2fsprogs": "libcom_err libss",
    "krb5": "libkadm5",
    "systemd": "libudev",
    "glibc": "libnsl nscd",
    "pkgconf": "libpkgconf",
    "rust": "cargo rustfmt clippy",
    "golang": "go",
    "elfutils": "libelf libdw",
    "gettext": "libtextstyle",
    "python3": "python platform-python python-unversioned-command",
}
_SOURCES = {name: source for source, names in _SUBPACKAGES.items() for name in names.split()}

# Headers, libraries and symbol prefixes that do not spell their package's name.
_OTHER_WORDS = {
    "zlib": "lz libz zconf",
    "zlib-ng": "lz libz zlib zconf",
    "bzip2": "bz2 bzlib",
    "xz": "lzma",
    "openssl": "ssl libcrypto lcrypto evp",
    "expat": "xml_parse xml_parsercreate",
    "glibc": "libc",
    "kernel": "include/linux include/asm",
    "libstdc++": "include/c++",
    "libxcrypt": "crypt",
    "abseil": "absl",
    "libjpeg": "jpeglib",
    "libicu": "include/unicode",
    "qtbase": "qtcore qtgui qtwidgets qtnetwork qt5core qt6core",
    "pyyaml": "yaml",
    "pillow": "pil",
    "setuptools": "pkg_resources distutils",
}

# Packages are named so, but errors use these words whatever their cause.
_ORDINARY_WORDS = frozenset(
    "base bin build check common config core cpp data devel error file files filesystem find include info "  # noqa: SIM905
    "lib libs linux make patch path rpm setup shared source src system test tests time tool usr version "
    "which".split()
)


def is_ordinary(word: str) -> bool:
    return word.lower() in _ORDINARY_WORDS


def stem(name: str) -> str:
    """What the subpackages of one source usually share: `libpng-devel` and `libpng` give `png`."""
    bare = _ROLE.sub("", name)
    # openSUSE ends a library's name with its soname's number.
    bare = _SOURCES.get(bare) or _SOURCES.get(bare.rstrip("0123456789"), bare)
    if module := _ECOSYSTEM.fullmatch(bare):
        bare = module[1]
    return re.split("[-_]", bare)[0].removeprefix("lib").lower()


def mention_of(name: str, text: str) -> str | None:
    """The word of `text` that stands for the package, such as `png.h`, `-lpng` or `png_read_info`."""
    bare = _ROLE.sub("", name)
    if module := _ECOSYSTEM.fullmatch(bare):
        bare = module[1]
    bare = _FAMILY.sub("", bare.lower())
    short = bare.removeprefix("lib")
    words = {name.lower(), bare, short, short.rstrip("0123456789.-"), *_OTHER_WORDS.get(bare, "").split()}
    words = {word for word in words - _ORDINARY_WORDS if len(word) > 2 or word in (name, "lz")}
    # Most packages are in no error, and this is far quicker than compiling a pattern for each.
    lowered = text.lower()
    words = {word for word in words if re.split("[-_]", word)[0] in lowered}
    if not words:
        return None
    spellings = "|".join(
        "(?:[-_./]|::)?".join(map(re.escape, re.split("[-_]", word)))
        for word in sorted(words, key=lambda word: (-len(word), word))
    )
    # A version may follow a name, but not one that itself ends in a digit: `part1` is not `part12`.
    version = "" if bare[-1:].isdigit() else r"\d*"
    found = re.finditer(
        rf"(?<![a-z0-9])(?:lib|-l)?(?:{spellings}){version}(?![a-z0-9])(?:[\w.+-]*[\w+])?",
        text,
        re.IGNORECASE | re.ASCII,
    )
    return next((word[0] for word in found if not _is_file_ending(word)), None)


def _is_file_ending(word: re.Match[str]) -> bool:
    """`icon.png` is no mention of libpng, but `google.protobuf` is one of protobuf."""
    return len(word[0]) <= _LONGEST_ENDING and word.string[word.start() - 1 : word.start()] == "."
