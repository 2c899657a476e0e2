"""The temporary projects of a work folder. Each is noted there before it is made, so none is lost."""

import contextlib
import secrets
from pathlib import Path
from typing import TypeVar

import msgspec

from buildaudit import disk, http
from buildaudit.errors import BuildauditError
from buildaudit.model.record import Record, to_json
from buildaudit.rebuild.engines.copr.client import Client
from buildaudit.rebuild.safety import digest

DAYS_KEPT = 7
ENDED = ("succeeded", "failed", "canceled", "skipped", "forked")
VERSION = 1
# Beside the note in the work folder, this tells our projects from the user's.
_DESCRIPTION = "Trial builds of `buildaudit prove`. Do not install them."
_LONGEST_NAME = 60


class Setup(Record, kw_only=True):
    """What COPR keeps with a project, and not with a build."""

    chroot: str
    repos: tuple[str, ...]
    network: bool
    packages: tuple[str, ...]
    modules: tuple[str, ...]
    with_options: tuple[str, ...]
    without_options: tuple[str, ...]


class _Versioned(Record, kw_only=True):
    version: int = VERSION


class Project(_Versioned, kw_only=True):
    frontend: str
    owner: str
    name: str

    def __str__(self) -> str:
        return f"{self.owner}/{self.name}"


class Ticket(_Versioned, kw_only=True):
    """Finds a trial's build again, also where the reply to its upload was lost."""

    mark: str


_Kept = TypeVar("_Kept", bound=_Versioned)


def read_kept(path: Path, kind: type[_Kept]) -> _Kept | None:
    try:
        data = path.read_bytes()
        if msgspec.json.decode(data, type=_Versioned).version > VERSION:
            raise BuildauditError(
                f"{path} was written by a newer buildaudit", "Upgrade, or use another --work."
            )
        return msgspec.json.decode(data, type=kind)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError as error:
        hint = f"Delete it. What it stood for is deleted from COPR after {DAYS_KEPT} days."
        raise BuildauditError(f"{path} is damaged: {error}", hint) from error


def keep(path: Path, kept: _Versioned) -> None:
    path.parent.mkdir(exist_ok=True)
    disk.put_files(path.parent, {path.name: to_json(kept)})


def open_project(client: Client, folder: Path, owner: str, package: str, setup: Setup) -> Project:
    """That of an earlier run, if it is still there."""
    path = folder / f"{digest(ascii((client.frontend, owner, setup)))}.json"
    project = read_kept(path, Project)
    if project is None or not _is_ours(client, project):
        name = f"buildaudit-{package.replace('+', 'p')[:_LONGEST_NAME]}-{secrets.token_hex(4)}"
        keep(path, project := Project(frontend=client.frontend, owner=owner, name=name))
        client.add_project(
            owner,
            name,
            setup.chroot,
            description=_DESCRIPTION,
            additional_repos=list(setup.repos),
            enable_net=setup.network,
            unlisted_on_hp=True,
            delete_after_days=DAYS_KEPT,
            follow_fedora_branching=False,
        )
    client.edit_chroot(
        project.owner,
        project.name,
        setup.chroot,
        additional_packages=list(setup.packages),
        additional_modules=list(setup.modules) or None,
        with_opts=list(setup.with_options),
        without_opts=list(setup.without_options),
    )
    return project


def delete_projects(client: Client, folder: Path) -> list[str]:
    """With their unfinished builds. Returns the names of those that were still there."""
    deleted = []
    for path in sorted(folder.glob("*.json")):
        if (project := read_kept(path, Project)) is None:
            continue
        if project.frontend != client.frontend:
            raise BuildauditError(
                f"the project {project} is on {project.frontend}, and your token is for another COPR",
                f"It deletes itself within {DAYS_KEPT} days. Then delete {path}.",
            )
        if _is_ours(client, project):
            _delete(client, project)
            deleted.append(str(project))
        path.unlink()
    return deleted


def _delete(client: Client, project: Project) -> None:
    for job in client.jobs(project.owner, project.name):
        try:
            if job.state not in ENDED:
                client.cancel(job.id)
        except http.HttpError as error:
            # It has ended meanwhile.
            if error.status != 409:
                raise
    client.delete_project(project.owner, project.name)


def _is_ours(client: Client, project: Project) -> bool:
    with contextlib.suppress(http.NotFound):
        return client.description(project.owner, project.name) == _DESCRIPTION
    return False
