"""The entry point: choose a command, run it, and turn errors into exit statuses."""

import argparse
import atexit
import importlib
import os
import signal
import sys
from collections.abc import Iterable, Sequence
from typing import NoReturn

from buildaudit import __version__, disk
from buildaudit.cli.console import disarmed
from buildaudit.cli.output import output_files, settle_format
from buildaudit.cli.terminal import say, show_progress
from buildaudit.errors import BuildauditError, from_system
from buildaudit.model.text import printable
from buildaudit.progress import reporting_to

COMMANDS = {
    "show": "package sets, phases, outcome, and the cause of a failure",
    "audit": "BuildRequires against the build: verdicts, cost, findings",
    "instrument": "make a spec's build record which packages it opens",
    "why": "the chains that pulled a package in",
    "diff": "what differs between two builds, likeliest cause first",
    "reproduce": "write a kit that rebuilds it with mock or podman, and run it",
    "prove": "settle by rebuilding which BuildRequires can go",
    "bisect": "find the package update that broke the build",
    "fetch": "keep a remote build before it is pruned",
    "survey": "many builds at once",
    "completion": "print a completion script for your shell",
}

_EXAMPLES = """\
examples:
  buildaudit show builder-live.log.gz
  buildaudit audit results/ --spec foo.spec
  buildaudit diff copr:1234567/fedora-43-x86_64 --last-good
  buildaudit reproduce builder-live.log.gz --out kit --run

exit status: 0 done; 1 a gate tripped or a rebuild did not match; 2 could not run"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """It quotes arguments, and a glob may have put a stranger's file names among them."""
        super().error(disarmed(printable(message)))


def make_parser(load: Sequence[str] = tuple(COMMANDS)) -> argparse.ArgumentParser:
    """Only the commands in `load` are set up, which keeps start-up short. With none, all are listed."""
    parser = _Parser(
        prog="buildaudit",
        description="Audit, diff and reproduce RPM builds from their logs.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"buildaudit {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in [name for name in COMMANDS if name in load] or COMMANDS:
        command = commands.add_parser(
            name,
            help=COMMANDS[name],
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        if name in load:
            module = importlib.import_module(f"buildaudit.cli.{name}")
            command.description = module.__doc__
            command.epilog = f"examples:\n{module.EXAMPLES}"
            module.configure(command)
            command.set_defaults(command=name, handler=module.run, parser=command)
    return parser


def _parse(words: list[str]) -> argparse.Namespace:
    if not words or words[0] == "help":
        words = [*words[1:2], "--help"]
    first = words[0]
    parser = make_parser(load=[first])
    if first not in (*COMMANDS, "-h", "--help", "--version"):
        advice = _suggestion(first, COMMANDS) or f"Begin with one of {', '.join(COMMANDS)}."
        parser.error(f"{first!r} is not a command. {advice}")
    args, unknown = parser.parse_known_args(words)
    if unknown:
        # A mistyped option's value may have been taken for the source, so the option is the one to blame.
        word = min(unknown, key=lambda word: not word.startswith("-"))
        options = (name for action in args.parser._actions for name in action.option_strings)
        advice = _suggestion(word.partition("=")[0], options) or "See --help."
        args.parser.error(f"{word!r} was not expected. {advice}")
    return args


def _suggestion(word: str, known: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    close = get_close_matches(word, list(known), n=1, cutoff=0.7)
    return f"Did you mean {close[0]}?" if close else None


def _drop_output() -> None:
    """Python would try again to write it as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _say_crash(_kind: object, error: BaseException, _trace: object) -> None:
    """An exception's message may quote the input."""
    import traceback

    say("".join(traceback.format_exception(error)).rstrip())


def main(argv: Sequence[str] | None = None) -> int:
    sys.excepthook = _say_crash
    args = _parse(list(sys.argv[1:] if argv is None else argv))
    # Being terminated cleans up containers and half-written files, as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        settle_format(args)
        with from_system(), disk.guarding(output_files(args)), reporting_to(show_progress):
            status: int = args.handler(args)
            sys.stdout.flush()
    except BuildauditError as error:
        say(f"buildaudit: {error.message}" + (f"\n  hint: {error.hint}" if error.hint else ""))
        try:
            sys.stdout.flush()
        except OSError:
            _drop_output()
        return 2
    except BrokenPipeError:
        _drop_output()
        return 128 + signal.SIGPIPE
    except KeyboardInterrupt:
        say("buildaudit: interrupted")
        return 128 + signal.SIGINT
    return status


def run() -> int:
    """As a program. One that ends well does not free its objects one by one, which would only cost time."""
    status = None
    # It is registered first, so that it runs after all else that cleans up. `main` has flushed the output.
    atexit.register(lambda: os._exit(0) if status == 0 else None)
    status = main()
    return status
