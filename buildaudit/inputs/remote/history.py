"""The latest earlier success of the same package in the same chroot."""

import itertools

from msgspec.structs import replace

from buildaudit.errors import BuildauditError
from buildaudit.inputs.remote.reference import SERVICES, identify
from buildaudit.inputs.remote.service import BY_HAND, Gone
from buildaudit.inputs.remote.store import load_reference
from buildaudit.inputs.source import Source
from buildaudit.knowledge.builders import builder_of
from buildaudit.model.build import Note
from buildaudit.progress import say

MOST_PRUNED = 10


def last_good(reference: str, source: Source) -> Source:
    """`reference` is what the user called `source`."""
    if source.build.service not in SERVICES:
        services = " or ".join(builder_of(name).label for name in SERVICES)
        raise BuildauditError(f"{reference} is no {services} build, so it has no history to search", BY_HAND)
    if not source.settings.online:
        raise BuildauditError(
            f"finding the last good build before {reference} needs the network", "Add --online."
        )
    current = identify(source)
    if current is None:
        raise BuildauditError(f"{reference} does not say which build of its service it is", BY_HAND)
    settings = replace(source.settings, spec=None, srpm=None, attempt=None)
    pruned: list[str] = []
    for candidate, note in itertools.islice(current.earlier_successes(source.build.name), MOST_PRUNED):
        try:
            good = load_reference(candidate, settings)
        except Gone:
            pruned.append(str(candidate))
            continue
        notes = [note] if note else []
        if pruned:
            notes.append(
                Note("last-good-pruned", f"Later successes have lost their logs: {', '.join(pruned)}.")
            )
        say(" ".join([f"The last good build is {candidate}.", *(note.message for note in notes)]))
        return replace(good, build=replace(good.build, notes=(*good.build.notes, *notes)))
    if pruned:
        which = "earlier successes"
        if len(pruned) == MOST_PRUNED:
            which = f"latest successes, up to the limit of {MOST_PRUNED},"
        raise Gone(
            f"the {which} have been pruned: {', '.join(pruned)}",
            "Give a saved log or snapshot of one: buildaudit diff OLD NEW.",
        )
    raise BuildauditError(
        f"found no success of {source.build.name} in {source.build.chroot} before {current}",
        BY_HAND,
    )
