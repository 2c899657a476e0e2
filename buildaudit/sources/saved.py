"""Reads a folder from a service. The logs speak first, and the service's record fills their gaps."""

import ast
import contextlib
import re
from pathlib import Path

from msgspec.structs import asdict, replace

from buildaudit.errors import BuildauditError
from buildaudit.http.reply import shown
from buildaudit.model.build import Build, Note
from buildaudit.model.failure import Failure
from buildaudit.model.settings import Settings
from buildaudit.model.task import Task
from buildaudit.sources.local import load_path
from buildaudit.sources.origin import Origin, read_origin
from buildaudit.sources.source import Source

_MACRO = re.compile(r"^config_opts\['macros'\]\['%(\w+)'\] = (u?'.{0,2000}'|u?\".{0,2000}\")$", re.MULTILINE)
_BUILDER_MACROS = ("_topdir", "_rpmfilename", "_host", "_host_cpu")


def load_saved(folder: Path, settings: Settings) -> Source:
    origin = read_origin(folder)
    if origin is None:
        return load_path(folder, settings)
    if origin.only_file:
        source = _load(folder / origin.only_file, origin, settings)
    else:
        source = _load(folder, origin, settings)
    return replace(source, folder=folder, build=_completed(source.build, origin, folder))


def has_logs(origin: Origin, folder: Path) -> bool:
    return any(file.role == "log" and (folder / file.name).is_file() for file in origin.files)


def _load(path: Path, origin: Origin, settings: Settings) -> Source:
    try:
        return load_path(path, settings)
    except BuildauditError as error:
        if not settings.online:
            raise
        # The user knows the build by its address, and not by its place in the cache.
        raise BuildauditError(error.message.replace(str(path), shown(origin.url)), error.hint) from error


def _completed(build: Build, origin: Origin, folder: Path) -> Build:
    known = {name: value for name, value in asdict(build.task).items() if value != getattr(Task(), name)}
    task = replace(origin.task, **known)
    build = replace(
        build,
        name=build.name or origin.name,
        version=build.version or origin.version,
        release=build.release or origin.release,
        chroot=build.chroot or origin.chroot,
        arch=build.arch or origin.arch,
        service=origin.service or build.service,
        notes=(*origin.notes, *build.notes),
        task=replace(task, macros=_koji_macros(folder) | task.macros),
    )
    return _with_state(_with_buildroot(build, origin), origin)


def _with_buildroot(build: Build, origin: Origin) -> Build:
    if build.packages_complete or not origin.buildroot:
        return build
    logged = {package.nvra: package for package in build.packages}
    packages = tuple(replace(logged.get(one.nvra, one), epoch=one.epoch) for one in origin.buildroot)
    note = Note("buildroot-from-koji", "The packages are from Koji's record of the buildroot.")
    return replace(build, packages=packages, packages_complete=True, notes=(*build.notes, note))


def _with_state(build: Build, origin: Origin) -> Build:
    def noted(code: str, message: str) -> Build:
        return replace(build, notes=(*build.notes, Note(code, message)))

    service = "COPR" if origin.service == "copr" else "Koji"
    reason = f": {origin.reason}" if origin.reason else ""
    match origin.state, build.outcome:
        case "running", _:
            running = noted("running", "The build was still running when its log was read.")
            return replace(running, outcome="incomplete", failure=None)
        case "canceled", _:
            return noted("canceled", "The build was canceled.")
        case "failed", "incomplete":
            summary = f"{service} reports a failure{reason or ' that the logs do not explain'}"
            return replace(build, outcome="failure", failure=Failure("other", None, summary))
        case "failed", "success":
            return noted("failed-later", f"The logs end in success, but {service} reports a failure{reason}.")
        case "succeeded", "incomplete":
            return replace(
                noted("outcome-from-service", f"The outcome is {service}'s word."), outcome="success"
            )
        case "succeeded", "failure":
            return noted("succeeded-later", f"The logs end in failure, but {service} reports a success.")
    return build


def _koji_macros(folder: Path) -> dict[str, str]:
    """The config is Python, so it is matched as text and never run."""
    config = folder / "mock_config.log"
    macros = {}
    for name, literal in _MACRO.findall(config.read_text(errors="replace") if config.is_file() else ""):
        with contextlib.suppress(ValueError, SyntaxError):
            if name not in _BUILDER_MACROS and isinstance(value := ast.literal_eval(literal), str):
                macros[name] = value.encode(errors="replace").decode()
    return macros
