"""The one door for writing files: whole or not at all, and never over a file that the same run reads."""

from buildaudit.disk.guard import (
    check_writable,
    guarding,
    has_outputs,
    is_input,
    note_input,
    note_inputs_in,
    note_own,
    open_input,
)
from buildaudit.disk.scratch import entries_of, remove_folder, scratch_in
from buildaudit.disk.write import put_files, set_aside, staged, write_file, writing

__all__ = [
    "check_writable",
    "entries_of",
    "guarding",
    "has_outputs",
    "is_input",
    "note_input",
    "note_inputs_in",
    "note_own",
    "open_input",
    "put_files",
    "remove_folder",
    "scratch_in",
    "set_aside",
    "staged",
    "write_file",
    "writing",
]
