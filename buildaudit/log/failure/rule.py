"""The pattern language of the failure rules, which `knowledge.failure_rules` describes."""

import functools
import re

from buildaudit.knowledge.failure_rules import ERROR_WORD, TRANSLATED_ERRORS
from buildaudit.log.transcript import pattern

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
    "error": (rf"{ERROR_WORD}\s*",) * 2,
    "translatederror": (rf"(?:{'|'.join(TRANSLATED_ERRORS)})\s*",) * 2,
    "colon": ("(?::|：)",) * 2,
    "cmakeplace": (r"(?:\s(?:at|in)\s\S+(?:\s\(\w+\))?)?:\s+",) * 2,
    "mesonid": (r"(?P<test>\S+(?:[ \t](?!\d+/\d+\s|[\d.]+s\s)\S+){0,12}?)",) * 2,
    "pytestid": (r"(?P<test>[^\s:]+::[^\s\[]+(?:\[[^\]\n]{0,200}\])?)",) * 2,
}
_MARKER = re.compile("<<(.+?)>>(?!>)")
_TOKEN = re.compile(rf"{_MARKER.pattern}|\{{([a-z]+)\}}| ")


def markers_of(source: str) -> list[str]:
    return _MARKER.findall(source)[:1] or [*TRANSLATED_ERRORS, *["error: "] * ("{error}" in source)]


@functools.cache
def opens_with_error_word(source: str) -> bool:
    """A rule without a marker is found by rpm's word for an error, which follows its `{bol}`."""
    return source.startswith("{bol}") and not _MARKER.search(source)


@functools.cache
def compiled(source: str, has_lines: bool) -> re.Pattern[bytes]:
    def expand(token: re.Match[str]) -> str:
        if token[1]:
            return re.escape(token[1])
        return f"(?:{_PIECES[token[2]][not has_lines]})" if token[2] else r"(?:[ \t]+)"

    return pattern(_TOKEN.sub(expand, source))
