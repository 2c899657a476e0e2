"""A report in GitHub-flavoured Markdown, for a bug report or a pull request."""

import html
import re

from buildaudit.model.text import printable
from buildaudit.render.report import (
    Block,
    Code,
    Excerpt,
    Facts,
    Items,
    Paragraph,
    Report,
    Section,
    Table,
    split_at_code,
)

# Trackers refuse long comments: GitHub's limit is 65,536 characters, and Bugzilla's one less.
_MOST_CHARACTERS = 60_000
_ROW_LIMITS = (30, 10, 3, 1)
_SPECIAL = re.compile(r"[\\`*\[\]<>|~&#!$]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(\d*)([-+=]|(?<=\d)[.)](?= |$))")
# No backslash keeps a tracker from making these a link, a mention or an emoji. A code span does.
_ACTIVE_WORD = re.compile(r"@|://|www\.|#\d|GH-\d|:[a-z_+-]+:", re.IGNORECASE)


def as_markdown(report: Report, *, everything: bool) -> str:
    for most in (None,) if everything else _ROW_LIMITS:
        page = _page(report, most)
        if len(page) <= _MOST_CHARACTERS:
            break
    return page


def _page(report: Report, most: int | None) -> str:
    headline, _, rest = report.answer.strip().partition("\n")
    parts = [f"## {_inline(report.title)}", f"**{_inline(headline)}** {_inline(rest)}".rstrip()]
    for section in sorted(report.sections, key=lambda section: section.detail):
        parts += _section(section, most)
    return "\n\n".join(parts) + "\n"


def _section(section: Section, most: int | None) -> list[str]:
    blocks = [text for block in section.blocks if (text := _block(block, most))]
    body = blocks[:most] + _rest(len(blocks), most)
    if not body:
        return []
    if section.detail:
        title = html.escape(_one_line(section.title or section.key))
        return [f"<details><summary>{title}</summary>", *body, "</details>"]
    return [f"### {_inline(section.title)}", *body] if section.title else body


def _block(block: Block, most: int | None) -> str:
    match block:
        case Paragraph():
            return _inline(block.text)
        case Facts():
            return "\n".join(_bullet(name, value) for name, value in block.rows if value is not None)
        case Items():
            bullets = "\n".join(_bullet(item.label, item.text) for item in block.items[:most])
            return "\n\n".join([bullets, *_rest(len(block.items), most)])
        case Table():
            return "\n\n".join([_table(block, most), *_rest(len(block.rows), most)])
        case Excerpt():
            evidence = block.evidence
            place = f"{block.caption}: {evidence.place}" if block.caption else evidence.place
            lines = [f"  {line}" for line in evidence.before]
            lines += [f"> {evidence.text}", *(f"  {line}" for line in evidence.after)]
            return _inline(place) + "\n\n" + _fenced("\n".join(lines))
        case Code():
            # A patch is useless in part, so code is cut only when the page is too long.
            code = block.text.rstrip().split("\n")
            kept = None if most in (None, _ROW_LIMITS[0]) else most
            return "\n\n".join([_fenced("\n".join(code[:kept])), *_rest(len(code), kept)])
    return ""


def _rest(count: int, most: int | None) -> list[str]:
    return [f"… and {count - most:,} more, which `--all` shows."] if most and count > most else []


def _bullet(label: str, text: str) -> str:
    return f"- **{_inline(label)}**: {_inline(text)}" if label.strip() else f"- {_inline(text)}"


def _table(table: Table, most: int | None) -> str:
    rows = [
        [_cell(name) for name in table.columns],
        ["--:" if numeric else "---" for numeric in table.numeric_columns()],
        *([_cell(cell.text) for cell in row] for row in table.cells()[:most]),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cell(text: str) -> str:
    return _escaped(_one_line(text), in_table=True)


def _inline(text: str) -> str:
    pieces = split_at_code(_one_line(text))
    line = "".join(_code_span(piece) if is_code else _escaped(piece) for piece, is_code in pieces)
    return _BLOCK_START.sub(r"\1\\\2", line)


def _escaped(text: str, *, in_table: bool = False) -> str:
    return " ".join(
        _code_span(word, in_table=in_table) if _ACTIVE_WORD.search(word) else _SPECIAL.sub(r"\\\g<0>", word)
        for word in text.split(" ")
    )


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


def _code_span(word: str, *, in_table: bool = False) -> str:
    ticks = _backticks(word, 1)
    padding = " " if "`" in word else ""
    return ticks + padding + (word.replace("|", r"\|") if in_table else word) + padding + ticks


def _fenced(text: str) -> str:
    fence = _backticks(text, 3)
    return f"{fence}text\n{printable(text).rstrip()}\n{fence}"


def _backticks(inside: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", inside))])
