"""The built wheel, away from the checkout. Its dependencies come from the tests' own environment."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.cli import ROOT


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT], check=True)
    (wheel,) = folder.glob("*.whl")
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--disable-pip-version-check"]
    subprocess.run([*pip, "--target", folder / "site", wheel], check=True)
    shutil.copytree(ROOT / "specs/tvm019", folder / "example")
    return folder


def test_the_wheel_holds_every_file_of_the_package(installed):
    def files(top):
        paths = (top / "buildaudit").rglob("*")
        return {path.relative_to(top) for path in paths if path.is_file() and path.suffix != ".pyc"}

    assert files(installed / "site") == files(ROOT)


@pytest.mark.parametrize("bindings", ["with", "without"])
def test_the_main_jobs_run_from_the_wheel(installed, bindings, tmp_path):
    if bindings == "without":
        (tmp_path / "rpm.py").write_text("raise ImportError('no bindings')")
    places = [str(tmp_path), str(installed / "site"), os.environ["PYTHONPATH"]]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(places)}

    def run(*argv):
        return subprocess.check_output(argv, cwd=installed, env=environment, text=True)

    assert run(sys.executable, "-c", "import buildaudit; print(buildaudit.__file__)").startswith(
        str(installed)
    )
    program = installed / "site/bin/buildaudit"
    assert len(json.loads(run(program, "audit", "example", "--format", "json"))["requirements"]) == 34
    assert "treemap" in run(program, "audit", "example", "--format", "html")
    assert "No differences" in run(program, "diff", "example", "example")
    run(program, "reproduce", "example", "--out", tmp_path / "kit")
    assert (tmp_path / "kit/mock.cfg").is_file()
