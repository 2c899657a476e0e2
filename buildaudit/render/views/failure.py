"""A failure, as every command that meets one tells it."""

from buildaudit.model.failure import Failure
from buildaudit.render.report import Block, Excerpt, Facts

_MOST_NAMED = 6


def failure_headline(failure: Failure) -> str:
    return f"{f'in {failure.phase} ' if failure.phase else ''}({failure.kind}): {failure.summary}"


def failure_blocks(failure: Failure) -> list[Block]:
    suggestions = "\n".join(f"BuildRequires: {name}" for name in failure.suggested_requirements)
    facts = Facts(
        [
            ("Unresolved", _some(failure.dependencies)),
            ("Patch", _some(failure.patches)),
            ("Files", _some(failure.files)),
            ("Tests", _some(failure.tests)),
            ("Try adding", suggestions or None),
            ("Not given", failure.missing_log and f"{failure.missing_log}, which holds the cause"),
        ]
    )
    return [*(Excerpt(piece) for piece in failure.evidence[:1]), facts]


def _some(names: tuple[str, ...]) -> str | None:
    rest = [f"… and {len(names) - _MOST_NAMED:,} more"] if len(names) > _MOST_NAMED else []
    return "\n".join([*names[:_MOST_NAMED], *rest]) or None
