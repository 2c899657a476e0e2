"""Chooses a report's sections and its renderer."""

from collections.abc import Sequence

from msgspec.structs import replace

from buildaudit.errors import BuildauditError
from buildaudit.render.report import Block, Report, Table, has_content


def render(
    report: Report,
    format_name: str,
    *,
    sections: Sequence[str] = (),
    everything: bool = False,
    on_terminal: bool = False,
) -> str:
    report = _with_sections(report, sections)
    if format_name == "html":
        from buildaudit.render.html import as_html

        return as_html(report)
    if format_name == "markdown":
        from buildaudit.render.markdown import as_markdown

        return as_markdown(report, everything=everything or bool(sections))
    from buildaudit.render.text import as_text

    return as_text(report, everything=everything or bool(sections), on_terminal=on_terminal)


def _with_sections(report: Report, wanted: Sequence[str]) -> Report:
    filled = [
        replace(section, blocks=blocks)
        for section in report.sections
        if (blocks := [_without_blank_columns(block) for block in section.blocks if has_content(block)])
    ]
    for key in wanted:
        if all(section.key != key for section in report.sections):
            raise BuildauditError(
                f"this report has no section {key!r}",
                "It has: " + ", ".join(dict.fromkeys(section.key for section in filled)),
            )
    if wanted:
        filled = [replace(section, detail=False) for section in filled if section.key in wanted]
    return replace(report, sections=filled)


def _without_blank_columns(block: Block) -> Block:
    if not isinstance(block, Table):
        return block
    kept = [
        n for n in range(len(block.columns)) if n == 0 or any(row[n] not in (None, "") for row in block.rows)
    ]
    return replace(
        block, columns=[block.columns[n] for n in kept], rows=[[row[n] for n in kept] for row in block.rows]
    )
