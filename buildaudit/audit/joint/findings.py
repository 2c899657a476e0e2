"""The builds' findings and notes, each once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import asdict, replace

from buildaudit.audit.codes import CODES, finding
from buildaudit.audit.joint.lines import Line
from buildaudit.audit.joint.members import Member, have_one_spec
from buildaudit.audit.joint.result import JointFinding, JointNote, JointRequirement
from buildaudit.audit.joint.suggest import is_to_replace
from buildaudit.audit.result import Finding
from buildaudit.model.build import Note
from buildaudit.model.units import counted, listed

_OF_VERDICTS = ("no-evidence", "carrier")
# These can be read as advice to drop a line.
_AGAINST_LINES = ("untested", "switched-off", "bundled", "in-base")


def joint_findings(
    members: Sequence[Member], lines: Sequence[Line], judged: Sequence[JointRequirement]
) -> tuple[JointFinding, ...]:
    found = [*_repeated(members, lines), *filter(None, map(_of_verdict, lines, judged))]
    for member in members:
        if member.error:
            message = f"The build could not be read: {member.error.message.rstrip('.')}."
            found.append(_in(finding("log-incomplete", message), [member]))
    return tuple(sorted(found, key=lambda each: list(CODES).index(each.code)))


def _in(found: Finding, members: Sequence[Member]) -> JointFinding:
    return JointFinding(**asdict(found), chroots=tuple(each.label for each in members))


def _repeated(members: Sequence[Member], lines: Sequence[Line]) -> Iterator[JointFinding]:
    is_one_spec = have_one_spec(members)
    alike: dict[Finding, dict[Member, Finding]] = defaultdict(dict)
    for member in members:
        for each in member.audit.findings if member.audit else ():
            if each.code not in _OF_VERDICTS:
                alike[replace(each, evidence=(), line=each.line if is_one_spec else None)][member] = each
    for copies in alike.values():
        first, *others = copies.values()
        if any(each.line != first.line for each in others):
            first = replace(first, line=None)
        asking = {each for line in lines if {*line.names} & {*first.subjects} for each in line.found}
        asking.update(each for each in members if not each.audit)
        if first.code in _AGAINST_LINES and asking - copies.keys():
            first = replace(first, message=f"{first.message} The other chroots may need the spec as it is.")
        yield _in(first, [*copies])


def _of_verdict(line: Line, judged: JointRequirement) -> JointFinding | None:
    if judged.verdict != "no-evidence":
        return None
    text, members = judged.requirement, [*line.found]
    if replace(judged, ignored=False).is_candidate:
        code, message = "no-evidence", f"Nothing in any of the builds shows that {text} was used."
    elif is_to_replace(line):
        code, message = "carrier", f"Nothing shows that {text} itself was used. Replace it {_by(line)}."
    else:
        return None
    evidence = line.found[members[0]].evidence
    return _in(finding(code, message, line.names, line=judged.line, evidence=evidence), members)


def _by(line: Line) -> str:
    groups = defaultdict(list)
    for member, each in line.found.items():
        groups[listed(each.replace_with, 9) or "nothing"].append(member.label)
    if len(groups) == 1:
        return f"by {next(iter(groups))}"
    return "; ".join(f"by {names} in {listed(labels, 3)}" for names, labels in groups.items())


def joint_notes(members: Sequence[Member], lines: Sequence[Line]) -> Iterator[JointNote]:
    read = [each for each in members if each.audit]
    specs = defaultdict(list)
    for each in read:
        specs[each.spec_text].append(each.label)
    if len(specs) > 1:
        sides = "; ".join(listed(labels, 3) + " without one" * (not text) for text, labels in specs.items())
        message = f"The builds have different specs ({sides}), so lines are matched by name. Try --spec."
        yield JointNote("specs-differ", message)
    if len(versions := sorted({each.build.version for each in read if each.build.version})) > 1:
        yield JointNote("versions-differ", f"The builds are of different versions: {listed(versions)}.")
    if have_one_spec(members) and (spec := read[0].spec):
        places = {line.place for line in lines}
        if idle := [each.text for each in spec.requirements if each.line not in places]:
            message = f"{counted(len(idle), 'BuildRequires', 'BuildRequires')} of the spec went unjudged"
            yield JointNote("not-in-force", f"{message}, being in force in none of these: {listed(idle)}.")
    alike: dict[Note, dict[str, None]] = defaultdict(dict)
    for each in read:
        for note in each.audit.notes if each.audit else ():
            alike[note][each.label] = None
    yield from (JointNote(note.code, note.message, tuple(labels)) for note, labels in alike.items())
