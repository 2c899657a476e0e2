"""The cuts of a snapshot that was written before records had a `cut`."""

import msgspec
from msgspec.structs import replace

from buildaudit.model.build import Build, cut_note
from buildaudit.model.limits import Cut
from buildaudit.model.record import Record


class _Activity(Record):
    cut: object = None


class _Snapshot(Record):
    activity: _Activity = _Activity()


def with_cuts_inferred(build: Build, snapshot: bytes) -> Build:
    """`build` is what `snapshot` decodes to. A list that fills a limit of that time may lack more."""
    activity, failure = build.activity, build.failure
    longest = max((len(command.text.encode()) for command in activity.commands), default=0)
    lengths: dict[Cut, tuple[int, int]] = {
        # A space at the cut was trimmed.
        "arguments": (longest + 1, 20_000),
        "commands": (len(activity.commands), 20_000),
        "probes": (len(activity.probes), 20_000),
        "tests": (len(activity.tests), 100_000),
        "traces": (len(activity.traces), 20_000),
        "warnings": (len(activity.warnings), 50_000),
    }
    full = {cut: limit for cut, (length, limit) in lengths.items() if length >= limit}
    activity = replace(activity, cut=tuple(full))
    if failure and max(map(len, (failure.dependencies, failure.files, failure.tests))) >= 1000:
        failure, full = replace(failure, cut=("lists",)), {"lists": 1000, **full}
    # Full lists are rare, so few snapshots are decoded again.
    if not full or msgspec.json.decode(snapshot, type=_Snapshot).activity.cut is not None:
        return build
    notes = (*(cut_note(*each) for each in full.items()), *build.notes)
    return replace(build, activity=activity, failure=failure, notes=notes)
