"""Writes logs in the tools' forms, and reads them."""

from dataclasses import dataclass
from pathlib import Path

from buildaudit.log.clean import clean
from buildaudit.log.parse import parse_logs

LAB = Path(__file__).parents[1] / "data" / "lab"
CONSOLE = LAB / "dnf5-rebuild-verbose" / "mock_output.log"


def parse(log=None, attempt=None, **logs):
    """`parse(text)`, or `parse(root=text, build=text)` for a result folder."""
    named = {f"{name}.log": text for name, text in logs.items()} or {"some.log": log}
    transcripts = [
        clean(name, text.encode() if isinstance(text, str) else text) for name, text in named.items()
    ]
    return parse_logs(transcripts, attempt)


def parse_named(log):
    """As a file that the user named, which may be an excerpt."""
    return parse_logs([clean("some.log", log.encode() if isinstance(log, str) else log)], named=True)


def lab(name, *files):
    return {file: (LAB / name / f"{file}.log").read_bytes() for file in files or ("root", "build", "state")}


def collapsed(log):
    return b" ".join((log.encode() if isinstance(log, str) else log).split())


def codes(build):
    return [note.code for note in build.notes]


def nevras(build):
    return [package.nevra for package in build.packages]


@dataclass(frozen=True)
class Row:
    name: str
    evr: str = "1-1"
    arch: str = "x86_64"
    repo: str = "base"
    kib: int = 10


def table(manager, sections, summary, widths=(24, 8, 16, 10)):
    """`sections` maps a heading to rows, or to lines as they are. yum and dnf4 wrap, and dnf5 does not."""
    rule = "=" * 80
    header = "Package Arch Version Repository Size"
    opening = {
        "yum": ["Dependencies Resolved", rule, f" {header}", rule],
        "dnf4": ["Dependencies resolved.", rule, f" {header}", rule],
        "dnf5": ["Repositories loaded.", header],
    }
    lines = opening[manager]
    for heading, rows in sections.items():
        lines += [
            f"{heading}:",
            *(row if isinstance(row, str) else _row(manager, row, widths) for row in rows),
        ]
    ending = ["Transaction Summary:"] if manager == "dnf5" else ["Transaction Summary", rule]
    return "\n".join([*lines, "", *ending, *summary, ""])


def installed(manager, rows, **options):
    count = f" Installing: {len(rows)} packages" if manager == "dnf5" else f"Install  {len(rows)} Packages"
    return table(manager, {"Installing": rows}, [count], **options) + "Running transaction\nComplete!\n"


def _row(manager, row, widths):
    text, column = " ", 1
    for cell, width in zip((row.name, row.arch, row.evr, row.repo), widths, strict=True):
        column += width + 1
        wraps = len(cell) > width and manager != "dnf5"
        text += f"{cell}\n{' ' * column}" if wraps else f"{cell:{width}} "
    return text + (f"{row.kib}.0 KiB" if manager == "dnf5" else f"{row.kib} k")


def call(argv, output="", code=0):
    """A command as mock logs it in root.log."""
    lines = [
        f"Executing command: {argv} with env {{}}",
        *output.splitlines(),
        f"Child return code was: {code}",
    ]
    return "".join(f"DEBUG util.py:461:  {line}\n" for line in lines)


def root_log(*calls):
    opening = "INFO buildroot.py:1:  Mock Version: 6.7\n"
    opening += "DEBUG buildroot.py:2:  rootdir = /var/lib/mock/f-1-x86_64/root\n"
    return opening + "".join(calls)
