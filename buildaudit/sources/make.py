"""Makefiles. A recipe that make prints would be in the log, had it run."""

import re
from collections import Counter

from buildaudit.sources.scan import Scan, blanked
from buildaudit.sources.shell import WORD, code_of, mention
from buildaudit.sources.tree import name_of

# What a package's build does not ask for, and lists of files that are only shipped or deleted.
_CHORES = re.compile(
    r"^((?!(?:check|noinst)_)(?:EXTRA_DIST|\w*SUBDIRS|ACLOCAL_AMFLAGS|"
    r"\w*CLEANFILES|\w+_(?:DATA|SCRIPTS|SOURCES|HEADERS))[ \t]*\+?="
    r"(?>[^\n\\]++|\\\n?)*+"
    r"|(?:[\w-]*(?:clean|lint|release|upload|publish|coverage|indent|cppcheck)[\w-]*|dist(?:-[\w-]+|check)?"
    r"|tags|TAGS|ctags|rpm|srpm|deb|tarball|format|ChangeLog)[ \t]*:(?!=)[^\n]*+"
    r"(?>\n\t(?>[^\n\\]++|\\\n?)*+)*+)",
    re.M,
)
# With automake's `$(AM_V_GEN)`, the log shows either the recipe or that one is hidden.
_PRINTED_RECIPE = re.compile(
    r"^\t(?![ \t+-]*(?:@|\$(?!\(AM_V_GEN\))))((?>[^\n\\]++|\\\n?)*+)"
    r"|^\t(?>[^\n\\]++|\\\n?)*+|^(?>[^\n\\]++|\\\n?)++",
    re.M,
)
# make runs the first before it prints the recipe, and the log's reader finds a program only after a space.
_UNSEEN_IN_RECIPE = re.compile(r"(?<=\$[({]shell ).*|(?:(?<=[`;|&])|(?<=[^$]\()|(?<=\$\$\())\w[\w.+-]*")
_SILENT_RECIPE = re.compile(r"^\t[ \t+-]*+(?:@|\$[({](?:Q|QUIET|SILENT))(?>[^\n\\]++|\\\n?)*+", re.M)
_PROGRAM_VARIABLE = re.compile(r"^(\w+)[ \t]*[:?]?=[ \t]*(\w[\w.+-]*+)(?:[ \t]+-[\w=-]+)*[ \t]*$", re.M)
_STARTS_RECIPE = re.compile(r"^\t-?\$[({](\w+)[)}](?= )", re.M)
_MAIN_MAKEFILE = re.compile(r"(?:GNU)?[Mm]akefile(?:\.in)?")
_SHARES_VARIABLES = re.compile(r"^[ \t]*(?:-?s?include|export|\.EXPORT_ALL_VARIABLES)\b", re.M)


def read(scan: Scan, text: str) -> None:
    code = blanked(_CHORES, code_of(scan, text))
    is_silent = ".SILENT" in code or bool(re.search(r"MAKEFLAGS.*(?:-s\b|--silent)", code))
    mention(scan, code, vocabulary="programs" if is_silent else "recipes")
    if not is_silent:
        # A variable may be used in any recipe, so only a plain word in a recipe that is printed is spared.
        scan.mention("programs", WORD.findall(blanked(_PRINTED_RECIPE, _with_programs(scan, code))))
        scan.mention("programs", WORD.findall(" ".join(_UNSEEN_IN_RECIPE.findall(code))))
    # configure may fill such a variable with the program that it is named after, or with `true`.
    variables = re.findall(r"[({@]([A-Z]\w+)[)}@]", " ".join(_SILENT_RECIPE.findall(code)))
    scan.mention("conditions", (name.lower() for name in variables))


def _with_programs(scan: Scan, code: str) -> str:
    """With the program in place of each variable that only starts the recipes of this one file."""
    if not _MAIN_MAKEFILE.fullmatch(name_of(scan.path or "")) or _SHARES_VARIABLES.search(code):
        return code
    programs = dict(_PROGRAM_VARIABLE.findall(code))
    starts = Counter(found[1] for found in _STARTS_RECIPE.finditer(code))
    named = Counter(re.findall(r"\w+", code))
    plain = {name: each for name, each in programs.items() if named[name] == starts[name] + 1}
    code = _PROGRAM_VARIABLE.sub(lambda found: "" if found[1] in plain else found[0], code)
    return _STARTS_RECIPE.sub(lambda found: f"\t{plain[found[1]]}" if found[1] in plain else found[0], code)
