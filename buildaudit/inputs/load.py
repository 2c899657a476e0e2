"""The one door to a build, wherever it is."""

import os
import re
from pathlib import Path

from buildaudit.errors import BuildauditError
from buildaudit.inputs.local import ORIGIN, load_path, load_standard_input
from buildaudit.inputs.source import Source
from buildaudit.model.settings import Settings

_DEFAULTS = Settings()


def load_source(
    place: str | os.PathLike[str], settings: Settings = _DEFAULTS, *, as_built: bool = False
) -> Source:
    """With `as_built`, the results in a checkout keep their own spec."""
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
    if path.is_dir():
        from buildaudit.inputs.checkout.load import load_checkout

        if source := load_checkout(path, settings, as_built=as_built):
            return source
    return load_path(path, settings)


def load_logged(place: str | os.PathLike[str], settings: Settings, *, as_built: bool = False) -> Source:
    """For the jobs that have nothing to say about a spec or an SRPM alone."""
    source = load_source(place, settings, as_built=as_built)
    if not source.has_log:
        notes = source.checkout.notes if source.checkout else ()
        why = "".join(f"{note.message} " for note in notes if note.code == "log-left-out")
        of_chroot = f" of {settings.chroot}" if source.checkout and settings.chroot else ""
        raise BuildauditError(
            f"{'this folder' if Path(place) == Path() else os.fspath(place)} holds no build log{of_chroot}",
            f"{why}Give a log or a result folder, or run `fedpkg mockbuild`; `audit` takes a spec alone.",
        )
    return source


def load_with_spec(place: str | os.PathLike[str], settings: Settings = _DEFAULTS) -> Source:
    """For the jobs that need the spec, which can cost the download of a whole SRPM."""
    source = load_source(place, settings)
    if source.checkout:
        from buildaudit.inputs.checkout.jobs import for_audit

        source = for_audit(source)
    return _with_remote_spec(source)


def load_to_rebuild(place: str | os.PathLike[str], settings: Settings) -> Source:
    """A spec then stands for the checkout that it lies in, without the results there."""
    path = Path(place)
    if path.suffix.lower() == ".spec" and path.is_file():
        from buildaudit.inputs.checkout.load import load_spec

        return load_spec(path, settings)
    return _with_remote_spec(load_source(place, settings))


def _with_remote_spec(source: Source) -> Source:
    if not source.settings.online:
        return source
    from buildaudit.inputs import remote

    return remote.with_spec(source)
