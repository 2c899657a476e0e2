"""A requirement that is there to bring a package which was used is no candidate."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from buildaudit.audit.matching import Match
from buildaudit.audit.usage import Usage
from buildaudit.audit.verdicts import Judgement, describe, used
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.model.build import Build

if TYPE_CHECKING:
    from buildaudit.repo.graph import Graph


def spare_carriers(
    matches: Sequence[Match],
    judgements: Sequence[Judgement],
    build: Build,
    usage: Usage,
    graph: "Graph | None",
) -> list[Judgement]:
    pulled_in = {
        package.name
        for package in build.packages
        if package.stage != "base"
        and not package.direct
        and any(trace.kind in ("command", "soname") for trace in usage.uses.get(package.name, ()))
    }

    def first_used(packages: Iterable[str]) -> str | None:
        return next((name for name in packages if usage.uses.get(name)), None)

    spared = []
    dropped: list[Match] = []
    for match, judgement in zip(matches, judgements, strict=True):
        if judgement.verdict != "used" and match.group == "requirements":
            covered = (name for holder in match.holders for name in KNOWN.covers.get(holder, ()))
            brought = _brought([match], graph) if graph else filter(pulled_in.__contains__, covered)
            if name := first_used(brought):
                judgement = used(usage.uses[name], f"it brings {name}: ")
            elif graph and judgement.verdict == "no-evidence":
                # Of two routes to a used package, either may go, but not both.
                if name := first_used(_brought([*dropped, match], graph)):
                    trace = usage.uses[name][0]
                    reason = f"without the other candidates, it alone brings {name}: {describe(trace)}"
                    judgement = Judgement("unknown", reason, (trace.evidence,))
                else:
                    dropped.append(match)
        spared.append(judgement)
    return spared


def _brought(matches: Sequence[Match], graph: "Graph") -> list[str]:
    return [
        package.name for package in graph.saved_without(each.requirement.text for each in matches).packages
    ]
