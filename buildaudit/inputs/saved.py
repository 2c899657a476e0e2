"""Reads a folder from a service. The logs speak first, and the service's record fills their gaps."""

from pathlib import Path

from msgspec.structs import replace

from buildaudit.errors import BuildauditError
from buildaudit.inputs.ending import NO_LOGS, Report, from_service, noted, report_among, with_report
from buildaudit.inputs.local import load_path, note_inputs, with_settings
from buildaudit.inputs.origin import Origin, read_origin
from buildaudit.inputs.source import Source
from buildaudit.knowledge.builders import SIDE_LOGS, builder_of
from buildaudit.knowledge.builders.builder import Ending
from buildaudit.log.task import merged
from buildaudit.model.build import Build, Note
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
    build = _with_buildroot(_completed(source.build, origin, notes), origin)
    return replace(source, folder=folder, build=_with_state(build, origin))


def has_logs(origin: Origin, folder: Path) -> bool:
    logs = (file.name for file in origin.files if file.role == "log")
    return any((folder / name).is_file() for name in logs if not name.startswith(SIDE_LOGS))


def _without_logs(origin: Origin, folder: Path, settings: Settings) -> Source:
    notes = [NO_LOGS]
    report = report_among(list(folder.iterdir()), notes)
    srpms = (folder / file.name for file in origin.files if file.role == "srpm")
    srpm = next(filter(Path.is_file, srpms), None)
    return with_settings(Source(with_report(Build(notes=tuple(notes)), report), settings, srpm=srpm))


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


def _with_state(build: Build, origin: Origin) -> Build:
    match origin.state or ("failed" if origin.reason else None), build.outcome:
        case "running", _:
            running = noted(build, "running", "The build was still running when its log was read.")
            return replace(running, outcome="incomplete", failure=None)
        case ("failed" | "canceled") as state, _:
            return with_report(build, Report(origin.service, Ending(state == "canceled", origin.reason)))
        case "succeeded", "incomplete":
            return replace(from_service(build, origin.service), outcome="success")
        case "succeeded", "failure":
            service = builder_of(origin.service).label
            return noted(
                build, "service-disagrees", f"The logs end in failure, but {service} reports a success."
            )
    return build
