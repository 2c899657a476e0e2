"""An audit as GitHub's workflow commands, which it shows on the spec's lines."""

from buildaudit.audit.result import Audit
from buildaudit.model.text import printable

_LEVELS = {"error": "error", "warning": "warning", "info": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(audit: Audit, spec_path: str | None) -> str:
    """`spec_path` is relative to the repository. Whatever fails the gate is an error."""
    gate = audit.gate
    lines = [
        _command(
            "error" if gate and index in gate.failing else _LEVELS[finding.severity],
            finding.message,
            file=spec_path,
            line=str(finding.line) if spec_path and finding.line else None,
            title=finding.code,
        )
        for index, finding in enumerate(audit.findings)
        # Guidelines want such lines declared.
        if finding.code != "in-base" or (gate and index in gate.failing)
    ]
    for check in gate.budgets if gate else ():
        if check.result != "met":
            message = f"{check.budget}: {check.message}; the limit is {check.limit}"
            lines.append(_command("error", message, title=f"budget {check.result}"))
    for ignore in gate.unused_ignores if gate else ():
        lines.append(_command("notice", f"`{ignore}` matches no finding", title="unused ignore"))
    lines += [_command("notice", note.message, title=note.code) for note in audit.notes]
    return "".join(lines)


def _command(level: str, message: str, **properties: str | None) -> str:
    given = (
        f"{key}={printable(value).translate(_IN_PROPERTY)}" for key, value in properties.items() if value
    )
    return f"::{level} {','.join(given)}::{printable(message).translate(_IN_MESSAGE)}\n"
