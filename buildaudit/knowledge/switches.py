"""What the name and the value of a build's option say: what it is about, and whether it wants that."""

import re

from buildaudit.model.record import Record

_ASKING = ("use", "enable", "with", "want", "have", "build", "include")
_REFUSING = ("disable", "without", "no", "skip")
# The system's package is wanted where the project's own copy is not.
_OWN_COPY = {"bundle", "bundled", "builtin", "included", "internal", "vendored", "fetch", "download"}
_SYSTEMS = {"system", "external"}
_FILLER = {"module", "plugin", "backend", "library", "lib", "find", "package"}
_SOURCE_TREE = re.compile(r"\.\.?/|.*/build/|[a-z][\w+-]*-\d+\.\d")
_TRUE = {"on", "yes", "y", "true", "1", "enabled"}
_FALSE = {"off", "no", "n", "false", "0", "disabled", "none"}


class Switch(Record):
    words: tuple[str, ...]
    """Of its subject: `zlib` in `FOO_USE_SYSTEM_ZLIB`."""
    is_on: bool
    value: str | None
    """Where it chooses something, as `openblas` in `USE_BLAS=openblas`."""
    picks_copy: bool
    """It chooses between the system's package and the project's own copy, so the feature stays either way."""
    builds: bool
    """`BUILD_X` may be about a part of the project, or about its own copy of X."""


def truth_of(value: str) -> bool | None:
    return True if value.lower() in _TRUE else False if value.lower() in _FALSE else None


def switch_of(option: str, value: str) -> Switch | None:
    """None for an option that is no switch, such as a path or a name."""
    words, setting = re.findall(r"[a-z\d+.]+", option.lower()), value.lower()
    verbs = [at for at, word in enumerate(words[:-1]) if word in (*_ASKING, *_REFUSING)]
    is_boolean = setting in _TRUE | _FALSE
    # configure's options need no value. To CMake an empty one is false.
    is_bare = not setting and option.startswith("--")
    if not (verbs or is_boolean):
        return None
    is_on = is_bare or (bool(setting) and setting not in _FALSE and not setting.endswith("notfound"))
    subject = words[verbs[-1] + 1 :] if verbs else words
    refuses = any(words[at] in _REFUSING for at in verbs)
    own_copy = bool(_OWN_COPY.intersection([*subject, setting]) or _SOURCE_TREE.match(setting))
    # Without a verb, the first word can be the project's own name.
    filler = {*_OWN_COPY, *_SYSTEMS, "support", *(_FILLER if verbs else ())}
    switch = Switch(
        words=tuple(word for word in subject if word not in filler),
        is_on=is_on ^ refuses ^ own_copy,
        value=None if is_boolean or not setting else setting,
        picks_copy=own_copy or not _SYSTEMS.isdisjoint([*words, setting]),
        builds=bool(verbs) and words[verbs[-1]] == "build",
    )
    return switch if switch.words else None
