"""The spec that a source's requirements are taken from."""

from msgspec.structs import replace

from buildaudit.errors import BuildauditError
from buildaudit.inputs.source import Source
from buildaudit.inputs.unread import reason_of
from buildaudit.model.build import Note, unread_note
from buildaudit.model.spec import Spec
from buildaudit.rpmfile import UnreadableRpmError
from buildaudit.spec.read import spec_of


def spec_with_notes(
    source: Source, *, use_rpm: bool = False, bconds: bool = False
) -> tuple[Spec | None, list[Note]]:
    """A spec or an SRPM that only lay beside the logs is done without, if it cannot be read."""
    build, settings = source.build, replace(source.settings, spec=source.spec_path)
    try:
        spec = spec_of(build, source.srpm, settings, use_rpm=use_rpm, bconds=bconds)
    except (BuildauditError, OSError) as error:
        if source.srpm and isinstance(error, UnreadableRpmError | OSError) and not source.srpm_is_named:
            reason, rest = reason_of(error, source.srpm), replace(source, srpm=None)
        elif source.has_log and not (use_rpm or source.settings.spec or source.srpm_is_named):
            if (path := source.spec_path or source.srpm) is None:
                raise
            reason = reason_of(error, path)
            srpm = source.srpm if source.spec_path else None
            rest = replace(source, build=replace(build, spec=None), spec_path=None, srpm=srpm)
        else:
            raise
        spec, notes = spec_with_notes(rest, use_rpm=use_rpm, bconds=bconds)
        is_known = any(reason in note.message for note in build.notes)
        return spec, notes if is_known else [unread_note(reason), *notes]
    return spec, [Note("spec", message) for message in spec.notes] if spec else []
