"""Findings about the list of BuildRequires."""

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from msgspec.structs import replace

from buildaudit.audit.codes import finding
from buildaudit.audit.holders import Holders
from buildaudit.audit.matching import Match, was_refused
from buildaudit.audit.result import AuditedRequirement, Finding, Severity
from buildaudit.audit.usage import Usage, describe
from buildaudit.knowledge import names
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.model.build import Build
from buildaudit.model.spec import Requirement, Spec
from buildaudit.model.units import listed

if TYPE_CHECKING:
    from buildaudit.repo.graph import Graph
    from buildaudit.sources.reading import Reading

_TOOLS = {"cmake": "CMake", "meson": "Meson", "configure": "configure"}


def is_of_another_package(spec: Spec, build: Build) -> bool:
    """A prefix or a suffix can come from a macro that the log does not show."""
    return bool(spec.name and build.name and spec.name not in build.name and build.name not in spec.name)


def about_spec(spec: Spec, build: Build) -> Iterator[Finding]:
    if is_of_another_package(spec, build):
        message = f"{spec.file} is the spec of {spec.name}, and the build is of {build.name}."
        yield finding("spec-mismatch", message, [spec.file])
    elif spec.version and build.version and spec.version != build.version:
        message = f"{spec.file} is for version {spec.version}, and the build is of {build.version}."
        yield finding("spec-mismatch", message, [spec.file], severity="warning")


def about_one(
    match: Match,
    audited: AuditedRequirement,
    build: Build,
    usage: Usage,
    spec: Spec | None,
    graph: "Graph | None",
) -> Iterator[Finding]:
    requirement = match.requirement
    text, line = requirement.text, requirement.line
    subjects = [requirement.name]
    if match.group == "generated":
        return
    # Without the build's --with options and macros, other lines of the spec may seem to be in force.
    if match.group == "undeclared" and spec and spec.complete and not build.may_lack_settings:
        message = f"The build asked for {text}, which {spec.file} does not declare."
        yield finding("undeclared", message, subjects)
    if match.status == "not-installed" and (not build.may_lack_settings or was_refused(requirement, build)):
        yield _not_installed(requirement, build, graph)
    if match.status == "in-base":
        yield finding("in-base", f"{text} is already in the base buildroot.", subjects, line=line)
    if requirement.unknown_because:
        message = f"{text} could not be evaluated: {requirement.unknown_because.rstrip('.')}."
        yield finding("unevaluated", message, subjects, line=line)
    if (
        audited.verdict == "no-evidence"
        and audited.replace_with
        and not (audited.ignored or names.has_entry_point(match.holders))
    ):
        message = (
            f"Nothing shows that {text} itself was used. Replace it by {listed(audited.replace_with, 9)}."
        )
        yield finding("carrier", message, subjects, line=line, evidence=audited.evidence)
    elif replace(audited, ignored=False).is_candidate and match.group == "requirements":
        message = f"Nothing in the build shows that {text} was used."
        yield finding("no-evidence", message, subjects, line=line, evidence=audited.evidence)
    probe = next(filter(None, map(usage.not_found.get, match.holders)), None)
    if probe and audited.verdict != "used" and match.packages and build.activity.is_complete("traces"):
        message = f"{_TOOLS[probe.tool]} did not find {probe.name}, though {text} was installed."
        yield finding("not-found", message, subjects, line=line, evidence=[probe.evidence])


def _not_installed(requirement: Requirement, build: Build, graph: "Graph | None") -> Finding:
    text = requirement.text
    severity: Severity = "error"
    if graph and (problem := graph.unresolved.get(text)):
        severity = "warning"
        message = f"{text} cannot be installed from the repos that were read: {problem.rstrip('.')}."
    elif was_refused(requirement, build):
        message = f"{text} could not be installed, which failed the build."
    elif graph and graph.is_exact:
        message = f"{text} is declared, and no installed package satisfies it."
    else:
        severity = "warning"
        message = f"{text} is declared, and no package of that name was installed. Another may provide it."
    return finding("not-installed", message, [requirement.name], line=requirement.line, severity=severity)


