"""What installing each built RPM pulls in, beyond what the base buildroot has."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import asdict

from buildaudit.audit.codes import finding
from buildaudit.audit.result import AuditedRequirement, Feature, Finding, Reason, Runtime
from buildaudit.audit.weight import Prices, cost_from
from buildaudit.knowledge import names
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.ecosystems.c import is_toolchain_library
from buildaudit.knowledge.ecosystems.general.system import BASIC_COMMANDS
from buildaudit.model.build import Build, Note
from buildaudit.model.package import BuiltRpm, Package
from buildaudit.model.spec import Requirement, Spec
from buildaudit.model.units import counted, listed, size
from buildaudit.model.weight import heft, weigh
from buildaudit.repo.estimate.providers import Providers
from buildaudit.spec.dependencies import names_in

MOST_RPMS = 200
_MOST_REASONS = 5
# A part that is this heavy, and most of the whole, is worth a package of its own.
_WORTH_A_SPLIT = 50 << 20

_Pulled = tuple[str, list[Package]]
"""The package that meets a requirement, and all that comes with it."""


def runtime_of(build: Build, spec: Spec | None, prices: Prices) -> tuple[tuple[Runtime, ...], list[Note]]:
    """Heaviest first."""
    rpms = [rpm for rpm in build.built if not rpm.is_source]
    puller = _Puller(build, spec, prices)
    found = [puller.runtime(rpm) for rpm in rpms[:MOST_RPMS]]
    message = (
        f"What installing costs was worked out for the first {MOST_RPMS} of {counted(len(rpms), 'RPM')}."
    )
    notes = [Note("runtime-cut", message)] if rpms[MOST_RPMS:] else []
    return tuple(sorted(found, key=lambda each: (-heft(each.cost) if each.cost else 0, each.name))), notes


def splits(
    main: str | None, runtimes: Sequence[Runtime], lines: Iterable[tuple[AuditedRequirement, Feature | None]]
) -> Iterator[Finding]:
    """`lines` come with the switches that decide them."""
    switches = {
        name: feature.setting
        for line, feature in lines
        if feature and line.cost and not feature.picks_copy
        for name in line.cost.names
    }
    optional: dict[tuple[str, ...], list[Runtime]] = defaultdict(list)
    for runtime in runtimes:
        if runtime.for_compiling:
            message = (
                f"{runtime.name} requires {listed(runtime.for_compiling, 3)}, which is for compiling. "
                "Unless its users compile, move what needs it into a -devel subpackage."
            )
            yield finding("split", message, [runtime.name])
        heavy = [
            each for each in runtime.reasons if each.package in switches and heft(each) >= _WORTH_A_SPLIT
        ]
        if runtime.cost and sum(map(heft, heavy)) * 2 > heft(runtime.cost):
            optional[tuple(dict.fromkeys(switches[each.package] for each in heavy[:2]))].append(runtime)
    for options, alike in optional.items():
        rpms = [each.name for each in alike]
        # Where the main package goes without, the split has been made.
        if main not in rpms and any(each.name == main for each in runtimes):
            continue
        least = min(heft(each.cost) for each in alike if each.cost)
        message = (
            f"Installing {listed(rpms, 3)} pulls in {size(least)} or more, above all for {listed(options)}. "
            "A subpackage for that would spare the other users."
        )
        yield finding("split", message, rpms)


class _Puller:
    def __init__(self, build: Build, spec: Spec | None, prices: Prices) -> None:
        self._graph, self._estimate = prices.graph, prices.estimate
        self._own = {_name_in(text): rpm for rpm in build.built for text in (rpm.name, *rpm.provides)}
        self._spec = spec
        self._providers = Providers(build.packages)
        self._pulled: dict[str, _Pulled | None] = {}

    def runtime(self, rpm: BuiltRpm) -> Runtime:
        # Each RPM provides its own name, so one that shows none had its lists left out of the log.
        if not rpm.provides:
            return Runtime(name=rpm.name)
        rpms, texts = self._with_siblings(rpm)
        pulled = {text: self._pull(text) for text in texts}
        written = [self._written(each) for each in rpms]
        unsure = [each.text for lines in written for each in lines or () if not each.active]
        unpriced = (*(text for text, found in pulled.items() if found is None), *unsure)
        generated_only = None in written
        reasons, apart = _shared_out(pulled)
        priced = [text for text, found in pulled.items() if found]
        exact = self._graph.installs(priced) if self._graph else None
        if exact is None:
            cost = cost_from(apart, lower_bound=True, estimate=True)
        else:
            is_partial = bool(unpriced) or generated_only or not (self._spec and self._spec.complete)
            cost = cost_from(exact.packages, lower_bound=is_partial, estimate=not exact.exact)
        wanted = [] if names.is_for_developers(rpm.name) else map(_name_in, self._requires(rpm))
        for_compiling = (name for name in wanted if names.is_devel(name) and not name.endswith("-static"))
        return Runtime(
            name=rpm.name,
            cost=cost,
            reasons=tuple(reasons[:_MOST_REASONS]),
            unpriced=unpriced,
            generated_only=generated_only,
            for_compiling=tuple(dict.fromkeys(for_compiling)),
        )

    def _written(self, rpm: BuiltRpm) -> Sequence[Requirement] | None:
        """The Requires of the spec, which rpmbuild does not print. None where they are not known."""
        if names.is_debug(rpm.name):
            return ()
        return self._spec.requires.get(rpm.name) if self._spec else None

    def _requires(self, rpm: BuiltRpm) -> list[str]:
        return [*rpm.requires, *(each.solvable for each in self._written(rpm) or () if each.active)]

    def _with_siblings(self, rpm: BuiltRpm) -> tuple[list[BuiltRpm], list[str]]:
        """It with the build's other RPMs that it needs, and what they all require of others."""
        rpms, queue = {rpm.nvra: rpm}, [rpm]
        texts: dict[str, None] = {}
        for each in queue:
            for text in self._requires(each):
                if (sibling := self._own.get(_name_in(text))) is None:
                    texts[text] = None
                elif sibling.nvra not in rpms:
                    queue.append(rpms.setdefault(sibling.nvra, sibling))
        # A library is named again for each version of its symbols. The others name features, and no package.
        plain = {text.partition("(")[0] for text in texts if "()" in text}
        plain |= {"rtld", "rpmlib", "config"}
        return queue, [text for text in texts if "()" in text or text.partition("(")[0] not in plain]

    def _pull(self, text: str) -> _Pulled | None:
        """None where its package is not known."""
        if text not in self._pulled:
            self._pulled[text] = self._by_metadata(text) or self._by_estimate(_name_in(text))
        return self._pulled[text]

    def _by_metadata(self, text: str) -> _Pulled | None:
        found = self._graph.installs([text]) if self._graph else None
        return None if found is None else (found.provider or text, [*found.packages])

    def _by_estimate(self, name: str) -> _Pulled | None:
        found = self._providers.of(name)
        # A log may not list the base, and then the compiler's name is the nearest to that of its library.
        is_toolchains = names.is_soname(name) and is_toolchain_library(name)
        if _is_basic(name) or (is_toolchains and not (found and names.is_library(found))):
            return name, []
        if found is None:
            return None
        is_added = found in self._estimate.needs
        return found, self._estimate.packages_named(self._estimate.reach([found])) if is_added else []


def _is_basic(name: str) -> bool:
    """Whether it is a program that every base buildroot has."""
    return "bin/" in name and name.rpartition("/")[2] in BASIC_COMMANDS - KNOWN.compilers


def _shared_out(pulled: Mapping[str, _Pulled | None]) -> tuple[list[Reason], list[Package]]:
    """The reasons, heaviest first, and their packages. Each counts for the smallest reason that has it."""
    shares: dict[str, tuple[str, list[Package]]] = {}
    seen: dict[Package, None] = {}
    known = [(text, found) for text, found in pulled.items() if found]
    for text, (provider, packages) in sorted(known, key=lambda each: len(each[1][1])):
        if own := [package for package in packages if package not in seen]:
            shares.setdefault(provider, (text, []))[1].extend(own)
            seen.update(dict.fromkeys(own))
    reasons = [
        Reason(requirement=text, package=provider, **asdict(weigh(own)))
        for provider, (text, own) in shares.items()
    ]
    return sorted(reasons, key=lambda each: (-heft(each), each.package)), [*seen]


def _name_in(dependency: str) -> str:
    """A rich dependency has a name only if it bounds the version of one package."""
    found = {*names_in(dependency)}
    return names.without_isa(found.pop()) if len(found) == 1 else dependency
