"""The latest earlier success of the same package in the same chroot."""

import itertools
import re
from collections.abc import Iterator

from msgspec.structs import replace

from buildaudit.errors import BuildauditError
from buildaudit.inputs.remote import copr, koji
from buildaudit.inputs.remote.choice import Gone
from buildaudit.inputs.remote.copr_api import CoprApi
from buildaudit.inputs.remote.identify import identify
from buildaudit.inputs.remote.koji_hub import Hub, HubBuild
from buildaudit.inputs.remote.reference import SOURCE_BUILD, CoprBuild, KojiTask
from buildaudit.inputs.remote.store import load_reference
from buildaudit.inputs.source import Source
from buildaudit.model.build import Note
from buildaudit.progress import say

MOST_PRUNED = 10
MOST_KOJI_BUILDS = 20
_BY_HAND = "Name the older build yourself: buildaudit diff OLD NEW."

_Candidate = tuple[CoprBuild | KojiTask, Note | None]


def last_good(reference: str, source: Source) -> Source:
    """`reference` is what the user called `source`."""
    if source.build.service not in ("copr", "koji"):
        raise BuildauditError(
            f"{reference} is no COPR or Koji build, so it has no history to search", _BY_HAND
        )
    if not source.settings.online:
        raise BuildauditError(
            f"finding the last good build before {reference} needs the network", "Add --online."
        )
    current = identify(source)
    if current is None:
        raise BuildauditError(f"{reference} does not say which build of its service it is", _BY_HAND)
    candidates = _in_copr(current) if isinstance(current, CoprBuild) else _in_koji(current, source.build.name)
    settings = replace(source.settings, spec=None, srpm=None, attempt=None)
    pruned: list[str] = []
    for candidate, note in itertools.islice(candidates, MOST_PRUNED):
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
        _BY_HAND,
    )


def _in_copr(current: CoprBuild) -> Iterator[_Candidate]:
    api = CoprApi(current.frontend)
    job = api.job(current.id)
    if not job.source.name or current.chroot in (None, SOURCE_BUILD):
        raise BuildauditError(f"{current} is a source build, which has no chroot to compare", _BY_HAND)
    for earlier in api.jobs(job.ownername, job.projectname, job.source.name):
        # A pull request's builds follow the project's own, and not those of another pull request.
        related = earlier.dirname in (job.dirname, job.projectname)
        if earlier.id < job.id and related and current.chroot in earlier.chroots:
            states = {result.name: copr.STATES.get(result.state) for result in api.results(earlier.id)}
            if states.get(current.chroot or "") == "succeeded":
                yield replace(current, id=earlier.id), None


def _in_koji(current: KojiTask, name: str | None) -> Iterator[_Candidate]:
    hub = Hub(current.koji)
    task = koji.chosen_task(current, None)
    root = hub.last_buildroot(task.id)
    if task.method != "buildArch" or not name or not root or not root.tag_name:
        raise BuildauditError(f"{current} never began to build a package for an arch", _BY_HAND)
    tag = _main_tag(root.tag_name)
    tagged = hub.tagged_builds(tag, name)
    inherited = {build.task_id for build in tagged}
    # One past the limit shows that there are more.
    completed = hub.completed_builds(name, task.create_ts, MOST_KOJI_BUILDS + 1)
    builds = [*completed[:MOST_KOJI_BUILDS], *tagged]
    earlier = {
        build.task_id: build for build in builds if 0 < (build.task_id or 0) < (task.parent or task.id)
    }
    is_cut = len(completed) > MOST_KOJI_BUILDS or len(earlier) > 2 * MOST_KOJI_BUILDS
    searched = f"among the latest builds, up to the limit of {MOST_KOJI_BUILDS}"
    none = f"No success in {tag} is {searched}" if is_cut else f"No success was built in {tag}"
    found = False
    from_other_tags: list[_Candidate] = []
    for build in sorted(earlier.values(), key=lambda one: -(one.task_id or 0))[: 2 * MOST_KOJI_BUILDS]:
        child, built_in = _arch_task(hub, build, task.label)
        if child and built_in == tag:
            found = True
            yield child, None
        elif child and build.task_id in inherited:
            words = f"{none}; it inherits {build.nvr}, which was built in {built_in}."
            from_other_tags.append((child, Note("last-good-other-tag", words)))
    # After a release branches, a package's last success is often that of the release before.
    yield from from_other_tags
    if is_cut and not (found or from_other_tags):
        raise BuildauditError(f"found no success of {name} in {tag} before {current} {searched}", _BY_HAND)


def _arch_task(hub: Hub, build: HubBuild, arch: str | None) -> tuple[KojiTask | None, str | None]:
    for child in hub.children(build.task_id or 0):
        if child.method == "buildArch" and child.label == arch and (root := hub.last_buildroot(child.id)):
            return KojiTask(hub.koji, child.id), _main_tag(root.tag_name or "")
    return None, None


def _main_tag(tag: str) -> str:
    return re.sub(r"-side-[0-9]+.*", "", tag)
