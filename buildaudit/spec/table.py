"""The macros that are defined, those that surely are not, and all the others."""

import contextlib
import copy
import re
from collections.abc import Iterator
from typing import NamedTuple

from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.spec.doubts import Doubt, Doubts, Truth

# No other name can be defined: `%bcond a-b 1` is off in rpm.
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
# Set only by the spec or on the command line.
_SWITCH = re.compile(r"_with(?:out)?_\w+|bcond_override_default_\w+|\w*bootstrap\w*")
# A spec that defines one of these is usually standing in for a distribution that lacks it.
_LOOKS_DISTRIBUTED = re.compile(rf"_\w+|\w+_arches|(?:{'|'.join(sorted(KNOWN.macro_prefixes))})_\w+")
_DEFINED_IN_SPEC = re.compile(r"""(?:\b(?:global|define|undefine)|\s-D)[ \t=]+['"]?(\w+)""")
_BCOND = re.compile(r"bcond(?:_with|_without)?[ \t]+(\w+)")


class Macro(NamedTuple):
    body: str
    options: str | None = None
    there: Truth = True


class MacroTable:
    """Each name has a stack of definitions, as in rpm."""

    def __init__(self, doubts: Doubts) -> None:
        self.certainty: Truth = True
        """Whether the text being read is in force, and so whether its definitions are."""
        self.unseen: Doubt | None = None
        """Set once text that was not read, such as an included file, may have defined anything."""
        self._doubts = doubts
        self._stacks: dict[str, list[Macro]] = {}
        self._absent: dict[str, Truth] = {}
        self._own: set[str] = set()

    def copy(self) -> "MacroTable":
        other = copy.copy(self)
        other._stacks = {name: [*stack] for name, stack in self._stacks.items()}
        other._absent = {**self._absent}
        return other

    def adopt_names_of(self, spec: str) -> None:
        """A macro that the spec defines anywhere, even in a comment, is its own to leave undefined."""
        names = {*_DEFINED_IN_SPEC.findall(spec), *(f"with_{name}" for name in _BCOND.findall(spec))}
        self._own = {name for name in names if not _LOOKS_DISTRIBUTED.fullmatch(name)}

    def get(self, name: str) -> Macro | None:
        stack = self._stacks.get(name)
        return stack[-1] if stack else None

    def names(self) -> list[str]:
        return [*self._stacks, *self._absent]

    def is_defined(self, name: str) -> Truth:
        if macro := self.get(name):
            return macro.there
        if name in self._absent:
            return self._absent[name]
        if not _NAME.fullmatch(name) or _SWITCH.fullmatch(name):
            return False
        if name in self._own:
            return self.unseen or False
        return Doubt(f"%{name} is defined neither in the spec nor among the known macros of the chroot")

    def define(self, name: str, body: str, options: str | None = None) -> None:
        macro = Macro(body, options)
        if isinstance(self.certainty, Doubt) and macro != self.get(name):
            macro = self._unsure(name, self.certainty, options, self.is_defined(name) is True)
        if self.certainty is not False and _NAME.fullmatch(name):
            self._stacks.setdefault(name, []).append(macro)

    def undefine(self, name: str) -> None:
        macro = self.get(name)
        if self.certainty is False or (macro is None and self.is_defined(name) is False):
            return
        if isinstance(self.certainty, Doubt):
            if macro:
                self._stacks[name][-1] = self._unsure(name, self.certainty, macro.options, False)
            else:
                self._absent[name] = self.certainty
        elif macro and macro.there is True:
            self._stacks[name].pop()
        else:
            self._stacks.pop(name, None)
            self._absent[name] = False

    def settle(self, name: str) -> None:
        """Unless it is defined, it surely is not, whatever unseen text there was."""
        self._absent.setdefault(name, False)

    @contextlib.contextmanager
    def provided(self, certainty: Truth) -> Iterator[None]:
        before = self.certainty
        self.certainty = certainty if before is True or certainty is False else before
        try:
            yield
        finally:
            self.certainty = before

    def _unsure(self, name: str, doubt: Doubt, options: str | None, surely_there: bool) -> Macro:
        return Macro(self._doubts.mark(doubt.reason, f"%{{{name}}}"), options, surely_there or doubt)
