"""The verdict on one requirement. A false accusation costs more trust than a missed one."""

import re
from collections import Counter
from collections.abc import Sequence

from buildaudit.audit.matching import Match
from buildaudit.audit.result import Verdict
from buildaudit.audit.usage import Usage
from buildaudit.knowledge import names
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.ecosystems.general.system import BASE_PACKAGES
from buildaudit.model.activity import Access, Trace, TraceKind
from buildaudit.model.build import Build
from buildaudit.model.evidence import Evidence
from buildaudit.model.record import Record
from buildaudit.repo.boolean import MOST_NESTING, is_too_deep

_MAX_EVIDENCE = 3
_PHRASES: dict[TraceKind, str] = {
    "soname": "the result links {}",
    "command": "{} ran",
    "program": "{} was found or named",
    "library": "lib{} was found or linked",
    "header": "{} was found among the headers",
    "pkgconfig": "{}.pc was used",
    "module": "{} was found when configuring",
    "file": "{} is named in a path",
    **{kind: language.used for kind, language in KNOWN.languages.items()},
}
# Packages of such names hold programs of other names.
_COLLECTIONS = ("tools", "utils", "-bin", "-common", "-core", "-extra", "-extras", "-scripts", "-clients")


class Judgement(Record):
    verdict: Verdict
    reason: str
    evidence: tuple[Evidence, ...] = ()
    strong: bool = False


def describe(trace: Trace) -> str:
    return _PHRASES[trace.kind].format(trace.name)


def used(traces: Sequence[Trace], lead: str = "", *, strong: bool = False) -> Judgement:
    by_place = {(trace.evidence.file, trace.evidence.offset): trace.evidence for trace in traces}
    return Judgement("used", lead + describe(traces[0]), tuple(by_place.values())[:_MAX_EVIDENCE], strong)


