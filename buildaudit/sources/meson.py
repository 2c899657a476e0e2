"""meson.build. Meson prints each probe, so the log tells which of them were reached."""

import re

from buildaudit.model.activity import TraceKind
from buildaudit.sources import shell
from buildaudit.sources.reading import Certainty
from buildaudit.sources.scan import MAYBE, PROBED, SURE, Scan, arguments_at, blanked

_STRING = r"'''(?s:.*?)(?:'''|\Z)|'(?>[^'\\\n]++|\\.)*+'?"
_COMMENT = re.compile(rf"{_STRING}|(#[^\n]*)")
_PROBES: dict[str, TraceKind] = {
    "dependency": "pkgconfig",
    "find_program": "program",
    "find_library": "library",
    "has_header": "include",
    "check_header": "include",
}
_PROSE = ("get_option", "message", "warning", "error", "summary", "project", "subdir", "set", "set10")
# Meson's own modules run the programs that these methods are named after.
_RUN_BY_MODULES = re.compile(r"\.\s*(gtkdoc|itstool|yelp)\w*\s*\(")
_TOKEN = re.compile(rf"\b({'|'.join((*_PROBES, *_PROSE, 'find_installation'))})\s*\(|{_STRING}")


def start(scan: Scan) -> None:
    if "meson" in scan.ran:
        scan.follow(scan.tree.named("meson.build"), SURE, read)


def read(scan: Scan, text: str) -> None:
    code, position = blanked(_COMMENT, text), 0
    scan.mention("programs", _RUN_BY_MODULES.findall(code))
    while token := _TOKEN.search(code, position):
        position = token.end()
        if token[1] is None:
            string = token[0].strip("'")
            shell.mention(scan, string, token.start())
            for header in re.findall(r"#\s*include\s*<([^>\n]+)>", string):
                scan.use("include", header, token.start(), "tries", MAYBE)
            continue
        arguments, position = arguments_at(code, position - 1)
        for listed in (each for each in arguments if token[1] == "find_installation" and "modules" in each):
            for module in re.findall(r"'([\w.]+)'", listed):
                scan.use("python", module, token.start(), "looks for", MAYBE)
        if token[1] in _PROBES:
            _probe(scan, _PROBES[token[1]], arguments, token.start(), is_idle=_is_idle(code, token.start()))


def _is_idle(code: str, at: int) -> bool:
    """Whether the result of the call at `at` is thrown away. Any other file may use a variable."""
    return not code[code.rfind("\n", max(0, at - 200), at) + 1 : at].strip()


def _probe(scan: Scan, kind: TraceKind, arguments: list[str], at: int, *, is_idle: bool) -> None:
    named = [name for each in arguments if each[:1] in "'[" for name in re.findall(r"'([^']+)'", each)]
    required = next(
        (each.partition(":")[2].strip() for each in arguments if each.startswith("required")), None
    )
    certainty: Certainty = MAYBE
    if required == "true" or (required is None and kind != "include") or _is_enabled(scan, required or ""):
        certainty = SURE
    elif required == "false" and is_idle:
        certainty = PROBED
    for name in named:
        if name.lower() in scan.found:
            scan.use(kind, name, at, "requires" if certainty == SURE else "looks for", certainty)
            shell.follow_named(scan, [name.rpartition("/")[2]] if kind == "program" else ())


def _is_enabled(scan: Scan, required: str) -> bool:
    options = scan.build.activity.options
    option = re.fullmatch(r"get_option\(\s*'([^']+)'\s*\)", required)
    return option is not None and options.get(option[1], options.get("--auto-features")) in (
        "enabled",
        "true",
    )
