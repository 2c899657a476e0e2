"""The report of `diff`."""

from collections import Counter
from collections.abc import Sequence

from buildaudit.diff.result import Change, Diff, PackageGroup, Side
from buildaudit.model.units import counted, duration, listed, size
from buildaudit.model.weight import heft
from buildaudit.render.report import Block, Cell, Item, Items, Paragraph, Report, Section, Table, Tone
from buildaudit.render.views.failure import failure_blocks, failure_headline
from buildaudit.render.views.sizes import Sizes

_TONES: dict[str, Tone] = {"added": "good", "removed": "bad", "downgrade": "warn", "rebuild": "muted"}
_MOST_SUSPECTS = 4
_MOST_GROUPS = 8
# The sizes in a log are rounded, so less than this can be noise.
_NOTABLE_SIZE = 1 << 20
_TOPICS = {
    "RPMs": "RPMs",
    "Now found": "features",
    "New warnings": "warnings",
    "Warnings gone": "warnings",
    "Slower": "time",
}
_ORDER = ("downgrade", "upgrade", "removed", "added", "moved", "rebuild")


def diff_report(diff: Diff) -> Report:
    answer, tone = _answer(diff)
    failure = diff.new.failure or diff.old.failure
    explaining = diff.failure_changed and failure is not None
    answer += "" if explaining else _grown(diff)
    sections = [
        Section("suspects", "Suspects, likeliest first", _suspect_blocks(diff, explaining)),
        Section(
            "failure",
            "The new failure" if diff.new.failure else "The old failure",
            failure_blocks(failure) if failure else [],
            detail=not (explaining and diff.new.failure),
        ),
        Section("packages", "Packages", _package_blocks(diff)[: 1 if explaining else None]),
        Section("growth", "Size, by BuildRequires", [_growth(diff)], detail=explaining),
        Section("changes", "Other changes", [Items(_highlights(diff), limit=4 if explaining else 10)]),
        Section("notes", None, [Paragraph(note, "muted") for note in diff.notes]),
        *_details(diff),
    ]
    old, new = _label(diff.old), _label(diff.new)
    return Report(f"Two builds of {old}" if old == new else f"{old} → {new}", answer, sections, tone)


def _suspect_blocks(diff: Diff, explaining: bool) -> list[Block]:
    """Without a failure to explain, only what a lost feature or soname points at is suspect."""
    suspects = [suspect for suspect in diff.suspects if explaining or (suspect.tied and suspect.packages)]
    items = [
        Item(_with_siblings(s.name, s.packages), s.reason, "warn" if s.tied else "plain") for s in suspects
    ]
    blocks: list[Block] = [Items(items, limit=_MOST_SUSPECTS)]
    if toolchain := [suspect.name for suspect in suspects[_MOST_SUSPECTS:] if suspect.toolchain]:
        blocks.append(Paragraph(f"The toolchain changed too: {', '.join(toolchain)}."))
    if not suspects or any(suspect.tied for suspect in suspects):
        return blocks
    caution = "The error points at none of these. They are in order of how much changed."
    return [Paragraph(caution, "muted"), *blocks]


def _label(side: Side) -> str:
    nvr = "-".join(part for part in (side.name, side.version, side.release) if part) or "unnamed build"
    return f"{nvr} (build {side.build_id})" if side.build_id else nvr


def _answer(diff: Diff) -> tuple[str, Tone]:
    old, new = diff.old, diff.new
    if not diff.differs:
        return ("No differences in what both sources show." if diff.notes else "No differences."), "good"
    nothing = "" if diff.suspects else " Nothing that both sources record explains it."
    if new.failure and diff.failure_changed:
        verb = "Now fails" if old.outcome == "success" else "Fails differently" if old.failure else "Fails"
        return f"{verb} {failure_headline(new.failure).rstrip('.')}.{nothing}", "bad"
    if new.failure:
        is_unseen = any(note.code == "cause-unseen" for note in diff.coded_notes)
        return f"Both fail{', the new one' * is_unseen} {failure_headline(new.failure)}", "warn"
    if old.failure and new.outcome == "success":
        return f"Now builds. It had failed {failure_headline(old.failure).rstrip('.')}.{nothing}", "good"
    endless = [label for label, side in (("old", old), ("new", new)) if side.outcome == "incomplete"]
    outcomes = "Both succeeded"
    if endless:
        outcomes = "Neither log has an ending" if endless[1:] else f"The {endless[0]} log has no ending"
    highlights = [item for item in _highlights(diff) if item.tone != "muted"]
    if harm := next((item for item in highlights if item.tone == "bad" or item.label == "Sonames"), None):
        return f"{outcomes}. {harm.label}: {harm.text}.", "warn"
    changed = sum(len(group.packages) for group in diff.groups if group.kind not in ("rebuild", "unreached"))
    if not changed and not highlights:
        return f"{outcomes}, and nothing relevant changed.", "good"
    parts = [counted(changed, "package")] * bool(changed) + [_topic(item, diff) for item in highlights]
    return f"{outcomes}. What differs: {_fitted(list(dict.fromkeys(parts)), 50)}.", "plain"


