"""Reads a folder from a service. The logs speak first, and the service's record fills their gaps."""

import re
from pathlib import Path

from msgspec.structs import replace

from buildaudit.errors import BuildauditError
from buildaudit.inputs.local import load_path, note_inputs, with_settings
from buildaudit.inputs.origin import Origin, read_origin
from buildaudit.inputs.source import Source
from buildaudit.inputs.unread import LogReader
from buildaudit.knowledge.builders import BUILDERS, SIDE_LOGS, builder_of
from buildaudit.log.parse import plain_name
from buildaudit.log.task import merged
from buildaudit.log.transcript import decoded
from buildaudit.model.build import Build, Note
from buildaudit.model.failure import Failure
from buildaudit.model.settings import Settings


def load_saved(folder: Path, settings: Settings) -> Source:
    note_inputs(folder)
    notes: list[Note] = []
    origin = read_origin(folder, notes)
    if origin is None:
        source = load_path(folder, settings)
        return replace(source, build=replace(source.build, notes=(*notes, *source.build.notes)))
    path = folder / (origin.only_file or "")
    try:
        logged = has_logs(origin, folder) or origin.service is None
        source = load_path(path, settings) if logged else _without_logs(origin, folder, settings)
    except BuildauditError as error:
        if not settings.online:
            raise
        # The user knows the build by its address, and not by its place in the cache.
        raise BuildauditError(error.message.replace(str(path), origin.url), error.hint) from error
    reported = None if origin.reason else _reason_in_side_log(folder, notes)
    build = _with_buildroot(_completed(source.build, origin, notes), origin)
    return replace(source, folder=folder, build=_with_state(build, origin, reported))


def has_logs(origin: Origin, folder: Path) -> bool:
    logs = (file.name for file in origin.files if file.role == "log")
    return any((folder / name).is_file() for name in logs if not name.startswith(SIDE_LOGS))


def _without_logs(origin: Origin, folder: Path, settings: Settings) -> Source:
    note = Note("no-logs", "The builder's logs are not there. This is what the service itself recorded.")
    srpms = (folder / file.name for file in origin.files if file.role == "srpm")
    srpm = next(filter(Path.is_file, srpms), None)
    return with_settings(Source(Build(notes=(note,)), settings, srpm=srpm))


def _reason_in_side_log(folder: Path, notes: list[Note]) -> tuple[str, str] | None:
    """Who reports a failure, and why."""
    reader, reports = LogReader(), []
    for builder in BUILDERS.values():
        for name, reason in builder.side_logs.items():
            copies = (path for path in folder.glob(f"{name}*") if plain_name(path.name) == name)
            if reason and (log := reader.best_of(copies)):
                reports += [(builder.label, words.strip()) for words in re.findall(reason, decoded(log[1]))]
    notes += reader.notes
    return reports[-1] if reports else None


def _completed(build: Build, origin: Origin, notes: list[Note]) -> Build:
    return replace(
        build,
        name=build.name or origin.name,
        version=build.version or origin.version,
        release=build.release or origin.release,
        chroot=build.chroot or origin.chroot,
        arch=build.arch or origin.arch,
        service=origin.service or build.service,
        notes=(*origin.notes, *notes, *build.notes),
        task=merged(build.task, origin.task),
    )


def _with_buildroot(build: Build, origin: Origin) -> Build:
    if build.packages_complete or not origin.buildroot:
        return build
    logged = {package.nvra: package for package in build.packages}
    packages = tuple(replace(logged.get(one.nvra, one), epoch=one.epoch) for one in origin.buildroot)
    message = f"The packages are from {builder_of(origin.service).label}'s record of the buildroot."
    note = Note(f"buildroot-from-{origin.service}", message)
    return replace(build, packages=packages, packages_complete=True, notes=(*build.notes, note))


def _with_state(build: Build, origin: Origin, reported: tuple[str, str] | None) -> Build:
    def noted(code: str, message: str) -> Build:
        # It replaces the guess at why the log has no ending.
        others = (note for note in build.notes if note.code != "no-ending")
        return replace(build, notes=(*others, Note(code, message)))

    service, reason = reported or (builder_of(origin.service).label, origin.reason)
    failed = f"{service} reports a failure" + (f": {reason}" if reason else "")
    by_service = f"No log says how the build ended, so the outcome is {service}'s."
    match origin.state or ("failed" if reason else None), build.outcome:
        case "running", _:
            running = noted("running", "The build was still running when its log was read.")
            return replace(running, outcome="incomplete", failure=None)
        case "canceled", _:
            return noted("canceled", "The build was canceled.")
        case "failed", "incomplete":
            # A service's own record says that mock failed, and seldom why.
            failure = Failure(
                "other", None, failed, signature=reason or failed, certainty="sure" if reported else "unknown"
            )
            return replace(noted("outcome-from-service", by_service), outcome="failure", failure=failure)
        case "succeeded", "incomplete":
            return replace(noted("outcome-from-service", by_service), outcome="success")
        case "failed", "success":
            return noted("service-disagrees", f"The logs end in success, but {failed}.")
        case "succeeded", "failure":
            return noted("service-disagrees", f"The logs end in failure, but {service} reports a success.")
    return build
