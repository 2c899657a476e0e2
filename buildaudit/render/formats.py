"""Chooses a report's sections and its renderer."""

from collections.abc import Sequence

from msgspec.structs import replace

from buildaudit.errors import BuildauditError
from buildaudit.render.report import Report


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
        if (blocks := [block for block in section.blocks if not block.is_empty])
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
