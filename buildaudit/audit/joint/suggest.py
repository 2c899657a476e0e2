"""Conditionals for the lines that only some chroots need. Each is tried in the spec before it is given."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from buildaudit.audit.joint.conditions import Target, conditions_for, target_for
from buildaudit.audit.joint.lines import Line
from buildaudit.audit.joint.members import Member, have_one_spec
from buildaudit.audit.joint.result import JointRequirement, Suggestion
from buildaudit.errors import BuildauditError
from buildaudit.inputs.ending import SOURCE_BUILD_NOTE
from buildaudit.knowledge.names import has_entry_point
from buildaudit.spec.evaluate import evaluate_spec

_PROBE = "buildaudit-probe-"
_Split = tuple[str, list[Member], list[Member]]
"""A requirement, the builds that may need it, and those that do not."""


def with_suggestions(
    lines: Sequence[Line], judged: Sequence[JointRequirement], members: Sequence[Member]
) -> list[JointRequirement]:
    suggested = [_suggested(line, each, members) for line, each in zip(lines, judged, strict=True)]
    wrong = {index for member in members for index in _wrong_in(member, suggested)}
    reason = "no conditional has that effect at this place in the spec"
    return [
        replace(each, suggestions=(), no_suggestion_because=reason) if index in wrong else each
        for index, each in enumerate(suggested)
    ]


def _suggested(line: Line, judged: JointRequirement, members: Sequence[Member]) -> JointRequirement:
    suggestions = []
    for requirement, kept, spared in _splits(line, judged, members):
        if obstacle := _obstacle(line, members):
            return replace(judged, no_suggestion_because=obstacle)
        targets = _targets(members)
        found = conditions_for([targets[each] for each in kept], [targets[each] for each in spared])
        if found is None:
            return replace(
                judged, no_suggestion_because="no known macro of arch or release tells the builds apart"
            )
        suggestions.append(
            Suggestion(
                requirement=requirement,
                condition=found.wide,
                narrow_condition=found.narrow,
                chroots=tuple(each.label for each in kept),
                spared=tuple(each.label for each in spared),
                reaches_unseen=found.reaches_unseen,
            )
        )
    return replace(judged, suggestions=tuple(suggestions))


def _targets(members: Sequence[Member]) -> dict[Member, Target]:
    """A noarch package's spec does not see the arch that builds it."""
    arches = {rpm.arch for each in members for rpm in each.build.built if not rpm.is_source}
    targets = {each: target_for(each.build) for each in members}
    if arches == {"noarch"}:
        return {each: target._replace(arch="noarch") for each, target in targets.items()}
    return targets


def _splits(line: Line, judged: JointRequirement, members: Sequence[Member]) -> list[_Split]:
    in_force = [member for member, cell in zip(members, judged.chroots, strict=True) if cell.verdict]
    found = line.found
    spared = {}
    if judged.verdict == "used":
        spared[line.written or judged.requirement] = [each for each in found if found[each].is_candidate]
    elif judged.verdict == "no-evidence" and is_to_replace(line):
        spared = {
            name: [each for each in found if name not in found[each].replace_with]
            for name in judged.replace_with
        }
    return [
        (name, [each for each in in_force if each not in some], some) for name, some in spared.items() if some
    ]


def is_to_replace(line: Line) -> bool:
    """Guidelines ask for some carriers by name."""
    carriers = [each for each in line.found.values() if each.replace_with and not each.ignored]
    return bool(carriers) and not any(has_entry_point([*each.packages, each.name]) for each in carriers)


def _obstacle(line: Line, members: Sequence[Member]) -> str | None:
    for each in members:
        if not each.audit or any(note.code == SOURCE_BUILD_NOTE for note in each.build.notes):
            return f"no log of {each.label} was read"
    if not have_one_spec(members):
        return "the builds do not have one spec"
    if len({each.build.version for each in members} - {None}) > 1:
        return "the builds are of different versions"
    # Most logs of mock do not tell their options, so only a switch that the spec has counts.
    switches = {name for each in members if each.spec for name in each.spec.switches}
    tasks = [each.build.task for each in line.found]
    if any(
        len({(name in t.with_options, name in t.without_options) for t in tasks}) > 1 for name in switches
    ):
        return "the builds had different --with and --without options"
    if not (line.written and line.place):
        return "a macro makes it, together with other text"
    return None


def _wrong_in(member: Member, judged: Sequence[JointRequirement]) -> set[int]:
    """Evaluates the spec with a probe under each conditional, right before the line that it is for."""
    probes: dict[int, str] = defaultdict(str)
    expected: list[tuple[int, bool]] = []
    for index, each in enumerate(judged):
        is_in_force = any(cell.chroot == member.label and cell.index is not None for cell in each.chroots)
        for suggestion in each.suggestions if is_in_force else ():
            for condition in (suggestion.condition, suggestion.narrow_condition):
                probes[each.line or 0] += f"{condition}\nBuildRequires: {_PROBE}{len(expected)}\n%endif\n"
                expected.append((index, member.label in suggestion.chroots))
    if not (expected and (file := member.build.spec)):
        return set()
    text = "\n".join(probes.get(number, "") + line for number, line in enumerate(file.text.split("\n"), 1))
    try:
        spec = evaluate_spec(replace(file, text=text), member.build)
    except BuildauditError:
        return {index for index, _ in expected}
    active = {each.name: each.active for each in spec.requirements}
    return {index for n, (index, is_on) in enumerate(expected) if active.get(f"{_PROBE}{n}") is not is_on}
