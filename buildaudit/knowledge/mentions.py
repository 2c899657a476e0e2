"""The words that errors use for a package."""

import re

from buildaudit.knowledge.facts import words
from buildaudit.knowledge.libraries import ERROR_WORDS
from buildaudit.knowledge.names import project_of

_FAMILY = re.compile(r"^(?:qt\d|kf\d|mesa|xorg-x11)-|-(?:free|turbo|cpp)$|(?<=^libboost)_.*")
_LONGEST_ENDING = len("cmake")

# Packages are named so, but errors use these words whatever their cause.
_ORDINARY_WORDS = words("""
    base bin build check common config core cpp data devel error file files filesystem find include info
    lib libs linux make patch path rpm setup shared source src system test tests time tool usr version which
""")


def _bare(name: str) -> str:
    return _FAMILY.sub("", project_of(name).lower())


_OTHER_WORDS = {_bare(package): row for package, row in ERROR_WORDS.items() if row}


def is_ordinary(word: str) -> bool:
    return word.lower() in _ORDINARY_WORDS


def mention_of(name: str, text: str) -> str | None:
    """The word of `text` that stands for the package, such as `png.h`, `-lpng` or `png_read_info`."""
    bare = _bare(name)
    short = bare.removeprefix("lib")
    words = {name.lower(), bare, short, short.rstrip("0123456789.-"), *_OTHER_WORDS.get(bare, ())}
    words = {word for word in words - _ORDINARY_WORDS if len(word) > 2 or word in (name, "lz")}
    # Most packages are in no error, and this is far quicker than compiling a pattern for each.
    lowered = text.lower()
    words = {word for word in words if re.split("[-_]", word)[0] in lowered}
    if not words:
        return None
    spellings = "|".join(
        "(?:[-_./]|::)?".join(map(re.escape, re.split("[-_]", word)))
        for word in sorted(words, key=lambda word: (-len(word), word))
    )
    # A version may follow a name, but not one that itself ends in a digit: `part1` is not `part12`.
    version = "" if bare[-1:].isdigit() else r"\d*"
    found = re.finditer(
        rf"(?<![a-z0-9])(?:lib|-l)?(?:{spellings}){version}(?![a-z0-9])(?:[\w.+-]*[\w+])?",
        text,
        re.IGNORECASE | re.ASCII,
    )
    return next((word[0] for word in found if not _is_file_ending(word)), None)


def _is_file_ending(word: re.Match[str]) -> bool:
    """`icon.png` is no mention of libpng, but `google.protobuf` is one of protobuf."""
    return len(word[0]) <= _LONGEST_ENDING and word.string[word.start() - 1 : word.start()] == "."
