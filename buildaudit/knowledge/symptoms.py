"""What a failure may have in common with those of other packages."""

import re
import sys
from collections.abc import Iterator

from msgspec.structs import replace

from buildaudit.knowledge import symptom_rules as rules
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.ecosystems.c import is_toolchain_header
from buildaudit.knowledge.ecosystems.python import DROPPED_FROM_PYTHON
from buildaudit.knowledge.facts import inverted
from buildaudit.knowledge.failures import cause_of
from buildaudit.knowledge.mentions import mention_of
from buildaudit.knowledge.symptom_rules import SymptomKind, SymptomRule
from buildaudit.knowledge.unmet import Unmet, unmet_of
from buildaudit.model.failure import Failure
from buildaudit.model.record import Record

# OBS reads UTF-8 as Latin-1.
_QUOTE = re.compile('â\x80[\x98\x99]|â|[‘’`"“”]')
_COMMONPLACE = [re.compile(each) for each in rules.COMMONPLACE]
_SAYS_NOTHING = re.compile("|".join(rules.SAYING_NOTHING))
_REMOVED_WITH = inverted(rules.REMOVED_TOGETHER)
_OWN_KINDS = (
    *("patch", "prep", "source", "files-missing", "files-unpackaged"),
    *("network", "timeout", "out-of-memory"),
)
_TITLES = {
    "header": "The header {} is missing",
    "module": "The Python module {} is missing",
    "api": "Python code uses {}, which is missing",
    "symbol": "{} is missing or has changed",
}
_COMPILING = ("the compiler", "the default build flags")


class Symptom(Record):
    kind: SymptomKind
    key: tuple[str, ...]
    """Equal for the failures that one fix would mend. Those of the kind `own` must be of one package too."""
    title: str
    subject: str = ""
    """The words that may name a package."""
    tools: tuple[str, ...] = ()
    """Patterns of the packages whose update would set it off, the likeliest first."""

    def names(self, package: str) -> bool:
        if self.kind in ("module", "api") and "py" not in package.lower():
            return False
        if self.kind != "symbol":
            text = self.subject.rpartition(".")[0] if self.kind == "api" else self.subject
            return bool(mention_of(package, text))
        # Only the start of a symbol says whose it is.
        spelled = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", self.subject.lstrip("_"))
        return any(
            (word := mention_of(package, text)) and text.startswith(word) for text in (self.subject, spelled)
        )

    def tool_rank(self, package: str) -> int | None:
        return next((rank for rank, each in enumerate(self.tools) if re.fullmatch(each, package)), None)


class Symptoms(Record):
    """A compiler's error may be news from the compiler, or from the library whose name it holds."""

    specific: Symptom
    diagnostic: Symptom | None = None
    """The error without its identifiers."""
    is_known: bool = False
    """Whether new compilers are known to bring that diagnostic."""
    is_commonplace: bool = False


def symptoms_of(failure: Failure) -> Symptoms:
    summary = failure.summary.removeprefix("Probably: ")
    own = Symptom("own", cause_of(failure), failure.summary)
    if failure.certainty == "unknown":
        return Symptoms(own)
    if unmet := unmet_of(failure):
        return Symptoms(_of_dependencies(unmet))
    essence = _plain(failure.signature.partition(": ")[2]).partition(". Did you mean")[0]
    is_by_name = cause_of(failure) != (failure.signature,)
    # A summary may be cut before the flag at its end.
    texts = [_plain(text) for text in (summary, *(piece.text for piece in failure.evidence[:1]))]
    is_commonplace = any(each.search(essence) for each in _COMMONPLACE)
    is_mute = is_by_name or failure.kind in _OWN_KINDS or bool(_SAYS_NOTHING.search(essence))
    own = replace(own, subject="" if is_mute else essence)
    if found := next(_matches(rules.SPECIFIC, texts), None):
        specific = _specific(*found, own)
    elif is_mute or is_commonplace:
        specific = own
    else:
        title = re.sub(r"^\S+:\d+: ", "", essence if failure.tests else summary)
        # One error may stop setup.py in one package, and a test in another.
        specific = Symptom("error", (essence,), title, essence)
    compilers = tools_of(failure, _COMPILING)
    if failure.kind not in _OWN_KINDS and specific.kind in ("symbol", "error", "own"):
        for rule, groups in _matches(rules.DIAGNOSTICS, [*texts, *_notes(failure)]):
            title = rule.title.format(**groups)
            known = Symptom("diagnostic", (title,), title, tools=(rule.tool,) if rule.tool else compilers)
            return Symptoms(specific, known, is_known=True)
        if failure.kind == "compile" and not is_mute and (masked := re.sub(r"'[^']*'", "'…'", essence)):
            any_other = Symptom("diagnostic", (masked,), f"The compiler says: {masked}", tools=compilers)
            return Symptoms(specific, any_other, is_commonplace=is_commonplace)
    return Symptoms(specific)


