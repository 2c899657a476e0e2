"""Show a build: its outcome, the cause of a failure, its package sets and its phases.

The JSON is a snapshot, which every command takes in place of the log.
"""

import argparse

from buildaudit import api
from buildaudit.cli.inputs import add_source, add_source_options, settings_from
from buildaudit.cli.output import add_output_options, emit

EXAMPLES = """\
  buildaudit show builder-live.log.gz
  buildaudit show /var/lib/mock/fedora-43-x86_64/result --section packages
  buildaudit show copr:1234567/fedora-43-x86_64 --format json -o snapshot.json"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    add_source_options(parser, spec=True)
    add_output_options(parser)


def run(args: argparse.Namespace) -> int:
    emit(args, api.show(args.source, settings_from(args)))
    return 0
