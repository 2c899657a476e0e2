"""Finds where the rules of some topics match, in time that is linear in the log and memory that is not."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator

from buildaudit.knowledge.ecosystems import failure_rules
from buildaudit.knowledge.failure_rules import NETWORK, FailureRule, Topic
from buildaudit.log.failure.rule import compiled, markers_of, opens_with_error_word
from buildaudit.log.markers import Markers
from buildaudit.log.transcript import Span, Transcript, decoded, pattern
from buildaudit.model.limits import LIMITS, Cut
from buildaudit.model.record import Record

_BEFORE = 400
_AFTER = 1200

# A traced command or a compiler's quote of the source only mentions an error.
_MENTION = pattern(r"[ \t]*(?:\++ |\d+ \| |echo |if |(?:raise|except|assert) |.*\becho [\"'])")
_WARNING = pattern(r"(?i)\bwarn(?:ing)?\b[:\]]|^checking |^npm warn ")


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
    is_warning: bool = False
    """A host that could not be reached, of which the tool only warned."""


class Scanner:
    """Where two rules match the same text, the earlier one counts."""

    def __init__(self, *topics: Topic) -> None:
        self.rules = [rule for topic in topics for rule in failure_rules(topic)]
        self._ranks: dict[bytes, list[int]] = defaultdict(list)
        for rank, rule in enumerate(self.rules):
            for marker in markers_of(rule.pattern):
                self._ranks[marker.encode()].append(rank)
        self._markers = Markers(sorted(map(decoded, self._ranks)))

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
            _hit(self.rules[rank], span, found, at)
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
                yield offset, len(marker.encode())
            else:
                last[marker].append(offset)
        for marker, offsets in last.items():
            if seen[marker] > 2 * kept:
                cut.add("errors")
            yield from ((offset, len(marker.encode())) for offset in offsets)

    def _matches(self, span: Span, offset: int, length: int) -> Iterator[tuple[int, re.Match[bytes], int]]:
        log, has_lines = span.transcript, span.transcript.has_lines
        floor = max(span.start, offset - _BEFORE)
        if has_lines:
            floor = log.line_start(offset, floor)
            if log.match(_MENTION, floor, offset + length):
                return
        warned = _is_warning(span, offset)
        # The scan reports no marker that begins inside another, so those are looked for here.
        nearby = log[offset : offset + length + 60]
        places = ((offset + nearby.index(one), ranks) for one, ranks in self._ranks.items() if one in nearby)
        for rank, at in ((rank, at) for at, ranks in places if at < offset + length for rank in ranks):
            rule = self.rules[rank]
            if warned and rule.role in ("likely", "vague") and rule.topic is not NETWORK:
                continue
            wanted, end = compiled(rule.pattern, has_lines), min(span.end, at + _AFTER)
            # Where the match can only begin at one place, a search would try all the neighbours in vain.
            if has_lines and rule.pattern.startswith("{bol}"):
                found = log.match(wanted, floor, end)
            elif opens_with_error_word(rule.pattern):
                found = log.match(wanted, at, end)
            else:
                found = next((one for one in log.finditer(wanted, floor, end) if one.end() > at), None)
            if found and found.start() <= at < found.end():
                yield rank, found, at


def _is_warning(span: Span, at: int) -> bool:
    log = span.transcript
    floor = max(span.start, at - (_BEFORE if log.has_lines else 40))
    return _WARNING.search(log[log.line_start(at, floor) if log.has_lines else floor : at]) is not None


def _hit(rule: FailureRule, span: Span, found: re.Match[bytes], marker_at: int) -> Hit:
    groups = {name: one_line(value) for name, value in found.groupdict().items() if value}
    lines = [found.start(name) for name in ("what", "why", "test") if name in groups]
    if "test" not in groups:
        lines.append(marker_at)
    warned = rule.topic is NETWORK and rule.role == "likely" and _is_warning(span, marker_at)
    text = one_line(found[0])
    return Hit(rule, span.transcript, *found.span(), marker_at, tuple(lines), text, groups, warned)


def one_line(data: bytes) -> str:
    return " ".join(decoded(data).split())
