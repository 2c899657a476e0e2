"""Runs the command line in the tests' own process, where the socket guard holds."""

import contextlib
import functools
import io
import json
from dataclasses import dataclass
from pathlib import Path

from buildaudit.cli.main import main
from tests.support.schema import validate

ROOT = Path(__file__).parents[2]


@dataclass
class Ran:
    status: int
    out: str
    err: str
    command: str

    @functools.cached_property
    def json(self):
        """Checked against the published schema, so every test that reads a result also tests that."""
        document = json.loads(self.out)
        validate(document, self.command)
        return document


def buildaudit(*words):
    out, err = io.TextIOWrapper(io.BytesIO(), encoding="utf-8"), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
    out.flush()
    return Ran(status, out.buffer.getvalue().decode(), err.getvalue(), str(words[0]) if words else "")
