"""Visits the files that a build reached, each by its surest route."""

import heapq
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from buildaudit.log.activity.shell import ran_tests
from buildaudit.model.activity import TraceKind
from buildaudit.model.build import Build
from buildaudit.sources.reading import Certainty, Reading, Use, Verb, Vocabulary
from buildaudit.sources.replay import Call
from buildaudit.sources.tree import Tree

SURE, MAYBE, GATED, PROBED = Certainty
Branch = Certainty | None
"""None is a branch that is not taken."""
Reader = Callable[["Scan", str], None]
"""Given the text of `scan.path`, records what it asks for and which files it leads to."""

_IN_TESTS = re.compile(
    r"(?:^|/)(?:[\w-]*[_-])?(?:t|xt|tests?|testing|testsuite|unittests?|checks?|regress\w*)/", re.I
)


class Scan:
    def __init__(
        self, tree: Tree, build: Build, calls: Sequence[Call], reader_of: Callable[[str], Reader | None]
    ) -> None:
        self.tree, self.build, self.calls, self.reading = tree, build, calls, Reading(tree)
        self.path: str | None = None
        self.certainty = SURE
        self.ran_tests = self.reading.runs_own_code = ran_tests(build.activity)
        traces = build.activity.traces
        self.ran = {
            trace.name for trace in traces if trace.kind in ("command", "program") and not trace.probed
        }
        self.left_out: set[str] = set()
        """Tests that the runner was told to skip, or that were deleted before it ran."""
        self.scripts: set[str] = set()
        """What a traced command ran as a program."""
        self.seen_strings: set[str] = set()
        self.runs_doctests = self.builds_docs = False
        self.knows_tests = False
        """Whether the tests were run by a runner whose choice of files is known."""
        self.reader_of = reader_of
        self._queue: list[tuple[Certainty, int, str]] = []
        self._readers: dict[str, tuple[Certainty, Reader]] = {}

    def follow(
        self,
        paths: Iterable[str],
        certainty: Certainty = SURE,
        reader: Reader | None = None,
        *,
        again: bool = False,
    ) -> None:
        """`again` replaces the reader of a file that still waits."""
        certainty = max(certainty, self.certainty)
        for path in paths:
            known = self._readers.get(path)
            if (known is None or certainty < known[0] or again) and (
                chosen := reader or self.reader_of(path)
            ):
                self._readers[path] = certainty, chosen
                if known is None or certainty < known[0]:
                    heapq.heappush(self._queue, (certainty, path.count("/"), path))

    def run(self) -> None:
        while self._queue:
            self.certainty, _, path = heapq.heappop(self._queue)
            if self._readers[path][0] == self.certainty:
                self.path = path
                self.reading.reached.add(path)
                self._readers[path][1](self, self.tree.text(path))
        self.path, self.certainty = None, SURE

    def use(self, kind: TraceKind, name: str, at: int, verb: Verb, certainty: Certainty = SURE) -> None:
        is_edited = self.path and name.partition(".")[0] in self.reading.edited
        key = kind, name, max(certainty, self.certainty, MAYBE if is_edited else SURE)
        if key not in self.reading.uses:
            self.reading.uses[key] = Use(*key, verb, (self.path, at))

    def mention(self, vocabulary: Vocabulary, words: Iterable[str], at: int = 0) -> None:
        known = self.reading.words.setdefault(vocabulary, {})
        for word in words:
            if word not in known:
                known[word] = self.path, at

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0] if self.path else self.tree.top

    def is_of_tests(self, path: str | None) -> bool:
        return bool(path and _IN_TESTS.search(self.tree.shown(path)))

    @cached_property
    def python_version(self) -> tuple[int, ...]:
        """Empty where the buildroot has none, or several."""
        pythons = (each for each in self.build.packages if re.fullmatch(r"python[\d.]*(?:-libs)?", each.name))
        versions = {tuple(map(int, re.findall(r"\d{1,4}", each.version)[:2])) for each in pythons}
        return versions.pop() if len(versions) == 1 else ()

    @cached_property
    def found(self) -> set[str]:
        """The words of what the configure steps found, in lower case."""
        probes = self.build.activity.probes
        return {word for probe in probes if probe.found for word in probe.name.lower().split()}


def within(outer: Branch, inner: Branch) -> Branch:
    return None if outer is None or inner is None else max(outer, inner)


def blanked(pattern: re.Pattern[str], text: str) -> str:
    """With spaces for the first group, so that offsets stay. What matches outside the group is kept."""

    def spaces(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0]
        blank = "\n".join(" " * len(line) for line in found[1].split("\n"))
        return found[0][: found.start(1) - found.start()] + blank + found[0][found.end(1) - found.start() :]

    return pattern.sub(spaces, text)


_BRACKETS = re.compile(r"[][(),]")
_LONGEST_CALL = 4000


def arguments_at(text: str, start: int) -> tuple[list[str], int]:
    """Of the call whose bracket opens at `start`, with where it ends."""
    depth, arguments, begin = 0, [], start + 1
    for sign in _BRACKETS.finditer(text, start, start + _LONGEST_CALL):
        depth += (sign[0] in "([") - (sign[0] in ")]")
        if depth == 0 or (depth == 1 and sign[0] == ","):
            arguments.append(text[begin : sign.start()].strip())
            begin = sign.end()
        if depth == 0:
            return arguments, sign.end()
    return [*arguments, text[begin : start + _LONGEST_CALL]], start + 1
