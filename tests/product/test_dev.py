"""`./dev`, with a Python whose venvs record what they are asked to install."""

import os
import shutil
import subprocess

from tests.support.cli import ROOT

PYTHON = """\
#!/bin/bash
venv=${*: -1}
[ "$3" != --clear ] || rm -r "$venv"
mkdir -p "$venv/bin"
printf '#!/bin/sh\\necho installed\\n' >"$venv/bin/pip"
printf '#!/bin/sh\\necho %s\\n' "$venv" >"$venv/bin/buildaudit"
chmod +x "$venv"/bin/*
"""


def test_each_checkout_is_set_up_once_and_runs_its_own_code(tmp_path):
    (python := tmp_path / "python").write_text(PYTHON)
    python.chmod(0o755)
    (first := tmp_path / "first").mkdir()
    for name in ("dev", "pyproject.toml"):
        shutil.copy(ROOT / name, first)

    def run(checkout):
        environment = os.environ | {"PYTHON": str(python)}
        ran = subprocess.run([checkout / "dev", "run"], env=environment, capture_output=True, text=True)
        return ran.stdout.strip(), "installed" in ran.stderr

    assert [run(first), run(first)] == [(f"{first}/.venv", True), (f"{first}/.venv", False)]
    second = shutil.copytree(first, tmp_path / "second")
    assert run(second) == (f"{second}/.venv", True)
