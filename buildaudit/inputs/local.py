"""Builds on this machine: a log, a result folder, a snapshot, or a spec or an SRPM alone."""

import os
from pathlib import Path

from msgspec.structs import replace

from buildaudit import disk
from buildaudit.disk.spool import Data
from buildaudit.errors import BuildauditError
from buildaudit.inputs.ending import NO_LOGS, report_among, report_in, with_report
from buildaudit.inputs.files import read_file, read_standard_input
from buildaudit.inputs.snapshot import read_snapshot
from buildaudit.inputs.source import Source
from buildaudit.inputs.unread import LogReader, reason_of
from buildaudit.knowledge.builders import LOG_NAMES, SIDE_LOGS
from buildaudit.knowledge.nevra import parse_file_name
from buildaudit.log.clean import clean
from buildaudit.log.identity import chroot_arch
from buildaudit.log.mock_config import read_mock_config
from buildaudit.log.parse import parse_logs, plain_name
from buildaudit.log.refusal import EXPECTED
from buildaudit.log.transcript import decoded
from buildaudit.model.build import Build, Note, SpecFile, unread_note
from buildaudit.model.settings import Settings

ORIGIN = "buildaudit-origin.json"
"""What `fetch` leaves beside a remote build's files."""
_CONFIG = "mock_config.log"
_NOT_TRANSCRIPTS = {
    _CONFIG,
    *SIDE_LOGS,
    "hw_info.log",
    "available_pkgs.log",
    "dnf.librepo.log",
    "dnf.rpm.log",
}
_SAVED_OUTPUT = (".txt", ".out", "_log")
"""Tried in a folder that has no `.log` file. The Open Build Service calls its log `_log`."""
_SRPM = (".src.rpm", ".nosrc.rpm")


def load_path(path: Path, settings: Settings) -> Source:
    if path.is_dir():
        return with_settings(_load_folder(path, settings))
    if path.name.lower().endswith(".spec"):
        return with_settings(Source(Build(), settings, spec_path=path, has_log=False))
    if path.name.endswith(_SRPM):
        return with_settings(Source(Build(), settings, srpm=path, has_log=False))
    return _load_data(path.name, read_file(path), settings)


def load_standard_input(settings: Settings) -> Source:
    return _load_data("standard input", read_standard_input(), settings)


def is_build_folder(path: Path) -> bool:
    """Whether the folder has logs by the names that COPR, Koji and mock give them."""
    return path.is_dir() and any(plain_name(file.name) in (*LOG_NAMES, ORIGIN) for file in _files(path))


def local_logs(folder: Path) -> list[Path]:
    """`fedpkg local` leaves one for each release that it built. The newest is first."""
    logs = filter(Path.is_file, folder.glob(".build-*.log"))
    return sorted(logs, key=lambda log: (log.stat().st_mtime, log), reverse=True)


def specs_in(folder: Path) -> list[Path]:
    return _specs_among(_files(folder))


def _specs_among(files: list[Path]) -> list[Path]:
    # An editor's lock is a link to nowhere, with a name such as .#foo.spec.
    return [path for path in files if path.suffix == ".spec" and not path.name.startswith(".#")]


def note_inputs(path: Path) -> None:
    """The files of the build at `path`, whether or not this command gets to open each."""
    if path.is_dir():
        _note_build_files(_files(path))
    else:
        disk.note_input(path)


def _note_build_files(files: list[Path]) -> None:
    for file in files:
        name = plain_name(file.name)
        if name in (*LOG_NAMES, ORIGIN) or name.endswith((".log", ".spec", ".rpm")):
            disk.note_input(file)


def _load_data(name: str, data: Data, settings: Settings) -> Source:
    build = read_snapshot(name, data)
    if build is None:
        report = report_in(name, data)
        try:
            build = parse_logs([clean(name, data)], settings.attempt, named=report is None)
        except BuildauditError:
            if not report or settings.attempt is not None:
                raise
            build = Build(notes=(NO_LOGS,))
        build = with_report(build, report)
    elif settings.attempt not in (None, build.attempt):
        raise BuildauditError(f"{name} is a snapshot of run {build.attempt} only", "Give the logs instead.")
    return with_settings(Source(build, settings))


def _files(folder: Path) -> list[Path]:
    """With the links that lead nowhere, so that they are missed aloud."""
    return sorted(path for path in folder.iterdir() if os.path.isfile(path) or not os.path.exists(path))  # noqa: PTH110, PTH113


def _load_folder(folder: Path, settings: Settings) -> Source:
    files = _files(folder)
    _note_build_files(files)
    notes: list[Note] = []
    if (local := local_logs(folder))[1:]:
        files = [path for path in files if path not in local[1:]]
        notes.append(Note("log-left-out", f"Of the logs of `fedpkg local`, {local[0].name} is the newest."))
    copies: dict[str, list[Path]] = {}
    for path in files:
        copies.setdefault(plain_name(path.name), []).append(path)
    logs = [
        name
        for name in copies
        if name in LOG_NAMES or (name.endswith(".log") and name not in _NOT_TRANSCRIPTS)
    ]
    specs = _specs_among(files)
    srpms = [path for path in files if path.name.endswith(_SRPM) and ".buildreqs." not in path.name]
    report = report_among(files, notes)
    if not (logs or report) and len(specs or srpms) == 1:
        return Source(Build(), settings, _only(specs), _only(srpms), folder=folder, has_log=False)
    if logs or not report:
        # A builder that was lost leaves an empty log, or one with only ssh's errors.
        may_lack = bool(report and (report.evidence or report.ending.canceled)) and settings.attempt is None
        chosen = [copies[name] for name in logs or _saved_output(folder, list(copies))]
        build = _parsed(chosen, copies.get(_CONFIG, []), settings.attempt, may_lack)
    else:
        build = Build(notes=(NO_LOGS,))
    build = with_report(replace(build, notes=(*notes, *build.notes)), report)
    latest = build.attempt == build.attempts
    written = {f"{rpm.nvra}.rpm" for rpm in build.built}
    binaries = [path for path in files if path.suffix == ".rpm" and not path.name.endswith(_SRPM)]
    return Source(
        build,
        settings,
        spec_path=_only([path for path in specs if path.stem == build.name]) or _only(specs),
        srpm=_srpm_of(build, srpms),
        rpms=tuple(path for path in binaries if latest and _made_by(build, path, written)),
        folder=folder,
    )


