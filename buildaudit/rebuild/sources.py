"""Where a kit takes the spec, the patches and the tarballs from."""

import re
from pathlib import Path
from urllib.parse import unquote

from buildaudit import rpmfile
from buildaudit.errors import BuildauditError
from buildaudit.inputs.source import Source
from buildaudit.inputs.unread import reason_of
from buildaudit.model.build import Note, unread_note
from buildaudit.model.record import Record
from buildaudit.model.task import Task
from buildaudit.rebuild import safety

# A dist-git address, and the folder of its lookaside cache.
LOOKASIDES = (
    (
        r"https://gitlab\.com/redhat/centos-stream/(rpms/[^/]+?)(?:\.git)?",
        r"https://sources.stream.centos.org/sources/\1",
    ),
    (r"(https?://[^/]+)/forks/[^/]+/(rpms/[^/]+?)(?:\.git)?", r"\1/repo/pkgs/\2"),
    (r"(https?://[^/]+)/(?:git/)?(.+?)(?:\.git)?/?", r"\1/repo/pkgs/\2"),
)
_COMMIT = re.compile(r"[0-9a-f]{7,64}")
_FILE_IN_LOOKASIDE = re.compile(r"(.+)/([^/]+)/(?:md5|sha\d+)/[0-9a-f]+/\2")


class Sources(Record, kw_only=True):
    """At most one of `srpm`, `has_folder`, `git_repo` and `srpm_url` is set."""

    files: dict[str, Path | str] = {}
    """What is copied into the kit's `sources` folder: a file, or its text."""
    srpm: str | None = None
    has_folder: bool = False
    spec: str | None = None
    """One of `files`. It takes the place of any other spec."""
    git_repo: str | None = None
    git_commit: str | None = None
    lookaside: str | None = None
    srpm_url: str | None = None

    @property
    def description(self) -> str | None:
        """None where the kit has no sources."""
        if self.git_repo:
            found = f"{self.git_repo} at {self.git_commit}, with files from {self.lookaside}"
        elif not (found := self.srpm or self.srpm_url or ("the folder given" if self.has_folder else "")):
            return None
        return f"{found}, and the spec {self.spec}" if self.spec else found


def choose_sources(source: Source, folder: Path | None, notes: list[Note]) -> Sources:
    """What the user gives comes first, then what is at hand, then what must be fetched."""
    if folder and source.settings.srpm:
        raise BuildauditError("both --srpm and --sources say where the sources are", "Drop one of them.")
    given: dict[str, Path | str] = {}
    if source.build.spec and (source.settings.spec or folder):
        given[_plain_name(source.build.spec.name, "package.spec")] = (
            source.spec_path or source.build.spec.text
        )
    spec = next(iter(given), None)
    if folder:
        return _from_folder(folder, given)
    if source.srpm and _is_usable(source.srpm, source, notes):
        name = _plain_name(unquote(source.srpm.name), "source.src.rpm")
        return Sources(files={name: source.srpm, **given}, srpm=name, spec=spec)
    task = source.build.task
    repo, commit = safety.web_address(task.git_repo), task.git_commit or ""
    if repo and _COMMIT.fullmatch(commit):
        lookaside = lookaside_of(repo, task)
        return Sources(files=given, spec=spec, git_repo=repo, git_commit=commit, lookaside=lookaside)
    if url := safety.web_address(task.srpm_url):
        return Sources(files=given, spec=spec, srpm_url=url)
    reason = "names no sources that" if task.git_repo or task.srpm_url else "does not say where the sources"
    rest = "can be fetched over http(s)" if task.git_repo or task.srpm_url else "are"
    notes.append(Note("no-sources", f"The log {reason} {rest}. Give --srpm FILE or --sources DIR to build."))
    return Sources(files=given, spec=spec)


def lookaside_of(repo: str, task: Task) -> str | None:
    """Where the log shows a download from the cache, that settles it."""
    for url in task.lookaside_urls:
        if found := _FILE_IN_LOOKASIDE.fullmatch(safety.web_address(url) or ""):
            return found[1]
    for pattern, template in LOOKASIDES:
        if found := re.fullmatch(pattern, repo):
            return found.expand(template)
    return None


def _is_usable(srpm: Path, source: Source, notes: list[Note]) -> bool:
    try:
        rpmfile.check_payload(srpm)
    except (rpmfile.DamagedRpmError, OSError) as error:
        if source.srpm_is_named:
            raise
        notes.append(unread_note(reason_of(error, srpm)))
        return False
    except BuildauditError:
        # This machine's rpm is absent or too old. The buildroot has its own.
        pass
    return True


def _plain_name(name: str, fallback: str) -> str:
    return name if safety.is_word(name) and name.endswith(Path(fallback).suffix) else fallback


def _from_folder(folder: Path, given: dict[str, Path | str]) -> Sources:
    """rpm's source folder is flat, so what lies deeper is no source."""
    if not folder.is_dir():
        raise BuildauditError(
            f"{folder} is no folder", "Give --sources the folder with tarballs and patches."
        )
    files: dict[str, Path | str] = {path.name: path for path in sorted(folder.iterdir()) if path.is_file()}
    if not given and not any(name.endswith(".spec") for name in files):
        raise BuildauditError(f"there is no spec in {folder} or beside the log", "Give one with --spec.")
    return Sources(files=files | given, has_folder=True, spec=next(iter(given), None))
