"""Why a package is in a buildroot."""

import difflib
from collections import defaultdict

from msgspec.structs import replace

from buildaudit.audit.matching import match_all
from buildaudit.audit.spec import spec_with_notes
from buildaudit.errors import BuildauditError
from buildaudit.inputs.source import Source
from buildaudit.knowledge.arches import MULTILIB
from buildaudit.knowledge.nevra import spellings
from buildaudit.model.build import OLDER_SNAPSHOT, Build, Note
from buildaudit.model.package import Package
from buildaudit.model.record import SCHEMA, Record
from buildaudit.model.spec import Requirement
from buildaudit.repo.estimate.owners import Estimate
from buildaudit.repo.graph import Graph, load_graph
from buildaudit.repo.results import Chain, Exactness, Link


class SpecChain(Chain, kw_only=True):
    line: int | None = None
    """Of the requirement, in the spec."""


class Why(Record, kw_only=True):
    schema: int = SCHEMA
    name: str | None
    chroot: str | None
    spec: str | None
    package: Package
    chains: tuple[SpecChain, ...]
    """The shortest from each start, shortest first."""
    needed_by: tuple[Link, ...] | None
    """The installed packages that need it directly. None without metadata."""
    asked_for_with: tuple[str, ...]
    """Where no chain is known: the packages that its transaction asked for, one of which brought it."""
    metadata: Exactness | None
    exact: bool
    """Whether the chains are certain and complete."""
    estimate: bool
    """Whether they are guessed from the log."""
    others_may_need: bool
    """Without metadata: whether the log hints at a route to it that the chains lack."""
    notes: tuple[Note, ...]


def explain(source: Source, query: str) -> Why:
    """`query` is a package's name or NEVRA or, with metadata, anything that one provides."""
    build = source.build
    spec, spec_notes = spec_with_notes(source)
    listed = [each for each in (spec.requirements if spec else ()) if each.active is not False]
    lines = {each.solvable: each for each in reversed(listed) if each.active and "%" not in each.name}
    loaded = load_graph(build, source.settings, list(lines)[::-1])
    graph = loaded if loaded and (loaded.exactness.exact or loaded.exactness.by_name) else None
    packages = graph.packages if graph else build.packages
    package = _find(query, packages, graph)
    if package is None:
        raise _not_found(query, build, packages, loaded)

    matches = match_all(build, spec, None) if graph is None else []
    estimate = Estimate(build, (each.name for match in matches for each in match.packages))
    found = graph.chains(package.name) if graph else estimate.chains(package.name)
    is_guess = any(link.clue for chain in found for link in chain.links)
    if package.direct and not found:
        origin = Chain(origin="log", links=(Link(package=package.name),))
        found = (replace(origin, origin="base") if package.stage == "base" else origin,)
    named_by: dict[str, list[Requirement | None]] = defaultdict(list)
    for match in matches if spec else ():
        for name in {each.name for each in match.packages} if match.group == "requirements" else ():
            named_by[name].append(match.requirement)
    chains = [
        _with_line(chain, requirement)
        for chain in found
        for requirement in named_by.get(chain.links[0].package) or [_line_of(chain, lines, listed)]
    ]
    same_stage = (other for other in packages if other.direct and other.stage == package.stage)
    return Why(
        name=build.name or (spec.name if spec else None),
        chroot=build.chroot,
        spec=spec.file if spec else None,
        package=package,
        chains=tuple(sorted(chains, key=lambda chain: (len(chain.links), chain.line or 0))),
        needed_by=graph.dependents(package.name) if graph else None,
        asked_for_with=() if chains else tuple(sorted({other.name for other in same_stage})),
        metadata=graph.exactness if graph else None,
        estimate=is_guess,
        others_may_need=graph is None and estimate.is_open(package.name),
        exact=bool(graph and graph.is_exact),
        notes=(*(loaded.notes if loaded else [_NO_METADATA]), *spec_notes, *_lacks(build)),
    )


_NO_METADATA = Note(
    "no-metadata",
    "A log does not say who needs a package. For exact chains, add --online, or name the repos with --repo.",
)


def _lacks(build: Build) -> list[Note]:
    return [*build.loss_notes, *(note for note in build.notes if note.code == OLDER_SNAPSHOT)]


def _line_of(chain: Chain, lines: dict[str, Requirement], listed: list[Requirement]) -> Requirement | None:
    """A package that the log asked for belongs to a line that names it, whatever that line's condition."""
    if chain.origin == "log":
        return next((each for each in listed if each.name == chain.links[0].package), None)
    return lines.get(chain.requirement or "")


def _with_line(chain: Chain, requirement: Requirement | None) -> SpecChain:
    if requirement is None:
        return SpecChain(origin=chain.origin, links=chain.links)
    return SpecChain(
        origin="requirement", requirement=requirement.text, line=requirement.line, links=chain.links
    )


def _find(query: str, packages: tuple[Package, ...], graph: Graph | None) -> Package | None:
    # Of a name in two arches, the native one is meant.
    for package in sorted(packages, key=lambda each: each.arch == MULTILIB):
        if query in spellings(package):
            return package
    return next(iter(graph.providers(query)), None) if graph else None


def _not_found(
    query: str, build: Build, packages: tuple[Package, ...], graph: Graph | None
) -> BuildauditError:
    if graph and query in graph.unresolved:
        return BuildauditError(f"{query} cannot be installed: {graph.unresolved[query]}")
    if not packages:
        failures = " ".join(note.message for note in graph.notes) if graph else None
        hint = failures or "Add --online and --chroot, or --repo, to resolve the buildroot from the repos."
        return BuildauditError("the source lists no installed packages", hint)
    hints = []
    if close := difflib.get_close_matches(query, {package.name for package in packages}, cutoff=0.7):
        hints.append(f"Did you mean {' or '.join(close)}?")
    if any(query in spellings(package) for package in build.bootstrap_packages):
        hints.append("mock installed it in its bootstrap chroot, where nothing is built.")
    if graph is None and (query.startswith("/") or "(" in query):
        hints.append("To look up a file or a virtual name, add --online or --repo.")
    elif graph and not graph.is_exact:
        hints += [note.message for note in graph.notes]
    place = "the buildroot"
    if build.packages and not build.packages_complete:
        place = "the part of the buildroot that the log lists"
    hint = " ".join(hints) or "`buildaudit show SOURCE --section packages` lists what is."
    return BuildauditError(f"{query} is not in {place}", hint)
