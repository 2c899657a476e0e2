"""From the traces in a log to the packages that they are traces of."""

import re
from collections import defaultdict
from collections.abc import Iterator

from buildaudit.audit.holders import SPACES, Holders
from buildaudit.knowledge import names
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.model.activity import Activity, Probe, Trace, TraceKind

_KNOWN_COMMANDS = {*KNOWN.commands, *(name for row in KNOWN.commands.values() for name in row)}
_VARIABLE_ENDING = re.compile(r"_(?:LIBRARY|LIBRARIES|LIBS?|INCLUDE_DIRS?|EXECUTABLE|DIR)$")
_PHRASES: dict[TraceKind, str] = {
    "soname": "the result links {}",
    "command": "{} ran",
    "program": "{} was found or named",
    "library": "lib{} was found or linked",
    "header": "{} was found among the headers",
    "pkgconfig": "{}.pc was used",
    "module": "{} was found when configuring",
    "file": "{} is named in a path",
    **{kind: language.used for kind, language in KNOWN.languages.items()},
}


def describe(trace: Trace) -> str:
    return f"{trace.name} was found" if trace.probed else _PHRASES[trace.kind].format(trace.name)


class Usage:
    def __init__(self, activity: Activity, holders: Holders) -> None:
        self.holders = holders
        self.uses: dict[str, list[Trace]] = defaultdict(list)
        """Best first."""
        self.found: dict[str, list[Trace]] = defaultdict(list)
        """What only a probe showed."""
        self.doubts: dict[str, Trace] = {}
        """Traces that may be of this holder, though another fits better or it is only named."""
        self.not_found: dict[str, Probe] = {}
        self.unclaimed: dict[TraceKind, list[Trace]] = defaultdict(list)
        self._homeless: list[Trace] = []
        self._devel = [name for name in holders.requested if names.is_devel(name)]
        self.compiles = any(
            each.kind == "command" and each.name in KNOWN.compilers for each in activity.traces
        )
        order = list(SPACES)
        known = (trace for trace in activity.traces if trace.kind in SPACES)
        for trace in sorted(known, key=lambda trace: order.index(trace.kind)):
            self._attribute(trace)
        self._link_found()
        for trace in activity.traces:
            if trace.kind == "mention":
                self.doubts.setdefault(trace.name, trace)
        for probe in activity.probes:
            for holder in () if probe.found else self._sought(probe):
                self.not_found.setdefault(holder, probe)

    def _attribute(self, trace: Trace) -> None:
        best, others = self.holders.of(trace.kind, trace.name, trace.path)
        if self.compiles and trace.kind == "command" and trace.name.startswith(KNOWN.interpreters):
            # An extension is compiled against the interpreter's headers, which leaves no other trace.
            best += [
                each for each in self._devel if trace.name in names.commands_of(each) and each not in best
            ]
        if trace.kind == "soname" and not self.compiles:
            # The compiler's own library is linked, and the log hides by which compiler.
            best += [each for each in others if not KNOWN.compilers.isdisjoint(names.commands_of(each))]
        if trace.kind == "soname":
            best = [each for each in best if not self._is_only_static(each)]
        if trace.kind == "command":
            best += [each for each in KNOWN.works_through.get(trace.name, ()) if each not in best]
        for holder in best:
            (self.found if trace.probed else self.uses)[holder].append(trace)
        for holder in others:
            self.doubts.setdefault(holder, trace)
        if best or others or names.is_basic(trace.kind, trace.name, trace.path) or _has_known_home(trace):
            return
        self._homeless.append(trace)
        alike = self._alike(trace) if trace.kind in ("soname", "pkgconfig") else []
        for holder in alike:
            self.doubts.setdefault(holder, trace)
        if not alike:
            self.unclaimed[trace.kind].append(trace)

    def _is_only_static(self, holder: str) -> bool:
        return holder.endswith("-static") and self.holders.contents[holder].is_listed

    def _link_found(self) -> None:
        """What was found under a short name, such as `QMI`, may be linked under a longer one."""
        for trace in (each for each in self._homeless if each.kind == "soname"):
            linked = names.key_of("library", trace.name).base
            for holder, probes in self.found.items():
                bases = (names.key_of("library", probe.name).base for probe in probes)
                if holder in self._devel and any(len(base) > 2 and linked.startswith(base) for base in bases):
                    self.uses[holder].append(trace)

    def _alike(self, trace: Trace) -> list[str]:
        """A package that accounts for nothing else, and has a like name, is the likely home of a library."""
        idle = (name for name in self._devel if name not in self.uses and name not in self.found)
        return [name for name in idle if names.resemble(name, trace.name) or _starts(name, trace)]

    def _sought(self, probe: Probe) -> Iterator[str]:
        words = probe.name.split() or [""]
        if len(words) == 1 or words[-1].startswith("-l"):
            name = _VARIABLE_ENDING.sub("", words[-1].removeprefix("-l"))
            yield from (
                holder for space in ("library", "program") for holder in self.holders.called(space, name)
            )


def _starts(package: str, trace: Trace) -> bool:
    """As `libXmu-devel` does `libXmuu.so.1`."""
    own = names.key_of("library", names.stem(package)).base
    return len(own) > 2 and names.key_of("library", trace.name).base.startswith(own)


def _has_known_home(trace: Trace) -> bool:
    """Its package is not among those at hand, as in a build.log alone, but it is no other one's."""
    return trace.kind in ("command", "program") and trace.name.rpartition("-linux-gnu-")[2] in _KNOWN_COMMANDS
