"""Exact BuildRequires from rpm, on the lines that the spec's text gives them."""

import re
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from buildaudit import rpmfile
from buildaudit.model.build import Build, SpecFile
from buildaudit.model.settings import Settings
from buildaudit.model.spec import Requirement, Spec
from buildaudit.rpmfile import RpmFile
from buildaudit.spec.dependencies import split_dependencies
from buildaudit.spec.distribution import expander_for, identity_macros, own_macros, target_of
from buildaudit.spec.evaluate import plain_text
from buildaudit.spec.syntax import calls

# For a host that is not Fedora. The rest of the distribution's macros need no Lua.
_PY3_DIST = (
    '%{lua:for word in rpm.expand("%*"):gmatch("%S+") do print("python" .. rpm.expand("%python3_pkgversion")'
    ' .. "dist(" .. word:lower():gsub("[^%w%[%]]+", "-") .. ") ") end}'
)
_PLAIN = re.compile(r"(?:_with|[A-Za-z])\w* [\w.+~-]*", re.ASCII)
_IDENTITY = ("_isa", "_lib", "_sbindir", "python3_pkgversion")


def ask_rpm(spec: SpecFile, build: Build, settings: Settings) -> RpmFile:
    """The host's rpm and macro files, told the build's chroot. This runs the spec's shell and Lua."""
    # The user has agreed to run the spec, and not whatever a log says.
    harmless = {
        name: value for name, value in build.task.macros.items() if _PLAIN.fullmatch(f"{name} {value}")
    }
    build = replace(build, task=replace(build.task, macros=harmless | settings.macros))
    chroot, arch = target_of(build)
    expander = expander_for(build)
    table, doubts = expander.table, expander.doubts
    known = {
        name: macro
        for name in table.names()
        if (macro := table.get(name)) and not doubts.first(macro.body.replace("%{__other_arches}", ""))
    }
    macros: dict[str, str | None] = {}
    if chroot:
        macros = identity_macros(chroot)
        macros |= {name: known[name].body if name in known else None for name in _IDENTITY}
    macros["_sourcedir"] = str(settings.spec.resolve().parent if settings.spec else Path.cwd())
    fallbacks = {
        name if macro.options is None else f"{name}({macro.options})": macro.body or "%{nil}"
        for name, macro in known.items()
        if "dist" not in name
    }
    fallbacks |= {"__other_arches": "%{nil}", "py3_dist()": _PY3_DIST}
    text = SpecFile(spec.name, plain_text(spec))
    return rpmfile.evaluate_with_rpm(text, arch, macros | own_macros(build), fallbacks)


def settle(spec: Spec, header: RpmFile, origin: Literal["srpm", "rpm"], note: str | None) -> Spec:
    """`spec` with the header's answer to every question. The generated requirements are the log's to tell."""
    stated = [text for text in header.requires if text not in header.generated_requires]
    wanted = set(header.requires)
    # A header holds each requirement once, so one that is surely in force says nothing about its twins.
    sure = {found.text for found in spec.requirements if found.active and not found.unknown_because}
    rest = [text for text in stated if text not in sure]
    settled = []
    for found in spec.requirements:
        if found.text in sure and found.text in wanted:
            settled.append(found)
        elif (text := _only_match(found, rest)) and not _has_better(found, text, spec):
            settled.append(_as_stated(text, found))
        elif found.active is not False and "%" in found.text:
            continue
        else:
            settled.append(replace(found, active=False, unknown_because=None))
    placed = {found.text for found in settled if found.active}
    settled += [_as_stated(text, Requirement(text, text)) for text in stated if text not in placed]
    nevra = header.nevra
    return replace(
        spec,
        name=nevra.name,
        version=nevra.version,
        release=nevra.release,
        requirements=tuple(settled),
        notes=(note,) if note else (),
        origin=origin,
        complete=True,
    )


def _only_match(found: Requirement, texts: list[str]) -> str | None:
    """What is unknown in a requirement's text matches anything."""
    pieces, position = [], 0
    for start, end in calls(found.text):
        pieces.append(re.escape(found.text[position:start]))
        position = end
    pieces.append(re.escape(found.text[position:]))
    if not any(pieces) or len(pieces) > 4:
        return None
    # The earliest place of a middle piece is as good as any, so none is tried twice.
    middle = "".join(rf"(?>\S*?{piece})" for piece in pieces[1:-1])
    pattern = re.compile(rf"{pieces[0]}{middle}\S*{pieces[-1]}" if len(pieces) > 1 else pieces[0])
    matches = [text for text in texts if pattern.fullmatch(text)]
    return matches[0] if len(matches) == 1 else None


def _has_better(found: Requirement, text: str, spec: Spec) -> bool:
    """Whether another line is as likely to be where `text` came from."""
    return found.active is False or any(
        other is not found and other.active is not False and other.text in (text, found.text)
        for other in spec.requirements
    )


def _as_stated(text: str, found: Requirement) -> Requirement:
    stated = next(iter(split_dependencies(text)), found)
    if "%" in text:
        return replace(found, active=True, unknown_because="rpm left a macro in it unexpanded")
    return replace(
        found, text=text, name=stated.name, constraint=stated.constraint, active=True, unknown_because=None
    )
