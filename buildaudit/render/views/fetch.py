"""What `fetch` saved, and what it could not."""

import shlex

from buildaudit.inputs.remote.keep import Fetched
from buildaudit.model import units
from buildaudit.render.report import Code, Facts, Item, Items, Report, Section, Table, size_cell


def fetch_report(fetched: Fetched) -> Report:
    total = units.size(sum(file.size for file in fetched.files))
    files = Table(["File", "Size"], [[file.name, size_cell(file.size)] for file in fetched.files], limit=15)
    return Report(
        title=" in ".join(filter(None, [fetched.name or "A build", fetched.chroot])),
        answer=f"Saved {units.counted(len(fetched.files), 'file')} ({total}) in {fetched.folder}.",
        tone="warn" if fetched.notes else "good",
        sections=[
            Section("source", None, [Facts([("From", fetched.url), ("State", fetched.state)])]),
            Section(
                "notes", "Notes", [Items([Item("note", note.message, "warn") for note in fetched.notes])]
            ),
            Section("files", "Files", [files]),
            Section("next", "Read it offline", [Code(f"buildaudit show {shlex.quote(fetched.folder)}")]),
        ],
    )
