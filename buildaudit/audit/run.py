"""An audit, from a source to its result."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from buildaudit.audit import requirement_findings
from buildaudit.audit.build_findings import about_build, about_outcome
from buildaudit.audit.carriers import Carriers
from buildaudit.audit.codes import CODES
from buildaudit.audit.features import Features
from buildaudit.audit.gate.check import judge
from buildaudit.audit.gate.policy import Ignore, Policy
from buildaudit.audit.holders import Holders
from buildaudit.audit.judgement import Judgement
from buildaudit.audit.matching import Group, Match, match_all, requirements_of
from buildaudit.audit.result import Audit, AuditedRequirement, Metadata
from buildaudit.audit.runtime import runtime_of, splits
from buildaudit.audit.sources import reading_with_notes
from buildaudit.audit.spec import spec_with_notes
from buildaudit.audit.usage import Usage
from buildaudit.audit.verdicts import Judge
from buildaudit.audit.weight import Prices, by_package, by_repo
from buildaudit.inputs.local import load_path
from buildaudit.inputs.source import Source
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.model.build import Build, Note
from buildaudit.model.settings import Settings
from buildaudit.model.spec import Spec
from buildaudit.model.weight import weigh

if TYPE_CHECKING:
    from buildaudit.repo.graph import Graph

# A use could show in any of these.
_EVIDENCE = ("traces", "options", "probes", "unbreq")


def audit_with_gate(source: Source, policy: Policy | None, *, use_rpm: bool) -> Audit:
    audit = audit_source(source, use_rpm=use_rpm, ignores=policy.ignores if policy else ())
    if policy is None:
        return audit
    return judge(audit, source.build, policy, baseline_of(policy))


def baseline_of(policy: Policy) -> Build | None:
    return load_path(policy.baseline, Settings()).build if policy.baseline else None


def audit_requirements(source: Source, *, read_sources: bool = True) -> tuple[AuditedRequirement, ...]:
    """Only the verdicts and costs of the declared requirements, for the jobs that need no more."""
    spec, _ = spec_with_notes(source)
    return _Lines(source, spec, (), read_sources=read_sources).group("requirements")


def audit_source(source: Source, *, use_rpm: bool = False, ignores: Sequence[Ignore] = ()) -> Audit:
    """`use_rpm` lets rpm evaluate the spec, which runs the spec's shell and Lua."""
    build = source.build
    spec, spec_notes = spec_with_notes(source, use_rpm=use_rpm, bconds=True)
    lines = _Lines(source, spec, ignores)
    graph, prices, matches, usage = lines.graph, lines.prices, lines.matches, lines.usage
    features = lines.features
    deciding = list(map(features.deciding, matches))
    lines.audited = [
        replace(each, switch=feature.option) if feature else each
        for each, feature in zip(lines.audited, deciding, strict=True)
    ]
    pairs = list(zip(matches, lines.audited, strict=True))
    runtime, runtime_notes = runtime_of(build, spec, prices)
    candidates = [match for match, result in pairs if match.group == "requirements" and result.is_candidate]
    findings = [
        *(about_outcome(build) if source.has_log else ()),
        *(requirement_findings.about_spec(spec, build) if spec and source.has_log else ()),
        *(
            found
            for pair in pairs
            for found in requirement_findings.about_one(*pair, build, usage, spec, graph)
        ),
        *requirement_findings.duplicates(matches),
        *requirement_findings.transitives(build, matches, usage, graph, has_candidates=bool(candidates)),
        *(() if lines.obstacle or lines.judge.log.tests else requirement_findings.untested(pairs)),
        *(requirement_findings.bundled(matches, usage.holders, lines.reading) if lines.reading else ()),
        *(() if lines.obstacle else features.switched_off(matches)),
        *splits(build.name, runtime, zip(lines.audited, deciding, strict=True)),
        *about_build(build, graph),
    ]
    packages = graph.packages if graph else build.packages
    added = [package for package in packages if package.stage in ("static", "dynamic")]
    return Audit(
        name=build.name or (spec.name if spec else None),
        chroot=build.chroot,
        outcome=build.outcome if source.has_log else None,
        spec=spec.file if spec else None,
        unjudged_because=lines.obstacle,
        requirements=lines.group("requirements"),
        generated=lines.group("generated"),
        undeclared=lines.group("undeclared"),
        savings=prices.cost_of(candidates) if any(match.packages for match in candidates) else None,
        findings=tuple(sorted(findings, key=lambda found: list(CODES).index(found.code))),
        packages_complete=graph.is_exact if graph and graph.resolved else build.packages_complete,
        buildroot=weigh(packages),
        added=weigh(added),
        repos=by_repo(added),
        packages=by_package(packages, lines.audited, prices),
        features=features.heaviest_first,
        runtime=runtime,
        phases=build.phases,
        metadata=_metadata(graph) if graph else None,
        notes=(
            *spec_notes,
            *_notes(source, spec, graph),
            *(note for note in lines.notes if note not in spec_notes),
            *runtime_notes,
            *(lines.loaded.notes if lines.loaded else ()),
            *build.notes,
        ),
    )


