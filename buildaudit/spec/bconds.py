"""Which BuildRequires each of a spec's `%bcond`s decides, found by evaluating the spec the other way."""

from msgspec.structs import replace

from buildaudit.errors import BuildauditError
from buildaudit.model.build import Build, SpecFile
from buildaudit.model.spec import Bcond, Requirement, Spec
from buildaudit.model.units import counted, size
from buildaudit.spec.distribution import expander_for
from buildaudit.spec.evaluate import evaluate_spec
from buildaudit.spec.macros import Expander

MOST_TEXT = 2 << 20
"""For all the evaluations together."""


def evaluate_with_bconds(file: SpecFile, build: Build) -> Spec:
    prepared = expander_for(build)
    spec = evaluate_spec(file, build, prepared)
    if not any(each.condition or each.written != each.text for each in spec.requirements):
        return spec
    # The changelog is often most of the text.
    file = replace(file, text=file.text.partition("\n%changelog")[0] + "\n")
    room = MOST_TEXT // len(file.text)
    bconds = []
    for name, is_on in list(spec.switches.items())[:room]:
        try:
            other = evaluate_spec(file, build, _flipped(prepared, name, is_on))
        except BuildauditError:
            continue
        if other.switches.get(name) is not is_on and (changed := _changed(spec, other, is_on)) != ((), ()):
            bconds.append(Bcond(name, is_on, *changed))
    notes = spec.notes
    if (left := len(spec.switches) - room) > 0:
        limit = f"the limit of {size(MOST_TEXT)} of text to evaluate"
        notes += (f"At {limit}, {counted(left, '%bcond')} of the spec went unpriced.",)
    return replace(spec, bconds=tuple(bconds), notes=notes)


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
