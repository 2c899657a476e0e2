"""A requirement that brings a package which was used cannot simply go."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cache

from msgspec.structs import replace

from buildaudit.audit.judgement import Judgement, hint
from buildaudit.audit.matching import Match
from buildaudit.audit.verdicts import Judge
from buildaudit.audit.weight import Prices
from buildaudit.knowledge import names
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.model.build import Build
from buildaudit.model.spec import Requirement
from buildaudit.model.units import listed


class Carriers:
    def __init__(self, build: Build, judge: Judge, prices: Prices) -> None:
        self._judge, self._prices = judge, prices
        self._packages = {
            each.name: each for each in (prices.graph.packages if prices.graph else build.packages)
        }
        self._of = cache(self._judged)
        self._brings = cache(prices.brings)

    def settled(self, matches: Sequence[Match], judgements: Sequence[Judgement]) -> list[Judgement]:
        """All candidates can go together, once each carrier is replaced."""
        pairs = list(zip(matches, judgements, strict=True))
        kept = {each.name for match, result in pairs if result.verdict == "used" for each in match.packages}
        asked = {each.name for match in matches for each in match.packages}
        settled: list[Judgement] = []
        dropped: list[Match] = []
        accounted: set[str] = set()
        for match, judgement in pairs:
            if judgement.verdict != "used" and judgement.basis and match.group == "requirements":
                going = [*dropped, match] if judgement.verdict == "no-evidence" else [match]
                lost = self._prices.lost_without(going) - asked - accounted
                judgement = self._as_carrier(match, judgement, sorted(lost))
                if judgement.verdict == "no-evidence":
                    judgement = self._doubt(match, judgement, kept, asked) or judgement
                if judgement.verdict == "no-evidence":
                    dropped.append(match)
                    accounted |= lost
            settled.append(judgement)
        return settled

    def _judged(self, name: str) -> Judgement:
        package = self._packages[name]
        return self._judge.judge(Match(Requirement(name, name), "requirements", "installed", (package,)))

    def _as_carrier(self, match: Match, own: Judgement, lost: list[str]) -> Judgement:
        verdicts = {name: self._of(name) for name in lost if name in self._packages}
        idle = [name for name, each in verdicts.items() if each.is_idle]
        idle += [each.name for each in match.packages if own.is_idle]
        incidental = {name for plugin in idle for name in self._brings(plugin)}
        tops = self._tops(
            name
            for name, each in verdicts.items()
            if each.verdict == "used" and (each.is_direct or name not in incidental)
        )
        staying = {name for top in tops for name in self._brings(top)}
        # Where the line is there for what it brings, that may be a module too.
        doubts = [
            (name, each)
            for name, each in verdicts.items()
            if each.verdict == "unknown" and name not in staying
            if each.is_hinted or (tops and names.module_of(name))
        ]
        if tops:
            first = verdicts[tops[0]]
            reason = f"it brings {listed(tops)} ({first.reason})"
            if own.verdict == "unknown":
                return replace(own, reason=f"{own.reason}; {reason}", replace_with=tuple(tops))
            if doubts:
                reason += f", and {doubts[0][0]}, which may be used too"
                return replace(hint(own.basis or "log", reason, first.evidence), replace_with=tuple(tops))
            if is_entry_point(match):
                reason += "; keep it, since the guidelines ask for it by name"
            return Judgement("no-evidence", own.basis, reason, first.evidence, replace_with=tuple(tops))
        if doubts and own.verdict == "no-evidence":
            name, doubt = doubts[0]
            return replace(doubt, reason=f"it brings {name}, and {doubt.reason}")
        return own

    def _tops(self, used: Iterable[str]) -> list[str]:
        """As few of the packages as bring them all."""
        tops = sorted(used, key=lambda name: (not names.is_library(name), name))
        for name in list(tops):
            if any(name in self._brings(other) for other in tops if other != name):
                tops.remove(name)
        return sorted(tops)

    def _doubt(self, match: Match, own: Judgement, kept: set[str], asked: set[str]) -> Judgement | None:
        kinds = {_kind_of(each.name) for each in match.packages} - {None}
        if self._prices.graph is None:
            # Nothing tells which line brought a package that the estimate does not explain.
            for name, package in self._packages.items():
                is_stray = package.direct is False and package.stage == "static" and name not in asked
                is_stray = is_stray and _kind_of(name) in kinds and not self._prices.estimate.askers(name)
                if is_stray and (use := self._of(name)).verdict == "used" and use.is_direct:
                    reason = f"it may be what brings {name} ({use.reason}); metadata would tell"
                    return hint(use.basis or "log", reason, use.evidence)
        elif own.basis == "sources" and not own.replace_with:
            for name in sorted(name for name in kept if _kind_of(name) in kinds):
                if any(each.name in self._brings(name) for each in match.packages):
                    return hint("sources", f"{name} needs it, so the build may use it through that")
        return None


def is_entry_point(match: Match) -> bool:
    return any(fnmatchcase(name, glob) for name in match.holders for glob in KNOWN.entry_points)


def _kind_of(name: str) -> str | None:
    """A library's headers bring headers, and a module brings modules."""
    module = names.module_of(name)
    return module[0] if module else "library" if names.is_devel(name) else None
