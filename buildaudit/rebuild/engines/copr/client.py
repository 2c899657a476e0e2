"""The calls to COPR that trials need, through its own client. Only this module sees the user's token."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from buildaudit import disk, http
from buildaudit.errors import BuildauditError
from buildaudit.http.reply import shown
from buildaudit.inputs.remote.copr_api import Job, Result
from buildaudit.log.inventory import ListedRpm
from buildaudit.model.record import Record

CONFIG = "~/.config/copr"
SILENT_SECONDS = 300
"""The client has no time-out, and a connection that a closed laptop has lost never ends."""
_GET_A_TOKEN = f"Sign in to COPR, open its page /api, and save what it shows as {CONFIG}."
_Reply = TypeVar("_Reply")


class StoppedError(Exception):
    """The run is ending."""


class _User(Record):
    name: str


class _Project(Record):
    description: str | None = None


class _Packages(Record):
    packages: list[ListedRpm]


class Client:
    """Creating one uses no network."""

    def __init__(self) -> None:
        try:
            from copr import v3
        except ImportError as error:
            raise BuildauditError(
                "--engine copr needs COPR's client, which is not installed",
                "Run `dnf install python3-copr`, or install buildaudit[copr].",
            ) from error
        self._library = v3
        self._copr = v3.Client(config := self._config())
        self._token: str | None = config["token"]
        self.frontend: str = config["copr_url"].rstrip("/")
        self.stop = threading.Event()

    def page(self, job: Job) -> str:
        return f"{shown(self.frontend)}/coprs/build/{job.id}/"

    def user(self) -> str:
        return self._call(_User, self._copr.base_proxy.auth_check).name

    def chroots(self) -> list[str]:
        return sorted(self._call(dict[str, str], self._copr.mock_chroot_proxy.get_list))

    def description(self, owner: str, project: str) -> str | None:
        return self._call(_Project, self._copr.project_proxy.get, owner, project).description

    def add_project(self, owner: str, project: str, chroot: str, **settings: object) -> None:
        self._call(_Project, self._copr.project_proxy.add, owner, project, [chroot], **settings)

    def edit_chroot(self, owner: str, project: str, chroot: str, **settings: object) -> None:
        self._call(dict[str, Any], self._copr.project_chroot_proxy.edit, owner, project, chroot, **settings)

    def delete_project(self, owner: str, project: str) -> None:
        self._call(_Project, self._copr.project_proxy.delete, owner, project)

    def jobs(self, owner: str, project: str) -> list[Job]:
        return self._call(list[Job], self._copr.build_proxy.get_list, owner, project)

    def job(self, build_id: int) -> Job:
        return self._call(Job, self._copr.build_proxy.get, build_id)

    def cancel(self, build_id: int) -> None:
        self._call(Job, self._copr.build_proxy.cancel, build_id)

    def result(self, build_id: int, chroot: str) -> Result:
        return self._call(Result, self._copr.build_chroot_proxy.get, build_id, chroot)

    def built_files(self, build_id: int, chroot: str) -> list[str]:
        listed = self._call(_Packages, self._copr.build_chroot_proxy.get_built_packages, build_id, chroot)
        return [f"{rpm.package.nvra}.rpm" for rpm in listed.packages]

    def upload(self, owner: str, dirname: str, srpm: Path, **options: object) -> Job:
        heard = [time.monotonic()]

        def on_progress(_monitor: object) -> None:
            heard[0] = time.monotonic()
            if self.stop.is_set():
                raise StoppedError

        options["progress_callback"] = on_progress
        arguments = (owner, dirname.partition(":")[0], str(srpm), options, dirname)
        return self._call(Job, self._copr.build_proxy.create_from_file, *arguments, heard=heard)

    def _config(self) -> dict[str, Any]:
        disk.note_input(path := Path(CONFIG).expanduser())
        if not path.is_file():
            raise BuildauditError(f"there is no {CONFIG}, so COPR would not know you", _GET_A_TOKEN)
        try:
            config: dict[str, Any] = self._library.config_from_file(str(path))
        # The client's own message can quote the token's line.
        except (self._library.CoprException, AttributeError, KeyError, ValueError):
            message = f"{CONFIG} is not readable as a [copr-cli] section with an https copr_url"
            raise BuildauditError(message, _GET_A_TOKEN) from None
        if not (config["copr_url"] and (config["login"] if config["token"] else config["gssapi"])):
            raise BuildauditError(f"{CONFIG} lacks the login, the token or the copr_url", _GET_A_TOKEN)
        return config

    def _call(self, kind: type[_Reply], method: Callable[..., Any], *given: object, **named: Any) -> _Reply:
        heard = named.pop("heard", [time.monotonic()])
        answer: Future[Any] = Future()

        def ask() -> None:
            try:
                answer.set_result(method(*given, **named))
            except Exception as error:
                answer.set_exception(error)

        threading.Thread(target=ask, daemon=True).start()
        while not wait([answer], 0.1).done:
            if self.stop.is_set():
                raise StoppedError
            if time.monotonic() - heard[0] > SILENT_SECONDS:
                raise http.Unreachable(f"{shown(self.frontend)} has not answered for {SILENT_SECONDS} s")
        try:
            reply = answer.result()
            if not reply.__response__.ok:
                raise self._refusal(reply.__response__.status_code, "it gave no reason")
            if isinstance(reply, dict):
                reply = {key: value for key, value in reply.items() if not key.startswith("__")}
            return msgspec.convert(reply, kind)
        except self._library.CoprException as error:
            response = error.result.__response__
            status = 401 if isinstance(error, self._library.CoprAuthException) else None
            problem = self._refusal(status if response is None else response.status_code, error.result.error)
        except OSError as error:
            problem = self._refusal(None, error)
        except (msgspec.ValidationError, AttributeError, KeyError, TypeError):
            problem = http.HttpError(f"{shown(self.frontend)} did not answer as COPR's API does")
        # Outside the handlers, so that it does not keep their request, which holds the token.
        raise problem

    def _refusal(self, status: int | None, said: object) -> http.HttpError:
        text = " ".join((str(said).replace(self._token, "***") if self._token else str(said)).split())[:300]
        where = shown(self.frontend)
        problem: http.HttpError
        if status is None:
            problem = http.Unreachable(f"cannot reach {where}: {text}", "Check the network.")
        elif status >= 500 or status == 429:
            problem = http.Unreachable(
                f"{where} is busy or in trouble ({status}): {text}", "Try again later."
            )
        elif status == 404:
            problem = http.NotFound(f"{where} says: {text}")
        else:
            problem = http.HttpError(f"{where} refuses: {text}", _GET_A_TOKEN if status == 401 else None)
        problem.status = status
        return problem

    def patiently(self, step: Callable[[], _Reply], attempts: int = 4) -> _Reply:
        """Repeats a step while the network or the service is in trouble. It must be safe to repeat."""
        for attempt in range(attempts - 1):
            try:
                return step()
            except http.Unreachable:
                self.pause(attempt)
        return step()

    def pause(self, count: int) -> None:
        if self.stop.wait(seconds_to_wait(count)):
            raise StoppedError


def seconds_to_wait(count: int) -> float:
    return min(1.5 ** min(count, 20), 30)
