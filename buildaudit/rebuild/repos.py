"""The repos of a kit, with their addresses checked and their signature checks kept."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from buildaudit import disk
from buildaudit.errors import BuildauditError
from buildaudit.inputs.source import Source
from buildaudit.knowledge.builders import builder_of
from buildaudit.knowledge.builders.koji import later_repos
from buildaudit.knowledge.chroots import repos_for
from buildaudit.model.build import Note
from buildaudit.model.settings import Settings
from buildaudit.model.task import Repo
from buildaudit.rebuild import safety

_DISTRIBUTION_KEYS = "/usr/share/distribution-gpg-keys"


def choose_repos(source: Source, keys: Mapping[str, str], notes: list[Note]) -> tuple[Repo, ...]:
    build, settings = source.build, source.settings
    users = {repo.id for repo in (*settings.only_repos, *settings.added_repos)}
    offered = repos_for(build, settings)
    if unknown := keys.keys() - {repo.id for repo in offered}:
        raise BuildauditError(
            f"--key names the repo {min(unknown)}, which this build does not use",
            f"Its repos: {', '.join(repo.id for repo in offered) or 'none'}.",
        )
    chosen = {}
    for repo in offered:
        if checked := _users_repo(repo) if repo.id in users else _strangers_repo(repo):
            if key := keys.get(repo.id):
                checked = replace(checked, gpgcheck=True, gpgkeys=(safety.users_address(key),))
            chosen[checked.id] = checked
    if not settings.only_repos:
        notes += [
            Note(
                "repo-left-out", f"The repo {name} has no http(s) address, so it is left out; see --add-repo."
            )
            for name in (safety.repo_id(repo.id) for repo in build.task.repos)
            if name not in chosen
        ]
    had_checks = {safety.repo_id(repo.id) for repo in repos_for(build, Settings()) if repo.gpgcheck}
    replaced = had_checks if settings.only_repos else had_checks & users
    if replaced and any(not chosen[safety.repo_id(name)].gpgcheck for name in users):
        message = (
            f"Signatures were checked in {', '.join(sorted(replaced))}. "
            "A repo given in their place is checked only with --key ID=FILE."
        )
        notes.append(Note("signatures-off", message))
    return tuple(chosen.values())


def choose_later_repos(
    repos: Sequence[Repo], source: Source, notes: list[Note]
) -> dict[str, tuple[str, ...]]:
    """For a Koji build alone, as other addresses can look alike. A repo that the user names gets none."""
    settings = source.settings
    if not builder_of(source.build.service).makes_own_repos:
        return {}
    users = {safety.repo_id(repo.id) for repo in (*settings.only_repos, *settings.added_repos)}
    later = {
        repo.id: urls for repo in repos if repo.id not in users and (urls := later_repos(repo.baseurl or ""))
    }
    for name in later:
        message = (
            f"Koji deletes the repo {name} after about a week. dnf then takes the latest repo of its tag."
        )
        notes.append(Note("koji-repo-expires", message))
    return later


def _users_repo(repo: Repo) -> Repo:
    address = safety.users_address(repo.baseurl or "")
    if address.startswith("file:") and ":" in safety.local_path(address):
        raise BuildauditError(f"podman cannot mount {repo.baseurl}", "Use a path without a colon.")
    return replace(repo, id=safety.repo_id(repo.id), baseurl=address)


def _strangers_repo(repo: Repo) -> Repo | None:
    keys = (safety.permitted_address(key, [_DISTRIBUTION_KEYS]) for key in repo.gpgkeys)
    checked = replace(
        repo,
        id=safety.repo_id(repo.id),
        baseurl=safety.web_address(repo.baseurl),
        metalink=safety.web_address(repo.metalink),
        mirrorlist=safety.web_address(repo.mirrorlist),
        gpgkeys=tuple(key for key in keys if key),
    )
    return checked if address_of(checked) else None


def lacks_groups(repo: Repo) -> bool:
    """Only a folder can be asked without the network."""
    if not (repo.baseurl or "").startswith("file:"):
        return False
    index = Path(safety.local_path(repo.baseurl or ""), "repodata/repomd.xml")
    if not index.is_file():
        return False
    with disk.open_input(index) as file:
        return b'"group' not in file.read()


def address_of(repo: Repo) -> str:
    return repo.baseurl or repo.metalink or repo.mirrorlist or ""
