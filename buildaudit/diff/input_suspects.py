"""Ranks the changes that are not packages: sources, patches, flags, options and settings."""

import re
from collections.abc import Iterator, Sequence

from buildaudit.diff.error_text import ErrorText
from buildaudit.diff.result import Change, Suspect
from buildaudit.knowledge.mentions import is_ordinary
from buildaudit.model.build import Build

# The buildroot has little say in these.
_KINDS_OF_THE_SOURCES = ("source", "spec", "patch", "prep", "files-missing", "files-unpackaged")
_NAMED_IN_THE_ERROR = 60
_ANOTHER_ARCH = 70
_MOST_NAMED = 3
_WORDS_OF_ANY_CHANGE = {"applied", "without", "install", "installed", "false", "buildroot", "configure"}


def input_suspects(
    failed: Build,
    *,
    sources: Sequence[Change],
    patches: Sequence[Change],
    flags: Sequence[Change],
    options: Sequence[Change],
    settings: Sequence[Change],
) -> Iterator[Suspect]:
    failure, text = failed.failure, ErrorText(failed)
    error = _words(f"{text.first}\n{text.involved}")
    of_the_sources = 50 if failure and failure.kind in _KINDS_OF_THE_SOURCES else 0
    if sources:
        yield _sources(sources, error, of_the_sources)
    for name, points, changes in (
        ("patches", 40 + of_the_sources, patches),
        ("flags", 25, flags),
        ("options", 25, options),
        ("settings", _ANOTHER_ARCH if any(change.name == "arch" for change in settings) else 25, settings),
    ):
        if changes:
            named = [change for change in changes if _is_named(change, error)]
            reason = _listed([_in_words(change) for change in named or changes])
            yield Suspect(
                name,
                reason + "; named in the error" * bool(named),
                points + _NAMED_IN_THE_ERROR * bool(named),
                tied=bool(named) or points > 40,
            )


def _sources(changes: Sequence[Change], error: set[str], bonus: int) -> Suspect:
    what = {change.name for change in changes}
    words = [_in_words(change) for change in changes if change.name not in ("spec", "commit")]
    words += ["the spec differs"] * ("spec" in what) + ["another dist-git commit"] * ("commit" in what)
    # A service may commit the same sources anew for each build.
    points = 65 if what & {"name", "version"} else 40 if "spec" in what else 20
    named = any(change.name == "spec" and _is_named(change, error) for change in changes)
    if named:
        points += _NAMED_IN_THE_ERROR
        words.append("a changed line of it is named in the error")
    return Suspect("sources", "; ".join(words), points + bonus, tied=named or bool(bonus))


def _words(text: str) -> set[str]:
    # A compiler names `-Wformat` as `-Werror=format`, and CMake names `-DX` as `X`.
    found = re.findall(r"[\w.+-]*[\w+]", text)
    return {re.sub(r"^-[WD](?!error$)", "", word) for word in found}


def _is_named(change: Change, error: set[str]) -> bool:
    if change.name in ("arch", "chroot"):
        # Paths name these whatever the cause.
        return False
    words = _words(change.old or "") ^ _words(change.new or "")
    if change.name != "spec" and " " not in change.name:
        words |= _words(change.name)
    return any(len(word) >= 5 and not is_ordinary(word) for word in (words & error) - _WORDS_OF_ANY_CHANGE)


def _in_words(change: Change) -> str:
    if change.old and change.new:
        return f"{change.name} {change.old} → {change.new}"
    return f"{change.name} now {change.new}" if change.new else f"{change.name} no longer {change.old}"


def _listed(words: list[str]) -> str:
    rest = [f"and {len(words) - _MOST_NAMED} more"] if len(words) > _MOST_NAMED else []
    return "; ".join([word if len(word) <= 90 else word[:89] + "…" for word in words[:_MOST_NAMED]] + rest)
