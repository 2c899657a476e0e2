"""Programs that ran outside the shell's trace: make echoed them, or their output gives them away."""

from collections.abc import Iterable

from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.ecosystems.general.libraries import DEVEL_ENDINGS
from buildaudit.log.activity.scan import Reader, Scan, compiled
from buildaudit.log.transcript import decoded

_SIGNATURES = {text: trace for trace, texts in KNOWN.signatures.items() for text in texts}
_LEADS = (b"-linux-", b"-linux-gnu-", b"INFO:root:")
# An option, a file or a report of work. A configure step's summary also has the form `name: word`.
_AS_COMMAND = (
    r"\s+(?:--?[A-Za-z]|[\w./-]*\w\.[a-z]\w{0,5}(?!\S))"
    r"|: (?:[a-z]+: |(?!(?i:missing|using|nothing))[A-Za-z]+ing\s|Signature |Good |no work )"
)
# After these, a name is that of one of the project's files or targets.
_NAMES_FILES = r"(?<!\S)(?:(?:\S*/)?(?:cp|mv|rm|ln|cat|touch|diff)(?: +-\S+)*|target|#include) +$"
# A step of a make that does not echo its commands.
_TERSE_STEP = r"(?:CC\s+(?:\[M\]\s+)?\S+\.l?o|compiling \S+\.c)(?!\S)"


def rules(requested: Iterable[str]) -> dict[str, Reader]:
    names = [name for name in requested if len(name) > 1 and not name.endswith(DEVEL_ENDINGS)]
    return {
        **{name + end: _named for name in (*KNOWN.echoed, *names) for end in " \n:"},
        **dict.fromkeys(_SIGNATURES, _signature),
        **dict.fromkeys(KNOWN.announcements, _announced),
        **dict.fromkeys((" CC ", "\nCC ", " compiling ", "\ncompiling "), _terse_step),
    }


def _named(scan: Scan, marker: str, at: int) -> int | None:
    name = marker[:-1]
    end = at + len(name)
    if ("command", name) not in scan.traces and (
        scan.starts_word(at) or scan.log[max(0, at - 16) : at].endswith(_LEADS)
    ):
        scan.trace("command" if _ran(scan, at, end) else "mention", name, at, min(end + 80, scan.span.end))
    return scan.hand_on(end)


def _ran(scan: Scan, at: int, end: int) -> bool:
    return bool(scan.match(_AS_COMMAND, end)) and not scan.log.search(
        compiled(_NAMES_FILES), max(0, at - 40), at
    )


def _terse_step(scan: Scan, marker: str, at: int) -> None:
    if found := scan.match(_TERSE_STEP, at + 1):
        scan.trace("command", "cc", at + 1, found.end())
        scan.trace("hidden", "make", at + 1, found.end())


def _signature(scan: Scan, marker: str, at: int) -> None:
    start = at + marker[0].isspace()
    scan.trace(*_SIGNATURES[marker], start, at + len(marker) + 40)


def _announced(scan: Scan, marker: str, at: int) -> None:
    form = KNOWN.announcements[marker]
    if found := scan.match(form.pattern, at + len(marker)):
        for name in form.names(decoded(found[1])):
            scan.trace(form.kind, name, at, found.end(), probed=form.probed)
