"""A survey's rows for other programs: JSON Lines and CSV."""

import csv
import io

import msgspec

from buildaudit.model.text import printable
from buildaudit.survey.result import Row, Survey


def to_json_lines(survey: Survey) -> bytes:
    return msgspec.json.Encoder(order="deterministic").encode_lines(survey.builds)


def to_csv(survey: Survey) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(_columns(Row(source=""))))
    writer.writeheader()
    culprits = {source: culprit.title for culprit in survey.culprits for source in culprit.sources}
    for row in survey.builds:
        columns = _columns(row, culprits.get(row.source))
        writer.writerow({name: _inert(value) for name, value in columns.items()})
    return text.getvalue().encode()


def _columns(row: Row, culprit: str | None = None) -> dict[str, object]:
    failure = row.failure
    evidence = failure.evidence[0] if failure and failure.evidence else None
    return {
        "source": row.source,
        "name": row.name,
        "version": row.version,
        "release": row.release,
        "chroot": row.chroot,
        "outcome": row.outcome,
        "seconds": row.seconds,
        "packages": row.packages,
        "packages_complete": str(row.packages_complete).lower(),
        "kind": failure and failure.kind,
        "phase": failure and failure.phase,
        "summary": failure and failure.summary,
        "signature": failure and failure.signature,
        "place": evidence and evidence.place,
        "evidence": evidence and evidence.text,
        "suggested_requirements": failure and "; ".join(failure.suggested_requirements),
        "no_evidence": "; ".join(candidate.name for candidate in row.no_evidence),
        "had": "; ".join(row.had),
        "error": row.error,
        "notes": "; ".join(note.code for note in row.notes),
        "culprit": culprit,
        "change": row.change,
        "waits_for": "; ".join(row.waits_for),
    }


def _inert(value: object) -> object:
    """A spreadsheet runs a cell that begins like a formula, quoted or not."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
