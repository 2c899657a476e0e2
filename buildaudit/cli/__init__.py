"""The command line: one file a command, and the only place that exits."""

import gc
import sys

# Modules stay and records hold no cycles, so collecting at Python's usual pace would only cost time.
gc.set_threshold(100_000)

# msgspec works without typing_extensions, and no record needs it. Loading it is a twentieth of a short run.
if "typing_extensions" not in sys.modules:
    sys.modules["typing_extensions"] = None  # type: ignore[assignment]
    try:
        import msgspec  # noqa: F401
    finally:
        del sys.modules["typing_extensions"]
