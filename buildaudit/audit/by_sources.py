"""What the sources say of a package."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from msgspec.structs import replace

from buildaudit.audit import source_words
from buildaudit.audit.by_log import ByLog
from buildaudit.audit.holders import Holders
from buildaudit.audit.judgement import Judgement, hint
from buildaudit.audit.source_words import Words, fits
from buildaudit.knowledge import names
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.ecosystems.general.system import BASE_PACKAGES
from buildaudit.knowledge.facts import DATA, HEADERS, MACROS
from buildaudit.model.activity import Trace
from buildaudit.model.build import Build
from buildaudit.sources.reading import Certainty, Reading, Use, Verb

_READ = ("python", "perl")
# These do only what their arguments, or the files that are read here, tell them.
_UNDERSTOOD = {
    *(command for package in KNOWN.single_tools for command in names.commands_of(package)),
    *(KNOWN.compilers | KNOWN.test_programs | KNOWN.loud | KNOWN.echoed | KNOWN.plain_programs),
}
_TOOLCHAIN = {name for compiler in KNOWN.compilers for name in KNOWN.covers.get(compiler, ())}


class BySources:
    def __init__(self, reading: Reading, build: Build, holders: Holders, log: ByLog) -> None:
        self._reading, self._holders, self._contents, self._log = reading, holders, holders.contents, log
        self._uses: dict[str, list[Use]] = defaultdict(list)
        self._unclaimed: set[str] = set()
        """The kinds of the likely uses that no package accounts for."""
        for use in sorted(reading.uses.values(), key=lambda use: use.verb == "requires"):
            self._attribute(use)
        traces = build.activity.traces
        self._modules = {each.name for each in traces if each.kind in _READ and not each.probed}
        self._modules |= {use.name.partition(".")[0] for use in reading.uses.values() if use.kind in _READ}
        # A printed recipe that ran would be in the log.
        self._unshown = {*reading.words.get("recipes", ())} - (set() if log.hides_commands else KNOWN.echoed)
        self._unshown.update(reading.words.get("programs", ()))
        """The words that may be programs which ran without a trace."""
        runners = self._unshown & {*KNOWN.runs_silently, *KNOWN.loads_silently}
        self._unshown_runners = {each for each in runners if holders.of("command", each)[0]} - log.found
        self._active = log.found | self._modules | self._unshown_runners
        # Without the buildroot's packages, any line may be what brought a tool.
        self._is_complete = bool(build.packages) and reading.is_whole
        self._is_complete &= not (log.driver or any(map(_is_stranger, traces)))
        self._has_read_m4 = "m4" in reading.words

    def _attribute(self, use: Use) -> None:
        top = use.name.partition(".")[0]
        if use.kind in ("include", "own-include"):
            found = self._holders.of_include(use.name)
        elif use.kind in ("command", "program"):
            found = self._holders.of(use.kind, use.name)[0]
            found = [each for each in found if use.name in self._contents[each].programs]
        else:
            found = self._holders.of(use.kind, use.name)[0]
            found = found or (self._holders.of(use.kind, top)[0] if use.kind == "python" else [])
        if use.kind == "own-include":
            use = replace(use, certainty=max(use.certainty, Certainty.MAYBE))
        for holder in found:
            self._uses[holder].append(use)
        is_pragma = use.kind == "perl" and use.name.islower()
        if not (found or is_pragma or top in self._reading.own_modules) and use.certainty <= Certainty.MAYBE:
            self._unclaimed.add(use.kind)

    def best(self, holders: Sequence[str], *verbs: Verb, at_most: Certainty = Certainty.PROBED) -> Use | None:
        """Of equally sure ones, that of the last holder, which is the line's own name."""
        uses = (use for holder in reversed(holders) for use in self._uses.get(holder, ()))
        fitting = (use for use in uses if use.certainty <= at_most and (use.verb in verbs or not verbs))
        return min(fitting, key=lambda use: use.certainty, default=None)

    def used(self, use: Use) -> Judgement:
        name = use.name.partition(".")[0] if use.kind == "python" else use.name
        reason = f"{self._reading.where(use.place)} {use.verb} {name}"
        return Judgement("used", "sources", reason, self._reading.evidence(use.place))

    def by_sign(self, holders: Sequence[str]) -> Judgement | None:
        """A macro of autoconf's, or an option or a fixture of the test runner's."""
        macros = self._reading.words.get("m4", ())
        for name in holders:
            called = [macro for macro in macros if macro.startswith(KNOWN.m4_macros.get(name, ()))]
            options = {*source_words.of_plugin(name)} - self._reading.edited if self._log.tests else ()
            if found := self._first([("m4", called, "calls"), ("options", sorted(options), "uses")]):
                return Judgement("used", "sources", found.reason, found.evidence)
        return None

    def doubt(self, holders: Sequence[str], *, is_switched_off: bool = False) -> Judgement | None:
        """Something in the sources that may be a use."""
        if found := self._listed(holders):
            return found
        use = self.best(holders)
        if is_switched_off and not (use and use.kind in _READ):
            return None
        # Where a link would show, it tells whether an include was reached.
        is_unlinked = any(map(self._log.is_header_only, holders)) or not self._log.shows_results
        if use and (use.certainty == Certainty.MAYBE or (use.verb == "includes" and is_unlinked)):
            known = self.used(use)
            return hint("sources", f"{known.reason}, but the build may not have come to that", known.evidence)
        return self._first(words for holder in holders for words in self._words(holder))

    def _listed(self, holders: Sequence[str]) -> Judgement | None:
        listed = (source_words.as_requirement(self._contents[each], self._reading) for each in holders)
        return self._first(words for each in listed for words in each)

    def _words(self, name: str) -> Iterator[Words]:
        held = self._contents[name]
        # The log shows whether anything was compiled.
        if name in _TOOLCHAIN and names.has_devel_ending(name):
            return
        yield from source_words.as_program(held, echoed=self._log.echoed(name))
        if runner := self._log.runner_of(held.programs, self._unshown_runners - self._spared(held.programs)):
            yield from ((each, [runner], "may run it through") for each in ("programs", "recipes"))
        yield from source_words.as_library(held, self._reading)
        yield from source_words.as_module(held, self._reading)
        yield from source_words.as_m4_macro(name, held, self._reading)
        if self._log.is_header_only(name):
            yield "defines", [names.source_word(name)], "has a macro about"

    def tested_for(self, holders: Sequence[str]) -> Judgement | None:
        """A use that opens no file."""
        if use := self.best(holders, "requires", "looks for", at_most=Certainty.MAYBE):
            known = self.used(use)
            return hint("sources", f"{known.reason}, which opens nothing", known.evidence)
        return self._first(
            words
            for each in holders
            for words in source_words.as_tested_for(self._contents[each], self._reading)
        )

    def m4_doubt(self, holders: Sequence[str]) -> Judgement | None:
        """For packages whose macros aclocal read, as it reads everyone's."""
        if not (self._has_read_m4 and self._reading.is_whole):
            return hint("sources", "configure.ac may call its macros")
        macros = (source_words.as_m4_macro(each, self._contents[each], self._reading) for each in holders)
        return self._first(words for each in macros for words in each)

    def _first(self, words: Iterable[Words]) -> Judgement | None:
        for vocabulary, candidates, verb in words:
            if found := self._reading.find(vocabulary, candidates):
                word, place = found
                reason = f"{self._reading.where(place)} {verb} {word}"
                return hint("sources", reason, self._reading.evidence(place, word))
        return None

    def loader_of(self, holders: Sequence[str]) -> str | None:
        """What may load it unasked. A module without a row may have plug-ins that are named after it."""
        held = [self._contents[holder] for holder in holders]
        modules = [name for each in held for _, name in each.modules]
        modules += [name.replace("-", "::") for name in modules]
        may_register = any(each.registers for each in held) or not any(each.is_listed for each in held)
        endings = ("::*", "-*") if may_register else ("::*",)
        loaders = {
            each: tuple(each + ending for ending in endings)
            for each in self._modules
            if not fits(each, KNOWN.loads_nothing)
        }
        for each in self._active & KNOWN.loads_silently.keys():
            if not self._has_other_back_end(each):
                loaders[each] = KNOWN.loads_silently[each]
        return min(
            (each for each, globs in loaders.items() if any(fits(name, globs) for name in modules)),
            default=None,
        )

    def _has_other_back_end(self, front_end: str) -> bool:
        required = (use.name for use in self._reading.uses.values() if use.verb == "requires")
        has_other = any(fits(name, KNOWN.back_ends.get(front_end, ())) for name in required)
        return has_other and self._modules.isdisjoint(KNOWN.loads_silently[front_end])

    def is_idle_plugin(self, holders: Sequence[str]) -> bool:
        """For one of which `by_sign` found no sign."""
        words = [word for holder in holders for word in source_words.of_plugin(holder)]
        is_asked_for = self.best(holders) or not self._reading.edited.isdisjoint(words)
        return self._is_complete and bool(words) and not is_asked_for

    def is_only_for_skipped_tests(self, holders: Sequence[str]) -> bool:
        """Such a test opens a module that it can do without, and is skipped all the same."""
        use = self.best(holders)
        return bool(use and (use.kind, use.verb) == ("perl", "tries") and not self.doubt(holders))

    def would_show(self, name: str) -> bool:
        """Whether any use of the package would be in what was read."""
        held, traceless, reading = self._contents[name], self._holders.why_traceless(name), self._reading
        if not self._is_complete or name in BASE_PACKAGES or names.plain(name) in _TOOLCHAIN:
            return False
        if traceless == MACROS or (traceless == DATA and name in KNOWN.m4_macros):
            return True
        if readers := [
            each for glob, row in KNOWN.read_by.items() if fnmatchcase(name, glob) for each in row
        ]:
            return not self._may_read(tuple(readers))
        commands = {*held.programs, *names.commands_of(name)}
        is_ruled_out = name in KNOWN.m4_macros and self._has_read_m4
        spared = self._spared(commands)
        if commands & KNOWN.compilers:
            return "*" in spared and commands.isdisjoint(("gcc", "cc"))
        if self._log.runner_of(commands, self._active - spared) and not is_ruled_out:
            return False
        if names.module_of(name) or (held.modules and not (held.programs or held.has_headers)):
            spaces = {space for space, _ in held.modules}
            return spaces <= {*_READ} and (held.is_listed or spaces.isdisjoint(self._unclaimed))
        is_single = name in KNOWN.single_tools
        # libxslt is named like a library, and is asked for as a tool.
        is_traceless = traceless not in (None, HEADERS) and not (is_single and held.is_listed)
        if names.is_other_module(name) or name.endswith("-static") or is_traceless:
            return False
        if names.is_devel(name):
            is_known = held.has_headers if held.is_listed else "include" not in self._unclaimed
            is_loaded = self._log.introspects and reading.runs_own_code
            is_sought = reading.computes_packages and (held.has_cmake or not held.is_listed)
            return is_known and not (is_loaded or is_sought or self._log.why_pointed_to(name))
        is_loaded = bool(held.sonames or held.has_services or commands & KNOWN.started_by_libraries)
        is_only_a_tool = held.is_listed and bool(held.programs) and not (is_loaded and reading.runs_own_code)
        return (is_only_a_tool or is_single) and not held.has_data

    def _spared(self, commands: set[str]) -> set[str]:
        return {runner for runner, program in self._reading.spared if program in commands}

    def _may_read(self, readers: tuple[str, ...]) -> bool:
        reading = self._reading
        named = {*self._active, *self._unshown, *(use.name for use in reading.uses.values())}
        named.update(*(reading.words.get(each, ()) for each in ("lookups", "modules", "m4")))
        is_run = bool(self._log.runner_of(readers, self._active))
        return is_run or reading.computes_packages or any(fits(each, readers) for each in named)

    def needs_its_metadata(self, holders: Sequence[str]) -> Judgement | None:
        """pkg_resources insists on all that a project lists, whether or not it is imported."""
        resolves = not self._modules.isdisjoint(KNOWN.resolvers) and self._reading.runs_own_code
        return self._listed(holders) if resolves else None

    def is_only_probed(self, holders: Sequence[str]) -> bool:
        """Whether the build files do without it, and no code depends on its being found."""
        words = {part for name in holders for part in re.split(r"[^a-z\d]+", names.stem(name).lower())}
        words |= {word.removeprefix("lib").rstrip("0123456789") for word in words}
        # autoconf looks for a parser generator in every project that has a grammar, and does without it.
        is_optional = self.best(holders, "looks for") or not KNOWN.inputs.keys().isdisjoint(holders)
        is_used = self.best(holders, at_most=Certainty.GATED) or self.doubt(holders)
        words.update(program for name in holders for program in self._log.echoed(name))
        decides = self._reading.find("conditions", words - {"", "lib", "pkgconfig"})
        return self._is_complete and bool(is_optional) and not (is_used or decides)


def _is_stranger(trace: Trace) -> bool:
    """A program that may follow files of its own, which are not read here."""
    spellings = {trace.name, trace.name.rstrip("0123456789.-")}
    is_known = not spellings.isdisjoint(_UNDERSTOOD) or trace.name.startswith(KNOWN.interpreters)
    return trace.kind == "command" and not (is_known or names.is_basic(trace.kind, trace.name, trace.path))
