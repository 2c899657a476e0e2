"""The files that a spec's Source and Patch lines name, from an SRPM or from a folder."""

from collections.abc import Collection
from pathlib import Path

from buildaudit import disk, rpmfile
from buildaudit.errors import BuildauditError
from buildaudit.model.units import size
from buildaudit.sources.archives import MAX_PACKED_BYTES, UnreadableArchiveError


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
