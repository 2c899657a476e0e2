"""Explains a few lines that someone pasted, provided that they are a build's."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from buildaudit.knowledge.failure_rules import ERROR_WORD, OF_BUILD_TOOLS, REPOS, SOLVER, SPEC, TRANSLATED
from buildaudit.knowledge.failures import hedged
from buildaudit.knowledge.nevra import NVRA
from buildaudit.log.failure.choose import choose_causes
from buildaudit.log.failure.describe import describe, line_at
from buildaudit.log.failure.diagnose import outside_scanner
from buildaudit.log.failure.scan import Hit
from buildaudit.log.failure.script import explain_output, script_scanner
from buildaudit.log.transcript import Span, decoded, pattern
from buildaudit.model.evidence import MAX_TEXT
from buildaudit.model.failure import Failure
from buildaudit.model.limits import Cut

_NO_OUTPUT = pattern(r"#!|From \w{40} |diff --git |This file contains any messages produced by compilers")
"""How a script, a patch and a config.log begin. They hold errors that did not happen, or did no harm."""
_SENTENCE = pattern(r"(?m)^(?:[ \t*-]*+[A-Za-z'][a-z',.]*+(?= )){8}")
_NEAR = 3000
_MOST_SENTENCES = 30
"""Lines of prose. A bug report has fewer, and a manual that quotes an error has more."""
_SIGNS = (
    # The folders of a build.
    r"(?![ \t]*(?:#|//))[^\n\"]{0,300}?(?:/builddir/build/|/rpmbuild/[A-Z]|/BUILD(?:ROOT)?/|/rpm-tmp\.\w)",
    r'File "(?:/builddir/build/|/usr/lib/rpm/)',
    r"BEGIN failed--compilation aborted at (?:\./)?(?:Makefile|Build)\.PL ",
    # Its tools, speaking or being called.
    r"(?:g?make(?:\[\d+\])?|ninja|collect2|cc1\w*|gcc|[gc]\+\+|clang\S*): ",
    r"(?:\[[^\]\n]{1,80}\]#|(?:\S+ )?\S*[$+]) (?:sudo )?(?:rpmbuild|rpmspec|mock|\w+pkg|osc|dnf5?|yum|g?make"
    r"|perl (?:Makefile|Build)\.PL|cmake|meson|ninja|\S*/configure|(?:cargo|go) (?:build|test)|pytest)(?!\S)",
    r"ERROR: No matching distribution found|=+ (?:FAILURES|ERRORS|short test summary info) =",
    r"E {3,}(?:\w+Error\b|assert )|# (?:TOTAL|FAIL): +\d|PASS: \S+$",
    r"[^\n]{0,300}/repodata/repomd\.xml|Problem[ \d]*: (?:conflicting requests|cannot install the best)",
    r"Transaction failed: Rpm|Updating and loading repositories:|Last metadata expiration check",
    r"(?:- |Problem[ \d]*: |unresolvable: )nothing provides |[^\n]{0,40}failed to exec scriptlet",
    # An error that is about a spec or a package.
    rf"{ERROR_WORD}[^\n]{{0,200}}(?:\.spec\b|(?<![\w%])%\{{?[a-z_]{{3}}|\b(?:Name|Version|Release|\w*Requires):)",
    rf"{ERROR_WORD}[^\n:]{{0,20}}\d[^\n:]{{0,20}}(?::|：)[^\n:]{{5,60}}(?:: |：)[A-Z]\w+: ",
    r"error: (?:Two files on one|Illegal (?:char|sequence) |Dependency tokens|create archive|Recognition of)",
    r"error: line \d+: (?:Package|Tag|Malformed|Epoch|Missing|Duplicate|Only noarch|Unknown buildsystem"
    r"|Docdir|Prefixes|Too many names|unclosed macro|[\w ]{0,40}(?:trigger|internal script|script program))",
    rf"[^\n]{{0,60}}?(?::|：) ?(?=\S+-\S+-){NVRA}\s+{ERROR_WORD}",
    # The heading under which rpm repeats its errors, in any language.
    r"[^\n:]{0,60}(?:RPM|РПМ)[^\n:]{0,60}(?::|：)?\n {4}\S",
)
"""Beginnings of lines that stand near an error only in a build."""
_SIGN = pattern(rf"(?m)^[ \t`]*+(?:{'|'.join(_SIGNS)})")
_WENT_ON = pattern(
    r"\n(?:g?make\S*: (?:Entering|Leaving)|\+ (?!exit [1-9])|checking |(?:g?cc|[gc]\+\+) -|Wrote: )"
)
_LABEL = re.compile(r"\s*(?:[-`]+ ?|>>> )?(?:[^\s\"']+(?: \d+)?[:\]]\s|checking )")
_COMMENT = re.compile(r"\s*(?:#(?! ERROR)|//|/\*|\* |;|%)")
_STRING = re.compile(r"""(?:^\s*|\w\()[a-z]{0,2}["']""")
_PROSE = re.compile(r"(?<!\S)[A-Za-z']+,? ")
_SOURCE_FILE = re.compile(
    r"\.(?:[chsSlyd]|cc|hh|[ch](?:pp|xx|\+\+)|cuh?|mm?|[fF]\d*|in[cl]|tcc|java|scala|kt|vala|go|rs|hs|mli?|pyx|pxd"
    r"|zig|swift)[:\"]"
)
_OF_PACKAGING = (SOLVER, REPOS, SPEC, TRANSLATED)


def explain_excerpt(text: Span) -> Failure | None:
    sentences = sum(1 for _ in text.transcript.finditer(_SENTENCE))
    if text.transcript.match(_NO_OUTPUT, 0) or sentences > _MOST_SENTENCES:
        return None
    cut: set[Cut] = set()
    inside, outside = (
        [hit for hit in scanner.scan(text, cut) if _is_printed(hit) or not text.transcript.has_lines]
        for scanner in (script_scanner(), outside_scanner())
    )
    causes = choose_causes(outside, None)
    signs = {hit.marker_at: hit for hit in (*inside, *causes) if _is_a_build_tools(hit)}
    if not (
        len(signs) > 1 or any(map(_is_printed, signs.values())) or _ends_in_a_build(text, inside, causes)
    ):
        return None
    if causes and causes[0].rule.topic in _OF_PACKAGING and not _overrules(inside, causes[0]):
        failure = describe(causes, causes[0].rule.kind or "other", None, cut)
        failure = hedged(failure) if causes[0].rule.role == "vague" else failure
    elif _shows_failure(text, inside):
        failure = explain_output(text, inside, cut)
    else:
        return None
    if not text.transcript.has_lines and text.end <= MAX_TEXT:
        # One line, rather than many that were run together.
        failure = replace(failure, evidence=(line_at(text.transcript, 0, text.end),))
    return replace(failure, cut=tuple(sorted(cut)))


def _ends_in_a_build(text: Span, inside: Sequence[Hit], causes: Sequence[Hit]) -> bool:
    """An error that any program may print has to stand near both a sign of a build and the end."""
    errors = [hit for hit in (*inside, *causes) if text.end - hit.end < _NEAR]
    start = min((hit.start for hit in errors), default=None)
    return start is not None and text.transcript.search(_SIGN, max(0, start - _NEAR), text.end) is not None


def _shows_failure(text: Span, hits: Sequence[Hit]) -> bool:
    if any(hit.rule.role in ("test", "stop") for hit in hits):
        return True
    causes = choose_causes(hits, None)
    if not causes or causes[0].rule.role == "fatal":
        return bool(causes)
    return not text.transcript.search(_WENT_ON, causes[0].end, text.end)


def _overrules(hits: Sequence[Hit], cause: Hit) -> bool:
    """A compiler's or a test's error can look like one of rpm's."""
    own = (hit for hit in hits if hit.rule.role in ("fatal", "test") and _is_a_build_tools(hit))
    return any(hit.start < cause.end or cause.rule.role != "fatal" for hit in own)


def _is_printed(hit: Hit) -> bool:
    """Rather than quoted, in a sentence, a comment or a string."""
    log = hit.transcript
    start = log.line_start(hit.start, max(0, hit.start - 400))
    lead, line = decoded(log[start : hit.start]), decoded(log[start : hit.marker_at])
    if _COMMENT.match(line) or (
        _STRING.search(line) and not line.lstrip().startswith(("WARNING: ", "ERROR: "))
    ):
        return False
    return bool(_LABEL.match(line)) or not (_PROSE.search(lead) or '"' in lead or " = " in lead)


def _is_a_build_tools(hit: Hit) -> bool:
    rule = hit.rule
    if rule.topic not in OF_BUILD_TOOLS or rule.common or rule.role in ("vague", "recovery"):
        return False
    # Programs name a place in their configuration in the same way.
    return "place" not in hit.groups or _SOURCE_FILE.search(hit.text) is not None
