"""Which BuildRequires each of a spec's `%bcond`s decides, found by evaluating the spec the other way."""

from collections import deque

from msgspec.structs import replace

from buildaudit.errors import BuildauditError
from buildaudit.model.build import Build, SpecFile
from buildaudit.model.spec import Bcond, Requirement, Spec
from buildaudit.model.units import counted
from buildaudit.spec.distribution import expander_for
from buildaudit.spec.evaluate import evaluate_spec
from buildaudit.spec.macros import Expander

MOST_WORK = 30_000_000
"""For all the evaluations together, in the expander's units. It takes a few seconds at most."""


def evaluate_with_bconds(file: SpecFile, build: Build) -> Spec:
    prepared = expander_for(build)
    spec = evaluate_spec(file, build, prepared.copy())
    if not any(each.condition or each.written != each.text for each in spec.requirements):
        return spec
    # The scripts, the file lists and the changelog are most of the text.
    preambles = file.text.partition("\n%prep")[0].partition("\n%changelog")[0].count("\n") + 1
    last_line = max(preambles, *(each.line or 0 for each in spec.requirements))
    waiting, bconds, notes, work = deque(spec.switches.items()), [], [*spec.notes], 0
    while waiting and work < MOST_WORK:
        name, is_on = waiting.popleft()
        expander = _flipped(prepared, name, is_on)
        try:
            other = evaluate_spec(file, build, expander, last_line)
        except BuildauditError as error:
            notes.append(f"The %bcond {name} went unpriced. With it {'off' if is_on else 'on'}: {error}.")
        else:
            changed = _changed(spec, other, is_on)
            if other.switches.get(name) is not is_on and any(changed):
                bconds.append(Bcond(name, is_on, *changed))
        work += expander.budget.work_done - prepared.budget.work_done + len(file.text)
    if waiting:
        notes.append(f"At the limit of work, {counted(len(waiting), '%bcond')} of the spec went unpriced.")
    return replace(spec, bconds=tuple(bconds), notes=tuple(notes))


def _flipped(prepared: Expander, name: str, is_on: bool) -> Expander:
    expander = prepared.copy()
    old, new = ("with", "without") if is_on else ("without", "with")
    while expander.table.get(f"_{old}_{name}"):
        expander.table.undefine(f"_{old}_{name}")
    expander.table.define(f"_{new}_{name}", f"--{new}-{name}")
    return expander


def _changed(spec: Spec, other: Spec, is_on: bool) -> tuple[tuple[Requirement, ...], tuple[Requirement, ...]]:
    on, off = (spec, other) if is_on else (other, spec)
    return _only_in(on, off), _only_in(off, on)


def _only_in(spec: Spec, other: Spec) -> tuple[Requirement, ...]:
    possible = {(each.line, each.text) for each in other.requirements if each.active is not False}
    return tuple(each for each in spec.requirements if each.active and (each.line, each.text) not in possible)
