"""Which of a checkout's files are the package's sources.

A checkout also holds old tarballs, notes and reports. They must not be uploaded, nor make a proof start anew.
"""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from buildaudit import disk
from buildaudit.errors import BuildauditError
from buildaudit.inputs.checkout import listing
from buildaudit.inputs.checkout.git import Git
from buildaudit.inputs.checkout.listing import Listed
from buildaudit.inputs.local import specs_in
from buildaudit.knowledge.archives import is_archive
from buildaudit.model.build import Build, Note, SpecFile
from buildaudit.model.record import Record
from buildaudit.model.units import listed
from buildaudit.spec.evaluate import evaluate_spec
from buildaudit.spec.read import read_spec_file

_SOURCE_LINE = re.compile(r"^[^#\n]*?\b(?:Source|Patch)\d*[ \t]*:", re.M | re.I)
_NO_SOURCE = re.compile(rf"\..*|.*\.(?:log|rpm|spec)|{listing.NAME}")


class Files(Record):
    present: dict[str, Path]
    to_fetch: tuple[Listed, ...]
    lacking: tuple[str, ...]
    """The spec needs these, and neither the checkout nor its `sources` file has them."""
    notes: tuple[Note, ...]


class _Named(Record):
    always: list[str]
    possibly: set[str]
    is_known: bool
    """Whether these are all that this chroot needs."""
    is_all: bool
    """Whether no other chroot can need more."""


def files_of(folder: Path, spec: SpecFile, build: Build, git: Git) -> Files:
    """What Koji would have, which is what git tracks and `sources` lists, and what else the spec names."""
    named = _named_by(spec, build)
    entries = {
        each.name: each
        for each in listing.read_listing(folder)
        if each.name in named.possibly or not named.is_all or (folder / each.name).is_file()
    }

    def is_source(name: str) -> bool:
        if name in entries or name in named.always:
            return True
        if _NO_SOURCE.fullmatch(name):
            return name in named.possibly and name not in (spec.name, listing.NAME)
        is_guessed = not named.is_known and (git.tracked is None or is_archive(name))
        return name in named.possibly or name in (git.tracked or ()) or is_guessed

    paths = [path for path in sorted(folder.iterdir()) if is_source(path.name) and os.path.isfile(path)]  # noqa: PTH113
    changed = [path for path in paths if path.name in entries and not entries[path.name].matches(path)]
    # A link that came with the checkout could bring any file of this machine into the build.
    strays = [
        path
        for path in paths
        if not path.resolve().is_relative_to(folder.resolve())
        and (path.name not in entries or path in changed)
        and (git.tracked is None or path.name in git.tracked)
    ]
    present = {path.name: path for path in paths if path not in strays}
    return Files(
        present,
        to_fetch=tuple(each for each in entries.values() if each.name not in present),
        lacking=tuple(name for name in named.always if name not in present and name not in entries),
        notes=tuple(_notes([path for path in changed if path not in strays], strays)),
    )


def note_package_files(folder: Path) -> None:
    """Not every tracked file, since a report or a baseline may be tracked and made anew."""
    named = {listing.NAME}
    for spec in specs_in(folder):
        with contextlib.suppress(BuildauditError, OSError):
            named |= _named_by(read_spec_file(spec), Build()).possibly
    for path in folder.iterdir():
        if path.name in named or is_archive(path.name):
            disk.note_input(path)


def _notes(changed: list[Path], strays: list[Path]) -> Iterator[Note]:
    for path in changed:
        message = f"{path.name} is taken as it is, although the sources file has another checksum for it."
        yield Note("other-checksum", message)
    if strays:
        names = listed(path.name for path in strays)
        yield Note("link-left-out", f"Left out, for linking to outside the checkout: {names}; see --sources.")


def _named_by(file: SpecFile, build: Build) -> _Named:
    spec = evaluate_spec(file, build)
    is_known = spec.complete and bool(spec.sources) and "" not in spec.sources
    is_known &= "%sourcelist" not in file.text
    return _Named(
        always=[name for name, is_sure in spec.sources.items() if is_sure and name and "%" not in name],
        # Any word may be a file's name, as in %patchlist or after %{_sourcedir}.
        possibly={*spec.sources, *re.split(r"[\s/\"']+", file.text)},
        is_known=is_known,
        is_all=is_known and len(_SOURCE_LINE.findall(file.text)) <= len(spec.sources),
    )
