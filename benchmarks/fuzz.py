"""Fuzzes the whole reading of a log: python -m benchmarks.fuzz [libFuzzer's options] CORPUS_FOLDER

Needs `pip install atheris`. Seed the folder with small logs, and bound the run with -max_total_time=SECONDS.
"""

import sys
import tempfile
from pathlib import Path

import atheris
import msgspec

with atheris.instrument_imports(include=["buildaudit"]):
    import buildaudit.log.failure.diagnose  # noqa: F401  It is otherwise imported later, uninstrumented.
    from buildaudit.errors import BuildauditError
    from buildaudit.inputs.snapshot import read_snapshot
    from buildaudit.log.clean import clean
    from buildaudit.log.mock_config import read_mock_config
    from buildaudit.log.parse import parse_logs
    from buildaudit.log.rules import RULES
    from buildaudit.log.tables import HEADINGS
    from buildaudit.model.build import Build
    from buildaudit.model.record import to_json


def read(data: bytes) -> None:
    """Any input gives a refusal, or a build that survives as a snapshot. Form feeds divide it into files."""
    names = ("root.log", "build.log", "state.log", "mock_output.log", "installed_pkgs.log")
    try:
        task = read_mock_config(data.decode(errors="replace"))
        transcripts = [clean(name, part) for name, part in zip(names, data.split(b"\f"), strict=False)]
        build = read_snapshot("input", data) or parse_logs(transcripts, task=task)
    except BuildauditError:
        return
    assert msgspec.json.decode(to_json(build), type=Build) == build


def main() -> None:
    # Coverage cannot see into the marker scan, so the fuzzer is told the words.
    words = [*HEADINGS, *(word for rule in RULES for word in (*rule.markers, rule.example) if word)]
    with tempfile.TemporaryDirectory() as folder:
        dictionary = Path(folder) / "words"
        escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()[:64]) for word in words)
        dictionary.write_text("".join(f'"{word}"\n' for word in escaped))
        atheris.Setup([*sys.argv, f"-dict={dictionary}", "-timeout=10"], read)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
