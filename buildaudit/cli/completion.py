"""Print a completion script for your shell."""

import argparse

import shtab

from buildaudit.cli.main import make_parser

EXAMPLES = """\
  buildaudit completion bash > ~/.local/share/bash-completion/completions/buildaudit
  buildaudit completion zsh > ~/.zfunc/_buildaudit"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS)


def run(args: argparse.Namespace) -> int:
    parser = make_parser()
    _complete_paths(parser)
    print(shtab.complete(parser, args.shell))
    return 0


def _complete_paths(parser: argparse.ArgumentParser) -> None:
    # argparse has no public way to walk a parser; shtab walks it the same way.
    for action in parser._actions:
        if isinstance(action.choices, dict):
            for command in action.choices.values():
                _complete_paths(command)
        elif not action.choices and (not action.option_strings or action.metavar in ("FILE", "DIR")):
            action.complete = shtab.FILE  # type: ignore[attr-defined]
