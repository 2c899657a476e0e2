"""The project's files that a compiler was given, or made."""

from collections.abc import Iterable

from buildaudit.log.activity.scan import Scan
from buildaudit.log.markers import kept_markers
from buildaudit.log.transcript import Span, decoded

_OBJECTS = (".o", ".lo")
_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".cu")
_COPYING = (b"copying", b"cp", b"->", b"adding", b"extracting")
_LONGEST_PATH = 400


def compiled_in(scan: Scan, scripts: Iterable[Span]) -> tuple[str, ...]:
    names: dict[bytes, None] = {}
    # %prep and %install list sources that they only unpack or copy.
    for script in (each for each in scripts if each.name != "%prep"):
        log, endings = script.transcript, _OBJECTS if script.name == "%install" else _OBJECTS + _SOURCES
        markers = kept_markers(tuple(ending + blank for ending in endings for blank in " \n\t"))
        for _, at in markers.find(log, script.start, script.end):
            # With the dot, so that a bare ending is an empty name.
            *before, word = log[max(script.start, at - _LONGEST_PATH) : at + 1].rsplit(None, 2)
            name = word[:-1]
            is_new = name and name not in names and not (before and before[-1].endswith(_COPYING))
            if is_new and scan.has_room("compiled", len(names)):
                names[name] = None
    return tuple(map(decoded, names))
