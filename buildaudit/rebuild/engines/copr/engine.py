"""Uploads each trial as a source RPM, waits for its build, and brings the results here."""

import contextlib
import functools
import secrets
import shutil
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path

from buildaudit import http
from buildaudit.errors import BuildauditError
from buildaudit.http.reply import shown
from buildaudit.inputs.remote.copr_api import Job
from buildaudit.model import units
from buildaudit.model.task import Repo
from buildaudit.progress import say
from buildaudit.rebuild import repack, safety
from buildaudit.rebuild.engine import Abilities
from buildaudit.rebuild.engines.copr import projects
from buildaudit.rebuild.engines.copr.client import Client, StoppedError
from buildaudit.rebuild.engines.copr.projects import Project, Setup, Ticket
from buildaudit.rebuild.engines.copr.results import AGAIN, SpoiledError, collect
from buildaudit.rebuild.plan import Plan
from buildaudit.rebuild.trials import Ending, Order
from buildaudit.spec.edit import to_bytes
from buildaudit.spec.recorder.insert import with_recorder

ATTEMPTS_WHILE_WAITING = 66
"""About half an hour of trouble."""
_LONGEST_TIMEOUT = 108_000
_LOOKS_FOR_A_LOST_UPLOAD = 10
"""More than a minute."""
_PACKED_FILES_NAMED = 12


