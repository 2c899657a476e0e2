"""Takes stretches out of a text, and remembers the way back to the user's file."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby, pairwise

from buildaudit.disk.spool import Data, Mapped, Spool, matches_in, pieces_of

Stretch = tuple[int, int]
_BATCH_BYTES = 1 << 17


class Cuts:
    """One pass of cleaning: where the text goes on after each cut, and where that was before the pass.

    A cut can come with each line, so these lists can be as large as the log.
    """

    def __init__(self, places: Data, origins: Data, *, joins_lines: bool) -> None:
        self._lists = places, origins
        self._places, self._origins = (memoryview(one).cast("q") for one in self._lists)
        self._joins_lines = joins_lines

    def undo(self, offset: int) -> tuple[int, int]:
        """The offset before the pass, and how many line breaks the pass took out before it."""
        count = bisect_right(self._places, offset)
        for one in self._lists:
            if isinstance(one, Mapped):
                one.touch(count * self._places.itemsize)
        if count:
            offset += self._origins[count - 1] - self._places[count - 1]
        return offset, count if self._joins_lines else 0


def place_in_file(passes: Iterable[Cuts], offset: int) -> tuple[int, int]:
    """As `Cuts.undo`, through all the passes, given last first."""
    lost = 0
    for cuts in passes:
        offset, breaks = cuts.undo(offset)
        lost += breaks
    return offset, lost


class Text:
    """A text while it is cleaned."""

    def __init__(self, data: Data) -> None:
        self.data = data
        self.passes: tuple[Cuts, ...] = ()
        """Last first."""

    def has(self, literal: bytes) -> bool:
        return self.data.find(literal) >= 0

    def matches(self, source: str) -> Iterator[re.Match[bytes]]:
        return matches_in(self.data, re.compile(source.encode()), 0, len(self.data))

    def remove(self, source: str, put: bytes = b"") -> None:
        self.cut(map(re.Match.span, self.matches(source)), put)

    def cut(self, stretches: Iterable[Stretch], put: bytes = b"", *, joins_lines: bool = False) -> None:
        """Each stretch gives way to `put`. With `joins_lines`, each holds one line break."""
        data, position = self.data, 0
        kept, places, origins = Spool(), Spool(share=1 / 16), Spool(share=1 / 16)
        for _, group in groupby(stretches, lambda stretch: stretch[0] // _BATCH_BYTES):
            batch = list(group)
            first = batch[0][0]
            kept.extend(pieces_of(data, position, first))
            piece = data[first : batch[-1][0]]
            parts = [piece[end - first : start - first] + put for (_, end), (start, _) in pairwise(batch)]
            places.write(array("q", accumulate(map(len, parts), initial=kept.size + len(put))).tobytes())
            origins.write(array("q", [end for _, end in batch]).tobytes())
            kept.write(put + b"".join(parts))
            position = batch[-1][1]
        if position:
            kept.extend(pieces_of(data, position, len(data)))
            self.data = kept.finish()
            self.passes = (Cuts(places.finish(), origins.finish(), joins_lines=joins_lines), *self.passes)