def duplicates(matches: Sequence[Match]) -> Iterator[Finding]:
    """Two bounds on one name are a range, and two virtual names of one package are both right."""
    first: dict[str, list[Requirement]] = {}
    declared = [match for match in matches if match.group == "requirements" and match.requirement.active]
    for match in declared:
        requirement = match.requirement
        same = first.setdefault(requirement.name, [])
        if earlier := next((other for other in same if not _is_range(other, requirement)), None):
            message = f"{requirement.text} is already declared{_on_line(earlier)}."
            yield finding("duplicate", message, [requirement.name], line=requirement.line)
        same.append(requirement)
    for match in declared:
        requirement = match.requirement
        if names.is_devel(requirement.name) and names.is_virtual(requirement.name) and match.packages:
            for other in first.get(match.packages[0].name, ())[:1]:
                message = f"{other.text} is also declared as {requirement.text}{_on_line(requirement)}."
                yield finding("duplicate", message, [other.name], line=other.line)


def _is_range(one: Requirement, other: Requirement) -> bool:
    return {(one.constraint or " ")[0], (other.constraint or " ")[0]} == {"<", ">"}


def _on_line(requirement: Requirement) -> str:
    return f" on line {requirement.line}" if requirement.line else ""


def untested(pairs: Iterable[tuple[Match, AuditedRequirement]]) -> Iterator[Finding]:
    """For a build that ran no tests."""
    idle = [
        match.requirement
        for match, audited in pairs
        if match.group == "requirements" and match.status == "installed" and audited.verdict != "used"
        if any(fnmatchcase(holder, glob) for holder in match.holders for glob in KNOWN.for_testing)
    ]
    if idle:
        serve, them = ("serves", "it") if len(idle) == 1 else ("serve", "them")
        message = (
            f"{listed(each.name for each in idle)} {serve} tests, and the build ran none. "
            f"Run them in %check, or drop {them}."
        )
        yield finding("untested", message, [each.name for each in idle], line=idle[0].line)


def bundled(matches: Sequence[Match], holders: Holders, reading: "Reading") -> Iterator[Finding]:
    for match in matches:
        if match.group != "requirements" or not any(map(names.is_devel, match.holders)):
            continue
        libraries = {name for holder in match.holders for name in holders.contents[holder].libraries}
        libraries.update(name for holder in match.holders for name in names.libraries_of(holder)[:1])
        if folder := reading.copy_of({names.key_of("library", name).base for name in libraries}):
            line = match.requirement
            message = (
                f"The build compiles its own copy in {folder}/, and also requires {line.text}. "
                "Remove the copy in %prep, or drop the line and declare the copy with `Provides: bundled()`."
            )
            yield finding("bundled", message, [line.name], line=line.line)


def transitives(
    build: Build, matches: Sequence[Match], usage: Usage, graph: "Graph | None", *, has_candidates: bool
) -> Iterator[Finding]:
    asked = {holder for match in matches for holder in match.holders}
    explained = {(trace.kind, trace.name) for holder in asked for trace in usage.uses.get(holder, ())}
    # Guidelines want the compilers and make declared, wherever they come from.
    in_base = {
        package.name
        for package in build.packages
        if package.stage == "base" and matches and package.name in (*KNOWN.compilers, "gcc-c++", "make")
    }
    pulled_in = {
        package.name
        for package in build.packages
        if package.direct is False and package.stage in ("static", "dynamic")
    }
    unasked = (pulled_in | in_base) - asked - _covered(asked)
    # Only what the build itself runs, links or asks for. Each .pc file requires pkg-config.
    uses = {
        name: [
            trace
            for trace in (*usage.uses.get(name, ()), *usage.found.get(name, ()))
            if trace.kind in ("command", "soname", "pkgconfig")
            and name not in KNOWN.works_through.get(trace.name, ())
            and trace.name not in ("pkg-config", *KNOWN.generators.values())
        ]
        for name in unasked
    }
    for name in sorted(unasked - _covered(name for name in unasked if uses[name])):
        if traces := [trace for trace in uses[name] if (trace.kind, trace.name) not in explained]:
            explained.update((trace.kind, trace.name) for trace in traces)
            routes = [chain.requirement for chain in graph.chains(name) if chain.requirement] if graph else []
            another = "another package" + (", perhaps a candidate" if has_candidates else "")
            route = "this base buildroot" if name in in_base else listed(routes, 3) or another
            message = (
                f"{name} is used ({describe(traces[0])}) but only arrives through {route}. "
                f"Add: BuildRequires: {name}"
            )
            yield finding("transitive", message, [name], evidence=[traces[0].evidence])


def _covered(holders: Iterable[str]) -> set[str]:
    return {name for holder in holders for name in KNOWN.covers.get(names.plain(holder), ())}
