"""Findings about the list of BuildRequires."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from buildaudit.audit.codes import finding
from buildaudit.audit.matching import Match, was_refused
from buildaudit.audit.result import AuditedRequirement, Finding, Severity
from buildaudit.audit.usage import Usage
from buildaudit.audit.verdicts import describe
from buildaudit.knowledge import names
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.model.build import Build
from buildaudit.model.spec import Requirement, Spec
from buildaudit.model.units import listed

if TYPE_CHECKING:
    from buildaudit.repo.graph import Graph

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
    if audited.verdict == "no-evidence" and match.group == "requirements":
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


def transitives(
    build: Build, matches: Sequence[Match], usage: Usage, graph: "Graph | None", *, has_candidates: bool
) -> Iterator[Finding]:
    asked = {holder for match in matches for holder in match.holders}
    covered = {name for holder in asked for name in KNOWN.covers.get(names.plain(holder), ())}
    explained = {(trace.kind, trace.name) for holder in asked for trace in usage.uses.get(holder, ())}
    pulled_in = {
        package.name
        for package in build.packages
        if package.direct is False and package.stage in ("static", "dynamic")
    }
    for name in sorted(pulled_in - asked - covered):
        # Only what the build itself runs, links or asks for. Each .pc file requires pkg-config.
        traces = [
            trace
            for trace in usage.uses.get(name, ())
            if trace.kind in ("command", "soname", "pkgconfig")
            and (trace.kind, trace.name) not in explained
            and trace.name not in ("pkg-config", *KNOWN.generators.values())
        ]
        if traces:
            explained.update((trace.kind, trace.name) for trace in traces)
            routes = [chain.requirement for chain in graph.chains(name) if chain.requirement] if graph else []
            another = "another package" + (", perhaps a candidate" if has_candidates else "")
            message = (
                f"{name} is used ({describe(traces[0])}) but only arrives through "
                f"{listed(routes, 3) or another}. Add: BuildRequires: {name}"
            )
            yield finding("transitive", message, [name], evidence=[traces[0].evidence])
