"""The one door to a build, wherever it is."""

import re
from pathlib import Path

from buildaudit.errors import BuildauditError
from buildaudit.inputs.local import ORIGIN, load_path, load_standard_input
from buildaudit.inputs.source import Source
from buildaudit.model.settings import Settings

_DEFAULTS = Settings()


def load_source(reference: str, settings: Settings = _DEFAULTS) -> Source:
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


def load_with_spec(reference: str, settings: Settings = _DEFAULTS) -> Source:
    """For the jobs that need the spec, which can cost the download of a whole SRPM."""
    source = load_source(reference, settings)
    if not source.settings.online:
        return source
    from buildaudit.inputs import remote

    return remote.with_spec(source)
