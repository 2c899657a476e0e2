"""What the name and the value of a build's option say: what it is about, and whether it wants that."""

import re

from buildaudit.model.record import Record

_ASKING = ("use", "enable", "with", "want", "have", "build", "include")
_REFUSING = ("disable", "without", "no")
# The system's package is wanted where the project's own copy is not.
_OWN_COPY = {"bundled", "builtin", "included", "internal", "vendored"}
_FILLER = {
    "system",
    "external",
    "support",
    "module",
    "plugin",
    "backend",
    "library",
    "lib",
    "find",
    "package",
}
_TRUE = {"on", "yes", "y", "true", "1", "enabled"}
_FALSE = {"off", "no", "n", "false", "0", "disabled", "none"}


class Switch(Record):
    words: tuple[str, ...]
    """Of its subject: `zlib` in `FOO_USE_SYSTEM_ZLIB`."""
    is_on: bool
    value: str | None
    """Where it chooses something, as `openblas` in `USE_BLAS=openblas`."""


def switch_of(option: str, value: str) -> Switch | None:
    """None for an option that is no switch, such as a path or a name."""
    words, setting = re.findall(r"[a-z\d+.]+", option.lower()), value.lower()
    verbs = [at for at, word in enumerate(words[:-1]) if word in (*_ASKING, *_REFUSING)]
    is_boolean = setting in _TRUE | _FALSE
    # configure's options need no value. To CMake an empty one is false.
    is_bare = not setting and option.startswith("--")
    if not (verbs or is_boolean):
        return None
    is_on = is_bare or (bool(setting) and setting not in _FALSE)
    subject = words[verbs[-1] + 1 :] if verbs else words
    refuses = any(words[at] in _REFUSING for at in verbs)
    is_on ^= refuses ^ bool(_OWN_COPY.intersection(subject))
    # Without a verb, the first word can be the project's own name.
    filler = _OWN_COPY | (_FILLER if verbs else {"support", "system"})
    kept = tuple(word for word in subject if word not in filler)
    return Switch(kept, is_on, None if is_boolean or not setting else setting) if kept else None