class Judge:
    def __init__(self, build: Build, usage: Usage, obstacle: str | None) -> None:
        """`obstacle` is why no requirement of this build can be a candidate."""
        self._build, self._usage, self._obstacle = build, usage, obstacle
        traces = build.activity.traces
        self._ran = {trace.name for trace in traces if trace.kind == "command"}
        self._found = self._ran | {trace.name for trace in traces if trace.kind == "program"}
        self._hidden = next((trace.name for trace in traces if trace.kind == "hidden"), None)
        self._links = any(trace.kind == "soname" for trace in traces)
        if self._links and "make" in self._ran and not self._ran & KNOWN.compilers:
            self._hidden = self._hidden or "make"
        self._tests = any(command.phase == "%check" for command in build.activity.commands)
        if "commands" in build.cut:
            self._tests = self._tests or any(phase.name == "%check" for phase in build.phases)
        launched = self._ran | {trace.name.rpartition("/")[2] for trace in traces if trace.kind == "hidden"}
        drivers = (name for name in launched if "*" in KNOWN.runs_silently.get(name, ()))
        self._driver = min(drivers, default=None)
        self._builds = Counter((package.version, package.release) for package in build.packages)
        self._introspects = any(package.name in KNOWN.introspectors for package in build.packages)

    def judge(self, match: Match) -> Judgement:
        if match.status == "not-installed":
            return Judgement("unknown", "it was not installed")
        holders = match.holders
        if traces := [trace for holder in holders for trace in self._usage.uses.get(holder, ())]:
            return used(traces, strong=any(self._is_strong(trace, holders) for trace in traces))
        accesses = [
            access
            for access in self._build.activity.unbreq
            if access.requirement in (match.requirement.text, match.requirement.name)
            or access.requirement.partition(" ")[0] in holders
        ]
        obstacle = self._why_not_judged(match)
        if accesses and (not obstacle or accesses[0].path):
            return _by_unbreq(accesses, match)
        if obstacle:
            return Judgement("unknown", obstacle)
        for holder in holders:
            if trace := self._usage.doubts.get(holder):
                reason = f"{trace.name} shows in the build, but may be another package's"
                named = "the output names it, which proves no use"
                return Judgement("unknown", named if trace.kind == "mention" else reason, (trace.evidence,))
        if why := next(filter(None, map(self._why_unseen, holders)), None) or self._why_header_only(match):
            return Judgement("unknown", why)
        for holder in holders:
            if probe := self._usage.not_found.get(holder):
                return Judgement(
                    "no-evidence", f"{probe.name} was looked for and not found", (probe.evidence,)
                )
        return Judgement("no-evidence", "nothing in the build's output shows a use")

    def _is_strong(self, trace: Trace, holders: Sequence[str]) -> bool:
        if trace.kind == "command":
            return trace.name in KNOWN.compilers
        if trace.kind != "soname":
            return False
        rivals = {holder for holder, traces in self._usage.uses.items() if trace in traces} - {*holders}
        key = names.key_of("library", trace.name)
        own = (names.key_of("library", name) for holder in holders for name in names.libraries_of(holder))
        return all(map(names.is_virtual, rivals)) and any(key.base == other.base for other in own)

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
        if match.status == "in-base":
            return "rpm and any script may use the base buildroot unseen"
        return None

    def _why_unseen(self, name: str) -> str | None:
        """Why the log might show nothing although it was used."""
        module = names.module_of(name)
        commands = {*names.commands_of(name)}
        if commands & KNOWN.loud or (module and module[1].lower() in KNOWN.loud):
            return f"{self._driver} hides what it runs" if self._driver else None
        if module:
            loaded = any(program.startswith(KNOWN.languages[module[0]].loaders) for program in self._found)
            if loaded or self._tests or self._hidden:
                return "modules are loaded without a trace"
            return names.why_traceless(name)
        if names.is_other_module(name):
            return "modules are loaded without a trace"
        if why := names.why_traceless(name):
            return why
        if self._driver:
            return f"{self._driver} hides what it runs and links"
        return (
            self._why_library_unseen(name) if names.is_devel(name) else self._why_tool_unseen(name, commands)
        )

    def _why_header_only(self, match: Match) -> str | None:
        """Headers come with a library of the same version and release, unless they are all that there is."""
        if not self._ran & KNOWN.compilers:
            return None
        for package in match.packages:
            if self._builds[package.version, package.release] == 1 and _may_be_header_only(package.name):
                return "no library came with it, and headers alone leave no trace"
        # Without the packages, only the language hints at it.
        if not match.packages and self._ran & {"g++", "c++", "clang++"}:
            doubtful = any(map(_may_be_header_only, match.holders))
            return "it may hold only headers; root.log would tell" if doubtful else None
        return None

    def _why_library_unseen(self, name: str) -> str | None:
        unclaimed = self._usage.unclaimed["soname"] + self._usage.unclaimed["pkgconfig"]
        if unclaimed and name not in self._usage.listed and not names.names_its_library(name):
            return f"it may be what holds {unclaimed[0].name}; metadata would tell"
        if "cmake" in self._ran and name.startswith(KNOWN.found_silently):
            return "CMake finds such packages without a word"
        word = names.stem(name).removeprefix("lib").lower()
        for option, value in self._build.activity.options.items():
            if value.startswith("/usr") and word in re.split(r"[-_]", option.lower()):
                return f"{option} points the build to it"
        if "arguments" in self._build.cut:
            return "an option that was cut at a limit may point the build to it"
        if name in KNOWN.commands and self._hidden:
            return f"{self._hidden} hides some of what it runs"
        interpreted = any(program.startswith(KNOWN.interpreters) for program in self._ran)
        if interpreted and (self._introspects or (self._tests and not self._links)):
            return "a script may load its library by name"
        if not any(rpm.requires for rpm in self._build.built) and self._hidden:
            return "the log shows neither the link commands nor the result's Requires"
        return None

    def _why_tool_unseen(self, name: str, commands: set[str]) -> str | None:
        for program in sorted(self._found):
            if commands.intersection(KNOWN.runs_silently.get(program, ())):
                return f"{program} may run it unseen"
        if commands & KNOWN.compilers:
            if self._ran & KNOWN.compilers and not self._hidden:
                return None
            return (
                "the result is compiled, and the log hides by what" if self._links or self._hidden else None
            )
        if commands & KNOWN.helpers or name in BASE_PACKAGES:
            return "build scripts call it unseen"
        if name not in self._usage.listed:
            if unclaimed := self._usage.unclaimed["command"] + self._usage.unclaimed["program"]:
                return f"it may be what holds {unclaimed[0].name}; metadata would tell"
            if name.endswith(_COLLECTIONS) and name not in KNOWN.commands:
                return "the names of its programs are not known; metadata would tell"
        if self._hidden:
            return f"{self._hidden} hides some of what it runs"
        if self._tests:
            return "the tests may run it unseen"
        return None


def _may_be_header_only(name: str) -> bool:
    return names.is_devel(name) and not names.names_its_library(name)


def _by_unbreq(accesses: Sequence[Access], match: Match) -> Judgement:
    evidence = tuple(access.evidence for access in accesses)
    paths = [access.path for access in accesses if access.path]
    if not paths:
        return Judgement("no-evidence", "unbreq saw none of its files read", evidence)
    if len(paths) < len(accesses):
        return Judgement(
            "unknown", f"unbreq says both that it is unused and that {paths[0]} was read", evidence
        )
    # The time of access is that of the link's target, which rpm itself may have loaded.
    if paths[0].endswith(".so") or match.status == "in-base":
        return Judgement("unknown", f"unbreq saw {paths[0]} read, perhaps by rpm itself", evidence)
    return Judgement("used", f"unbreq saw {paths[0]} read", evidence)
