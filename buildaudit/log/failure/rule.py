r"""The form of the rules in `rules/`, and their pattern language.

A pattern is a regular expression that serves a log with line breaks and one without:

    <<text>>   literal text, by which the log is scanned; the rest is tried only where that is found
    a space    any run of blanks within a line, so never write one inside [...]
    {name}     a piece from `_PIECES`

Named groups are the particulars. `what` is the message without its place; `dependency`, `patch`, `file`,
`files` and `test` are reported as such; the groups in `suggest.SUGGESTERS` name something that was missing.
"""

import functools
import re
from pathlib import Path
from typing import Literal

import msgspec

from buildaudit.log.rule import TRANSLATED_ERROR
from buildaudit.log.transcript import pattern
from buildaudit.model.failure import FailureKind
from buildaudit.model.record import Record

Role = Literal[
    "fatal",  # stops the tool that prints it, so the first one is the cause
    "likely",  # a cause, if the build stops soon after; builds also survive it
    "vague",  # the same, but it says only that something went wrong
    "test",  # a test runner's report of one failing test
    "detail",  # why a test failed, in a form that runners keep for failures
    "stop",  # a driver such as make gives up, after the cause
    "start",  # a driver announces a failed step, before the cause
    "recovery",  # a step ended well, so the errors before it were harmless
    "harmless",  # keeps later rules off this text
]

_NEXT_LINE = (
    r"\s(?:\++\s\S|g?make(?:\[\d+\])?:\s|(?:fatal\s)?error:\s|ERROR:?\s|Error:\s|warning:\s|\d+\s\|\s|-->\s"
    r"|RPM\sbuild\s|DEBUG\s|INFO:\s|Finish:\s|\S+:\d+:\s|\S+:\d+:\d+:\s|\[(?:ERROR|INFO|\s*\d+%|\d+/\d+)\]"
    r"|={4}|-{4}|_{4}|\^|FAILED\s|Call\sStack|--\s[A-Z]|-\s[a-z]|You\scan\stry|\(try\sto\s|Child\sreturn"
    r"|Traceback\s|"
    r"During\shandling|collect2:|cc1\w*:\s|compilation\sterminated|A\sfull\slog|E\s|See\s.config\.log)"
)
_TO_NEXT_LINE = rf".{{0,400}}?(?={_NEXT_LINE}|\Z)|.{{0,120}}"
_NESTED = r"\((?:[^()\n]|\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*\))*\))*\))*\)"
_DEPENDENCY = rf"(?:{_NESTED}|[^\s'\"]+(?:[ \t][<>=]{{1,2}}[ \t][^\s'\",]+)?)"

# Each piece as (with line breaks, without).
_PIECES = {
    "bol": (r"(?<![^\n])[ \t]*", r"(?<!\S)"),
    "eol": (r"(?=[ \t\r]*(?:\n|\Z))", r"(?!\S)"),
    "rest": (r"[^\n]{0,400}", _TO_NEXT_LINE),
    "paragraph": (r"[^\n]{0,400}(?:\n  \S[^\n]{0,200}){0,3}", _TO_NEXT_LINE),
    "gap": (r"[^\n]{0,300}?", r".{0,200}?"),
    "far": (r"[\s\S]{0,700}?",) * 2,
    "nl": (r"\s+",) * 2,
    "word": (r"(?<!\S)\S+",) * 2,
    "name": (r"[\w+@-]+(?:[./]+[\w+@-]+)*",) * 2,
    "q": (r"(?:['\"`]|[\x80-\xff]{2,6})",) * 2,  # each language has its own quotation marks
    "dep": (_DEPENDENCY,) * 2,
    "place": (r"(?P<place>(?<!\S)[^\s:]+:\d+)(?::\d+)?",) * 2,
    "error": (rf"(?:error|{TRANSLATED_ERROR})(?:\s?:|：)\s*",) * 2,
    "translatederror": (rf"(?<!\S)(?:{TRANSLATED_ERROR})(?:\s?:|：)",) * 2,
    "cmakeplace": (r"(?:\s(?:at|in)\s\S+(?:\s\(\w+\))?)?:\s+",) * 2,
    "mesonid": (r"(?P<test>\S+(?:[ \t](?!\d+/\d+\s|[\d.]+s\s)\S+){0,12}?)",) * 2,
    "pytestid": (r"(?P<test>[^\s:]+::[^\s\[]+(?:\[[^\]\n]{0,200}\])?)",) * 2,
}
_MARKER = re.compile("<<(.+?)>>(?!>)")
_TOKEN = re.compile(rf"{_MARKER.pattern}|\{{([a-z]+)\}}| ")


TABLES = Path(__file__).with_name("rules")


class FailureRule(Record, forbid_unknown_fields=True):
    role: Role
    pattern: str
    example: str
    kind: FailureKind | None = None
    """None where the phase or the command decides."""
    says: str | None = None
    """The summary, with groups in braces. The default is the matched text."""

    @property
    def marker(self) -> str:
        return str(_MARKER.findall(self.pattern)[0])


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


@functools.cache
def read_table(name: str) -> list[FailureRule]:
    return msgspec.toml.decode((TABLES / f"{name}.toml").read_bytes(), type=dict[str, list[FailureRule]])[
        "rule"
    ]


@functools.cache
def compiled(source: str, has_lines: bool) -> re.Pattern[bytes]:
    def expand(token: re.Match[str]) -> str:
        if token[1]:
            return re.escape(token[1])
        return f"(?:{_PIECES[token[2]][not has_lines]})" if token[2] else r"(?:[ \t]+)"

    return pattern(_TOKEN.sub(expand, source))
