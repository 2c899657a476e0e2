"""Where the recorder goes in a spec. Every other byte stays as it is."""

import re

from buildaudit.errors import BuildauditError
from buildaudit.spec.edit import to_bytes
from buildaudit.spec.limits import check_text
from buildaudit.spec.recorder.macros import recorder_lines, without_recorder
from buildaudit.spec.syntax import line_end

_SIGN_OF_SPEC = re.compile(r"^\ufeff?[ \t]*+(?:Name[ \t]*:|%(?:description|include)\b)", re.MULTILINE | re.I)
_CHANGELOG = re.compile(r"%changelog\b", re.IGNORECASE)
_CONDITION = re.compile(r"^[ \t]*+%(if(?:n?arch|n?os)?|endif)\b", re.MULTILINE)


def with_recorder(spec: bytes, name: str) -> bytes:
    """A recorder that is already there is replaced. `name` is the spec's, for errors."""
    text = spec.decode(errors="surrogateescape")
    check_text(name, text)
    if not _SIGN_OF_SPEC.search(text):
        raise BuildauditError(f"{name} is not a spec", "Give the .spec file itself.")
    text = without_recorder(text)
    place = _place(text, name)
    before = text[:place]
    if not before.endswith("\n"):
        before += "\n"
    return to_bytes(before + "".join(f"{line}\n" for line in recorder_lines()) + text[place:])


def _place(text: str, name: str) -> int:
    """As late as can be, so that no line number moves and the spec's own macros are defined.

    That is before %changelog, since rpmautospec replaces all that follows it.
    """
    position = depth = 0
    while position < len(text):
        if depth == 0 and _CHANGELOG.match(text, position):
            return position
        end = line_end(text, position)
        if end is None:
            line = text.count("\n", 0, position) + 1
            raise BuildauditError(f"{name} has a macro on line {line} that is never closed", "Close it.")
        # A continued command can hold conditions too.
        depth += sum(-1 if word == "endif" else 1 for word in _CONDITION.findall(text, position, end))
        position = end + 1
    return len(text)
