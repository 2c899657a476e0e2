"""The codes of findings. They are stable, because policies name them."""

from collections.abc import Iterable

from buildaudit.audit.result import Finding, Severity
from buildaudit.model.evidence import Evidence

CODES: dict[str, Severity] = {
    "build-failed": "error",
    "spec-mismatch": "error",
    "network-in-build": "error",
    "log-incomplete": "warning",
    "not-installed": "warning",
    "undeclared": "warning",
    "no-evidence": "warning",
    "foreign-arch-repo": "warning",
    "release-mismatch": "warning",
    "shadowed": "warning",
    "not-found": "warning",
    "masked-failure": "warning",
    "tests-failed": "warning",
    "ignored-option": "warning",
    "duplicate": "warning",
    "carrier": "info",
    "bundled": "info",
    "untested": "info",
    "switched-off": "info",
    "split": "info",
    "transitive": "info",
    "in-base": "info",
    "weak-dependency": "info",
    "unevaluated": "info",
}
"""In the order in which findings are listed."""


def finding(
    code: str,
    message: str,
    subjects: Iterable[str] = (),
    *,
    line: int | None = None,
    evidence: Iterable[Evidence] = (),
    severity: Severity | None = None,
) -> Finding:
    return Finding(
        code=code,
        severity=severity or CODES[code],
        message=message,
        subjects=tuple(subjects),
        line=line,
        evidence=tuple(evidence),
    )
