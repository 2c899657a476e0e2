"""Reads what `show --format json` wrote."""

import codecs
import re

import msgspec

from buildaudit.disk.spool import Data
from buildaudit.errors import BuildauditError
from buildaudit.model.build import Build
from buildaudit.model.record import SCHEMA, Record

_HINT = "`buildaudit show SOURCE --format json` writes one."


class _Outline(Record):
    schema: int | None = None
    outcome: object = None
    phases: object = None


def read_snapshot(name: str, data: Data) -> Build | None:
    """None where the data is not one of buildaudit's documents."""
    if not re.match(rb'(?:\xef\xbb\xbf)?\s*+\{\s*+"', data) or not re.search(
        rb'"(?:schema|phases|activity)"', data
    ):
        return None
    from buildaudit.inputs.snapshot_gaps import with_gaps_marked

    data = data[:].removeprefix(codecs.BOM_UTF8)
    try:
        outline = msgspec.json.decode(data, type=_Outline)
        if outline.schema is not None and outline.schema > SCHEMA:
            raise BuildauditError(
                f"{name} has schema {outline.schema}, and this release reads up to {SCHEMA}",
                "Upgrade buildaudit.",
            )
        if outline.schema is None or outline.outcome is None or outline.phases is None:
            raise BuildauditError(f"{name} is JSON, but no snapshot of a build", _HINT)
        return with_gaps_marked(msgspec.json.decode(data, type=Build), data)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BuildauditError(f"{name} is not a valid snapshot: {error}", _HINT) from None
