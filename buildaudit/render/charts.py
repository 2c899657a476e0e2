"""Where a treemap's tiles and a timeline's bars go, in percent of their frame."""

import squarify

from buildaudit.model.record import Record
from buildaudit.render.report import Bar, Tile, Timeline, Treemap

# The frame's shape on a wide screen, so that tiles come out nearly square there.
_WIDTH, _HEIGHT = 1000, 400


class Box(Record):
    left: float
    top: float
    width: float
    height: float


class TileGroup(Record):
    name: str | None
    size: int
    box: Box
    tiles: list[tuple[Tile, Box]]
    """Each box is in percent of the group's."""


def lay_out_treemap(treemap: Treemap) -> list[TileGroup]:
    members: dict[str | None, list[Tile]] = {}
    for tile in sorted(treemap.tiles, key=lambda tile: -tile.size):
        if tile.size > 0:
            members.setdefault(tile.group, []).append(tile)
    sizes = {name: sum(tile.size for tile in tiles) for name, tiles in members.items()}
    names = sorted(sizes, key=lambda name: -sizes[name])
    groups = []
    for name, box in zip(names, _boxes([sizes[name] for name in names], _WIDTH, _HEIGHT), strict=True):
        tiles = members[name]
        inner = _boxes([tile.size for tile in tiles], box.width * _WIDTH, box.height * _HEIGHT)
        groups.append(TileGroup(name, sizes[name], box, list(zip(tiles, inner, strict=True))))
    return groups


def lay_out_timeline(timeline: Timeline) -> list[tuple[Bar, Box]]:
    """A bar whose start the log does not give follows the one before it, or starts with its parent."""
    placed: list[tuple[Bar, float]] = []
    for bar in timeline.bars:
        start = bar.start_seconds
        if start is None:
            before, start = next((pair for pair in reversed(placed) if pair[0].depth <= bar.depth), (None, 0))
            start += before.seconds if before and before.depth == bar.depth else 0
        placed.append((bar, start))
    total = max(start + bar.seconds for bar, start in placed)
    return [(bar, Box(100 * start / total, 0, 100 * bar.seconds / total, 100)) for bar, start in placed]


def _boxes(sizes: list[int], width: float, height: float) -> list[Box]:
    rectangles = squarify.squarify(squarify.normalize_sizes(sizes, width, height), 0, 0, width, height)
    return [
        Box(100 * at["x"] / width, 100 * at["y"] / height, 100 * at["dx"] / width, 100 * at["dy"] / height)
        for at in rectangles
    ]