def _topic(item: Item, diff: Diff) -> str:
    if item.label == "Settings" and len(diff.settings) == 1:
        return diff.settings[0].name
    return _TOPICS.get(item.label, item.label.lower())


def _with_siblings(name: str, packages: Sequence[str]) -> str:
    return f"{name} (+{len(packages) - 1})" if len(packages) > 1 else name


def _package_blocks(diff: Diff) -> list[Block]:
    counts: Counter[str] = Counter()
    for group in diff.groups:
        counts[group.kind] += len(group.packages)
    words = {"upgrade": "upgraded", "downgrade": "downgraded", "rebuild": "changed only in release"}
    parts = [f"{counts[kind]} {words.get(kind, kind)}" for kind in _ORDER if counts[kind]]
    if not parts and not diff.packages.unchanged:
        return []
    rank = {name: place for place, suspect in enumerate(diff.suspects) for name in suspect.packages}
    reached = [group for group in diff.groups if group.kind != "unreached"]
    groups = [group for group in reached if group.kind != "rebuild"]
    groups.sort(key=lambda group: rank.get(group.name, len(rank)))
    if not groups:
        groups = reached if len(reached) <= _MOST_GROUPS else []
    return [
        Paragraph(", ".join([*parts, f"{diff.packages.unchanged} the same"]) + "."),
        _groups(groups),
    ]


def _growth(diff: Diff) -> Items:
    sizes = Sizes(diff.growth)
    notable = [each for each in diff.growth if each.added or each.removed or abs(heft(each)) >= _NOTABLE_SIZE]
    items = []
    for each in notable:
        count = sizes.of(each)
        amount = f"{each.packages:+} in number" if count is None else f"{'-+'[count >= 0]}{size(abs(count))}"
        whose = (
            "the base buildroot" if each.in_base else _fitted([*each.requirements] or ["no known line"], 50)
        )
        changes = [f"+{name}" for name in each.added] + [f"-{name}" for name in each.removed]
        text = f"{whose}{' (new)' * each.is_new}: {_fitted(changes or ['other versions'], 50)}"
        is_guess = each.estimate and bool(each.requirements)
        items.append(Item("~ " * is_guess + amount, text, "warn" if heft(each) > 0 else "muted"))
    return Items(items, limit=3)


def _grown(diff: Diff) -> str:
    """A sentence, where one or a few lines account for a buildroot that is clearly larger."""
    sizes = Sizes(diff.growth)
    most = max(diff.growth, key=lambda each: sizes.of(each) or 0, default=None)
    if most is None or not most.requirements or (own := sizes.of(most) or 0) < _NOTABLE_SIZE:
        return ""
    lines, probably = listed(most.requirements, 3), "probably " * most.estimate
    if any(sizes.of(each) is None for each in diff.growth):
        return f"\nThe buildroot {probably}has {size(own)} more for {lines} ({sizes.name} size)."
    net = sizes.total(diff.growth)
    whose = f"{probably}{'above all ' * (own < net)}for {lines}"
    return (
        f"\nThe buildroot's {sizes.name} size grew by {size(net)}, {whose}." if net >= _NOTABLE_SIZE else ""
    )


def _groups(groups: Sequence[PackageGroup]) -> Table:
    return Table(
        ["package", "change", "old", "new"],
        [
            [
                Cell(_with_siblings(g.name, g.packages), holds=g.packages if g.packages[1:] else ()),
                Cell(g.kind, _TONES.get(g.kind, "plain")),
                g.old,
                g.new,
            ]
            for g in groups
        ],
        _MOST_GROUPS,
    )


