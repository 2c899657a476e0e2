"""A COPR project may rebuild a distribution's package with a patch, and leave its name as it is."""

import shutil

import pytest

from buildaudit.inputs.load import load_source
from buildaudit.model.task import Repo, Task
from buildaudit.rebuild.pinning import pin_packages
from buildaudit.rebuild.plan import Options, make_plan
from tests.support.copr import CHROOT
from tests.support.kits import snapshot
from tests.support.models import build, package
from tests.support.rpms import Rpm, build_rpms, make_repo
from tests.support.server import serve_folder

pytestmark = pytest.mark.usefixtures("bindings")
PROJECT = f"pulp/packager/tools/{CHROOT}"


@pytest.fixture
def served(tmp_path):
    make_repo(tmp_path / "served/distro", [Rpm("old", files={"/of": "the distribution"})])
    make_repo(tmp_path / "served" / PROJECT, [Rpm("old", "2")])
    make_repo(tmp_path / f"served/{PROJECT}-devel", [Rpm("other")])
    return tmp_path / "served"


@pytest.fixture
def pin(tmp_path, kit, served):
    with serve_folder(served) as url:
        folders = {"distro": "distro", "copr_base": PROJECT, "copr_base_devel": f"{PROJECT}-devel"}
        task = Task(repos=tuple(Repo(name, f"{url}/{folder}/") for name, folder in folders.items()))

        def pin(name, repo, **options):
            made = build(
                package(f"{name}-1-1", "noarch", repo=repo), service="copr", chroot=CHROOT, task=task
            )
            source = load_source(str(snapshot(tmp_path, made)))
            return pin_packages(make_plan(source, Options(**options)), source.build, kit)[0]

        yield pin


def test_the_distributions_build_is_only_a_substitute_also_from_the_lock(pin):
    for _ in range(2):
        refused = pin("old", "copr_base")
        assert (refused.status, "distro has its own build" in refused.reason) == ("gone", True)
        for _ in range(2):
            taken = pin("old", "copr_base", substitute=True)
            assert (taken.is_namesake, taken.place) == (True, "distro")


def test_the_projects_own_build_is_recovered_first(pin, tmp_path, kit, served):
    (own,) = build_rpms(tmp_path / "own", [Rpm("old", files={"/of": "the project"})])
    (folder := served / PROJECT / "Packages/o").mkdir(parents=True)
    shutil.copy(own, folder)
    found = pin("old", "copr_base")
    assert (found.status, (kit / "packages" / found.file).read_bytes()) == ("exact", own.read_bytes())


def test_another_repo_of_the_same_project_has_the_same_build(pin):
    found = pin("other", "copr_base")
    assert (found.status, found.origin) == ("exact", "copr_base_devel")
