"""The verdict on one requirement, by the best evidence that there is.

A false accusation costs more trust than a missed one.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from buildaudit.audit.by_log import ByLog
from buildaudit.audit.by_macros import ByMacros
from buildaudit.audit.by_record import ByRecord, by_unbreq
from buildaudit.audit.features import Features
from buildaudit.audit.judgement import Judgement, hint
from buildaudit.audit.matching import Match
from buildaudit.audit.result import Basis
from buildaudit.audit.usage import Usage, describe
from buildaudit.knowledge import names
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.ecosystems.general.system import BASE_PACKAGES
from buildaudit.knowledge.facts import DATA, HEADERS
from buildaudit.model.activity import Trace
from buildaudit.model.build import Build
from buildaudit.repo.boolean import MOST_NESTING, is_too_deep
from buildaudit.sources.reading import Certainty

if TYPE_CHECKING:
    from buildaudit.sources.reading import Reading

_MAX_EVIDENCE = 3


class Judge:
    def __init__(
        self, build: Build, usage: Usage, features: Features, reading: "Reading | None", obstacle: str | None
    ) -> None:
        """`obstacle` is why no requirement of this build can be a candidate."""
        self._build, self._usage, self._features, self._obstacle = build, usage, features, obstacle
        self.log = ByLog(build, usage)
        self._named = {trace.name for trace in build.activity.traces if trace.kind in ("command", "python")}
        self.sources = None
        if reading:
            from buildaudit.audit.by_sources import BySources

            self.sources = BySources(reading, build, usage.holders, self.log)
        self.record = ByRecord(build.record) if build.record and not build.record.problem else None
        self._read_by_aclocal, self._read_by_cmake, read_by_rpm = (
            self.record.holding(part) if self.record else set()
            for part in ("/aclocal/", ".cmake", "/macros.")
        )
        # Every file of macros is read, so the record knows them where no metadata does.
        for name in self._read_by_aclocal:
            usage.holders.contents[name].has_m4 = True
        for name in read_by_rpm:
            usage.holders.contents[name].has_macros = True
        basis: Basis = "sources" if reading else "log"
        self._macros = ByMacros(build.spec, usage.holders, basis, shows_results=self.log.shows_results)

    def judge(self, match: Match) -> Judgement:
        if match.status == "not-installed":
            return Judgement("unknown", None, "it was not installed")
        found = [trace for holder in match.holders for trace in self._usage.found.get(holder, ())]
        if use := self._use(match, found):
            return use
        obstacle = self._why_not_judged(match)
        if found and not (self._obstacle or match.group == "generated"):
            return self._only_found(match, found)
        unbreq = by_unbreq(self._build.activity.unbreq, match)
        is_outranked = bool(self.sources or self.record) or match.status == "in-base"
        if unbreq and not (unbreq.verdict == "no-evidence" and (obstacle or is_outranked)):
            return unbreq
        if obstacle:
            return Judgement("unknown", None, obstacle)
        return self._without_use(match)

    def _use(self, match: Match, found: Sequence[Trace]) -> Judgement | None:
        """The log's words tell most, so they are the reason, whichever grades bear them out."""
        holders, record = match.holders, self.record
        opened = record and record.opened(match.packages, "content", "library")
        shown = [self._in_log(match, found), self._in_sources(match, found)]
        # A probe opens a file too, and a test runner loads each of its plug-ins.
        if opened and (any(shown) or not self._may_be_idle(match, found)):
            shown.append(opened)
        if not (uses := [each for each in shown if each]):
            return next(filter(None, map(self._macros.use, holders)), None)
        basis = uses[-1].basis
        if uses[0].basis == "log" and not any(map(self._usage.uses.get, holders)):
            uses = [*uses[1:], uses[0]]
        evidence = dict.fromkeys(
            [*uses[0].evidence, *(place for each in uses[1:] for place in each.evidence)]
        )
        return replace(uses[0], basis=basis, evidence=tuple(evidence))

    def _in_log(self, match: Match, found: Sequence[Trace]) -> Judgement | None:
        holders = match.holders
        traces = [trace for holder in holders for trace in self._usage.uses.get(holder, ())]
        if traces or any(map(self._is_used_by_being_found, holders)):
            traces += found
        if not traces:
            return None
        by_place = {(trace.evidence.file, trace.evidence.offset): trace.evidence for trace in traces}
        strong = any(self._is_strong(trace, holders) for trace in traces)
        return Judgement("used", "log", describe(traces[0]), tuple(by_place.values())[:_MAX_EVIDENCE], strong)

    def _is_used_by_being_found(self, name: str) -> bool:
        """Data is looked for to learn where it lies, and configure itself runs the basic tools."""
        return name in BASE_PACKAGES or names.why_traceless(name) == DATA

    def _in_sources(self, match: Match, found: Sequence[Trace]) -> Judgement | None:
        if not (sources := self.sources):
            return None
        holders = match.holders
        use = sources.best(holders, "requires", at_most=Certainty.SURE)
        # An import that the build came to would have opened a file.
        if not self._is_untouched(match):
            use = sources.best(holders, at_most=Certainty.SURE)
            if found or self._features.asking_for(holders):
                use = use or sources.best(holders, "includes", at_most=Certainty.GATED)
        return sources.used(use) if use else sources.by_sign(holders)

    def _is_untouched(self, match: Match) -> bool:
        record, packages = self.record, match.packages
        return bool(
            record
            and record.would_show(packages)
            and not record.opened(packages, "content", "library", "description")
        )

    def _may_be_idle(self, match: Match, found: Sequence[Trace]) -> bool:
        if self.sources and self.sources.is_only_for_skipped_tests(match.holders):
            return True
        if not (found and self.sources):
            return bool(found) or self._is_unasked_plugin(match)
        is_plugin = all(trace.kind in KNOWN.languages for trace in found)
        doubt = self.sources.doubt(match.holders)
        return is_plugin or not doubt or any("--version" in place.text for place in doubt.evidence)

    def _is_unasked_plugin(self, match: Match) -> bool:
        """A tool loads what registers itself, whether or not the project has a use for it."""
        sources, contents = self.sources, self._usage.holders.contents
        return bool(
            sources
            and self.record
            and self.record.opened(match.packages, "content")
            and all(
                contents[each.name].registers and sources.would_show(each.name) for each in match.packages
            )
            and not sources.doubt(match.holders)
        )

    def _only_found(self, match: Match, found: Sequence[Trace]) -> Judgement:
        holders, sources, evidence = match.holders, self.sources, (found[0].evidence,)
        is_kept = (
            match.status == "in-base" or self._why_not_judged(match) or any(map(self._macros.doubt, holders))
        )
        if sources and not is_kept:
            if sources.is_idle_plugin(holders):
                reason = "it is loaded, but no test or option uses it"
                return Judgement("no-evidence", "sources", reason, evidence, is_idle=True)
            if self._would_show_work(holders, found) and sources.is_only_probed(holders):
                reason = f"{describe(found[0])}, but it is optional and nothing uses it"
                return Judgement("no-evidence", "sources", reason, evidence)
        reason = f"{describe(found[0])}, but nothing shows that it was used; the build may still insist on it"
        return hint("sources" if sources else "log", reason, evidence)

    def _would_show_work(self, holders: Sequence[str], found: Sequence[Trace]) -> bool:
        is_library = any(map(names.is_devel, holders)) and all(trace.kind != "program" for trace in found)
        echoed = {program for each in holders for program in self.log.echoed(each)}
        is_echoed = not echoed.isdisjoint(holders) or all(trace.name in echoed for trace in found)
        is_loud = is_echoed or any(map(self.log.is_loud, holders))
        return is_loud or (is_library and self.log.shows_results)

    def _without_use(self, match: Match) -> Judgement:
        holders, packages, sources, record = match.holders, match.packages, self.sources, self.record
        own = [package.name for package in packages] or holders
        macros = next(filter(None, map(self._macros.doubt, own)), None)
        if macros and macros.is_hinted:
            return macros
        if self._is_unasked_plugin(match):
            reason = "it was loaded as a plug-in, but nothing in the sources asks for it"
            return Judgement("unknown", "record", reason, is_idle=True)
        if record and self._is_untouched(match) and not macros:
            return self._unopened_use(match, record) or record.unused(packages)
        if match.status == "in-base":
            named = sources and sources.doubt(holders)
            return named or Judgement(
                "unknown", "log", "rpm and any script may use the base buildroot unseen"
            )
        feature = self._features.deciding(match)
        is_off = bool(feature and feature.kind == "option" and not feature.enabled)
        if sources and (doubt := sources.doubt(holders, is_switched_off=is_off)):
            return doubt
        # pkg-config reads every .pc file when it misses one. CMake reads only what it looks for.
        is_cleared = sources and not macros and all(map(sources.would_show, own))
        described = record and record.opened(packages, "description")
        if described and (not is_cleared or not self._read_by_cmake.isdisjoint(own)):
            return hint("record", f"{described.reason}, as a probe does", described.evidence)
        if sources and is_cleared:
            if (loader := sources.loader_of(holders)) and not sources.is_idle_plugin(holders):
                return Judgement("unknown", "sources", f"{loader} may load it unasked")
            reason = "nothing in the sources that the build reached asks for it"
            if is_idle := sources.is_only_for_skipped_tests(holders):
                reason = "only a test that is skipped anyway would load it"
            unused = Judgement("no-evidence", "sources", reason, is_idle=is_idle)
            return self.log.doubt(holders, with_mentions=False) or unused
        if self.log.compiles and (setting := self._features.asking_for(holders)):
            if any(map(self.log.is_header_only, own)):
                return Judgement("used", "log", f"{setting} asks for it, and its headers leave no trace")
            return hint("log", f"{setting} asks for it, though the result does not link it")
        judged = self.log.judge(holders, packages)
        is_wanted_tool = not is_off and not KNOWN.single_tools.isdisjoint(own)
        if judged.verdict == "no-evidence" and is_wanted_tool and feature and feature.kind == "option":
            return hint("log", f"{feature.setting} asks for it, and a recipe can run it without a word")
        return judged

    def _unopened_use(self, match: Match, record: ByRecord) -> Judgement | None:
        """A use that opens nothing, or only what is opened for every package."""
        holders, sources = match.holders, self.sources
        has_m4 = not self._read_by_aclocal.isdisjoint(holders)
        is_python = any((names.module_of(each) or ("",))[0] == "python" for each in holders)
        resolver = min(self._named & KNOWN.resolvers, default=None)
        if resolver and record.opened(match.packages, "listed") and not (sources and is_python):
            return hint("record", f"{resolver} may insist on it, which reads only its metadata")
        if not sources:
            reason = "aclocal read its macros; the sources would tell if one is called"
            return hint("record", reason) if has_m4 else None
        doubt = sources.tested_for(holders) or sources.needs_its_metadata(holders)
        return doubt or (sources.m4_doubt(holders) if has_m4 else None)

    def _is_strong(self, trace: Trace, holders: Sequence[str]) -> bool:
        if trace.kind == "command":
            is_its_helper = not {*holders}.isdisjoint(KNOWN.works_through.get(trace.name, ()))
            return trace.name in KNOWN.compilers and not is_its_helper
        if trace.kind != "soname":
            return False
        # Packages of headers or of static libraries share a library's name, and do not hold it.
        linkable = {
            holder
            for holder, traces in self._usage.uses.items()
            if trace in traces and not (names.is_virtual(holder) or names.why_traceless(holder) == HEADERS)
        }
        key = names.key_of("library", trace.name)
        own = (names.key_of("library", name) for holder in holders for name in names.libraries_of(holder))
        is_its_own = not linkable.isdisjoint(holders) or all(map(names.is_virtual, holders))
        return is_its_own and linkable <= {*holders} and any(key.base == other.base for other in own)

    def _why_not_judged(self, match: Match) -> str | None:
        requirement = match.requirement
        if self._obstacle:
            return self._obstacle
        if requirement.active is None or "%" in requirement.name:
            return "its line could not be evaluated"
        if is_too_deep(requirement.text):
            return f"it nests deeper than the limit of {MOST_NESTING}"
        if match.group == "generated":
            return "the project's own metadata asks for it"
        if match.status == "unknown" and names.is_virtual(names.without_isa(requirement.name)):
            return "without metadata, its package is not known"
        return None
