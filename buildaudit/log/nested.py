"""Leaves out the rpmbuilds that a package's own scripts run, as the tests of packaging tools do."""

from collections.abc import Iterable, Iterator

from buildaudit.knowledge.sections import CLEANING_STEPS, PACKING_STEPS, SCRIPT_STEPS, scripts_after
from buildaudit.log.events import Event

_HOSTS = scripts_after("%conf")
_OF_RPMBUILD = {"section", "files", "dependencies", "checked", "wrote", "rpm-failed", "target", "epoch"}


def without_nested_builds(events: Iterable[Event]) -> Iterator[Event]:
    """A build that starts inside a script may be a new try, so it is dropped only once the first goes on."""
    script = inner = ""
    inner_ended = False
    held: list[Event] = []
    for event in events:
        section = event["name"] if event.kind == "section" else ""
        if held:
            packs = event.kind in ("files", "checked") or section in PACKING_STEPS
            goes_on = packs or section in scripts_after(script)
            if (inner_ended and goes_on) or event["section"] == script != inner:
                held = []
            elif event.kind not in _OF_RPMBUILD:
                yield from held
                held, script = [], ""
        if held or (script in _HOSTS and section in SCRIPT_STEPS[: SCRIPT_STEPS.index(script)]):
            held.append(event)
            inner = section or inner
            ends = event.kind in ("wrote", "rpm-failed") or section in CLEANING_STEPS
            inner_ended = ends or (inner_ended and not section)
            continue
        if event.kind not in ("target", "epoch", "dependencies"):
            script = section
        yield event
    yield from held
