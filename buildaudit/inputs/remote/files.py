"""Which of a server's files belong to a build, and bringing them here."""

import html
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote, unquote

from buildaudit import disk, http
from buildaudit.http.reply import shown
from buildaudit.http.transfer import FILE_LIMIT
from buildaudit.inputs.origin import RemoteFile, Role, is_file_name
from buildaudit.knowledge.builders import LOG_NAMES, SIDE_LOGS
from buildaudit.log.refusal import is_web_page
from buildaudit.model.build import Note
from buildaudit.model.spec import MAX_SPEC_BYTES

MOCK_LOGS = ("root.log", "build.log", "state.log", "installed_pkgs.log", "mock_output.log")
_LOGS = [name for name in (*LOG_NAMES, *SIDE_LOGS, "mockchain.log") if name.endswith(".log")]
_ROLES: dict[Role, str] = {
    "log": rf"({'|'.join(map(re.escape, _LOGS))})(\.gz)?",
    "spec": r".+\.spec",
    "srpm": r".+\.src\.rpm",
    "rpm": r".+(?<!\.nosrc)\.rpm",
    "other": r"results\.json|success|configs\.tar\.gz|mock_config\.log",
}
_LIMITS: dict[Role, int] = {"log": 2 << 30, "spec": MAX_SPEC_BYTES, "other": 16 << 20}
_MOST_SPECS = 8


class WrongFile(http.HttpError):
    """The server answered 200, and sent something else."""


def role_of(name: str) -> Role | None:
    matching = (role for role, names in _ROLES.items() if re.fullmatch(names, name))
    return next(matching, None) if is_file_name(name) else None


def quoted(*segments: object) -> str:
    """A URL path in which each segment stays one segment."""
    return "/".join(quote(str(segment), safe="@:,") for segment in segments)


def names_in(index: bytes, notes: list[Note]) -> list[str]:
    """Those on a web server's index page that are worth having."""
    links = re.findall(r"""href=["']([^"'?#]{1,2000})["']""", index.decode(errors="replace"))
    names = dict.fromkeys(unquote(html.unescape(link).rpartition("/")[2]) for link in links)
    surplus = set([name for name in names if role_of(name) == "spec"][_MOST_SPECS:])
    if surplus:
        notes.append(
            Note("cut-specs", f"Specs beyond the limit of {_MOST_SPECS} in one folder were left out.")
        )
    return [name for name in names if role_of(name) and name not in surplus]


def files_in(folder_url: str, names: Iterable[str]) -> tuple[RemoteFile, ...]:
    """Those of `names` that are worth having, with the packed logs first."""
    unique = sorted(dict.fromkeys(names), key=lambda name: not name.endswith(".log.gz"))
    return tuple(
        RemoteFile(name, role, (folder_url + quoted(name),)) for name in unique if (role := role_of(name))
    )


def bring(
    file: RemoteFile, folder: Path, *, may_be_page: bool = False, limit: int | None = None
) -> Path | None:
    """None where the file has gone, or is a log that has already come packed."""
    if file.role == "log" and (folder / f"{file.name}.gz").exists():
        return None
    wrong = None
    with disk.writing(folder), disk.scratch_in(folder) as scratch:
        for url in file.urls:
            try:
                http.download(url, scratch / file.name, limit=limit or _LIMITS.get(file.role, FILE_LIMIT))
            except http.NotFound:
                continue
            if may_be_page or not is_page(scratch / file.name):
                return (scratch / file.name).replace(folder / file.name)
            hint = "The server may want you to sign in, or be in trouble. Nothing of it was kept: try again."
            wrong = wrong or WrongFile(f"{shown(url)} is a web page, not the file", hint)
    if wrong:
        raise wrong
    return None


def is_page(path: Path) -> bool:
    with path.open("rb") as file:
        return is_web_page(file.read(1024))
