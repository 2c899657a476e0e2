"""Choosing one chroot or arch of a build, and the error for a build whose logs have gone."""

from collections.abc import Sequence

from buildaudit.errors import BuildauditError
from buildaudit.model.record import Record


class Gone(BuildauditError):
    """The service knows the build, and has nothing of it to read."""


class Choice(Record):
    name: str
    state: str
    reference: str


def choose(subject: str, kind: str, choices: Sequence[Choice], wanted: str | None) -> int:
    """The index of the one that is wanted, or of the only one."""
    names = [choice.name for choice in choices]
    if wanted in names:
        return names.index(wanted)
    if not choices:
        raise Gone(f"{subject} has no {kind} with a log", "See its page for what became of it.")
    if wanted is None and len(choices) == 1:
        return 0
    width = max(map(len, names))
    rows = "".join(f"\n  {choice.name:{width}}  {choice.state}" for choice in sorted(choices, key=str))
    problem = f"has no {kind} {wanted}. It has" if wanted else f"has more than one {kind}"
    example = next((choice for choice in choices if choice.state == "failed"), choices[0])
    raise BuildauditError(
        f"{subject} {problem}:{rows}", f"Choose one: add --chroot {example.name}, or give {example.reference}"
    )
