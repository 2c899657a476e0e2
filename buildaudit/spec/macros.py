"""Macro expansion that runs nothing, has limits, and marks what it cannot know."""

import copy
import getopt
import re

from buildaudit.knowledge.sections import SECTIONS
from buildaudit.spec import expressions, grammar
from buildaudit.spec.doubts import Doubt, Doubts, Truth, both, either, opposite
from buildaudit.spec.grammar import Call
from buildaudit.spec.idioms import shell_result
from buildaudit.spec.limits import TOO_DEEP, Budget, LimitError
from buildaudit.spec.syntax import closing, line_end, next_call
from buildaudit.spec.table import Macro, MacroTable

CONDITIONALS = ("if", "ifarch", "ifnarch", "ifos", "ifnos", "elif", "elifarch", "elifos", "else", "endif")
QUOTE = "\x1f"
_KEYWORDS = SECTIONS | {*CONDITIONALS, "include"}
_SWITCHES = {"bcond": None, "bcond_with": "0", "bcond_without": "1"}
# The prefix of the macro that each one tests, and whether it is true when that is defined.
_TESTS = {
    "with": ("with_", True),
    "without": ("with_", False),
    "defined": ("", True),
    "undefined": ("", False),
}
_DEFINITIONS = ("define", "global")
_MESSAGES = ("echo", "warn", "error")
_BUILT_IN = {*_SWITCHES, *_TESTS, *_MESSAGES, *grammar.STRING_FUNCTIONS}
_BUILT_IN |= {"expand", "expr", "quote", "shrink", "undefine", "load", "__for_each", "__python_name"}
_SET_BY_LUA = re.compile(r"""(?:define\s*+\(?\s*+(?:["']|\[\[)\s*|macros\.(?=\w+\s*=[^=]))(\w*)""")
_WORD = re.compile(f"(?>{QUOTE}[^{QUOTE}]*+{QUOTE}|[^\\s{QUOTE}]++)++")

_CALL_COST = 200
"""A call takes as long as about this many characters."""


