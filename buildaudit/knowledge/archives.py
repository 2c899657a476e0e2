"""What the name of a spec's Source says about it."""

_ENDINGS = (
    *(".tar", ".tar.gz", ".tgz", ".tar.xz", ".txz", ".tar.bz2", ".tbz", ".tbz2", ".tar.zst", ".zip"),
    *(".crate", ".gem", ".whl", ".jar", ".tar.lz", ".tar.lzma", ".tar.Z", ".7z", ".rar", ".rpm", ".deb"),
)


def is_archive(name: str) -> bool:
    return name.endswith(_ENDINGS)


def is_patch(name: str) -> bool:
    return name.endswith((".patch", ".diff"))
