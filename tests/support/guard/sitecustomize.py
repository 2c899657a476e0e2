"""Python imports this as it starts, which puts the programs that tests start under the socket guard."""

import sys
from pathlib import Path

_source = Path(__file__).parents[1] / "sockets.py"
guard = {"__name__": "sockets"}
exec(compile(_source.read_text(), _source, "exec"), guard)
sys.addaudithook(guard["check"])
