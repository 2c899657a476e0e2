"""Where a kit takes the spec, the patches and the tarballs from."""

import re
from pathlib import Path
from urllib.parse import unquote

from msgspec.structs import replace

from buildaudit import rpmfile
from buildaudit.errors import BuildauditError
from buildaudit.inputs.checkout import listing
from buildaudit.inputs.checkout.autospec import Expansion, expansion_of
from buildaudit.inputs.source import Source
from buildaudit.inputs.unread import reason_of
from buildaudit.model.build import Note, unread_note
from buildaudit.model.record import Record
from buildaudit.model.units import listed
from buildaudit.rebuild import safety
from buildaudit.rebuild.lookaside import lookaside_of, lookaside_of_remotes
from buildaudit.spec.edit import read_exactly

_COMMIT = re.compile(r"[0-9a-f]{7,64}")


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
    in_checkout: tuple[str, ...] | None = None
    """Set where the folder is a checkout: those of `files` that are its sources."""
    to_fetch: tuple[str, ...] = ()
    """What the kit adds to the folder from `lookaside`."""
    expansion: Expansion | None = None
    """Of rpmautospec's macros. The spec among `files` has it already."""

    @property
    def description(self) -> str | None:
        """None where the kit has no sources."""
        if self.git_repo:
            found = f"{self.git_repo} at {self.git_commit}, with files from {self.lookaside}"
        elif self.in_checkout is not None:
            found = f"the checkout ({listed(self.in_checkout)})" if self.in_checkout else "the checkout"
            found += f", with {listed(self.to_fetch)} from {self.lookaside}" if self.to_fetch else ""
        elif not (found := self.srpm or self.srpm_url or ("the folder given" if self.has_folder else "")):
            return None
        return f"{found}, and the spec {self.spec}" if self.spec else found


def choose_sources(source: Source, folder: Path | None, notes: list[Note]) -> Sources:
    sources = _found(source, folder, notes)
    path = source.spec_path
    if not (sources.spec and path and (expansion := expansion_of(path, source.build, notes))):
        return sources
    files = sources.files | {sources.spec: expansion.applied(read_exactly(path))}
    return replace(sources, files=files, expansion=expansion)


def _found(source: Source, folder: Path | None, notes: list[Note]) -> Sources:
    """What the user gives comes first, then what is at hand, then what must be fetched."""
    checkout = source.checkout.folder if source.checkout else None
    if folder and source.settings.srpm:
        raise BuildauditError("both --srpm and --sources say where the sources are", "Drop one of them.")
    given: dict[str, Path | str] = {}
    if source.build.spec and (source.settings.spec or folder or checkout):
        given[_plain_name(source.build.spec.name, "package.spec")] = (
            source.spec_path or source.build.spec.text
        )
    spec = next(iter(given), None)
    if folder:
        return _from_folder(folder, given)
    if checkout and not source.srpm_is_named and (found := _from_checkout(source, checkout, given, notes)):
        return found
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
    if checkout:
        notes.append(Note("no-sources", "Without them, give --srpm FILE or --sources DIR to build."))
        return Sources(files=given, spec=spec)
    reason = "names no sources that" if task.git_repo or task.srpm_url else "does not say where the sources"
    rest = "can be fetched over http(s)" if task.git_repo or task.srpm_url else "are"
    notes.append(Note("no-sources", f"The log {reason} {rest}. Give --srpm FILE or --sources DIR to build."))
    return Sources(files=given, spec=spec)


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


def _from_checkout(
    source: Source, folder: Path, given: dict[str, Path | str], notes: list[Note]
) -> Sources | None:
    from buildaudit.inputs.checkout.files import files_of
    from buildaudit.inputs.checkout.git import read_git

    assert source.build.spec
    git = read_git(folder)
    found = files_of(folder, source.build.spec, source.build, git)
    notes += found.notes
    to_fetch = tuple(each.name for each in found.to_fetch)
    lookaside = lookaside_of_remotes(git.remotes) if to_fetch else None
    if lacking := [*found.lacking, *(() if lookaside else to_fetch)]:
        why = "" if found.lacking else ", and has no remote that tells its lookaside cache"
        message = f"The checkout lacks {listed(lacking)}{why}. Try `spectool -g` or `fedpkg sources`."
        notes.append(Note("checkout-lacks", message))
        return None
    # The kit fetches what its copy of the list names, and so only what is missing.
    wanted = {listing.NAME: "".join(each.line for each in found.to_fetch)} if to_fetch else {}
    return Sources(
        files={**found.present, **wanted, **given},
        has_folder=True,
        spec=next(iter(given)),
        lookaside=lookaside,
        in_checkout=tuple(found.present),
        to_fetch=to_fetch,
    )
