"""One pass over rpm's sections: markers are found together, and each rule reads on from its own."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cache

from buildaudit.log.markers import Markers
from buildaudit.log.transcript import Span, Transcript, decoded, pattern
from buildaudit.model.activity import Incident, Probe, Trace, TraceKind
from buildaudit.model.evidence import Evidence
from buildaudit.model.limits import LIMITS, Cut

compiled = cache(pattern)
"""Most logs need few of the patterns, so each is compiled when it is first used."""

_QUOTES_WITH_CONTEXT = 3000

Reader = Callable[["Scan", str, int], int | None]
"""Given a marker and its offset, records what is there. It may return an offset to skip markers up to."""


class Scan:
    """The section being read, and the facts that several rules add to."""

    span: Span
    log: Transcript
    _rules: Mapping[str, Reader]

    def __init__(self, sought: Iterable[str] = ()) -> None:
        """A trace of one of the `sought` names is kept even past the limit."""
        self._sought = frozenset(sought)
        self._quotes = 0
        self._kinds: Counter[TraceKind] = Counter()
        self._probe: tuple[Transcript | None, int, int] = None, 0, 0
        """Where the last probe is."""
        self.cut: set[Cut] = set()
        self.traces: dict[tuple[TraceKind, str], Trace] = {}
        self.probes: dict[tuple[str, str], Probe] = {}
        self.incidents: dict[tuple[str, str], Incident] = {}
        self.reported_options: dict[str, str] = {}
        self.ignored_options: dict[str, None] = {}

    def run(self, spans: Iterable[Span], rules: Mapping[str, Reader]) -> None:
        markers, self._rules = Markers(list(rules)), rules
        for span in spans:
            self.span, self.log = span, span.transcript
            resume = span.start
            for marker, at in markers.find(self.log, span.start, span.end):
                if at >= resume:
                    resume = rules[marker](self, marker, at) or resume

    def hand_on(self, at: int) -> int | None:
        """Markers do not overlap, so one that ends in a space hides one that starts with it."""
        for length in (6, 3):
            marker = decoded(self.log[at : at + length])
            if marker in self._rules:
                return self._rules[marker](self, marker, at)
        return None

    def match(self, source: str, at: int, reach: int = 600) -> re.Match[bytes] | None:
        """The reach keeps the time linear, whatever the log holds."""
        return self.log.match(compiled(source), at, min(self.span.end, at + reach))

    def starts_word(self, at: int) -> bool:
        return at == self.span.start or self.log[at - 1 : at] in b" \n\t"

    def evidence(self, start: int, end: int) -> Evidence:
        """Without line breaks it ends with the word that holds `end`."""
        rest = self.match(r"\S*", end, 100) if not self.starts_word(end) else None
        self._quotes += 1
        context = 2 if self._quotes <= _QUOTES_WITH_CONTEXT else 0
        return self.span.transcript.evidence(start, rest.end() if rest else end, context=context, width=160)

    def has_room(self, what: Cut, count: int) -> bool:
        """Whether one more than `count` may be kept. If not, that is recorded."""
        if count < LIMITS[what]:
            return True
        self.cut.add(what)
        return False

    def trace(
        self,
        kind: TraceKind,
        name: str,
        start: int,
        end: int,
        path: str | None = None,
        *,
        probed: bool = False,
    ) -> None:
        probed = probed or self.is_in_probe(start)
        if known := self.traces.get((kind, name)):
            if probed or not known.probed:
                return
        # Each kind has a limit of its own, so that a flood of one leaves room for the others.
        elif name in self._sought or self.has_room("traces", self._kinds[kind]):
            self._kinds[kind] += 1
        else:
            return
        self.traces[kind, name] = Trace(kind, name, self.evidence(start, end), path, probed)

    def is_in_probe(self, at: int) -> bool:
        return self._probe[0] is self.log and self._probe[1] <= at < self._probe[2]

    def probe(self, tool: str, name: str, found: bool, value: str | None, start: int, end: int) -> None:
        """Something that is looked for in several ways was found if any of them found it."""
        name = " ".join(name.split())
        self._probe = self.log, start, end
        known = self.probes.get((tool, name))
        if (found and not known.found) if known else self.has_room("probes", len(self.probes)):
            self.probes[tool, name] = Probe(tool, name, found, value, self.evidence(start, end))

    def incident(self, incident: Incident) -> None:
        self.incidents.setdefault((incident.kind, incident.subject), incident)
