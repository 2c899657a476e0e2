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


def line_at(file: str, text: str, at: int) -> Evidence:
    """The line of `text` that holds the character at `at`."""
    start = text.rfind("\n", 0, at) + 1
    line = text[start : start + MAX_TEXT].partition("\n")[0].strip()
    return Evidence(file, text.count("\n", 0, start) + 1, len(text[:start].encode()), line)
