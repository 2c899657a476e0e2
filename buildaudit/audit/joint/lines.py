"""Lines up the builds' requirements, and gives each line one verdict."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from buildaudit.audit.joint.members import Member, have_one_spec
from buildaudit.audit.joint.result import InChroot, JointRequirement
from buildaudit.audit.result import AuditedRequirement, Status, Verdict
from buildaudit.knowledge.names import without_isa
from buildaudit.model.units import listed

_STATUSES: tuple[Status, ...] = ("not-installed", "installed", "unknown", "in-base")


@dataclass(eq=False)
class Line:
    """One requirement of the spec, in the builds where it is in force."""

    place: int | None
    """Its line, where the builds have one spec."""
    written: str | None
    found: dict[Member, AuditedRequirement] = field(default_factory=dict)
    indexes: dict[Member, int] = field(default_factory=dict)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.name for each in self.found.values()))


def line_up(members: Sequence[Member]) -> list[Line]:
    """By their place in the spec, since a macro can give one line another name in each chroot."""
    is_one_spec = have_one_spec(members)
    lines: dict[object, Line] = {}
    for member in members:
        seen: Counter[object] = Counter()
        for index, (audited, column, written) in enumerate(_placed(member)):
            place = audited.line if is_one_spec else None
            key = (place, column if place and column else without_isa(audited.name))
            seen[key] += 1
            line = lines.setdefault((key, seen[key]), Line(place, written if is_one_spec else None))
            line.found[member], line.indexes[member] = audited, index
    return sorted(lines.values(), key=lambda line: (line.place is None, line.place or 0))


def _placed(member: Member) -> Iterator[tuple[AuditedRequirement, int | None, str | None]]:
    declared = defaultdict(list)
    for each in member.spec.requirements if member.spec else ():
        if each.active is not False:
            declared[each.line, each.text].append((each.column, each.written))
    for audited in member.audit.requirements if member.audit else ():
        places = declared[audited.line, audited.requirement]
        yield audited, *(places.pop(0) if places else (None, None))


def judge_line(line: Line, lines: Sequence[Line], members: Sequence[Member]) -> JointRequirement:
    cells = tuple(_cell(line, lines, member) for member in members)
    found = list(line.found.values())
    verdict, reason = _verdict(cells, members)
    is_alike = len({each.requirement for each in found}) == 1
    numbers = {each.line for each in found} - {None}
    replacements = {name for each in found for name in each.replace_with} if verdict != "used" else ()
    return JointRequirement(
        requirement=found[0].requirement if is_alike else line.written or found[0].requirement,
        name=found[0].name,
        line=numbers.pop() if len(numbers) == 1 else None,
        condition=found[0].condition,
        status=min((each.status for each in found), key=_STATUSES.index),
        verdict=verdict,
        reason=reason,
        replace_with=tuple(sorted(replacements)),
        ignored=verdict == "no-evidence" and all(each.ignored for each in found),
        chroots=cells,
    )


def _cell(line: Line, lines: Sequence[Line], member: Member) -> InChroot:
    if own := line.found.get(member):
        return InChroot(
            chroot=member.label,
            verdict=own.verdict,
            status=own.status,
            reason=own.reason,
            replace_with=own.replace_with,
            index=line.indexes[member],
        )
    if doubt := _why_not_surely_absent(line, lines, member):
        return InChroot(chroot=member.label, verdict="unknown", status="unknown", reason=doubt)
    reason = "the spec does not ask for it there" if member.spec else "the log did not ask for it"
    return InChroot(chroot=member.label, verdict=None, reason=reason)


def _why_not_surely_absent(line: Line, lines: Sequence[Line], member: Member) -> str | None:
    audit = member.audit
    if audit is None:
        return member.obstacle
    if member.spec is None and (member.obstacle or not audit.requirements):
        return member.obstacle or "the logs do not show what was asked for"
    if member.build.may_lack_settings:
        return "the build's options are not all known, so the line may have been in force"
    if line.place is None and member.spec and not member.spec.complete:
        return "a line that could not be evaluated may ask for it"
    packages = {name for each in line.found.values() for name in (each.name, *each.packages)}
    if any(each.name in packages for each in audit.undeclared):
        return "the build asked for it, though the line does not seem to be in force"
    for other in lines:
        own = other.found.get(member)
        if own and not own.is_candidate and _may_be_one(line, other):
            return f"{own.requirement} may be the same line under another name"
    return None


def _may_be_one(line: Line, other: Line) -> bool:
    """Whether `other` may be what `line` turns into in the builds that lack it."""
    if line.found.keys() <= other.found.keys():
        return False
    if line.place is None:
        return True
    if other.place is None:
        return line.written is None or "%" in line.written
    return other.place == line.place and not (line.written and other.written)


def _verdict(cells: Sequence[InChroot], members: Sequence[Member]) -> tuple[Verdict, str]:
    in_force = [cell for cell in cells if cell.verdict]

    def reason_of(some: Sequence[InChroot]) -> str:
        alike = [cell.chroot for cell in some if cell.reason == some[0].reason]
        return some[0].reason if len(alike) == len(in_force) else f"in {listed(alike, 3)}, {some[0].reason}"

    verdict: Verdict
    for verdict in ("used", "unknown"):
        if some := [cell for cell in cells if cell.verdict == verdict]:
            return verdict, reason_of(some)
    if obstacle := why_unjudged(members):
        return "unknown", obstacle
    if carriers := [cell for cell in cells if cell.replace_with]:
        return "no-evidence", reason_of(carriers)
    return "no-evidence", "no chroot shows a use"


def why_unjudged(members: Sequence[Member]) -> str | None:
    """A build that was not judged may have failed for a line that the spec's conditions hide from it."""
    obstacle = next((each.obstacle for each in members if each.obstacle), None)
    where = [each.label for each in members if each.obstacle == obstacle]
    return obstacle and f"{obstacle} in {listed(where, 3)}"
