"""The one door to a build, wherever it is."""

import os
import re
from pathlib import Path

from buildaudit.errors import BuildauditError
from buildaudit.inputs.local import ORIGIN, load_path, load_standard_input
from buildaudit.inputs.source import Source
from buildaudit.model.settings import Settings

_DEFAULTS = Settings()


def load_source(place: str | os.PathLike[str], settings: Settings = _DEFAULTS) -> Source:
    reference = os.fspath(place)
    if not reference:
        raise BuildauditError("the source is an empty word", "Check the variable that should hold it.")
    if reference == "-":
        return load_standard_input(settings)
    if re.match(r"\w+:", reference):
        from buildaudit.inputs import remote

        if remote.is_remote(reference):
            return remote.load_remote(reference, settings)
    path = Path(reference)
    if (path / ORIGIN).is_file():
        from buildaudit.inputs.saved import load_saved

        return load_saved(path, settings)
    return load_path(path, settings)


def load_logged(place: str | os.PathLike[str], settings: Settings) -> Source:
    """For the jobs that have nothing to say about a spec or an SRPM alone."""
    source = load_source(place, settings)
    if not source.has_log:
        raise BuildauditError(
            f"{os.fspath(place)} holds no build log",
            "Give a log or a result folder; `audit` takes a spec alone.",
        )
    return source


def load_with_spec(place: str | os.PathLike[str], settings: Settings = _DEFAULTS) -> Source:
    """For the jobs that need the spec, which can cost the download of a whole SRPM."""
    source = load_source(place, settings)
    if not source.settings.online:
        return source
    from buildaudit.inputs import remote

    return remote.with_spec(source)
