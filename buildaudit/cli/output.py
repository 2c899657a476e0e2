"""The options that choose a format, and writing a result in it."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from buildaudit.errors import BuildauditError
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


def check_output_file(args: argparse.Namespace) -> None:
    """Before the work, which can take hours."""
    output: Path | None = getattr(args, "output", None)
    if output is None:
        return
    if not output.parent.is_dir():
        raise BuildauditError(f"cannot write {output}: its folder does not exist")
    given = (value for name, value in vars(args).items() if name != "output")
    words = (word for value in given for word in (value if isinstance(value, list) else [value]))
    inputs = {
        os.path.realpath(word) for word in words if isinstance(word, str | Path) and word != args.format
    }
    if output.is_file() and os.path.realpath(output) in inputs:
        raise BuildauditError(f"{output} is an input, and would be overwritten", "Give -o another name.")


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
