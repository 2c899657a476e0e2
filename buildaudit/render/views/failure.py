"""A failure, as every command that meets one tells it."""

from collections.abc import Sequence

from buildaudit.model.failure import Failure
from buildaudit.render.report import Block, Excerpt, Facts

_MOST_NAMED = 6


def failure_headline(failure: Failure) -> str:
    return f"{f'in {failure.phase} ' if failure.phase else ''}({failure.kind}): {failure.summary}"


def failure_blocks(failure: Failure) -> list[Block]:
    def some(names: Sequence[str]) -> str | None:
        more = "at least " * bool(failure.cut) + f"{len(names) - _MOST_NAMED:,}"
        rest = [f"… and {more} more"] if len(names) > _MOST_NAMED else []
        return "\n".join([*names[:_MOST_NAMED], *rest]) or None

    suggestions = "\n".join(f"BuildRequires: {name}" for name in failure.suggested_requirements)
    facts = Facts(
        [
            ("Unresolved", some(failure.dependencies)),
            ("Patch", some(failure.patches)),
            ("Files", some(failure.files)),
            ("Tests", some(failure.tests)),
            ("Try adding", suggestions or None),
            ("Not given", failure.missing_log and f"{failure.missing_log}, which holds the cause"),
        ]
    )
    return [*(Excerpt(piece) for piece in failure.evidence[:1]), facts]
