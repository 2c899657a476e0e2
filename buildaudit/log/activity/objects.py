"""The project's files that a compiler was given, or made."""

from collections.abc import Iterable

from buildaudit.log.activity.scan import Scan, compiled
from buildaudit.log.transcript import Span, decoded

_OBJECT = r"\.l?o(?!\S)"
_OBJECT_OR_SOURCE = r"\.(?:c|cc|cpp|cxx|cu|l?o)(?!\S)"
_COPYING = (b"copying", b"cp", b"->", b"adding", b"extracting")
_LONGEST_PATH = 400


def compiled_in(scan: Scan, scripts: Iterable[Span]) -> tuple[str, ...]:
    names: dict[bytes, None] = {}
    # %prep and %install list sources that they only unpack or copy.
    for script in (each for each in scripts if each.name != "%prep"):
        log, ending = script.transcript, _OBJECT if script.name == "%install" else _OBJECT_OR_SOURCE
        for found in log.finditer(compiled(ending), script.start, script.end):
            *before, word = log[max(script.start, found.start() - _LONGEST_PATH) : found.end()].rsplit(
                None, 2
            )
            name = word.removesuffix(found[0])
            is_new = name and name not in names and not (before and before[-1].endswith(_COPYING))
            if is_new and scan.has_room("compiled", len(names)):
                names[name] = None
    return tuple(map(decoded, names))
