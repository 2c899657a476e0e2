"""The words of a failure that can point at something outside the project."""

import re

from buildaudit.model.build import Build

_BUILD_FOLDER = re.compile(r"/[^\s'\"]{0,200}?/BUILD(?:ROOT)?/(?:[^/\s]+-build/)?[^/\s]+/?")
_OWN_PLACE = re.compile(r"(?<!\S)(?!/(?:usr|opt)/)[\w./+-]+\.\w+(?=:\d)")
_OPTION = re.compile(r" --?[A-Za-z]")
_MOST_OPTIONS_IN_A_MESSAGE = 3
_LACKS = re.compile(
    r"No such file|not found|No module named|No package|is required|is not installed"
    r"|(?:cannot|can't|could not|couldn't|unable to|failed to) (?:find|locate|load such)",
    re.IGNORECASE,
)


class ErrorText:
    """From the closest to the error to the farthest: `first`, `involved` and `context`."""

    def __init__(self, failed: Build) -> None:
        failure = failed.failure
        evidence = failure.evidence[:3] if failure else ()
        self._own_name = failed.name
        lines = [self._foreign(piece.text) for piece in evidence] or [""]
        around = [self._foreign(line) for piece in evidence for line in (*piece.before, *piece.after)]
        involved = failure.involved if failure else ()
        self.whole = "\n".join([*lines, *involved, *around])
        # The project's file may be named after what it uses, or by chance.
        places = _OWN_PLACE.findall("\n".join(lines))
        self.first, *later = (_OWN_PLACE.sub("", line) for line in lines)
        self.involved = "\n".join([*involved, *later])
        # A command line names every library of the build, and dnf lists what it already has.
        messages = [line for line in around if len(_OPTION.findall(line)) <= _MOST_OPTIONS_IN_A_MESSAGE]
        self.context = "" if failure and failure.kind == "dependency" else "\n".join([*places, *messages])
        self.lacks_something = bool(_LACKS.search(self.first))

    def _foreign(self, text: str) -> str:
        """The project's own name says nothing about other packages."""
        text = _BUILD_FOLDER.sub("", text)
        if self._own_name:
            text = re.sub(rf"(?<![\w/-]){re.escape(self._own_name)}(?=[-.:\s/]|$)", "", text)
        return text
