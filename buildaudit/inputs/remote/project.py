"""The builds that stand for a COPR project today."""

from buildaudit.errors import BuildauditError
from buildaudit.inputs.remote import is_remote
from buildaudit.inputs.remote.copr_api import CoprApi
from buildaudit.inputs.remote.reference import SOURCE_BUILD, CoprBuild, CoprProject, parse_reference
from buildaudit.progress import counting


def is_copr_project(reference: str) -> bool:
    return is_remote(reference) and isinstance(parse_reference(reference), CoprProject)


def copr_project_builds(reference: str, chroot: str | None = None) -> list[str]:
    """The latest finished build of each package in each chroot, each as a SOURCE."""
    project = parse_reference(reference)
    if not isinstance(project, CoprProject):
        raise BuildauditError(
            f"{reference} is no COPR project", "Give copr:OWNER/PROJECT or the project's URL."
        )
    wanted = project.chroot or chroot
    latest: dict[tuple[str, str], int] = {}
    packages: set[str] = set()
    with counting(f"builds of {project.owner}/{project.dirname}", None) as advance:
        for job in CoprApi(project.frontend).jobs(project.owner, project.dirname.partition(":")[0]):
            advance(1)
            name = job.source.name
            if (
                not name
                or job.dirname != project.dirname
                or job.state not in ("succeeded", "failed", "forked")
            ):
                continue
            # A build whose source failed has no chroots. It counts until the package builds again.
            for built_in in job.chroots or ([] if name in packages else [SOURCE_BUILD]):
                latest.setdefault((name, built_in), job.id)
            packages.add(name)
    chosen = [
        str(CoprBuild(project.frontend, build_id, built_in))
        for (_, built_in), build_id in sorted(latest.items())
        if wanted in (None, built_in)
    ]
    if not chosen:
        others = ", ".join(sorted({built_in for _, built_in in latest}))
        raise BuildauditError(
            f"{project.owner}/{project.dirname} has no finished build" + (f" in {wanted}" if wanted else ""),
            f"It has builds in {others}." if others else "Try again when one has finished.",
        )
    return chosen
