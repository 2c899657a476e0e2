"""The lines that make up the recorder.

They only define macros. rpm expands `___build_cmd` just before it starts a script, and `__check_files` when
it has processed every package's files. A `%(...)` that prints nothing leaves both as they were, runs outside
the spec's own shells, and has its exit status ignored.
"""

import re
from pathlib import Path
from typing import get_args

from buildaudit.knowledge.opened import FILE_KINDS, RECORD_MARKER, RECORD_VERSION
from buildaudit.model.recording import FileKind

PREFIX = "_buildaudit_"


def without_recorder(text: str) -> str:
    return re.sub(rf"(?m)^(?:%define |%\{{!\?){PREFIX}.*\n?", "", text) if PREFIX in text else text


def recorder_lines() -> list[str]:
    """No comment, which would become part of a scriptlet, and no continued line, which CRLF would break."""
    return [
        f"%define {PREFIX}about From `buildaudit instrument`: these lines make the log say what was opened.",
        f"%define {PREFIX}begin_script %({_escaped(_one_line('begin.sh'))})",
        f"%define {PREFIX}report_script %({_escaped(_one_line('report.sh'))})",
        f"%define {PREFIX}begin {_once('begin')}",
        f"%define {PREFIX}report %{{{PREFIX}begin}}{_once('report')}",
        _hook("___build_cmd", "begin"),
        _hook("__check_files", "report"),
        f"%define {PREFIX}hooked 1",
    ]


def _once(step: str) -> str:
    done = f"{PREFIX}{step}_done"
    return f"%{{!?{done}:%{{{PREFIX}{step}_script}}%{{expand:%%global {done} 1}}}}"


def _hook(macro: str, step: str) -> str:
    """Where rpm reads the spec twice, hooking again would run the step."""
    return f"%{{!?{PREFIX}hooked:%global {macro} %%{{{PREFIX}{step}}}%{{?{macro}}}}}"


def _one_line(name: str) -> str:
    lines = (line.strip() for line in Path(__file__).with_name(name).read_text().splitlines())
    return " ".join(line for line in lines if line and not line.startswith("#"))


def _escaped(script: str) -> str:
    kinds = " ".join(f'if (path ~ "{pattern}") return "{kind}";' for kind, pattern, _ in FILE_KINDS)
    groups = ",".join(f"{state} {kind}" for state in ("opened", "unseen") for kind in get_args(FileKind))
    script = script.replace("@PROGRAM@", _one_line("report.awk"))
    script = script.replace("@KINDS@", kinds).replace("@GROUPS@", groups)
    # In two pieces, so that a log that quotes the spec holds no line of a record.
    script = script.replace("@MARKER@", f'{RECORD_MARKER}""{RECORD_VERSION}')
    script = script.replace("\\", "\\\\").replace("%", "%%")
    # It outlasts a run of rpmbuild, and nothing in it is packaged.
    return script.replace("@STAMPS@", "%{_topdir}/.buildaudit-%{name}.")
