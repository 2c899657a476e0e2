"""Whether a log would have shown a use."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from buildaudit.audit.judgement import Judgement, hint
from buildaudit.audit.usage import Usage
from buildaudit.knowledge import names
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.ecosystems.general.system import BASE_PACKAGES
from buildaudit.knowledge.facts import HEADERS
from buildaudit.log.activity.shell import ran_tests
from buildaudit.model.build import Build
from buildaudit.model.package import Package

# Packages of such names hold programs of other names.
_COLLECTIONS = ("tools", "utils", "-bin", "-common", "-core", "-extra", "-extras", "-scripts", "-clients")


class ByLog:
    def __init__(self, build: Build, usage: Usage) -> None:
        self._build, self._usage, self._contents = build, usage, usage.holders.contents
        traces = build.activity.traces
        self.ran = {trace.name for trace in traces if trace.kind == "command"}
        self.found = self.ran | {trace.name for trace in traces if trace.kind == "program"}
        self._hidden = next((trace.name for trace in traces if trace.kind == "hidden"), None)
        self._links = any(trace.kind == "soname" for trace in traces)
        self.compiles = usage.compiles
        if self._links and "make" in self.ran and not self.compiles:
            self._hidden = self._hidden or "make"
        self.hides_commands = self._hidden is not None
        self.tests = ran_tests(build.activity)
        if "commands" in build.cut:
            self.tests = self.tests or any(phase.name == "%check" for phase in build.phases)
        launched = self.ran | {trace.name.rpartition("/")[2] for trace in traces if trace.kind == "hidden"}
        drivers = (name for name in launched if "*" in KNOWN.runs_silently.get(name, ()))
        self.driver = min(drivers, default=None)
        # Missing files stop rpm before it has listed the dependencies of all packages.
        is_whole = not build.failure or build.failure.kind == "files-unpackaged"
        self.shows_results = is_whole and any(rpm.requires for rpm in build.built)
        self._builds = Counter((package.version, package.release) for package in build.packages)
        self.introspects = any(package.name in KNOWN.introspectors for package in build.packages)

    def judge(self, holders: Sequence[str], packages: Sequence[Package]) -> Judgement:
        """For what shows no use."""
        if doubt := self.doubt(holders):
            return doubt
        if why := next(filter(None, map(self._why_unseen, reversed(holders))), None):
            return Judgement("unknown", "log", why)
        if why := self._why_header_only(holders, packages):
            return Judgement("unknown", "log", why)
        if probe := next(filter(None, map(self._usage.not_found.get, holders)), None):
            return Judgement(
                "no-evidence", "log", f"{probe.name} was looked for and not found", (probe.evidence,)
            )
        return Judgement("no-evidence", "log", "nothing in the build's output shows a use")

    def doubt(self, holders: Iterable[str], *, with_mentions: bool = True) -> Judgement | None:
        for trace in filter(None, map(self._usage.doubts.get, holders)):
            if trace.kind != "mention":
                reason = f"{trace.name} shows in the build, but may be another package's"
                return hint("log", reason, (trace.evidence,))
            if with_mentions:
                return hint("log", "the output names it, which proves no use", (trace.evidence,))
        return None

    def is_loud(self, name: str) -> bool:
        module = names.module_of(name)
        return not KNOWN.loud.isdisjoint([*names.commands_of(name), *([module[1].lower()] if module else ())])

    def echoed(self, name: str) -> set[str]:
        """The package's programs that the log would show in a recipe, and does not name."""
        if self._hidden or name in self._usage.doubts:
            return set()
        sought = KNOWN.echoed - KNOWN.helpers - KNOWN.compilers
        if name in KNOWN.single_tools:
            sought = KNOWN.echoed | ({name} if name in self._usage.holders.requested else set())
        programs = self._contents[name].programs
        return (programs & sought) - self._usage.doubts.keys()

    def is_header_only(self, name: str) -> bool:
        held = self._contents[name]
        if held.is_listed:
            return held.has_headers and not held.has_library
        return names.why_traceless(name) == HEADERS

    def runner_of(self, commands: Iterable[str], active: Iterable[str]) -> str | None:
        """Which of the `active` programs and modules may run one of the commands without a word."""
        runners = (each for each in active if not {*commands}.isdisjoint(KNOWN.runs_silently.get(each, ())))
        return min(runners, default=None)

    def _why_unseen(self, name: str) -> str | None:
        """Why the log might show nothing although it was used."""
        if self.is_loud(name):
            return f"{self.driver} hides what it runs" if self.driver else None
        if module := names.module_of(name):
            loaded = any(program.startswith(KNOWN.languages[module[0]].loaders) for program in self.found)
            if loaded or self.tests or self._hidden:
                return "modules are loaded without a trace"
            return names.why_traceless(name)
        if names.is_other_module(name):
            return "modules are loaded without a trace"
        if why := names.why_traceless(name):
            return why
        if self.driver:
            return f"{self.driver} hides what it runs and links"
        return self._why_library_unseen(name) if names.is_devel(name) else self._why_tool_unseen(name)

    def _why_header_only(self, holders: Sequence[str], packages: Sequence[Package]) -> str | None:
        """Headers come with a library of the same version and release, unless they are all that there is."""
        if not self.compiles:
            return None
        for package in packages:
            is_alone = self._builds[package.version, package.release] == 1 and _may_be_header_only(
                package.name
            )
            if is_alone or self.is_header_only(package.name):
                return "no library came with it, and headers alone leave no trace"
        # Without the packages, only the language hints at it.
        if not packages and self.ran & {"g++", "c++", "clang++"} and any(map(_may_be_header_only, holders)):
            return "it may hold only headers; root.log would tell"
        return None

    def _why_library_unseen(self, name: str) -> str | None:
        unclaimed = self._usage.unclaimed["soname"] + self._usage.unclaimed["pkgconfig"]
        if unclaimed and not self._contents[name].is_listed and not names.names_its_library(name):
            return f"it may be what holds {unclaimed[0].name}; metadata would tell"
        if "cmake" in self.ran and name.startswith(KNOWN.found_silently):
            return "CMake finds such packages without a word"
        if why := self.why_pointed_to(name):
            return why
        if name in KNOWN.commands and self._hidden:
            return f"{self._hidden} hides some of what it runs"
        interpreted = any(program.startswith(KNOWN.interpreters) for program in self.ran)
        if interpreted and (self.introspects or (self.tests and not self._links)):
            return "a script may load its library by name"
        if not self.shows_results and self._hidden:
            return "the log shows neither the link commands nor the result's Requires"
        return None

    def why_pointed_to(self, name: str) -> str | None:
        word = names.stem(name).removeprefix("lib").lower()
        for option, value in self._build.activity.options.items():
            if value.startswith("/usr") and word in re.split(r"[-_]", option.lower()):
                return f"{option} points the build to it"
        return (
            "an option that was cut at a limit may point the build to it"
            if "arguments" in self._build.cut
            else None
        )

    def _why_tool_unseen(self, name: str) -> str | None:
        commands = {*names.commands_of(name)}
        if runner := self.runner_of(commands, self.found):
            return f"{runner} may run it unseen"
        if commands & KNOWN.compilers:
            if self.compiles and not self._hidden:
                return None
            return (
                "the result is compiled, and the log hides by what" if self._links or self._hidden else None
            )
        if commands & KNOWN.helpers or name in BASE_PACKAGES:
            return "build scripts call it unseen"
        if not self._contents[name].is_listed and name not in KNOWN.single_tools:
            if command := self._unclaimed_command(name):
                return f"it may be what holds {command}; metadata would tell"
            if name.endswith(_COLLECTIONS) and name not in KNOWN.commands:
                return "the names of its programs are not known; metadata would tell"
        if self._hidden:
            return f"{self._hidden} hides some of what it runs"
        return "the tests may run it unseen" if self.tests else None

    def _unclaimed_command(self, name: str) -> str | None:
        """One that it could hold: where packages are named like a command, it is one of theirs."""
        for trace in self._usage.unclaimed["command"] + self._usage.unclaimed["program"]:
            alike = [each for each in self._contents if names.is_named_like(each, trace.name)]
            if name in alike or not alike:
                return trace.name
        return None


def _may_be_header_only(name: str) -> bool:
    return names.is_devel(name) and not names.names_its_library(name)