def tools_of(failure: Failure, roles: tuple[str, ...] | None = None) -> tuple[str, ...]:
    """Patterns of the packages that did the work of the failed step."""
    text = "\n".join([failure.summary, *(piece.text for piece in failure.evidence[:1])])
    # A test suite compiles too.
    kind = "compile" if roles and failure.kind != "link" else failure.kind
    return tuple(
        tool.packages
        for tool in KNOWN.tools
        if kind in tool.kinds and (roles is None or tool.role in roles) and re.search(tool.sign, text)
    )


def _plain(text: str) -> str:
    return _QUOTE.sub("'", text)


def _notes(failure: Failure) -> Iterator[str]:
    """Those of the error itself, and not of a later message."""
    for line in (line for piece in failure.evidence[:1] for line in piece.after):
        if re.search("(?:error|warning): ", line):
            return
        if ": note: " in line:
            yield _plain(line)


def _matches(
    among: tuple[SymptomRule, ...], texts: list[str]
) -> Iterator[tuple[SymptomRule, dict[str, str]]]:
    for rule in among:
        if found := next(filter(None, (re.search(rule.pattern, text) for text in texts)), None):
            groups = {name: value for name, value in found.groupdict().items() if value}
            yield rule, ({"name": groups["other"]} if "other" in groups else groups)


def _specific(rule: SymptomRule, groups: dict[str, str], own: Symptom) -> Symptom:
    name = groups.get("name", "")
    if rule.title:
        title = rule.title.format(**groups)
        return Symptom(rule.kind, (title,), title, name, (rule.tool,) if rule.tool else ())
    if owner := groups.get("owner"):
        name = f"{owner}{'.' if rule.kind == 'api' else '::'}{name}"
    tool = _home_of(rule.kind, name)
    if not (tool or _is_distinctive(rule.kind, name)):
        return own
    title = _TITLES[rule.kind].format(_REMOVED_WITH.get(name, name))
    return Symptom(rule.kind, (title,), title, name, (tool,) if tool else ())


def _home_of(kind: SymptomKind, name: str) -> str | None:
    """For the names that do not spell their package."""
    if kind in ("module", "api"):
        top = name.partition(".")[0]
        is_standard = top in sys.stdlib_module_names or top in DROPPED_FROM_PYTHON
        return rules.PYTHON if is_standard and top not in rules.OWN_MODULES else None
    if name in rules.PYTHON_HEADERS or (kind == "symbol" and re.match(r"_?Py[A-Z_]", name)):
        return rules.PYTHON
    if name in rules.DROPPED_FROM_C_LIBRARY or (kind == "header" and is_toolchain_header(name)):
        return rules.C_LIBRARY
    return None


def _is_distinctive(kind: SymptomKind, name: str) -> bool:
    """Whether two packages that miss it miss the same thing."""
    if kind == "header":
        return name not in rules.OWN_HEADERS and not name.startswith(".")
    if kind == "symbol":
        is_standard = name in rules.C_FUNCTIONS or re.fullmatch(rules.OF_THE_LANGUAGE, name)
        return not is_standard and bool(re.search(r"\w_\w|::|[a-z][A-Z]", name))
    return name.partition(".")[0] not in rules.OWN_MODULES


def _of_dependencies(unmet: list[Unmet]) -> Symptom:
    """A build that lacks two things is not mended by either."""
    faults = {each.fault: each for each in unmet}
    titles = [faults[fault].title for fault in sorted(faults)]
    more = f"; and {len(titles) - 2:,} more" if titles[2:] else ""
    return Symptom("dependency", tuple(sorted(faults)), "; ".join(titles[:2]) + more)
