"""The table of a joint audit: a row for each line, and a column or a letter for each chroot."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from string import ascii_lowercase

from buildaudit.audit.joint.result import InChroot, JointRequirement
from buildaudit.render.report import Block, Cell, Item, Items, Paragraph, Table, Tone
from buildaudit.render.views.weight import line_cell

# In the order of the rows: each word, its mark and its tone.
_WORDS: dict[str, tuple[str, Tone]] = {
    "no-evidence": ("-", "warn"),
    "partly used": ("", "warn"),
    "carrier": ("c", "plain"),
    "unknown": ("?", "plain"),
    "ignored": ("", "muted"),
    "in base": ("b", "plain"),
    "used": ("+", "good"),
    "n/a": (".", "muted"),
}
_ROWS = 25
# Of 80 columns, what `line` and the joint verdict leave, and how a name and the marks share that.
_ROOM, _NAME, _MARKS = 61, 30, 29
_GROUP, _PER_TABLE = 5, 25

Anchors = Mapping[int, str]
"""Where the reasons of a line are, by its `id`."""


def word_of(each: JointRequirement | InChroot) -> str:
    if isinstance(each, JointRequirement):
        if each.ignored:
            return "ignored"
        if each.verdict == "used" and (each.suggestions or each.no_suggestion_because):
            return "partly used"
    if each.verdict == "no-evidence" and (each.replace_with or each.status == "in-base"):
        return "carrier" if each.replace_with else "in base"
    return each.verdict or "n/a"


def chroot_table(
    lines: Sequence[JointRequirement], chroots: Sequence[str], anchors: Anchors, *, narrow: bool
) -> list[Block]:
    """With `narrow`, it fits 80 columns however many chroots there are."""
    if not lines:
        return []
    lines = sorted(lines, key=lambda each: [*_WORDS].index(word_of(each)))
    heads = _shortened(chroots)
    cells = [[_cell(cell) for cell in each.chroots] for each in lines]
    widths = [max(len(head), *(len(row[n].text) for row in cells)) for n, head in enumerate(heads)]
    name = min(_NAME, max(len("requirement"), *(len(each.requirement) for each in lines)))
    if not narrow or (name + sum(width + 2 for width in widths) <= _ROOM and max(widths) < _NAME):
        is_partial = any(cell.verdict is None for each in lines for cell in each.chroots)
        return [
            _table(lines, heads, cells, anchors),
            Paragraph("n/a: not in force there" * is_partial, "muted"),
        ]
    blocks: list[Block] = []
    for start in range(0, len(chroots), _PER_TABLE):
        blocks += _marked(lines, chroots, range(start, min(start + _PER_TABLE, len(chroots))), anchors)
    shown = {cell.text for row in cells for cell in row}
    legend = [
        f"{mark} {'not in force' if word == 'n/a' else word}"
        for word, (mark, _) in _WORDS.items()
        if word in shown
    ]
    return [*blocks, Paragraph("   ".join(legend), "muted")]


def _marked(
    lines: Sequence[JointRequirement], chroots: Sequence[str], part: range, anchors: Anchors
) -> list[Block]:
    groups = [[*same] for _, same in groupby(part, key=lambda n: chroots[n].rpartition("-")[0])]
    if 2 * len(groups) > len(part) or len(part) + len(groups) - 1 > _MARKS:
        groups = [[*part[start : start + _GROUP]] for start in range(0, len(part), _GROUP)]
    letters = ["".join(ascii_lowercase[n - part.start] for n in group) for group in groups]
    marks = [
        [Cell(" ".join("".join(_WORDS[word_of(each.chroots[n])][0] for n in group) for group in groups))]
        for each in lines
    ]
    keys = [
        Item(key, _listed([chroots[n] for n in g]), "muted") for key, g in zip(letters, groups, strict=True)
    ]
    return [_table(lines, [" ".join(letters)], marks, anchors), Items(keys)]


def _table(
    lines: Sequence[JointRequirement], heads: Sequence[str], cells: Sequence[list[Cell]], anchors: Anchors
) -> Table:
    rows = [
        [Cell(each.requirement, link=anchors[id(each)]), line_cell(each), _cell(each), *row]
        for each, row in zip(lines, cells, strict=True)
    ]
    return Table(["requirement", "line", "verdict", *heads], rows, _ROWS)


def _cell(each: JointRequirement | InChroot) -> Cell:
    return Cell(word_of(each), _WORDS[word_of(each)][1])


def _release(chroots: Sequence[str]) -> str:
    """The distribution and release, if all the chroots share them."""
    releases = {each.rpartition("-")[0] for each in chroots}
    return releases.pop() if len(releases) == 1 else ""


def _shortened(chroots: Sequence[str]) -> list[str]:
    if len(chroots) > 1 and _release(chroots):
        return [each.rpartition("-")[2] for each in chroots]
    is_one_arch = len(chroots) > 1 and len({each.rpartition("-")[2] for each in chroots}) == 1
    return [each.rpartition("-")[0] or each if is_one_arch else each for each in chroots]


def _listed(chroots: Sequence[str]) -> str:
    if len(chroots) > 1 and (release := _release(chroots)):
        return f"{release}: {', '.join(_shortened(chroots))}"
    return ", ".join(chroots)