class Copr:
    # COPR's sample configuration gives one project ten builders.
    can = Abilities(record=True, jobs=8)

    def __init__(self, plan: Plan, folder: Path) -> None:
        self._plan, self._projects = plan, folder.parent / "copr"
        self._lock = threading.Lock()
        self._project: Project | None = None

    def check(self) -> None:
        if not shutil.which("rpmbuild"):
            raise BuildauditError("rpmbuild is not installed, and packs the trials", "Install rpm-build.")
        if macros := self._plan.additions.macros:
            raise BuildauditError(
                f"COPR cannot define the macro {macros[0]}", "Define it in the spec, or use another engine."
            )
        _ = self._repos, self._client

    def terms(self, sources: Sequence[Path], spec: str) -> str:
        contents = repack.contents_of(sources, spec)
        files = units.listed(["the spec", *contents.sizes], len(contents.loose) + _PACKED_FILES_NAMED)
        size = units.size(len(spec) + sum(contents.sizes.values()))
        lines = [
            f"They run as {self._owner} on {shown(self._client.frontend)}, and take a shared service's time.",
            f"Each uploads {files} ({size}). Anyone can then read them, perhaps for good.",
            *(f"Anyone can also see this repo's address: {address}" for address in self._repos),
        ]
        return "\n".join(lines)

    def take_packages(self) -> None:
        pass

    def build(self, order: Order, sources: Sequence[Path], results: Path, stop: threading.Event) -> Ending:
        client, page = self._client, None
        client.stop = stop
        # The bench removes this folder only when it has saved the trial.
        ticket = results.parent / "copr.json"
        try:
            job = client.patiently(lambda: self._submitted(order, sources, ticket))
            say(f"{order.title}: {(page := client.page(job))}")
            return collect(client, self._ended(job), self._chroot, results)
        except StoppedError:
            if page:
                say(f"{page} goes on. Run again to collect it, or add --cancel.")
            return Ending("failed")
        except http.Unreachable as error:
            raise BuildauditError(error.message, "No build is lost. Run again to go on.") from error
        except (SpoiledError, http.NotFound) as error:
            ticket.unlink(missing_ok=True)
            raise BuildauditError(error.message, error.hint or AGAIN) from error

    def clean_up(self) -> list[str]:
        if not any(self._projects.glob("*.json")):
            return []
        return self._client.patiently(lambda: projects.delete_projects(self._client, self._projects))

    @functools.cached_property
    def _client(self) -> Client:
        return Client()

    @functools.cached_property
    def _owner(self) -> str:
        """It also finds out whether COPR has the chroot, so that nobody is asked in vain."""
        _ = self._chroot
        return self._client.patiently(self._client.user)

    @functools.cached_property
    def _chroot(self) -> str:
        plan, offered = self._plan, self._client.patiently(self._client.chroots)
        for name in (plan.chroot, plan.known_chroot and plan.known_chroot.name):
            if name and name in offered:
                return name
        like = [name for name in offered if name.endswith(f"-{plan.arch}")]
        raise BuildauditError(
            f"{shown(self._client.frontend)} has no chroot {plan.chroot or 'that the log names'}",
            f"Give one with --chroot. For {plan.arch} it has {units.listed(like, 40) or 'none'}.",
        )

    @functools.cached_property
    def _repos(self) -> tuple[str, ...]:
        return tuple(map(_address, self._plan.additions.repos))

    def _opened(self) -> Project:
        plan = self._plan
        setup = Setup(
            chroot=self._chroot,
            repos=self._repos,
            network=plan.network,
            packages=plan.additions.packages,
            modules=tuple(
                "!" * (command.action == "disable") + module
                for command in plan.modules
                for module in command.modules
                # COPR takes only these, and only with a stream.
                if command.action in ("enable", "disable") and module.count(":") == 1
            ),
            with_options=plan.switches("with"),
            without_options=plan.switches("without"),
        )
        with self._lock:
            if self._project is None:
                self._project = projects.open_project(
                    self._client, self._projects, self._owner, plan.name, setup
                )
            return self._project

    def _submitted(self, order: Order, sources: Sequence[Path], ticket: Path) -> Job:
        """Each upload has a side folder of the project, whose results only its own builds can install."""
        project, plan = self._opened(), self._plan
        if (kept := projects.read_kept(ticket, Ticket)) is None:
            projects.keep(ticket, kept := Ticket(mark=secrets.token_hex(6)))
        stem = f"{project.name}:custom:{kept.mark}-"
        if job := self._found(project, stem):
            return job
        assert order.spec is not None
        spec = with_recorder(to_bytes(order.spec), plan.name) if order.watch else to_bytes(order.spec)
        timeout = {"timeout": min(plan.timeout_seconds, _LONGEST_TIMEOUT)} if plan.timeout_seconds else {}
        with tempfile.TemporaryDirectory() as scratch:
            srpm = repack.pack(plan.name, spec, repack.contents_of(sources, order.spec), Path(scratch))
            try:
                dirname = stem + secrets.token_hex(2)
                return self._client.upload(project.owner, dirname, srpm, enable_net=plan.network, **timeout)
            except http.Unreachable:
                # A proxy gives up while COPR is still storing the file.
                for count in range(_LOOKS_FOR_A_LOST_UPLOAD):
                    self._client.pause(count)
                    with contextlib.suppress(http.Unreachable):
                        if job := self._found(project, stem):
                            return job
                raise

    def _found(self, project: Project, stem: str) -> Job | None:
        jobs = [job for job in self._client.jobs(project.owner, project.name) if job.dirname.startswith(stem)]
        return min(jobs, key=lambda job: job.id, default=None)

    def _ended(self, job: Job) -> Job:
        polls = 0
        while job.state not in projects.ENDED:
            self._client.pause(polls)
            polls += 1
            job = self._client.patiently(functools.partial(self._client.job, job.id), ATTEMPTS_WHILE_WAITING)
        return job


def _address(repo: Repo) -> str:
    if (address := safety.web_address(repo.baseurl)) is None:
        raise BuildauditError(
            f"COPR cannot use the repo {safety.repo_id(repo.id)}, which has no http(s) address of its own",
            "Give its base URL with --add-repo ID=URL, or use another engine.",
        )
    if shown(address) != address:
        raise BuildauditError(
            f"the address of the repo {safety.repo_id(repo.id)} has a login, which COPR would show to anyone",
            "Give a public one with --add-repo ID=URL, or use another engine.",
        )
    if repo.priority is None:
        return address
    return f"{address}{'&' if '?' in address else '?'}priority={repo.priority}"
