"""What the absence of a key from a snapshot means. An older release wrote fewer keys."""

from collections.abc import Callable, Collection

import msgspec
from msgspec.structs import asdict, replace

from buildaudit.model.activity import COLLECTIONS, Activity, State
from buildaudit.model.build import OLDER_SNAPSHOT, SETTINGS_UNREAD, Build, Note, cut_note
from buildaudit.model.failure import Failure
from buildaudit.model.limits import Cut
from buildaudit.model.record import Record

_SETTINGS = ("with_options", "without_options", "macros", "repos", "additional_packages")
# Only an audit's estimates and features rest on these. Each has a test of whether the logs could hold it.
_FOR_WEIGHT: dict[str, Callable[[Build], bool]] = {
    "install_order": lambda build: any(each.stage in ("static", "dynamic") for each in build.packages),
    "activity.reported_options": lambda build: any(each.tool == "cmake" for each in build.activity.probes),
}
# Without it, an audit takes every file of the sources as one that may have been compiled.
_FOR_SOURCES = "activity.compiled"
# How the releases without `certainty` worded it.
_PROBABLE = "Probably: "
_UNKNOWN = "The build failed, and its logs hold no error that buildaudit knows"


class _Keys(Record):
    packages: msgspec.Raw = msgspec.Raw()
    install_order: msgspec.Raw = msgspec.Raw()
    activity: dict[str, msgspec.Raw] = {}
    task: dict[str, msgspec.Raw] = {}
    failure: dict[str, msgspec.Raw] | None = None


def with_gaps_marked(build: Build, snapshot: bytes) -> Build:
    """`build` is what `snapshot` decodes to, with defaults that would pass for facts."""
    keys = msgspec.json.decode(snapshot, type=_Keys)
    if "cut" not in keys.activity:
        build = _with_cuts_inferred(build)
    if build.failure and "certainty" not in (keys.failure or ()):
        build = replace(build, failure=_with_certainty(build.failure))
    lacking: dict[str, State] = {name: "not-collected" for name in COLLECTIONS if name not in keys.activity}
    names = [name for name in ("packages", "install_order") if not getattr(keys, name)]
    names += [f"activity.{name}" for name in lacking]
    notes = _lack("not-collected", [name for name in names if name not in (*_FOR_WEIGHT, _FOR_SOURCES)])
    if rough := [name for name in names if name in _FOR_WEIGHT and _FOR_WEIGHT[name](build)]:
        message = f"The snapshot lacks {' and '.join(rough)}, so an audit's costs and features are rougher."
        notes.append(Note(OLDER_SNAPSHOT, f"{message} Make it again from the logs."))
    has_modules = any(".module" in package.release for package in build.packages)
    settings = (*_SETTINGS, "modules") if has_modules else _SETTINGS
    notes += _lack(SETTINGS_UNREAD, [f"task.{name}" for name in settings if name not in keys.task])
    # Made anew, so that its states are worked out again.
    facts = asdict(build.activity)
    facts["states"] = build.activity.states | lacking
    return replace(
        build,
        activity=Activity(**facts),
        packages_complete=build.packages_complete and bool(keys.packages),
        notes=(*notes, *build.notes),
    )


def _lack(code: str, names: Collection[str]) -> list[Note]:
    message = f"The snapshot lacks {', '.join(names)}, so nothing rests on that. Make it again from the logs."
    return [Note(code, message)] if names else []


def _with_certainty(failure: Failure) -> Failure:
    if failure.summary.startswith(_PROBABLE):
        return replace(failure, certainty="probable")
    is_unknown = failure.summary == _UNKNOWN or (failure.missing_log and failure.kind == "other")
    return replace(failure, certainty="unknown") if is_unknown else failure


def _with_cuts_inferred(build: Build) -> Build:
    """A list that fills a limit of that time may lack more."""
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
    notes = (*(cut_note(*each) for each in full.items()), *build.notes)
    return replace(build, activity=activity, failure=failure, notes=notes)