def _saved_output(folder: Path, names: list[str]) -> list[str]:
    if inner := next((path for path in sorted(folder.iterdir()) if is_build_folder(path)), None):
        hint = f"Name a build inside it, such as {inner}, or use `buildaudit survey`."
        raise BuildauditError(f"{folder} holds no build log", hint)
    if saved := [name for name in names if name.endswith(_SAVED_OUTPUT)]:
        return saved
    hint = "If one of its files is a log under another name, give that file." if names else EXPECTED
    if folder == Path():
        raise BuildauditError(
            "this folder holds no build log", f"Run it in a checkout, or name a source. {hint}"
        )
    raise BuildauditError(f"{folder} holds no build log", hint)


def _parsed(logs: list[list[Path]], config: list[Path], attempt: int | None, may_lack: bool) -> Build:
    """Each log, and mock's config, is given as all of its copies. With `may_lack`, none need be readable."""
    reader = LogReader()
    transcripts = [clean(*found) for copies in logs if (found := reader.best_of(copies))]
    if not transcripts:
        if may_lack:
            return Build(notes=(*reader.notes, NO_LOGS))
        raise next(iter(reader.errors.values()))
    task = read_mock_config(decoded(clean(*found)[:])) if (found := reader.best_of(config)) else None
    try:
        build = parse_logs(transcripts, attempt, task)
    except BuildauditError as error:
        if may_lack:
            return Build(notes=(*reader.notes, unread_note(error.message), NO_LOGS))
        if reader.notes:
            raise BuildauditError(f"{error.message}. {reader.notes[0].message}", error.hint) from error
        raise
    return replace(build, notes=(*reader.notes, *build.notes))


def _only(paths: list[Path]) -> Path | None:
    return paths[0] if len(paths) == 1 else None


def _srpm_of(build: Build, srpms: list[Path]) -> Path | None:
    """A result folder also keeps the files of earlier builds."""
    if build.version is None:
        return _only(srpms)
    same = [path for path in srpms if path.name.startswith(f"{build.name}-{build.version}-")]
    return _only([path for path in same if f"-{build.release}." in path.name]) or _only(same)


def _made_by(build: Build, path: Path, written: set[str]) -> bool:
    if build.outcome == "failure":
        return False
    if any(not name.endswith(_SRPM) for name in written):
        return path.name in written
    rpm = parse_file_name(path.name)
    return rpm is not None and build.version in (None, rpm.version)


def with_settings(source: Source) -> Source:
    """What the user says wins over what the source says."""
    settings, build = source.settings, source.build
    if settings.srpm and not settings.srpm.is_file():
        raise BuildauditError(f"{settings.srpm} does not exist", "Check the path given to --srpm.")
    for named in filter(None, (settings.srpm, settings.spec, source.srpm)):
        disk.note_input(named)
    spec_path = settings.spec or (None if settings.srpm else source.spec_path)
    source = replace(source, spec_path=spec_path, srpm=settings.srpm or source.srpm)
    if settings.spec_is_packed:
        source = replace(source, spec_path=None, srpm=settings.srpm or settings.spec)
    try:
        build = replace(build, spec=_spec_of(source) or build.spec)
    except (BuildauditError, OSError) as error:
        if settings.spec or settings.srpm or not source.has_log:
            raise
        reason = reason_of(error, source.spec_path or source.srpm or Path())
        note = Note("spec-unread", f"The spec beside the logs was not read: {reason}")
        build, source = replace(build, notes=(*build.notes, note)), replace(source, spec_path=None)
    if not source.has_log and source.srpm and (srpm := parse_file_name(source.srpm.name)):
        build = replace(build, name=srpm.name, version=srpm.version, release=srpm.release)
    if settings.chroot:
        build = _moved(build, settings.chroot)
    task = replace(
        build.task,
        with_options=_overridden(build.task.with_options, settings.with_options, settings.without_options),
        without_options=_overridden(
            build.task.without_options, settings.without_options, settings.with_options
        ),
        macros=build.task.macros | settings.macros,
    )
    return replace(source, build=replace(build, task=task))


def _moved(build: Build, chroot: str) -> Build:
    moved = replace(build, chroot=chroot, arch=chroot_arch(chroot) or build.arch)
    if not build.task.modules:
        return moved
    from buildaudit.knowledge.chroots import chroot_of, find_chroot

    old, new = chroot_of(build), find_chroot(chroot)
    if not (old and new) or old.platform == new.platform:
        return moved
    note = Note("module-left-out", f"The module streams of {old.name} are left out for {new.name}.")
    return replace(moved, task=replace(build.task, modules=()), notes=(*build.notes, note))


def _overridden(logged: tuple[str, ...], added: tuple[str, ...], dropped: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(option for option in dict.fromkeys(logged + added) if option not in dropped)


def _spec_of(source: Source) -> SpecFile | None:
    if source.spec_path:
        from buildaudit.spec.read import read_spec_file

        return read_spec_file(source.spec_path)
    if srpm := source.settings.spec or source.srpm:
        from buildaudit.rpmfile import spec_in_srpm

        return spec_in_srpm(srpm)
    return None
