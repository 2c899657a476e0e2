"""Which saved trials are found again."""

import hashlib
import shutil

import pytest

from buildaudit.inputs.source import Source
from buildaudit.model.settings import Settings
from buildaudit.model.task import Repo
from buildaudit.rebuild.bench import open_bench, work_folder
from buildaudit.rebuild.engine import Abilities
from buildaudit.rebuild.engines import ENGINES
from buildaudit.rebuild.limits import Limits
from buildaudit.rebuild.plan import Options, make_plan
from buildaudit.rebuild.stock import Stock
from buildaudit.rebuild.trials import Order
from tests.support.distro import DATA
from tests.support.models import build
from tests.support.trials import Farm

# What the first release, which had only podman, called the folder and the two trials below.
FOLDER, TRIALS = "demo-d53f511a", ["8df244d0b1d6", "97c72f0a0eeb"]


class Pinning(Farm):
    can = Abilities(pin=True)


@pytest.mark.parametrize(("engine", "found"), [("podman", TRIALS), ("mock", [None, None])])
def test_the_first_releases_trials_are_found_for_podman_alone(tmp_path, monkeypatch, engine, found):
    monkeypatch.setitem(ENGINES, engine, Pinning)
    (tmp_path / "demo.spec").write_text("Name: demo\n")
    source = Source(build("a-1-1"), Settings(only_repos=(Repo("os", "http://127.0.0.1:9/os"),)))
    plan = make_plan(source, Options(engine=engine, image="localhost/image", sources=tmp_path))
    folder = work_folder(Limits(), plan)
    assert folder.name == FOLDER
    for name in TRIALS:
        (folder / "trials" / name).mkdir(parents=True)
        shutil.copy(DATA / "formats/trial-1.json", folder / "trials" / name / "trial.json")
    stock = Stock(plan, source.build, folder / "kit")
    (folder / "kit/packages").mkdir()
    (folder / "kit/packages/a-1-1.x86_64.rpm").write_text("a")
    entry = f"a-0:1-1.x86_64\t{hashlib.sha256(b'a').hexdigest()}\thttp://127.0.0.1:9/a\tos"
    (folder / "kit/packages.lock").write_text(f"# buildaudit lock 1\n{entry}\n")
    packages = stock.pin_recorded()
    orders = [
        Order(title="resolved", packages=None, spec="Name: demo\n", watch=True),
        Order(title="pinned", packages=packages, hidden=packages, repeat=1),
    ]
    with open_bench(folder, Limits()) as bench:
        assert [trial and trial.id for trial in (bench.saved(stock, order) for order in orders)] == found