class _Lines:
    """The requirements, matched with packages, judged and priced."""

    def __init__(
        self, source: Source, spec: Spec | None, ignores: Sequence[Ignore], *, read_sources: bool = True
    ) -> None:
        build = source.build
        self.loaded = loaded = _load_graph(source, spec)
        self.graph = loaded if loaded and (loaded.exactness.exact or loaded.exactness.by_name) else None
        self.matches = match_all(build, spec, self.graph)
        self.obstacle = _why_unjudged(source, spec)
        self.prices = Prices(build, self.matches, self.graph)
        requested = dict.fromkeys(holder for match in self.matches for holder in match.holders)
        # File lists are large, and of no use without the build's output.
        graph = self.graph if build.activity.traces else None
        self.usage = Usage(build.activity, Holders([each.name for each in build.packages], requested, graph))
        self.features = Features(
            build.activity, spec.bconds if spec else (), self.matches, self.usage, self.prices
        )
        self.reading, self.notes = reading_with_notes(source) if read_sources else (None, [])
        self.judge = Judge(build, self.usage, self.features, self.reading, self.obstacle)
        judgements = Carriers(build, self.judge, self.prices, self.usage.holders).settled(
            self.matches, [self.judge.judge(match) for match in self.matches]
        )
        self.audited = [
            _audited(*pair, self.prices, ignores) for pair in zip(self.matches, judgements, strict=True)
        ]

    def group(self, name: Group) -> tuple[AuditedRequirement, ...]:
        return tuple(
            each for match, each in zip(self.matches, self.audited, strict=True) if match.group == name
        )


def _load_graph(source: Source, spec: Spec | None) -> "Graph | None":
    settings, build = source.settings, source.build
    if not settings.allows_metadata:
        return None
    # The solver and the HTTP client take a while to import.
    from buildaudit.repo.graph import load_graph

    texts = [
        requirement.solvable
        for requirement in requirements_of(build, spec)
        if "%" not in requirement.name and (requirement.active or build.packages)
    ]
    return load_graph(build, settings, texts)


def _why_unjudged(source: Source, spec: Spec | None) -> str | None:
    build = source.build
    if not source.has_log:
        return "there is no log"
    # %files comes after every script, so a build that failed only there has shown all its uses.
    is_complete = build.outcome == "success" or bool(
        build.failure and build.failure.kind.startswith("files-")
    )
    if build.outcome == "failure" and not is_complete:
        return "the build failed"
    if not build.activity.commands:
        return "the build's own output is not in the logs"
    if not is_complete:
        return "the log ends before the build does"
    if spec and requirement_findings.is_of_another_package(spec, build):
        return "the spec is another package's"
    if spec and spec.has_check and not any(phase.name == "%check" for phase in build.phases):
        return "the build skipped %check"
    if lacking := [name for name in _EVIDENCE if build.activity.states[name] == "not-collected"]:
        return f"the snapshot lacks activity.{lacking[0]}"
    for kind in sorted(KNOWN.languages.keys() - build.activity.languages):
        if any(KNOWN.languages[kind].package_word in each.name for each in requirements_of(build, spec)):
            return f"the snapshot is from a release that did not look for traces of {kind}"
    if not build.activity.is_complete("traces"):
        return "the traces of use were cut at a limit"
    if build.task.cut:
        return "the build's settings were cut at a limit"
    return None


def _audited(
    match: Match, judgement: Judgement, prices: Prices, ignores: Sequence[Ignore]
) -> AuditedRequirement:
    requirement = match.requirement
    return AuditedRequirement(
        requirement=requirement.text,
        name=requirement.name,
        line=requirement.line,
        condition=requirement.condition,
        status=match.status,
        packages=tuple(dict.fromkeys(package.name for package in match.packages)),
        verdict=judgement.verdict,
        basis=judgement.basis,
        reason=judgement.reason,
        replace_with=judgement.replace_with,
        evidence=judgement.evidence,
        strong=judgement.strong,
        cost=prices.cost_of([match]) if match.packages else None,
        ignored=judgement.verdict == "no-evidence"
        and any(ignore.code == "no-evidence" and ignore.covers(requirement.name) for ignore in ignores),
    )


def _metadata(graph: "Graph") -> Metadata:
    exactness = graph.exactness
    return Metadata(exact=exactness.exact, by_name=len(exactness.by_name), missing=len(exactness.missing))


def _notes(source: Source, spec: Spec | None, graph: "Graph | None") -> list[Note]:
    build = source.build
    notes = []
    if spec is None and requirements_of(build, None):
        notes.append(
            Note("no-spec", "No spec, so these are the packages that the log asked for. Try --spec.")
        )
    elif spec is None:
        notes.append(Note("no-spec", "No spec, and the logs do not show what was asked for. Try --spec."))
    if spec and spec.generates_requirements and not source.has_log:
        notes.append(Note("generated", "The spec generates more BuildRequires, which only a log shows."))
    if graph is None and requirements_of(build, spec):
        effect = "no costs"
        if any(package.stage in ("static", "dynamic") for package in build.packages):
            effect = "costs are estimates from the log"
            effect += "" if build.install_order else ", which lacks the order of installation"
        elif build.packages:
            effect = "costs count only the package named"
        advice = "" if source.settings.allows_metadata else " Try --online."
        notes.append(Note("no-metadata", f"No metadata, so {effect}.{advice}"))
    return notes
