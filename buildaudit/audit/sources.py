"""The sources that a build's verdicts rest on."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from buildaudit.errors import BuildauditError
from buildaudit.inputs import remote
from buildaudit.inputs.source import Source
from buildaudit.inputs.unread import reason_of
from buildaudit.knowledge.archives import archives_in_prep
from buildaudit.model.build import Note, unread_note
from buildaudit.model.settings import Settings

if TYPE_CHECKING:
    from buildaudit.sources.reading import Reading


def _check_choice(settings: Settings) -> None:
    if settings.sources and settings.srpm:
        raise BuildauditError("both --srpm and --sources say where the sources are", "Drop one of them.")
    if settings.sources and not settings.sources.is_dir():
        raise BuildauditError(
            f"{settings.sources} is no folder", "Give --sources the folder with tarballs and patches."
        )


def reading_with_notes(source: Source) -> "tuple[Reading | None, list[Note]]":
    """An SRPM whose sources cannot be read is done without, since its spec may still serve."""
    _check_choice(source.settings)
    if not source.build.activity.commands:
        return None, []
    place = None
    try:
        if not (place := _place_of(source)):
            return None, []
        from buildaudit.sources.read import read_sources

        return read_sources(source.build, place)
    except (BuildauditError, OSError) as error:
        if source.settings.sources:
            raise
        reason = reason_of(error, place or Path())
        is_known = any(reason in note.message for note in source.build.notes)
        return None, [] if is_known else [unread_note(reason)]


def _place_of(source: Source) -> Path | None:
    """The user's choice, then the SRPM, then a checkout, and last a download."""
    if place := source.settings.sources or source.srpm:
        return place
    named = archives_in_prep(source.build.activity)
    checkout = source.checkout and source.checkout.folder
    beside = (source.spec_path and source.spec_path.parent, source.folder)
    for folder in filter(None, [checkout] if checkout else beside):
        if any(os.path.isfile(folder / name) for name in named):  # noqa: PTH113
            return folder
    if not source.settings.online:
        return None
    from buildaudit.sources.archives import MAX_PACKED_BYTES

    return remote.srpm_of(source, MAX_PACKED_BYTES)
