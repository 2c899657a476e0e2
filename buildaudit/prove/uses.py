"""What the baseline is known to have used: the files that it opened, and what the audit makes of it."""

from collections.abc import Iterable, Mapping
from typing import get_args

from msgspec.structs import replace

from buildaudit.audit.result import AuditedRequirement
from buildaudit.audit.run import audit_requirements
from buildaudit.inputs.source import Source
from buildaudit.knowledge.opened import kind_of_file
from buildaudit.model.record import Record
from buildaudit.model.recording import FileKind, Files, RecordedPackage, Recording
from buildaudit.prove.buildroots import Buildroots
from buildaudit.rebuild.trials import Ending

_EXAMPLES = 3


class Uses(Record, kw_only=True):
    """Packages go by their labels. A file that was only listed does not count as opened."""

    watched: bool = False
    opened: dict[str, list[str]] = {}
    """The most telling files first. Unless `watched`, only the examples in the log's record, if any."""
    opened_in_check: dict[str, list[str]] = {}
    audited: dict[str, AuditedRequirement] = {}
    """By a requirement's text, at the best grade."""
    shown: frozenset[str] = frozenset()
    """The packages whose use the log or the sources show, whatever was opened."""
    named: frozenset[str] = frozenset()
    """Those, and the packages that the log or the sources only point to."""
    suspected: dict[str, AuditedRequirement] = {}
    """The packages that `audited` does not clear, each with its line."""
    idle: frozenset[str] = frozenset()
    """What the tests only load, as the sources show: a plug-in that nothing uses, and what it brings."""

    def files(self, packages: Iterable[str]) -> list[str]:
        return _telling(path for name in sorted(packages) for path in self.opened.get(name, ()))


def beyond_probes(files: Iterable[str]) -> list[str]:
    """pkg-config opens every description in its folders when it looks for one that is not there."""
    return [path for path in files if kind_of_file(path) in ("content", "library")]


def uses_of(baseline: Source, ending: Ending, roots: Buildroots) -> Uses:
    """Where the engine saw no opened files, the record that `baseline` has takes their place."""

    def by_label(paths: Iterable[str]) -> dict[str, list[str]]:
        return {roots.labels[each]: found for each, found in roots.headers.by_owner(list(paths)).items()}

    def audit(record: Recording | None) -> tuple[AuditedRequirement, ...]:
        return audit_requirements(replace(baseline, build=replace(baseline.build, record=record)))

    def by_provider(lines: Iterable[AuditedRequirement]) -> dict[str, AuditedRequirement]:
        return {name: line for line in lines for name in roots.providers(line.requirement)}

    read, record = by_label(ending.read), baseline.build.record
    if watched := bool(read):
        record = Recording(tuple(_recorded(roots.packages[name].name, read[name]) for name in sorted(read)))
    elif record:
        read = by_label(path for each in record.packages for files in each.opened for path in files.examples)
    # An opened file may have served a probe alone, so what stands without the record is worth knowing.
    unrecorded = audit(None)
    audited = audit(record) if record else unrecorded
    carried = {name: line for line in audited for name in line.replace_with}
    suspected = by_provider(each for each in audited if each.verdict != "no-evidence")
    in_check = _without_listed(by_label(ending.read_in_check))
    cleared = by_provider(each for each in unrecorded if each.is_candidate).keys() - suspected.keys()
    return Uses(
        watched=watched,
        opened=_without_listed(read),
        opened_in_check=in_check,
        audited={each.requirement: each for each in audited},
        shown=frozenset(by_provider(each for each in unrecorded if each.verdict == "used")),
        named=frozenset(by_provider(each for each in unrecorded if each.evidence)),
        suspected=suspected | carried,
        idle=frozenset().union(*map(roots.brings, cleared & in_check.keys())).difference(suspected),
    )


def _recorded(name: str, paths: list[str]) -> RecordedPackage:
    kinds = list(map(kind_of_file, paths))
    groups = {
        wanted: [path for path, kind in zip(paths, kinds, strict=True) if kind == wanted]
        for wanted in get_args(FileKind)
    }
    opened = [Files(kind, len(found), tuple(found[:_EXAMPLES])) for kind, found in groups.items() if found]
    return RecordedPackage(name, tuple(opened))


def _without_listed(files: Mapping[str, list[str]]) -> dict[str, list[str]]:
    return {name: telling for name, paths in files.items() if (telling := _telling(paths))}


def _telling(paths: Iterable[str]) -> list[str]:
    ranks = {
        path: get_args(FileKind).index(kind) for path in paths if (kind := kind_of_file(path)) != "listed"
    }
    return sorted(ranks, key=ranks.__getitem__)
