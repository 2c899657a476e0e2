"""The files that a spec's Source and Patch lines name, from an SRPM or from a folder."""

import os
from collections.abc import Collection
from pathlib import Path

from buildaudit import disk, rpmfile
from buildaudit.errors import BuildauditError
from buildaudit.model.activity import Activity
from buildaudit.model.units import size
from buildaudit.sources.archives import MAX_PACKED_BYTES, UnreadableArchiveError, is_archive
from buildaudit.sources.replay import words_in
from buildaudit.sources.tree import name_of


def holds_sources(folder: Path, activity: Activity) -> bool:
    """Whether it has an archive that the build unpacked."""
    return any(is_archive(word) and os.path.isfile(folder / name_of(word)) for word in words_in(activity))  # noqa: PTH113


def sizes_in(place: Path) -> dict[str, int]:
    if place.is_dir():
        return {path.name: path.stat().st_size for path in place.iterdir() if path.is_file()}
    return {file.path: file.size for file in rpmfile.read_rpm(place).files}


def contents_in(place: Path, sizes: dict[str, int], names: Collection[str]) -> dict[str, bytes]:
    if sum(sizes[name] for name in names) > MAX_PACKED_BYTES:
        raise UnreadableArchiveError(f"they are larger than the limit of {size(MAX_PACKED_BYTES)}")
    if not place.is_dir():
        contents = rpmfile.read_contents(place, names)
        if lacking := [name for name in names if len(contents.get(name, b"")) != sizes[name]]:
            raise BuildauditError(
                f"{place} is cut short before the end of {min(lacking)}", "Download it again."
            )
        return contents
    contents = {}
    for name in names:
        with disk.open_input(place / name) as file:
            contents[name] = file.read(sizes[name])
    return contents
