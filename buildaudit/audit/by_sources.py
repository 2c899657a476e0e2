"""What the sources say of a package."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from buildaudit.audit.by_log import ByLog
from buildaudit.audit.holders import Holders
from buildaudit.audit.judgement import Judgement, hint
from buildaudit.knowledge import names
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.ecosystems.general.system import BASE_PACKAGES
from buildaudit.knowledge.facts import HEADERS, MACROS
from buildaudit.model.build import Build
from buildaudit.sources.reading import Certainty, Reading, Use, Vocabulary

_READ = ("python", "perl")
# Programs that do only what their arguments or the files that are read here tell them.
_UNDERSTOOD = {
    *(command for package in KNOWN.single_tools for command in names.commands_of(package)),
    *KNOWN.compilers,
    *KNOWN.test_programs,
    *KNOWN.loud,
    *KNOWN.echoed,
    *names.commands_of("gnupg2"),
    *("dbus-run-session", "hardlink", "pathfix.py", "rename", "tox", "xvfb-run"),
}
_TOOLCHAIN = {name for compiler in KNOWN.compilers for name in KNOWN.covers.get(compiler, ())}
_Word = tuple[Vocabulary, Iterable[str], str]
"""With what the sentence says of a file that has it."""


class BySources:
    def __init__(self, reading: Reading, build: Build, holders: Holders, log: ByLog) -> None:
        self.reading, self._holders, self._log = reading, holders, log
        self._uses: dict[str, list[Use]] = defaultdict(list)
        self._unclaimed: set[str] = set()
        """The kinds of the sure uses that no package accounts for."""
        for use in sorted(reading.uses.values(), key=lambda use: (use.certainty, use.verb == "requires")):
            self._attribute(use)
        modules = {each.name for each in build.activity.traces if each.kind in _READ and not each.probed}
        modules |= {use.name.partition(".")[0] for use in reading.uses.values() if use.kind in _READ}
        self._modules, self._active = modules, log.found | modules
        self._stranger = any(
            trace.kind == "command"
            and not (
                trace.name.rstrip("0123456789.-") in _UNDERSTOOD
                or trace.name in _UNDERSTOOD
                or trace.name.startswith(KNOWN.interpreters)
            )
            and not names.is_basic(trace.kind, trace.name, trace.path)
            for trace in build.activity.traces
        )
        self._has_read_m4 = "m4" in reading.words

    def _attribute(self, use: Use) -> None:
        certainty, holders = use.certainty, self._holders
        if use.kind in ("include", "own-include"):
            found = holders.of_include(use.name)
            certainty = max(certainty, Certainty.MAYBE) if use.kind == "own-include" else certainty
        else:
            # A module's name may go on with one of its own parts.
            spellings = dict.fromkeys(
                [use.name, *([use.name.partition(".")[0]] if use.kind == "python" else ())]
            )
            found = next(filter(None, (self._of(use.kind, name) for name in spellings)), [])
        for holder in found:
            self._uses[holder].append(Use(use.kind, use.name, certainty, use.verb, use.place))
            self._uses[holder].sort(key=lambda each: each.certainty)
        is_own = use.name.partition(".")[0] in self.reading.own_modules
        if (
            not (found or is_own or (use.kind == "perl" and use.name.islower()))
            and certainty <= Certainty.MAYBE
        ):
            self._unclaimed.add(use.kind)

    def _of(self, kind: str, name: str) -> list[str]:
        if kind in ("command", "program"):
            return [
                each
                for each in self._holders.of(kind, name)[0]
                if name in self._holders.contents[each].programs
            ]
        return self._holders.of(kind, name)[0]

    def best(self, holders: Sequence[str]) -> Use | None:
        """Of equally sure ones, that of the last holder, which is the line's own name."""
        uses = (use for holder in reversed(holders) for use in self._uses.get(holder, ()))
        return min(uses, key=lambda use: use.certainty, default=None)

    def has(self, holders: Sequence[str], *verbs: str, at_most: Certainty = Certainty.PROBED) -> Use | None:
        uses = (use for holder in reversed(holders) for use in self._uses.get(holder, ()))
        return next((use for use in uses if use.verb in verbs and use.certainty <= at_most), None)

    def used(self, use: Use) -> Judgement:
        name = use.name.partition(".")[0] if use.kind == "python" else use.name
        reason = f"{self.reading.where(use.place)} {use.verb} {name}"
        return Judgement("used", "sources", reason, self.reading.evidence(use.place))

    def by_sign(self, holders: Sequence[str]) -> Judgement | None:
        """A macro of autoconf's, or an option or a fixture of the test runner's."""
        for name in holders:
            macros = self.reading.words.get("m4", ())
            called = [macro for macro in macros if macro.startswith(KNOWN.m4_macros.get(name, ()))]
            signs: list[_Word] = [("m4", called, "calls")]
            if self._log.tests:
                signs.append(("options", sorted({*self._plugin_words(name)} - self.reading.edited), "uses"))
            if found := self._first(signs):
                return Judgement("used", "sources", found.reason, found.evidence)
        return None

    def _plugin_words(self, name: str) -> tuple[str, ...]:
        module = names.module_of(name)
        wanted = module and names.key_of(*module)
        plugins = (
            row
            for each, row in KNOWN.plugins.items()
            if wanted == names.key_of(*names.module_of(each) or ("", ""))
        )
        return next(plugins, ())

    def doubt(self, holders: Sequence[str], *, is_switched_off: bool) -> Judgement | None:
        """Something in the sources that may be a use."""
        if self.reading.runs_own_code and (found := self._first(self._module_words(holders))):
            return found
        use = self.best(holders)
        if is_switched_off and not (use and use.kind in _READ):
            return None
        is_unlinked = any(map(self._log.is_header_only, holders)) or not self._log.shows_results
        if use and (use.certainty == Certainty.MAYBE or (use.verb == "includes" and is_unlinked)):
            known = self.used(use)
            return hint("sources", f"{known.reason}, but the build may not have come to that", known.evidence)
        return self._first(word for holder in holders for word in self._words(holder))

    def tested_for(self, holders: Sequence[str]) -> Judgement | None:
        """A use that opens no file."""
        if use := self.has(holders, "requires", "looks for", at_most=Certainty.MAYBE):
            known = self.used(use)
            return hint("sources", f"{known.reason}, which opens nothing", known.evidence)
        for holder in holders:
            held = self._holders.contents[holder]
            words = {*held.programs, *held.folders, *held.libraries, *(name for _, name in held.modules)}
            if found := self._first([("checks", _lowered(words - _COMMON_FOLDERS), "may test for")]):
                return found
        return None

    def _module_words(self, holders: Sequence[str]) -> Iterator[_Word]:
        for space, name in sorted(
            {each for holder in holders for each in self._holders.contents[holder].modules}
        ):
            if space in self.reading.languages and not _fits(name, KNOWN.for_developing):
                yield "listed", _spellings(name.lower()), "lists"

    def _words(self, holder: str) -> Iterator[_Word]:
        held = self._holders.contents[holder]
        # The log shows whether anything was compiled.
        if holder in _TOOLCHAIN and names.has_devel_ending(holder):
            return
        if not self._log.is_loud(holder):
            yield "programs", sorted(held.programs - {"["}), "may run"
            yield "recipes", () if self.is_echoed(holder) else sorted(held.programs), "may run"
        libraries = [each for name in _lowered(held.libraries) for each in (name, name.removeprefix("lib"))]
        yield (
            "lookups",
            [*libraries, *sorted(held.folders - _COMMON_FOLDERS - {*held.programs})],
            "may look for",
        )
        if self.reading.runs_own_code:
            stems = {name.partition(".so")[0] + ending for name in held.sonames for ending in ("", ".so")}
            sonames = {".".join(name.split(".")[:3]) for name in held.sonames}
            yield "programs", sorted(stems | sonames | {f"{name}.so" for name in held.libraries}), "may load"
            yield "checks", libraries, "may load"
        for space, name in sorted(held.modules):
            last = name.rpartition("::")[2]
            if space in self.reading.languages:
                yield (
                    "modules",
                    [*_spellings(name), *([last] if len(last) > 3 and last[0].isupper() else ())],
                    "names",
                )
        yield from self._m4_words(holder)
        if self._log.is_header_only(holder):
            yield "conditions", [names.source_word(holder)], "has a macro about"

    def _m4_words(self, holder: str) -> Iterator[_Word]:
        held, word = self._holders.contents[holder], names.source_word(holder).rstrip("0123456789")
        known = tuple(start for row in KNOWN.m4_macros.values() for start in row)
        for vocabulary in ("m4", "m4-files"):
            macros = self.reading.words.get(vocabulary, {})
            if holder in KNOWN.m4_macros:
                yield (
                    vocabulary,
                    [each for each in macros if each.startswith(KNOWN.m4_macros[holder])],
                    "calls",
                )
            elif held.has_m4 or not held.is_listed:
                foreign = (each for each in macros if not each.startswith(known))
                # A file of macros is full of words that only look like one.
                is_any = held.has_m4 and vocabulary == "m4"
                yield vocabulary, [each for each in foreign if is_any or word in each.lower()], "calls"

    def m4_doubt(self, holders: Sequence[str]) -> Judgement | None:
        """For packages whose macros aclocal read, as it reads everyone's."""
        if not (self._has_read_m4 and self.reading.is_whole):
            return hint("sources", "configure.ac may call its macros")
        return self._first(word for holder in holders for word in self._m4_words(holder))

    def _first(self, words: Iterable[_Word]) -> Judgement | None:
        for vocabulary, candidates, verb in words:
            if found := self.reading.find(vocabulary, candidates):
                word, place = found
                reason = f"{self.reading.where(place)} {verb} {word}"
                return hint("sources", reason, self.reading.evidence(place, word))
        return None

    def loader_of(self, holders: Sequence[str]) -> str | None:
        """What may load it unasked, as a test runner does its plug-ins."""
        modules = [name for holder in holders for _, name in self._holders.contents[holder].modules]
        modules += [name.replace("-", "::") for name in modules]
        for loader in sorted(self._active & KNOWN.loads_silently.keys()):
            if any(_fits(name, KNOWN.loads_silently[loader]) for name in modules):
                return loader
        # A module finds its parts and plug-ins by its own name.
        for loader in sorted(self._modules - KNOWN.loads_silently.keys() - {"sphinx"}):
            if any(_fits(name, (f"{loader}::*", f"{loader}-*")) for name in modules):
                return loader
        return None

    def is_idle_plugin(self, holders: Sequence[str]) -> bool:
        """For one of which `by_sign` found no sign."""
        words = [word for holder in holders for word in self._plugin_words(holder)]
        return self._is_complete and bool(words) and self.reading.edited.isdisjoint(words)

    @property
    def _is_complete(self) -> bool:
        return self.reading.is_whole and not self._log.driver and not self._stranger

    def would_show(self, name: str) -> bool:
        """Whether any use of the package would be in what was read."""
        held, traceless = self._holders.contents[name], names.why_traceless(name)
        if not self._is_complete or name in BASE_PACKAGES or names.plain(name) in _TOOLCHAIN:
            return False
        if traceless == MACROS:
            return True
        commands = {*held.programs, *names.commands_of(name)}
        is_ruled_out = name in KNOWN.m4_macros and self._has_read_m4
        if commands & KNOWN.compilers or (self._log.runner_of(commands, self._active) and not is_ruled_out):
            return False
        if names.module_of(name) or (held.modules and not (held.programs or held.has_headers)):
            spaces = {space for space, _ in held.modules}
            return spaces <= {*_READ} and (held.is_listed or spaces.isdisjoint(self._unclaimed))
        if names.is_other_module(name) or name.endswith("-static") or traceless not in (None, HEADERS):
            return False
        if names.is_devel(name):
            is_known = held.has_headers if held.is_listed else "include" not in self._unclaimed
            is_loaded = self._log.introspects and self.reading.runs_own_code
            is_sought = self.reading.computes_packages and (held.has_cmake or not held.is_listed)
            return is_known and not (is_loaded or is_sought) and not self._log.why_pointed_to(name)
        is_loaded = self.reading.runs_own_code and bool(held.sonames or commands & KNOWN.started_by_libraries)
        is_only_a_tool = held.is_listed and bool(held.programs) and not (held.has_data or is_loaded)
        return is_only_a_tool or (name in KNOWN.single_tools and not held.has_data)

    def is_echoed(self, name: str) -> bool:
        """Whether the log would show a recipe that runs it."""
        programs = self._holders.contents[name].programs
        is_sought = name in programs and (name in KNOWN.echoed or name in self._holders.requested)
        return (
            self._log.shows_recipes
            and name in KNOWN.single_tools
            and is_sought
            and not self._log.doubt([name])
        )

    def is_only_probed(self, holders: Sequence[str]) -> bool:
        """Whether the build files do without it, and no code depends on its being found."""
        use = self.best(holders)
        words = {part for name in holders for part in re.split(r"[^a-z\d]+", names.stem(name).lower())}
        words |= {word.removeprefix("lib").rstrip("0123456789") for word in words}
        # autoconf looks for a parser generator in every project that has a grammar, and does without it.
        is_optional = (
            use.certainty == Certainty.PROBED if use else not KNOWN.inputs.keys().isdisjoint(holders)
        )
        return (
            self._is_complete
            and is_optional
            and not self.reading.find("conditions", words - {"", "lib", "pkgconfig"})
        )


# Many packages put a file here.
_COMMON_FOLDERS = {
    *("aclocal", "applications", "bash-completion", "cmake", "doc", "icons", "info", "licenses", "locale"),
    *("man", "pkgconfig", "zsh"),
}


def _lowered(words: Iterable[str]) -> list[str]:
    return sorted(word.lower() for word in words)


def _spellings(module: str) -> list[str]:
    return [module, module.replace("-", "_"), module.replace("_", "-"), module.replace("-", "::")]


def _fits(name: str, globs: Iterable[str]) -> bool:
    return any(fnmatchcase(name.lower().replace("_", "-"), glob.lower().replace("_", "-")) for glob in globs)
