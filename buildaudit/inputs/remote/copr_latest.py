"""The latest finished build of each package of a COPR project, in each chroot."""

from buildaudit.inputs.remote.copr_api import SOURCE_BUILD, CoprApi
from buildaudit.progress import counting

_WITH_VERDICT = ("succeeded", "forked", "failed")


def latest_builds(api: CoprApi, owner: str, dirname: str, wanted: str | None) -> dict[tuple[str, str], int]:
    """Their ids, by package and chroot. Outside the `wanted` chroot, some may be missing.

    A build's own state does not tell how each chroot ended, and the monitor's does. The list of builds adds
    what came before an unfinished chroot, and the builds that failed before they had chroots.
    """
    project = dirname.partition(":")[0]
    unsettled = api.monitor(owner, project, dirname)
    latest: dict[tuple[str, str], int] = {}
    finished: set[str] = set()
    with counting(f"builds of {owner}/{dirname}", None) as advance:
        for job in api.jobs(owner, project):
            advance(1)
            if not (name := job.source.name) or job.dirname != dirname:
                continue
            shown = {chroot: unsettled[name, chroot] for chroot in job.chroots if (name, chroot) in unsettled}
            states = {chroot: last.state for chroot, last in shown.items() if last.build_id == job.id}
            if any(wanted in (None, chroot) for chroot in shown.keys() - states.keys()):
                states = {result.name: result.state for result in api.results(job.id) if result.name in shown}
            for chroot, state in states.items():
                if state in _WITH_VERDICT:
                    latest[name, chroot] = job.id
                # The package no longer builds in a chroot that was skipped, so older results are moot.
                if state in (*_WITH_VERDICT, "skipped"):
                    del unsettled[name, chroot]
                    finished.add(name)
            if job.state in _WITH_VERDICT:
                # A build without chroots counts until the package builds again.
                if not job.chroots and name not in finished:
                    latest[name, SOURCE_BUILD] = job.id
                finished.add(name)
    return latest
