"""The report of `show`."""

from collections import Counter
from collections.abc import Sequence

from buildaudit.knowledge.builders import builder_of
from buildaudit.model import units
from buildaudit.model.activity import Activity
from buildaudit.model.build import Build
from buildaudit.model.package import Package
from buildaudit.model.recording import Recording
from buildaudit.render.report import (
    Bar,
    Block,
    Cell,
    Code,
    Excerpt,
    Facts,
    Item,
    Items,
    Report,
    Section,
    Table,
    Tile,
    Timeline,
    Tone,
    Treemap,
    size_cell,
)
from buildaudit.render.views.failure import failure_blocks, failure_headline

_STAGES = {"base": "base", "static": "BuildRequires", "dynamic": "generated", None: "stage unknown"}
_TONES: dict[str, Tone] = {"success": "good", "failure": "bad", "incomplete": "warn"}


def show_report(build: Build) -> Report:
    nvr = "-".join(part for part in (build.name, build.version, build.release) if part) or "Unnamed build"
    place = build.chroot or build.arch
    failure = build.failure
    sections = [
        Section("failure", None, failure_blocks(failure) if failure else []),
        Section("summary", None, [_summary(build)]),
        Section("buildroot", None, [_package_sets(build), _treemap(build.packages)]),
        Section(
            "notes", None, [Items([Item("Note", note.message, "warn") for note in build.notes], limit=3)]
        ),
        Section("timeline", "Time", [_timeline(build)]),
        Section(
            "evidence", "All evidence", [Excerpt(e) for e in failure.evidence] if failure else [], detail=True
        ),
        Section("task", "Task", _task(build), detail=True),
        Section("packages", "Packages", [_packages(build.packages)], detail=True),
        Section("bootstrap", "Bootstrap packages", [_packages(build.bootstrap_packages)], detail=True),
        Section("phases", "Phases", [_phases(build)], detail=True),
        *_activity(build.activity),
        Section("record", "Opened files", [_record(build.record)] if build.record else [], detail=True),
        Section("built", "RPMs built", [_built(build)], detail=True),
    ]
    return Report(f"{nvr} for {place}" if place else nvr, _answer(build), sections, _TONES[build.outcome])


def _answer(build: Build) -> str:
    if build.failure:
        return f"Failed {failure_headline(build.failure)}"
    if build.outcome == "incomplete":
        last = f" Its last phase is {build.phases[-1].name}." if build.phases else ""
        return f"Incomplete: the source does not show how the build ended.{last}"
    took = f" in {units.duration(build.seconds)}" if build.seconds is not None else ""
    binaries = sum(rpm.arch != "src" for rpm in build.built)
    made = f" and built {units.counted(binaries, 'RPM')}" if binaries else ""
    return f"Succeeded{took}{made}." if build.outcome == "success" else "Failed."


def _summary(build: Build) -> Facts:
    task, warnings = build.task, build.activity.warnings
    origin = [
        builder_of(build.service).label,
        task.build_id,
        task.owner and task.project and f"of {task.owner}/{task.project}",
    ]
    by_flag: Counter[str] = Counter()
    for warning in warnings:
        by_flag[warning.flag or "without a flag"] += warning.count
    commonest = "".join(f"; {count:,} {flag}" for flag, count in by_flag.most_common(1))
    sections = dict.fromkeys(phase.name for phase in build.phases if phase.name.startswith("%"))
    totals = build.activity.test_totals
    at_least = "at least " * ("warnings" in build.cut)
    return Facts(
        [
            ("Build", " ".join(filter(None, origin)) + ", with network" * bool(task.network) or None),
            ("Tools", ", ".join(f"{name} {version}" for name, version in build.tools.items()) or None),
            ("Sections", " ".join(sections) or None),
            ("Tests", ", ".join(f"{count:,} {result}" for result, count in totals.items() if count) or None),
            ("Record", _record_summary(build.record)),
            (
                "Warnings",
                f"{at_least}{by_flag.total():,} at {units.counted(len(warnings), 'place')}{commonest}"
                if warnings
                else None,
            ),
        ]
    )


def _record_summary(record: Recording | None) -> str | None:
    if record is None or record.problem:
        return None
    opened = [package.opened for package in record.packages if package.opened]
    listed = sum(all(files.kind == "listed" for files in groups) for groups in opened)
    hidden = len(record.packages) - len(opened)
    return (
        f"opened files of {units.counted(len(opened), 'package')}"
        + f", {listed:,} of them only by listing" * bool(listed)
        + f"; cannot tell for {hidden:,} more" * bool(hidden)
    )


def _record(record: Recording) -> Table:
    return Table(
        ["package", "state", "kind", "files", "such as"],
        [
            [package.name, state, files.kind, files.count, " ".join(files.examples)]
            for package in record.packages
            for state, groups in ((Cell("opened"), package.opened), (Cell("unseen", "muted"), package.unseen))
            for files in groups
        ],
    )


