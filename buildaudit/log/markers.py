"""Literal strings that are found together, in one pass."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from threading import Thread

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

from buildaudit.disk import spool
from buildaudit.log.transcript import Transcript

_Hits = list[tuple[int, int, int]]
_FEW = 32
"""So few are found with vector instructions, sooner than a thread starts."""


class Markers:
    def __init__(self, literals: Sequence[str]) -> None:
        self.literals = tuple(literals)
        encoded = [literal.encode() for literal in literals]
        self._longest = max(map(len, encoded))
        self._hits_in = BytesAhoCorasick(
            encoded, matchkind=MatchKind.LeftmostLongest, implementation=Implementation.DFA
        ).find_matches_as_indexes

    def find(self, log: Transcript, start: int = 0, end: int | None = None) -> Iterator[tuple[str, int]]:
        """Each marker with its offset, in order. Scanning by pieces bounds the memory for hits."""
        end, step = log.size if end is None else end, spool.PIECE

        def piece_at(first: int) -> memoryview:
            return log.view(first, min(end, first + step + self._longest))

        ahead: Callable[[], _Hits] | None = None
        done = start
        for first in range(start, end, step):
            scanned, ahead = ahead, self._scanning(piece_at(first + step)) if first + step < end else None
            # A marker that reaches into this piece hides those that overlap it.
            base = max(first, done)
            hits = scanned() if scanned and base == first else self._hits_in(piece_at(base))
            for index, begins, ends in hits:
                if base + begins >= first + step:
                    break
                done = base + ends
                yield self.literals[index], base + begins

    def _scanning(self, piece: memoryview) -> Callable[[], _Hits]:
        """The automaton does without Python's lock, so it can run while earlier hits are read."""
        if len(self.literals) <= _FEW:
            return lambda: self._hits_in(piece)
        found: list[_Hits] = []
        thread = Thread(target=lambda: found.append(self._hits_in(piece)))
        try:
            thread.start()
        except RuntimeError:  # The user has no more threads.
            return lambda: self._hits_in(piece)

        def result() -> _Hits:
            thread.join()
            return found[0]

        return result


kept_markers = cache(Markers)
"""For a tuple of literals that is asked for again and again."""


def first_of(literal: str, data: spool.Data) -> int | None:
    """Over a whole log, this takes a fifth of the time of `bytes.find`."""
    return next((at for _, at in Markers([literal]).find(Transcript("", data))), None)
