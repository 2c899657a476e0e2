"""The buildroot's files and libraries that an error names, which point at the packages behind it."""

from buildaudit.log.failure.scan import Hit
from buildaudit.log.transcript import decoded, pattern

_MOST = 20
_REACH = 8000

_SYSTEM_PATH = r"(?<![\w./-])/(?:usr|opt)/[\w./+@-]{1,300}"
# A place in a file, as compilers, CMake and interpreters write it.
_PLACE = pattern(rf"{_SYSTEM_PATH}(?=:\d|\", line \d| line \d)")
_LIBRARY = pattern(rf"(?<!\S)-l[\w+.-]+|{_SYSTEM_PATH}\.(?:a|so(?:\.\d+)*)(?![\w.])")
_OTHER_MESSAGE = pattern(r"(?:warning|error): |\s-c\s|\*\*\* \[|Traceback \(|CMake (?:Warning|Error)|\n\+ ")


def involved(cause: Hit) -> tuple[str, ...]:
    """Nearest the error first."""
    log = cause.transcript
    start = max(0, cause.start - _REACH)
    if cause.rule.kind == "link":
        found = [*log.finditer(_LIBRARY, start, cause.end)][::-1]
    else:
        for earlier in log.finditer(_OTHER_MESSAGE, start, cause.start):
            start = earlier.end()
        later = log.search(_OTHER_MESSAGE, cause.end, cause.end + _REACH)
        found = [*log.finditer(_PLACE, cause.start, later.start() if later else cause.end + _REACH)]
        found += [*log.finditer(_PLACE, start, cause.start)][::-1]
    return tuple(dict.fromkeys(decoded(each[0]) for each in found))[:_MOST]