def _highlights(diff: Diff) -> list[Item]:
    """One line for each kind of change outside the buildroot, worst first."""
    results, phases = diff.results, diff.phases
    broke = [test.name for test in diff.tests if test.new == "fail"]
    warning_flags = Counter(warning.flag or "other" for warning in diff.warnings.added)
    lines: list[tuple[str, list[str], Tone]] = [
        ("Tests now failing", broke, "bad"),
        ("No longer found", [feature.name for feature in diff.features if not feature.found], "bad"),
        ("Sonames", list(dict.fromkeys(_arrow(c.old, c.new) for c in results.sonames)), "warn"),
        ("RPMs", [f"-{name}" for name in results.removed] + [f"+{name}" for name in results.added], "warn"),
        ("Sources", list(dict.fromkeys(_source(change) for change in diff.source_changes)), "plain"),
        ("Patches", [_signed(change) for change in diff.patches], "plain"),
        ("Settings", [_described(change) for change in diff.settings], "plain"),
        ("Repos", [_signed(change) for change in diff.repos], "plain"),
        ("Options", [_described(change) for change in diff.options], "plain"),
        ("Flags", _flag_changes(diff.flags), "plain"),
        ("Tests", [_described(test) for test in diff.tests if test.new != "fail"], "plain"),
        ("Now found", [feature.name for feature in diff.features if feature.found], "plain"),
        ("New warnings", [f"{count} {flag}" for flag, count in warning_flags.most_common()], "warn"),
        ("Warnings gone", [f"at {counted(n, 'place')}" for n in [len(diff.warnings.removed)] if n], "plain"),
        ("Dependencies", list(dict.fromkeys(_arrow(c.old, c.new) for c in results.dependencies)), "plain"),
        ("Sections", [f"-{name}" for name in phases.removed] + [f"+{name}" for name in phases.added], "warn"),
        (
            "Slower",
            [f"{p.name} {duration(p.old_seconds)} → {duration(p.new_seconds)}" for p in phases.slower],
            "warn",
        ),
        ("Tools", [_described(change) for change in diff.tools], "muted"),
    ]
    return [Item(label, _fitted(words), tone) for label, words, tone in lines if words]


def _fitted(words: list[str], room: int = 100) -> str:
    shown = [words[0] if len(words[0]) <= room else words[0][: room - 1] + "…"]
    for word in words[1:]:
        if sum(map(len, shown)) + 2 * len(shown) + len(word) > room:
            return f"{', '.join(shown)} and {len(words) - len(shown):,} more"
        shown.append(word)
    return ", ".join(shown)


def _arrow(old: str | None, new: str | None) -> str:
    text = f"{old} → {new}" if old and new else f"+{new}" if new else f"-{old}"
    return text.replace("()(64bit)", "")


def _signed(change: Change) -> str:
    return ("" if change.old and change.new else "+" if change.new else "-") + change.name


def _flag_changes(flags: Sequence[Change]) -> list[str]:
    """CFLAGS and its like usually change together."""
    alike: dict[tuple[str | None, str | None], list[str]] = {}
    for change in flags:
        alike.setdefault((change.old, change.new), []).append(change.name)
    return [_described(Change(_with_siblings(names[0], names), *values)) for values, names in alike.items()]


def _described(change: Change) -> str:
    return f"{change.name} {change.old or '(none)'} → {change.new or '(none)'}"


def _source(change: Change) -> str:
    if change.name == "spec":
        return "spec " + _arrow(change.old, change.new).replace("\n", "; ")
    return "another dist-git commit" if change.name == "commit" else _described(change)


def _details(diff: Diff) -> list[Section]:
    packages, results = diff.packages, diff.results
    unreached = dict.fromkeys(packages.unreached, "not reached")
    every_package = Table(
        ["package", "change", "old", "new", "repo"],
        [
            *(
                [c.name, f"{c.direction}, {c.step}", c.old.evr, c.new.evr, c.new.repo]
                for c in packages.changed
            ),
            *(
                [c.name, "moved", c.old.evr, c.new.evr, _arrow(c.old.repo, c.new.repo)]
                for c in packages.moved
            ),
            *([p.name, unreached.get(p.name, "removed"), p.evr, None, p.repo] for p in packages.removed),
            *([p.name, unreached.get(p.name, "added"), None, p.evr, p.repo] for p in packages.added),
        ],
    )
    inputs = (
        *diff.source_changes,
        *diff.patches,
        *diff.settings,
        *diff.repos,
        *diff.options,
        *diff.flags,
        *diff.tools,
    )
    features = Table(
        ["probe", "now", "the new log says"],
        [[f.name, "found" if f.found else Cell("not found", "bad"), f.evidence.text] for f in diff.features],
    )
    warnings = Table(
        ["change", "flag", "place", "message"],
        [
            [change, warning.flag, warning.place, warning.message]
            for change, group in (("new", diff.warnings.added), ("gone", diff.warnings.removed))
            for warning in group
        ],
    )
    dependencies = Table(
        ["RPM", "kind", "old", "new"],
        [[c.package, c.kind, c.old, c.new] for c in (*results.sonames, *results.dependencies)],
    )
    return [
        Section("versions", "Every package change", [every_package], detail=True),
        Section("inputs", "Sources, settings, options and flags", [_changes("what", inputs)], detail=True),
        Section("features", "What configure found", [features], detail=True),
        Section("tests", "Tests", [_changes("test", diff.tests)], detail=True),
        Section("warnings", "Warnings", [warnings], detail=True),
        Section("results", "Dependencies of the results", [dependencies], detail=True),
    ]


def _changes(subject: str, changes: Sequence[Change]) -> Table:
    return Table([subject, "old", "new"], [[change.name, change.old, change.new] for change in changes])
