"""Regenerates reports/ and containers/ from the inputs in specs/, and the JSON schema from the code."""

import shutil

from tests.support.cli import ROOT, buildaudit
from tests.support.schema import SCHEMA_FILE, schema_text

GENERATED = ("reports", "containers")
REPORTS = {"show": ("txt", "md"), "audit": ("txt", "md", "html", "json")}
FORMATS = {"txt": "text", "md": "markdown", "html": "html", "json": "json"}


def generate(top):
    for example in sorted(path for path in (ROOT / "specs").iterdir() if path.is_dir()):
        reports = top / "reports" / example.name
        reports.mkdir(parents=True, exist_ok=True)
        for command, endings in REPORTS.items():
            for ending in endings:
                _run(command, example, "--format", FORMATS[ending], "-o", reports / f"{command}.{ending}")
        # The log alone: the example's spec is a reconstruction, and the kit should build the real one.
        _run("reproduce", example / "builder-live.log", "--out", top / "containers" / example.name)


def _run(*words):
    ran = buildaudit(*words)
    assert ran.status == 0, ran.err


if __name__ == "__main__":
    for name in GENERATED:
        shutil.rmtree(ROOT / name, ignore_errors=True)
    generate(ROOT)
    SCHEMA_FILE.write_text(schema_text())
