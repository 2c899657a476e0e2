"""Programs that a tool may run unseen, where the project gives it no cause to."""

import re

from buildaudit.sources.scan import Scan

_DOXYFILE = re.compile(rb"^[ \t]*(?:PROJECT_NAME|INPUT|OUTPUT_DIRECTORY|GENERATE_[A-Z]+)[ \t]*\+?=", re.M)
_SETTING = re.compile(rb"HAVE_DOT|GENERATE_(?:HTML|LATEX|RTF|DOCBOOK)")
_HAS_DOT = re.compile(rb"HAVE_DOT(?![ \t]*=[ \t]*NO\b)")
_DRAWN_FORMAT = re.compile(rb"GENERATE_(?:HTML|LATEX|RTF|DOCBOOK)\b(?![ \t]*=[ \t]*NO\b)")
_COMMENT = re.compile(rb"^[ \t]*#.*", re.M)
# Sphinx's own extensions and directives, and the extensions of others that build on them.
_DIAGRAM = re.compile(rb"(?i)graphviz|diagram|graph::|uml\b|auto(?:mod)?api|breathe|sphinx[-_.]needs")
_CXX_SOURCES = (
    ".cc",
    ".cpp",
    ".cxx",
    ".c++",
    ".C",
    ".mm",
    ".cu",
    ".hh",
    ".hpp",
    ".yy",
    ".ypp",
    ".ll",
    ".xsp",
)
_ASKS_FOR_CXX = re.compile(rb"CXX|(?i:[cg]\+\+|(?:\b|::)cpp(?!flags))")


def start(scan: Scan) -> None:
    """After the other readers, which tell what was reached."""
    spared = scan.reading.spared
    is_named = any(scan.reading.find(each, ["doxygen"]) for each in ("programs", "recipes"))
    if ("doxygen" in scan.ran or is_named) and not _doxygen_may_draw(scan):
        spared.add(("doxygen", "dot"))
    if scan.builds_docs and not any(map(_DIAGRAM.search, scan.tree.files.values())):
        spared.update((("sphinx", "dot"), ("sphinx-build", "dot")))
    if "cmake" in scan.ran:
        if "make" in scan.ran and not _names_ninja(scan):
            spared.add(("cmake", "ninja"))
    # CMake looks for a C++ compiler unless it is told not to.
    elif not _may_compile_cxx(scan):
        spared.add(("*", "g++"))


def _doxygen_may_draw(scan: Scan) -> bool:
    """Some distributions turn HAVE_DOT on by default, and CMake does where it finds dot."""
    files = scan.tree.files.values()
    texts = [_COMMENT.sub(b"", each) for each in files if _SETTING.search(each) or _DOXYFILE.search(each)]
    settings = [each for each in texts if _DOXYFILE.search(each)]
    is_changed = any(
        _SETTING.search(each.text.encode(errors="replace")) for each in scan.build.activity.commands
    )
    if is_changed or not settings or any(b"doxygen_add_docs" in each.lower() for each in files):
        return True
    is_off = all(b"HAVE_DOT" in each for each in settings) and not any(map(_HAS_DOT.search, texts))
    sets_formats = all(b"GENERATE_HTML" in each and b"GENERATE_LATEX" in each for each in settings)
    return not (is_off or (sets_formats and not any(map(_DRAWN_FORMAT.search, texts))))


def _names_ninja(scan: Scan) -> bool:
    words = (word for each in ("programs", "lookups") for word in scan.reading.words.get(each, ()))
    return any("ninja" in word.lower() for word in words)


def _may_compile_cxx(scan: Scan) -> bool:
    tree = scan.tree
    # libtool's macros and C's comments speak of C++ in every project.
    others = (path for path in scan.reading.reached if not path.endswith((".m4", ".c", ".h")))
    return bool(tree.with_ending(*_CXX_SOURCES)) or any(
        _ASKS_FOR_CXX.search(tree.files[path]) for path in others
    )
