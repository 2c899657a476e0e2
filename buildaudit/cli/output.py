"""The options that choose a format, and writing a result in it."""

import argparse
import importlib
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from buildaudit import disk
from buildaudit.cli.console import disarmed, may_hold_a_command
from buildaudit.errors import BuildauditError
from buildaudit.model.record import json_pieces
from buildaudit.model.text import printable

if TYPE_CHECKING:
    from buildaudit.render.report import Report

_REPORT_FORMATS = ("text", "markdown", "html")
_EXACT_FORMATS = ("patch", "spec")
_ENDINGS = {".md": "markdown", ".htm": "html", ".diff": "patch"}


def add_output_options(parser: argparse.ArgumentParser, more_formats: Sequence[str] = ()) -> None:
    group = parser.add_argument_group("output")
    formats = (*_REPORT_FORMATS, "json", *more_formats)
    parser.set_defaults(formats=formats)
    group.add_argument("--format", choices=formats, help="default: by the ending of -o, or else text")
    add_file_option(group)
    group.add_argument("-a", "--all", action="store_true", help="every section and every row")
    group.add_argument(
        "-s",
        "--section",
        action="extend",
        default=[],
        type=lambda names: names.replace(",", " ").split(),
        metavar="NAME",
        help="only this section, in full; several as NAME,NAME",
    )


def add_file_option(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("-o", "--output", type=_file, metavar="FILE", help="write the result to FILE")


def output_files(args: argparse.Namespace) -> list[Path]:
    return [path for name in ("output", "patch") if (path := vars(args).get(name))]


def settle_format(args: argparse.Namespace) -> None:
    if "formats" not in args:
        return
    if args.format is None:
        ending = args.output.suffix.lower() if args.output else ""
        named = _ENDINGS.get(ending, ending[1:])
        args.format = named if named in args.formats else "text"
    if args.section and args.format not in _REPORT_FORMATS:
        raise BuildauditError(f"{args.format} has no sections", "Drop --section, or use --format text.")


def _file(name: str) -> Path | None:
    return None if name == "-" else Path(name)


def emit(args: argparse.Namespace, result: object, view: "Callable[[], Report] | None" = None) -> None:
    """The command's view is loaded only for the formats that need it, so JSON loads no renderer."""
    if args.format == "json":
        pieces = json_pieces(result)
        # A large log's result is most of the memory.
        del result
        write(args, b"".join(pieces))
        return
    from buildaudit.render.formats import render

    views = f"buildaudit.render.views.{args.command}"
    report = view() if view else getattr(importlib.import_module(views), f"{args.command}_report")(result)
    on_terminal = args.output is None and sys.stdout.isatty()
    text = render(report, args.format, sections=args.section, everything=args.all, on_terminal=on_terminal)
    write(args, text.encode())


def write(args: argparse.Namespace, data: bytes) -> None:
    is_exact = args.format in _EXACT_FORMATS
    if not is_exact and may_hold_a_command(data, args.format):
        data = disarmed(data.decode(), args.format).encode()
    if args.output:
        disk.write_file(args.output, data)
        return
    # JSON and patches keep a stranger's control characters for programs, and a terminal would obey them.
    if args.format not in _REPORT_FORMATS and sys.stdout.isatty():
        text = printable(data.decode(errors="backslashreplace").replace("\r\n", "\n"))
        data = (disarmed(text) if is_exact else text).encode()
    elif is_exact and not sys.stdout.seekable():
        _check_for_pipe(data.decode(errors="replace"), args.format)
    sys.stdout.buffer.write(data)


def _check_for_pipe(text: str, format_name: str) -> None:
    """A CI console is a pipe too, and an escape would spoil the text for the program that reads it."""
    for number, line in enumerate(text.split("\n"), 1):
        if disarmed(line) != line:
            raise BuildauditError(
                f"line {number} of the {format_name} would be a command to a CI console, so it is not piped",
                "Write it to a file, with -o FILE.",
            )
