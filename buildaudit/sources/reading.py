"""What the sources say, as far as the build reached them."""

import re
from collections.abc import Collection, Iterable
from enum import IntEnum
from functools import cached_property
from typing import Literal

from buildaudit.knowledge.names import key_of
from buildaudit.model.activity import TraceKind
from buildaudit.model.evidence import Evidence, line_at
from buildaudit.model.record import Record
from buildaudit.sources.tree import Tree

# A folder that is named after a library may hold only the code that calls it, unless its place says more.
_VENDORED = re.compile(
    r"(?i)(?:(?:^|/)(?:(?:third|3rd)[-_]?party|vendor(?:ed)?|bundled?|deps|dependencies|ext(?:ern(?:als?)?)?"
    r"|subprojects)/|^(?=lib\w|[^/]+-\d))([^/]+)"
)


class Certainty(IntEnum):
    SURE = 0
    MAYBE = 1
    """The build may not have reached it."""
    GATED = 2
    """It is in the branch of an optional feature."""
    PROBED = 3
    """A build file looks for it and does without it, or a file includes it that was hardly compiled."""


Vocabulary = Literal[
    "programs",
    "recipes",
    "lookups",
    "checks",
    "conditions",
    "defines",
    "modules",
    "listed",
    "options",
    "m4",
    "m4-files",
]
"""Where a word stands, and so what it may mean.

programs    in a script, a silent recipe or a string: it may be run
recipes     in a recipe that make would print
lookups     beside pkg-config, in a link option or in a system path, in lower case: it may be a library
checks      where a file is only tested for, which opens nothing, in lower case
conditions  part of a name on which an #if or a build file's branch depends, in lower case
defines     part of a feature's macro that the code defines, in lower case
modules     in a string of Perl or Python: it may be loaded by name
listed      in the project's lists of what it needs, in lower case
options     in the tests or their settings: an option, a fixture or a mark of the runner's plug-ins
m4          a macro that configure.ac calls, and that the project does not define
m4-files    the same in the project's files of macros, most of which are never called
"""

Verb = Literal["includes", "imports", "loads", "runs", "requires", "looks for", "tries", "names"]
Place = tuple[str | None, int]
"""A path and an offset in its text. The path is None for the commands of the spec."""


class Use(Record):
    kind: TraceKind
    """As in a log, and `include` for a header's path. It is `own-include` if the project has one so named."""
    name: str
    certainty: Certainty
    verb: Verb
    place: Place


class Reading:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.uses: dict[tuple[TraceKind, str, Certainty], Use] = {}
        self.words: dict[Vocabulary, dict[str, Place]] = {}
        self.reached: set[str] = set()
        self.compiled: set[str] = set()
        """What was surely compiled, or included."""
        self.languages: set[TraceKind] = set()
        """Those of which some code was reached."""
        self.edited: set[str] = set()
        """The words in the scripts by which %prep edits files. They may have been added, or taken out."""
        self.computes_packages = False
        """Whether CMake looks for a package whose name is in a variable."""
        self.spared: set[tuple[str, str]] = set()
        """Programs, each with one that it might run unseen and here has no cause to. `*` is any program."""
        self.own_modules: set[str] = set()
        self.runs_own_code = False
        self.gaps: list[str] = []
        """Why something that the build read may not be here."""

    @property
    def is_whole(self) -> bool:
        """Only then does what it lacks mean anything."""
        return not self.gaps

    def find(self, vocabulary: Vocabulary, words: Iterable[str]) -> tuple[str, Place] | None:
        known = self.words.get(vocabulary, {})
        return next(((word, known[word]) for word in words if word in known), None)

    def copy_of(self, libraries: Collection[str]) -> str | None:
        """A folder of third parties' code that was compiled, by the bases of its library's keys."""
        return next((folder for base, folder in self._copies.items() if base in libraries), None)

    @cached_property
    def _copies(self) -> dict[str, str]:
        copies: dict[str, str] = {}
        for folder in sorted({self.tree.shown(path).rpartition("/")[0] for path in self.compiled}):
            if found := _VENDORED.search(folder):
                copies.setdefault(key_of("library", found[1]).base, folder[: found.end()])
        return copies

    def where(self, place: Place) -> str:
        return self.tree.shown(place[0]) if place[0] else "the spec"

    def evidence(self, place: Place, word: str = "") -> tuple[Evidence, ...]:
        """The line that holds `word`, from the place on."""
        path, at = place
        if path is None:
            return ()
        text = self.tree.text(path)
        return (line_at(self.tree.shown(path), text, max(at, text.find(word, at)), context=2),)
