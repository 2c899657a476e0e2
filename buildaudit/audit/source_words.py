"""The words by which sources may speak of a package without plainly using it."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import translate
from functools import lru_cache

from buildaudit.audit.holders import Contents
from buildaudit.knowledge import names
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.ecosystems.c import TOOLCHAIN_FOLDERS
from buildaudit.knowledge.folders import COMMON_FOLDERS
from buildaudit.sources.reading import Reading, Vocabulary

Words = tuple[Vocabulary, Iterable[str], str]
"""With what a verdict says of a file that has one."""

_KNOWN_M4 = tuple(start for row in KNOWN.m4_macros.values() for start in row)


def as_program(held: Contents, *, echoed: set[str]) -> Iterator[Words]:
    programs = sorted(held.programs - {"["})
    yield "programs", programs, "may run"
    yield "recipes", [each for each in programs if each not in echoed], "may run"


def as_library(held: Contents, reading: Reading) -> Iterator[Words]:
    libraries = [each for name in _lowered(held.libraries) for each in (name, name.removeprefix("lib"))]
    folders = held.folders - COMMON_FOLDERS - TOOLCHAIN_FOLDERS - held.programs
    yield "lookups", [*libraries, *sorted(folders)], "may look for"
    if reading.runs_own_code:
        stems = {name.partition(".so")[0] for name in held.sonames}
        files = {f"{stem}.so" for stem in (*stems, *held.libraries)}
        files |= {".".join(name.split(".")[:3]) for name in held.sonames}
        yield "programs", sorted(stems | files), "may load"
        yield "checks", libraries, "may load"


def as_module(held: Contents, reading: Reading) -> Iterator[Words]:
    loaded = {use.name for use in reading.uses.values() if use.kind == "perl"}
    roots = {name.partition("::")[0] for name in loaded if not fits(name, KNOWN.loads_nothing)}
    for name in _modules(held, reading):
        yield "modules", _spellings(name), "names"
        # A plug-in is loaded by the last part of its name. Without its kin, only a whole string counts.
        root, (parent, _, last) = name.partition("::")[0], name.rpartition("::")
        if not (parent and len(last) > 3 and last[0].isupper()):
            continue
        has_kin = any(root.startswith(each) or each.startswith(root) for each in roots)
        if has_kin or reading.find("modules", [parent]):
            yield "modules", [last], "names"
        elif ("perl", parent) not in held.modules and last not in loaded:
            yield "programs", [last], "names"


def as_requirement(held: Contents, reading: Reading) -> Iterator[Words]:
    insists = reading.find("listed", KNOWN.insists) or reading.find("modules", KNOWN.insists)
    for name in _modules(held, reading) if reading.runs_own_code else ():
        if insists or not fits(name, KNOWN.for_developing):
            yield "listed", _spellings(name.lower()), "lists"


def as_m4_macro(name: str, held: Contents, reading: Reading) -> Iterator[Words]:
    word = names.source_word(name).rstrip("0123456789")
    for vocabulary in ("m4", "m4-files"):
        macros = reading.words.get(vocabulary, {})
        if name in KNOWN.m4_macros:
            yield vocabulary, [each for each in macros if each.startswith(KNOWN.m4_macros[name])], "calls"
        elif held.has_m4 or not held.is_listed:
            foreign = (each for each in macros if not each.startswith(_KNOWN_M4))
            # A file of macros is full of words that only look like one.
            is_any = held.has_m4 and vocabulary == "m4"
            yield vocabulary, [each for each in foreign if is_any or word in each.lower()], "calls"


def as_tested_for(held: Contents, reading: Reading) -> Iterator[Words]:
    words = {*held.programs, *held.folders, *held.libraries, *_modules(held, reading)}
    yield "checks", _lowered(words - COMMON_FOLDERS), "may test for"


def of_plugin(name: str) -> tuple[str, ...]:
    """The options, fixtures and marks of a test runner's plug-in, if it is a known one."""
    own = names.identities(name)[:1]
    return next((row for plugin, row in KNOWN.plugins.items() if names.identities(plugin)[:1] == own), ())


def fits(module: str, globs: Iterable[str]) -> bool:
    return bool(_any_of(tuple(globs)).match(module.lower().replace("_", "-")))


@lru_cache(maxsize=1024)
def _any_of(globs: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(translate(glob.lower().replace("_", "-")) for glob in globs) or "(?!)")


def _modules(held: Contents, reading: Reading) -> list[str]:
    """Perl's as its code spells them, so that `Test-Requires` is not the key `test_requires`."""
    known = (each for each in held.modules if each[0] in reading.languages)
    return sorted({name.replace("-", "::") if space == "perl" else name for space, name in known})


def _lowered(words: Iterable[str]) -> list[str]:
    return sorted(word.lower() for word in words)


def _spellings(module: str) -> list[str]:
    return [module, module.replace("-", "_"), module.replace("_", "-")]
