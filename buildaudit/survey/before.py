"""Pairs each build with the earlier one of its package."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from pathlib import PurePath

from msgspec.structs import replace

from buildaudit.survey.result import Change, Comparison
from buildaudit.survey.shelf import Entry

_CHANGES: dict[tuple[str | None, str | None], Change] = {
    ("success", "failure"): "newly-broken",
    ("failure", "success"): "mended",
    ("failure", "failure"): "still-broken",
    ("success", "success"): "still-good",
}


def paired(new: Sequence[Entry], old: Sequence[Entry]) -> list[Entry]:
    by_name: dict[str | None, list[Entry]] = defaultdict(list)
    for entry in old:
        by_name[entry.row.name].append(entry)
    by_place = dict(zip(_places(old), old, strict=True))
    chroots = {entry.row.chroot for entry in new} - {None}
    entries = []
    for entry, place in zip(new, _places(new), strict=True):
        namesakes = by_name[entry.row.name] if entry.row.name else []
        earlier = _earlier(entry, namesakes, by_place.get(place), chroots)
        if earlier is None:
            entries.append(entry)
            continue
        change = _CHANGES.get((earlier.row.outcome, entry.row.outcome))
        row = replace(entry.row, before=earlier.row.source, change=change)
        entries.append(replace(entry, row=row, earlier=earlier))
    return entries


def _places(entries: Sequence[Entry]) -> list[tuple[str, ...]]:
    """Where each lies below the folder that holds them all."""
    paths = [PurePath(entry.row.source).parts for entry in entries]
    levels = zip(*(path[:-1] for path in paths), strict=False)
    shared = len([*takewhile(lambda names: len({*names}) == 1, levels)])
    return [path[shared:] for path in paths]


def _earlier(
    entry: Entry, namesakes: list[Entry], in_its_place: Entry | None, chroots: set[str | None]
) -> Entry | None:
    fitting = [other for other in namesakes if entry.shares_repos_with(other)]
    # The earlier builds may be of the last release, but not of another chroot that was rebuilt too.
    fitting = fitting or [
        other for other in namesakes if other.arch == entry.arch and other.row.chroot not in chroots
    ]
    if in_its_place and (in_its_place in fitting or None in (entry.row.name, in_its_place.row.name)):
        return in_its_place
    fitting = [other for other in fitting if other.row.chroot == entry.row.chroot] or fitting
    return fitting[-1] if len({other.row.chroot for other in fitting}) == 1 else None


def comparison(new: Sequence[Entry], old: Sequence[Entry]) -> Comparison:
    def having(change: Change | None) -> tuple[str, ...]:
        return tuple(entry.row.source for entry in new if entry.row.change == change)

    compared = {entry.row.before for entry in new}
    return Comparison(
        newly_broken=having("newly-broken"),
        mended=having("mended"),
        still_broken=having("still-broken"),
        not_compared=having(None),
        not_rebuilt=tuple(
            one.row.source for one in old if one.row.outcome and one.row.source not in compared
        ),
        unreadable=tuple(entry.row.source for entry in old if not entry.row.outcome),
    )
