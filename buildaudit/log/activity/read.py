"""From the build's output to an Activity."""

from collections.abc import Iterable, Iterator, Sequence

from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.sections import BUILD_SCRIPTS
from buildaudit.log.activity import probes, tools
from buildaudit.log.activity.objects import compiled_in
from buildaudit.log.activity.paths import Paths
from buildaudit.log.activity.results import trace_results
from buildaudit.log.activity.scan import Scan, compiled
from buildaudit.log.activity.shell import Shell
from buildaudit.log.activity.warnings import Warnings
from buildaudit.log.transcript import Span, decoded
from buildaudit.model.activity import Access, Activity, TestResult

_UNBREQ = (
    r"unbreq plugin: BuildRequires '([^'\n]{1,500})' "
    r"(?:was not used|is needed because file (\S{1,500}) was accessed)"
)


def read_activity(logs: Sequence[Span], sections: Sequence[Span], requested: Iterable[str] = ()) -> Activity:
    """`requested` are the packages that BuildRequires asked for, whose names may also be commands."""
    scripts = [_without_packaging(section) for section in sections if section.name in BUILD_SCRIPTS]
    requested = list(requested)
    scan, shell, warnings = Scan([*KNOWN.echoed, *requested]), Shell(), Warnings()
    if scripts:
        rules = tools.rules(requested) | Paths().rules() | probes.rules() | warnings.rules() | shell.rules()
        scan.run(scripts, rules)
        trace_results(scan, _after(scripts[-1], logs))
    warned = warnings.take_groups()
    objects = compiled_in(scan, scripts)
    tests: tuple[TestResult, ...] = ()
    totals: dict[str, int] = {}
    if testing := [script for script in scripts if script.name in shell.testing_phases]:
        from buildaudit.log.activity.testsuites import TestSuites

        suites = TestSuites()
        scan.run(testing, suites.rules())
        tests, totals = suites.tests(), suites.totals()
    return Activity(
        commands=tuple(shell.commands),
        options=shell.options,
        reported_options=scan.reported_options,
        ignored_options=tuple(scan.ignored_options),
        flags=shell.flags,
        patches=tuple(shell.patches),
        probes=tuple(scan.probes.values()),
        warnings=warned,
        tests=tests,
        test_totals=totals,
        traces=tuple(scan.traces.values()),
        compiled=objects,
        incidents=tuple(scan.incidents.values()),
        unbreq=tuple(
            {(access.requirement, access.path): access for access in _unbreq(logs, scripts)}.values()
        ),
        languages=tuple(sorted(KNOWN.languages)),
        cut=tuple(sorted(scan.cut)),
    )


def _without_packaging(section: Span) -> Span:
    """rpm's lists of the result's files and dependencies follow the last script without a new section."""
    if section.name not in ("%install", "%check"):
        return section
    end = section.transcript.find(b"Processing files: ", section.start, section.end)
    return section if end < 0 else Span(section.transcript, section.start, end, section.name)


def _after(script: Span, logs: Sequence[Span]) -> Span:
    end = next((log.end for log in logs if log.transcript is script.transcript), script.end)
    return Span(script.transcript, script.end, end)


def _unbreq(logs: Sequence[Span], scripts: Sequence[Span]) -> Iterator[Access]:
    """mock's plugin speaks when rpmbuild has ended."""
    for log in logs:
        start = max((each.start for each in scripts if each.transcript is log.transcript), default=log.start)
        first = log.transcript.find(b"unbreq plugin: BuildRequires", start, log.end)
        if first >= 0:
            for found in log.transcript.finditer(compiled(_UNBREQ), first, log.end):
                path = decoded(found[2]) if found[2] else None
                yield Access(decoded(found[1]), path, log.transcript.evidence(*found.span(), context=1))