def _package_sets(build: Build) -> Table:
    sets = [(label, [p for p in build.packages if p.stage == stage]) for stage, label in _STAGES.items()]
    sets = [(label, members) for label, members in sets if members]
    if len(sets) > 1:
        sets.append(("all", list(build.packages)))
    return Table(
        [
            "buildroot" if build.packages_complete else "buildroot (partial)",
            "packages",
            "asked for",
            "download",
            "installed",
        ],
        [
            [
                label,
                len(members),
                None if all(p.direct is None for p in members) else sum(bool(p.direct) for p in members),
                _total([p.download_size for p in members]),
                _total([p.installed_size for p in members]),
            ]
            for label, members in sets
        ],
    )


def _total(sizes: list[int | None]) -> Cell | None:
    known = [size for size in sizes if size is not None]
    return size_cell(sum(known), at_least=len(known) < len(sizes)) if known else None


def _treemap(packages: Sequence[Package]) -> Treemap:
    download = [Tile(p.name, p.download_size, group=p.repo) for p in packages if p.download_size]
    installed = [Tile(p.name, p.installed_size, group=p.repo) for p in packages if p.installed_size]
    if len(download) > len(installed):
        return Treemap("Download size by repo", download)
    return Treemap("Installed size by repo", installed)


def _timeline(build: Build) -> Timeline:
    return Timeline(
        [Bar(p.name, p.depth, p.start_seconds, p.seconds) for p in build.phases if p.seconds is not None]
    )


def _task(build: Build) -> list[Block]:
    task = build.task
    facts = Facts(
        [
            ("Address", task.url),
            ("mock config", task.mock_config),
            ("Bootstrap image", task.bootstrap_image),
            ("dist-git", task.git_repo),
            ("Commit", task.git_commit),
            ("Network", None if task.network is None else "on" if task.network else "off"),
            ("With", " ".join(task.with_options) or None),
            ("Without", " ".join(task.without_options) or None),
            ("Extra packages", " ".join(task.additional_packages) or None),
            *((f"Module {one.action}", " ".join(one.modules)) for one in task.modules),
            *((f"%{name}", value) for name, value in task.macros.items()),
        ]
    )
    repos = [[repo.id, repo.baseurl or repo.metalink or repo.mirrorlist] for repo in task.repos]
    return [facts, Table(["repo", "address"], repos)]


def _packages(packages: Sequence[Package]) -> Table:
    def how(package: Package) -> str | None:
        return "weak" if package.weak else {True: "asked", False: "pulled", None: None}[package.direct]

    return Table(
        ["package", "version", "arch", "stage", "how", "download", "installed", "repo"],
        [
            [
                p.name,
                p.evr,
                p.arch,
                p.stage,
                how(p),
                size_cell(p.download_size),
                size_cell(p.installed_size),
                p.repo,
            ]
            for p in packages
        ],
    )


def _phases(build: Build) -> Table:
    return Table(
        ["phase", "took"],
        [
            [
                "· " * p.depth + p.name,
                None if p.seconds is None else Cell(units.duration(p.seconds), order=p.seconds),
            ]
            for p in build.phases
        ],
    )


def _activity(activity: Activity) -> list[Section]:
    trace, phase = [], None
    for command in activity.commands:
        if command.phase != phase:
            phase = command.phase
            trace.append(f"# {phase}")
        trace.append(f"+ {command.text}")
    ignored = set(activity.ignored_options)
    options = Table(
        ["option", "value", "note"],
        [
            [name, value, Cell("ignored", "warn") if name in ignored else ""]
            for name, value in (activity.options | activity.flags).items()
        ],
    )
    probes = Table(
        ["looked for", "by", "result"],
        [
            [p.name, p.tool, p.value or "found" if p.found else Cell("not found", "warn")]
            for p in activity.probes
        ],
    )
    warnings = Table(
        ["count", "flag", "place", "message"],
        [[w.count, w.flag, w.place, w.message] for w in sorted(activity.warnings, key=lambda w: -w.count)],
    )
    tests = Table(["test", "result"], [[test.name, test.result] for test in activity.tests])
    return [
        Section("commands", "Traced commands", [Code("\n".join(trace))], detail=True),
        Section("options", "Options and flags", [options], detail=True),
        Section("probes", "What configure looked for", [probes], detail=True),
        Section("warnings", "Warnings", [warnings], detail=True),
        Section("tests", "Tests", [tests], detail=True),
    ]


def _built(build: Build) -> Facts:
    return Facts(
        [
            (
                rpm.nevra,
                "\n".join(
                    [*(f"Provides: {d}" for d in rpm.provides), *(f"Requires: {d}" for d in rpm.requires)]
                ),
            )
            for rpm in build.built
        ]
    )
