"""Uploads each trial as a source RPM, waits for its build, and brings the results here."""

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
from buildaudit.inputs.local import load_path
from buildaudit.inputs.remote.copr_api import Job
from buildaudit.inputs.remote.files import bring, files_in
from buildaudit.model import units
from buildaudit.model.settings import Settings
from buildaudit.model.task import Repo
from buildaudit.progress import say
from buildaudit.rebuild import repack, safety
from buildaudit.rebuild.engine import Abilities
from buildaudit.rebuild.engines.copr import projects
from buildaudit.rebuild.engines.copr.client import Client, StoppedError
from buildaudit.rebuild.engines.copr.projects import Project, Setup, Ticket
from buildaudit.rebuild.plan import Plan
from buildaudit.rebuild.trials import Ending, Order
from buildaudit.spec.edit import to_bytes
from buildaudit.spec.recorder.insert import with_recorder

ATTEMPTS_WHILE_WAITING = 66
"""About half an hour of trouble."""
_LONGEST_TIMEOUT = 108_000
_LOGS = [name + ending for name in ("builder-live.log", "root.log", "build.log") for ending in (".gz", "")]
_FILES_NAMED = 12
_AGAIN = "Run the same command again to go on."


class _SpoiledError(BuildauditError):
    """The build has ended, and says nothing about its trial."""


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
        sizes = repack.contents_of(sources, spec).sizes
        files = units.listed(["the spec", *sizes], _FILES_NAMED)
        return (
            f"They run as {self._owner} on {shown(self._client.frontend)},"
            " and take a shared service's time.\n"
            f"Each uploads {files} ({units.size(len(spec) + sum(sizes.values()))})."
            " Anyone can then read them, perhaps for good."
        )

    def take_packages(self) -> None:
        pass

    def build(self, order: Order, sources: Sequence[Path], results: Path, stop: threading.Event) -> Ending:
        client, page = self._client, None
        client.stop = stop
        # The bench removes this folder only when it has saved the trial.
        ticket = results.parent / "copr.json"
        try:
            job = client.patiently(lambda: self._submitted(order, sources, ticket))
            say(f"{order.title}: {(page := self._page(job))}")
            return self._collected(self._ended(job), results)
        except StoppedError:
            if page:
                say(f"{page} goes on. Run the same command again to collect it, or add --cancel.")
            return Ending("failed")
        except http.Unreachable as error:
            raise BuildauditError(error.message, f"No build is lost. {_AGAIN}") from error
        except (_SpoiledError, http.NotFound) as error:
            ticket.unlink(missing_ok=True)
            raise BuildauditError(error.message, f"{_AGAIN} That trial is then built anew.") from error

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
        found = [
            job for job in self._client.jobs(project.owner, project.name) if job.dirname.startswith(stem)
        ]
        if found:
            return min(found, key=lambda job: job.id)
        assert order.spec is not None
        spec = with_recorder(to_bytes(order.spec), plan.name) if order.watch else to_bytes(order.spec)
        timeout = {"timeout": min(plan.timeout_seconds, _LONGEST_TIMEOUT)} if plan.timeout_seconds else {}
        with tempfile.TemporaryDirectory() as scratch:
            srpm = repack.pack(plan.name, spec, repack.contents_of(sources, order.spec), Path(scratch))
            return self._client.upload(
                project.owner, stem + secrets.token_hex(2), srpm, enable_net=plan.network, **timeout
            )

    def _ended(self, job: Job) -> Job:
        polls = 0
        while job.state not in projects.ENDED:
            self._client.pause(polls)
            polls += 1
            job = self._client.patiently(functools.partial(self._client.job, job.id), ATTEMPTS_WHILE_WAITING)
        return job

    def _collected(self, job: Job, results: Path) -> Ending:
        client, passed = self._client, job.state == "succeeded"
        if not passed and job.state != "failed":
            raise _SpoiledError(f"{self._page(job)} was {job.state}")
        results.mkdir()
        rpms = client.patiently(lambda: client.built_files(job.id, self._chroot)) if passed else []
        if address := client.patiently(lambda: client.result(job.id, self._chroot)).result_url:
            for file in files_in(address.rstrip("/") + "/", [*_LOGS, *rpms]):
                client.patiently(functools.partial(bring, file, results))
                if client.stop.is_set():
                    raise StoppedError
        here = {path.name.removesuffix(".gz") for path in results.iterdir()}
        if passed and (lacking := sorted({*rpms, "build.log"} - here) or ["its RPMs"] * (not rpms)):
            raise _SpoiledError(f"{self._page(job)} has passed, but COPR does not give {lacking[0]}")
        return Ending("passed") if passed else self._failure(job, results, has_logs=bool(here))

    def _failure(self, job: Job, results: Path, *, has_logs: bool) -> Ending:
        """The import, the builder, a repo or the backend can fail as well as the trial."""
        failure = load_path(results, Settings()).build.failure if has_logs else None
        if failure and (failure.kind == "spec" or (failure.phase or "").startswith("%")):
            return Ending("failed", failure.summary)
        if failure and failure.kind == "dependency":
            return Ending("uninstallable", failure.summary)
        reason = f": {failure.summary}" if failure else ""
        raise _SpoiledError(f"{self._page(job)} has failed, and not in the package's own build{reason}")

    def _page(self, job: Job) -> str:
        return f"{shown(self._client.frontend)}/coprs/build/{job.id}/"


def _address(repo: Repo) -> str:
    if (address := safety.web_address(repo.baseurl)) is None:
        raise BuildauditError(
            f"COPR cannot use the repo {safety.repo_id(repo.id)}, which has no http(s) address of its own",
            "Give its base URL with --add-repo ID=URL, or use another engine.",
        )
    if repo.priority is None:
        return address
    return f"{address}{'&' if '?' in address else '?'}priority={repo.priority}"
