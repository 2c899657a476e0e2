"""Finds where the rules of some topics match, in time that is linear in the log and memory that is not."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator

from buildaudit.knowledge.ecosystems import failure_rules
from buildaudit.knowledge.failure_rules import FailureRule, Topic
from buildaudit.log.failure.rule import compiled, marker_of
from buildaudit.log.transcript import Markers, Span, Transcript, decoded, pattern
from buildaudit.model.limits import LIMITS, Cut
from buildaudit.model.record import Record

_BEFORE = 400
_AFTER = 1200

# A traced command or a compiler's quote of the source only mentions an error.
_MENTION = pattern(r"[ \t]*(?:\++ |\d+ \| |echo |if |(?:raise|except|assert) |.*\becho [\"'])")
_WARNING = pattern(r"(?i)\bwarn(?:ing)?\b[:\]]|^checking ")


class Hit(Record):
    rule: FailureRule
    transcript: Transcript
    start: int
    end: int
    marker_at: int
    lines: tuple[int, ...]
    """An offset in each line worth showing, best first. A match can span a heading and a message."""
    text: str
    groups: dict[str, str]


class Scanner:
    """Where two rules match the same text, the earlier one counts."""

    def __init__(self, *topics: Topic) -> None:
        self.rules = [rule for topic in topics for rule in failure_rules(topic)]
        markers = [marker_of(rule.pattern) for rule in self.rules]
        self._literals = [marker.encode() for marker in markers]
        self._markers = Markers(sorted({*markers}))

    def scan(self, span: Span, cut: set[Cut]) -> list[Hit]:
        """In the log's order. `cut` learns whether places were passed over."""
        matches = {
            (found.start(), rank): (found, at)
            for offset, length in self._places(span, cut)
            for rank, found, at in self._matches(span, offset, length)
        }
        kept: list[tuple[int, re.Match[bytes], int]] = []
        for (start, rank), (found, at) in sorted(matches.items()):
            if kept and start < kept[-1][1].end():
                if rank >= kept[-1][0]:
                    continue
                # Without line breaks, a message can run on into the line that follows it.
                if span.transcript.has_lines or self.rules[rank].role not in ("stop", "recovery"):
                    kept.pop()
            kept.append((rank, found, at))
        return [
            _hit(self.rules[rank], span.transcript, found, at)
            for rank, found, at in kept
            if self.rules[rank].role != "harmless"
        ]

    def _places(self, span: Span, cut: set[Cut]) -> Iterator[tuple[int, int]]:
        """Of a marker that repeats, only some at each end: causes come first or last."""
        kept = LIMITS["errors"]
        seen: dict[str, int] = defaultdict(int)
        last: dict[str, deque[int]] = defaultdict(lambda: deque(maxlen=kept))
        for marker, offset in self._markers.find(span.transcript, span.start, span.end):
            seen[marker] += 1
            if seen[marker] <= kept:
                yield offset, len(marker)
            else:
                last[marker].append(offset)
        for marker, offsets in last.items():
            if seen[marker] > 2 * kept:
                cut.add("errors")
            yield from ((offset, len(marker)) for offset in offsets)

    def _matches(self, span: Span, offset: int, length: int) -> Iterator[tuple[int, re.Match[bytes], int]]:
        log, has_lines = span.transcript, span.transcript.has_lines
        floor = max(span.start, offset - _BEFORE)
        if has_lines:
            floor = log.line_start(offset, floor)
            if log.match(_MENTION, floor, offset + length):
                return
        lead = log[floor if has_lines else max(floor, offset - 40) : offset]
        warned = _WARNING.search(lead) is not None
        # The scan reports no marker that begins inside another, so those are looked for here.
        nearby = log[offset : offset + length + 60]
        for rank, literal in enumerate(self._literals):
            if literal not in nearby or (inside := nearby.index(literal)) >= length:
                continue
            rule, at = self.rules[rank], offset + inside
            if warned and rule.role in ("likely", "vague"):
                continue
            for found in log.finditer(compiled(rule.pattern, has_lines), floor, min(span.end, at + _AFTER)):
                if found.start() > at:
                    break
                if found.end() > at:
                    yield rank, found, at
                    break


def _hit(rule: FailureRule, transcript: Transcript, found: re.Match[bytes], marker_at: int) -> Hit:
    groups = {name: one_line(value) for name, value in found.groupdict().items() if value}
    lines = [found.start(name) for name in ("what", "why", "test") if name in groups]
    if "test" not in groups:
        lines.append(marker_at)
    return Hit(rule, transcript, *found.span(), marker_at, tuple(lines), one_line(found[0]), groups)


def one_line(data: bytes) -> str:
    return " ".join(decoded(data).split())
