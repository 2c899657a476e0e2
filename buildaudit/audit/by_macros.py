"""Packages that serve the spec itself: with macros, or with generators of dependencies."""

import re

from buildaudit.audit.holders import Holders
from buildaudit.audit.judgement import Judgement, hint
from buildaudit.audit.result import Basis
from buildaudit.knowledge import names
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.ecosystems.general.rpmbuild import STANDARD_MACROS
from buildaudit.knowledge.facts import MACROS
from buildaudit.knowledge.sections import SECTIONS
from buildaudit.model.build import SpecFile
from buildaudit.model.evidence import line_at
from buildaudit.spec.recorder.macros import without_recorder

_MACRO = re.compile(r"^[ \t]*#.*|%%|(?:%\{(?:un)?defined +|\bmacros\.|%(?:\{[!?]*)?)(\w+)", re.M)
_DEFINED = re.compile(r"%(?:global|define)\s+(\w+)")
_STANDARD = re.compile("|".join(sorted(STANDARD_MACROS)))


class ByMacros:
    def __init__(self, spec: SpecFile | None, holders: Holders, basis: Basis, *, shows_results: bool) -> None:
        self._spec, self._holders, self._basis, self._shows_results = spec, holders, basis, shows_results
        self._text = without_recorder(spec.text).partition("\n%changelog")[0] if spec else ""
        own = {*_DEFINED.findall(self._text), *SECTIONS}
        self._used = {
            f"%{found[1]}": found.start()
            for found in reversed([*_MACRO.finditer(self._text)])
            if found[1] and found[1] not in own and not _STANDARD.fullmatch(found[1])
        }
        known = tuple(start for row in KNOWN.macros.values() for start in row)
        self._foreign = min((name for name in self._used if not name.startswith(known)), default=None)

    def use(self, name: str) -> Judgement | None:
        # The log shows whether a tool ran. Its macro may stand in a branch that was not taken.
        starts = () if name in KNOWN.single_tools else KNOWN.macros.get(names.plain(name), ())
        used = [macro for macro in self._used if macro.startswith(starts)]
        if not (used and self._spec):
            return None
        macro = min(used, key=self._used.__getitem__)
        place = line_at(self._spec.name, self._text, self._used[macro])
        return Judgement("used", self._basis, f"the spec uses {macro}", (place,))

    def doubt(self, name: str) -> Judgement | None:
        """For a package whose use nothing shows."""
        held, is_for_rpm = self._holders.contents[name], self._holders.why_traceless(name) == MACROS
        if not (is_for_rpm or held.has_macros or held.has_generators):
            return None
        if not {*KNOWN.generators.values()}.isdisjoint(names.commands_of(name)):
            return None if self._shows_results else hint("log", "the log lacks the result's dependencies")
        if self._spec is None or "%include" in self._text:
            return Judgement("unknown", "log", MACROS)
        if name in KNOWN.all_macros_known and "sysusers" not in self._text:
            return None
        if held.has_generators:
            return hint(self._basis, "it adds dependencies to RPMs, which leaves no trace")
        # One package's macro may extend another's, as %cmake_kf6 does.
        word = name.partition("-")[0]
        macro = self._foreign or next((each for each in self._used if word in each[2:]), None)
        if macro and (held.has_macros or not held.is_listed):
            return hint(self._basis, f"it may be what defines {macro}")
        return Judgement("unknown", "log", MACROS) if is_for_rpm else None
