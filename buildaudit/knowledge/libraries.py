"""Reads the ecosystems' one table of libraries, whose words tell by their form what they are.

    -lz                   a library
    zlib.h, openssl/      a header, or a folder of headers
    FindZLIB              a module of CMake's
    zconf, absl*          any other name under which a use shows: a library, a header or a pkg-config file
    'evp'                 a word that errors have for the package, such as the start of its symbols

A build that misses one of the first three is told to require the `-devel` of the first package that has it.
"""

import re

from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.facts import Table, inverted


def _is_sought(word: str) -> bool:
    return word.startswith(("-l", "Find")) or word.endswith((".h", "/"))


def _marked(mark: str) -> Table:
    return {
        package: tuple(word.removeprefix(mark).rstrip("'") for word in row if word.startswith(mark))
        for package, row in KNOWN.libraries.items()
    }


LINKED = _marked("-l")
ERROR_WORDS = _marked("'")
OTHER_NAMES = {
    package: [word for word in row if not (_is_sought(word) or word.startswith("'"))]
    for package, row in KNOWN.libraries.items()
}
DEVEL_FOR = {word: f"{name}-devel" for word, name in inverted(KNOWN.libraries).items() if _is_sought(word)}


def devel_with_header(path: str) -> str | None:
    folders = (path[: slash.end()] for slash in re.finditer("/", path))
    return next((DEVEL_FOR[key] for key in (path, *folders) if key in DEVEL_FOR), None)
