"""A requirement that brings a package which was used cannot simply go."""

from collections.abc import Iterable, Sequence
from functools import cache

from msgspec.structs import replace

from buildaudit.audit.holders import Holders
from buildaudit.audit.judgement import Judgement, hint
from buildaudit.audit.matching import Match, conditions_in
from buildaudit.audit.verdicts import Judge
from buildaudit.audit.weight import Prices
from buildaudit.knowledge import names
from buildaudit.knowledge.facts import DATA
from buildaudit.knowledge.sections import BEFORE_GENERATED
from buildaudit.log.activity.shell import calls_in
from buildaudit.model.build import Build
from buildaudit.model.spec import Requirement
from buildaudit.model.units import listed


class Carriers:
    def __init__(self, build: Build, judge: Judge, prices: Prices, holders: Holders) -> None:
        self._judge, self._prices, self._holders = judge, prices, holders
        self._packages = {
            each.name: each for each in (prices.graph.packages if prices.graph else build.packages)
        }
        self._of = cache(self._judged)
        self._brings = cache(prices.brings)
        early = (each for each in build.activity.commands if each.phase in BEFORE_GENERATED)
        has_generated = any(package.stage == "dynamic" for package in build.packages)
        programs = {path.rpartition("/")[2] for each in early if has_generated for path, _ in calls_in(each)}
        self._early = {name for program in programs for name in holders.of("command", program)[0]}
        """What ran before any generated requirement could bring it."""

    def settled(self, matches: Sequence[Match], judgements: Sequence[Judgement]) -> list[Judgement]:
        """All candidates can go together, once each carrier is replaced."""
        settled = list(judgements)
        declared = [match for match in matches if match.group == "requirements"]
        pairs = list(zip(matches, judgements, strict=True))
        kept = {each.name for match, result in pairs if result.verdict == "used" for each in match.packages}
        asked = {each.name for match in matches for each in match.packages}
        conditions = {name: match for match in declared for name in conditions_in(match.requirement.name)}
        dropped: list[Match] = []
        accounted: set[str] = set()
        # The unknown lines come last, so that their replacements hold with the candidates gone.
        for number in sorted(range(len(pairs)), key=lambda each: settled[each].verdict == "unknown"):
            match, judgement = pairs[number]
            if judgement.verdict == "used" or not judgement.basis or match.group != "requirements":
                continue
            lost = self._lost([*dropped, match], declared) - asked - accounted
            judgement = self._as_carrier(match, judgement, sorted(lost))
            if judgement.verdict == "no-evidence":
                judgement = self._doubt(match, judgement, kept, asked) or judgement
            other = next(filter(None, map(conditions.get, match.holders)), None)
            if other and judgement.verdict == "no-evidence":
                judgement = hint(judgement.basis or "log", f"{other.requirement.text} depends on it")
            if judgement.verdict == "no-evidence":
                dropped.append(match)
                accounted |= lost
            settled[number] = judgement
        return settled

    def _lost(self, going: Sequence[Match], declared: Sequence[Match]) -> set[str]:
        lost = self._prices.lost_without(going)
        if early := self._early & self._brought(going[-1:]):
            lost |= early - self._brought(match for match in declared if match not in going)
        return lost

    def _brought(self, matches: Iterable[Match]) -> set[str]:
        return {name for match in matches for each in match.packages for name in self._brings(each.name)}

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
        # Where the line is there for what it brings, that may be something that leaves no trace.
        is_bringer = bool(tops) or all(self._holders.contents[each.name].is_empty for each in match.packages)
        doubts = [
            (name, each)
            for name, each in verdicts.items()
            if each.verdict == "unknown" and name not in staying
            if each.is_hinted or (is_bringer and (names.module_of(name) or names.why_traceless(name) == DATA))
        ]
        if tops:
            first = verdicts[tops[0]]
            reason = f"it brings {listed(tops)} ({first.reason})"
            if own.verdict == "unknown":
                return replace(own, reason=f"{own.reason}; {reason}", replace_with=tuple(tops))
            if doubts:
                reason += f", and {doubts[0][0]}, which may be used too"
                return replace(hint(own.basis or "log", reason, first.evidence), replace_with=tuple(tops))
            if names.has_entry_point(match.holders):
                reason += "; keep it, since the guidelines ask for it by name"
            return Judgement("no-evidence", own.basis, reason, first.evidence, replace_with=tuple(tops))
        if doubts and own.verdict == "no-evidence":
            name, doubt = doubts[0]
            return replace(doubt, reason=f"it brings {name}, and {doubt.reason}")
        return own

    def _tops(self, used: Iterable[str]) -> list[str]:
        """As few of the packages as bring them all."""
        tops = sorted(used, key=lambda name: (not names.is_library(name), name))
        # The estimate cannot tell which modules an interpreter needs, or how much of it a module does.
        known = [each for each in tops if self._prices.graph or not names.module_of(each)]
        for name in known:
            if any(name in self._brings(other) for other in known if other != name and other in tops):
                tops.remove(name)
        return sorted(tops)

    def _doubt(self, match: Match, own: Judgement, kept: set[str], asked: set[str]) -> Judgement | None:
        kinds = {_kind_of(each.name) for each in match.packages} - {None}
        if self._prices.graph is None:
            # Nothing tells which line brought a package that the estimate does not explain.
            is_bringer = bool(own.replace_with) and not kinds
            for name, package in self._packages.items():
                is_stray = package.direct is False and package.stage == "static" and name not in asked
                is_akin = _kind_of(name) in kinds or (is_bringer and names.module_of(name))
                if not (is_stray and is_akin) or self._prices.estimate.askers(name):
                    continue
                if (use := self._of(name)).verdict == "used" and (use.is_direct or is_bringer):
                    reason = f"it may be what brings {name} ({use.reason}); metadata would tell"
                    return hint(use.basis or "log", reason, use.evidence)
        elif own.basis == "sources" and not own.replace_with:
            for name in sorted(name for name in kept if _kind_of(name) in kinds):
                if any(each.name in self._brings(name) for each in match.packages):
                    return hint("sources", f"{name} needs it, so the build may use it through that")
        return None


def _kind_of(name: str) -> str | None:
    """A library's headers bring headers, and a module brings modules."""
    module = names.module_of(name)
    return module[0] if module else "library" if names.is_devel(name) else None
