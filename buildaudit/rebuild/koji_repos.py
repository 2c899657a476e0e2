"""Koji deletes a build's repo after about a week. The latest repo of its tag then stands in."""

from msgspec.structs import replace

from buildaudit import http
from buildaudit.errors import BuildauditError
from buildaudit.model.build import Note
from buildaudit.rebuild.plan import Plan


def without_deleted_repos(plan: Plan) -> Plan:
    """Uses the network. To have Koji make the repo again would need a login."""
    for repo in [repo for repo in plan.repos if repo.id in plan.later_repos and _is_deleted(repo.baseurl)]:
        url = next((url for url in plan.later_repos[repo.id] if not _is_deleted(url)), None)
        stand_ins = (replace(repo, id=f"{repo.id}-latest", baseurl=url),) if url else ()
        others = tuple(other for other in plan.repos if other.id != repo.id)
        deleted = f"Koji has deleted the repo {repo.baseurl}"
        if not (others or stand_ins or plan.pinned_only):
            raise BuildauditError(
                f"{deleted}, its tag has no later one, and the log records only part of the buildroot",
                f"Name the chroot with --chroot, or give another repo with --add-repo {repo.id}=URL.",
            )
        instead = f", so {url} stands in for it" if url else ", and its tag has no later one"
        message = f"{deleted}{instead}. The recorded packages are looked for in Koji itself."
        notes = (note for note in plan.notes if note.code != "koji-repo-expires")
        plan = replace(
            plan,
            repos=others + stand_ins,
            last_resorts=(*plan.last_resorts, *(one.id for one in stand_ins)),
            notes=(*notes, Note("koji-repo-deleted", message)),
        )
    return plan


def _is_deleted(url: str | None) -> bool:
    """Any other trouble may pass, and is reported when the repo is read."""
    try:
        http.get(f"{(url or '').rstrip('/')}/repodata/repomd.xml")
    except http.HttpError as error:
        return isinstance(error, http.NotFound)
    return False
