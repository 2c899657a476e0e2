"""A spec's BuildRequires for the chroot of a build, from its text alone."""

from buildaudit.errors import BuildauditError
from buildaudit.model.build import Build, SpecFile
from buildaudit.model.spec import Spec
from buildaudit.spec.distribution import expander_for, target_of
from buildaudit.spec.doubts import MARK
from buildaudit.spec.limits import check_text
from buildaudit.spec.macros import Expander
from buildaudit.spec.walk import Walk, explain

_LINES_NAMED = 5


def evaluate_spec(
    spec: SpecFile, build: Build, expander: Expander | None = None, last_line: int | None = None
) -> Spec:
    """Runs no shell and no Lua. The last two arguments are for a caller that evaluates often."""
    text = plain_text(spec)
    expander = expander or expander_for(build)
    expander.budget.allow_for(text)
    expander.table.adopt_names_of(text)
    walk = Walk(spec.name, expander)
    walk.read(text, last_line, stop_at_noarch=True)
    if walk.noarch is not False:
        # rpm starts again for the new arch, and keeps the macros of its first pass.
        with expander.table.provided(walk.noarch):
            expander.table.define("_target_cpu", "noarch")
        walk = Walk(spec.name, expander)
        walk.read(text, last_line)
    if not (walk.tags or walk.requirements):
        raise BuildauditError(f"{spec.name} is no spec: it has no Name, Version or BuildRequires")
    known = {name: value for name, value in walk.tags.items() if not MARK.search(value)}
    return Spec(
        file=spec.name,
        name=known.get("name"),
        version=known.get("version"),
        release=known.get("release"),
        requirements=tuple(walk.requirements),
        requires={name: tuple(found) for name, found in walk.requires.items()},
        sources={"" if MARK.search(name) else name: is_sure for name, is_sure in walk.sources.items()},
        generates_requirements=walk.generates,
        has_check=walk.checks,
        switches=expander.switches,
        notes=_notes(walk, build),
        complete=not walk.unread,
    )


def plain_text(spec: SpecFile) -> str:
    """Without a byte order mark and carriage returns. Every line and column stays where it was."""
    check_text(spec.name, spec.text)
    return MARK.sub("\ufffd", spec.text).replace("\r\n", "\n").replace("\ufeff", " ")


def _notes(walk: Walk, build: Build) -> tuple[str, ...]:
    notes = [
        f"Line {line} may add BuildRequires, and was not evaluated ({explain(doubt)})."
        for line, doubt in list(walk.unread.items())[:_LINES_NAMED]
    ]
    if len(walk.unread) > _LINES_NAMED:
        notes.append(f"The same goes for {len(walk.unread) - _LINES_NAMED} more of its lines.")
    if any(requirement.unknown_because for requirement in walk.requirements) and None in target_of(build):
        notes.append("The chroot is not known, so conditions on it are unknown. Name it with --chroot.")
    return tuple(notes)
