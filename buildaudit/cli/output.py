"""The options that choose a format, and writing a result in it."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from buildaudit.model.record import to_json

if TYPE_CHECKING:
    from buildaudit.render.report import Report


def add_output_options(parser: argparse.ArgumentParser, more_formats: Sequence[str] = ()) -> None:
    group = parser.add_argument_group("output")
    group.add_argument(
        "--format",
        choices=["text", "json", "markdown", "html", *more_formats],
        default="text",
        help="default: text",
    )
    group.add_argument("-o", "--output", type=Path, metavar="FILE", help="write the result to FILE")
    group.add_argument("-a", "--all", action="store_true", help="text: every section and every row")
    group.add_argument(
        "-s", "--section", action="append", default=[], metavar="NAME", help="only this section, in full"
    )


def emit(args: argparse.Namespace, result: object, view: Callable[[], "Report"]) -> None:
    """`view` is called only for the formats that need it, so JSON never loads a renderer."""
    if args.format == "json":
        write(args, to_json(result))
        return
    from buildaudit.render.formats import render

    on_terminal = args.output is None and sys.stdout.isatty()
    text = render(view(), args.format, sections=args.section, everything=args.all, on_terminal=on_terminal)
    write(args, text.encode())


def write(args: argparse.Namespace, data: bytes) -> None:
    if args.output is None:
        sys.stdout.buffer.write(data)
    else:
        args.output.write_bytes(data)