class Expander:
    def __init__(self) -> None:
        self.doubts = Doubts()
        self.table = MacroTable(self.doubts)
        self.switches: dict[str, bool] = {}
        """The `%bcond`s that were declared, and whose state is known."""
        self.budget = Budget()
        self._arguments: dict[str, str] = {}
        self._locals: list[str] | None = None

    def copy(self) -> "Expander":
        """The two share their doubts, which are only ever added to."""
        other = copy.copy(self)
        other.table, other.switches = self.table.copy(), {**self.switches}
        other.budget = copy.copy(self.budget)
        return other

    def expand(self, text: str) -> str:
        self.budget.spend(len(text))
        if "%" not in text:
            return text
        pieces, position = [], 0
        try:
            with self.budget:
                while span := next_call(text, position):
                    pieces.append(text[position : span[0]])
                    value, position = self._expand_call(text, *span)
                    self.budget.spend(_CALL_COST + len(value))
                    pieces.append(value)
        except RecursionError:
            # The caller may have used much of Python's stack.
            raise LimitError(TOO_DEEP) from None
        return "".join(pieces) + text[position:]

    def calculate(self, expression: str, *, lazily: bool = False) -> expressions.Value:
        self.budget.spend(_CALL_COST)
        return expressions.evaluate(expression, self.doubts, self.budget, self.expand if lazily else None)

    def _expand_call(self, text: str, start: int, end: int) -> tuple[str, int]:
        """The value, and where the call ends: without braces, it may take the rest of the line."""
        written = text[start:end]
        if written == "%%":
            return "%", end
        if written[1] in "{([" and closing(written, 1) is None:
            return self._unknown("a bracket is not closed", written), end
        if written[1] == "(":
            command = self.expand(written[2:-1]) if "cut" in written else ""
            self.budget.spend(len(command) * 20)
            result = shell_result(command)
            return self._unknown("it runs a shell command", written) if result is None else result, end
        if written[1] == "[":
            return self._text_of(self.calculate(written[2:-1], lazily=True), written), end
        call = grammar.parse_call(written)
        if call is None:
            return self._unknown("it is no macro call", written), end
        if written[1] == "{" or call.tests or not self._takes_arguments(call.name):
            return self._value_of(call, written), end
        if call.name == "dnl":
            return "", text.find("\n", end) + 1 or len(text)
        if text[end : end + 1] not in (" ", "\t"):
            return self._value_of(call, written), end
        stop = line_end(text, end) or len(text)
        value = self._value_of(call._replace(words=text[end:stop].strip()), text[start:stop])
        # A definition takes its line break with it.
        return value, stop + (call.name in _DEFINITIONS)

    def _takes_arguments(self, name: str) -> bool:
        macro = self.table.get(name)
        return macro.options is not None if macro else name in _BUILT_IN or name in (*_DEFINITIONS, "dnl")

    def _value_of(self, call: Call, written: str) -> str:
        name = call.name
        if name in self._arguments:
            macro: Macro | None = Macro(self._arguments[name])
        else:
            macro = self.table.get(name)
        if call.tests or name.startswith("-"):
            there = macro.there if macro else name in _BUILT_IN or self.table.is_defined(name)
            if call.after_colon is not None:
                return self._provided(opposite(there) if call.negated else there, call.after_colon)
            if call.negated or there is False:
                return ""
            if isinstance(there, Doubt):
                return self._unknown(there.reason, written)
        if macro:
            return self._call(call, macro, written)
        if name in _KEYWORDS:
            return written
        given = call.words if call.after_colon is None else call.after_colon
        if name in _DEFINITIONS:
            return self._define(given or "", at_once=name == "global")
        if name == "dnl":
            return ""
        if name == "lua":
            return self._skip_lua(given or "", written)
        if name in _BUILT_IN:
            return self._built_in(call, self.expand(given or ""), written)
        there = self.table.is_defined(name)
        return self._unknown(there.reason if isinstance(there, Doubt) else f"%{name} is not defined", written)

    def _provided(self, truth: Truth, text: str) -> str:
        if truth is False:
            return ""
        with self.table.provided(truth):
            value = self.expand(text)
        if not isinstance(truth, Doubt):
            return value
        self.budget.spend(len(value) * 10)
        return self.doubts.maybe(value, truth.reason)

    def _call(self, call: Call, macro: Macro, written: str) -> str:
        if macro.options is None:
            return self.expand(macro.body)
        words = self._split(call, self.expand(call.after_colon or call.words or ""))
        # getopt copies the rest at each word and each option.
        pieces = sum(len(word) if word.startswith("-") else 1 for word in words)
        self.budget.spend(pieces * (pieces // 10 + len(macro.options)))
        try:
            options, rest = ([], words) if macro.options == "-" else getopt.gnu_getopt(words, macro.options)
        except getopt.GetoptError as error:
            return self._unknown(f"%{call.name}: {error.msg}", written)
        arguments = {"0": call.name, "#": str(len(rest)), "*": " ".join(rest), "**": " ".join(words)}
        arguments |= {str(number): word for number, word in enumerate(rest, 1)}
        for option, value in options:
            arguments |= {option: f"{option} {value}".strip()} | ({f"{option}*": value} if value else {})
        outer = self._arguments, self._locals
        own: list[str] = []
        self._arguments, self._locals = arguments, own
        try:
            return self.expand(macro.body)
        finally:
            self._arguments, self._locals = outer
            for name in own:
                self.table.undefine(name)

    def _split(self, call: Call, text: str) -> list[str]:
        words = [text] if call.after_colon is not None else _WORD.findall(text)
        self.budget.spend(len(text) + _CALL_COST * len(words) // 10)
        return [word.replace(QUOTE, "") for word in words]

    def _define(self, text: str, *, at_once: bool) -> str:
        self.budget.spend(len(text) * 10)
        definition = grammar.parse_definition(text.strip())
        if definition is None:
            name = re.match(r"\s*(\w*)", text)
            self._forget(name[1] if name else "", Doubt("its definition is not understood"))
            return ""
        name_, body, options = definition
        self.table.define(name_, self.expand(body) if at_once else body, options)
        if not at_once and self._locals is not None:
            self._locals.append(name_)
        return ""

    def _forget(self, name: str, doubt: Doubt) -> None:
        with self.table.provided(doubt):
            self.table.define(name, "")

    def _skip_lua(self, code: str, written: str) -> str:
        doubt = Doubt("it is set by Lua")
        for name in _SET_BY_LUA.findall(code):
            if name and not name.endswith("_"):
                self._forget(name, doubt)
            elif self.table.certainty is not False:
                self.table.unseen = doubt
        return self._unknown("it runs Lua", written)

    def _built_in(self, call: Call, text: str, written: str) -> str:
        name = call.name
        if name == "expand":
            return self.expand(text)
        if name == "quote":
            return QUOTE + text + QUOTE
        if name == "expr":
            return self._text_of(self.calculate(text), written)
        if name in _MESSAGES:
            return ""
        if name == "load":
            if self.table.certainty is not False:
                self.table.unseen = Doubt(f"it may be set by {written[:80]}")
            return ""
        if name == "shrink":
            return " ".join(text.split())
        words = self._split(call, text)
        if name in _SWITCHES and words and not self.doubts.first(words[0]):
            return self._declare_switch(words[0], _SWITCHES[name] or "".join(words[1:2]))
        if name == "__for_each" and words:
            self.budget.spend(_CALL_COST * len(words))
            return " ".join(self._value_of(Call(words[0], after_colon=word), written) for word in words[1:])
        if doubt := self.doubts.first(text):
            return self._unknown(doubt.reason, written)
        if name == "__python_name":
            return re.sub(r"[^a-z0-9\[\]]+", "-", text.lower())
        if name == "undefine" and words:
            self.table.undefine(words[0])
            return ""
        if name in _TESTS and words:
            prefix, wanted = _TESTS[name]
            there = words[0] in self._arguments or self.table.is_defined(prefix + words[0])
            return self._text_of(there if isinstance(there, Doubt) else int(there is wanted), written)
        value = grammar.apply_function(name, words) if name in grammar.STRING_FUNCTIONS else None
        return (
            self._unknown(f"these arguments of %{name} are not understood", written)
            if value is None
            else value
        )

    def _declare_switch(self, name: str, default: str) -> str:
        override = self.expand(f"%{{?bcond_override_default_{name}}}")
        usual = expressions.truth_of(self.calculate(override or default))
        asked, refused = (self.table.is_defined(f"_{word}_{name}") for word in ("with", "without"))
        on = either(both(usual, opposite(refused)), both(opposite(usual), asked))
        if asked is True and refused is False:
            on = True
        if isinstance(on, bool) and self.table.certainty is True:
            self.switches[name] = on or self.switches.get(name, False)
        with self.table.provided(on):
            self.table.define(f"with_{name}", "1")
        if on is False and self.table.certainty is True:
            self.table.settle(f"with_{name}")
        return ""

    def _text_of(self, value: expressions.Value, written: str) -> str:
        return self._unknown(value.reason, written) if isinstance(value, Doubt) else str(value)

    def _unknown(self, reason: str, written: str) -> str:
        shown = self.doubts.shown(written[:2000])
        self.budget.spend(len(shown))
        return self.doubts.mark(reason, " ".join(shown.split()))
