"""The form of a rule that turns a line of a log into an event."""

from typing import Literal

from buildaudit.model.record import Record

TRANSLATED_ERROR = (
    "Fehler|erreur|errore|erro|błąd|chyba|fel|fejl|virhe|hata|ошибка|помилка|错误|錯誤|エラー|오류"
)
"""rpm's word for an error, in other languages."""

Kind = Literal[
    "copr",
    "copr-task",
    "copr-url",
    "copr-version",
    "copr-done",
    "copr-failed",
    "lookaside",
    "obs",
    "obs-target",
    "obs-package",
    "obs-end",
    "mock",
    "session",
    "round",
    "round-end",
    "state",
    "mock-failed",
    "root",
    "enter",
    "image",
    "tooling",
    "listing",
    "copied",
    "command",
    "installer",
    "rpmbuild",
    "query",
    "unpack",
    "exit",
    "builddep",
    "manager",
    "table",
    "present",
    "running",
    "complete",
    "install-failed",
    "target",
    "epoch",
    "section",
    "files",
    "dependencies",
    "checked",
    "wrote",
    "rpm-failed",
]


class Cue(Record):
    kind: Kind
    markers: tuple[str, ...]
    pattern: str
    """Matched where the marker begins. Its named groups become the event's fields."""
    example: str
    before: str | None = None
    """Must end where the marker begins."""
    reach: int = 200
    """How far back `before` can begin."""
