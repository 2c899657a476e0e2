"""Ranks the changes that are not packages: sources, patches, flags, options and settings."""

import re
from collections.abc import Iterator, Sequence

from buildaudit.diff.result import Change, Suspect
from buildaudit.model.failure import Failure

# The buildroot has little say in these.
_KINDS_OF_THE_SOURCES = ("source", "spec", "patch", "prep", "files-missing", "files-unpackaged")
_NAMED_IN_THE_ERROR = 60
_MOST_NAMED = 3


def input_suspects(
    failure: Failure | None,
    *,
    sources: Sequence[Change],
    patches: Sequence[Change],
    flags: Sequence[Change],
    options: Sequence[Change],
    settings: Sequence[Change],
) -> Iterator[Suspect]:
    error = "\n".join(piece.text for piece in failure.evidence[:3]) if failure else ""
    of_the_sources = 50 if failure and failure.kind in _KINDS_OF_THE_SOURCES else 0
    if sources:
        yield _sources(sources, error, of_the_sources)
    for name, points, changes in (
        ("patches", 40 + of_the_sources, patches),
        ("flags", 25, flags),
        ("options", 25, options),
        ("settings", 25, settings),
    ):
        if changes:
            named = [change for change in changes if _is_named(change, error)]
            reason = _listed([_in_words(change) for change in named or changes])
            yield Suspect(
                name,
                reason + "; named in the error" * bool(named),
                points + _NAMED_IN_THE_ERROR * bool(named),
            )


def _sources(changes: Sequence[Change], error: str, bonus: int) -> Suspect:
    what = {change.name for change in changes}
    words = [_in_words(change) for change in changes if change.name not in ("spec", "commit")]
    words += ["the spec differs"] * ("spec" in what) + ["another dist-git commit"] * ("commit" in what)
    # A service may commit the same sources anew for each build.
    points = 65 if what & {"name", "version"} else 40 if "spec" in what else 20
    if any(change.name == "spec" and _is_named(change, error) for change in changes):
        points += _NAMED_IN_THE_ERROR
        words.append("a changed line of it is named in the error")
    return Suspect("sources", "; ".join(words), points + bonus)


def _is_named(change: Change, error: str) -> bool:
    old, new = (set(re.findall(r"[\w.+()-]{5,}", text or "")) for text in (change.old, change.new))
    words = (old ^ new) - {"applied", "without", "installed", "false", "BuildRequires"}
    if change.name != "spec" and len(change.name) >= 5 and " " not in change.name:
        words.add(change.name)
    # A compiler names `-Wformat` as `-Werror=format`.
    return any(word.removeprefix("-W") in error for word in words if word != "-Werror") or (
        "-Werror" in words and "-Werror" in error
    )


def _in_words(change: Change) -> str:
    if change.old and change.new:
        return f"{change.name} {change.old} → {change.new}"
    return f"{change.name} now {change.new}" if change.new else f"{change.name} no longer {change.old}"


def _listed(words: list[str]) -> str:
    rest = [f"and {len(words) - _MOST_NAMED} more"] if len(words) > _MOST_NAMED else []
    return "; ".join([word if len(word) <= 90 else word[:89] + "…" for word in words[:_MOST_NAMED]] + rest)
