from tests.support.cli import ROOT
from tests.support.examples import GENERATED, generate


def contents(top):
    paths = (path for name in GENERATED for path in (top / name).rglob("*") if path.is_file())
    return {str(path.relative_to(top)): path.read_bytes() for path in paths}


def test_the_generated_examples_are_current(tmp_path):
    generate(tmp_path)
    fresh, kept = contents(tmp_path), contents(ROOT)
    stale = sorted(name for name in fresh | kept if fresh.get(name) != kept.get(name))
    assert fresh
    assert not stale, "run ./dev examples"
