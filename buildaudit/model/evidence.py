"""A place in a source that a claim rests on."""

from buildaudit.model.record import Record

MAX_TEXT = 500


class Evidence(Record):
    file: str
    """The file's name inside its source, without folders, so that results do not depend on where it lay."""
    line: int | None
    """None in a log whose line breaks are gone."""
    offset: int
    """In bytes, after decompression."""
    text: str
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line is not None else f"{self.file} at byte {self.offset}"


def line_at(file: str, text: str, at: int, context: int = 0) -> Evidence:
    """The line of `text` that holds the character at `at`, with `context` lines on each side."""
    start = text.rfind("\n", 0, at) + 1
    before = text[:start].rsplit("\n", context + 1)[-context - 1 : -1]
    line, *after = text[start:].removesuffix("\n").split("\n", context + 1)[: context + 1]
    return Evidence(
        file,
        text.count("\n", 0, start) + 1,
        len(text[:start].encode()),
        line[:MAX_TEXT].strip(),
        *(tuple(each[:MAX_TEXT].rstrip() for each in side) for side in (before, after)),
    )
