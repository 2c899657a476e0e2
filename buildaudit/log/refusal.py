"""Says what a file is, when it is no build log."""

import re

from buildaudit import rpmlead
from buildaudit.errors import BuildauditError
from buildaudit.knowledge.failure_rules import TRANSLATED_ERRORS
from buildaudit.log.events import COMMON_STATES, Event
from buildaudit.log.tables import first_row
from buildaudit.log.transcript import Transcript, decoded, pattern

EXPECTED = "Give a log of COPR, Koji, mock, OBS, rpmbuild or dnf, a result folder, or a snapshot."
FORMATS = (
    (rb"\xff\xfe|\xfe\xff", "UTF-16 text", "Save it as UTF-8, as with `iconv -f UTF-16 -t UTF-8`."),
    (rpmlead.MAGIC, "an RPM", "Give the log of its build. A source RPM's name must end in .src.rpm."),
    (rb"PK\x03\x04|(?s:.{257})ustar", "an archive", "Unpack it, and give the log or the folder."),
    (rb"\x7fELF|\x89PNG|%PDF|\xff\xd8\xff|GIF8", "a binary file", EXPECTED),
)
"""Known by their first bytes, and refused even if a log is somewhere inside."""
_FAILED_LIST = b"error: incorrect format: unknown tag"
_WEB_PAGE = re.compile(
    rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype html|!--|\?xml|(?:html|head|body|meta|script)\b)"
)


# Other programs say `Complete!`, `Requires: ` and `Building for target` too.
_COMMON = {
    *("complete", "running", "dependencies", "lookaside", "epoch", "image", "root", "task", "target"),
    *("builddep", "task-url", "manager"),
}


def proves_build_log(event: Event) -> bool:
    return event.kind not in _COMMON and event["name"] not in COMMON_STATES


def says_nothing(transcript: Transcript) -> bool:
    """Whether it is as mock leaves a log when it has nothing to put there."""
    is_empty = not transcript.search(pattern(r"\S"), 0) and not transcript.name.startswith("builder-live.log")
    return is_empty or transcript[:4096].startswith(_FAILED_LIST)


def is_web_page(head: bytes) -> bool:
    return _WEB_PAGE.match(head) is not None


def refuse_by_head(name: str, head: bytes) -> None:
    for magic, what, hint in FORMATS:
        if re.match(magic, head):
            raise BuildauditError(f"{name} is {what}, not a build log", hint)


def refusal(transcript: Transcript) -> BuildauditError:
    name, head = transcript.name, transcript[: 1 << 16]
    if not head.strip():
        return BuildauditError(f"{name} is empty", EXPECTED)
    if b"\0" in head:
        return BuildauditError(f"{name} is a binary file, not a build log", EXPECTED)
    if is_web_page(head):
        return BuildauditError(f"{name} is a web page, not a build log", "Save the raw log, or give its URL.")
    if head.startswith(_FAILED_LIST):
        return BuildauditError(
            f"{name} holds only rpm's errors: that version of mock could not list the packages",
            "Give root.log, or the whole result folder.",
        )
    if first_row(transcript, 0, len(head)) is not None:
        return BuildauditError(
            f"{name} has rows of a dnf table, but under no heading that is known",
            "If dnf spoke another language, run it again with LC_ALL=C.UTF-8.",
        )
    words = tuple(word.lower() for word in TRANSLATED_ERRORS)
    is_translated = any(line.lstrip().startswith(words) for line in decoded(head).lower().splitlines())
    return BuildauditError(
        f"{name} is not an RPM build log: it has no output of mock, rpmbuild or dnf, and no build error",
        "If this is a build's error in another language, run it again with LC_ALL=C.UTF-8."
        if is_translated
        else EXPECTED,
    )
